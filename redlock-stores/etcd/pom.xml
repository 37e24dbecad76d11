<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.redlock</groupId>
    <artifactId>redlock-stores</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>

  <artifactId>redlock-store-etcd</artifactId>
  <description>Locks in etcd, on jetcd</description>

  <dependencies>
    <dependency>
      <groupId>dev.redlock</groupId>
      <artifactId>redlock-store-common</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.etcd</groupId>
      <artifactId>jetcd-core</artifactId>
      <version>0.8.7</version>
      <!-- etcd speaks no HTTP/3, and these would put parts of Netty 4.2 beside Boot 3.5's Netty 4.1. -->
      <exclusions>
        <exclusion>
          <groupId>io.netty</groupId>
          <artifactId>netty-codec-classes-quic</artifactId>
        </exclusion>
        <exclusion>
          <groupId>io.netty</groupId>
          <artifactId>netty-codec-http3</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
