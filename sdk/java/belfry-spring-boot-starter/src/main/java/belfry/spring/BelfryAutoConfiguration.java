package belfry.spring;

import static java.util.stream.Collectors.toList;

import belfry.BelfryExecutor;
import belfry.Hook;
import belfry.client.BelfryClient;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.StringUtils;

/** Sets up the executor, with every {@link Hook} and {@link BelfryExecutorCustomizer} bean. */
@AutoConfiguration
@EnableConfigurationProperties(BelfryProperties.class)
public class BelfryAutoConfiguration {
  private final BelfryProperties properties;
  private final ConfigurableEnvironment environment;

  BelfryAutoConfiguration(BelfryProperties properties, ConfigurableEnvironment environment) {
    this.properties = properties;
    this.environment = environment;
  }

  @Bean
  BelfryExecutorCustomizer belfryAnnotatedJobs(ConfigurableListableBeanFactory beans) {
    return new AnnotatedJobs(beans);
  }

  @Bean
  BelfryLifecycle belfryLifecycle(
      ObjectProvider<Hook> hooks, ObjectProvider<BelfryExecutorCustomizer> customizers) {
    return new BelfryLifecycle(
        () -> {
          BelfryExecutor.Builder builder = executorBuilder();
          hooks.orderedStream().forEach(builder::hook);
          customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
          return builder;
        },
        properties.isEnabled());
  }

  @Bean
  @Lazy
  @ConditionalOnMissingBean
  BelfryClient belfryClient() {
    BelfryClient.Builder builder =
        BelfryClient.builder()
            .server(servers())
            .token(properties.getClient().getToken())
            .timeout(properties.getClient().getTimeout())
            .repeatFor(properties.getClient().getRepeatFor());
    if (properties.getCaFile() != null) {
      builder.caFile(properties.getCaFile().toPath());
    }
    return builder.build();
  }

  private BelfryExecutor.Builder executorBuilder() {
    BelfryExecutor.Builder builder =
        BelfryExecutor.builder(app())
            .server(servers())
            .token(appToken())
            .name(properties.getName())
            .capacity(properties.getCapacity())
            .resources(properties.getCpu(), properties.getMemory().toBytes())
            .grace(properties.getGrace());
    properties.getLabels().forEach(builder::label);
    if (properties.getThreads() != null) {
      builder.threads(properties.getThreads());
    }
    if (properties.getData() != null) {
      builder.data(properties.getData().toPath());
    }
    if (properties.getCaFile() != null) {
      builder.caFile(properties.getCaFile().toPath());
    }
    return builder;
  }

  /** The last resort is Spring Boot's own name for an application that has none. */
  private String app() {
    return StringUtils.hasText(properties.getApp())
        ? properties.getApp()
        : environment.getProperty("spring.application.name", "application");
  }

  private String servers() {
    return properties.getServer().isEmpty() ? null : String.join(",", properties.getServer());
  }

  /**
   * Relaxed binding would take $BELFRY_TOKEN for {@code belfry.token}, but that variable holds an
   * API token. So the property is read from every source but the environment.
   */
  private String appToken() {
    String variable = environment.getProperty("BELFRY_APP_TOKEN");
    if (StringUtils.hasText(variable)) {
      return variable;
    }
    List<PropertySource<?>> sources =
        environment.getPropertySources().stream()
            .filter(source -> !(source instanceof SystemEnvironmentPropertySource))
            .collect(toList());
    return new Binder(
            ConfigurationPropertySources.from(sources),
            new PropertySourcesPlaceholdersResolver(environment))
        .bind("belfry.token", String.class)
        .orElse(null);
  }
}
