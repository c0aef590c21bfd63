package belfry.internal.link;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import belfry.internal.log.Log;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/** How long runs may go on without a further answered poll. It cancels them when that is over. */
final class Lease {
  private final Runner runner;
  private final ScheduledExecutorService timers;
  private long lengthMillis;
  private long untilMillis; // for runs that any node's answer keeps alive
  private long storeUntilMillis; // for those that need a poll that the store has
  private boolean isNodeCutOff;
  private Future<?> timer;

  Lease(Runner runner, ScheduledExecutorService timers) {
    this.runner = runner;
    this.timers = timers;
  }

  /** Takes in the answer to a poll that was sent at that time. */
  synchronized void renew(long sentMillis, long leaseMillis, long unsharedMillis) {
    enforce(); // After a pause of the JVM, the answer may be here before the timer.
    lengthMillis = leaseMillis;
    untilMillis = sentMillis + leaseMillis * 2 / 3;
    // A node that knows of no later poll in the store does not undo what another has said.
    storeUntilMillis =
        Math.max(untilMillis - unsharedMillis, Math.min(storeUntilMillis, untilMillis));
    isNodeCutOff = unsharedMillis > leaseMillis / 3;
    enforce();
  }

  /** One step with the check, so that no run starts just after the lease's end was enforced. */
  synchronized Runner.Answer admit(Offer offer) {
    long until = offer.tether == Offer.Tether.STORE ? storeUntilMillis : untilMillis;
    return runner.offer(offer, Clock.millis() < until);
  }

  private synchronized void enforce() {
    long now = Clock.millis();
    if (now >= storeUntilMillis) {
      cutOff(Offer.Tether.STORE, isNodeCutOff ? Cancel.NODE_CUT_OFF : Cancel.CUT_OFF);
    }
    if (timer != null) {
      timer.cancel(false);
    }
    if (now >= untilMillis) {
      cutOff(Offer.Tether.ANY_NODE, Cancel.CUT_OFF);
    } else {
      long next = now < storeUntilMillis ? storeUntilMillis : untilMillis;
      timer = timers.schedule(this::enforce, next - now, MILLISECONDS);
    }
  }

  private void cutOff(Offer.Tether tether, Cancel why) {
    int count = runner.cancelIf(offer -> offer.tether == tether, why);
    if (count > 0) {
      Log.warn(why.cause + " for too long; runs to cancel: " + count);
    }
  }

  /** As the last answer gave it; 0 before the first. */
  synchronized long lengthMillis() {
    return lengthMillis;
  }

  synchronized boolean isHeld() {
    return Clock.millis() < untilMillis;
  }

  /** Whether runs will soon be cancelled unless the store gets a poll. */
  synchronized boolean isStoreUrgent() {
    long left = storeUntilMillis - Clock.millis();
    return left > 0 && left < lengthMillis / 3;
  }
}
