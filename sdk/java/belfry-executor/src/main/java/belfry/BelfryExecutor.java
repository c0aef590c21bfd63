package belfry;

import belfry.internal.Environment;
import belfry.internal.Http;
import belfry.internal.Json;
import belfry.internal.Text;
import belfry.internal.link.Link;
import belfry.internal.link.Settings;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import javax.net.ssl.SSLContext;

/**
 * Does an app's work. It makes every connection itself, so the program needs no open port.
 *
 * <pre>{@code
 * BelfryExecutor.builder("billing")
 *     .handler("greet", run -> run.setMessage("Hello, " + run.params()))
 *     .build()
 *     .run();
 * }</pre>
 *
 * <p>An executor starts once, and any thread may use it.
 */
public final class BelfryExecutor implements AutoCloseable {
  private final Settings settings;
  private final Performer performer;
  private volatile Link link;

  private BelfryExecutor(Settings settings, Performer performer) {
    this.settings = settings;
    this.performer = performer;
  }

  /** For the app that $BELFRY_APP names. */
  public static Builder builder() {
    return builder(Environment.variable("BELFRY_APP", ""));
  }

  public static Builder builder(String app) {
    return new Builder(app);
  }

  /**
   * Returns at once, and connects in the background for as long as it takes. The JVM stays alive
   * until the executor has stopped.
   *
   * @throws UncheckedIOException if the data folder cannot be used
   */
  public synchronized BelfryExecutor start() {
    if (link != null) {
      throw new IllegalStateException("an executor starts only once");
    }
    link = new Link(settings, performer::perform);
    link.start();
    return this;
  }

  /** For {@code main}: starts, and blocks until a stop. The JVM's shutdown stops it gracefully. */
  public void run() throws InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "belfry-shutdown"));
    start().awaitTermination();
  }

  /**
   * Begins a graceful stop, and returns at once. The executor takes no more runs, waits for the
   * grace period, cancels the rest as lost, reports and leaves.
   */
  public synchronized void stop() {
    if (link != null) {
      link.stop();
    }
  }

  /** As {@link #stop}, with no grace period. It also ends one that has begun. */
  public synchronized void stopNow() {
    if (link != null) {
      link.stopNow();
    }
  }

  /**
   * Blocks until it has stopped and every handler has returned, but for those that {@code
   * System.exit} or {@link Run#await} holds up. Not for use in a handler.
   */
  public void awaitTermination() throws InterruptedException {
    awaitTermination(Duration.ofMillis(Long.MAX_VALUE));
  }

  /** The same for a limited time. Returns whether it has stopped. */
  public boolean awaitTermination(Duration timeout) throws InterruptedException {
    return link == null || link.awaitStopped(timeout.toMillis());
  }

  /** Stops gracefully, and waits for that. An interrupt ends the grace period and the wait. */
  @Override
  public void close() {
    stop();
    try {
      awaitTermination();
    } catch (InterruptedException e) {
      stopNow();
      Thread.currentThread().interrupt();
    }
  }

  /**
   * How it stands now.
   *
   * @throws IllegalStateException before the start
   */
  public ExecutorStatus status() {
    if (link == null) {
      throw new IllegalStateException("the executor has not started");
    }
    return new ExecutorStatus(link);
  }

  Performer performer() {
    return performer;
  }

  /** Sets an executor up. A mistake is an {@link IllegalArgumentException} that names it. */
  public static final class Builder {
    private static final int MAX_NAME = 255;
    private static final int MAX_LABELS = 64;
    private static final int MAX_CAPACITY = 1_000_000;
    private static final int MAX_THREADS = 1024;

    private final String app;
    private final Map<String, String> labels = new LinkedHashMap<>();
    private final Map<String, Handler> handlers = new TreeMap<>();
    private final List<String> types = new ArrayList<>();
    private final List<Hook> hooks = new ArrayList<>();
    private final List<Job> jobs = new ArrayList<>();
    private String server;
    private String token;
    private String name;
    private SSLContext tls;
    private int capacity = 16;
    private int threads;
    private double cpu;
    private long memory;
    private Duration grace = Duration.ofSeconds(30);
    private Path data;

    private Builder(String app) {
      this.app = checkName("the app's name", app);
    }

    /** URLs of nodes, separated by commas. Default: $BELFRY_SERVER, or http://127.0.0.1:8080. */
    public Builder server(String urls) {
      server = urls;
      return this;
    }

    /** The app's token. Default: $BELFRY_APP_TOKEN, or the file $BELFRY_APP_TOKEN_FILE. */
    public Builder token(String token) {
      this.token = token;
      return this;
    }

    /** Unique within the app, and stable across restarts. Default: $BELFRY_NAME, or the host's. */
    public Builder name(String name) {
      this.name = name;
      return this;
    }

    /** For a job's {@code labels} to match. */
    public Builder label(String key, String value) {
      labels.put(checkName("a label's key", key), Objects.requireNonNull(value, "value"));
      check(labels.size() <= MAX_LABELS, "an executor has at most " + MAX_LABELS + " labels");
      return this;
    }

    /** How many runs it holds at a time. Default: 16. */
    public Builder capacity(int runs) {
      check(runs >= 1 && runs <= MAX_CAPACITY, "the capacity must be from 1 to " + MAX_CAPACITY);
      capacity = runs;
      return this;
    }

    /** The most handlers called at a time; further runs wait. Default: the capacity, up to 1024. */
    public Builder threads(int count) {
      check(count >= 1 && count <= MAX_THREADS, "the threads must number from 1 to " + MAX_THREADS);
      threads = count;
      return this;
    }

    /** What jobs with {@code resources} may reserve. The executor does not enforce it. */
    public Builder resources(double cores, long memoryBytes) {
      check(cores >= 0 && cores <= MAX_CAPACITY, "the cores must be from 0 to " + MAX_CAPACITY);
      check(memoryBytes >= 0 && memoryBytes <= 1L << 50, "the memory must be from 0 to 1 PiB");
      cpu = cores;
      memory = memoryBytes;
      return this;
    }

    /** How long a stop waits before it cancels runs. Default: 30 s. */
    public Builder grace(Duration grace) {
      check(!grace.isNegative(), "the grace period must not be negative");
      this.grace = grace;
      return this;
    }

    /** A folder of its own, in which unreported results outlast the process. Default: none. */
    public Builder data(Path folder) {
      data = folder;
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

    /** Adds a handler. A node offers a run only to an executor that has its job's handler. */
    public Builder handler(String name, Handler handler) {
      checkName("a handler's name", name);
      Objects.requireNonNull(handler, "handler");
      check(handlers.size() < Link.MAX_LIST, "there are more than " + Link.MAX_LIST + " handlers");
      check(handlers.putIfAbsent(name, handler) == null, "handler '" + name + "' is added twice");
      return this;
    }

    /**
     * Adds a job type: a handler that many jobs share, each with its own {@code properties}. A run
     * that lacks one of the required properties fails.
     */
    public Builder type(String name, Handler handler, String... requiredProperties) {
      Objects.requireNonNull(handler, "handler");
      List<String> required = new ArrayList<>(Arrays.asList(requiredProperties));
      handler(
          name,
          run -> {
            for (String property : required) {
              if (!run.properties().containsKey(property)) {
                throw new RunFailedException(
                    "a job of type '" + name + "' needs the property '" + property + "'");
              }
            }
            handler.handle(run);
          });
      types.add(name);
      return this;
    }

    public Builder hook(Hook hook) {
      hooks.add(Objects.requireNonNull(hook, "hook"));
      return this;
    }

    /** Declares a job, whose handler must be one of this executor's. */
    public Builder job(Job job) {
      check(jobs.size() < Link.MAX_LIST, "there are more than " + Link.MAX_LIST + " jobs");
      jobs.add(Objects.requireNonNull(job, "job"));
      return this;
    }

    /** Whether the executor would have anything to do. */
    public boolean hasHandlers() {
      return !handlers.isEmpty();
    }

    /** Makes an executor that has not started. Later changes to the builder do not reach it. */
    public BelfryExecutor build() {
      Settings settings = new Settings();
      settings.servers = Environment.servers(server);
      settings.http = new Http(Environment.token(token, "BELFRY_APP_TOKEN"), tls);
      settings.app = app;
      settings.name = checkName("the executor's name", name != null ? name : defaultName());
      settings.labels = new LinkedHashMap<>(labels);
      settings.handlers = new ArrayList<>(handlers.keySet());
      settings.types = new ArrayList<>(types);
      settings.capacity = capacity;
      settings.threads = threads > 0 ? threads : Math.min(capacity, MAX_THREADS);
      settings.cpu = cpu;
      settings.memory = memory;
      settings.graceMillis = grace.toMillis();
      settings.data = data;
      settings.overwritingJobs = new ArrayList<>();
      settings.newJobs = new ArrayList<>();
      for (Job job : jobs) {
        Json fields = job.toJson();
        String handler = fields.text("handler");
        check(handlers.containsKey(handler), job + ": no handler '" + handler + "' was added");
        (job.overwrites() ? settings.overwritingJobs : settings.newJobs).add(fields);
      }
      return new BelfryExecutor(settings, new Performer(settings.name, handlers, hooks));
    }

    private static String defaultName() {
      String name = Environment.variable("BELFRY_NAME", Environment.variable("HOSTNAME", null));
      try {
        return name != null ? name : InetAddress.getLocalHost().getHostName();
      } catch (UnknownHostException e) {
        throw new IllegalArgumentException("the host's name is not known; set BELFRY_NAME", e);
      }
    }

    private static String checkName(String what, String name) {
      boolean isText = name != null && !name.isEmpty() && Text.repair(name).equals(name);
      check(
          isText && Text.size(name) <= MAX_NAME,
          what + " must be 1 to " + MAX_NAME + " bytes of UTF-8");
      return name;
    }

    private static void check(boolean isRight, String mistake) {
      if (!isRight) {
        throw new IllegalArgumentException(mistake);
      }
    }
  }
}
