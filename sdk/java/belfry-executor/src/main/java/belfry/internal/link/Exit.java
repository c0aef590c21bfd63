package belfry.internal.link;

import java.util.Arrays;

/** Finds threads in System.exit(), which waits for the shutdown hooks and never returns. */
final class Exit {
  private Exit() {}

  static boolean isCalledBy(Thread thread) {
    return isIn(thread.getStackTrace());
  }

  /** A shutdown that a signal has begun does not count. */
  static boolean isCalled() {
    return Thread.getAllStackTraces().values().stream().anyMatch(Exit::isIn);
  }

  private static boolean isIn(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .anyMatch(
            frame ->
                frame.getClassName().equals("java.lang.Runtime")
                    && frame.getMethodName().equals("exit"));
  }
}
