package belfry.client;

import belfry.RunState;
import belfry.internal.Json;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** What the node has stored of a run. Text that it lacks is empty. */
public final class RunRecord {
  private final Json json;

  RunRecord(Json json) {
    this.json = json;
  }

  public long id() {
    return json.number("id");
  }

  public long firing() {
    return json.number("firing");
  }

  /** As {@code APP/NAME}. */
  public String job() {
    return json.text("job");
  }

  /** Such as {@code schedule} or {@code manual}. */
  public String cause() {
    return json.text("cause");
  }

  public Instant due() {
    return Instant.parse(json.text("due"));
  }

  public int attempt() {
    return (int) json.number("attempt");
  }

  public int shard() {
    return (int) json.number("shard");
  }

  public int shardCount() {
    return (int) json.number("shard_count");
  }

  public RunState state() {
    return RunState.parse(json.text("state"));
  }

  /** Why, where the node decided the state: such as {@code no-executor}. */
  public String reason() {
    return json.text("reason");
  }

  public String executor() {
    return json.text("executor");
  }

  public String message() {
    return json.text("message");
  }

  public Map<String, String> outputs() {
    return json.texts("outputs");
  }

  public Optional<Instant> started() {
    return time("started");
  }

  public Optional<Instant> ended() {
    return time("ended");
  }

  private Optional<Instant> time(String key) {
    return json.has(key) ? Optional.of(Instant.parse(json.text(key))) : Optional.empty();
  }

  /** All its fields, as JSON. */
  @Override
  public String toString() {
    return json.toString();
  }
}
