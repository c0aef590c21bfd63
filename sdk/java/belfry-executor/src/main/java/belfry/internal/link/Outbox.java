package belfry.internal.link;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Holds output, progress and results until the node has committed them. Runs take turns, those that
 * have ended first, so that one run's output delays no other run's result.
 */
final class Outbox implements Sink {
  static final int BATCH_WEIGHT = 512 << 10; // as JSON, usually below the 1 MB that proxies take
  private static final long OUTPUT_LIMIT = 32 << 20;
  private static final long LIMIT = 48 << 20;
  private static final int LITTLE_WEIGHT = 128 << 10; // of one run
  private static final long LITTLE_RESERVE = 8 << 20;
  private static final int LAST_WORDS = 128; // bytes that suffice to say that more was dropped
  private static final long LAST_WORDS_RESERVE = LITTLE_RESERVE + (1 << 20);
  private static final int CHUNK_GROWTH_LIMIT = 64 << 10;
  private static final long GATHER_MILLIS = 100; // Output waits so long for company.

  /** One run's items that are in no batch, in their order. Its progress goes before them. */
  private static final class Lane {
    final Deque<Item> items = new ArrayDeque<>(2);
    Item progress;
    long weight;

    boolean isEmpty() {
      return progress == null && items.isEmpty();
    }

    Item take() {
      Item item = progress != null ? progress : items.remove();
      progress = null;
      weight -= item.weight();
      return item;
    }
  }

  /** Items that are sent together. They count against the limits until they are released. */
  static final class Batch {
    final List<Item> items = new ArrayList<>();
    private long weight;
  }

  private final Map<Long, Lane> ended = new LinkedHashMap<>();
  private final Map<Long, Lane> going = new LinkedHashMap<>();
  private final Set<Batch> sealed = new LinkedHashSet<>();
  private long weight;
  private boolean isNodeAway;

  @Override
  public synchronized boolean addOutput(long id, long offset, String text, int size) {
    awaitRoom(id);
    if (!hasRoomFor(id) && (size > LAST_WORDS || weight >= OUTPUT_LIMIT + LAST_WORDS_RESERVE)) {
      return false;
    }
    Lane lane = goingLane(id);
    Item last = lane.items.peekLast();
    if (last != null && last.textSize() + size <= CHUNK_GROWTH_LIMIT) {
      ((Item.Chunk) last).append(text, size);
      weigh(lane, size);
    } else {
      add(lane, new Item.Chunk(id, offset, text));
    }
    return true;
  }

  /** An interrupt is kept for the handler, whose logging calls cannot throw it. */
  private synchronized void awaitRoom(long id) {
    boolean isInterrupted = false;
    while (!hasRoomFor(id) && !isNodeAway) {
      try {
        wait();
      } catch (InterruptedException e) {
        isInterrupted = true;
      }
    }
    if (isInterrupted) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public synchronized void setProgress(long id, int percent, String message) {
    if (hasRoomFor(id) || going.containsKey(id)) {
      Lane lane = goingLane(id);
      int replaced = lane.progress == null ? 0 : lane.progress.weight();
      lane.progress = new Item.Progress(id, percent, message);
      weigh(lane, lane.progress.weight() - replaced);
    }
  }

  /** Always takes it: {@link #isFull} is what bounds results. */
  synchronized void addResult(Item.Result result) {
    Lane lane = going.remove(result.id);
    lane = lane == null ? new Lane() : lane;
    add(lane, result);
    ended.put(result.id, lane);
    if (ended.size() == 1) {
      notifyAll();
    }
  }

  private synchronized Lane goingLane(long id) {
    if (going.isEmpty()) {
      notifyAll();
    }
    return going.computeIfAbsent(id, key -> new Lane());
  }

  private void add(Lane lane, Item item) {
    lane.items.add(item);
    weigh(lane, item.weight());
  }

  private synchronized void weigh(Lane lane, int more) {
    if (weight < BATCH_WEIGHT && weight + more >= BATCH_WEIGHT) {
      notifyAll();
    }
    lane.weight += more;
    weight += more;
  }

  private boolean hasRoomFor(long id) {
    Lane lane = going.get(id);
    boolean holdsLittle = lane == null || lane.weight < LITTLE_WEIGHT;
    return weight < OUTPUT_LIMIT + (holdsLittle ? LITTLE_RESERVE : 0);
  }

  @Override
  public synchronized boolean hasRoom() {
    return weight < OUTPUT_LIMIT;
  }

  /** Whether the executor should take no more runs. */
  synchronized boolean isFull() {
    return weight >= LIMIT;
  }

  synchronized boolean isEmpty() {
    return weight == 0;
  }

  /** While the node is away, output that finds no room is dropped and does not wait. */
  synchronized void setNodeAway(boolean isAway) {
    if (isNodeAway != isAway) {
      isNodeAway = isAway;
      notifyAll();
    }
  }

  /** The next items to send, or null if none come within that time. */
  synchronized Batch take(long patienceMillis) throws InterruptedException {
    long until = Clock.millis() + patienceMillis;
    while (ended.isEmpty() && going.isEmpty()) {
      if (!waitUntil(until)) {
        return null;
      }
    }
    until = Math.min(until, Clock.millis() + GATHER_MILLIS);
    while (ended.isEmpty() && weight < BATCH_WEIGHT) {
      if (!waitUntil(until)) {
        break;
      }
    }
    Batch batch = new Batch();
    takeInTurns(ended, batch);
    takeInTurns(going, batch);
    sealed.add(batch);
    return batch;
  }

  /** Waits for any change. False if the time is up already. */
  private synchronized boolean waitUntil(long until) throws InterruptedException {
    long left = until - Clock.millis();
    MILLISECONDS.timedWait(this, left);
    return left > 0;
  }

  private static void takeInTurns(Map<Long, Lane> lanes, Batch batch) {
    while (batch.weight < BATCH_WEIGHT && !lanes.isEmpty()) {
      Iterator<Lane> turns = lanes.values().iterator();
      Lane lane = turns.next();
      turns.remove();
      Item item = lane.take();
      batch.items.add(item);
      batch.weight += item.weight();
      if (!lane.isEmpty()) {
        lanes.put(item.id, lane);
      }
    }
  }

  /** After its delivery. Returns the saved reports that hold nothing undelivered any more. */
  synchronized List<Folder.SavedReport> release(Batch batch) {
    sealed.remove(batch);
    weight -= batch.weight;
    notifyAll();
    List<Folder.SavedReport> needless = new ArrayList<>();
    for (Item item : batch.items) {
      if (item.saved != null && --item.saved.undelivered == 0) {
        needless.add(item.saved);
      }
    }
    return needless;
  }

  /**
   * Assigns up to a batch's weight of items to that file, and returns them. They are those that no
   * file holds yet, of batches and of runs that have ended, and none of them changes any more.
   */
  synchronized List<Item> assignUnsaved(Folder.SavedReport file) {
    List<Iterable<Item>> sources = new ArrayList<>();
    sealed.forEach(batch -> sources.add(batch.items));
    ended.values().forEach(lane -> sources.add(lane.items));
    List<Item> items = new ArrayList<>();
    long fileWeight = 0;
    for (Iterable<Item> source : sources) {
      for (Item item : source) {
        if (item.saved == null && fileWeight < BATCH_WEIGHT) {
          item.saved = file;
          file.undelivered++;
          fileWeight += item.weight();
          items.add(item);
        }
      }
    }
    return Collections.unmodifiableList(items);
  }

  /** Undoes {@link #assignUnsaved}, for a file that could not be written. */
  synchronized void unassign(List<Item> items) {
    items.forEach(item -> item.saved = null);
  }

  synchronized boolean isDelivered(Folder.SavedReport file) {
    return file.undelivered == 0;
  }
}
