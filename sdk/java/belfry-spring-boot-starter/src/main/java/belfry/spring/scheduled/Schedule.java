package belfry.spring.scheduled;

import belfry.Job;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.ZoneId;
import java.util.function.LongSupplier;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;
import org.springframework.scheduling.config.CronTask;
import org.springframework.scheduling.config.IntervalTask;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.StringValueResolver;

/**
 * What one {@code @Scheduled} says. Spring itself reads it, into a registrar that has no scheduler,
 * so placeholders, units and mistakes are those of the application's version of Spring.
 */
final class Schedule {
  private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(10);

  private final ScheduledTaskRegistrar tasks = new ScheduledTaskRegistrar();
  private final String zone;
  private final boolean isDisabled;

  Schedule(Scheduled scheduled, Method method, Object bean, StringValueResolver placeholders) {
    zone = placeholders.resolveStringValue(scheduled.zone());
    isDisabled = Scheduled.CRON_DISABLED.equals(placeholders.resolveStringValue(scheduled.cron()));
    new ScheduledAnnotationBeanPostProcessor(tasks) {
      void read() {
        setEmbeddedValueResolver(placeholders);
        processScheduled(scheduled, method, bean);
      }
    }.read();
  }

  boolean recurs() {
    return !tasks.getCronTaskList().isEmpty()
        || !tasks.getFixedRateTaskList().isEmpty()
        || !tasks.getFixedDelayTaskList().isEmpty();
  }

  boolean isDisabled() {
    return isDisabled;
  }

  /**
   * Instants are skipped while a firing is open, or they would pile up while no instance runs.
   *
   * @throws IllegalArgumentException if the node would refuse the schedule
   */
  Job applyTo(Job job) {
    tasks.getCronTaskList().forEach(task -> applyCron(job, task));
    tasks.getFixedRateTaskList().forEach(task -> applyInterval(job, "every", task));
    tasks.getFixedDelayTaskList().forEach(task -> applyInterval(job, "fixed_delay", task));
    return job.set("overlap", "skip");
  }

  /** Spring follows the JVM's zone. */
  private void applyCron(Job job, CronTask task) {
    CronLimits.check(task.getExpression());
    boolean hasZone = StringUtils.hasText(zone);
    job.cron(task.getExpression())
        .set("cron_dialect", task.getExpression().trim().startsWith("@") ? null : "spring")
        .zone(hasZone ? StringUtils.parseTimeZoneString(zone).toZoneId() : ZoneId.systemDefault());
  }

  private static void applyInterval(Job job, String field, IntervalTask task) {
    Duration interval = duration(task, "getIntervalDuration", () -> task.getInterval());
    if (interval.compareTo(SHORTEST_INTERVAL) < 0) {
      throw new IllegalArgumentException(
          "Belfry's shortest interval is " + SHORTEST_INTERVAL.toMillis() + " ms");
    }
    job.set(field, interval);
    Duration delay = duration(task, "getInitialDelayDuration", () -> task.getInitialDelay());
    job.set("initial_delay", delay.isZero() ? null : delay);
  }

  /** Spring 6 has added getters of durations, and deprecated those of milliseconds. */
  private static Duration duration(IntervalTask task, String getter, LongSupplier millis) {
    Method method = ClassUtils.getMethodIfAvailable(IntervalTask.class, getter);
    return method == null
        ? Duration.ofMillis(millis.getAsLong())
        : (Duration) ReflectionUtils.invokeMethod(method, task);
  }
}
