package belfry.conformance;

import belfry.client.BelfryClient;
import belfry.client.BelfryException;
import belfry.client.Trigger;
import belfry.client.Triggered;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;

/** The program as a client, which makes one call. */
final class Caller {
  private final Map<String, String> settings;

  private Caller(Map<String, String> settings) {
    this.settings = settings;
  }

  static void call(Map<String, String> settings) throws InterruptedException, TimeoutException {
    try {
      new Caller(settings).perform();
    } catch (BelfryException e) {
      System.out.println((e.isInDoubt() ? "doubt " : "error ") + e.status() + " " + e.getMessage());
    }
  }

  private Optional<String> text(String key) {
    return Optional.ofNullable(settings.get(key));
  }

  private Optional<Duration> duration(String key) {
    return text(key).map(millis -> Duration.ofMillis(Long.parseLong(millis)));
  }

  private void perform() throws InterruptedException, TimeoutException {
    BelfryClient.Builder builder = BelfryClient.builder();
    duration("timeout").ifPresent(builder::timeout);
    duration("repeat").ifPresent(builder::repeatFor);
    BelfryClient client = builder.build();
    if (settings.containsKey("cancel")) {
      client.cancel(settings.get("cancel"), settings.get("key"));
      System.out.println("cancelled");
      return;
    }
    Trigger trigger = Trigger.of(settings.get("trigger"));
    text("params").ifPresent(trigger::params);
    text("input").ifPresent(day -> trigger.input("day", day));
    text("at").ifPresent(at -> trigger.at(OffsetDateTime.parse(at).toInstant()));
    duration("delay").ifPresent(trigger::delay);
    text("key").ifPresent(trigger::key);
    Triggered triggered = client.trigger(trigger);
    System.out.println((triggered.isExisting() ? "existing " : "new ") + triggered.firing());
    if (settings.containsKey("wait")) {
      System.out.println(client.await(triggered.firing(), Duration.ofMinutes(5)).state());
    }
  }
}
