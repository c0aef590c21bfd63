package belfry.internal.log;

import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.config.Property;

/** For Log4j 2. An asynchronous logger calls it on a thread that works for no run. */
final class Log4jAppender extends AbstractAppender {
  private final Capture capture;

  private Log4jAppender(Capture capture) {
    super(Capture.APPENDER, null, null, true, Property.EMPTY_ARRAY);
    this.capture = capture;
  }

  static synchronized void attach(Capture capture) {
    LoggerConfig root = LoggerContext.getContext(false).getConfiguration().getRootLogger();
    if (!root.getAppenders().containsKey(Capture.APPENDER)) {
      Log4jAppender appender = new Log4jAppender(capture);
      appender.start();
      root.addAppender(appender, null, null);
    }
  }

  @Override
  public void append(LogEvent event) {
    capture.append(
        event.getTimeMillis(),
        event.getLevel(),
        event.getLoggerName(),
        event.getMessage()::getFormattedMessage,
        event.getThrown());
  }
}
