package belfry.internal.link;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import belfry.internal.log.Log;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** The life of an executor: its threads, its start and its orderly stop. */
public final class Link {
  /** The most entries of any one list in a message. */
  public static final int MAX_LIST = 10_000;

  private static final long FAREWELL_MILLIS = 3000;
  private static final long SAVE_AFTER_MILLIS = 250;
  private static final long WATCH_MILLIS = 100;
  private static final long IDLE_CHECK_MILLIS = 10;
  private static final long STUCK_CHECK_MILLIS = 250;
  private static final long OVERDUE_MILLIS = 3000; // after the grace period

  /** One turn of a thread's loop. */
  private interface Step {
    /** False ends the loop. */
    boolean take() throws InterruptedException;
  }

  private final Settings settings;
  private final ExecutorService callPool = Executors.newCachedThreadPool(daemons("belfry-call"));
  private final ExecutorService runPool = Executors.newCachedThreadPool(daemons("belfry-run"));
  private final ScheduledThreadPoolExecutor timers =
      new ScheduledThreadPoolExecutor(
          1, daemons("belfry-timer"), new ThreadPoolExecutor.DiscardPolicy());
  private final Outbox outbox = new Outbox();
  private final Folder folder; // null without a data folder, as is the saver
  private final Saver saver;
  private final Nodes nodes;
  private final Runner runner;
  private final Lease lease;
  private final Reporter reporter;
  private final Poller poller;
  private final Declarer declarer;
  private final CountDownLatch stopRequested = new CountDownLatch(1);
  private final CountDownLatch stopped = new CountDownLatch(1);
  private volatile boolean isOverdue;

  /** The performer is called once for each run, on a thread of the link's, and concludes it. */
  public Link(Settings settings, Consumer<OpenRun> performer) {
    this.settings = settings;
    timers.setRemoveOnCancelPolicy(true);
    folder = settings.data == null ? null : openFolder(settings);
    saver = folder == null ? null : new Saver(settings, outbox, folder);
    List<Folder.SavedReport> inherited =
        folder == null ? Collections.emptyList() : folder.inherited;
    String predecessor = folder == null ? null : folder.predecessor();
    Ledger ledger = new Ledger();
    nodes = new Nodes(settings, callPool, timers);
    runner = new Runner(settings, performer, outbox, ledger, runPool, timers);
    lease = new Lease(runner, timers);
    reporter = new Reporter(settings, nodes, outbox, ledger, inherited);
    poller = new Poller(settings, nodes, runner, lease, ledger, reporter, predecessor);
    declarer = new Declarer(settings, nodes);
  }

  private static Folder openFolder(Settings settings) {
    try {
      return Folder.open(settings);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "the data folder '" + settings.data + "' cannot be used: " + e, e);
    }
  }

  private static ThreadFactory daemons(String name) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }

  /** The JVM stays alive until the link has stopped. */
  public void start() {
    Thread keeper = new Thread(this::keepJvmAlive, "belfry");
    keeper.setDaemon(false);
    daemons("belfry-life").newThread(this::live).start();
    keeper.start();
  }

  private void keepJvmAlive() {
    while (stopped.getCount() > 0) {
      try {
        stopped.await();
      } catch (InterruptedException e) {
        stop();
      }
    }
  }

  public void stop() {
    runner.drain();
    stopRequested.countDown();
  }

  /** Stops with no grace period. */
  @SuppressWarnings("FutureReturnValueIgnored") // The timers end with the link.
  public void stopNow() {
    stop();
    runner.cancelIf(offer -> true, Cancel.STOPPED);
    timers.schedule(() -> isOverdue = true, OVERDUE_MILLIS, MILLISECONDS);
  }

  /** False if it has not stopped within that time. */
  public boolean awaitStopped(long millis) throws InterruptedException {
    return stopped.await(millis, MILLISECONDS);
  }

  public boolean isLinked() {
    return lease.isHeld() && stopped.getCount() > 0;
  }

  public String server() {
    return nodes.current();
  }

  /** Null if calls succeed. */
  public String trouble() {
    return nodes.trouble();
  }

  public int openRuns() {
    return runner.count();
  }

  public List<String> refusedJobs() {
    return new ArrayList<>(declarer.refusals);
  }

  private void live() {
    Thread polling = loop("belfry-poll", poller::poll);
    Thread reporting = loop("belfry-report", this::report);
    Thread watching = loop("belfry-watch", this::watch);
    Thread declaring = loop("belfry-declare", this::declare);
    try {
      awaitStopRequest();
      drain();
      if (awaitReported()) {
        poller.enter(Poller.Phase.LEAVING);
        polling.join(FAREWELL_MILLIS);
      }
    } catch (InterruptedException e) {
      stopNow();
    } finally {
      close(polling, reporting, watching, declaring);
    }
  }

  /** The loop outlasts a want of memory or threads, which a handler may have caused. */
  private static Thread loop(String name, Step step) {
    Runnable loop =
        () -> {
          try {
            while (takeOrPause(name, step) && !Thread.currentThread().isInterrupted()) {
              // Each step does its own waiting.
            }
          } catch (InterruptedException e) {
            // The link is closing.
          }
        };
    Thread thread = new Thread(loop, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  private static boolean takeOrPause(String name, Step step) throws InterruptedException {
    try {
      return step.take();
    } catch (RuntimeException | OutOfMemoryError e) {
      Thread.sleep(Clock.backoffMillis(Integer.MAX_VALUE));
      Log.warn(name + " goes on after " + e);
      return true;
    }
  }

  private boolean report() throws InterruptedException {
    reporter.step();
    return true;
  }

  private boolean declare() throws InterruptedException {
    declarer.declareAll();
    return false;
  }

  /** Looks after what must happen while the reporter is stuck in a call. */
  private boolean watch() throws InterruptedException {
    Thread.sleep(WATCH_MILLIS);
    outbox.setNodeAway(reporter.isStalled());
    if (saver != null && reporter.isLate(SAVE_AFTER_MILLIS)) {
      saver.save();
    }
    return true;
  }

  /** Some tools interrupt every thread once main() has returned. That counts as a stop. */
  private void awaitStopRequest() {
    try {
      stopRequested.await();
    } catch (InterruptedException e) {
      stop();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The timers end with the link.
  private void drain() throws InterruptedException {
    Log.info("stopping; runs to finish first: " + runner.count());
    poller.enter(Poller.Phase.DRAINING);
    timers.schedule(this::stopNow, settings.graceMillis, MILLISECONDS);
    while (!runner.awaitEmpty(STUCK_CHECK_MILLIS)) {
      if (stopped.getCount() > 0 && isStuck()) {
        releaseStop();
      }
    }
  }

  /** Whether the runs that are left may never end, for all that their handlers could do. */
  private boolean isStuck() {
    return runner.holdsOnly(OpenRun::hasCalledExit)
        || (isOverdue && (runner.holdsOnly(run -> !run.isAtWork()) || Exit.isCalled()));
  }

  /**
   * Lets the stop return, and the JVM end. The work of the runs may go on until then, so the link
   * neither reports them nor leaves: its daemon threads go on polling.
   */
  private void releaseStop() throws InterruptedException {
    Log.warn(
        "the stop no longer waits for runs that are held up by System.exit() or by a future: "
            + runner.count()
            + "; they will be lost if the process ends first");
    if (!awaitReported()) {
      saveUndelivered(folder);
    }
    stopped.countDown();
  }

  /** Results that cannot be left in a folder are worth a longer wait. */
  private boolean awaitReported() throws InterruptedException {
    long patience = Math.max(FAREWELL_MILLIS, folder == null ? settings.graceMillis : 0);
    long since = Clock.millis();
    while (!reporter.isIdle() && Clock.millis() - since < patience) {
      Thread.sleep(IDLE_CHECK_MILLIS);
    }
    return reporter.isIdle();
  }

  private void saveUndelivered(Folder held) {
    boolean isSaved = held != null && saver.save();
    Log.warn(
        "some results were not delivered; "
            + (isSaved ? "the next start will send them" : "their runs will be lost"));
  }

  private void close(Thread... threads) {
    try (Folder held = folder) {
      if (!reporter.isIdle()) {
        saveUndelivered(held);
      }
      for (Thread thread : threads) {
        thread.interrupt();
        thread.join(FAREWELL_MILLIS);
      }
    } catch (IOException | InterruptedException e) {
      Log.warn("the executor did not close in order: " + e);
    } finally {
      timers.shutdownNow();
      callPool.shutdown();
      runPool.shutdown();
      stopped.countDown();
    }
  }
}
