package belfry.elasticjob;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import belfry.Handler;
import belfry.RunState;
import belfry.TestRun;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.apache.shardingsphere.elasticjob.api.ShardingContext;
import org.apache.shardingsphere.elasticjob.dataflow.job.DataflowJob;
import org.apache.shardingsphere.elasticjob.infra.context.TaskContext;
import org.apache.shardingsphere.elasticjob.infra.listener.ElasticJobListener;
import org.apache.shardingsphere.elasticjob.infra.listener.ShardingContexts;
import org.apache.shardingsphere.elasticjob.lite.api.listener.AbstractDistributeOnceElasticJobListener;
import org.apache.shardingsphere.elasticjob.simple.job.SimpleJob;
import org.junit.jupiter.api.Test;

class ElasticJobsTest {
  private final List<String> events = new ArrayList<>();

  @Test
  void aSimpleJobGetsElasticJobsContext() {
    List<ShardingContext> seen = new ArrayList<>();
    Handler handler = ElasticJobs.handler((SimpleJob) seen::add);

    new TestRun().job("billing/sweep").params("day").shard(1, 3, "south").call(handler);
    new TestRun().call(handler);

    ShardingContext context = seen.get(0);
    assertThat(context.getJobName()).isEqualTo("sweep");
    assertThat(context.getJobParameter()).isEqualTo("day");
    assertThat(context.getShardingItem()).isEqualTo(1);
    assertThat(context.getShardingTotalCount()).isEqualTo(3);
    assertThat(context.getShardingParameter()).isEqualTo("south");
    assertThat(TaskContext.from(context.getTaskId()).getMetaInfo().getShardingItems())
        .containsExactly(1);
    assertThat(seen.get(1).getShardingParameter()).isNull();
  }

  @Test
  void aDataflowJobStreamsOnlyWithItsProperty() {
    Deque<String> left = new ArrayDeque<>(Arrays.asList("a", "b", "c"));
    Handler handler =
        ElasticJobs.handler(
            new DataflowJob<String>() {
              @Override
              public List<String> fetchData(ShardingContext context) {
                return left.isEmpty() ? null : Collections.singletonList(left.remove());
              }

              @Override
              public void processData(ShardingContext context, List<String> data) {
                events.addAll(data);
              }
            });

    new TestRun().call(handler);
    assertThat(events).containsExactly("a");
    new TestRun().property(ElasticJobs.STREAMING, "true").call(handler);
    assertThat(events).containsExactly("a", "b", "c");
  }

  private ElasticJobListener listener(int order) {
    return new ElasticJobListener() {
      @Override
      public void beforeJobExecuted(ShardingContexts contexts) {
        events.add("before " + order);
        throw new IllegalStateException("a broken listener");
      }

      @Override
      public void afterJobExecuted(ShardingContexts contexts) {
        events.add("after " + order);
      }

      @Override
      public int order() {
        return order;
      }

      @Override
      public String getType() {
        return "test";
      }
    };
  }

  @Test
  void listenersAreCalledInOrderWhateverFails() {
    SimpleJob job =
        context -> {
          events.add("job");
          throw new IllegalStateException("a broken job");
        };

    TestRun.Result result = new TestRun().call(ElasticJobs.handler(job, listener(2), listener(1)));

    assertThat(events).containsExactly("before 1", "before 2", "job", "after 1", "after 2");
    assertThat(result.state()).isEqualTo(RunState.FAILED);
    assertThat(result.message()).endsWith("a broken job");
    assertThat(result.log()).contains("a broken listener");
  }

  @Test
  void aListenerThatNeedsZooKeeperIsRefused() {
    ElasticJobListener once =
        new AbstractDistributeOnceElasticJobListener(0, 0) {
          @Override
          public void doBeforeJobExecutedAtLastStarted(ShardingContexts contexts) {}

          @Override
          public void doAfterJobExecutedAtLastCompleted(ShardingContexts contexts) {}

          @Override
          public String getType() {
            return "once";
          }
        };

    assertThatIllegalArgumentException()
        .isThrownBy(() -> ElasticJobs.handler((SimpleJob) context -> {}, once))
        .withMessageContaining("needs ZooKeeper");
  }
}
