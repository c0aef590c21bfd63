package belfry.client;

import static java.util.stream.Collectors.joining;

import belfry.RunState;
import belfry.internal.Environment;
import belfry.internal.Http;
import belfry.internal.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;

/**
 * Triggers jobs and reads their runs, through the REST API.
 *
 * <pre>{@code
 * BelfryClient client = BelfryClient.builder().build();
 * long id = client.trigger(Trigger.of("billing/close-invoices").key("2027-01-31")).firing();
 * Firing firing = client.await(id, Duration.ofMinutes(5));
 * }</pre>
 *
 * <p>Any thread may use it, and it needs no closing. A call that fails throws a {@link
 * BelfryException}. A trigger with no key is never sent twice.
 */
public final class BelfryClient {
  private static final int MAX_PAGE = 1000;
  private static final long FIRST_PAUSE_MILLIS = 20;
  private static final long LAST_PAUSE_MILLIS = 1000;

  private final Api api;

  private BelfryClient(Api api) {
    this.api = api;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Starts the job {@code APP/NAME}. */
  public Triggered trigger(String job) {
    return trigger(Trigger.of(job));
  }

  public Triggered trigger(Trigger trigger) {
    return new Triggered(api.post(trigger.path + "/trigger", trigger.fields));
  }

  /**
   * Ends the firing that has that key, and frees the key.
   *
   * @throws BelfryException with the status 409 if the firing has started, and 404 if there is none
   */
  public void cancel(String job, String key) {
    Trigger keyed = Trigger.of(job).key(key);
    try {
      api.post(keyed.path + "/cancel", keyed.fields);
    } catch (BelfryException e) {
      if (e.status() != 404 || !e.isInDoubt()) { // Else an earlier try has done it.
        throw e;
      }
    }
  }

  /** The firing as it is now. */
  public Firing firing(long id) {
    return new Firing(api.get("/firings/" + id));
  }

  /** The firing once it has ended, retries included. One that has failed is returned too. */
  public Firing await(long firing, Duration timeout) throws InterruptedException, TimeoutException {
    long start = System.nanoTime();
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LAST_PAUSE_MILLIS)) {
      Firing now = firing(firing);
      if (now.state().hasEnded()) {
        return now;
      }
      long left = timeout.minusNanos(System.nanoTime() - start).toMillis();
      if (left <= 0) {
        throw new TimeoutException("firing " + firing + " is still " + now.state());
      }
      Thread.sleep(Math.min(pause, left));
    }
  }

  public RunRecord run(long id) {
    return new RunRecord(api.get("/runs/" + id));
  }

  /** Up to that many runs of the job {@code APP/NAME}, newest first. States narrow them down. */
  public List<RunRecord> runs(String job, int limit, RunState... states) {
    String query = "/runs?job=" + Api.escape(job);
    if (states.length > 0) {
      query += "&state=" + Arrays.stream(states).map(RunState::toString).collect(joining(","));
    }
    List<RunRecord> runs = new ArrayList<>();
    for (String cursor = ""; runs.size() < limit; ) {
      Json page = api.get(query + cursor + "&limit=" + Math.min(limit - runs.size(), MAX_PAGE));
      runs.addAll(page.objects("items", RunRecord::new));
      if (!page.has("next")) {
        break;
      }
      cursor = "&cursor=" + Api.escape(page.text("next"));
    }
    return runs;
  }

  /** A run's output so far. */
  public String log(long run) {
    StringBuilder log = new StringBuilder();
    Json page = new Json();
    do {
      page = api.get("/runs/" + run + "/log?from=" + page.number("next"));
      if (page.flag("unavailable")) {
        String cause = "the log of run " + run + " is unavailable: " + page.text("notice");
        throw new BelfryException(cause, 0, false);
      }
      log.append(page.text("text"));
    } while (page.flag("more"));
    return log.toString();
  }

  /** Tells a run to stop. */
  public void kill(long run) {
    api.post("/runs/" + run + "/kill", new Json());
  }

  /** Sets a client up. A mistake is an {@link IllegalArgumentException} that names it. */
  public static final class Builder {
    private String server;
    private String token;
    private SSLContext tls;
    private Duration timeout = Duration.ofSeconds(30);
    private Duration repeatFor = Duration.ofSeconds(15);

    private Builder() {}

    /** URLs of nodes, separated by commas. Default: $BELFRY_SERVER, or http://127.0.0.1:8080. */
    public Builder server(String urls) {
      server = urls;
      return this;
    }

    /** An API token, not an app's. Default: $BELFRY_TOKEN, or the file $BELFRY_TOKEN_FILE. */
    public Builder token(String token) {
      this.token = token;
      return this;
    }

    /** PEM certificates to trust in place of the JVM's. */
    public Builder caFile(Path file) {
      return sslContext(Environment.trusting(file));
    }

    /** Decides whom to trust, and may hold a client certificate. Default: the JVM's. */
    public Builder sslContext(SSLContext context) {
      tls = context;
      return this;
    }

    /** How long each try waits for a connection, and for an answer. Default: 30 s. */
    public Builder timeout(Duration timeout) {
      if (timeout.toMillis() < 1 || timeout.toDays() > 0) {
        throw new IllegalArgumentException("the timeout must be from 1 ms to under a day");
      }
      this.timeout = timeout;
      return this;
    }

    /** How long, from its first failure, a call with a key is tried again. Default: 15 s. */
    public Builder repeatFor(Duration time) {
      if (time.isNegative() || time.toDays() > 0) {
        throw new IllegalArgumentException("repeatFor must be from 0 to under a day");
      }
      repeatFor = time;
      return this;
    }

    public BelfryClient build() {
      Http http = new Http(Environment.token(token, "BELFRY_TOKEN"), tls);
      return new BelfryClient(
          new Api(Environment.servers(server), http, timeout.toMillis(), repeatFor.toMillis()));
    }
  }
}
