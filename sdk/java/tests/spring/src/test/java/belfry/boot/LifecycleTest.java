package belfry.boot;

import static belfry.testing.Node.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import belfry.Run;
import belfry.RunState;
import belfry.client.BelfryClient;
import belfry.spring.BelfryJob;
import belfry.testing.Node;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

class LifecycleTest {
  @RegisterExtension final Applications applications = new Applications();
  private final Node node = applications.node;
  private final String app = applications.app;

  static class Jobs implements DisposableBean {
    final CountDownLatch release = new CountDownLatch(1);
    private volatile boolean isDestroyed;

    @BelfryJob(cron = "${hold.cron:}")
    String hold(Run run) throws InterruptedException {
      run.log("holding");
      release.await();
      return isDestroyed ? "destroyed" : "whole";
    }

    @Override
    public void destroy() {
      isDestroyed = true;
    }
  }

  /** As Actuator's endpoint sees it. Its types differ between versions of Spring Boot. */
  private static String health(ConfigurableApplicationContext context) {
    Object endpoint = context.getBean("healthEndpoint");
    Object health =
        ReflectionUtils.invokeMethod(
            ClassUtils.getMethod(endpoint.getClass(), "healthForPath", String[].class),
            endpoint,
            (Object) new String[] {"belfry"});
    BeanWrapperImpl properties = new BeanWrapperImpl(health);
    return properties.getPropertyValue("status") + " " + properties.getPropertyValue("details");
  }

  private void awaitHealth(String pattern, String... settings) {
    ConfigurableApplicationContext context =
        applications
            .builder(Jobs.class)
            .properties("management.endpoints.web.exposure.include=health")
            .properties("spring.jmx.enabled=true", "spring.jmx.unique-names=true")
            .properties("management.endpoint.health.show-details=always")
            .properties(settings)
            .run();
    Node.await("the health " + pattern, () -> health(context).matches(pattern));
    context.close();
  }

  @Test
  void healthTellsOfTheLink() {
    awaitHealth("UP .*openRuns=0.*");
    awaitHealth("DOWN .*401.*BELFRY_APP_TOKEN.*", "belfry.token=wrong");
    awaitHealth("DOWN .*refusedJobs=.job 'hold'.*cron.*", "hold.cron=never");
  }

  @Test
  void aShutdownLetsARunEndBeforeBeansAreDestroyed() throws Exception {
    ConfigurableApplicationContext context =
        applications.start(
            Jobs.class, "belfry.grace=10m", "spring.lifecycle.timeout-per-shutdown-phase=1ms");
    Jobs jobs = context.getBean(Jobs.class);
    long id = node.startUntilLogged(node.addJob(app, "hold"), "holding");

    CompletableFuture<Void> closed = CompletableFuture.runAsync(context::close);
    Node.await(
        "a draining executor",
        () -> node.call("/executors?app=" + app, null).body.matches(".*\"draining\": ?true.*\\s*"));
    jobs.release.countDown();
    closed.get();

    assertThat(node.client.run(id).message()).isEqualTo("whole");
  }

  @Test
  void aStopCancelsWhatOutlastsTheGraceAndAStartLinksAgain() throws Exception {
    ConfigurableApplicationContext context = applications.start(Jobs.class);
    String job = node.addJob(app, "hold");
    long id = node.startUntilLogged(job, "holding");

    context.stop();
    assertThat(node.client.run(id).state()).isEqualTo(RunState.LOST);

    context.getBean(Jobs.class).release.countDown();
    context.start();
    assertThat(node.perform(job, "").state()).isEqualTo(RunState.SUCCEEDED);
  }

  static class Waiting {
    final CompletableFuture<String> work = new CompletableFuture<>();

    @BelfryJob
    CompletableFuture<String> hold(Run run) {
      run.log("holding");
      return work;
    }
  }

  @Test
  void aStopOutlastsAFutureWhoseRunStaysOpenUntilItCompletes() throws Exception {
    ConfigurableApplicationContext context = applications.start(Waiting.class);
    CompletableFuture<String> work = context.getBean(Waiting.class).work;
    long id = node.startUntilLogged(node.addJob(app, "hold"), "holding");

    try {
      CompletableFuture.runAsync(context::close).get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
      assertThat(node.client.run(id).ended()).isEmpty();
    } finally {
      work.complete("at last");
    }

    assertThat(node.client.await(id, PATIENCE).runs().get(0).message()).endsWith("at last");
  }

  private ConfigurableApplicationContext startWithVariable(
      String name, String value, String token) {
    Map<String, Object> variables = new HashMap<>();
    variables.put(name, value);
    StandardEnvironment environment = new StandardEnvironment();
    String source = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    environment
        .getPropertySources()
        .replace(source, new SystemEnvironmentPropertySource(source, variables));
    return applications
        .builder(Jobs.class)
        .environment(environment)
        .properties("belfry.token=" + token, "belfry.client.token=" + Node.ADMIN_TOKEN)
        .run();
  }

  private void assertRunsAJob(ConfigurableApplicationContext context) throws Exception {
    context.getBean(Jobs.class).release.countDown();
    BelfryClient client = context.getBean(BelfryClient.class);
    long id = client.trigger(node.addJob(app, "hold")).firing();
    assertThat(client.await(id, PATIENCE).state()).isEqualTo(RunState.SUCCEEDED);
    context.close();
  }

  @Test
  void theAppsTokenIsNotTakenFromTheClientsVariable() throws Exception {
    assertRunsAJob(startWithVariable("BELFRY_TOKEN", Node.ADMIN_TOKEN, Node.tokenOf(app)));
    assertRunsAJob(startWithVariable("BELFRY_APP_TOKEN", Node.tokenOf(app), "outdated"));
  }
}
