package belfry.testing;

import static java.util.stream.Collectors.toList;

import belfry.client.BelfryClient;
import belfry.client.Firing;
import belfry.client.Trigger;
import belfry.internal.Http;
import belfry.internal.Json;
import belfry.internal.Reply;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A real node on loopback, which the tests of one JVM share and which ends with it. */
public final class Node {
  public static final Duration PATIENCE = Duration.ofSeconds(90);
  public static final String ADMIN_TOKEN = "admin-" + UUID.randomUUID();
  private static final String SECRET = UUID.randomUUID().toString();
  private static final AtomicInteger APPS = new AtomicInteger();
  private static Node shared;

  public final String url = "http://127.0.0.1:" + freePort();
  public final BelfryClient client = BelfryClient.builder().server(url).token(ADMIN_TOKEN).build();
  private final Http http = new Http(ADMIN_TOKEN, null);

  private Node() {}

  public static synchronized Node shared() {
    try {
      if (shared == null) {
        shared = new Node().start();
      }
      return shared;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Node start() throws IOException {
    String binary =
        Objects.requireNonNull(
            System.getenv("BELFRY_TEST_BINARY"), "BELFRY_TEST_BINARY must name the belfry program");
    Path home = Files.createTempDirectory("belfry-node-");
    String address = url.substring("http://".length());
    ProcessBuilder builder =
        new ProcessBuilder(binary, "serve", "--listen", address, "--data", home + "/data")
            .redirectErrorStream(true)
            .redirectOutput(new File("target/node.log"));
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.startsWith("BELFRY_") || name.startsWith("XDG_"));
    environment.put("HOME", home.toString());
    environment.put("BELFRY_ZONE", "UTC");
    environment.put("BELFRY_ADMIN_TOKEN", ADMIN_TOKEN);
    Process process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(process, home)));
    await("a ready node", () -> http.call(url, "/readyz", null, 1000).send().status == 200);
    return this;
  }

  private static void remove(Process process, Path home) {
    try {
      process.destroyForcibly().waitFor();
      try (Stream<Path> files = Files.walk(home)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).collect(toList())) {
          Files.delete(file);
        }
      }
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException("the node's folder stays behind", e);
    }
  }

  /** A port of loopback on which nothing listens. */
  public static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void await(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new AssertionError("waited in vain for " + what);
      }
      try {
        Thread.sleep(25);
      } catch (InterruptedException e) {
        throw new AssertionError("interrupted in the wait for " + what, e);
      }
    }
  }

  public static String tokenOf(String app) {
    return app + "-" + SECRET;
  }

  /** Returns its name. */
  public String addApp() {
    String app = "app" + APPS.incrementAndGet();
    apply("apps", new Json().put("name", app).put("token", tokenOf(app)));
    return app;
  }

  /** Adds a job with a handler of its own name, and returns APP/NAME. */
  public String addJob(String app, String name, Json fields) {
    apply("jobs", fields.put("app", app).put("name", name).put("handler", name));
    return app + "/" + name;
  }

  public String addJob(String app, String name) {
    return addJob(app, name, new Json());
  }

  /** Applies one entry of a job file's list. */
  public void apply(String list, Json entry) {
    Reply reply = call("/apply", "{\"file\": {\"" + list + "\": [" + entry + "]}}");
    if (reply.status != 200) {
      throw new AssertionError(reply.describe("BELFRY_ADMIN_TOKEN"));
    }
  }

  /** Under /api/v1: a POST, or with a null body a GET. */
  public Reply call(String path, String body) {
    return http.call(url, "/api/v1" + path, body, PATIENCE.toMillis()).send();
  }

  /** The stored job, once it has been declared. */
  public Json awaitJob(String app, String name) {
    String path = "/apps/" + app + "/jobs/" + name;
    await("the job " + name, () -> call(path, null).status == 200);
    return Json.parse(call(path, null).body);
  }

  /** Triggers a job, and returns the firing once it has ended. */
  public Firing perform(String job, String params) throws InterruptedException, TimeoutException {
    return client.await(client.trigger(Trigger.of(job).params(params)).firing(), PATIENCE);
  }

  /** Triggers a job, and returns the id of its run once that has logged the text. */
  public long startUntilLogged(String job, String text) {
    long id = client.trigger(job).firing();
    await("'" + text + "' in the log", () -> client.log(id).contains(text));
    return id;
  }
}
