package belfry.spring;

import static java.util.stream.Collectors.toList;

import belfry.BelfryExecutor;
import belfry.Handler;
import belfry.Job;
import belfry.Run;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.util.ClassUtils;

/** Adds a handler, and perhaps a job, for each {@link BelfryJob}. */
final class AnnotatedJobs implements BelfryExecutorCustomizer {
  /** For what is written for Belfry, and so needs no adapting. */
  private static final HandlerAdapter PLAIN =
      new HandlerAdapter() {
        @Override
        public boolean supports(Object bean) {
          return bean instanceof Handler;
        }

        @Override
        public Handler adapt(Object bean, List<String> listeners) {
          if (!listeners.isEmpty()) {
            throw new IllegalArgumentException("listeners are for ElasticJob classes");
          }
          Class<?> type = AopUtils.getTargetClass(bean);
          Method handle = ClassUtils.getMethod(Handler.class, "handle", Run.class);
          MethodHandler.refuseAsync(type, AopUtils.getMostSpecificMethod(handle, type));
          return (Handler) bean;
        }

        @Override
        public String cronDialect() {
          return "spring";
        }
      };

  private final ConfigurableListableBeanFactory beans;
  private final EmbeddedValueResolver placeholders;

  AnnotatedJobs(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
    this.placeholders = new EmbeddedValueResolver(beans);
  }

  @Override
  public void customize(BelfryExecutor.Builder builder) {
    BeanScanner.forEachMethod(
        beans,
        BelfryJob.class,
        (bean, method, annotation) -> {
          if (!AnnotatedElementUtils.hasAnnotation(method, Bean.class)) {
            Class<?> type = AutoProxyUtils.determineTargetClass(beans, bean);
            Handler handler = new MethodHandler(() -> beans.getBean(bean), type, method);
            add(builder, annotation, method.getName(), handler);
          }
        });
    for (String bean : BeanScanner.beanNames(beans)) {
      BelfryJob annotation = beans.findAnnotationOnBean(bean, BelfryJob.class);
      try {
        if (annotation != null) {
          add(builder, annotation, bean, beans.getBean(bean));
        }
      } catch (IllegalArgumentException e) {
        throw BeanScanner.mistake(BelfryJob.class, "bean '" + bean + "'", e);
      }
    }
  }

  private void add(
      BelfryExecutor.Builder builder, BelfryJob annotation, String defaultName, Object work) {
    String name = annotation.name().isEmpty() ? defaultName : resolve(annotation.name());
    HandlerAdapter adapter = PLAIN.supports(work) ? PLAIN : findAdapter(work);
    List<String> listeners =
        Arrays.stream(annotation.listeners()).map(this::resolve).collect(toList());
    builder.handler(name, adapter.adapt(work, listeners));

    Map<String, List<String>> fields = fieldsOf(annotation);
    if (fields.isEmpty()) {
      return;
    }
    Job job = Job.named(name).overwrite(annotation.overwrite());
    adapter.applyDefaults(job);
    String cron = resolve(annotation.cron()).trim();
    if (cron.equals(Scheduled.CRON_DISABLED)) {
      fields.remove("cron");
    } else if (cron.split("\\s+", -1).length == 6) {
      job.set("cron_dialect", adapter.cronDialect());
    }
    fields.forEach((field, values) -> job.set(field, values.size() == 1 ? values.get(0) : values));
    builder.job(job);
  }

  private HandlerAdapter findAdapter(Object bean) {
    return beans
        .getBeanProvider(HandlerAdapter.class)
        .orderedStream()
        .filter(adapter -> adapter.supports(bean))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "it is no belfry.Handler; an ElasticJob class needs belfry-elasticjob"));
  }

  /** The node reads numbers, flags and durations from text, as it does in a job file. */
  private Map<String, List<String>> fieldsOf(BelfryJob annotation) {
    Map<String, List<String>> fields = new LinkedHashMap<>();
    addField(fields, "cron", annotation.cron());
    addField(fields, "zone", annotation.zone());
    addField(fields, "every", annotation.every());
    addField(fields, "fixed_delay", annotation.fixedDelay());
    addField(fields, "params", annotation.params());
    addField(fields, "shards.count", annotation.shards());
    addField(fields, "shards.params", annotation.shardParams());
    addField(fields, "timeout", annotation.timeout());
    addField(fields, "retries", annotation.retries());
    for (String field : annotation.fields()) {
      int equals = field.indexOf('=');
      if (equals < 1) {
        throw new IllegalArgumentException("the field '" + field + "' is not NAME=VALUE");
      }
      addField(fields, field.substring(0, equals).trim(), field.substring(equals + 1));
    }
    return fields;
  }

  private void addField(Map<String, List<String>> fields, String name, String text) {
    String value = resolve(text);
    if (!value.isEmpty() || name.startsWith("inputs.")) { // An input's default may be empty.
      fields.computeIfAbsent(name, key -> new ArrayList<>()).add(value);
    }
  }

  private String resolve(String text) {
    String value = placeholders.resolveStringValue(text);
    return value == null ? "" : value;
  }
}
