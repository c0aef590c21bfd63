package belfry.elasticjob;

import belfry.Dataflow;
import belfry.Handler;
import belfry.Run;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.shardingsphere.elasticjob.api.ElasticJob;
import org.apache.shardingsphere.elasticjob.api.ShardingContext;
import org.apache.shardingsphere.elasticjob.dataflow.job.DataflowJob;
import org.apache.shardingsphere.elasticjob.infra.listener.ElasticJobListener;
import org.apache.shardingsphere.elasticjob.infra.listener.ShardingContexts;
import org.apache.shardingsphere.elasticjob.simple.job.SimpleJob;

/**
 * Makes handlers of ElasticJob's classes.
 *
 * <pre>{@code
 * BelfryExecutor.builder("billing")
 *     .handler("sweep", ElasticJobs.handler(new SweepJob(), new AuditListener()))
 *     .job(Job.named("sweep").cron("0 0/5 * * * ?").shards("north", "south"))
 * }</pre>
 */
public final class ElasticJobs {
  /** The job's property that, set to {@code true}, makes a DataflowJob stream. */
  public static final String STREAMING = "streaming.process";

  private static final String SEPARATOR = "@-@";

  private ElasticJobs() {}

  /**
   * A handler for a SimpleJob or a DataflowJob. The listeners are called before and after each
   * shard, by their {@code order()}. As in ElasticJob, one that throws does not stop the job.
   */
  public static Handler handler(ElasticJob job, ElasticJobListener... listeners) {
    Handler work = workOf(job);
    List<ElasticJobListener> ordered = new ArrayList<>(Arrays.asList(listeners));
    ordered.sort(Comparator.comparingInt(ElasticJobListener::order));
    ordered.forEach(ElasticJobs::refuseIfDistributed);
    return run -> {
      ShardingContexts contexts = contexts(run);
      ordered.forEach(listener -> notify(run, () -> listener.beforeJobExecuted(contexts)));
      try {
        work.handle(run);
      } finally {
        ordered.forEach(listener -> notify(run, () -> listener.afterJobExecuted(contexts)));
      }
    };
  }

  /** What ElasticJob's listeners are given, with the run's shard as the only item. */
  public static ShardingContexts contexts(Run run) {
    String job = run.job().substring(run.job().indexOf('/') + 1);
    String task = String.join(SEPARATOR, job, "" + run.shard(), "READY", "belfry", "" + run.id());
    // ElasticJob gives null for an item that has no parameter.
    Map<Integer, String> items =
        Collections.singletonMap(run.shard(), run.shardParam().isEmpty() ? null : run.shardParam());
    return new ShardingContexts(task, job, run.shardCount(), run.params(), items);
  }

  /** What ElasticJob's jobs are given. */
  public static ShardingContext context(Run run) {
    return contexts(run).createShardingContext(run.shard());
  }

  private static Handler workOf(ElasticJob job) {
    // An application may have the library of only one of the two kinds.
    if (isA(job, "org.apache.shardingsphere.elasticjob.simple.job.SimpleJob")) {
      return run -> ((SimpleJob) job).execute(context(run));
    }
    if (isA(job, "org.apache.shardingsphere.elasticjob.dataflow.job.DataflowJob")) {
      return new Batches<>((DataflowJob<?>) job);
    }
    throw new IllegalArgumentException(
        job.getClass().getName() + " is neither a SimpleJob nor a DataflowJob");
  }

  /** Such a listener waits for other instances through ZooKeeper. */
  private static void refuseIfDistributed(ElasticJobListener listener) {
    String base = "lite.api.listener.AbstractDistributeOnceElasticJobListener";
    if (isA(listener, "org.apache.shardingsphere.elasticjob." + base)) {
      throw new IllegalArgumentException(
          listener.getClass().getName()
              + " needs ZooKeeper; call its two methods in workflow steps before and after the"
              + " job, with ElasticJobs.contexts(run)");
    }
  }

  private static boolean isA(Object object, String className) {
    try {
      return Class.forName(className, false, ElasticJobs.class.getClassLoader()).isInstance(object);
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  private static void notify(Run run, Runnable listener) {
    try {
      listener.run();
    } catch (RuntimeException e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      run.log("a listener has failed: " + trace);
    }
  }

  private static final class Batches<T> implements Dataflow<T>, Handler {
    private final DataflowJob<T> job;

    Batches(DataflowJob<T> job) {
      this.job = job;
    }

    @Override
    public void handle(Run run) throws Exception {
      (Boolean.parseBoolean(run.properties().get(STREAMING)) ? streaming() : once()).handle(run);
    }

    @Override
    public List<T> fetch(Run run) {
      return job.fetchData(context(run));
    }

    @Override
    public void process(Run run, List<T> batch) {
      job.processData(context(run), batch);
    }
  }
}
