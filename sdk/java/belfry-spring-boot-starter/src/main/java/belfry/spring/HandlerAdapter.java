package belfry.spring;

import belfry.Handler;
import belfry.Job;
import java.util.List;

/** A bean that lets {@link BelfryJob} stand on the job classes of another framework. */
public interface HandlerAdapter {
  boolean supports(Object bean);

  /** Is called once, at the start, with the annotation's {@code listeners}. */
  Handler adapt(Object bean, List<String> listeners);

  /** The dialect of a cron expression with six fields, unless the annotation names one. */
  String cronDialect();

  /** Gives a declared job that framework's defaults. The annotation's fields come after. */
  default void applyDefaults(Job job) {}
}
