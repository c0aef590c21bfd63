package belfry;

import belfry.internal.Json;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Objects;

/**
 * A job that is declared in code: the node stores it once the executor has started.
 *
 * <pre>{@code
 * Job.named("ship-orders").cron("0 0/5 * * * ?").shards(7).set("tags", List.of("orders"))
 * }</pre>
 *
 * <p>The fields are those of a job file, and the node checks them.
 */
public final class Job {
  private final Json fields = new Json();
  private boolean overwrite;

  private Job(String name) {
    fields.put("name", name).put("handler", name);
  }

  /** A job whose handler has the same name, unless {@link #handler} gives another. */
  public static Job named(String name) {
    return new Job(Objects.requireNonNull(name, "name"));
  }

  public Job handler(String handler) {
    return set("handler", handler);
  }

  /** With true, each start replaces the stored job. By default that stays, and so do its edits. */
  public Job overwrite(boolean overwrite) {
    this.overwrite = overwrite;
    return this;
  }

  /** A Quartz, Spring or Unix expression. */
  public Job cron(String expression) {
    return set("cron", expression);
  }

  /** Whose clocks the schedule follows. Default: the node's. */
  public Job zone(ZoneId zone) {
    boolean isUtc = zone.normalized().equals(ZoneOffset.UTC);
    return set("zone", isUtc ? "UTC" : zone.getId());
  }

  /** A fixed rate. */
  public Job every(Duration period) {
    return set("every", period);
  }

  /** The wait after each firing ends. */
  public Job fixedDelay(Duration delay) {
    return set("fixed_delay", delay);
  }

  public Job params(String params) {
    return set("params", params);
  }

  /** Gives each firing that many shards. */
  public Job shards(int count) {
    return set("shards.count", count);
  }

  /** Gives each firing one shard for each of these parameters. */
  public Job shards(String... params) {
    return shards(params.length).set("shards.params", Arrays.asList(params));
  }

  public Job timeout(Duration timeout) {
    return set("timeout", timeout);
  }

  /** Attempts after the first. */
  public Job retries(int retries) {
    return set("retries", retries);
  }

  /**
   * Sets any field.
   *
   * @param field as in a job file, with a dot for a nested one: {@code shards.strategy}
   * @param value text, a number, a boolean, a {@link Duration}, or a list or map of the first
   *     three. Null removes the field.
   */
  public Job set(String field, Object value) {
    Object plain = value instanceof Duration ? ((Duration) value).toMillis() + "ms" : value;
    try {
      // The copy shows at once what JSON cannot carry, and makes a map an object that can nest.
      Json copy = Json.parse(new Json().put("value", plain).toString());
      int dot = field.indexOf('.'); // Only the first dot nests: a property's name may hold more.
      Json parent = dot < 0 ? fields : fields.object(field.substring(0, dot));
      parent.put(field.substring(dot + 1), copy.get("value"));
      if (dot >= 0) {
        fields.put(field.substring(0, dot), parent);
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          this + ": '" + field + "' cannot take this value: " + e.getMessage(), e);
    }
    return this;
  }

  boolean overwrites() {
    return overwrite;
  }

  /** A copy. */
  Json toJson() {
    return Json.parse(fields.toString());
  }

  @Override
  public String toString() {
    return "job '" + fields.get("name") + "'";
  }
}
