<!-- Names the Neo4j server that start.sh fetches. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>scenebase</groupId>
  <artifactId>neo4j-server</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <version>5.26.30</version>
    </dependency>
  </dependencies>
</project>
