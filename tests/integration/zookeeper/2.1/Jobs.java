import com.dangdang.ddframe.job.api.ShardingContext;
import com.dangdang.ddframe.job.api.dataflow.DataflowJob;
import com.dangdang.ddframe.job.config.JobCoreConfiguration;
import com.dangdang.ddframe.job.config.dataflow.DataflowJobConfiguration;
import com.dangdang.ddframe.job.config.script.ScriptJobConfiguration;
import com.dangdang.ddframe.job.lite.api.JobScheduler;
import com.dangdang.ddframe.job.lite.api.strategy.impl.OdevitySortByNameJobShardingStrategy;
import com.dangdang.ddframe.job.lite.config.LiteJobConfiguration;
import com.dangdang.ddframe.job.reg.zookeeper.ZookeeperConfiguration;
import com.dangdang.ddframe.job.reg.zookeeper.ZookeeperRegistryCenter;
import java.util.List;

/** Two jobs in Elastic-Job 2.1. Arguments: hosts and the namespace. */
public final class Jobs {
  private static final String RARELY = "0 0 2 1 1 ? 2099";

  public static final class Flow implements DataflowJob<String> {
    @Override
    public List<String> fetchData(ShardingContext context) {
      return List.of();
    }

    @Override
    public void processData(ShardingContext context, List<String> data) {}
  }

  public static void main(String[] args) {
    ZookeeperRegistryCenter registry =
        new ZookeeperRegistryCenter(new ZookeeperConfiguration(args[0], args[1]));
    registry.init();
    JobCoreConfiguration core =
        JobCoreConfiguration.newBuilder("com.example.Flow", RARELY, 2)
            .shardingItemParameters("0=a,1=b")
            .jobParameter("day=<1>")
            .failover(true)
            .build();
    LiteJobConfiguration flow =
        LiteJobConfiguration.newBuilder(
                new DataflowJobConfiguration(core, Flow.class.getName(), true))
            .jobShardingStrategyClass(OdevitySortByNameJobShardingStrategy.class.getName())
            .build();
    new JobScheduler(registry, flow).init();
    core = JobCoreConfiguration.newBuilder("script", RARELY, 1).misfire(false).build();
    LiteJobConfiguration script =
        LiteJobConfiguration.newBuilder(new ScriptJobConfiguration(core, "/opt/tidy --all"))
            .disabled(true)
            .build();
    new JobScheduler(registry, script).init();
    System.out.println("scheduled");
  }
}
