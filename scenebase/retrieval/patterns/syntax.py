"""The syntax of graph patterns: FACTUAL's notation with variables, synsets, boxes and `not`."""

import json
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
_QUOTED = re.compile(r'([(,|=~]\s*)("(?:[^"\\]|\\.)*")(?=\s*(?:[,)|+=]|:\d|$))')
_ENCODED = re.compile("\0((?:[0-9a-f]{2})*)\0")
_PLAIN = re.compile(r"[^\W_]+(?:[ '-][^\W_]+)*")
_EXAMPLE = "A pattern looks like ( man , wear , ?x ) , ( ?x , is , red )."


class Choice(NamedTuple):
    """One way for a label to pass a test."""

    name: str | None = None
    synsets: tuple[str, ...] = ()
    tag: str | None = None
    below: bool = False
    """Hyponyms of the synsets count."""
    loose: bool = False
    """Inflected forms of the name count; for synsets, so do names that usually mean them."""


Test = tuple[Choice, ...]


class Fact(NamedTuple):
    """An attribute has one node; an edge or a derived relation has two."""

    nodes: tuple[str, ...]
    tests: tuple[Test, ...] = ()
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

    def names(self, node: str) -> set[str | None]:
        """Those that a node is asked for by."""
        return {choice.name for test in self.present.nodes[node] for choice in test}

    def only_name(self, node: str) -> str | None:
        """The name that a node must have, if it is held to one."""
        literal = [test[0] for test in self.present.nodes[node] if test == (Choice(test[0].name),)]
        return literal[-1].name if literal else None


def parse_pattern(text: str) -> Pattern:
    if len(text) > MAX_CHARACTERS or text.count("|") + text.count("=") > MAX_ALTERNATIVES:
        raise NotationError(
            f"A pattern has at most {MAX_CHARACTERS:,} characters and {MAX_ALTERNATIVES} "
            "alternatives. Shorten it."
        )
    check_readable(text)
    text, conditions = _split_conditions(normalise(_QUOTED.sub(_encoded, text)))
    pieces = _ABSENT.split(text)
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
    for name, test in conditions:
        _add_condition(present, name, test)
    return Pattern(present, absent)


def quoted(name: str) -> str:
    """A name as a pattern must write it to mean just those characters."""
    return name if _PLAIN.fullmatch(name) and name != "is" else json.dumps(name, ensure_ascii=False)


def narrowed(pattern: str, name: str, value: str) -> str:
    """The pattern with one of its nodes or variables held to a value of its facet."""
    return f"{pattern.strip()} , {name} = {quoted(value)}"


def _encoded(found: re.Match[str]) -> str:
    """A quoted name in hexadecimal, which nothing else in the syntax can misread."""
    try:
        name = normalise(json.loads(found[2], strict=False))
    except ValueError as error:
        raise NotationError(
            f'In {found[2]}, write \\\\ for a backslash and \\" for a quote.'
        ) from error
    return f"{found[1]}\0{name.encode(errors='replace').hex()}\0"


def _unquoted(text: str) -> str:
    return _ENCODED.sub(lambda found: bytes.fromhex(found[1]).decode(errors="replace"), text)


def _requoted(text: str) -> str:
    return _ENCODED.sub(lambda found: quoted(_unquoted(found[0])), text)


def _split_conditions(text: str) -> tuple[str, list[tuple[str, Test]]]:
    """The facts, and the conditions such as `?x = hat` that follow them."""
    end = max(text.rfind(")"), text.rfind("]")) + 1
    written = [each.partition("=") for each in text[end:].split(",") if each.strip()]
    if not (end and all(value.strip() for *_, value in written)):
        return text, []
    return text[:end], [(_requoted(name.strip()), _test(value)) for name, _, value in written]


def _add_condition(group: Group, name: str, test: Test) -> None:
    if name in group.nodes:
        group.nodes[name].append(test)
    elif any(fact.variable == name for fact in group.facts):
        group.facts = [
            fact._replace(tests=(*fact.tests, test)) if fact.variable == name else fact
            for fact in group.facts
        ]
    else:
        raise NotationError(f"The pattern has no node or variable {name!r} to hold to a value.")


def _group(facts: list[list[str]], unnamed: "count[int]") -> Group:
    group = Group()

    def node(mention: str) -> str:
        variable, test = _part(_SECOND_OF_A_NAME.sub("", mention))
        name = variable or (f"?:{next(unnamed)}" if mention.startswith("?") else _requoted(mention))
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
            group.facts.append(Fact((subject, node(rest[1])), (test,), variable))
        elif rest:
            variable, test = _part(rest[-1])
            group.facts.append(Fact((subject,), (test,), variable))
    return group


def _part(text: str) -> tuple[str | None, Test]:
    variable = None
    if text.startswith("?"):
        if not (found := _VARIABLE.fullmatch(text)):
            raise NotationError(f"{text!r} is not a variable. Write ?x, or ?x=dog to narrow it.")
        variable, text = found[1] and f"?{found[1]}" or None, found[2]
    return variable, _test(text) if text else ()


def _test(text: str) -> Test:
    return tuple(_choice(each.strip()) for each in text.split("|"))


def _choice(text: str) -> Choice:
    loose, below = text.startswith("~"), text.endswith("+")
    label = text.removeprefix("~").removesuffix("+").strip()
    if not label:
        raise NotationError(f"A name is missing beside `|`, `~` or `+`. {_EXAMPLE}")
    if _SYNSET.fullmatch(label):
        return Choice(None, (wordnet.describe(label).id,), below=below, loose=loose)
    if not below:
        return Choice(_unquoted(label), tag=label[1:] if label[0] == "#" else None, loose=loose)
    label = _unquoted(label)
    if not (meant := senses.meanings(term(label)) or senses.meanings(label)):
        raise NotFound(f"WordNet has no noun {label!r}, so `+` finds no kinds of it. Drop the `+`.")
    return Choice(label, meant, below=True, loose=True)


def _derived(name: str) -> str:
    if name not in DERIVED_RELATIONS:
        known = ", ".join(f"@{each}" for each in DERIVED_RELATIONS)
        raise NotationError(f"@{name} is not a box relation. Choose from {known}.")
    return name
