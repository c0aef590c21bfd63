package example;

import org.apache.shardingsphere.elasticjob.api.ShardingContext;
import org.apache.shardingsphere.elasticjob.simple.job.SimpleJob;

/** An ElasticJob class, which knows nothing of Belfry. */
public final class SweepJob implements SimpleJob {
  @Override
  public void execute(ShardingContext context) {
    System.out.println(
        String.join(
            " ",
            "swept",
            context.getShardingParameter(),
            Long.toString(System.currentTimeMillis()),
            context.getTaskId()));
  }
}
