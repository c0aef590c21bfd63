package belfry.spring.health;

import belfry.ExecutorStatus;
import belfry.spring.BelfryLifecycle;
import java.util.LinkedHashMap;
import java.util.Map;

/** The executor's health, in terms that every version of Actuator takes. */
final class HealthReading {
  final String status;
  final Map<String, Object> details = new LinkedHashMap<>();

  HealthReading(BelfryLifecycle lifecycle) {
    status = lifecycle.status().map(this::read).orElse("UNKNOWN");
  }

  private String read(ExecutorStatus executor) {
    details.put("server", executor.server());
    details.put("openRuns", executor.openRuns());
    executor.trouble().ifPresent(trouble -> details.put("trouble", trouble));
    if (!executor.refusedJobs().isEmpty()) {
      details.put("refusedJobs", executor.refusedJobs());
      return "DOWN";
    }
    if (executor.isLinked()) {
      return "UP";
    }
    return executor.trouble().isPresent() ? "DOWN" : "UNKNOWN";
  }
}
