import json

import pytest

import scenebase
from scenebase import loaders
from scenebase.schema import InputError

PAGE = {
    "@context": "https://schema.org",
    "@graph": [
        {"@type": "WebSite", "name": "A site"},
        {
            "@type": ["Recipe", "Article"],
            "name": "Leeks &amp; butter",
            "author": {"@type": "Organization", "name": "A kitchen"},
            "recipeIngredient": ["2 leeks", "25 g butter"],
            "recipeInstructions": [
                {
                    "@type": "HowToSection",
                    "name": "Prepare",
                    "itemListElement": [
                        {"@type": "HowToStep", "position": 2, "text": "Melt the <b>butter</b>."},
                        {"@type": "HowToStep", "position": 1, "text": "Slice the leeks."},
                    ],
                },
                {
                    "@type": "HowToStep",
                    "image": [{"url": "https://example.org/3.jpg"}],
                    "itemListElement": [
                        {"@type": "HowToDirection", "text": "Add the leeks."},
                        {"@type": "HowToDirection", "text": "Fry until soft."},
                    ],
                },
            ],
        },
    ],
}


def read(folder, value):
    (folder / "saved.json").write_text(json.dumps(value, indent=1), encoding="utf-8-sig")
    return list(loaders.read([folder / "saved.json"]))


def test_a_page_with_sections_and_markup(tmp_path):
    (recipe,) = read(tmp_path, PAGE)
    assert (recipe.key, recipe.kind) == ("saved:leeks-butter", "recipe")
    assert recipe.fields == {"title": "Leeks & butter", "author": "A kitchen"}
    assert [(text.kind, text.step, text.content) for text in recipe.texts[1:]] == [
        ("ingredient", None, "2 leeks"),
        ("ingredient", None, "25 g butter"),
        ("step", 1, "Slice the leeks."),
        ("step", 2, "Melt the butter."),
        ("step", 3, "Add the leeks. Fry until soft."),
    ]
    assert [(p.step, p.url) for p in recipe.pictures] == [(3, "https://example.org/3.jpg")]


@pytest.mark.parametrize(
    "steps", ["Boil.\r\nStir.", ["Boil.", "Stir."], "<p>Boil.</p><p>Stir.</p>"]
)
def test_plainer_instructions(tmp_path, steps):
    (recipe,) = read(tmp_path, [{"recipeInstructions": steps, "inLanguage": "en-GB"}])
    assert [(text.content, text.language) for text in recipe.texts] == [
        ("Boil.", "en"),
        ("Stir.", "en"),
    ]


def test_two_recipes_of_one_name_do_not_overwrite_each_other(tmp_path):
    with pytest.raises(InputError, match="two recipes are called 'tea'"):
        read(tmp_path, [{"name": "Tea", "recipeInstructions": verb} for verb in ("Boil.", "Brew.")])


def test_pasted_json_is_parsed_as_a_recipe():
    graph = scenebase.parse(json.dumps(PAGE), parser="flow")
    assert {"slice", "melt", "fry"} <= {node.name for node in graph.nodes if node.tag == "Ac"}
    assert not any("howto" in node.name for node in graph.nodes)


def contents(recipe, kind):
    return [text.content for text in recipe.texts if text.kind == kind]


def test_a_repeated_line_is_kept(tmp_path):
    lines = ["1 egg", "80 g sugar", "1 egg"]
    (recipe,) = read(tmp_path, {"recipeIngredient": lines, "recipeInstructions": "Whisk."})
    assert contents(recipe, "ingredient") == lines
    assert len({text.id for text in recipe.texts}) == 4


@pytest.mark.parametrize("outer", [["1 loaf"], ["1 loaf", "2 figs"]])
def test_a_recipe_inside_another(tmp_path, outer):
    jam = {"@type": "Recipe", "recipeIngredient": ["2 figs"], "recipeInstructions": "Stew figs."}
    steps = [{"@type": "HowToSection", "itemListElement": [jam]}, "Spread on the bread."]
    (recipe,) = read(tmp_path, {"recipeIngredient": outer, "recipeInstructions": steps})
    assert contents(recipe, "ingredient") == ["1 loaf", "2 figs"]
    assert contents(recipe, "step") == ["Stew figs.", "Spread on the bread."]


def test_references_are_followed_once(tmp_path):
    nodes = [
        {"@id": "#kitchen", "@type": "Organization", "name": "A kitchen"},
        {"@id": "#photo", "@type": "ImageObject", "url": "https://example.org/tea.jpg"},
        {"@id": "#brew", "itemListElement": ["Brew.", {"@id": "#brew"}]},
        {
            "@type": "Recipe",
            "author": [{"@id": "#kitchen"}, {"@id": "#nowhere"}],
            "keywords": {"@id": "#nowhere"},
            "image": {"@id": "#photo"},
            "recipeInstructions": [{"@id": "#brew"}],
        },
    ]
    for page in (nodes, {"@graph": nodes}):
        (recipe,) = read(tmp_path, page)
        assert (recipe.fields, contents(recipe, "step")) == ({"author": "A kitchen"}, ["Brew."])
        assert [picture.url for picture in recipe.pictures] == ["https://example.org/tea.jpg"]


@pytest.mark.parametrize(
    ("given", "steps"),
    [
        ("1. Soak.2. Add 1.5 l water. 3) Boil.", ["Soak.", "Add 1.5 l water.", "Boil."]),
        ([{"text": "Step 1 Soak Step 2: Boil"}], ["Soak", "Boil"]),
        ("Heat to gas mark 1. Then turn it to 2. Bake.", None),
        (
            "&lt;p&gt;Saut&amp;#233;.&lt;/p&gt;&lt;p&gt;Salt &amp;amp; go&lt;/p&gt;",
            ["Sauté.", "Salt & go"],
        ),
        ("Keep it < 60 C, salt&pepper.", None),
    ],
)
def test_steps_in_one_string(tmp_path, given, steps):
    (recipe,) = read(tmp_path, {"recipeInstructions": given})
    assert contents(recipe, "step") == (steps or [given])


def test_raw_line_breaks_and_tabs(tmp_path):
    page = '{"@type": "Recipe",\n"recipeInstructions": "Slice\tthe leeks.\r\nFry them."}'
    (tmp_path / "page.json").write_text(page)
    (recipe,) = loaders.read([tmp_path / "page.json"])
    assert contents(recipe, "step") == ["Slice the leeks.", "Fry them."]
    assert scenebase.parse(page, parser="flow").nodes


@pytest.mark.parametrize(
    ("step", "declared", "language"),
    [
        ("Zwiebeln schälen und fein hacken.", None, "de"),
        ("Picar la cebolla.", "en-US", "es"),
        ("把洋葱切碎。", None, "zh"),
        ("Mix.", "sv-SE", "sv"),
        ("Grill halloumi, slice avocado.", None, "en"),
    ],
)
def test_languages(tmp_path, step, declared, language):
    page = [{"@type": "WebPage", "inLanguage": declared}, {"recipeInstructions": step}]
    (recipe,) = read(tmp_path, {"@graph": page})
    assert recipe.texts[0].language == language
