package belfry.elasticjob;

import belfry.spring.HandlerAdapter;
import org.apache.shardingsphere.elasticjob.infra.listener.ElasticJobListener;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Lets {@code @BelfryJob} stand on ElasticJob's classes, in an application with the starter. */
@AutoConfiguration
@ConditionalOnClass(
    name = {
      "belfry.spring.HandlerAdapter",
      "org.apache.shardingsphere.elasticjob.infra.listener.ElasticJobListener"
    })
public class ElasticJobAutoConfiguration {
  ElasticJobAutoConfiguration() {}

  @Bean
  HandlerAdapter belfryElasticJobAdapter(ObjectProvider<ElasticJobListener> listeners) {
    return new ElasticJobAdapter(listeners);
  }
}
