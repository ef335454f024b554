"""Recipes with ingredient lists, from a file through the shipped parser to the answers."""

import json

import pytest

from scenebase.flows.passages import recipe_of
from scenebase.flows.recipe import RecipeGraph
from scenebase.parsers import load_parser
from scenebase.schema import NotFound
from scenebase.training.flow import web
from scenebase.training.flow.notation import read_answer
from scenebase.training.flow.scores import step_scores
from tests.recipes.recipes import names, written
from tests.shared_data import DATA, needs_data

RECIPES = {
    "muffins": (
        ["2 cups flour", "2 tsp baking powder", "2 eggs", "1 cup milk", "1 cup blueberries"],
        [
            "Preheat the oven to 400°F.",
            "In a medium bowl, whisk the flour and baking powder.",
            "Beat the eggs in a large bowl.",
            "Whisk in the milk.",
            "Add the dry ingredients to the wet ingredients, then fold in the berries.",
            "Spoon the batter into a muffin tin and bake for 18-20 minutes.",
        ],
    ),
    "penne": (
        ["300 g penne", "2 tbsp butter, divided", "1 leek, sliced", "40 g Pecorino", "1 tsp salt"],
        [
            "Boil the pasta in a large pot for 10 minutes. Do not add the salt yet.",
            "While the pasta cooks, fry the leek in half of the butter in a skillet for 6 minutes.",
            "Drain the pasta and add it to the skillet with the remaining butter and the salt.",
            "Top with the cheese and bake for 5 minutes.",
        ],
    ),
    "tart": (
        ["For the crust:", "100 g butter", "200 g flour", "For the filling:", "3 pears"]
        + ["20 g butter", "1 cinnamon stick"],
        [
            "Make the Crust",
            "Rub the butter into the flour and press into a tart tin.",
            "Stew the pears with the butter and cinnamon in a saucepan.",
            "Remove and discard the cinnamon.",
            "Pour the filling into the tin.",
        ],
    ),
}


def saved(folder):
    entries = (
        {"identifier": name, "recipeIngredient": lines, "recipeInstructions": steps}
        for name, (lines, steps) in RECIPES.items()
    )
    return written(folder, *entries, name="mine.json")


@pytest.fixture(scope="module")
def asked(kitchen, tmp_path_factory):
    kitchen.load(saved(tmp_path_factory.mktemp("mine")))
    kitchen.predict("mine", run="read", parser="flow")
    return {name: kitchen.recipe(f"mine:{name}") for name in RECIPES}


def test_the_dish_has_each_line_once(asked):
    assert names(asked["penne"].contents().ingredients) == [
        "penne",
        "butter",
        "leek",
        "pecorino",
        "salt",
    ]
    assert [thing.line for thing in asked["tart"].contents().ingredients] == [2, 3, 5, 6, 7]


@pytest.mark.parametrize(
    ("name", "lines", "needs"),
    [
        ("muffins", [[], [1, 2], [3], [4], [5], []], [[], [], [], [3], [2, 4], [1, 5]]),
        ("penne", [[1], [2, 3], [2, 5], [4]], [[], [], [1, 2], [3]]),
        ("tart", [[], [2, 3], [5, 6, 7], [], []], [[], [], [], [3], [2, 4]]),
    ],
)
def test_steps_take_lines_and_need_steps(asked, name, lines, needs):
    steps = asked[name].steps()
    assert ([step.lines for step in steps], [step.needs for step in steps]) == (lines, needs)


def test_steps_that_overlap_save_time(asked):
    steps = asked["penne"].steps()
    assert [(step.start, step.duration) for step in steps] == [
        (0, 600),
        (0, 360),
        (600, None),
        (600, 300),
    ]
    assert asked["penne"].total_time() == 900


@pytest.mark.parametrize(
    ("name", "container", "step", "lines"),
    [
        ("muffins", "large bowl", 2, []),
        ("muffins", "large bowl", 3, [3]),
        ("muffins", "the large bowl", 4, [3, 4]),
        ("muffins", "large bowl", 5, [1, 2, 3, 4, 5]),
        ("muffins", "large bowl", 6, []),
        ("muffins", "medium bowl", 4, [1, 2]),
        ("muffins", "medium bowl", 5, []),
        ("muffins", "medium bowl", None, [1, 2]),
        ("penne", "skillet", 2, [2, 3]),
        ("penne", "pot", 2, [1]),
        ("penne", "skillet", 3, [1, 2, 3, 5]),
        ("tart", "saucepan", 4, [5, 6]),
    ],
)
def test_containers_keep_their_contents(asked, name, container, step, lines):
    assert [t.line for t in asked[name].contents(container, step=step).ingredients] == lines


def test_a_mixture_is_what_was_mixed(asked):
    assert [thing.line for thing in asked["muffins"].contents("batter").ingredients] == [
        1,
        2,
        3,
        4,
        5,
    ]


def test_a_slip_names_the_containers_and_steps(asked):
    with pytest.raises(NotFound, match="containers: medium bowl, large bowl, muffin tin"):
        asked["muffins"].contents("small bowl")
    with pytest.raises(NotFound, match="no step 9. It has 6"):
        asked["muffins"].contents("bowl", step=9)


def test_patterns_follow_a_line_into_the_steps(asked, kitchen):
    def found(pattern):
        return {match.key for match in kitchen.match(pattern, 50).matches} & {"mine:penne"}

    assert found("( penne , @into , ~drain )")
    assert not found("( penne , @into , ~fry )")
    assert not found("( ~person )")
    assert not found("( salt , @into , ~boil )")


def test_the_interfaces_agree(library, graphql, tmp_path):
    library.load(saved(tmp_path))
    recipe = library.recipe("mine:penne", parse=True)
    answer = graphql("""{ recipe(key: "mine:penne", parse: true) {
      totalTime steps { lines needs duration } ingredients { amount unit food steps }
      contents(name: "skillet", step: 2) { ingredients { name } }
      containers { tool { label } fillings { step ingredients { line } } }
    } }""")["recipe"]
    assert answer["totalTime"] == recipe.total_time()
    assert [step["lines"] for step in answer["steps"]] == [step.lines for step in recipe.steps()]
    butter = {"amount": 2, "unit": "tablespoon", "food": "butter", "steps": [2, 3]}
    assert answer["ingredients"][1] == butter
    assert answer["contents"]["ingredients"] == [{"name": "butter"}, {"name": "leek"}]
    assert answer["containers"][0] == {
        "tool": {"label": "large pot"},
        "fillings": [{"step": 1, "ingredients": [{"line": 1}]}, {"step": 3, "ingredients": []}],
    }


def test_the_command_line_agrees(cli, asked, tmp_path):
    cli("load", saved(tmp_path))

    def said(command, *options):
        return cli("recipe", command, "mine:penne", "--parse", *options)

    steps = json.loads(said("steps", "--json").stdout)
    assert [step["lines"] for step in steps] == [step.lines for step in asked["penne"].steps()]
    assert steps[0]["total_time"] == 900 and "Least total time: 15 min" in said("steps").stderr
    assert (
        "ingredients: butter, leek\n" in said("contents", "--node", "skillet", "--step", 2).stdout
    )
    assert "tablespoon" in said("ingredients").stdout and "large pot" in said("containers").stdout


def test_the_labelling_notation():
    steps = ["Fry the chopped leek in a pan.", "Add salt."]
    label, faults = read_answer("1 2P 3#2 5T\n6^d 7#1", steps, 2)
    assert not faults and label["entities"][2] == [0, 16, 20, "F"]
    assert label["edges"] == [[0, 4, "d"], [1, 0, "t"], [2, 1, "t"], [3, 0, "d"], [5, 4, "t"]]
    assert label["lines"] == [[2, 2], [5, 1]]
    assert len(read_answer("1 3#3 5Td4 5-6 x", steps, 2)[1]) == 4


@needs_data
def test_the_labels_fit_their_recipes_and_spare_the_dev_set():
    recipes, labels = web.web_recipes(DATA / web.WEB), web.read_labels()
    assert len(labels) >= 300
    assert {label.identifier for label in labels}.isdisjoint(web.dev_answers(DATA / web.WEB))
    for label in labels:
        lines, steps = recipe_of(recipes[label.identifier].texts)
        assert all(steps[step].content[a:b][-1].strip() for step, a, b, _ in label.entities)
        assert all(1 <= line <= len(lines) for _, line in label.lines)


@needs_data
def test_scores_on_some_dev_recipes():
    recipes, answers = web.web_recipes(DATA / web.WEB), web.dev_answers(DATA / web.WEB)
    documents = [recipes[identifier] for identifier in list(answers)[::2]]
    graphs = load_parser("flow").parse_documents(documents, web.DATASET)
    read = [
        RecipeGraph(document, graph) for document, (graph,) in zip(documents, graphs, strict=True)
    ]
    scores = step_scores([recipe.steps() for recipe in read], list(answers.values())[::2])
    assert scores["lines"] > 0.9 and scores["needs"] > 0.86
