package belfry.spring.scheduled;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;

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
      // By its type, since Spring 7 has changed its name.
      for (String name :
          beans.getBeanNamesForType(ScheduledAnnotationBeanPostProcessor.class, true, false)) {
        BeanDefinition definition = new RootBeanDefinition(ScheduledJobs.class);
        definition.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
        registry.removeBeanDefinition(name);
        registry.registerBeanDefinition(name, definition);
      }
    };
  }
}
