package belfry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What becomes of a handler's run, seen through TestRun. */
class HandlerTest {
  private static final Logger LOG = LoggerFactory.getLogger("orders");

  private final TestRun test = new TestRun();

  @Test
  void getsItsContext() {
    Instant due = Instant.parse("2027-01-31T18:00:00Z");
    test.job("billing/sweep").params("day").due(due).attempt(2).shard(1, 3, "south");
    test.property("colour", "red").need("first", "12");
    List<Object> seen = new ArrayList<>();

    TestRun.Result result =
        test.call(
            run -> {
              Collections.addAll(seen, run.job(), run.params(), run.due(), run.attempt());
              Collections.addAll(seen, run.shard(), run.shardCount(), run.shardParam());
              Collections.addAll(seen, run.properties().get("colour"), run.needs().get("first"));
              run.setProgress(140, "nearly");
            });

    assertThat(seen).containsExactly("billing/sweep", "day", due, 2, 1, 3, "south", "red", "12");
    assertThat(result.state()).isEqualTo(RunState.SUCCEEDED);
    assertThat(result.progress()).isEqualTo(100);
    assertThat(result.progressMessage()).isEqualTo("nearly");
  }

  private static Handler throwing(Exception thrown) {
    return run -> {
      throw thrown;
    };
  }

  @Test
  void failsWithTheRootCauseAndLogsTheTrace() {
    Exception thrown = new IllegalStateException("wrapper", new IOException("disk"));

    TestRun.Result result = test.call(throwing(thrown));

    assertThat(result).hasToString("failed: java.io.IOException: disk");
    assertThat(result.log()).contains("wrapper", "Caused by", "\tat belfry.HandlerTest");
    assertThat(result.thrown()).containsSame(thrown);
  }

  @Test
  void failsWithCausesThatRunInACircle() {
    Exception first = new IOException("first");
    first.initCause(new IOException("second", first));

    assertThat(test.call(throwing(first)).state()).isEqualTo(RunState.FAILED);
  }

  @Test
  void failsWithAnError() {
    assertThat(test.call(run -> fail("broken")).message()).endsWith("broken");
  }

  @Test
  void failsOnPurposeWithNoTrace() {
    TestRun.Result result = test.call(throwing(new RunFailedException("no such account")));

    assertThat(result).hasToString("failed: no such account");
    assertThat(result.log()).isEmpty();
  }

  @Test
  void isInterruptedByACancel() {
    TestRun.Result result =
        test.call(
            run -> {
              test.cancel();
              Thread.sleep(Long.MAX_VALUE);
            });

    assertThat(result).hasToString("killed: killed");
  }

  @Test
  void doesNotSucceedByReturningEarlyAfterAnInterrupt() {
    TestRun.Result result = test.call(run -> test.cancel());

    assertThat(result.state()).isEqualTo(RunState.KILLED);
    assertThat(Thread.interrupted()).as("the interrupt outlasts the run").isFalse();
  }

  @Test
  void succeedsIfItNeverLearnsOfTheCancel() {
    TestRun.Result result =
        test.call(
            run -> {
              run.disableInterrupt();
              test.cancel();
              Thread.sleep(1);
            });

    assertThat(result.state()).isEqualTo(RunState.SUCCEEDED);
  }

  @Test
  void isNotCalledAfterACancel() {
    test.cancel();

    assertThat(test.call(run -> run.log("called")).log()).isEmpty();
  }

  @Test
  void logsThroughSlf4jFromItsOwnAndFromWrappedThreads() {
    TestRun.Result result =
        test.call(
            run -> {
              LOG.info("shipped {}", 3);
              inOtherThread(run.wrap(() -> LOG.warn("wrapped", new IOException("late"))));
              inOtherThread(() -> LOG.info("of no run"));
            });
    LOG.info("after the run");

    assertThat(result.log())
        .contains("INFO orders - shipped 3\n", "WARN orders - wrapped\njava.io.IOException: late")
        .doesNotContain("of no run", "after the run");
    assertThat(Run.current()).isEmpty();
  }

  private static void inOtherThread(Runnable task) throws Exception {
    FutureTask<Void> future = new FutureTask<>(task, null);
    new Thread(future).start();
    future.get();
  }

  @Test
  void writesBytesThatSplitCharactersOrAreNotText() {
    TestRun.Result result =
        test.call(
            run -> {
              for (byte b : "行😀".getBytes(UTF_8)) {
                run.output().write(b);
              }
              run.output().write(new byte[] {0, (byte) 0xff, 'a', (byte) 0xe8});
            });

    assertThat(result.log()).isEqualTo("行😀\uFFFD\uFFFDa\uFFFD");
  }

  @Test
  void keepsWholeCharactersOfALongLineAndMessage() {
    String text = "a" + String.join("", Collections.nCopies(20_000, "😀"));

    TestRun.Result result =
        test.call(
            run -> {
              run.log(text);
              run.setMessage(text);
            });

    assertThat(result.log()).isEqualTo(text + "\n");
    assertThat(result.message()).isEqualTo(text.substring(0, 1 + 2 * 4095));
  }

  private static Hook hook(String name) {
    return new Hook() {
      @Override
      public void before(Run run) {
        run.log("before " + name);
        if (run.params().equals(name)) {
          throw new RunFailedException("vetoed");
        }
      }

      @Override
      public void after(Run run, RunState state) {
        run.log("after " + name + " " + state);
      }
    };
  }

  private static BelfryExecutor.Builder builder() {
    return BelfryExecutor.builder("shop").name("web-1");
  }

  @Test
  void isSurroundedByHooks() {
    BelfryExecutor executor =
        builder().handler("work", run -> run.log("work")).hook(hook("a")).hook(hook("b")).build();

    assertThat(test.call(executor, "work").log())
        .isEqualTo("before a\nbefore b\nwork\nafter b succeeded\nafter a succeeded\n");
    assertThat(test.params("b").call(executor, "work").log())
        .isEqualTo("before a\nbefore b\nafter a failed\n");
  }

  @Test
  void namesWhatIsMissing() {
    BelfryExecutor executor = builder().type("paint", run -> {}, "colour").build();

    assertThat(test.call(executor, "draw").message())
        .isEqualTo("executor 'web-1' has no handler 'draw'");
    assertThat(test.call(executor, "paint").message())
        .isEqualTo("a job of type 'paint' needs the property 'colour'");
  }

  private static Dataflow<Integer> queueOf(Integer... items) {
    List<Integer> left = new ArrayList<>(Arrays.asList(items));
    return new Dataflow<Integer>() {
      @Override
      public List<Integer> fetch(Run run) {
        return left.subList(0, Math.min(2, left.size()));
      }

      @Override
      public void process(Run run, List<Integer> batch) {
        batch.clear();
      }
    };
  }

  @Test
  void takesBatchesOfADataflow() {
    assertThat(test.call(queueOf(1, 2, 3).once()).message()).isEqualTo("items processed: 2");
    assertThat(test.call(queueOf(1, 2, 3).streaming()).message()).isEqualTo("items processed: 3");
    assertThat(test.wantReshard().call(queueOf(1, 2, 3).streaming()).message())
        .isEqualTo("items processed: 2; stopped for resharding");
  }
}
