/**
 * Makes a Spring Boot application an executor. {@link belfry.spring.BelfryJob} marks its handlers,
 * and {@link belfry.spring.BelfryProperties} has its settings.
 */
package belfry.spring;
