package belfry;

import belfry.internal.link.OpenRun;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/**
 * One attempt at one shard of a firing. Any thread may use it, until its handler returns. No text
 * of it is null: what a job lacks is empty.
 */
public final class Run {
  private static final ThreadLocal<Run> CURRENT = new ThreadLocal<>();

  private final OpenRun run;

  Run(OpenRun run) {
    this.run = run;
  }

  /** The run that the calling thread works for: as its handler, or through {@link #wrap}. */
  public static Optional<Run> current() {
    return Optional.ofNullable(CURRENT.get());
  }

  static Consumer<String> currentLog() {
    Run current = CURRENT.get();
    return current == null ? null : current::log;
  }

  /** Makes this the thread's current run, and returns the former one for {@link #leave}. */
  Run enter() {
    Run former = CURRENT.get();
    CURRENT.set(this);
    return former;
  }

  static void leave(Run former) {
    CURRENT.set(former);
  }

  public long id() {
    return run.offer.id;
  }

  /** The id of its firing, which its shards and retries share. */
  public long firing() {
    return run.offer.firing;
  }

  /** Its job, as {@code APP/NAME}. */
  public String job() {
    return run.offer.job;
  }

  public long jobId() {
    return run.offer.jobId;
  }

  /** The instant that it stands for, however late it runs. */
  public Instant due() {
    return Instant.ofEpochMilli(run.offer.dueMillis);
  }

  public String params() {
    return run.offer.params;
  }

  /** Counts from 1. */
  public int attempt() {
    return run.offer.attempt;
  }

  /** Counts from 0. */
  public int shard() {
    return run.offer.shard;
  }

  public int shardCount() {
    return run.offer.shardCount;
  }

  /** Under {@code for_each}, its item. */
  public String shardParam() {
    return run.offer.shardParam;
  }

  /** The firing's values for the job's {@code inputs}. */
  public Map<String, String> inputs() {
    return run.offer.inputs;
  }

  /** What was posted to the job's hook. */
  public String body() {
    return run.offer.body;
  }

  /** The job's {@code properties}. */
  public Map<String, String> properties() {
    return run.offer.properties;
  }

  /** In a workflow, the result message of each step that this one needs. */
  public Map<String, String> needs() {
    return run.offer.needs;
  }

  /** Adds a line to the run's log. It waits while the node is slower than the output. */
  public void log(String line) {
    run.output.println(String.valueOf(line));
  }

  /** The run's log, for bytes. What is not UTF-8 becomes U+FFFD. It needs no flush or close. */
  public OutputStream output() {
    return run.output;
  }

  /** Shows how far the run is, from 0 to 100. */
  public void setProgress(int percent) {
    run.setProgress(percent, "");
  }

  /** Shows how far the run is, from 0 to 100, and what it is doing. */
  public void setProgress(int percent, String message) {
    run.setProgress(percent, message);
  }

  /** Sets the result message, of which 16 KiB are kept. */
  public void setMessage(String message) {
    run.setMessage(message);
  }

  /**
   * Sets a value for later steps of a workflow to read. A name has up to 64 ASCII letters, digits,
   * {@code _} and {@code -}. A run has up to 64 outputs, of 256 KiB in all.
   *
   * @param value text; or a number, a boolean, or a collection or map of all those, which becomes
   *     JSON
   * @throws IllegalArgumentException if it breaks a rule. The run fails even if this is caught.
   */
  public void setOutput(String name, Object value) {
    run.setOutput(name, value);
  }

  String message() {
    return run.message();
  }

  /**
   * Whether the handler should return now: the run was killed or timed out, or the executor is cut
   * off or stopping. Once a handler has been told so, here or by an interrupt, its run cannot count
   * as succeeded.
   */
  public boolean isCancelled() {
    return run.askIfCancelled();
  }

  /**
   * Keeps a later cancel from interrupting the handler, for work that an interrupt would damage.
   * {@link #isCancelled} still tells of it. A handler that never asks and returns has succeeded,
   * unless its timeout has passed.
   */
  public void disableInterrupt() {
    run.disableInterrupt();
  }

  /**
   * For the handler's thread: waits for work that goes on elsewhere, and returns its result. A
   * cancel does not end the wait, since the run must stay open for as long as its work goes on. A
   * stop waits for it until 3 s after the grace period.
   */
  public <T> T await(Future<T> work) throws ExecutionException {
    run.setAwaiting(true);
    try {
      while (true) {
        try {
          return work.get();
        } catch (InterruptedException e) {
          // The work learns of the cancel from isCancelled().
        }
      }
    } finally {
      run.setAwaiting(false);
    }
  }

  /** Whether the job's shards are to be spread anew, which waits for this run to end. */
  public boolean isReshardWanted() {
    return run.isReshardWanted();
  }

  /** Makes a task for another thread work for this run, so that what it logs reaches the log. */
  public Runnable wrap(Runnable task) {
    return () -> {
      Run former = enter();
      try {
        task.run();
      } finally {
        leave(former);
      }
    };
  }

  /** As {@link #wrap}, for a task with a result. */
  public <T> Callable<T> wrapCallable(Callable<T> task) {
    return () -> {
      Run former = enter();
      try {
        return task.call();
      } finally {
        leave(former);
      }
    };
  }

  @Override
  public String toString() {
    return "run " + id() + " of " + job();
  }
}
