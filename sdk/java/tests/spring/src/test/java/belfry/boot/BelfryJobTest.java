package belfry.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import belfry.Handler;
import belfry.Hook;
import belfry.Run;
import belfry.RunState;
import belfry.TestRun;
import belfry.client.RunRecord;
import belfry.internal.Json;
import belfry.spring.BelfryJob;
import belfry.spring.BelfryLifecycle;
import belfry.testing.Node;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import reactor.core.publisher.Mono;

class BelfryJobTest {
  @RegisterExtension final Applications applications = new Applications();
  private final Node node = applications.node;
  private final String app = applications.app;

  static class Jobs {
    @BelfryJob
    String greet(Run run) {
      LoggerFactory.getLogger("orders").info("greeting {}", run.params());
      return "Hello, " + run.params();
    }

    @BelfryJob("read")
    void readTheFile() throws IOException {
      throw new IOException("no such file");
    }

    @Async
    @BelfryJob
    public CompletableFuture<String> later() {
      return CompletableFuture.completedFuture(Thread.currentThread().getName());
    }

    @BelfryJob(
        name = "close",
        cron = "${close.cron:0 0 9 ? * 1-5}",
        zone = "Asia/Shanghai",
        shards = "2",
        shardParams = "0=north,1=south",
        timeout = "10m",
        retries = "3",
        fields = {"overlap=skip", "tags=a", "tags=b", "shards.reassign=true"})
    void closeInvoices() {}
  }

  @EnableAsync(proxyTargetClass = true)
  @Import(Jobs.class)
  static class Shop {
    @Bean
    @BelfryJob(every = "1h", overwrite = false)
    Handler sweep() {
      return run -> run.setMessage("swept");
    }

    @Bean
    Hook audit() {
      return new Hook() {
        @Override
        public void before(Run run) {
          run.log("audited");
        }
      };
    }
  }

  private RunRecord perform(String handler, String params) throws Exception {
    return node.perform(node.addJob(app, handler), params).runs().get(0);
  }

  @Test
  void methodsAndBeansAreHandlers() throws Exception {
    // Each application configures logging anew, which must not end the capture.
    new TestRun().call(run -> {});
    applications.start(Shop.class);

    RunRecord greeting = perform("greet", "Ann");
    assertThat(greeting.message()).isEqualTo("Hello, Ann");
    assertThat(node.client.log(greeting.id()))
        .matches("audited\n[0-9:.]+ INFO orders - greeting Ann\n");
    RunRecord failure = perform("read", "");
    assertThat(failure.state()).isEqualTo(RunState.FAILED);
    assertThat(failure.message()).isEqualTo("java.io.IOException: no such file");
    assertThat(perform("later", "").message()).as("the proxy's thread").startsWith("task-");
    node.awaitJob(app, "sweep");
    assertThat(node.perform(app + "/sweep", "").runs().get(0).message()).isEqualTo("swept");
  }

  @Test
  void theAnnotationDeclaresAJobThatTheNextStartReplaces() {
    applications.start(Shop.class);

    Json job = node.awaitJob(app, "close");
    assertThat(job.toString().replace('"', '\''))
        .contains("'cron':'0 0 9 ? * 1-5'", "'cron_dialect':'spring'", "'zone':'Asia/Shanghai'")
        .contains("'count':2", "['north','south']", "'reassign':true", "'tags':['a','b']")
        .contains("'timeout':'10m'", "'retries':3", "'overlap':'skip'");
    assertThat(node.call("/apps/" + app + "/jobs/greet", null).status).isEqualTo(404);

    applications.start(Shop.class, "close.cron=-");
    Node.await("a job with no schedule", () -> !node.awaitJob(app, "close").has("cron"));
  }

  @Test
  void aTestCallsAHandlerWithTheExecutorOff() {
    BelfryLifecycle belfry =
        applications.start(Shop.class, "belfry.enabled=false").getBean(BelfryLifecycle.class);

    TestRun.Result result = new TestRun().params("Bo").call(belfry.newExecutor(), "greet");

    assertThat(result).hasToString("succeeded: Hello, Bo");
    assertThat(belfry.isRunning()).isFalse();
  }

  static class WrongParameter {
    @BelfryJob
    void greet(String name) {}
  }

  static class Reactive {
    @BelfryJob
    Mono<String> greet() {
      return Mono.just("never sent");
    }
  }

  @BelfryJob
  static class NoHandler {}

  static class AsyncMethod {
    @Async
    @BelfryJob
    public void greet() {}
  }

  @Async
  static class AsyncClass extends Jobs {}

  @BelfryJob
  static class AsyncHandler implements Handler {
    @Async
    @Override
    public void handle(Run run) {}
  }

  @Test
  void asyncWorkThatCannotBeWaitedForStopsTheStart() {
    for (Class<?> bean : new Class<?>[] {AsyncMethod.class, AsyncClass.class, AsyncHandler.class}) {
      assertThatThrownBy(() -> applications.start(bean), bean.getName())
          .hasStackTraceContaining("it is @Async, so its run would end before its work");
    }
  }

  @Test
  void aMistakeStopsTheStartAndNamesItsPlace() {
    assertThatThrownBy(() -> applications.start(WrongParameter.class))
        .hasStackTraceContaining("WrongParameter.greet: it must take a belfry.Run or nothing");
    assertThatThrownBy(() -> applications.start(Reactive.class))
        .hasStackTraceContaining("Reactive.greet: nothing would subscribe to the Mono");
    assertThatThrownBy(() -> applications.start(NoHandler.class))
        .hasStackTraceContaining("NoHandler': it is no belfry.Handler");
  }
}
