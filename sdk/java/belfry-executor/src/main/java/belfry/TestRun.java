package belfry;

import belfry.internal.Json;
import belfry.internal.link.Cancel;
import belfry.internal.link.Offer;
import belfry.internal.link.OpenRun;
import belfry.internal.link.Sink;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;

/**
 * Calls a handler in a unit test, on the test's thread and with no node.
 *
 * <pre>{@code
 * TestRun.Result result = new TestRun().params("Ann").call(new Greeter());
 * assertEquals(RunState.SUCCEEDED, result.state());
 * assertEquals("Hello, Ann", result.message());
 * }</pre>
 */
public final class TestRun {
  private static final String NAME = "test";

  private final Json properties = new Json();
  private final Json needs = new Json();
  private final Json inputs = new Json();
  private final Json offer =
      new Json()
          .put("id", 1)
          .put("firing", 1)
          .put("job", NAME + "/" + NAME)
          .put("job_id", 1)
          .put("due_ms", System.currentTimeMillis())
          .put("attempt", 1)
          .put("shard_count", 1)
          .put("inputs", inputs)
          .put("needs", needs);
  private OpenRun run; // while a call lasts
  private boolean isCancelled;
  private boolean isReshardWanted;

  /** The first attempt at the only shard of the job {@code test/test}, due now. */
  public TestRun() {}

  /** As {@code APP/NAME}. */
  public TestRun job(String job) {
    offer.put("job", job);
    return this;
  }

  public TestRun params(String params) {
    offer.put("params", params);
    return this;
  }

  public TestRun due(Instant due) {
    offer.put("due_ms", due.toEpochMilli());
    return this;
  }

  public TestRun attempt(int attempt) {
    offer.put("attempt", attempt);
    return this;
  }

  public TestRun shard(int shard, int count, String param) {
    offer.put("shard", shard).put("shard_count", count).put("shard_param", param);
    return this;
  }

  public TestRun property(String name, String value) {
    properties.put(name, value);
    return this;
  }

  public TestRun input(String name, String value) {
    inputs.put(name, value);
    return this;
  }

  /** What was posted to the job's hook. */
  public TestRun body(String body) {
    offer.put("body", body);
    return this;
  }

  /** The result message of a workflow step that the run needs. */
  public TestRun need(String step, String message) {
    needs.put(step, message);
    return this;
  }

  /** Kills the run, from any thread. Before a call, that keeps the handler from starting. */
  public synchronized void cancel() {
    isCancelled = true;
    if (run != null) {
      run.cancel(Cancel.KILLED);
    }
  }

  /** Makes {@link Run#isReshardWanted} true, from any thread. */
  public synchronized TestRun wantReshard() {
    isReshardWanted = true;
    if (run != null) {
      run.wantReshard();
    }
    return this;
  }

  /** Calls the handler. What it throws is in the result, as it would be at the node. */
  public Result call(Handler handler) {
    return call(
        new Performer(NAME, Collections.singletonMap(NAME, handler), Collections.emptyList()),
        NAME);
  }

  /** Calls one of an executor's handlers, with its hooks. The executor need not have started. */
  public Result call(BelfryExecutor executor, String handler) {
    return call(executor.performer(), handler);
  }

  private Result call(Performer performer, String handler) {
    Recorder recorder = new Recorder();
    OpenRun open = open(handler, recorder);
    Throwable thrown = performer.perform(open);
    return new Result(RunState.parse(open.end()), open, recorder, thrown);
  }

  private synchronized OpenRun open(String handler, Sink sink) {
    offer.put("task", new Json().put("handler", handler).put("properties", properties));
    run = new OpenRun(new Offer(offer), sink);
    if (isCancelled) {
      cancel();
    }
    if (isReshardWanted) {
      wantReshard();
    }
    return run;
  }

  private static final class Recorder implements Sink {
    final StringBuilder log = new StringBuilder();
    volatile int percent;
    volatile String message = "";

    @Override
    public boolean addOutput(long id, long offset, String text, int size) {
      log.append(text);
      return true;
    }

    @Override
    public boolean hasRoom() {
      return true;
    }

    @Override
    public void setProgress(long id, int percent, String message) {
      this.percent = percent;
      this.message = message;
    }
  }

  /** What the node would have stored of the run. */
  public static final class Result {
    private final RunState state;
    private final String message;
    private final Map<String, String> outputs;
    private final Recorder recorder;
    private final Throwable thrown;

    private Result(RunState state, OpenRun run, Recorder recorder, Throwable thrown) {
      this.state = state;
      this.message = run.message();
      this.outputs = run.outputs();
      this.recorder = recorder;
      this.thrown = thrown;
    }

    public RunState state() {
      return state;
    }

    public String message() {
      return message;
    }

    public Map<String, String> outputs() {
      return outputs;
    }

    /** With what the handler logged through SLF4J. */
    public String log() {
      return recorder.log.toString();
    }

    /** The last percentage, or 0. */
    public int progress() {
      return recorder.percent;
    }

    public String progressMessage() {
      return recorder.message;
    }

    /** What the handler, or a hook before it, has thrown. */
    public Optional<Throwable> thrown() {
      return Optional.ofNullable(thrown);
    }

    @Override
    public String toString() {
      return message.isEmpty() ? state.toString() : state + ": " + message;
    }
  }
}
