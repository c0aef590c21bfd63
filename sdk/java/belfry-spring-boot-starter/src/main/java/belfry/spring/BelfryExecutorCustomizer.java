package belfry.spring;

import belfry.BelfryExecutor;

/** A bean that adds to the executor before it starts: job types, jobs, or an SSL context. */
@FunctionalInterface
public interface BelfryExecutorCustomizer {
  void customize(BelfryExecutor.Builder builder);
}
