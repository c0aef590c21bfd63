package belfry.spring.scheduled;

import belfry.BelfryExecutor;
import belfry.Handler;
import belfry.spring.BeanScanner;
import belfry.spring.BelfryExecutorCustomizer;
import belfry.spring.BelfryProperties;
import belfry.spring.MethodHandler;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;
import org.springframework.util.ClassUtils;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.StringValueResolver;

/** Spring's processor of {@code @Scheduled}, but each method becomes the job BEAN.METHOD. */
final class ScheduledJobs extends ScheduledAnnotationBeanPostProcessor
    implements BelfryExecutorCustomizer, EnvironmentAware {
  private final ThreadLocal<String> currentBean = new ThreadLocal<>();
  private final Map<String, ScheduledMethod> methods = new LinkedHashMap<>();
  private BelfryProperties.Scheduled properties;
  private StringValueResolver placeholders;
  private boolean hasHandedOver;

  /** A post-processor is made before the beans of properties can be. */
  @Override
  public void setEnvironment(Environment environment) {
    properties =
        Binder.get(environment).bindOrCreate("belfry.scheduled", BelfryProperties.Scheduled.class);
  }

  @Override
  public void setEmbeddedValueResolver(StringValueResolver resolver) {
    super.setEmbeddedValueResolver(resolver);
    placeholders = resolver;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    String outer = currentBean.get(); // An expression in a schedule may create another bean.
    currentBean.set(beanName);
    try {
      return super.postProcessAfterInitialization(bean, beanName);
    } finally {
      currentBean.set(outer);
    }
  }

  @Override
  protected void processScheduled(Scheduled scheduled, Method method, Object bean) {
    String name = (currentBean.get() + "." + method.getName()).replaceAll("[^\\p{L}0-9_.-]", "-");
    if (PatternMatchUtils.simpleMatch(properties.getExclude().toArray(new String[0]), name)) {
      super.processScheduled(scheduled, method, bean);
      return;
    }
    Schedule schedule = new Schedule(scheduled, method, bean, placeholders);
    try {
      // A disabled one is a job with no schedule, or the stored job would keep its former one.
      if (schedule.recurs() || schedule.isDisabled()) {
        add(name, schedule, new MethodHandler(() -> bean, AopUtils.getTargetClass(bean), method));
      } else { // It runs once after each instance's start.
        super.processScheduled(scheduled, method, bean);
      }
    } catch (IllegalArgumentException e) {
      if (schedule.isDisabled()) { // It is not meant to run anyway.
        return;
      }
      String advice = "; to leave it to Spring, add " + name + " to belfry.scheduled.exclude";
      throw BeanScanner.mistake(
          Scheduled.class,
          ClassUtils.getQualifiedMethodName(method),
          new IllegalArgumentException(e.getMessage() + advice, e));
    }
  }

  private synchronized void add(String name, Schedule schedule, Handler handler) {
    if (hasHandedOver) {
      throw new IllegalArgumentException("its bean was created after the executor had started");
    }
    methods
        .computeIfAbsent(name, ScheduledMethod::new)
        .add(schedule, handler, properties.isOverwrite());
  }

  @Override
  public synchronized void customize(BelfryExecutor.Builder builder) {
    hasHandedOver = true;
    methods.values().forEach(method -> method.handOver(builder));
  }
}
