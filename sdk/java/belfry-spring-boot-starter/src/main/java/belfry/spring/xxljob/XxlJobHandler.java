package belfry.spring.xxljob;

import belfry.Handler;
import belfry.Run;
import belfry.RunFailedException;
import belfry.spring.MethodHandler;
import com.xxl.job.core.context.XxlJobContext;
import com.xxl.job.core.handler.annotation.XxlJob;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Calls one {@code @XxlJob} method, with the context that XxlJobHelper reads and writes. */
final class XxlJobHandler implements Handler {
  private static final int SUCCESS = 200;

  /** That of later releases, which also takes the run's id and time; or null. */
  private static final Constructor<XxlJobContext> LONGER_CONSTRUCTOR =
      ClassUtils.getConstructorIfAvailable(
          XxlJobContext.class,
          long.class,
          String.class,
          long.class,
          long.class,
          String.class,
          int.class,
          int.class);

  private final Object bean;
  private final Method method;
  private final Method init; // null if there is none, as is the next
  private final Method destroy;
  private final ScheduledExecutorService logReader;
  private boolean isInitialised;

  XxlJobHandler(Object bean, Method method, XxlJob annotation, ScheduledExecutorService logReader) {
    this.bean = bean;
    this.method = method;
    this.init = findMethod(bean, annotation.init().trim());
    this.destroy = findMethod(bean, annotation.destroy().trim());
    this.logReader = logReader;
  }

  private static Method findMethod(Object bean, String name) {
    Method found = ReflectionUtils.findMethod(AopProxyUtils.ultimateTargetClass(bean), name);
    if (found == null && !name.isEmpty()) {
      throw new IllegalArgumentException("its bean has no method " + name + "()");
    }
    return found;
  }

  /** As under XXL-JOB, each parameter is null, and what the method returns is ignored. */
  @Override
  public void handle(Run run) throws Exception {
    XxlJobContext context;
    try (LogFile log = new LogFile(run, logReader)) {
      context = newContext(run, log.path());
      XxlJobContext.setXxlJobContext(context);
      initialise();
      MethodHandler.invoke(bean, method, new Object[method.getParameterCount()]);
    } finally {
      XxlJobContext.setXxlJobContext(null);
    }
    String message = context.getHandleMsg();
    if (context.getHandleCode() != SUCCESS) {
      throw new RunFailedException(
          message != null ? message : "the handler gave the code " + context.getHandleCode());
    }
    if (message != null) {
      run.setMessage(message);
    }
  }

  private static XxlJobContext newContext(Run run, String log) throws ReflectiveOperationException {
    if (LONGER_CONSTRUCTOR == null) {
      return new XxlJobContext(run.jobId(), run.params(), log, run.shard(), run.shardCount());
    }
    long now = System.currentTimeMillis();
    return LONGER_CONSTRUCTOR.newInstance(
        run.jobId(), run.params(), run.id(), now, log, run.shard(), run.shardCount());
  }

  /** If it throws, the run fails and the next one tries again. */
  private synchronized void initialise() throws Exception {
    if (!isInitialised && init != null) {
      MethodHandler.invoke(bean, init);
    }
    isInitialised = true;
  }

  synchronized void destroy() {
    try {
      if (isInitialised && destroy != null) {
        MethodHandler.invoke(bean, destroy);
      }
    } catch (Exception e) {
      LogFactory.getLog(getClass()).warn(destroy + " has failed", e);
    }
    isInitialised = false;
  }
}
