"""The parts of a query that boxes can decide: objects, colours, counts, positions and absences."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from scenebase.retrieval.index.analyzer import read, terms
from scenebase.retrieval.ranking.query import Query, Relation, Thing
from scenebase.vision.vocabulary import DETECTED, GARMENTS, Concept, colours_in, concept_of

MOST_COUNTED = 12
"""A larger number stands for "this many or more"."""

Kind = Literal["object", "colour", "count", "position", "absence"]

_MOST_CONDITIONS = 24
_DIRECTIONS = {
    "left": "left",
    "right": "right",
    **dict.fromkeys(("above", "over", "top", "atop"), "top"),
    **dict.fromkeys(("below", "under", "beneath", "underneath", "bottom"), "bottom"),
    **dict.fromkeys(("middle", "centre", "center"), "middle"),
}
# Each name is swapped for one word, so that the patterns are compiled only once.
_NAME = "thenamedthing"
_SIDE = re.compile(
    rf"\b{_NAME}\b(?: +(?!and\b)\w+){{0,2}}? +(?:on|at|to|in) the (?:far )?"
    r"(left|right|middle|centre|center|top|bottom)\b(?:[ -](?:hand|side))*"
    r"(?: of the (?:photo|picture|image|frame)\b|(?=\s*(?:$|[,.;]|and\b|with\b)))"
)
_QUANTITY = re.compile(
    r"\b(?:(?P<bound>at least|more than|over|at most|up to|fewer than|less than) +)?"
    r"(?P<number>one|single|lone|only a|pair of|many|crowd of|group of|several"
    r"|\d+|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
    rf"(?P<more> or more|\+)? +(?:(?!(?:and|with|of|in|on)\b)\w+ +){{0,2}}{_NAME}\b"
)
_COUNTS = {"one": 1, "single": 1, "lone": 1, "only a": 1, "pair of": 2}
_AT_LEAST = {"several": 3, "group of": 3, "many": 5, "crowd of": 8}
_CUE_WORDS = frozenset(
    terms(
        "exactly only one single lone pair least most more less fewer than up over group crowd "
        "many several side hand far frame photo picture image"
    )
)
_WEARING = re.compile(r"^(?:in|with|has|have)$|wear|dress")
_DANGLING = re.compile(r"(?:\s+(?:with|and|but|that has|that have))+\W*$")
_IN_PAIRS = {"skis", "scissors"}


class Wanted(NamedTuple):
    """What one box has to be."""

    concept: Concept
    colours: tuple[str, ...] = ()


class Condition(NamedTuple):
    kind: Kind
    tuple: list[str]
    """As the query's `tuples` have it."""
    wanted: Wanted
    between: range = range(0)
    """For a count."""
    direction: str = ""
    """For a position: from `other`, or else in the picture."""
    other: Wanted | None = None


@dataclass
class PictureQuery:
    text: str
    """What the embedding is asked: the query, less what it denies."""
    tuples: list[list[str]]
    conditions: list[Condition] = field(default_factory=list)
    worn: list[Condition] = field(default_factory=list)
    """Who wears what. The garment's own conditions hold that already, so these only explain."""
    unboxed_absences: list[str] = field(default_factory=list)
    """Denied things that the detector cannot see."""
    decided_by_boxes: bool = False
    """Whether the conditions say all that the query does."""


def picture_query(query: Query) -> PictureQuery:
    tuples = query.tuples()
    said = (" ".join(each) for each in tuples if each[0] != "no")
    text = " ".join(read(query.text).affirmed.split()) if query.text else ", ".join(said)
    text = _DANGLING.sub("", text)
    asked = PictureQuery(text if terms(text) else "", tuples)
    wanted = [_wanted(query, at) for at in range(len(query.things))]
    for at, (thing, each) in enumerate(zip(query.things, wanted, strict=True)):
        if each.concept.classes:
            asked.conditions += _of_thing(query, at, thing, each, text.lower())
    for relation in query.relations:
        asked.conditions += _of_relation(query, relation, wanted)
        wearer, garment = wanted[relation.subject], wanted[relation.object]
        dressed = (wearer.concept.classes, garment.concept.classes) == (("person",), (*GARMENTS,))
        if dressed and _WEARING.search(relation.label) and not relation.denied:
            asked.worn.append(Condition("object", _shown(query, relation), garment))
    for phrase in query.denied:
        *words, head = phrase.split()
        whole, colours = concept_of(phrase), colours_in(" ".join(words))
        concept = concept_of(head) if len(colours) == len(words) else whole
        if concept.classes and concept.exact:
            asked.conditions.append(
                Condition("absence", ["no", phrase], Wanted(concept, (*colours,)))
            )
        else:
            asked.unboxed_absences.append(phrase)
    del asked.conditions[_MOST_CONDITIONS:]
    decided = {word for each in asked.conditions for word in _words_decided(each)}
    asked.decided_by_boxes = bool(asked.conditions) and all(
        each[0] == "no" or set(terms(" ".join(each))) <= decided | _CUE_WORDS or _is_idle(each)
        for each in tuples
    )
    return asked


def _wanted(query: Query, at: int) -> Wanted:
    name = query.things[at].name
    concept, colours = concept_of(name), colours_in(name.rpartition(" ")[0])
    for quality in query.qualities:
        if quality.thing == at and not quality.denied:
            colours += colours_in(quality.name)
    wearers = [
        concept_of(query.things[each.subject].name)
        for each in query.relations
        if each.object == at and not each.denied and _WEARING.search(each.label)
    ]
    wearer = next((each for each in wearers if each.classes == ("person",)), None)
    if wearer and " " not in name and colours_in(name):  # "a man in red"
        concept, colours = Concept(tuple(GARMENTS)), colours_in(name)
    if wearer and concept.classes == tuple(GARMENTS):
        concept = concept._replace(person=wearer.person)
    # "A black man" says nothing of a box's colour.
    return Wanted(concept, () if concept.classes == ("person",) else (*dict.fromkeys(colours),))


def _of_thing(query: Query, at: int, thing: Thing, wanted: Wanted, text: str) -> list[Condition]:
    named = [
        q.name for q in query.qualities if q.thing == at and colours_in(q.name) and not q.denied
    ]
    plain = Wanted(wanted.concept) if named else wanted
    found = [Condition("colour" if plain.colours else "object", [thing.name], plain)]
    if wanted.colours:
        found += [Condition("colour", [thing.name, name], wanted) for name in named]
    if wanted.concept.classes[0] in DETECTED:
        text = text.replace(thing.name, _NAME)
        if count := _count(thing, _QUANTITY.search(text)):
            # Not every dog is a poodle, so more dogs than were asked for may be right.
            between = (
                count[1] if wanted.concept.exact or wanted.concept.person else _from(count[1][0])
            )
            found.append(Condition("count", [thing.name, count[0]], wanted, between))
        if side := _SIDE.search(text):
            found.append(
                Condition("position", [thing.name, side[1]], wanted, direction=_DIRECTIONS[side[1]])
            )
    return found


def _count(thing: Thing, cue: re.Match[str] | None) -> tuple[str, range] | None:
    """How the count is shown, and the numbers that meet it."""
    word, bound = (cue["number"], cue["bound"] or cue["more"]) if cue else ("", None)
    if word in _AT_LEAST:
        return word.removesuffix(" of"), _from(_AT_LEAST[word])
    number = thing.number or _COUNTS.get(word)
    if not number or (word == "pair of" and thing.name in _IN_PAIRS):
        return None
    shown, number = str(number), min(number, MOST_COUNTED)
    if bound in ("at most", "up to", "fewer than", "less than"):
        return shown, range(1, max(number + bound.startswith(("at", "up")), 2))
    if bound:
        return shown, _from(number + (bound in ("more than", "over")))
    return shown, range(number, number + 1)


def _from(least: int) -> range:
    return range(min(least, MOST_COUNTED), MOST_COUNTED + 1)


def _of_relation(query: Query, relation: Relation, wanted: list[Wanted]) -> list[Condition]:
    subject, other = wanted[relation.subject], wanted[relation.object]
    directions = [_DIRECTIONS[word] for word in relation.label.split() if word in _DIRECTIONS]
    if relation.denied or not (directions and subject.concept.classes and other.concept.classes):
        return []
    shown = _shown(query, relation)
    return [Condition("position", shown, subject, direction=directions[0], other=other)]


def _shown(query: Query, relation: Relation) -> list[str]:
    return [query.things[relation.subject].name, relation.label, query.things[relation.object].name]


def _words_decided(condition: Condition) -> list[str]:
    concept = condition.wanted.concept
    if concept.exact or (concept.classes == tuple(GARMENTS) and "shirt" in condition.tuple[0]):
        return terms(" ".join(condition.tuple))
    return []


def _is_idle(shown: list[str]) -> bool:
    """A relation that says no more than that both things are there."""
    return len(shown) == 3 and bool(_WEARING.search(shown[1]))
