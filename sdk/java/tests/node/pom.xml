<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>belfry</groupId>
    <artifactId>belfry-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../..</relativePath>
  </parent>
  <artifactId>belfry-test-node</artifactId>
  <description>Starts a real node for tests</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>belfry</groupId>
      <artifactId>belfry-executor</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
