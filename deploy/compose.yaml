# scenebase and Neo4j; see docs/deployment.md. No password or token has a default.
name: scenebase

services:
  neo4j:
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it to a password of at least 8 characters}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 1g
    ports:
      - 127.0.0.1:7687:7687
      - 127.0.0.1:7474:7474
    volumes:
      - neo4j:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://localhost:7474"]
      interval: 10s
      retries: 12
    restart: unless-stopped

  scenebase:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      SCENEBASE_STORE: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set it to a password of at least 8 characters}
      # Without either token the service refuses to start.
      SCENEBASE_WRITE_TOKEN: ${SCENEBASE_WRITE_TOKEN:-}
      SCENEBASE_READ_TOKEN: ${SCENEBASE_READ_TOKEN:-}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - cache:/cache
      - work:/data
      - ${SCENEBASE_FILES:-../examples}:/files:ro
    stop_grace_period: 45s
    restart: unless-stopped

volumes:
  neo4j:
  cache:
  work:
