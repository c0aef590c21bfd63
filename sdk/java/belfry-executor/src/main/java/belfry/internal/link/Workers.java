package belfry.internal.link;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;

/**
 * Performs tasks on up to so many threads. A thread that takes a task calls one more if others
 * wait. So slow tasks soon have a thread each, and a thousand quick ones wake only a few.
 */
final class Workers {
  private final Executor pool;
  private final int limit;
  private final Deque<Runnable> waiting = new ArrayDeque<>();
  private int count;
  private boolean isOneComing;

  Workers(Executor pool, int limit) {
    this.pool = pool;
    this.limit = limit;
  }

  /** The task waits for the next {@link #callOne}, and must not throw. */
  synchronized void add(Runnable task) {
    waiting.add(task);
  }

  void callOne() {
    synchronized (this) {
      if (waiting.isEmpty() || isOneComing || count == limit) {
        return;
      }
      isOneComing = true;
      count++;
    }
    try {
      pool.execute(this::work);
    } catch (OutOfMemoryError e) { // The system gives no more threads; the next poll asks again.
      synchronized (this) {
        isOneComing = false;
        count--;
      }
    }
  }

  private void work() {
    for (Runnable task = next(true); task != null; task = next(false)) {
      callOne();
      task.run();
    }
  }

  private synchronized Runnable next(boolean hasJustCome) {
    isOneComing &= !hasJustCome;
    count -= waiting.isEmpty() ? 1 : 0;
    return waiting.poll();
  }
}
