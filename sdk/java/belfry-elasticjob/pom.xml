<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>belfry</groupId>
    <artifactId>belfry-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>belfry-elasticjob</artifactId>
  <description>Runs ElasticJob's job classes and listeners on Belfry</description>

  <properties>
    <module.name>belfry.elasticjob</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>belfry</groupId>
      <artifactId>belfry-executor</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- The rest is the application's own, in its own versions. -->
    <dependency>
      <groupId>belfry</groupId>
      <artifactId>belfry-spring-boot-starter</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-autoconfigure</artifactId>
      <version>${boot2.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.shardingsphere.elasticjob</groupId>
      <artifactId>elasticjob-simple-executor</artifactId>
      <version>${elasticjob.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.shardingsphere.elasticjob</groupId>
      <artifactId>elasticjob-dataflow-executor</artifactId>
      <version>${elasticjob.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.shardingsphere.elasticjob</groupId>
      <artifactId>elasticjob-lite-core</artifactId>
      <version>${elasticjob.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
