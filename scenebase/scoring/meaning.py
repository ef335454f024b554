"""A scene graph as tuples in one spelling, so that two ways to say a thing give one tuple.

Nouns are singular and verbs plain. An absent thing is `no dog`, a denial `not on`, and written text
stands in quotes. Of two converse relations only one is used: `right of` becomes `left of`. A verb
with a preposition is an attribute too, so "runs on grass" shares a tuple with "is running".
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from scenebase.lexicon import coco, wordnet
from scenebase.lexicon.negation import PREPOSITIONS
from scenebase.lexicon.senses import lineage
from scenebase.schema import Graph, Node, normalise
from scenebase.schema.wording import WRITTEN_TEXT
from scenebase.scoring.profile import Fact, Scorable, Statement, as_graph
from scenebase.scoring.tuples import Exact, Tuples

RULES = {"norm": "meaning", "wordnet": "3.0"}
ABSENT, DENIED = "no ", "not "
LEFT_OF, ABOVE, IN_FRONT_OF, NEXT_TO = "left of", "above", "in front of", "next to"

_SIDE = r"(?:(?:to|on|at) )?(?:the )?(?:far |immediate )?{}(?:[ -]hand)?(?: side)?(?: of| to| from)"
# A relation, its spellings, and those of its converse.
_CONVERSES = (
    (LEFT_OF, _SIDE.format("left") + "|^left", _SIDE.format("right") + "|^right"),
    (ABOVE, "above|^over|higher than", "below|under|beneath|underneath|lower than"),
    (IN_FRONT_OF, "(?:in ?)?front of|in front|ahead of", "behind|in back of"),
    ("larger than", "(?:larger|bigger) than", "(?:smaller|tinier) than"),
    ("taller than", "taller than", "shorter than"),
    ("wider than", "(?:wider|broader) than", "narrower than"),
    ("older than", "older than", "(?:younger|newer) than"),
    ("darker than", "darker than", "(?:lighter|brighter|paler) than"),
    ("closer than", "(?:closer|nearer) than", "(?:farther|further)(?: away)? than"),
    (
        NEXT_TO,
        "next to|beside|besides|near|near to|nearby|close to|alongside|adjacent to|^by",
        "$^",
    ),
)
_SPELLINGS = [
    (relation, bool(turned), re.compile(rf"(?:(.+?) )??(?:{spelling})").fullmatch)
    for relation, *both in _CONVERSES
    for turned, spelling in enumerate(both)
]
DIRECTED = frozenset(relation for relation, _, _ in _CONVERSES) - {NEXT_TO}
_SAME = {"on top of": "on", "atop": "on", "upon": "on", "inside": "in", "inside of": "in"}
_NO_ACTION = frozenset(
    {"be", "locate", "position", "place", "situate", "see", "appear", "set", "have", "close"}
)
_POSTURES = frozenset({"stand", "sit", "lie", "lay", "rest"})
_ANIMATE = frozenset({"person.n.01", "animal.n.01"})
_NUMBERS = "two three four five six seven eight nine ten eleven twelve"
_ATTRIBUTES = {word: str(number) for number, word in enumerate(_NUMBERS.split(), 2)} | {
    "grey": "gray",
    "centre": "center",
    "middle": "center",
}
_SINGULARS = {"people": "person", "leaves": "leaf", "bases": "base", "skis": "ski"} | {
    word: word for word in ("glasses", "shorts", "pants", "jeans", "woods", "goggles", "clothes")
}
_VESSELS = re.compile(r"\b(wine|beer|champagne|drinking|water|shot) glasses$")
_REMEMBERED = 1 << 16


def statements(graph: Graph) -> Iterator[Statement]:
    """Objects and their attributes, then relations. A fact may come more than once."""
    lacking = {edge.object for edge in graph.edges if edge.label == "without"}
    names = [_name(node, at in lacking) for at, node in enumerate(graph.nodes)]
    for at, (name, node) in enumerate(zip(names, graph.nodes, strict=True)):
        if name and node.tag != WRITTEN_TEXT:
            yield Statement((name,), (at,), node)
            for attribute in node.attributes:
                label = plain_attribute(attribute.name)
                if label and f"{attribute.name} {singular(node.name)}" not in coco.CLASSES:
                    yield Statement((name, label), (at,), attribute)
    for edge in graph.edges:
        label, turned, verb = _predicate(edge.label)
        first, second = names[edge.subject], names[edge.object]
        if not (label and first and second):
            continue
        # A lamp that "stands" behind a sofa is only there; a man who does is standing.
        if verb and (verb not in _POSTURES or _is_animate(first)):
            yield Statement((first, verb), (edge.subject,), edge)
        if turned or (is_symmetric(label) and second < first):
            yield Statement((second, label, first), (edge.object, edge.subject), edge)
        else:
            yield Statement((first, label, second), (edge.subject, edge.object), edge)


class Meant(Exact):
    """For the profiles that compare independent descriptions of a picture."""

    compares_descriptions = True

    def tuples(self, graph: Scorable) -> Tuples:
        tuples: Tuples = set(), set(), set()
        for fact, _, _ in statements(as_graph(graph)):
            tuples[len(fact) - 1].add(fact)
        return tuples

    def statements(self, graph: Graph) -> Iterable[Statement]:
        return statements(graph)


def orders_of(fact: Fact) -> tuple[Fact, ...]:
    """The fact, and the same with its ends swapped if that says the same."""
    return (fact, fact[::-1]) if len(fact) == 3 and is_symmetric(fact[1]) else (fact,)


def is_symmetric(predicate: str) -> bool:
    return predicate.removeprefix(DENIED) == NEXT_TO


def split_negation(label: str) -> tuple[bool, str]:
    """Whether the label is absent or denied, and the label without that word."""
    if label.startswith((ABSENT, DENIED)):
        return True, label.partition(" ")[2]
    return False, label


@lru_cache(_REMEMBERED)
def singular(name: str) -> str:
    *words, head = _VESSELS.sub(r"\1 glass", normalise(name)).split(" ")
    if head not in _SINGULARS and len(head) > 2 and not head.endswith("ss"):
        return " ".join([*words, wordnet.lemma(head, "n")])
    return " ".join([*words, _SINGULARS.get(head, head)])


@lru_cache(_REMEMBERED)
def plain_attribute(name: str) -> str:
    denied, label = split_negation(normalise(name))
    if label.endswith("ing") and " " not in label:
        label = wordnet.lemma(label, "v")
    return DENIED * denied + _ATTRIBUTES.get(label, label)


def _is_animate(name: str) -> bool:
    return not _ANIMATE.isdisjoint(lineage(name) or lineage(name.rpartition(" ")[2]))


def _name(node: Node, lacking: bool) -> str:
    if not node.name:
        return ""
    if node.tag == WRITTEN_TEXT:
        return f'"{node.name}"'
    name = singular(node.names[0])
    # A "potted plant" is one name, whether or not the parser took it for two.
    compounds = (f"{attribute.name} {name}" for attribute in node.attributes)
    name = next(filter(coco.CLASSES.__contains__, compounds), name)
    return ABSENT * (node.negated or lacking) + name


@lru_cache(_REMEMBERED)
def _predicate(written: str) -> tuple[str, bool, str]:
    """The relation, whether its ends change places, and any verb before its preposition."""
    denied, label = split_negation(normalise(written))
    label = re.sub("^(?:is|are) ", "", "with" if label == "without" else label)
    for relation, turned, spells in _SPELLINGS:
        if found := spells(label):
            return DENIED * denied + relation, turned, _action(found[1] or "", denied)
    first, space, rest = _SAME.get(label, label).partition(" ")
    plain = wordnet.lemma(first, "v") + space + _SAME.get(rest, rest)
    return DENIED * denied + plain, False, _action(first if rest else "", denied)


def _action(words: str, denied: bool) -> str:
    verb = wordnet.lemma(words.partition(" ")[0], "v")
    is_verb = verb not in PREPOSITIONS and bool(verb and wordnet.synsets_of(verb, "v"))
    return verb if is_verb and not denied and verb not in _NO_ACTION else ""
