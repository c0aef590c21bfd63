package belfry.internal.log;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Copies what a thread logs to the run that it works for. SLF4J has no hook for that, so each
 * backend gets an appender of its own kind.
 */
public final class Capture {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH:mm:ss.SSS").withZone(ZoneId.systemDefault());

  private static boolean isInstalled;

  private final Supplier<Consumer<String>> currentLog;

  private Capture(Supplier<Consumer<String>> currentLog) {
    this.currentLog = currentLog;
  }

  /** Once for the JVM. The supplier gives the log of the calling thread's run, or null. */
  public static synchronized void install(Supplier<Consumer<String>> currentLog) {
    if (isInstalled) {
      return;
    }
    isInstalled = true;
    Capture capture = new Capture(currentLog);
    String factory = Backend.factoryName();
    try {
      if (factory.startsWith("ch.qos.logback.")) {
        LogbackAppender.install(capture);
      } else if (factory.startsWith("org.apache.logging.slf4j.")) {
        Log4jAppender.install(capture);
      } else if (factory.isEmpty() || factory.endsWith(".JDK14LoggerFactory")) {
        JulHandler.install(capture);
      } else {
        Log.info("SLF4J's output stays out of runs' logs: " + factory + " takes no appender");
      }
    } catch (RuntimeException | LinkageError e) {
      Log.warn("SLF4J's output stays out of runs' logs: " + e);
    }
  }

  public static String stackTrace(Throwable thrown) {
    StringWriter trace = new StringWriter();
    thrown.printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }

  /** The message is formatted only for a thread that works for a run. The throwable may be null. */
  void append(
      long millis, Object level, String logger, Supplier<String> message, Throwable thrown) {
    Consumer<String> log = currentLog.get();
    if (log != null) {
      String time = TIME.format(Instant.ofEpochMilli(millis));
      String trace = thrown == null ? "" : "\n" + stackTrace(thrown);
      log.accept(time + " " + level + " " + logger + " - " + message.get() + trace);
    }
  }
}
