"""A Neo4j of this test's own is killed and started again under a running service."""

import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import scenebase
from tests import processes

JARS = os.environ.get("SCENEBASE_TEST_NEO4J_HOME")
START = Path(__file__).parents[2] / "deploy" / "neo4j" / "start.sh"

STORE_TEXT = """mutation($document: String!) {
  storeText(document: $document, dataset: "notes", content: "kept") { key } }"""


@contextmanager
def neo4j(home, port):
    environment = os.environ | {"NEO4J_HEAP": "400m", "NEO4J_PAGE_CACHE": "50m"}
    command = [START, home, str(port)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Started." in line for line in server.stdout)
            yield server
        finally:
            server.kill()


@pytest.mark.skipif(not JARS and not os.environ.get("CI"), reason="needs Neo4j's jars")
def test_no_acknowledged_write_is_lost_and_the_service_recovers(tmp_path):
    (tmp_path / "lib").symlink_to(Path(JARS, "lib"))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, acknowledged, stop = f"bolt://127.0.0.1:{port}", [], threading.Event()

    def write(client):
        for number in range(5000):
            body = {"query": STORE_TEXT, "variables": {"document": f"note:{number}"}}
            if "errors" not in client.post("/graphql", json=body).json():
                acknowledged.append(f"note:{number}")
            if stop.is_set():
                return

    def wait_for_more_writes():
        wanted, deadline = len(acknowledged) + 5, time.monotonic() + 180
        while len(acknowledged) < wanted:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    with neo4j(tmp_path, port) as first, processes.serving("--store", url) as client:
        # Each failed request is logged, and a full pipe would stop the server.
        threading.Thread(target=client.process.stderr.read, daemon=True).start()
        writer = threading.Thread(target=write, args=[client], daemon=True)
        writer.start()
        wait_for_more_writes()
        first.kill()
        first.wait()
        assert client.get("/health/live").status_code == 200
        with neo4j(tmp_path, port):
            wait_for_more_writes()
            stop.set()
            writer.join()
            assert client.get("/health/ready").status_code == 200
            with scenebase.open(url) as library:
                documents = list(library.documents())
    assert set(acknowledged) <= {document.key for document in documents}
    assert all(len(document.texts) == 1 for document in documents)
