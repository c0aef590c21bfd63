package belfry.elasticjob;

import belfry.Handler;
import belfry.Job;
import belfry.spring.HandlerAdapter;
import java.util.Arrays;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.shardingsphere.elasticjob.api.ElasticJob;
import org.apache.shardingsphere.elasticjob.infra.listener.ElasticJobListener;

/** Makes a handler of an ElasticJob bean, and gives its job ElasticJob's defaults. */
final class ElasticJobAdapter implements HandlerAdapter {
  private final Iterable<ElasticJobListener> listenerBeans;

  ElasticJobAdapter(Iterable<ElasticJobListener> listenerBeans) {
    this.listenerBeans = listenerBeans;
  }

  @Override
  public boolean supports(Object bean) {
    return bean instanceof ElasticJob;
  }

  @Override
  public Handler adapt(Object bean, List<String> listeners) {
    return ElasticJobs.handler(
        (ElasticJob) bean,
        listeners.stream().map(this::findListener).toArray(ElasticJobListener[]::new));
  }

  /** A bean, or else a service of the class path, which is where ElasticJob looks. */
  private ElasticJobListener findListener(String type) {
    for (Iterable<ElasticJobListener> source :
        Arrays.asList(listenerBeans, ServiceLoader.load(ElasticJobListener.class))) {
      for (ElasticJobListener listener : source) {
        if (type.equals(listener.getType())) {
          return listener;
        }
      }
    }
    throw new IllegalArgumentException("no ElasticJobListener has the type '" + type + "'");
  }

  @Override
  public String cronDialect() {
    return "quartz";
  }

  /** With ElasticJob's {@code misfire}, on by default, one firing waits behind a slow one. */
  @Override
  public void applyDefaults(Job job) {
    job.set("queue_limit", 1);
  }
}
