package belfry.internal.log;

import org.slf4j.LoggerFactory;

/** Finds out what stands behind SLF4J, which an application need not have. */
final class Backend {
  private Backend() {}

  /** The class name of SLF4J's logger factory. Empty without SLF4J, or if that discards all. */
  static String factoryName() {
    try {
      Object factory = LoggerFactory.getILoggerFactory();
      String name = factory.getClass().getName();
      return name.endsWith(".NOPLoggerFactory") ? "" : name;
    } catch (NoClassDefFoundError e) {
      return "";
    }
  }
}
