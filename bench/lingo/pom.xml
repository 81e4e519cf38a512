<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>espalier</groupId>
  <artifactId>lingo-baseline</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.carrot2</groupId>
      <artifactId>carrot2-core</artifactId>
      <version>4.5.1</version>
    </dependency>
  </dependencies>
</project>
