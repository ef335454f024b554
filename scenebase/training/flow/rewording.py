"""More examples for the linker: few recipes say "the dry ingredients" or "the pasta", but many
name the foods for which such words would stand."""

import random
from dataclasses import replace
from itertools import groupby

from scenebase.parsers.flow.kinds import meaning_of
from scenebase.parsers.flow.matching import terms
from scenebase.parsers.flow.words import Entity, Words
from scenebase.training.flow.examples import Example

_GROUPS = {
    "dry": "dry ingredients",
    "wet": "wet ingredients",
    "spice": "spices",
    "seasoning": "seasonings",
    "herb": "herbs",
    "vegetable": "vegetables",
}
_GENERAL = ("pasta", "noodles", "cheese", "meat", "fish", "nuts", "fruit", "berries", "lettuce")
_PARTS = ("sauce", "dressing", "marinade", "filling", "topping", "glaze", "salad")
_REWORDED = 0.5


def reworded(example: Example, rng: random.Random) -> Example:
    """The recipe with some foods, and some runs of foods, called by more general words."""
    lines: dict[int, list[int]] = {}
    for entity, line in sorted(example.links):
        lines.setdefault(entity, []).append(line)
    heads = dict(example.arcs.keys())
    runs = [list(run) for _, run in groupby(lines, heads.get)]
    for run in reversed(runs):
        taken = sorted({line for entity in run for line in lines[entity]})
        later = {line for entity in lines if entity > run[-1] for line in lines[entity]}
        if rng.random() < _REWORDED and (phrases := _phrases(example, taken, later, rng)):
            example = _replaced(example, run, rng.choice(phrases).split(), taken)
    return example


def _phrases(example: Example, taken: list[int], later: set[int], rng: random.Random) -> list[str]:
    listed = example.words.listed
    kinds = set.intersection(*(set(meaning_of(listed[line].food).kinds) for line in taken))
    if len(taken) == 1:
        return [word for word in _GENERAL if terms(word)[0] in kinds]
    phrases = [words for kind, words in _GROUPS.items() if terms(kind)[0] in kinds] * 3
    if len(taken) > 2 and taken[-1] - taken[0] < len(taken):
        phrases.append(f"{rng.choice(_PARTS)} ingredients")
    if len(taken) > 2 and len(later) < 2:
        everything = len(taken) + len(later) >= len(listed)
        phrases += ["ingredients", "everything"] if everything else ["remaining ingredients"]
    return phrases


def _replaced(example: Example, run: list[int], phrase: list[str], taken: list[int]) -> Example:
    """One mention takes the place of a run's words. Entities before it keep their positions."""
    old, entities = example.words, example.entities
    first, last = entities[run[0]].first, entities[run[-1]].last
    if old.sentences[first] != old.sentences[last] or (
        len(run) > 1 and run[0] and entities[run[0] - 1].tag == "Q"
    ):
        return example
    size, shift = len(phrase), len(phrase) - (last - first + 1)
    starts, ends, sentences, passages = (
        column[:first] + [column[first]] * size + column[last + 1 :]
        for column in (old.starts, old.ends, old.sentences, old.passages)
    )
    text = old.words[:first] + phrase + old.words[last + 1 :]
    after = [Entity(e.first + shift, e.last + shift, e.tag) for e in entities[run[-1] + 1 :]]
    mention = Entity(first + (phrase[0] == "remaining"), first + size - 1, "F")
    places = {at: at for at in range(run[0])}
    places |= {at: at - run[-1] + run[0] for at in range(run[-1] + 1, len(entities))}
    return replace(
        example,
        words=Words(text, starts, ends, sentences, passages, old.listed),
        entities=[*entities[: run[0]], mention, *after],
        arcs={
            (places.get(dependent, run[0]), places[head]): label
            for (dependent, head), label in example.arcs.items()
            if head in places
        },
        links={(places[at], line) for at, line in example.links if at in places}
        | {(run[0], line) for line in taken},
    )
