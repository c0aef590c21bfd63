package belfry.spring.health;

import belfry.spring.BelfryLifecycle;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/** The health indicator {@code belfry} for Spring Boot 4, which has moved these types. */
@AutoConfiguration
@ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
@ConditionalOnProperty(name = "management.health.belfry.enabled", matchIfMissing = true)
public class Boot4HealthAutoConfiguration {
  Boot4HealthAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean(name = "belfryHealthIndicator")
  HealthIndicator belfryHealthIndicator(BelfryLifecycle lifecycle) {
    return () -> {
      HealthReading reading = new HealthReading(lifecycle);
      return Health.status(reading.status).withDetails(reading.details).build();
    };
  }
}
