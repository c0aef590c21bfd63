package belfry.internal.log;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import org.slf4j.LoggerFactory;

/** Unsynchronized, since one run whose output has to wait must not hold up other threads. */
final class LogbackAppender extends UnsynchronizedAppenderBase<ILoggingEvent> {
  private final Capture capture;

  private LogbackAppender(Capture capture) {
    this.capture = capture;
  }

  static synchronized void attach(Capture capture) {
    Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    if (root.getAppender(Capture.APPENDER) == null) {
      LogbackAppender appender = new LogbackAppender(capture);
      appender.setName(Capture.APPENDER);
      appender.setContext(root.getLoggerContext());
      appender.start();
      root.addAppender(appender);
    }
  }

  @Override
  protected void append(ILoggingEvent event) {
    IThrowableProxy proxy = event.getThrowableProxy();
    capture.append(
        event.getTimeStamp(),
        event.getLevel(),
        event.getLoggerName(),
        event::getFormattedMessage,
        proxy instanceof ThrowableProxy ? ((ThrowableProxy) proxy).getThrowable() : null);
  }
}
