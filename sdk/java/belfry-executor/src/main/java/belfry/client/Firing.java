package belfry.client;

import belfry.RunState;
import belfry.internal.Json;
import java.time.Instant;
import java.util.List;

/** One occasion of a job, as the node has stored it. */
public final class Firing {
  private final Json json;

  Firing(Json json) {
    this.json = json;
  }

  public long id() {
    return json.number("id");
  }

  /** As {@code APP/NAME}. */
  public String job() {
    return json.text("job");
  }

  public Instant due() {
    return Instant.parse(json.text("due"));
  }

  /** Its one outcome, once all its shards and retries have ended. */
  public RunState state() {
    return RunState.parse(json.text("state"));
  }

  /** Every shard and attempt. */
  public List<RunRecord> runs() {
    return json.objects("runs", RunRecord::new);
  }

  /** All its fields, as JSON. */
  @Override
  public String toString() {
    return json.toString();
  }
}
