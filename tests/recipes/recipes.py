"""Recipes for tests, written as steps with `[words|tag|id]` marks and arcs as `from label to`."""

import json
import re
from pathlib import Path

from scenebase import loaders
from scenebase.flows.recipe import RecipeGraph

EXAMPLE = Path(__file__).parents[2] / "examples" / "recipe"
KEY = "recipe:tomato-omelette"

_MARK = re.compile(r"\[([^|]*)\|([^|\]]*)(?:\|([^\]]*))?\]")


def recipe_json(steps, arcs="", id="test", **more):
    nodes, plain = [], []
    for number, step in enumerate(steps, 1):
        while mark := _MARK.search(step):
            place = {"step": number, "start": mark.start(), "end": mark.start() + len(mark[1])}
            nodes.append({"id": mark[3] or mark[1].lower(), "tag": mark[2], **place})
            step = step[: mark.start()] + mark[1] + step[mark.end() :]
        plain.append(step)
    ends = [arc.split() for arc in arcs.split(",") if arc]
    listed = [dict(zip(("from", "label", "to"), each, strict=True)) for each in ends]
    return {"id": id, "steps": plain, "nodes": nodes, "arcs": listed, **more}


def written(folder, *recipes, name="recipes.json"):
    (folder / name).write_text(json.dumps(recipes), encoding="utf-8")
    return folder / name


def recipe_graph(folder, steps, arcs, **more):
    (document,) = loaders.read([written(folder, recipe_json(steps, arcs, **more))])
    return RecipeGraph(document, document.graphs[0])


def names(things):
    return [thing.name for thing in things]
