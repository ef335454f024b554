import json

from tests.recipes.recipes import EXAMPLE, KEY


def test_graphql(library, graphql):
    library.load(EXAMPLE)
    query = """query ($key: String!) {
      recipe(key: $key, annotator: "second") {
        graph { author }
        contents(box: "bowl") { ingredients { name } tools { name } indexes }
        history(name: "eggs") { kind step node { name } boxes { state } picture { width } }
        steps { number needs }
        faults { kind }
      }
      flowFrequencies(first: 1) { tags { label count } pairs { action ingredient } }
      agreement(document: $key) {
        nodeIou confusion { first second count } byDocument { document boxPairs }
      }
    }"""
    data = graphql(query, {"key": KEY})
    recipe = data["recipe"]
    assert (recipe["graph"], recipe["faults"]) == ({"author": "second"}, [])
    assert recipe["contents"]["ingredients"] == [{"name": "eggs"}, {"name": "salt"}]
    assert recipe["history"][2] == {
        "kind": "action",
        "step": 2,
        "node": {"name": "beat"},
        "boxes": [{"state": "doing"}],
        "picture": {"width": 640},
    }
    assert recipe["steps"][4] == {"number": 5, "needs": [2, 4]}
    assert data["flowFrequencies"]["tags"][0]["label"] == "F"
    assert data["agreement"]["byDocument"] == [{"document": KEY, "boxPairs": 10}]
    assert {"first": "doing", "second": "done", "count": 1} in data["agreement"]["confusion"]
    refused = graphql(
        f'{{ recipe(key: "{KEY}") {{ contents(index: 99) {{ indexes }} }} }}', errors=True
    )
    assert "no node 99" in refused[0]


def test_command_line(cli):
    cli("load", EXAMPLE, "--dataset", "example")
    assert "eggs, salt" in cli("recipe", "contents", "tomato-omelette", "--box", "bowl").stdout
    assert "fried-onion done" in cli("recipe", "history", KEY, "onion").stdout
    assert json.loads(cli("recipe", "steps", KEY, "--json").stdout)[1]["alongside"] == [1, 3, 4]
    assert "Faults: 0" in cli("recipe", "check").stderr
    assert len(json.loads(cli("recipe", "frequencies", "-k", 3, "--json").stdout)["pairs"]) == 3
    printed = cli("agreement", "--dataset", "example", "--keep", "agreed", "--iou", 0.6)
    assert "0.714" in printed.stdout and "Kept 18 links" in printed.stderr
    assert "no document" in cli("recipe", "steps", "soup", fails=True).stderr
