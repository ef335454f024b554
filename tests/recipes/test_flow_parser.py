import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scenebase
from scenebase.flows.passages import pasted_recipe
from scenebase.parsers.flow.decoding import Arc, rooted_arcs
from scenebase.schema import ScenebaseError
from tests.recipes.recipes import names
from tests.shared_data import DATA, needs_data

STEPS = [
    "Chop the onion and fry it in butter for 5 minutes.",
    "Whisk the eggs and the milk in a bowl.",
    "Pour the egg mixture over the onion, and bake until golden.",
]
LISTED = ["1 onion", "25g butter", "3 eggs", "100 ml milk"]


def parse(text):
    return scenebase.parse(text, parser="flow")


def assert_one_dish(size, arcs):
    graph = nx.DiGraph(arcs)
    graph.add_nodes_from(range(size))
    assert nx.is_directed_acyclic_graph(graph)
    (root,) = (node for node, heads in graph.out_degree if not heads)
    return root


def root_of(graph):
    arcs = [(edge.subject, edge.object) for edge in graph.edges]
    return graph.nodes[assert_one_dish(len(graph.nodes), arcs)]


def test_pasted_text_gets_entities_and_arcs_across_sentences():
    text = "Baked eggs\n\nIngredients\n" + "\n".join([*LISTED, "Method", *STEPS])
    graph = parse(text)
    assert all(text[n.spans[0].start : n.spans[0].end] == n.names[0] for n in graph.nodes)
    tagged = {(node.name, node.tag) for node in graph.nodes}
    assert {("chop", "Ac"), ("bowl", "T"), ("5 minutes", "D"), ("golden", "Sf")} <= tagged
    arcs = {(graph.nodes[e.subject].name, e.label, graph.nodes[e.object].name) for e in graph.edges}
    assert {
        ("onion", "t", "chop"),
        ("whisk", "f-eq", "egg mixture"),
        ("milk", "f-eq", "milk"),
    } <= arcs
    assert root_of(graph).name == "bake"


@pytest.mark.parametrize(
    "lines",
    [
        [
            "Baked eggs",
            "Serves 2",
            "INGREDIENTS:",
            *LISTED,
            "Directions:",
            *STEPS,
            "Notes",
            "Keeps.",
        ],
        ["## Ingredients", *(f"- {each}" for each in LISTED), "## Method"]
        + [f"{number}. {step}" for number, step in enumerate(STEPS, 1)],
        ["Baked eggs", "", *LISTED, "", *(f"Step 1: {step}" for step in STEPS)],
        ["Ingredients (for 2)", "For the eggs:", *LISTED, *STEPS],
    ],
)
def test_layouts_of_pasted_recipes(lines):
    recipe = pasted_recipe("\r\n".join(lines))
    assert [line.content for line in recipe.ingredients] == LISTED
    assert [step.content for step in recipe.steps] == STEPS


def test_a_long_recipe_is_read_to_the_end():
    text = "\n".join([*STEPS * 25, "Sprinkle with paprika and serve."])
    graph = parse(text)
    assert len(graph.nodes) > 300
    assert "paprika" in [node.name for node in graph.nodes[-3:]]
    assert root_of(graph).name == "serve"


def test_a_graph_does_not_depend_on_its_neighbours():
    assert parse(["", *STEPS])[1:] == list(map(parse, STEPS))
    assert parse(" \n").nodes == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("玉ねぎをみじん切りにして、フライパンで炒める。", "is in Japanese"),
        ("Hacher l'oignon et le faire revenir dans une poêle.", "another language"),
        ("Нарежьте лук и обжарьте его.", "another language"),
        (
            "Pilko sipuli ja kuullota voissa kunnes pehmenee, lisää sitten kerma.",
            "another language",
        ),
        ("Stir. " * 40_000, "past the limit"),
    ],
    ids=["ja", "fr", "ru", "fi", "long"],
)
def test_what_the_model_cannot_read_is_refused(text, message):
    with pytest.raises(ScenebaseError, match=message):
        parse(text)


def test_terse_english_is_read():
    assert parse("Chop onions, slice leeks, melt butter, fry gently, season, simmer.").edges


def test_rows_are_predicted_and_then_asked(kitchen, tmp_path, capsys):
    rows = [f'eggs,step,{number},"{step}"' for number, step in enumerate(STEPS, 1)][::-1]
    rows += [f"eggs,ingredient,,{line}" for line in LISTED] + ["soupe,step,1,玉ねぎを切る。"]
    (tmp_path / "mine.csv").write_text("\n".join(["id,kind,step,text", *rows]), encoding="utf-8")
    kitchen.load(tmp_path / "mine.csv")
    kitchen.predict("mine", run="read", parser="flow")
    assert "mine:soupe is in Japanese" in capsys.readouterr().err
    recipe = kitchen.recipe("mine:eggs")
    assert names(recipe.contents().ingredients) == ["onion", "butter", "eggs", "milk"]
    assert names(recipe.contents("bowl").ingredients) == ["eggs", "milk"]
    assert [step.needs for step in recipe.steps()] == [[], [], [1, 2]]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.integers(0, 5), st.integers(0, 5))))
def test_any_chances_decode_to_one_dish(scored):
    candidates = [Arc(*each, "t") for each in [*scored, *((0, 0, at, at) for at in range(6))]]
    arcs = [(arc.dependent, arc.head) for arc in rooted_arcs(["F", "Ac"] * 3, candidates)]
    assert_one_dish(6, arcs)
    assert len(set(arcs)) == len(arcs)


def test_an_entity_may_have_two_heads():
    likely = [(0, 1), (0, 2), (1, 2), (2, 2), (2, 0)]
    arcs = rooted_arcs(["F", "Ac", "Ac"], [Arc(0.6, 0.9, *ends, "t") for ends in likely])
    assert [(arc.dependent, arc.head) for arc in arcs] == likely[:3]


@needs_data
def test_scores_on_the_dev_recipes(kitchen):
    kitchen.load(DATA / "recipes/english-flow-graphs/dev.conllu", dataset="dev")
    kitchen.predict("dev", run="dev-run", parser="flow")
    figures = kitchen.score("dev-run").figures
    assert figures["entity_f1"] > 0.87 and figures["edge_f1"] > 0.68
    for graph in kitchen.graphs(run="dev-run"):
        assert root_of(graph).tag
