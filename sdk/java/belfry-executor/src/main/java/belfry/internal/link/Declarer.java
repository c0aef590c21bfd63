package belfry.internal.link;

import belfry.internal.Json;
import belfry.internal.Reply;
import belfry.internal.log.Log;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Has the node store the jobs that are declared in code. */
final class Declarer {
  /** For each job that the node has refused, its name and the cause. */
  final List<String> refusals = new CopyOnWriteArrayList<>();

  private final Settings settings;
  private final Nodes nodes;

  Declarer(Settings settings, Nodes nodes) {
    this.settings = settings;
    this.nodes = nodes;
  }

  /** Returns once the node has stored or refused each. */
  void declareAll() throws InterruptedException {
    declare(settings.overwritingJobs, true);
    declare(settings.newJobs, false);
  }

  /** The node stores all of a call or none, so a refused one is halved: the good jobs must run. */
  private void declare(List<Json> jobs, boolean overwrite) throws InterruptedException {
    if (jobs.isEmpty()) {
      return;
    }
    Json call = new Json().put("app", settings.app).put("overwrite", overwrite).put("jobs", jobs);
    Reply reply = sendUntilDecided(call.toString());
    if (reply.status == 200) {
      return;
    }
    if (jobs.size() > 1) {
      declare(jobs.subList(0, jobs.size() / 2), overwrite);
      declare(jobs.subList(jobs.size() / 2, jobs.size()), overwrite);
    } else {
      String refusal = "job '" + jobs.get(0).text("name") + "': " + Nodes.describe(reply);
      refusals.add(refusal);
      Log.warn("the node refused the declared " + refusal);
    }
  }

  private Reply sendUntilDecided(String body) throws InterruptedException {
    for (int failures = 0; ; failures++) {
      Reply reply = nodes.call("declare", body);
      int status = reply.status;
      if (status == 200 || status == 400 || status == 413 || status == 422) {
        return reply;
      }
      nodes.failed(reply, Nodes.describe(reply));
      Thread.sleep(Clock.backoffMillis(failures));
    }
  }
}
