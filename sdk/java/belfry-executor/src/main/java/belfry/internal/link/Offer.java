package belfry.internal.link;

import belfry.internal.Json;
import java.util.Map;

/** A run, as a node offers it. */
public final class Offer {
  private static final long DEFAULT_OUTPUT_LIMIT = 10 << 20;

  /** What a run must stay in touch with to go on: its {@code when_cut_off}. */
  enum Tether {
    ANY_NODE,
    STORE,
    NONE
  }

  public final long id;
  public final long firing;
  public final String job;
  public final long jobId;
  public final long dueMillis;
  public final int attempt;
  public final int shard;
  public final int shardCount;
  public final String shardParam;
  public final String params;
  public final String handler;
  public final Map<String, String> properties;
  public final Map<String, String> needs;
  public final Map<String, String> inputs;
  public final String body;

  /** Rises each time that the run is offered anew. */
  final long number;

  final long timeoutMillis;
  final long outputLimit;
  final double cpu;
  final long memory;
  final Tether tether;

  public Offer(Json json) {
    id = json.number("id");
    number = json.number("offer");
    firing = json.number("firing");
    job = json.text("job");
    jobId = json.number("job_id");
    dueMillis = json.number("due_ms");
    attempt = (int) json.number("attempt");
    shard = (int) json.number("shard");
    shardCount = (int) json.number("shard_count");
    shardParam = json.text("shard_param");
    params = json.text("params");
    needs = json.texts("needs");
    inputs = json.texts("inputs");
    body = json.text("body");
    timeoutMillis = json.number("timeout_ms");
    String whenCutOff = json.text("when_cut_off");
    tether =
        whenCutOff.isEmpty()
            ? Tether.ANY_NODE
            : whenCutOff.equals("continue") ? Tether.NONE : Tether.STORE;

    Json task = json.object("task");
    handler = task.text("handler");
    properties = task.texts("properties");
    outputLimit = task.has("output_limit") ? task.number("output_limit") : DEFAULT_OUTPUT_LIMIT;
    Json resources = task.object("resources");
    cpu = resources.decimal("cpu");
    memory = resources.number("memory");
  }
}
