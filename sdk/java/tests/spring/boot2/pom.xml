<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>belfry</groupId>
    <artifactId>belfry-test-spring</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>belfry-test-boot2</artifactId>
  <description>Spring Boot 2.7 with Logback 1.2</description>

  <properties>
    <xxl-job.version>2.3.1</xxl-job.version>
    <elasticjob.version>3.0.1</elasticjob.version>
  </properties>
</project>
