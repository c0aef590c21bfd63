package belfry.conformance;

import belfry.BelfryExecutor;
import belfry.Dataflow;
import belfry.Hook;
import belfry.Job;
import belfry.Run;
import belfry.RunFailedException;
import belfry.RunState;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/** The program that the conformance suite and the benchmark drive: see their CONTRACT.md. */
public final class Main {
  private static final long LOOK_MILLIS = 20;

  private Main() {}

  public static void main(String[] arguments) throws Exception {
    Map<String, String> settings = new HashMap<>();
    for (String argument : arguments) {
      String[] pair = argument.split("=", 2);
      settings.put(pair[0], pair[pair.length - 1]);
    }
    if (settings.containsKey("trigger") || settings.containsKey("cancel")) {
      Caller.call(settings);
      return;
    }
    BelfryExecutor.Builder builder =
        BelfryExecutor.builder()
            .grace(Duration.ZERO)
            .handler("succeed", run -> run.setMessage(run.params()))
            .handler("fail", Main::fail)
            .handler("sleep", run -> Thread.sleep(Long.parseLong(run.params())))
            .handler("hold", Main::hold)
            .handler("deaf", Main::holdDeaf)
            .handler("chatter", Main::chatter)
            .handler("describe", Main::describe)
            .handler("emit", Main::emit)
            .type("paint", run -> run.setMessage(run.properties().get("colour")), "colour")
            .handler("once", new Batches().once())
            .handler("stream", new Batches().streaming())
            .handler("throw", Main::throwWrapped)
            .handler("logging", run -> LoggerFactory.getLogger(Main.class).info(run.params()));
    if (!settings.containsKey("quiet")) {
      builder.hook(new Announcer()).hook(new Veto());
    }
    settings.forEach((key, value) -> configure(builder, key, value));
    builder.build().run();
  }

  private static void configure(BelfryExecutor.Builder builder, String key, String value) {
    switch (key) {
      case "capacity":
        builder.capacity(Integer.parseInt(value));
        break;
      case "threads":
        builder.threads(Integer.parseInt(value));
        break;
      case "cpu":
        builder.resources(Double.parseDouble(value), 0);
        break;
      case "grace":
        builder.grace(Duration.ofMillis(Long.parseLong(value)));
        break;
      case "data":
        builder.data(Paths.get(value));
        break;
      case "ca":
        builder.caFile(Paths.get(value));
        break;
      case "label":
        builder.label("role", value);
        break;
      case "keep":
      case "overwrite":
        builder.job(
            Job.named(key).handler("succeed").cron(value).overwrite(key.equals("overwrite")));
        break;
      case "unknown":
        builder.job(Job.named(key).handler(value));
        break;
      case "quiet":
        break;
      default:
        throw new IllegalArgumentException("unknown argument '" + key + "'");
    }
  }

  private static void fail(Run run) {
    throw new RunFailedException("failed as asked");
  }

  private static void throwWrapped(Run run) {
    throw new IllegalStateException("wrapper", new ArithmeticException("the root cause"));
  }

  private static void hold(Run run) throws InterruptedException {
    run.log("holding");
    run.setProgress(40, "holding");
    awaitRelease(run);
  }

  private static void holdDeaf(Run run) throws InterruptedException {
    run.disableInterrupt();
    Thread.interrupted(); // A cancel may have come just before.
    awaitRelease(run);
  }

  private static void awaitRelease(Run run) throws InterruptedException {
    while (!Files.exists(Paths.get("release"))
        && !Files.exists(Paths.get("release-" + run.shard()))) {
      Thread.sleep(LOOK_MILLIS);
    }
  }

  private static void chatter(Run run) throws InterruptedException {
    long count = Long.parseLong(run.params());
    Runnable lines =
        () -> {
          for (long line = 0; line < count; line++) {
            run.log("行 " + line);
            run.setProgress((int) (line % 100));
          }
        };
    Thread other = new Thread(lines);
    other.start();
    lines.run();
    other.join();
  }

  private static void describe(Run run) {
    run.log("id=" + run.id());
    run.log("firing=" + run.firing());
    run.log("job=" + run.job());
    run.log("due_ms=" + run.due().toEpochMilli());
    run.log("attempt=" + run.attempt());
    run.log("params=" + run.params());
    run.log("shard=" + run.shard());
    run.log("shard_count=" + run.shardCount());
    run.log("shard_param=" + run.shardParam());
    if (run.needs().containsKey("first")) {
      run.log("need=" + run.needs().get("first"));
    }
    if (run.inputs().containsKey("day")) {
      run.log("input=" + run.inputs().get("day"));
    }
    if (!run.body().isEmpty()) {
      run.log("body=" + run.body());
    }
  }

  private static void emit(Run run) {
    for (String line : (run.body().isEmpty() ? run.params() : run.body()).split("\n", -1)) {
      String[] pair = line.split("=", 2);
      try {
        run.setOutput(pair[0], pair[1]);
      } catch (IllegalArgumentException e) {
        // A refusal must fail the run by itself.
      }
    }
    run.setMessage("emitted");
  }

  private static final class Batches implements Dataflow<Integer> {
    @Override
    public List<Integer> fetch(Run run) {
      if (run.params().equals("broken")) {
        throw new RunFailedException("the fetch is broken");
      }
      return Arrays.asList(1, 2, 3);
    }

    @Override
    public void process(Run run, List<Integer> batch) throws InterruptedException {
      Thread.sleep(10);
    }
  }

  private static final class Announcer implements Hook {
    @Override
    public void before(Run run) {
      announce("start", run, run.shard());
    }

    @Override
    public void after(Run run, RunState state) {
      announce("end", run, state);
    }

    private static void announce(String event, Run run, Object detail) {
      System.out.println(event + " " + run.id() + " " + detail + " " + System.currentTimeMillis());
    }
  }

  private static final class Veto implements Hook {
    @Override
    public void before(Run run) {
      if (run.params().equals("veto")) {
        throw new RunFailedException("vetoed");
      }
    }
  }
}
