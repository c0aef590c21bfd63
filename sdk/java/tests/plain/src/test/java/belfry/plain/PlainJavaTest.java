package belfry.plain;

import static belfry.testing.Node.PATIENCE;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import belfry.BelfryExecutor;
import belfry.Handler;
import belfry.Job;
import belfry.RunState;
import belfry.client.BelfryClient;
import belfry.client.BelfryException;
import belfry.client.Firing;
import belfry.client.RunRecord;
import belfry.client.Trigger;
import belfry.client.Triggered;
import belfry.internal.Json;
import belfry.testing.Node;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The client, and what the conformance suite leaves out, with no SLF4J on the class path. */
class PlainJavaTest {
  private final Node node = Node.shared();
  private final BelfryClient client = node.client;
  private final String app = node.addApp();
  private final BelfryExecutor.Builder builder =
      BelfryExecutor.builder(app).server(node.url).token(Node.tokenOf(app)).grace(Duration.ZERO);
  private BelfryExecutor executor;

  private String start(Handler handler, Json fields) {
    executor = builder.handler("工作", handler).name("web-1").build().start();
    return node.addJob(app, "工作", fields);
  }

  @AfterEach
  void stop() {
    if (executor != null) {
      executor.close();
    }
  }

  @Test
  void aTriggerRunsAJobWhoseRunCanBeRead() throws Exception {
    String job =
        start(
            run -> {
              Logger.getLogger("orders").info("through java.util.logging");
              run.setMessage(run.params() + " at " + run.due());
            },
            new Json());
    Instant due = Instant.parse("2020-01-31T18:00:00Z");

    long id = client.trigger(Trigger.of(job).params("a&b").due(due).executor("web-1")).firing();
    Firing firing = client.await(id, PATIENCE);

    RunRecord run = client.run(firing.runs().get(0).id());
    assertThat(firing.state()).isEqualTo(RunState.SUCCEEDED);
    assertThat(run.message()).isEqualTo("a&b at " + due);
    assertThat(run.job()).isEqualTo(job);
    assertThat(run.due()).isEqualTo(due);
    assertThat(run.executor()).isEqualTo("web-1");
    assertThat(run.ended()).isPresent();
    assertThat(client.log(run.id())).endsWith("INFO orders - through java.util.logging\n");
  }

  @Test
  void aKeyedTriggerGivesInputsAndItsFiringHasTheOutputs() throws Exception {
    String job =
        start(
            run -> run.setOutput("days", run.inputs().values()),
            new Json().put("inputs", new Json().put("from", "").put("to", "")));
    Instant at = Instant.parse("2099-01-31T18:00:00Z");

    Triggered now = client.trigger(Trigger.of(job).input("from", "1").input("to", "行").key("now"));
    Triggered later = client.trigger(Trigger.of(job).at(at).key("later"));

    assertThat(client.await(now.firing(), PATIENCE).runs().get(0).outputs())
        .containsEntry("days", "[\"1\",\"行\"]");
    assertThat(later.due()).contains(at);
  }

  @Test
  void runsAndLogsAreReadInPages() throws Exception {
    String line = String.join("", nCopies(3_000_000, "x"));
    String job =
        start(
            run -> run.log(run.shard() == 0 ? line : ""),
            new Json().put("shards", new Json().put("count", 1100)));

    Firing firing = node.perform(job, "");

    assertThat(client.runs(job, 1050, RunState.SUCCEEDED, RunState.LOST))
        .extracting(RunRecord::id)
        .hasSize(1050)
        .doesNotHaveDuplicates();
    assertThat(client.runs(job, 10, RunState.FAILED)).isEmpty();
    assertThat(client.log(firing.id())).hasSize(line.length() + 1);
  }

  @Test
  void shardsRunSideBySide() throws Exception {
    CountDownLatch all = new CountDownLatch(8);
    String job =
        start(
            run -> {
              all.countDown();
              all.await();
            },
            new Json().put("shards", new Json().put("count", 8)));

    assertThat(node.perform(job, "").state()).isEqualTo(RunState.SUCCEEDED);
  }

  @Test
  void aKillInterruptsTheHandler() throws Exception {
    String job =
        start(
            run -> {
              try {
                run.log("asleep");
                Thread.sleep(Long.MAX_VALUE);
              } catch (InterruptedException e) {
                run.log("interrupted");
              }
            },
            new Json());
    long id = node.startUntilLogged(job, "asleep");
    assertThatExceptionOfType(TimeoutException.class)
        .isThrownBy(() -> client.await(id, Duration.ZERO));

    client.kill(id);

    assertThat(client.await(id, PATIENCE).state()).isEqualTo(RunState.KILLED);
    Node.await("the interrupt", () -> client.log(id).contains("interrupted"));
  }

  @Test
  void aRefusedJobKeepsNoOtherFromBeingDeclared() {
    builder.job(Job.named("bad").handler("工作").cron("61 * * * *"));
    builder.job(Job.named("good").handler("工作").shards("north", "south"));
    start(run -> {}, new Json());

    assertThat(node.awaitJob(app, "good").object("shards").number("count")).isEqualTo(2);
    assertThat(executor.status().refusedJobs()).singleElement().asString().contains("bad", "cron");
  }

  @Test
  void aClientPassesOverANodeThatIsDownAndNamesWhatIsWrong() {
    String down = "http://127.0.0.1:" + Node.freePort();
    String job = node.addJob(app, "idle");
    BelfryClient.Builder other = BelfryClient.builder().token(Node.ADMIN_TOKEN);

    assertThat(other.server(down + "," + node.url).build().trigger(job).firing()).isPositive();
    assertRefused(other.server(down), job, down + ": cannot connect");
    assertRefused(other.server(node.url), app + "/absent", "status 404: ");
    assertRefused(other.token("wrong"), job, "(check BELFRY_TOKEN)");
  }

  private static void assertRefused(BelfryClient.Builder client, String job, String message) {
    assertThatExceptionOfType(BelfryException.class)
        .isThrownBy(() -> client.build().trigger(job))
        .withMessageContaining(message)
        .matches(e -> !e.isInDoubt());
  }
}
