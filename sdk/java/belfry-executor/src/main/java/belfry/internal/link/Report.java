package belfry.internal.link;

import belfry.internal.Json;
import belfry.internal.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The body of one report, and the ways to make it smaller. A run's result follows its output. */
final class Report {
  private static final int LEAST_CHUNK = 256; // bytes of output that are not worth dividing
  private static final int LEAST_MESSAGE = 64; // nor of a message

  private final Json sender;
  final List<Item> items;

  Report(Json sender, List<Item> items) {
    this.sender = sender;
    this.items = items;
  }

  /** Reads a report that was saved. Its progress is left out, being of runs that are over. */
  static Report parse(String text) {
    Json json = Json.parse(text);
    List<Item> items = new ArrayList<>(json.objects("output", Item.Chunk::new));
    items.addAll(json.objects("results", Item.Result::new));
    return new Report(senderOf(json), items);
  }

  String app() {
    return sender.text("app");
  }

  /** A report of the same sender. */
  Report with(List<Item> others) {
    return new Report(sender, others);
  }

  private static Json senderOf(Json message) {
    Json copy = new Json();
    for (String key : Arrays.asList("app", "executor", "incarnation")) {
      copy.put(key, message.text(key));
    }
    return copy;
  }

  String encode() {
    Map<String, List<Json>> lists = new HashMap<>();
    for (Item item : items) {
      lists.computeIfAbsent(item.list(), key -> new ArrayList<>()).add(item.toJson());
    }
    Json json = senderOf(sender);
    lists.forEach(json::put);
    return json.toString();
  }

  /** Its two halves in their order, or none if it is too small to divide. */
  List<Report> halves() {
    int count = items.size();
    if (count > 1) {
      return Arrays.asList(
          with(items.subList(0, count / 2)), with(items.subList(count / 2, count)));
    }
    Item only = items.get(0);
    if (!(only instanceof Item.Chunk) || only.textSize() <= LEAST_CHUNK) {
      return Collections.emptyList();
    }
    Item.Chunk chunk = (Item.Chunk) only;
    String text = chunk.text();
    String front = Text.cut(text, chunk.textSize() / 2);
    long middle = chunk.offset + Text.size(front);
    return Arrays.asList(
        of(new Item.Chunk(chunk.id, chunk.offset, front)),
        of(new Item.Chunk(chunk.id, middle, text.substring(front.length()))));
  }

  /** Whether it holds just a result that has nothing left to give up. */
  boolean isBareResult() {
    return items.size() == 1 && items.get(0) instanceof Item.Result && items.get(0).textSize() == 0;
  }

  /**
   * For a report that has no halves: its result with less of a message, or else with no outputs.
   * Nothing else is kept.
   */
  List<Report> withLessText() {
    if (!(items.get(0) instanceof Item.Result)) {
      return Collections.emptyList();
    }
    Item.Result result = (Item.Result) items.get(0);
    int size = Text.size(result.message);
    if (size == 0) {
      return Collections.singletonList(of(result.withoutOutputs()));
    }
    String shorter = size > LEAST_MESSAGE ? Text.cut(result.message, size / 2) + " [cut]" : "";
    return Collections.singletonList(of(result.withMessage(shorter)));
  }

  private Report of(Item item) {
    return with(Collections.singletonList(item));
  }
}
