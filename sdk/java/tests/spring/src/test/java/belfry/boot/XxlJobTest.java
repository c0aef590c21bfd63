package belfry.boot;

import static org.assertj.core.api.Assertions.assertThat;

import belfry.RunState;
import belfry.client.Firing;
import belfry.client.RunRecord;
import belfry.internal.Json;
import belfry.testing.Node;
import com.xxl.job.core.context.XxlJobHelper;
import com.xxl.job.core.executor.XxlJobExecutor;
import com.xxl.job.core.executor.impl.XxlJobSpringExecutor;
import com.xxl.job.core.handler.annotation.XxlJob;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

class XxlJobTest {
  @RegisterExtension final Applications applications = new Applications();
  private final Node node = applications.node;
  private final String app = applications.app;

  /** As it was written for XXL-JOB: nothing here knows of Belfry. */
  static class Jobs {
    final List<String> events = new CopyOnWriteArrayList<>();

    @Bean
    XxlJobSpringExecutor xxlJobExecutor() {
      throw new AssertionError("the stock executor must not be made");
    }

    @XxlJob(value = "share", init = "open", destroy = "shut")
    public void share() throws InterruptedException {
      int shard = XxlJobHelper.getShardIndex();
      Thread child = new Thread(() -> XxlJobHelper.log("分片 {} in a child thread", shard));
      child.start();
      child.join();
      XxlJobHelper.handleSuccess(
          String.format(
              "%d/%d of %d: %s",
              shard,
              XxlJobHelper.getShardTotal(),
              XxlJobHelper.getJobId(),
              XxlJobHelper.getJobParam()));
    }

    void open() {
      events.add("init");
    }

    void shut() {
      events.add("destroy");
    }

    @XxlJob("refuse")
    public void refuse(String unused) {
      XxlJobHelper.handleFail("no stock");
    }

    @XxlJob("hold")
    public void hold() throws InterruptedException {
      try {
        XxlJobHelper.log("holding");
        Thread.sleep(Long.MAX_VALUE);
      } finally {
        XxlJobHelper.log("let go");
      }
    }
  }

  private ConfigurableApplicationContext start() {
    return applications.start(Jobs.class, "belfry.xxl-job.stock-executor=false");
  }

  @Test
  void theHelperGivesTheContextAndTakesLogAndResult() throws Exception {
    ConfigurableApplicationContext context = start();
    Jobs jobs = context.getBean(Jobs.class);
    String job = node.addJob(app, "share", new Json().put("shards", new Json().put("count", 3)));
    long jobId = node.awaitJob(app, "share").number("id");

    Firing firing = node.perform(job, "day");

    assertThat(firing.runs()).hasSize(3);
    for (RunRecord run : firing.runs()) {
      assertThat(run.state()).isEqualTo(RunState.SUCCEEDED);
      assertThat(run.message()).isEqualTo(run.shard() + "/3 of " + jobId + ": day");
      assertThat(node.client.log(run.id())).contains("分片 " + run.shard() + " in a child thread");
    }
    RunRecord refused = node.perform(node.addJob(app, "refuse"), "").runs().get(0);
    assertThat(refused.state()).isEqualTo(RunState.FAILED);
    assertThat(refused.message()).isEqualTo("no stock");
    assertThat(context.getBeansOfType(XxlJobExecutor.class)).isEmpty();
    context.close();
    assertThat(jobs.events).containsExactly("init", "destroy");
  }

  @Test
  void theLogStreamsAndAKillInterrupts() {
    start();
    long id = node.startUntilLogged(node.addJob(app, "hold"), "holding");

    node.client.kill(id);

    Node.await("the handler's end", () -> node.client.log(id).contains("let go"));
  }
}
