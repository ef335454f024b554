"""The syntax of graph patterns: FACTUAL's notation with variables, synsets, boxes and `not`."""

import re
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from scenebase.lexicon import senses, wordnet
from scenebase.retrieval.index.analyzer import check_readable, term
from scenebase.schema import NotFound, normalise
from scenebase.schema.notation import NotationError, parse_facts

MAX_CHARACTERS = 4000
MAX_NODES = 12
MAX_FACTS = 24
MAX_ALTERNATIVES = 100
DERIVED_RELATIONS = ("left of", "right of", "above", "below", "inside", "overlaps", "into")
"""Worked out from the boxes; `into` from the paths of a flow graph."""

_ABSENT = re.compile(r"\bnot\s*(\([^()]*\)|\[[^\[\]]*\])")
_VARIABLE = re.compile(r"\?(\w*) ?(?:=(.+))?")
_SECOND_OF_A_NAME = re.compile(r"(?<=[^\d\s]):\d+$")
_SYNSET = re.compile(r"\S+\.[nvasr]\.\d+")
_EXAMPLE = "A pattern looks like ( man , wear , ?x ) , ( ?x , is , red )."


class Choice(NamedTuple):
    """One way for a label to pass a test."""

    name: str | None = None
    synsets: tuple[str, ...] = ()
    below: bool = False
    """Hyponyms of the synsets count."""
    loose: bool = False
    """Inflected forms of the name count; for synsets, so do names that usually mean them."""


Test = tuple[Choice, ...]


class Fact(NamedTuple):
    """An attribute has one node; an edge or a derived relation has two."""

    nodes: tuple[str, ...]
    test: Test = ()
    variable: str | None = None
    derived: str | None = None


@dataclass
class Group:
    nodes: dict[str, list[Test]] = field(default_factory=dict)
    facts: list[Fact] = field(default_factory=list)


class Pattern(NamedTuple):
    present: Group
    absent: list[Group]

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(fact.variable for fact in self.present.facts if fact.variable))


def parse_pattern(text: str) -> Pattern:
    if len(text) > MAX_CHARACTERS or text.count("|") > MAX_ALTERNATIVES:
        raise NotationError(
            f"A pattern has at most {MAX_CHARACTERS:,} characters and {MAX_ALTERNATIVES} "
            "alternatives. Shorten it."
        )
    check_readable(text)
    pieces = _ABSENT.split(normalise(text))
    written = [parse_facts(",".join(pieces[::2]))]
    written += [parse_facts(piece.strip("[]")) for piece in pieces[1::2]]
    if not all(written):
        problem = (
            "needs a fact that is present, and one after each `not`" if text.strip() else "is empty"
        )
        raise NotationError(f"The pattern {problem}. {_EXAMPLE}")
    unnamed = count(1)
    present, *absent = groups = [_group(facts, unnamed) for facts in written]
    nodes = {node for group in groups for node in group.nodes}
    if len(nodes) > MAX_NODES or sum(map(len, written)) > MAX_FACTS:
        raise NotationError(
            f"A pattern has at most {MAX_NODES} nodes and {MAX_FACTS} facts. Ask for a part of it."
        )
    if both := nodes & {fact.variable for group in groups for fact in group.facts}:
        raise NotationError(f"{min(both)} stands for a node and for a label. Rename one of them.")
    return Pattern(present, absent)


def _group(facts: list[list[str]], unnamed: "count[int]") -> Group:
    group = Group()

    def node(mention: str) -> str:
        variable, test = _part(_SECOND_OF_A_NAME.sub("", mention))
        name = variable or (f"?:{next(unnamed)}" if mention.startswith("?") else mention)
        name += found[0] if variable and (found := _SECOND_OF_A_NAME.search(mention)) else ""
        tests = group.nodes.setdefault(name, [])
        tests += [test] if test and test not in tests else []
        return name

    for head, *rest in facts:
        subject = node(head)
        if len(rest) == 2 and rest[0].startswith("@"):
            relation = _derived(rest[0][1:].strip())
            group.facts.append(Fact((subject, node(rest[1])), derived=relation))
        elif len(rest) == 2 and rest[0] != "is":
            variable, test = _part(rest[0])
            group.facts.append(Fact((subject, node(rest[1])), test, variable))
        elif rest:
            variable, test = _part(rest[-1])
            group.facts.append(Fact((subject,), test, variable))
    return group


def _part(text: str) -> tuple[str | None, Test]:
    variable = None
    if text.startswith("?"):
        if not (found := _VARIABLE.fullmatch(text)):
            raise NotationError(f"{text!r} is not a variable. Write ?x, or ?x=dog to narrow it.")
        variable, text = found[1] and f"?{found[1]}" or None, found[2]
    return variable, tuple(_choice(each.strip()) for each in text.split("|")) if text else ()


def _choice(text: str) -> Choice:
    loose, below = text.startswith("~"), text.endswith("+")
    label = text.removeprefix("~").removesuffix("+").strip()
    if not label:
        raise NotationError(f"A name is missing beside `|`, `~` or `+`. {_EXAMPLE}")
    if _SYNSET.fullmatch(label):
        return Choice(None, (wordnet.describe(label).id,), below, loose)
    if not below:
        return Choice(label, loose=loose)
    if not (meant := senses.meanings(term(label)) or senses.meanings(label)):
        raise NotFound(f"WordNet has no noun {label!r}, so `+` finds no kinds of it. Drop the `+`.")
    return Choice(label, meant, below=True, loose=True)


def _derived(name: str) -> str:
    if name not in DERIVED_RELATIONS:
        known = ", ".join(f"@{each}" for each in DERIVED_RELATIONS)
        raise NotationError(f"@{name} is not a box relation. Choose from {known}.")
    return name
