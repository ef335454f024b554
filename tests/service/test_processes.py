"""Real servers on loopback."""

import json
import os

from tests import processes
from tests.engines import fresh_store, needs_neo4j
from tests.processes import ask, serving
from tests.samples import EXAMPLES, write_scene_graphs

SEARCH = '{ search(text: "a purple zebra", first: 1) { nodes { document { key } } } }'


def test_commands_work_while_a_server_owns_the_store(tmp_path):
    store = ["--store", tmp_path / "store"]
    graphs = write_scene_graphs(tmp_path / "graphs.json", 500)
    with serving(EXAMPLES / "captions.csv", *store, "--log-requests") as client:
        for command in [
            ["load", graphs],
            ["predict", "--dataset", "captions", "--run", "r"],
            ["backup", tmp_path / "all.jsonl"],
        ]:
            result = processes.run(*command, *store)
            assert result.returncode == 0, result.stderr
        assert ask(client, '{ info { graphs } parse(text: "secret") { notation } }')["info"] == {
            "graphs": 524
        }

        client.process.terminate()
        log = client.process.stderr.read()
        assert client.process.wait() == 0
    assert [json.loads(line)["route"] for line in log.splitlines()] == ["/graphql"]
    assert "secret" not in log
    assert json.loads(processes.run("info", "--json", *store).stdout)["graphs"] == 524


def test_off_loopback_the_server_needs_a_token(tmp_path):
    environment = {name: value for name, value in os.environ.items() if "_TOKEN" not in name}
    result = processes.run("serve", "--host", "0.0.0.0", "--store", tmp_path, env=environment)
    assert result.returncode == 1 and "SCENEBASE_WRITE_TOKEN" in result.stderr


@needs_neo4j
def test_a_write_through_one_replica_shows_in_the_other():
    with (
        fresh_store("neo4j", None) as url,
        serving(EXAMPLES, "--store", url) as one,
        serving("--store", url) as other,
    ):
        found = [{"document": {"key": "zoo:1"}}]
        assert ask(other, SEARCH)["search"]["nodes"] != found
        ask(
            one,
            'mutation { storeGraph(document: "zoo:1", source: "zoo", '
            'notation: "( zebra , is , purple )") { key } }',
        )
        assert ask(other, '{ nodes(name: "zebra") { totalCount } }')["nodes"] == {"totalCount": 1}
        assert ask(other, SEARCH)["search"]["nodes"] == found
