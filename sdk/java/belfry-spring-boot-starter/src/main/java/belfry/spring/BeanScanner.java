package belfry.spring;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;

/** Finds annotated methods among a context's beans, without creating the lazy ones. */
public final class BeanScanner {
  /**
   * Is told of each annotated method.
   *
   * @param <A> the annotation
   */
  public interface Visitor<A> {
    /** An IllegalArgumentException stops the start, with the method's name added. */
    void visit(String beanName, Method method, A annotation);
  }

  private BeanScanner() {}

  public static <A extends Annotation> void forEachMethod(
      ConfigurableListableBeanFactory beans, Class<A> type, Visitor<A> visitor) {
    MethodIntrospector.MetadataLookup<A> lookup =
        method -> AnnotatedElementUtils.findMergedAnnotation(method, type);
    for (String name : beanNames(beans)) {
      Class<?> target = AutoProxyUtils.determineTargetClass(beans, name);
      if (target == null || !mayHave(target, type)) {
        continue;
      }
      for (Map.Entry<Method, A> found : selectMethods(target, lookup).entrySet()) {
        try {
          visitor.visit(name, found.getKey(), found.getValue());
        } catch (IllegalArgumentException e) {
          throw mistake(type, ClassUtils.getQualifiedMethodName(found.getKey()), e);
        }
      }
    }
  }

  /** A scoped bean is listed once, as its proxy. */
  static List<String> beanNames(ConfigurableListableBeanFactory beans) {
    List<String> names = new ArrayList<>();
    for (String name : beans.getBeanNamesForType(Object.class)) {
      if (!ScopedProxyUtils.isScopedTarget(name)) {
        names.add(name);
      }
    }
    return names;
  }

  /** The error that stops the start for a wrong use of an annotation. */
  public static IllegalStateException mistake(Class<?> annotation, String place, Exception cause) {
    return new IllegalStateException(
        "@" + annotation.getSimpleName() + " on " + place + ": " + cause.getMessage(), cause);
  }

  private static boolean mayHave(Class<?> target, Class<? extends Annotation> type) {
    return AnnotationUtils.isCandidateClass(target, type)
        && !target.getName().startsWith("org.springframework.");
  }

  private static <A> Map<Method, A> selectMethods(
      Class<?> target, MethodIntrospector.MetadataLookup<A> lookup) {
    try {
      return MethodIntrospector.selectMethods(target, lookup);
    } catch (IllegalStateException e) {
      // A library's bean may name classes that are absent. Spring's own scans pass it over too.
      return Collections.emptyMap();
    }
  }
}
