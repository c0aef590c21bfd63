package belfry.spring.xxljob;

import com.xxl.job.core.executor.XxlJobExecutor;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;

/** Makes {@code @XxlJob} methods handlers, in an application that has xxl-job-core 2.3 or later. */
@AutoConfiguration
@ConditionalOnClass(name = "com.xxl.job.core.context.XxlJobContext")
@ConditionalOnProperty(name = "belfry.xxl-job.enabled", matchIfMissing = true)
public class XxlJobAutoConfiguration {
  XxlJobAutoConfiguration() {}

  @Bean
  XxlJobs belfryXxlJobs(ConfigurableListableBeanFactory beans) {
    return new XxlJobs(beans);
  }

  /** Only when asked to: until a migration's last step, the old centre needs that executor. */
  @Bean
  @ConditionalOnProperty(name = "belfry.xxl-job.stock-executor", havingValue = "false")
  static BeanFactoryPostProcessor belfryStockExecutorRemover() {
    return beans -> {
      for (String name : beans.getBeanNamesForType(XxlJobExecutor.class, true, false)) {
        ((BeanDefinitionRegistry) beans).removeBeanDefinition(name);
      }
    };
  }
}
