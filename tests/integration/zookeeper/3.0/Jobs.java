import com.zaxxer.hikari.HikariDataSource;
import example.SweepJob;
import java.util.List;
import org.apache.shardingsphere.elasticjob.api.JobConfiguration;
import org.apache.shardingsphere.elasticjob.api.ShardingContext;
import org.apache.shardingsphere.elasticjob.dataflow.job.DataflowJob;
import org.apache.shardingsphere.elasticjob.lite.api.bootstrap.impl.OneOffJobBootstrap;
import org.apache.shardingsphere.elasticjob.lite.api.bootstrap.impl.ScheduleJobBootstrap;
import org.apache.shardingsphere.elasticjob.reg.zookeeper.ZookeeperConfiguration;
import org.apache.shardingsphere.elasticjob.reg.zookeeper.ZookeeperRegistryCenter;
import org.apache.shardingsphere.elasticjob.tracing.api.TracingConfiguration;

/**
 * A job of each kind in ElasticJob 3.0. The script and the call run once. Arguments: hosts, the
 * namespace, a digest, a command line and a URL.
 */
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
    ZookeeperConfiguration where = new ZookeeperConfiguration(args[0], args[1]);
    where.setDigest(args[2]);
    ZookeeperRegistryCenter registry = new ZookeeperRegistryCenter(where);
    registry.init();
    HikariDataSource traces = new HikariDataSource();
    traces.setDriverClassName("org.h2.Driver");
    traces.setJdbcUrl("jdbc:h2:mem:traces");
    traces.setUsername("sa");
    traces.setPassword("the-database-password");

    JobConfiguration sweep =
        JobConfiguration.newBuilder("订单同步", 4)
            .cron("0 0 2 ? 1 2-6 2099")
            .timeZone("GMT+8")
            .description("Two\nlines")
            .jobParameter("010")
            .shardingItemParameters("0=north, 2 = New York")
            .jobShardingStrategyType("ROUND_ROBIN")
            .jobErrorHandlerType("IGNORE")
            .failover(true)
            .misfire(false)
            .addExtraConfigurations(new TracingConfiguration<>("RDB", traces))
            .build();
    new ScheduleJobBootstrap(registry, new SweepJob(), sweep).schedule();
    JobConfiguration flow =
        JobConfiguration.newBuilder("flow", 1)
            .cron(RARELY)
            .setProperty("streaming.process", "true")
            .disabled(true)
            .build();
    new ScheduleJobBootstrap(registry, new Flow(), flow).schedule();
    JobConfiguration script =
        JobConfiguration.newBuilder("script", 1)
            .jobParameter("day=1")
            .shardingItemParameters("0=north")
            .setProperty("script.command.line", args[3])
            .build();
    new OneOffJobBootstrap(registry, "SCRIPT", script).execute();
    JobConfiguration call =
        JobConfiguration.newBuilder("call", 1)
            .setProperty("http.uri", args[4])
            .setProperty("http.method", "POST")
            .setProperty("http.data", "source=ejob&a=1")
            .build();
    new OneOffJobBootstrap(registry, "HTTP", call).execute();
    System.out.println("scheduled");
  }
}
