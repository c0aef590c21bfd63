package belfry.internal.link;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import belfry.internal.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutboxTest {
  private static final String LINE = String.join("", Collections.nCopies(16_383, "x"));

  private final Outbox outbox = new Outbox();

  private Output outputOf(long id) {
    Json task = new Json().put("output_limit", 1L << 30);
    return new Output(new Offer(new Json().put("id", id).put("task", task)), outbox);
  }

  private static void print(Output output, int megabytes) {
    for (int i = 0; i < megabytes * 64; i++) {
      output.println(LINE);
    }
  }

  private void end(long id) {
    outbox.addResult(new Item.Result(id, "succeeded", "", 1, 2));
  }

  private List<Item> deliverAll() throws InterruptedException {
    List<Item> items = new ArrayList<>();
    for (Outbox.Batch batch = outbox.take(0); batch != null; batch = outbox.take(0)) {
      items.addAll(batch.items);
      outbox.release(batch).forEach(Folder.SavedReport::delete);
    }
    return items;
  }

  @Test
  void aResultFollowsItsOwnOutputAndPassesThatOfOthers() throws InterruptedException {
    print(outputOf(1), 2);
    end(1);
    outputOf(2).println("short");
    end(2);

    List<String> order = deliverAll().stream().map(i -> i.list() + i.id).collect(toList());

    assertThat(order).startsWith("output1", "output2", "output1", "results2").endsWith("results1");
    assertThat(outbox.isEmpty()).isTrue();
  }

  @Test
  void outputIsDroppedWithANoteWhileTheNodeIsAway() throws InterruptedException {
    outbox.setNodeAway(true);
    Output output = outputOf(1);
    print(output, 40);
    output.end();

    StringBuilder text = new StringBuilder();
    for (Item item : deliverAll()) {
      assertThat(((Item.Chunk) item).offset).isEqualTo(text.length());
      text.append(((Item.Chunk) item).text());
    }
    int kept = text.indexOf("\n[belfry: ");
    assertThat(kept).isBetween(31 << 20, 32 << 20);
    assertThat(text.substring(kept)).contains(((40 << 20) - kept) + " bytes of output could not");
  }

  @Test
  void outputWaitsForASlowNode() throws InterruptedException {
    Thread writer = new Thread(() -> print(outputOf(1), 40));
    writer.start();
    while (writer.getState() != Thread.State.WAITING) {
      assertThat(writer.isAlive()).isTrue();
      writer.join(5);
    }

    long size = 0;
    while (writer.isAlive() || !outbox.isEmpty()) {
      size += deliverAll().stream().mapToLong(Item::textSize).sum();
    }
    assertThat(size).isEqualTo(40 << 20);
  }

  private static Settings settings(Path data) {
    Settings settings = new Settings();
    settings.app = "shop";
    settings.name = "web-1";
    settings.data = data;
    return settings;
  }

  @Test
  void savedResultsAreInheritedUnlessTheyWereDelivered(@TempDir Path data) throws Exception {
    Settings first = settings(data);
    try (Folder folder = Folder.open(first)) {
      Saver saver = new Saver(first, outbox, folder);
      end(1);
      saver.save();
      deliverAll();
      outputOf(2).println("kept");
      end(2);
      saver.save();
      saver.save();
    }

    try (Folder folder = Folder.open(settings(data))) {
      assertThat(folder.predecessor()).isEqualTo(first.incarnation);
      assertThat(folder.inherited).hasSize(1);
      Json report = Json.parse(Report.parse(Folder.read(folder.inherited.get(0).path)).encode());
      assertThat(report.text("incarnation")).isEqualTo(first.incarnation);
      assertThat(report.objects("output", chunk -> chunk.text("text"))).containsExactly("kept\n");
      assertThat(report.objects("results", result -> result.number("id"))).containsExactly(2L);
    }
  }

  @Test
  void aFolderHasOneHolder(@TempDir Path data) throws IOException {
    try (Folder folder = Folder.open(settings(data))) {
      assertThat(folder.predecessor()).isNull();
      assertThatIOException()
          .isThrownBy(() -> Folder.open(settings(data)))
          .withMessage("it is in use by another executor");
    }
  }
}
