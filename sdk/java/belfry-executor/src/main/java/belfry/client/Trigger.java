package belfry.client;

import belfry.internal.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;

/** A request to start a job, with what it changes for that one firing. */
public final class Trigger {
  final String path;
  final Json fields = new Json();

  private Trigger(String path) {
    this.path = path;
  }

  /** For the job {@code APP/NAME}. */
  public static Trigger of(String job) {
    String[] names = job.split("/", -1);
    if (names.length != 2 || names[0].isEmpty() || names[1].isEmpty()) {
      throw new IllegalArgumentException("the job '" + job + "' is not named as APP/NAME");
    }
    return new Trigger("/apps/" + Api.escape(names[0]) + "/jobs/" + Api.escape(names[1]));
  }

  /** In place of the job's. */
  public Trigger params(String params) {
    fields.put("params", params);
    return this;
  }

  /** A value for one of the inputs that the job declares. */
  public Trigger input(String name, String value) {
    fields.put("inputs", fields.object("inputs").put(name, value));
    return this;
  }

  /** The firing waits until then. */
  public Trigger at(Instant at) {
    fields.put("at", at.truncatedTo(ChronoUnit.MILLIS).toString());
    return this;
  }

  /** The firing waits for so long, by the node's clock. It replaces {@link #at}. */
  public Trigger delay(Duration delay) {
    fields.put("at", "+" + Math.max(delay.toMillis(), 0) + "ms");
    return this;
  }

  /**
   * A trigger with the same key gets the same firing, so the call is tried again after a failure.
   * {@link BelfryClient#cancel} takes it too.
   */
  public Trigger key(String key) {
    fields.put("key", Objects.requireNonNull(key, "key"));
    return this;
  }

  /** What the runs take for their due instant. They start at once all the same. */
  public Trigger due(Instant due) {
    fields.put("due", due.truncatedTo(ChronoUnit.MILLIS).toString());
    return this;
  }

  /** The name of the executor to run on. */
  public Trigger executor(String name) {
    fields.put("executor", name);
    return this;
  }
}
