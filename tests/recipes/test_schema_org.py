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
