package belfry.internal.link;

import belfry.internal.Text;
import java.util.Map;
import java.util.concurrent.Future;

/** A run from its acceptance to its result. It decides what a cancel makes of the run's state. */
public final class OpenRun {
  private static final int MAX_MESSAGE = 16 * 1024;

  public final Offer offer;
  public final Output output;

  /** Null if the run has no timeout. The runner's lock guards it. */
  Future<?> timeout;

  private final Sink sink;
  private final Outputs outputs = new Outputs();
  private volatile boolean isReshardWanted;
  private volatile Thread performing; // null until the run begins
  private volatile boolean isAwaiting;
  private Thread interruptible;
  private Cancel cancel;
  private boolean isTold;
  private String message = "";
  private String state;
  private long startedMillis;
  private long endedMillis;

  public OpenRun(Offer offer, Sink sink) {
    this.offer = offer;
    this.sink = sink;
    this.output = new Output(offer, sink);
  }

  /** Makes the calling thread the one that a cancel interrupts. False if one has come already. */
  public synchronized boolean begin() {
    if (cancel == null) {
      performing = Thread.currentThread();
      interruptible = performing;
      startedMillis = System.currentTimeMillis();
    }
    return cancel == null;
  }

  public synchronized void disableInterrupt() {
    interruptible = null;
  }

  /** Whether the handler only waits for work elsewhere, which no interrupt reaches. */
  public void setAwaiting(boolean isAwaiting) {
    this.isAwaiting = isAwaiting;
  }

  /** Whether its handler has been called, and does more than await. */
  boolean isAtWork() {
    return performing != null && !isAwaiting;
  }

  boolean hasCalledExit() {
    return performing != null && Exit.isCalledBy(performing);
  }

  /** False if the run was cancelled before, or has its state. */
  public synchronized boolean cancel(Cancel why) {
    if (cancel != null || state != null) {
      return false;
    }
    cancel = why;
    if (interruptible != null) {
      // Whether a handler noticed an interrupt cannot be seen: many restore the flag and return.
      isTold = true;
      interruptible.interrupt();
    }
    return true;
  }

  /** For the handler: once it has heard "yes", its run cannot count as succeeded. */
  public synchronized boolean askIfCancelled() {
    isTold = cancel != null;
    return isTold;
  }

  synchronized boolean isCancelled() {
    return cancel != null;
  }

  public void wantReshard() {
    isReshardWanted = true;
  }

  public boolean isReshardWanted() {
    return isReshardWanted;
  }

  public synchronized String message() {
    return message;
  }

  public synchronized void setMessage(String text) {
    message = limited(text);
  }

  public synchronized void setProgress(int percent, String text) {
    if (state == null) {
      sink.setProgress(offer.id, Math.max(0, Math.min(percent, 100)), limited(text));
    }
  }

  public synchronized void setOutput(String name, Object value) {
    if (state != null) {
      throw new IllegalStateException("output '" + name + "': the run has ended");
    }
    outputs.set(name, value);
  }

  /** Once the run has its state, they no longer change. */
  public synchronized Map<String, String> outputs() {
    return outputs.values();
  }

  private static String limited(String text) {
    return text == null ? "" : Text.cut(Text.repair(Text.cut(text, MAX_MESSAGE)), MAX_MESSAGE);
  }

  /**
   * Gives the run its state, unless it has one, and returns that. The thread that began the run
   * calls it, and is rid of a cancel's interrupt.
   */
  public synchronized String conclude(boolean hasFailed) {
    if (state != null) {
      return state;
    }
    // A handler that succeeded without learning of the cancel has done all its work.
    if (cancel != null && (isTold || hasFailed || cancel == Cancel.TIMED_OUT)) {
      state = cancel.state;
      setMessage(message.isEmpty() ? cancel.cause : cancel.cause + ": " + message);
    } else if (!hasFailed && outputs.refusal != null) {
      state = "failed";
      setMessage(outputs.refusal);
    } else {
      state = hasFailed ? "failed" : "succeeded";
    }
    endedMillis = Math.max(System.currentTimeMillis(), startedMillis);
    interruptible = null;
    Thread.interrupted();
    return state;
  }

  /** Takes no more output. Returns the state: a run that was never concluded has failed. */
  public String end() {
    output.end();
    return conclude(true);
  }

  synchronized Item.Result result() {
    return new Item.Result(offer.id, state, message, outputs(), startedMillis, endedMillis);
  }
}
