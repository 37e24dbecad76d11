<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.redlock</groupId>
    <artifactId>redlock-parent</artifactId>
    <version>0.2.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>redlock-simulation</artifactId>
  <description>The shipped client and Lua on virtual time, under seeded faults. Not published.</description>

  <properties>
    <maven.deploy.skip>true</maven.deploy.skip>
    <!-- These tests only compute, so the optimizing compiler pays. -->
    <argLine>-XX:+UseSerialGC -XX:-DontCompileHugeMethods</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.redlock</groupId>
      <artifactId>redlock-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.luaj</groupId>
      <artifactId>luaj-jse</artifactId>
      <version>3.0.1</version>
    </dependency>
    <dependency>
      <!-- Lets LuaJ compile the scripts to bytecode. -->
      <groupId>org.apache.bcel</groupId>
      <artifactId>bcel</artifactId>
      <version>6.14.0</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
    </dependency>

    <dependency>
      <groupId>dev.redlock</groupId>
      <artifactId>redlock-testbed</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
