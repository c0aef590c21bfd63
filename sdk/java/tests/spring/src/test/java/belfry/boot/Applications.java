package belfry.boot;

import belfry.testing.Node;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts Spring Boot applications of one new app, and closes them after the test. */
final class Applications implements AfterEachCallback {
  @EnableAutoConfiguration
  static class Base {}

  final Node node = Node.shared();
  final String app = node.addApp();
  private final List<ConfigurableApplicationContext> started = new ArrayList<>();

  SpringApplicationBuilder builder(Class<?>... beans) {
    return new SpringApplicationBuilder(beans)
        .sources(Base.class)
        .bannerMode(Banner.Mode.OFF)
        .logStartupInfo(false)
        .initializers(started::add)
        .properties(
            "spring.application.name=" + app,
            "belfry.server=" + node.url,
            "belfry.token=" + Node.tokenOf(app),
            "belfry.name=instance-" + started.size(),
            "belfry.grace=0s");
  }

  /** Each setting is NAME=VALUE. */
  ConfigurableApplicationContext start(Class<?> bean, String... settings) {
    return builder(bean).properties(settings).run();
  }

  @Override
  public void afterEach(ExtensionContext test) {
    started.forEach(ConfigurableApplicationContext::close);
  }
}
