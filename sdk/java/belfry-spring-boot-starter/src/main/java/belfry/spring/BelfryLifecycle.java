package belfry.spring;

import belfry.BelfryExecutor;
import belfry.ExecutorStatus;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.context.SmartLifecycle;

/** Starts the executor when the context is ready, and stops it before any bean is destroyed. */
public final class BelfryLifecycle implements SmartLifecycle {
  private final Supplier<BelfryExecutor.Builder> setUp;
  private final boolean isEnabled;
  private BelfryExecutor.Builder builder;
  private volatile BelfryExecutor executor;

  BelfryLifecycle(Supplier<BelfryExecutor.Builder> setUp, boolean isEnabled) {
    this.setUp = setUp;
    this.isEnabled = isEnabled;
  }

  /** A new executor with all the handlers and hooks, not started: for {@link belfry.TestRun}. */
  public synchronized BelfryExecutor newExecutor() {
    return builder().build();
  }

  private synchronized BelfryExecutor.Builder builder() {
    if (builder == null) {
      builder = setUp.get();
    }
    return builder;
  }

  /** Empty while no executor runs, as in an application that has no handler. */
  public Optional<ExecutorStatus> status() {
    return Optional.ofNullable(executor).map(BelfryExecutor::status);
  }

  @Override
  public boolean isAutoStartup() {
    return isEnabled;
  }

  /** A context may be stopped and started again, and an executor starts only once. */
  @Override
  public synchronized void start() {
    if (executor == null && builder().hasHandlers()) {
      executor = newExecutor().start();
    }
  }

  /** It blocks, so that Spring's timeout for a phase cannot destroy beans under a handler. */
  @Override
  public void stop() {
    BelfryExecutor running = executor;
    if (running != null) {
      running.close();
      executor = null;
    }
  }

  @Override
  public boolean isRunning() {
    return executor != null;
  }
}
