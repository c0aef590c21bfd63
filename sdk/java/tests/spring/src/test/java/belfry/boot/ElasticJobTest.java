package belfry.boot;

import static org.assertj.core.api.Assertions.assertThat;

import belfry.Run;
import belfry.client.RunRecord;
import belfry.client.Trigger;
import belfry.internal.Json;
import belfry.spring.BelfryJob;
import belfry.testing.Node;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.shardingsphere.elasticjob.api.ShardingContext;
import org.apache.shardingsphere.elasticjob.dataflow.job.DataflowJob;
import org.apache.shardingsphere.elasticjob.infra.listener.ElasticJobListener;
import org.apache.shardingsphere.elasticjob.infra.listener.ShardingContexts;
import org.apache.shardingsphere.elasticjob.simple.job.SimpleJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

class ElasticJobTest {
  private static final Logger LOG = LoggerFactory.getLogger("jobs");

  @RegisterExtension final Applications applications = new Applications();
  private final Node node = applications.node;
  private final String app = applications.app;

  /** It is listed in META-INF/services, as ElasticJob requires. */
  public static class Audit implements ElasticJobListener {
    @Override
    public void beforeJobExecuted(ShardingContexts contexts) {
      LOG.info("before {}", contexts.getShardingItemParameters());
    }

    @Override
    public void afterJobExecuted(ShardingContexts contexts) {
      LOG.info("after {}", contexts.getJobName());
    }

    @Override
    public String getType() {
      return "audit";
    }
  }

  @BelfryJob(
      name = "sweep",
      cron = "0 0 9 ? * 2",
      shards = "2",
      shardParams = "0=north,1=south",
      listeners = "audit")
  static class Sweep implements SimpleJob {
    @Override
    public void execute(ShardingContext context) {
      LOG.info("sweeping {} on {}", context.getShardingParameter(), context.getJobParameter());
    }
  }

  static class Ship implements DataflowJob<Integer> {
    private final AtomicInteger left = new AtomicInteger(3);

    @Override
    public List<Integer> fetchData(ShardingContext context) {
      return Collections.nCopies(left.get() > 0 ? 1 : 0, left.get());
    }

    @Override
    public void processData(ShardingContext context, List<Integer> data) {
      left.decrementAndGet();
    }
  }

  @Import(Sweep.class)
  static class Jobs {
    @Bean
    @BelfryJob(fields = "properties.streaming.process=true")
    Ship ship() {
      return new Ship();
    }
  }

  static class Steps {
    @BelfryJob(fields = "inputs.day=")
    void split(Run run) {
      run.setOutput("files", Arrays.asList("north-" + run.inputs().get("day"), "south"));
    }

    @Bean
    @BelfryJob(retries = "1")
    SimpleJob load() {
      return context -> Run.current().get().setOutput("file", context.getShardingParameter());
    }
  }

  @Test
  void aJobClassTakesTheItemsOfAnEarlierStepAndSetsOutputs() throws Exception {
    applications.start(Steps.class);
    node.awaitJob(app, "split");
    node.awaitJob(app, "load");
    String steps =
        "{'inputs': {'day': ''}, 'steps': [{'job': 'split', 'inputs': {'day': '{{inputs.day}}'}},"
            + " {'job': 'load', 'needs': ['split'], 'for_each': 'split.files'}]}";
    node.apply(
        "workflows", Json.parse(steps.replace('\'', '"')).put("app", app).put("name", "etl"));

    long id = node.client.trigger(Trigger.of(app + "/etl").input("day", "31")).firing();
    node.client.await(id, Node.PATIENCE);

    assertThat(node.client.runs(app + "/load", 10))
        .extracting(run -> node.client.run(run.id()).outputs().get("file"))
        .containsExactlyInAnyOrder("north-31", "south");
  }

  @Test
  void jobClassesRunWithTheirListeners() throws Exception {
    applications.start(Jobs.class);

    Json sweep = node.awaitJob(app, "sweep");
    assertThat(sweep.text("cron_dialect")).isEqualTo("quartz");
    assertThat(sweep.number("queue_limit")).isEqualTo(1);
    List<RunRecord> runs = node.perform(app + "/sweep", "Monday").runs();
    assertThat(runs).extracting(RunRecord::shard).containsExactly(0, 1);
    assertThat(node.client.log(runs.get(1).id()))
        .containsSubsequence("before {1=south}", "sweeping south on Monday", "after sweep");
    node.awaitJob(app, "ship");
    assertThat(node.perform(app + "/ship", "").runs().get(0).message())
        .isEqualTo("items processed: 3");
  }
}
