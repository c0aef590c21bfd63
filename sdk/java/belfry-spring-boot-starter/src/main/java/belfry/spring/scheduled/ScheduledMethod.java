package belfry.spring.scheduled;

import belfry.BelfryExecutor;
import belfry.Handler;
import belfry.Job;
import belfry.Run;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** The jobs of one method: NAME, and for further schedules NAME-2, NAME-3 and so on. */
final class ScheduledMethod {
  private final String name;
  private final Map<String, Handler> handlers = new LinkedHashMap<>();
  private final Map<String, Job> jobs = new LinkedHashMap<>();
  private final Lock turn = new ReentrantLock(true);

  ScheduledMethod(String name) {
    this.name = name;
  }

  void add(Schedule schedule, Handler handler, boolean overwrite) {
    String job = jobs.isEmpty() ? name : name + "-" + (jobs.size() + 1);
    jobs.put(job, schedule.applyTo(Job.named(job).overwrite(overwrite)));
    handlers.put(job, handler);
  }

  /** The node keeps no two jobs apart, so a method's jobs go to one instance and take turns. */
  void handOver(BelfryExecutor.Builder builder) {
    boolean hasSeveral = jobs.size() > 1;
    handlers.forEach(
        (job, handler) ->
            builder.handler(job, hasSeveral ? run -> callInTurn(handler, run) : handler));
    jobs.values().forEach(job -> builder.job(hasSeveral ? job.set("route", "first") : job));
  }

  private void callInTurn(Handler handler, Run run) throws Exception {
    if (!turn.tryLock(0, TimeUnit.SECONDS)) { // With no time given, it would jump the queue.
      run.log("waiting for another run of " + name + " to end");
      turn.lockInterruptibly();
    }
    try {
      handler.handle(run);
    } finally {
      turn.unlock();
    }
  }
}
