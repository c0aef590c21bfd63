package belfry.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/**
 * Makes a bean's method a handler.
 *
 * <pre>{@code
 * @BelfryJob(name = "close-invoices", cron = "0 0 2 * * *", retries = "3")
 * String close(Run run) { ... }
 * }</pre>
 *
 * <p>The method takes a {@link belfry.Run} or nothing. What it returns is the run's message; a
 * {@code Future} is waited for. What it throws fails the run.
 *
 * <p>On a class or a {@code @Bean} method, it makes the bean itself the handler. That must be a
 * {@link belfry.Handler}, or something that a {@link HandlerAdapter} knows, such as ElasticJob's
 * {@code SimpleJob}.
 *
 * <p>With only a name, the jobs are left to a job file or the console. Any field of a job declares
 * a job of the same name too. All text may hold {@code ${...}} placeholders.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface BelfryJob {
  /** The same as {@link #name}. */
  @AliasFor("name")
  String value() default "";

  /** Of the handler, and of the job. Default: the method's name, or the bean's. */
  @AliasFor("value")
  String name() default "";

  /**
   * Six fields mean what they do in {@code @Scheduled}, or for an ElasticJob class in Quartz. With
   * {@code -}, the job runs only on demand.
   */
  String cron() default "";

  /** Whose clocks the schedule follows. Default: the node's. */
  String zone() default "";

  /** A fixed rate, such as {@code 90s}. */
  String every() default "";

  /** The wait after each firing ends, such as {@code 30s}. */
  String fixedDelay() default "";

  /** The run's {@code params}: ElasticJob's {@code jobParameter}. */
  String params() default "";

  /** How many shards each firing has: ElasticJob's {@code shardingTotalCount}. */
  String shards() default "";

  /** Such as {@code 0=north,1=south}: ElasticJob's {@code shardingItemParameters}. */
  String shardParams() default "";

  /** How long a run may take, such as {@code 10m}. */
  String timeout() default "";

  /** Attempts after the first. */
  String retries() default "";

  /**
   * Any other field of a job file as {@code NAME=VALUE}, with a dot for a nested one: {@code
   * overlap=skip}, {@code resident=true}, {@code inputs.day=today}, {@code
   * properties.streaming.process=true}. For a list, repeat the name.
   */
  String[] fields() default {};

  /** For an ElasticJob class, the types of its listeners: {@code jobListenerTypes}. */
  String[] listeners() default {};

  /** Whether each start replaces the stored job. With false, edits in the console stay. */
  boolean overwrite() default true;
}
