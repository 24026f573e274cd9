<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.redohub</groupId>
    <artifactId>redohub</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>redohub-demo</artifactId>
  <description>`redohub demo`: a simulated Oracle, a hub and three PostgreSQL sites on one machine.</description>

  <dependencies>
    <dependency>
      <groupId>io.redohub</groupId>
      <artifactId>redohub-proto</artifactId>
    </dependency>
    <dependency>
      <groupId>io.redohub</groupId>
      <artifactId>redohub-testkit</artifactId>
    </dependency>
  </dependencies>
</project>
