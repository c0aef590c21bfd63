<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>belfry</groupId>
    <artifactId>belfry-test-spring</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>belfry-test-boot4</artifactId>
  <description>Spring Boot 4 with Logback 1.5</description>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <boot.version>${boot4.version}</boot.version>
    <xxl-job.version>3.3.2</xxl-job.version>
  </properties>
</project>
