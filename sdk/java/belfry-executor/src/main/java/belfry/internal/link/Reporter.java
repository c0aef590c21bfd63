package belfry.internal.link;

import belfry.internal.Reply;
import belfry.internal.Text;
import belfry.internal.log.Log;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Delivers the outbox, and what earlier processes left behind, until the node has all of it. */
final class Reporter {
  private static final long AWAY_AFTER_MILLIS = 3000;
  private static final long IDLE_MILLIS = 60_000;
  private static final int LEAST_SIZE_LIMIT = 2048;
  private static final int LEAST_GUESSED_LIMIT = 16 << 10; // when nothing has blamed the size
  private static final long SIZE_LIMIT_LASTS_MILLIS = 60_000;
  private static final long WARN_EVERY_MILLIS = 60_000;
  private static final long NEVER = Long.MAX_VALUE;

  /** A report on its way, in the parts that refusals have left of it. */
  private static final class Parcel {
    final Deque<Report> parts = new ArrayDeque<>();
    final List<Report> stubborn = new ArrayList<>(); // results that are refused even when bare
    final Runnable onDelivered;
    int setbacks;

    Parcel(Report report, Runnable onDelivered) {
      this.onDelivered = onDelivered;
      parts.add(report);
    }

    void replaceFirst(List<Report> others) {
      parts.remove();
      for (int i = others.size() - 1; i >= 0; i--) {
        parts.addFirst(others.get(i));
      }
    }
  }

  private final Settings settings;
  private final Nodes nodes;
  private final Outbox outbox;
  private final Ledger ledger;
  private final AtomicInteger inheritedLeft;
  private volatile boolean isInTouch;
  private volatile boolean isFailing;
  private volatile boolean hasPutOff;
  private volatile long sendingSinceMillis = NEVER;

  // The rest belongs to the reporting thread.
  private final Deque<Folder.SavedReport> inherited;
  private final Deque<Parcel> putOff = new ArrayDeque<>();
  private long putOffUntilMillis;
  private Parcel parcel;
  private boolean isOutboxNext;
  private int failures; // in a row
  private int sizeLimit;
  private long sizeLimitUntilMillis;
  private long silentUntilMillis;

  Reporter(
      Settings settings,
      Nodes nodes,
      Outbox outbox,
      Ledger ledger,
      List<Folder.SavedReport> inherited) {
    this.settings = settings;
    this.nodes = nodes;
    this.outbox = outbox;
    this.ledger = ledger;
    this.inherited = new ArrayDeque<>(inherited);
    this.inheritedLeft = new AtomicInteger(inherited.size());
  }

  /** Whether polls succeed. Only then can a report's failure be blamed on the report. */
  void setInTouch(boolean inTouch) {
    isInTouch = inTouch;
  }

  boolean hasInherited() {
    return inheritedLeft.get() > 0;
  }

  boolean isIdle() {
    return !hasInherited() && outbox.isEmpty();
  }

  /** Whether results wait because a report was refused, has failed, or has taken that long. */
  boolean isLate(long millis) {
    return hasPutOff || isFailing || sendingSinceMillis <= Clock.millis() - millis;
  }

  boolean isStalled() {
    return isFailing || sendingSinceMillis <= Clock.millis() - AWAY_AFTER_MILLIS;
  }

  /** Waits for something to report, and sends one part of it. */
  void step() throws InterruptedException {
    if (parcel == null) {
      parcel = takeInTurn();
      return;
    }
    if (!parcel.parts.isEmpty()) {
      sendFirstPart();
      return;
    }
    if (parcel.stubborn.isEmpty()) {
      parcel.onDelivered.run();
    } else {
      parcel.parts.addAll(parcel.stubborn);
      parcel.stubborn.clear();
      putOff.add(parcel);
      putOffUntilMillis = Clock.millis() + Clock.backoffMillis(parcel.setbacks++);
    }
    hasPutOff = !putOff.isEmpty();
    parcel = null;
  }

  /** The outbox has every other turn, so that old reports hold up no new result. May be null. */
  private Parcel takeInTurn() throws InterruptedException {
    long patienceMillis = IDLE_MILLIS;
    if (!inherited.isEmpty()) {
      patienceMillis = 0;
    } else if (!putOff.isEmpty()) {
      patienceMillis = putOffUntilMillis - Clock.millis();
    }
    isOutboxNext = !isOutboxNext;
    if (!isOutboxNext && patienceMillis <= 0) {
      return inherited.isEmpty() ? putOff.remove() : inherit(inherited.remove());
    }
    Outbox.Batch batch = outbox.take(patienceMillis);
    return batch == null
        ? null
        : new Parcel(new Report(settings.sender(), batch.items), () -> release(batch));
  }

  private void release(Outbox.Batch batch) {
    long[] ids =
        batch.items.stream().filter(Item.Result.class::isInstance).mapToLong(r -> r.id).toArray();
    ledger.settleResults(ids, Clock.millis());
    outbox.release(batch).forEach(Folder.SavedReport::delete);
  }

  /** Null for a file that cannot be read, or is another app's. Such a file stays where it is. */
  private Parcel inherit(Folder.SavedReport file) {
    try {
      Report report = Report.parse(Folder.read(file.path));
      if (report.app().equals(settings.app) && !report.items.isEmpty()) {
        return new Parcel(
            report,
            () -> {
              file.delete();
              inheritedLeft.decrementAndGet();
            });
      }
    } catch (IOException | IllegalArgumentException e) {
      Log.warn("ignoring " + file.path + ": " + e);
    }
    inheritedLeft.decrementAndGet();
    return null;
  }

  private void sendFirstPart() throws InterruptedException {
    Report part = parcel.parts.element();
    String body = part.encode();
    if (Clock.millis() < sizeLimitUntilMillis && Text.size(body) > sizeLimit && halve(part)) {
      return;
    }
    Reply reply = send(body);
    boolean isRefused = false;
    if (isInTouch && mayBlameText(reply)) {
      // A proxy may have begun to refuse everything, which a parked poll does not show.
      reply = send(part.with(Collections.emptyList()).encode());
      if (reply.status == 200) {
        reply = send(body);
        isRefused = isInTouch && mayBlameText(reply);
      }
    }

    if (reply.status == 200) {
      parcel.parts.remove();
    } else if (isRefused || reply.status == 413) {
      takeRefusal(part, body, reply);
    } else {
      tryLater(body, reply);
      return;
    }
    failures = 0;
    isFailing = false;
    outbox.setNodeAway(false);
  }

  private Reply send(String body) throws InterruptedException {
    sendingSinceMillis = Clock.millis();
    Reply reply = nodes.call("report", body);
    sendingSinceMillis = NEVER;
    return reply;
  }

  /** A 403 comes from a firewall that dislikes some output. */
  private static boolean mayBlameText(Reply reply) {
    return reply.status == 400 || reply.status == 403 || reply.status == 406 || reply.status == 422;
  }

  private boolean halve(Report part) {
    List<Report> halves = part.halves();
    if (!halves.isEmpty()) {
      parcel.replaceFirst(halves);
    }
    return !halves.isEmpty();
  }

  private void takeRefusal(Report part, String body, Reply reply) {
    nodes.warnOnce(reply, "a report was refused: " + Nodes.describe(reply));
    if (reply.status == 413) {
      limitSize(body, LEAST_SIZE_LIMIT);
    }
    if (halve(part)) {
      return;
    }
    if (part.isBareResult()) {
      parcel.stubborn.add(parcel.parts.remove());
      return;
    }
    parcel.replaceFirst(part.withLessText());
    if (Clock.millis() >= silentUntilMillis) {
      silentUntilMillis = Clock.millis() + WARN_EVERY_MILLIS;
      Log.warn(
          "some output, or part of a result, is left out," + " since it is refused even by itself");
    }
  }

  private void tryLater(String body, Reply reply) throws InterruptedException {
    int status = reply.status;
    boolean isNodeAway =
        status == Reply.NOT_SENT || status == 401 || status == 429 || status == 503;
    // A first break may be no more than a connection that had gone stale.
    if (isInTouch && !isNodeAway && !mayBlameText(reply) && failures > 0) {
      limitSize(body, LEAST_GUESSED_LIMIT);
    }
    isFailing = true;
    outbox.setNodeAway(true);
    nodes.failed(reply, Nodes.describe(reply));
    Thread.sleep(Clock.backoffMillis(failures++));
  }

  private void limitSize(String body, int least) {
    sizeLimit = Math.max(Text.size(body) / 2, least);
    sizeLimitUntilMillis = Clock.millis() + SIZE_LIMIT_LASTS_MILLIS;
  }
}
