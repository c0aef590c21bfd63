package belfry.internal.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.LoggerContextListener;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import org.slf4j.LoggerFactory;

/** Unsynchronized, since one run whose output has to wait must not hold up other threads. */
final class LogbackAppender extends UnsynchronizedAppenderBase<ILoggingEvent>
    implements LoggerContextListener {
  private final Capture capture;

  private LogbackAppender(Capture capture) {
    this.capture = capture;
  }

  static void install(Capture capture) {
    LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
    LogbackAppender appender = new LogbackAppender(capture);
    appender.setName("belfry");
    appender.setContext(context);
    appender.onReset(context);
    context.addListener(appender);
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

  /** Reading a configuration anew removes every appender. */
  @Override
  public void onReset(LoggerContext context) {
    start();
    context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(this);
  }

  @Override
  public boolean isResetResistant() {
    return true;
  }

  @Override
  public void onStart(LoggerContext context) {}

  @Override
  public void onStop(LoggerContext context) {}

  @Override
  public void onLevelChange(Logger logger, Level level) {}
}
