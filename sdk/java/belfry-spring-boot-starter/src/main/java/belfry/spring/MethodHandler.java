package belfry.spring;

import belfry.Handler;
import belfry.Run;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ReflectionUtils;

/** Calls a bean's method through the bean's proxy, so that {@code @Transactional} applies. */
public final class MethodHandler implements Handler {
  private final Supplier<?> bean;
  private final Method method;

  /** The supplier is asked at each run, so that a bean's scope is kept. */
  public MethodHandler(Supplier<?> bean, Class<?> beanClass, Method method) {
    Class<?>[] parameters = method.getParameterTypes();
    if (parameters.length > 1 || (parameters.length == 1 && parameters[0] != Run.class)) {
      throw new IllegalArgumentException("it must take a belfry.Run or nothing");
    }
    Class<?> type = method.getReturnType();
    boolean isAwaited =
        Future.class.isAssignableFrom(type) || CompletionStage.class.isAssignableFrom(type);
    if (!isAwaited && ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null) {
      throw new IllegalArgumentException(
          "nothing would subscribe to the " + type.getSimpleName() + " that it returns");
    }
    if (!isAwaited) {
      refuseAsync(beanClass, method);
    }
    this.bean = bean;
    this.method = method;
  }

  /** For a method that returns no future. */
  static void refuseAsync(Class<?> beanClass, Method method) {
    if (AnnotatedElementUtils.hasAnnotation(method, Async.class)
        || AnnotatedElementUtils.hasAnnotation(beanClass, Async.class)) {
      throw new IllegalArgumentException(
          "it is @Async, so its run would end before its work; remove @Async, or return a Future");
    }
  }

  /** Calls a method on a bean or its proxy, and throws what the method throws. */
  public static Object invoke(Object bean, Method method, Object... arguments) throws Exception {
    Method invocable = AopUtils.selectInvocableMethod(method, bean.getClass());
    ReflectionUtils.makeAccessible(invocable);
    try {
      return invocable.invoke(bean, arguments);
    } catch (InvocationTargetException e) {
      ReflectionUtils.rethrowException(e.getCause());
      throw e;
    }
  }

  @Override
  public void handle(Run run) throws Exception {
    Object[] arguments = method.getParameterCount() == 0 ? new Object[0] : new Object[] {run};
    Object result = invoke(bean.get(), method, arguments);
    if (result instanceof CompletionStage) {
      result = ((CompletionStage<?>) result).toCompletableFuture();
    }
    if (result instanceof Future) {
      result = run.await((Future<?>) result);
    }
    if (result != null) {
      run.setMessage(result.toString());
    }
  }
}
