<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>belfry</groupId>
  <artifactId>belfry-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>Belfry's SDK for Java. It is built with JDK 17 or later, and runs on Java 8.</description>

  <modules>
    <module>belfry-executor</module>
    <module>belfry-spring-boot-starter</module>
    <module>belfry-elasticjob</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <maven.compiler.release>8</maven.compiler.release>
    <maven.compiler.parameters>true</maven.compiler.parameters>
    <module.name>belfry.tests</module.name>
    <junit.version>5.12.2</junit.version>
    <!-- Tests are too short for the optimising compiler to pay off. -->
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>

    <!-- What the SDK is compiled against. Users bring their own versions. -->
    <slf4j.version>1.7.36</slf4j.version>
    <logback.version>1.2.13</logback.version>
    <log4j.version>2.17.2</log4j.version>
    <boot2.version>2.7.18</boot2.version>
    <boot3.version>3.5.16</boot3.version>
    <boot4.version>4.0.11</boot4.version>
    <xxl-job.version>2.4.2</xxl-job.version>
    <elasticjob.version>3.0.4</elasticjob.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>${junit.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.3</version>
        <configuration>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <properties>
            <configurationParameters>junit.jupiter.execution.timeout.default = 3m</configurationParameters>
          </properties>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
          <archive>
            <manifest>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
            <manifestEntries>
              <Automatic-Module-Name>${module.name}</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.3.1</version>
        <executions>
          <execution>
            <goals>
              <goal>jar-no-fork</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.1.4</version>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>2.46.1</version>
        <inherited>false</inherited>
        <configuration>
          <java>
            <includes>
              <include>**/src/**/*.java</include>
            </includes>
            <googleJavaFormat>
              <version>1.28.0</version>
            </googleJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Adds the tests that need a node, whose program $BELFRY_TEST_BINARY names. -->
      <id>all</id>
      <modules>
        <module>tests/conformance</module>
        <module>tests/node</module>
        <module>tests/plain</module>
        <module>tests/spring</module>
      </modules>
    </profile>
    <profile>
      <id>lint</id>
      <build>
        <!-- A folder of its own, or classes that are up to date would go unchecked. -->
        <directory>target/lint</directory>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>true</failOnWarning>
              <compilerArgs>
                <arg>-Xlint:all,-options,-processing,-classfile,-path</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-Xplugin:ErrorProne</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
