#!/usr/bin/env bash
# Runs Neo4j Community on loopback, in the foreground, without Docker. Needs Java 17 or 21 and Maven.
#
#   NEO4J_PASSWORD=... deploy/neo4j/start.sh FOLDER [BOLT_PORT]
#
# FOLDER keeps the server's jars and data. The password is set at the first start.
set -euo pipefail

: "${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of at least 8 characters}"
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?name a folder for the server}/conf"
NEO4J_HOME=$(cd "$1" && pwd)
export NEO4J_HOME
port=${2:-7687}

if ! cmp -s "$here/pom.xml" "$NEO4J_HOME/lib/pom.xml"; then
  echo "Fetching Neo4j with Maven" >&2
  rm -f "$NEO4J_HOME"/lib/*.jar
  mvn --quiet --batch-mode --file "$here/pom.xml" dependency:copy-dependencies \
    -DincludeScope=runtime -DoutputDirectory="$NEO4J_HOME/lib"
  cp "$here/pom.xml" "$NEO4J_HOME/lib/pom.xml"
fi

cat > "$NEO4J_HOME/conf/neo4j.conf" <<CONF
server.default_listen_address=127.0.0.1
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:$port
server.bolt.advertised_address=127.0.0.1:$port
server.http.enabled=false
server.memory.pagecache.size=${NEO4J_PAGE_CACHE:-1g}
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
db.tx_log.rotation.retention_policy=keep_none
CONF

java=(java "-Xmx${NEO4J_HEAP:-2g}" -XX:+UseParallelGC -cp "$NEO4J_HOME/lib/*")
for package in java.nio java.io sun.nio.ch; do
  java+=("--add-opens=java.base/$package=ALL-UNNAMED")
done

if [ ! -d "$NEO4J_HOME/data/databases/system" ]; then
  "${java[@]}" org.neo4j.cli.AdminTool dbms set-initial-password -- "$NEO4J_PASSWORD"
fi
exec "${java[@]}" org.neo4j.server.CommunityEntryPoint \
  --home-dir="$NEO4J_HOME" --config-dir="$NEO4J_HOME/conf" --console-mode
