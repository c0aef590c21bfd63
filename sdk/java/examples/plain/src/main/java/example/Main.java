package example;

import belfry.BelfryExecutor;
import belfry.Job;
import belfry.Run;
import java.time.Duration;

/** An executor for the app demo. It declares a job with three shards. */
public final class Main {
  private static final int PAGES = 5;

  private Main() {}

  public static void main(String[] args) throws InterruptedException {
    BelfryExecutor.builder("demo")
        .handler("greet", run -> run.setMessage("Hello, " + run.params()))
        .handler("count-orders", Main::countOrders)
        .job(
            Job.named("count-orders")
                .cron("0 0 2 * * ?")
                .shards("north", "south", "west")
                .timeout(Duration.ofMinutes(1)))
        .build()
        .run();
  }

  static void countOrders(Run run) throws InterruptedException {
    for (int page = 1; page <= PAGES; page++) {
      Thread.sleep(100); // A cancel interrupts it.
      run.log("counted page " + page);
      run.setProgress(100 * page / PAGES, run.shardParam());
    }
    run.setMessage(run.shardParam() + ": " + PAGES + " pages");
  }
}
