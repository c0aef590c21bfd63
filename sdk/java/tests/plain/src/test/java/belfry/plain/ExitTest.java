package belfry.plain;

import static belfry.testing.Node.PATIENCE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import belfry.BelfryExecutor;
import belfry.RunState;
import belfry.testing.Node;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A handler calls System.exit(), in a JVM of its own. */
class ExitTest {
  private static final int STATUS = 3;

  private final Node node = Node.shared();
  private final String app = node.addApp();
  private Process process;

  /** Once the executor has stopped, it prints a byte, and lives until its input is closed. */
  static final class Program {
    private static final CountDownLatch EXITING = new CountDownLatch(1);

    private Program() {}

    public static void main(String[] args) throws InterruptedException {
      BelfryExecutor executor =
          BelfryExecutor.builder(args[0])
              .server(args[1])
              .grace(Duration.parse(args[2]))
              .handler("exit", run -> System.exit(STATUS))
              .handler("help", run -> CompletableFuture.runAsync(() -> System.exit(STATUS)).join())
              .handler(
                  "hold",
                  run -> {
                    run.log("holding");
                    EXITING.await();
                  })
              .build();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> linger(executor)));
      executor.run();
    }

    private static void linger(BelfryExecutor executor) {
      EXITING.countDown();
      executor.close();
      System.out.println();
      try {
        System.in.read();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private void start(Duration grace) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-cp",
                System.getProperty("java.class.path"),
                Program.class.getName(),
                app,
                node.url,
                grace.toString())
            .redirectError(new File("target/exit-" + app + ".log"));
    builder.environment().put("BELFRY_APP_TOKEN", Node.tokenOf(app));
    process = builder.start();
  }

  @AfterEach
  void kill() {
    process.destroyForcibly();
  }

  private boolean hasStopped() {
    try {
      return process.getInputStream().available() > 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void assertExitsWithTheRunOpen(String handler) throws Exception {
    long id = node.client.trigger(node.addJob(app, handler)).firing();

    Node.await("the end of the stop", this::hasStopped);
    Node.await("an open run", () -> node.client.run(id).state() == RunState.RUNNING);
    process.getOutputStream().close();

    assertThat(process.waitFor(PATIENCE.toMillis(), MILLISECONDS)).isTrue();
    assertThat(process.exitValue()).isEqualTo(STATUS);
  }

  @Test
  void anExitWaitsForTheOtherRunsButNotForItsOwn() throws Exception {
    start(Duration.ofHours(1));
    long other = node.startUntilLogged(node.addJob(app, "hold"), "holding");

    assertExitsWithTheRunOpen("exit");

    assertThat(node.client.run(other).state()).isEqualTo(RunState.SUCCEEDED);
  }

  @Test
  void anExitInAThreadThatTheHandlerWaitsForEndsTheProcessToo() throws Exception {
    start(Duration.ZERO);

    assertExitsWithTheRunOpen("help");
  }
}
