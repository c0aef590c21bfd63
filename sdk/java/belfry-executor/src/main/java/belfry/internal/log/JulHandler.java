package belfry.internal.log;

import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** For java.util.logging, by itself or behind SLF4J. */
final class JulHandler extends Handler {
  private final Formatter formatter = new SimpleFormatter();
  private final Capture capture;

  private JulHandler(Capture capture) {
    this.capture = capture;
  }

  static void install(Capture capture) {
    Logger.getLogger("").addHandler(new JulHandler(capture));
  }

  @Override
  public void publish(LogRecord record) {
    capture.append(
        record.getMillis(),
        record.getLevel(),
        record.getLoggerName(),
        () -> formatter.formatMessage(record),
        record.getThrown());
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
