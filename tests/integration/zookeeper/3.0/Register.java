import java.util.Map;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryForever;
import org.apache.curator.x.discovery.ServiceDiscovery;
import org.apache.curator.x.discovery.ServiceDiscoveryBuilder;
import org.apache.curator.x.discovery.ServiceInstance;
import org.apache.curator.x.discovery.ServiceInstanceBuilder;
import org.apache.curator.x.discovery.details.JsonInstanceSerializer;
import org.springframework.cloud.zookeeper.discovery.ZookeeperInstance;

/** Registers instances of a service, and stays. Arguments: hosts, the service, and two ports. */
public final class Register {
  public static void main(String[] args) throws Exception {
    CuratorFramework client = CuratorFrameworkFactory.newClient(args[0], new RetryForever(200));
    client.start();
    ServiceDiscovery<ZookeeperInstance> discovery =
        ServiceDiscoveryBuilder.builder(ZookeeperInstance.class)
            .client(client)
            .basePath("/services")
            .build();
    discovery.start();
    String name = args[1];
    discovery.registerService(
        instance(name)
            .port(Integer.parseInt(args[2]))
            .payload(new ZookeeperInstance("1", name, Map.of("instance_status", "UP", "zone", "甲")))
            .build());
    discovery.registerService(instance(name).port(Integer.parseInt(args[3])).build());
    discovery.registerService(
        instance(name)
            .port(2)
            .payload(new ZookeeperInstance("2", name, Map.of("instance_status", "OUT_OF_SERVICE")))
            .build());
    // Curator writes `enabled` only when its compatible mode is turned off.
    ServiceDiscoveryBuilder.builder(ZookeeperInstance.class)
        .client(client)
        .basePath("/services")
        .serializer(new JsonInstanceSerializer<>(ZookeeperInstance.class, false))
        .build()
        .registerService(instance(name).port(1).enabled(false).build());
    System.out.println("registered");
    Thread.currentThread().join();
  }

  private static ServiceInstanceBuilder<ZookeeperInstance> instance(String name) throws Exception {
    return ServiceInstance.<ZookeeperInstance>builder().name(name).address("127.0.0.1");
  }
}
