package belfry.internal.log;

import org.slf4j.LoggerFactory;

/** The SDK's own messages. They go to SLF4J if that has a backend, and else to standard error. */
public final class Log {
  private static final String NAME = "belfry";
  private static final boolean HAS_BACKEND = !Backend.factoryName().isEmpty();

  private Log() {}

  public static void info(String message) {
    if (HAS_BACKEND) {
      LoggerFactory.getLogger(NAME).info(message);
    } else {
      System.err.println(NAME + ": " + message);
    }
  }

  public static void warn(String message) {
    if (HAS_BACKEND) {
      LoggerFactory.getLogger(NAME).warn(message);
    } else {
      System.err.println(NAME + ": " + message);
    }
  }
}
