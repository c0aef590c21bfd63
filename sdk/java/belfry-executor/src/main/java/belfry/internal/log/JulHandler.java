package belfry.internal.log;

import java.util.Arrays;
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

  static synchronized void attach(Capture capture) {
    Logger root = Logger.getLogger("");
    if (Arrays.stream(root.getHandlers()).noneMatch(JulHandler.class::isInstance)) {
      root.addHandler(new JulHandler(capture));
    }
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
