package belfry.internal.link;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Time that no step of the machine's clock disturbs. */
public final class Clock {
  private static final long ORIGIN = System.nanoTime();
  private static final long FIRST_BACKOFF_MILLIS = 100;
  private static final long LAST_BACKOFF_MILLIS = 2000;

  private Clock() {}

  public static long millis() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - ORIGIN);
  }

  /** The pause after that many earlier failures in a row. It varies, to spread a fleet's tries. */
  public static long backoffMillis(int failures) {
    long limit = Math.min(FIRST_BACKOFF_MILLIS << Math.min(failures, 8), LAST_BACKOFF_MILLIS);
    return ThreadLocalRandom.current().nextLong(limit / 2, limit);
  }
}
