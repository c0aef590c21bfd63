package belfry.boot;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import belfry.Run;
import belfry.RunState;
import belfry.internal.Json;
import belfry.testing.Node;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.config.ScheduledTaskHolder;
import org.springframework.scheduling.support.CronExpression;

class ScheduledTest {
  private static final String HAND_OVER = "belfry.scheduled.enabled=true";

  @RegisterExtension final Applications applications = new Applications();
  private final Node node = applications.node;
  private final String app = applications.app;

  static class Ticker {
    static final Queue<String> TICKS = new ConcurrentLinkedQueue<>();
    final CountDownLatch refreshed = new CountDownLatch(1);

    @Scheduled(fixedRate = 100)
    void tick() {
      TICKS.add(Run.current().map(run -> run.job() + " " + run.due()).orElse("local"));
    }

    @Scheduled(fixedDelay = 100)
    void refreshCache() {
      if (!Run.current().isPresent()) {
        refreshed.countDown();
      }
    }
  }

  @EnableScheduling
  static class Ticking {
    @Bean
    Ticker ticker() {
      return new Ticker();
    }
  }

  @Test
  void aMethodRunsOnceAcrossInstancesUnlessItIsExcluded() throws InterruptedException {
    Ticker.TICKS.clear();
    for (int i = 0; i < 2; i++) {
      applications
          .start(Ticking.class, HAND_OVER, "belfry.scheduled.exclude=*.refresh*")
          .getBean(Ticker.class)
          .refreshed
          .await();
    }

    node.awaitJob(app, "ticker.tick");
    Node.await(
        "runs on both instances",
        () ->
            node.client.runs(app + "/ticker.tick", 100).stream()
                    .filter(run -> run.ended().isPresent() && run.started().isPresent())
                    .map(run -> run.executor())
                    .distinct()
                    .count()
                == 2);

    assertThat(Ticker.TICKS.toArray(new String[0]))
        .doesNotHaveDuplicates()
        .allMatch(tick -> tick.startsWith(app + "/ticker.tick "));
    assertThat(node.call("/apps/" + app + "/jobs/ticker.refreshCache", null).status).isEqualTo(404);
  }

  @Test
  void nothingIsHandedOverWithoutTheProperty() {
    Ticker.TICKS.clear();
    applications.start(Ticking.class);

    Node.await("a local tick", () -> Ticker.TICKS.contains("local"));
  }

  static class Reports {
    @Scheduled(cron = "${weekdays.cron}", zone = "Asia/Shanghai")
    void weekdays() {}

    @Scheduled(cron = "0 0 9 13 * 5")
    @Scheduled(cron = "0 30 4 * * */2")
    @Scheduled(cron = "0 0 18 ? * 5L")
    @Scheduled(cron = "@weekly")
    void odd() {}

    @Scheduled(fixedDelayString = "PT90S", initialDelay = 2, timeUnit = TimeUnit.HOURS)
    void slowly() {}

    @Scheduled(cron = "-")
    void never() {}
  }

  @EnableScheduling
  static class Reporting {
    @Bean
    Reports reports() {
      return new Reports();
    }
  }

  @Test
  void schedulesKeepSpringsMeaning() {
    ScheduledTaskHolder spring =
        applications
            .start(Reporting.class, HAND_OVER, "weekdays.cron=0 0 9 ? * 1-5")
            .getBean(ScheduledTaskHolder.class);

    for (String name : new String[] {"weekdays", "odd", "odd-2", "odd-3", "odd-4"}) {
      Json job = node.awaitJob(app, "reports." + name);
      assertThat(instantsAtTheNode(job)).as(job.text("cron")).isEqualTo(instantsInSpring(job));
      assertThat(job.text("overlap")).isEqualTo("skip");
    }
    assertThat(node.awaitJob(app, "reports.weekdays").text("zone")).isEqualTo("Asia/Shanghai");
    assertThat(node.awaitJob(app, "reports.odd").text("zone")).isEqualTo("America/Sao_Paulo");
    assertThat(node.awaitJob(app, "reports.slowly").text("fixed_delay")).isEqualTo("1m30s");
    assertThat(node.awaitJob(app, "reports.slowly").text("initial_delay")).isEqualTo("2h");
    assertThat(node.awaitJob(app, "reports.never").has("cron")).isFalse();
    assertThat(spring.getScheduledTasks()).isEmpty();
  }

  @Test
  void aCronThatIsTurnedOffLeavesItsJobWithNoSchedule() {
    applications.start(Reporting.class, HAND_OVER, "weekdays.cron=0 0 9 * * *");
    assertThat(node.awaitJob(app, "reports.weekdays").has("cron")).isTrue();

    applications.start(Reporting.class, HAND_OVER, "weekdays.cron=-");

    Node.await("no schedule", () -> !node.awaitJob(app, "reports.weekdays").has("cron"));
  }

  @Test
  void aCronThatTheNodeWouldRefuseStopsTheStart() {
    for (String cron :
        new String[] {"0 0 9 * * MON#1,FRI#3", "0 0 9 * * 1L,5L", "0 0/60 * * * *"}) {
      Json request = new Json().put("cron", cron).put("cron_dialect", "spring");
      assertThat(node.call("/schedule/preview", request.toString()).status).isIn(400, 422);
      assertThatThrownBy(
              () -> applications.start(Reporting.class, HAND_OVER, "weekdays.cron=" + cron))
          .hasStackTraceContaining("Reports.weekdays: Belfry cannot follow '" + cron + "'")
          .hasStackTraceContaining("add reports.weekdays to belfry.scheduled.exclude");
    }
  }

  @EnableScheduling
  static class TooFrequent {
    @Scheduled(fixedRate = 9)
    void tick() {}
  }

  @EnableScheduling
  static class Asynchronous {
    @Async
    @Scheduled(cron = "@daily")
    public void send() {}
  }

  @Test
  void otherMethodsThatCannotBeJobsStopTheStart() {
    assertThatThrownBy(() -> applications.start(TooFrequent.class, HAND_OVER))
        .hasStackTraceContaining("TooFrequent.tick: Belfry's shortest interval is 10 ms");
    assertThatThrownBy(() -> applications.start(Asynchronous.class, HAND_OVER))
        .hasStackTraceContaining("Asynchronous.send: it is @Async");
  }

  static class Mail {
    final CountDownLatch release = new CountDownLatch(1);
    final AtomicInteger calls = new AtomicInteger();

    @Scheduled(cron = "0 0 0 30 2 *")
    @Scheduled(fixedRate = 1000, initialDelay = 1000, timeUnit = TimeUnit.DAYS)
    void send() throws InterruptedException {
      calls.incrementAndGet();
      Run.current().get().log("sending");
      release.await();
    }
  }

  @EnableScheduling
  static class Mailing {
    @Bean
    Mail mail() {
      return new Mail();
    }
  }

  @Test
  void aMethodNeitherOverlapsItselfNorQueuesItsInstants() throws Exception {
    Mail mail = applications.start(Mailing.class, HAND_OVER).getBean(Mail.class);
    for (String name : new String[] {"mail.send", "mail.send-2"}) {
      assertThat(node.awaitJob(app, name).text("overlap")).isEqualTo("skip");
      assertThat(node.awaitJob(app, name).text("route")).isEqualTo("first");
    }

    node.startUntilLogged(app + "/mail.send", "sending");
    long second = node.startUntilLogged(app + "/mail.send-2", "waiting");
    assertThat(mail.calls).hasValue(1);
    mail.release.countDown();

    assertThat(node.client.await(second, Node.PATIENCE).state()).isEqualTo(RunState.SUCCEEDED);
    assertThat(mail.calls).hasValue(2);
  }

  private static final Instant AFTER = Instant.parse("2030-01-01T00:00:00Z");
  private static final int COUNT = 10;

  private List<Instant> instantsAtTheNode(Json job) {
    Json request = new Json().put("after", AFTER.toString()).put("count", COUNT);
    for (String field : new String[] {"cron", "cron_dialect", "zone"}) {
      request.put(field, job.get(field));
    }
    Json preview = Json.parse(node.call("/schedule/preview", request.toString()).body);
    return preview.list("instants", String.class).stream()
        .map(text -> OffsetDateTime.parse(text).toInstant())
        .collect(toList());
  }

  private static List<Instant> instantsInSpring(Json job) {
    CronExpression cron = CronExpression.parse(job.text("cron"));
    return Stream.iterate(AFTER.atZone(ZoneId.of(job.text("zone"))), cron::next)
        .skip(1)
        .limit(COUNT)
        .map(ZonedDateTime::toInstant)
        .collect(toList());
  }
}
