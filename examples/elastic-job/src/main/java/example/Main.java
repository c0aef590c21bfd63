package example;

import belfry.BelfryExecutor;
import belfry.elasticjob.ElasticJobs;
import org.apache.shardingsphere.elasticjob.api.JobConfiguration;
import org.apache.shardingsphere.elasticjob.lite.api.bootstrap.impl.ScheduleJobBootstrap;
import org.apache.shardingsphere.elasticjob.reg.zookeeper.ZookeeperConfiguration;
import org.apache.shardingsphere.elasticjob.reg.zookeeper.ZookeeperRegistryCenter;

/** An application in the middle of its move: both schedulers can run its job. */
public final class Main {
  private Main() {}

  /** The argument is ZooKeeper's address. */
  public static void main(String[] args) throws InterruptedException {
    SweepJob sweep = new SweepJob();

    // What the application had. It goes once the cut-over has proved itself.
    ZookeeperRegistryCenter registry =
        new ZookeeperRegistryCenter(new ZookeeperConfiguration(args[0], "billing"));
    registry.init();
    JobConfiguration settings =
        JobConfiguration.newBuilder("sweep", 3)
            .cron("0/6 * * * * ?")
            .shardingItemParameters("0=north,1=south,2=west")
            .failover(true)
            .build();
    new ScheduleJobBootstrap(registry, sweep, settings).schedule();

    // What is new. The job itself comes from `belfry import elastic-job`.
    BelfryExecutor.builder("billing").handler("sweep", ElasticJobs.handler(sweep)).build().run();
  }
}
