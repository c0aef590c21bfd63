package belfry.internal.link;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toList;

import belfry.internal.log.Log;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Holds the open runs: decides on offers and cancels, and has each accepted run performed once. */
final class Runner {
  private static final double CPU_ROUNDING = 1e-6;

  private final Settings settings;
  private final Consumer<OpenRun> performer;
  private final Outbox outbox;
  private final Ledger ledger;
  private final ScheduledExecutorService timers;
  private final Workers workers;
  private final Map<Long, OpenRun> runs = new HashMap<>();
  private double cpu; // reserved by the runs
  private long memory;
  private boolean isDraining;

  Runner(
      Settings settings,
      Consumer<OpenRun> performer,
      Outbox outbox,
      Ledger ledger,
      Executor pool,
      ScheduledExecutorService timers) {
    this.settings = settings;
    this.performer = performer;
    this.outbox = outbox;
    this.ledger = ledger;
    this.timers = timers;
    this.workers = new Workers(pool, settings.threads);
  }

  enum Answer {
    STARTED,
    KNOWN,
    REFUSED
  }

  /** A run that starts waits for {@link #handOver}, so that a batch wakes one thread. */
  synchronized Answer offer(Offer offer, boolean isInTime) {
    if (runs.containsKey(offer.id) || ledger.hasEnded(offer.id)) {
      return Answer.KNOWN;
    }
    if (!isInTime || isDraining() || ledger.hasRefused(offer) || !hasRoomFor(offer)) {
      ledger.noteRefused(offer);
      return Answer.REFUSED;
    }
    OpenRun run = new OpenRun(offer, outbox);
    runs.put(offer.id, run);
    cpu += offer.cpu;
    memory += offer.memory;
    if (offer.timeoutMillis > 0) {
      run.timeout =
          timers.schedule(() -> run.cancel(Cancel.TIMED_OUT), offer.timeoutMillis, MILLISECONDS);
    }
    workers.add(() -> perform(run));
    return Answer.STARTED;
  }

  void handOver() {
    workers.callOne();
  }

  private boolean hasRoomFor(Offer offer) {
    return runs.size() < settings.capacity
        && (settings.cpu == 0 || cpu + offer.cpu <= settings.cpu + CPU_ROUNDING)
        && (settings.memory == 0 || offer.memory <= settings.memory - memory);
  }

  private void perform(OpenRun run) {
    try {
      performer.accept(run);
    } catch (RuntimeException | Error e) { // Such as no memory left to print a handler's error.
      Log.warn("run " + run.offer.id + " could not be performed: " + e.getClass().getName());
    }
    run.end();
    Thread.interrupted(); // A hook's interrupt must not reach the thread's next run.
    finish(run);
  }

  /** The place is free before the node can hear of the result, since it fills the place at once. */
  private synchronized void finish(OpenRun run) {
    runs.remove(run.offer.id);
    cpu = runs.isEmpty() ? 0 : cpu - run.offer.cpu;
    memory -= run.offer.memory;
    if (run.timeout != null) {
      run.timeout.cancel(false);
    }
    ledger.noteEnded(run.offer.id);
    outbox.addResult(run.result());
    if (isDraining) {
      notifyAll();
    }
  }

  /** A cancel may overtake its offer, so an unknown run counts as ended and never starts. */
  synchronized void cancel(long id, Cancel why) {
    OpenRun run = runs.get(id);
    if (run != null) {
      run.cancel(why);
    } else if (!ledger.hasEnded(id)) {
      ledger.noteEnded(id);
      outbox.addResult(new Item.Result(id, why.state, why.cause, 0, System.currentTimeMillis()));
    }
  }

  /** Returns how many runs had not been cancelled before. */
  synchronized int cancelIf(Predicate<Offer> test, Cancel why) {
    int count = 0;
    for (OpenRun run : runs.values()) {
      count += test.test(run.offer) && run.cancel(why) ? 1 : 0;
    }
    return count;
  }

  synchronized void wantReshard(long id) {
    OpenRun run = runs.get(id);
    if (run != null) {
      run.wantReshard();
    }
  }

  /** The ids of runs with {@code when_cut_off: continue} that are not cancelled. */
  synchronized List<Long> continuing(int limit) {
    return runs.values().stream()
        .filter(run -> run.offer.tether == Offer.Tether.NONE && !run.isCancelled())
        .limit(limit)
        .map(run -> run.offer.id)
        .collect(toList());
  }

  synchronized int count() {
    return runs.size();
  }

  /** Whether it takes no runs, for good or until the node has taken some results. */
  synchronized boolean isDraining() {
    return isDraining || outbox.isFull();
  }

  synchronized void drain() {
    isDraining = true;
  }

  /** After {@link #drain}. False if runs are left, after that time at the latest. */
  synchronized boolean awaitEmpty(long millis) throws InterruptedException {
    long until = Clock.millis() + millis;
    for (long left = millis; left > 0 && !runs.isEmpty(); left = until - Clock.millis()) {
      wait(left);
    }
    return runs.isEmpty();
  }

  /** Whether there are runs, and each passes the test. */
  synchronized boolean holdsOnly(Predicate<OpenRun> test) {
    return !runs.isEmpty() && runs.values().stream().allMatch(test);
  }
}
