package belfry.spring.scheduled;

import static org.springframework.scheduling.config.TaskManagementConfigUtils.SCHEDULED_ANNOTATION_PROCESSOR_BEAN_NAME;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;

/** Hands the {@code @Scheduled} methods to Belfry, if {@code belfry.scheduled.enabled} is set. */
@AutoConfiguration
@ConditionalOnProperty("belfry.scheduled.enabled")
public class ScheduledAutoConfiguration {
  ScheduledAutoConfiguration() {}

  /** Replaces the processor that {@code @EnableScheduling} brings. Without that, nothing runs. */
  @Bean
  static BeanFactoryPostProcessor belfryScheduledHandOver() {
    return beans -> {
      BeanDefinitionRegistry registry = (BeanDefinitionRegistry) beans;
      if (registry.containsBeanDefinition(SCHEDULED_ANNOTATION_PROCESSOR_BEAN_NAME)) {
        BeanDefinition definition = new RootBeanDefinition(ScheduledJobs.class);
        definition.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
        registry.removeBeanDefinition(SCHEDULED_ANNOTATION_PROCESSOR_BEAN_NAME);
        registry.registerBeanDefinition(SCHEDULED_ANNOTATION_PROCESSOR_BEAN_NAME, definition);
      }
    };
  }
}
