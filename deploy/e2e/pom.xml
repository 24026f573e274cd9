<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.redohub</groupId>
    <artifactId>redohub</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>redohub-e2e</artifactId>
  <description>Tests of the whole product: real processes, the seeded simulation, and the architecture.</description>

  <dependencies>
    <dependency>
      <groupId>io.redohub</groupId>
      <artifactId>redohub-hub</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.redohub</groupId>
      <artifactId>redohub-agent</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.redohub</groupId>
      <artifactId>redohub-demo</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.redohub</groupId>
      <artifactId>redohub-hub</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.redohub</groupId>
      <artifactId>redohub-agent</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
