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
  static final String APPENDER = "belfry";

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH:mm:ss.SSS").withZone(ZoneId.systemDefault());

  private final Supplier<Consumer<String>> currentLog;
  private volatile Runnable attacher;

  /** One for the JVM. The supplier gives the log of the calling thread's run, or null. */
  public Capture(Supplier<Consumer<String>> currentLog) {
    this.currentLog = currentLog;
    this.attacher = attacherFor(Backend.factoryName());
  }

  /** Lambdas, unlike method references, load no class of a backend that is absent. */
  private Runnable attacherFor(String factory) {
    if (factory.startsWith("ch.qos.logback.")) {
      return () -> LogbackAppender.attach(this);
    }
    if (factory.startsWith("org.apache.logging.slf4j.")) {
      return () -> Log4jAppender.attach(this);
    }
    if (factory.isEmpty() || factory.endsWith(".JDK14LoggerFactory")) {
      return () -> JulHandler.attach(this);
    }
    Log.info("SLF4J's output stays out of runs' logs: " + factory + " takes no appender");
    return () -> {};
  }

  /** For the start of each run, since reading a configuration anew removes every appender. */
  public void attach() {
    try {
      attacher.run();
    } catch (RuntimeException | LinkageError e) {
      attacher = () -> {};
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
