package example;

import belfry.Run;
import belfry.spring.BelfryJob;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

@Component
class Orders {
  private static final Logger LOG = LoggerFactory.getLogger(Orders.class);
  private static final int PAGES = 5;

  /** A handler, for a job of a job file. */
  @BelfryJob
  String greet(Run run) {
    return "Hello, " + run.params();
  }

  /** A handler with its job. */
  @BelfryJob(
      name = "count-orders",
      cron = "0 0 2 * * *",
      shards = "3",
      shardParams = "0=north,1=south,2=west",
      timeout = "1m")
  String count(Run run) throws InterruptedException {
    for (int page = 1; page <= PAGES; page++) {
      Thread.sleep(100); // A cancel interrupts it.
      LOG.info("counted page {}", page);
      run.setProgress(100 * page / PAGES, run.shardParam());
    }
    return run.shardParam() + ": " + PAGES + " pages";
  }

  /** It becomes the job demo/orders.expire, and runs on one instance at a time. */
  @Scheduled(cron = "0 */5 * * * *")
  void expire() {
    LOG.info("expiring unpaid orders");
  }
}
