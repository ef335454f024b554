import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenebase.flows.recipe import RecipeGraph
from scenebase.flows.validation import find_faults
from scenebase.schema import Document, Edge, Graph, Node, NotFound, Span, Text
from scenebase.schema.labels import FLOW_LABELS, FLOW_TAGS
from tests.recipes.recipes import KEY, names, recipe_graph, recipe_json, written


def test_the_dish_has_each_ingredient_and_tool_once(kitchen):
    dish = kitchen.recipe(KEY).contents()
    assert names(dish.ingredients) == ["onion", "tomatoes", "eggs", "salt", "olive oil", "parsley"]
    assert names(dish.tools) == ["board", "bowl", "fork", "pan", "plate"]


@pytest.mark.parametrize(
    ("box", "ingredients"),
    [
        ("bowl", ["eggs", "salt"]),
        ("pan", ["onion", "olive oil"]),
        ("full-pan", ["onion", "tomatoes", "olive oil"]),
        ("diced-onion", ["onion"]),
    ],
)
def test_what_is_in_a_box(kitchen, box, ingredients):
    assert names(kitchen.recipe(KEY).contents(box=box).ingredients) == ingredients


def test_parts_and_sets_are_not_new_ingredients(tmp_path):
    recipe = recipe_graph(
        tmp_path,
        [
            "[Split|Ac] the [egg|F].",
            "[Beat|Ac] the [yolk|F] and the [spices|F]: [mace|F], [dill|F].",
        ],
        "egg Targ split, split F-part-of yolk, yolk Targ beat, spices Targ beat,"
        "mace F-set spices, dill F-set spices",
    )
    assert names(recipe.contents("beat").ingredients) == ["egg", "mace", "dill"]


def test_a_pan_that_was_emptied_brings_no_food(tmp_path):
    recipe = recipe_graph(
        tmp_path,
        [
            "[Brown|Ac] [beef|F] in a [pan|T] and [rest|Ac].",
            "[Fry|Ac] [leeks|F] in the [pan|T|again].",
        ],
        "beef t brown, pan t-comp brown, brown t rest, brown t-eq again, again t-comp fry,"
        "leeks t fry",
    )
    fried = recipe.contents("fry")
    assert names(fried.ingredients) == ["leeks"]
    assert [(tool.name, tool.step) for tool in fried.tools] == [("pan", 1)]


def test_a_bowl_holds_nothing_that_is_added_after_it_is_emptied(tmp_path):
    recipe = recipe_graph(
        tmp_path,
        ["[Put|Ac] [oats|F] in a [bowl|T], [add|Ac] [milk|F], [tip|Ac] onto [pears|F]."],
        "oats t put, bowl d put, put d add, milk t add, add t tip, pears d tip",
    )
    assert names(recipe.contents("bowl").ingredients) == ["oats", "milk"]


def test_a_clause_of_timing_adds_no_food(tmp_path):
    recipe = recipe_graph(
        tmp_path,
        ["While the [rice|F] [steams|Af], [slice|Ac] the [leek|F]."],
        "rice a steams, steams v-tm slice, leek t slice",
    )
    assert names(recipe.contents("slice").ingredients) == ["leek"]


def test_an_ingredient_on_a_cycle_is_still_one(tmp_path):
    recipe = recipe_graph(
        tmp_path,
        ["Take an [onion|F] and [fry|Ac] it in [oil|F].", "[Serve|Ac]."],
        "onion t fry, oil f-comp fry, fry f-eq onion, fry t serve",
    )
    assert names(recipe.contents("serve").ingredients) == ["onion", "oil"]
    assert [event.node.name for event in recipe.history("onions")] == ["onion", "fry", "serve"]
    assert [(fault.kind, fault.nodes) for fault in find_faults(recipe)] == [("cycle", [0, 1])]


def test_history_has_actions_states_and_photos_in_order(kitchen):
    events = kitchen.recipe(KEY).history("onion")
    told = [event.node.name for event in events if event.kind in ("action", "state")]
    assert told == [
        "dice",
        "fry",
        "golden",
        "add",
        "simmer",
        "pour",
        "cook",
        "set",
        "sprinkle",
        "serve",
    ]
    shown = [(e.picture.step, box.id, box.state) for e in events for box in e.boxes if box.state]
    assert shown[:2] == [(1, "diced-onion", "done"), (3, "fried-onion", "done")]


def test_steps_that_wait_and_steps_that_do_not(kitchen):
    steps = kitchen.recipe(KEY).steps()
    assert [step.needs for step in steps] == [[], [], [1], [1, 3], [2, 4]]
    assert [step.alongside for step in steps] == [[2], [1, 3, 4], [2], [2], []]
    assert [step.stage for step in steps] == [1, 1, 2, 3, 4]


def test_the_check_lists_each_fault(tmp_path):
    recipe = recipe_graph(
        tmp_path,
        ["[Melt|Ac] [butter|F] for [a minute|D|minute].", "[Wait|X] by the [stove|T]."],
        "butter t melt, butter d melt, minute t-eq melt, wait zz melt",
        boxes=[{"id": "b", "step": 2, "x": 0, "y": 0, "width": 5, "height": 5}],
        links=[{"box": "b", "node": "butter", "event": "Ac_ed"}],
    )
    assert {(fault.kind, *fault.nodes) for fault in find_faults(recipe)} == {
        ("tag", 3),
        ("arc repeated", 1, 0),
        ("arc ends", 2, 0),
        ("arc label", 3, 0),
        ("root", 0, 4),
        ("unconnected", 4),
        ("box", 1),
        ("event", 1),
    }


def test_the_example_is_faultless(kitchen):
    assert list(kitchen.faults(KEY).values()) == [[], []]


def test_frequencies_count_each_recipe_once(kitchen):
    counts = kitchen.frequencies("example")
    assert (counts.graphs, dict(counts.tags)["Ac"], dict(counts.arcs)["t-eq"]) == (1, 11, 1)
    fried = [pair for pair in counts.pairs if pair[0] == "fry"]
    assert fried == [("fry", "olive oil", 1), ("fry", "onion", 1)]
    assert ("chop", "tomato", 1) in counts.pairs


def test_flow_patterns_respect_order(kitchen, tmp_path):
    steps = ["[Simmer|Ac] the [onions|F], [drain|Ac], then have them [fried|Ac]."]
    other = recipe_json(steps, "onions t simmer, simmer t drain, drain t fried", "boiled")
    kitchen.load(written(tmp_path, other), dataset="other")

    def found(first, then):
        pattern = f"( ~onion , @into , ~{first} ) , ( ~{first} , @into , ~{then} )"
        return {match.key for match in kitchen.match(pattern, 50).matches}

    assert found("fry", "simmer") == {KEY}
    assert found("simmer", "fry") == {"recipe:boiled"}


def test_a_slip_says_what_there_is(kitchen):
    with pytest.raises(NotFound, match="Its ingredients: onion, tomatoes"):
        kitchen.recipe(KEY).history("leek")
    with pytest.raises(NotFound, match="linked boxes: .*bowl"):
        kitchen.recipe(KEY).contents(box="jug")
    with pytest.raises(NotFound, match="example by first"):
        kitchen.recipe(KEY, annotator="third")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.sampled_from([*FLOW_TAGS, "F", "F", "T", None]), min_size=8, max_size=8),
    st.lists(st.tuples(st.integers(0, 7), st.sampled_from([*FLOW_LABELS, "s"]), st.integers(0, 7))),
)
def test_any_graph_gets_consistent_answers(tags, arcs):
    texts = [Text("ab", str(step), "d", "step", step=step) for step in range(1, 5)]
    nodes = [
        Node(
            ["bowl" if tag == "T" else f"n{at}"],
            tag=tag,
            spans=[Span(at % 2, at % 2 + 1, texts[at // 2].ref)],
        )
        for at, tag in enumerate(tags)
    ]
    graph = Graph(nodes, [Edge(*arc) for arc in arcs], "flow")
    recipe = RecipeGraph(Document("recipe:any", texts=texts), graph)
    whole = nx.DiGraph([(first, second) for first, _, second in arcs])
    whole.add_nodes_from(range(8))
    order = recipe.flow.in_flow_order(range(8))
    for node, heads in enumerate(recipe.flow.onward):
        for head in heads:
            assert order.index(node) < order.index(head) or node in recipe.flow.downstream([head])
    for vessel in recipe.containers():
        for filling in vessel.fillings:
            held = recipe.contents(vessel.tool.index, step=filling.step).ingredients
            assert held == filling.ingredients
    has_cycle = any(fault.kind == "cycle" for fault in find_faults(recipe))
    assert has_cycle != nx.is_directed_acyclic_graph(whole)
    for food in recipe.contents().ingredients:
        told = {event.node.index for event in recipe.history(food.index)}
        for action in (at for at, tag in enumerate(tags) if tag == "Ac"):
            assert (action in told) == (food in recipe.contents(action).ingredients)
    steps = {step.number: step for step in recipe.steps()}
    for step in steps.values():
        assert all(step.number in steps[other].alongside for other in step.alongside)
        assert not set(step.needs) & set(step.alongside)
