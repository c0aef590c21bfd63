package belfry.spring.xxljob;

import belfry.BelfryExecutor;
import belfry.spring.BeanScanner;
import belfry.spring.BelfryExecutorCustomizer;
import com.xxl.job.core.handler.annotation.XxlJob;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Adds a handler for each {@code @XxlJob} method, and calls their {@code destroy} methods. */
final class XxlJobs implements BelfryExecutorCustomizer, SmartLifecycle, AutoCloseable {
  private final ConfigurableListableBeanFactory beans;
  private final List<XxlJobHandler> handlers = new ArrayList<>();
  private final ScheduledThreadPoolExecutor logReader;
  private volatile boolean isRunning;

  XxlJobs(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
    CustomizableThreadFactory threads = new CustomizableThreadFactory("belfry-xxl-job-log-");
    threads.setDaemon(true);
    logReader = new ScheduledThreadPoolExecutor(1, threads);
    logReader.setRemoveOnCancelPolicy(true);
  }

  @Override
  public synchronized void customize(BelfryExecutor.Builder builder) {
    BeanScanner.forEachMethod(
        beans,
        XxlJob.class,
        (bean, method, annotation) -> {
          XxlJobHandler handler =
              new XxlJobHandler(beans.getBean(bean), method, annotation, logReader);
          builder.handler(annotation.value(), handler);
          handlers.add(handler);
        });
  }

  /** It stops just after the executor, while the beans are still whole. */
  @Override
  public int getPhase() {
    return DEFAULT_PHASE - 1;
  }

  @Override
  public void start() {
    isRunning = true;
  }

  @Override
  public synchronized void stop() {
    handlers.forEach(XxlJobHandler::destroy);
    isRunning = false;
  }

  @Override
  public boolean isRunning() {
    return isRunning;
  }

  @Override
  public void close() {
    logReader.shutdown();
  }
}
