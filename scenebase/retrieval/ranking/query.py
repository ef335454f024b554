"""What a search asks for: words to rank by, and the conditions that make a document a match."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from scenebase.lexicon import wordnet
from scenebase.lexicon.negation import Denial, is_plural
from scenebase.retrieval.index.analyzer import (
    FUNCTION_WORDS,
    UnusableQuery,
    check_readable,
    denial_term,
    label_terms,
    placed_terms,
    read,
    term,
    terms,
)
from scenebase.retrieval.index.rows import absent_nodes
from scenebase.schema import Graph, Node, normalise
from scenebase.schema.graph import is_denial
from scenebase.schema.wording import WRITTEN_TEXT

MAX_NODES = 2000
MAX_FACTS = 20_000
MAX_THINGS = 60
"""Nodes past this many, and facts past twice as many, count as words only."""
MAX_WORDS = 200
# In a long description "no clouds" is a remark about the picture, not a condition on it.
_LONGEST_WITH_CONDITIONS = 16
_EXCLUDED = re.compile(r"(?<!\S)-(?:\"([^\"]+)\"|([^\W\d_][\w-]*))")
_VAGUE = """photo photograph picture image pic shot show find several many few group bunch lot
    pair number various multiple can see seem appear"""
_OPTIONAL_WORDS = frozenset(_VAGUE.split())
"""These help the ranking, but a match need not have them."""


class Thing(NamedTuple):
    name: str
    head: str
    modifier: str
    number: int | None = None
    plural: bool = False


class Quality(NamedTuple):
    thing: int
    name: str
    head: str
    modifier: str
    denied: bool


class Relation(NamedTuple):
    subject: int
    label: str
    object: int
    verb: str
    place: str
    denied: bool


@dataclass
class Query:
    graph: Graph
    text: str | None = None
    words: dict[str, float] = field(default_factory=dict)
    """Terms, with how often each is used."""
    pairs: set[tuple[str, str]] = field(default_factory=set)
    things: list[Thing] = field(default_factory=list)
    qualities: list[Quality] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    other_words: dict[str, str] = field(default_factory=dict)
    """Terms of the text that the graph leaves out, each as it was written."""
    denied: list[str] = field(default_factory=list)
    """Things that a document should not hold."""
    respelt: dict[str, str] = field(default_factory=dict)
    is_example: bool = False

    @property
    def is_long(self) -> bool:
        return len(self.words) - len(self.denied) > _LONGEST_WITH_CONDITIONS

    @property
    def absent(self) -> list[Thing]:
        return [
            Thing(phrase, label_terms(phrase).head, label_terms(phrase).modifier)
            for phrase in self.denied
        ]

    @property
    def counted(self) -> list[int]:
        """The things that have a number."""
        return [at for at, thing in enumerate(self.things) if thing.number]

    @property
    def facts(self) -> list[Quality | Relation]:
        return [*self.qualities, *self.relations]

    def tuples(self) -> list[list[str]]:
        """Every condition. Verdicts on a document come in this order."""
        names = [thing.name for thing in self.things]
        return [
            *([name] for name in names),
            *([names[each.thing], each.name] for each in self.qualities),
            *([names[each.subject], each.label, names[each.object]] for each in self.relations),
            *([names[at], str(self.things[at].number)] for at in self.counted),
            *([written] for written in self.other_words.values()),
            *(["no", phrase] for phrase in self.denied),
        ]


def check_text(text: str) -> None:
    check_readable(text)
    if not terms(text):
        problem = "has no words to look for" if text.strip() else "is empty"
        raise UnusableQuery(f'The query {problem}. Describe a scene, as in "a dog on a sofa".')


def split_exclusions(text: str) -> tuple[str, list[str]]:
    """The text with each `-word` blanked out, and those words."""
    excluded = [quoted or word for quoted, word in _EXCLUDED.findall(text)]
    return _EXCLUDED.sub(lambda found: " " * len(found[0]), text), excluded


def make_query(
    graph: Graph, texts: Sequence[str] = (), excluded: Sequence[str] = (), *, example: bool = False
) -> Query:
    """`graph` holds the parse of the texts, or stands alone. An `example` is a whole document,
    whose prominent things count most and whose denials are only remarks."""
    _check_size(graph)
    query = Query(graph, " ".join(texts) or None, is_example=example)
    readings = [read(text) for text in texts]
    denials = [each for reading in readings for each in reading.denials]
    written = Counter(word for reading in readings for word in reading.denial_terms())
    spellings: dict[str, str] = {}
    for reading in readings:
        placed = [each for each in placed_terms(reading.affirmed) if each[0] not in FUNCTION_WORDS]
        spellings |= {word: reading.affirmed[start:end].lower() for word, start, end in placed}
        written.update(word for word, *_ in placed)
        query.pairs.update(pairwise(word for word, *_ in placed))
    absent = absent_nodes(
        graph, {word for each in readings if each.denials for word in each.absent()}
    )
    denied = [each.phrase for each in denials if each.kind == "thing"]
    heads = {label_terms(phrase).head for phrase in denied}
    denied += [
        n.name for n in map(graph.nodes.__getitem__, sorted(absent)) if _head(n) not in heads
    ]
    query.denied = [*dict.fromkeys(normalise(each) for each in [*denied, *excluded] if terms(each))]
    drawn = _add_graph(query, absent, denials)
    used = written | drawn | Counter(map(denial_term, query.denied))
    query.words = dict(used.most_common(MAX_WORDS) if len(used) > MAX_WORDS else used)
    if not query.words:
        raise UnusableQuery("The query has no named node or word to look for. Give it one.")
    # "Playing" is a term of its own, and the graph has it as "play".
    unsaid = (word for word in spellings if word in query.words and word not in drawn)
    unsaid = (word for word in unsaid if wordnet.lemma(word, "v") not in drawn)
    query.other_words = {word: spellings[word] for word in unsaid if word not in _OPTIONAL_WORDS}
    if not (query.things or query.other_words):
        query.other_words = spellings
    query.denied = [] if query.is_long or example else query.denied[:_LONGEST_WITH_CONDITIONS]
    if not query.tuples():
        query.other_words = {word: word for word in query.words}
    return query


def _add_graph(query: Query, absent: set[int], denials: list[Denial]) -> Counter[str]:
    """Add the graph's conditions, and the pairs that indexing takes from one; gives its words."""
    graph, words = query.graph, Counter[str]()
    denied = {each.kind: set[str]() for each in denials}
    for each in denials:
        denied[each.kind].add(_main_word(each.phrase))
    prominence = _prominence(graph)
    present = [at for at, node in enumerate(graph.nodes) if at not in absent and _head(node)]
    if query.text:
        # What a sign says is looked for as words, however a document's graph holds it.
        present = [at for at in present if graph.nodes[at].tag != WRITTEN_TEXT]
    bound = sorted(sorted(present, key=lambda at: -prominence[at])[:MAX_THINGS])
    places = {at: place for place, at in enumerate(bound)}
    for at in present:
        node = graph.nodes[at]
        head, modifier, *_, others = label_terms(node.name)
        words.update([modifier, *others])
        words[head] += prominence[at] if query.is_example else 1
        query.pairs.update([(modifier, head), (str(node.count or ""), head)])
        words[str(node.count or "")] = 1
        if at in places:
            query.things.append(Thing(node.name, head, modifier, node.count, is_plural(node.name)))
        for name in dict.fromkeys(normalise(each.name) for each in node.attributes):
            if term(name) != str(node.count):
                _add_quality(query, places.get(at), head, name, denied.get("attribute", ()), words)
    for edge in graph.edges:
        if edge.subject in absent or edge.object in absent:
            words.update(() if edge.label == "without" else [label_terms(edge.label).verb])
            continue
        label, is_denied = _affirmed(normalise(edge.label), denied.get("relation", ()))
        *_, verb, place, _ = label_terms(label)
        subject, target = (_head(graph.nodes[end]) for end in (edge.subject, edge.object))
        if edge.subject == edge.object and verb:
            _add_quality(query, places.get(edge.subject), subject, verb, (), words)
        elif (verb or place) and edge.subject in places and edge.object in places:
            ends = places[edge.subject], places[edge.object]
            name = f"not {label}" if is_denied else label
            query.relations.append(Relation(ends[0], name, ends[1], verb, place, is_denied))
        if not is_denied:
            words.update(terms(label))
            query.pairs.update([(subject, target), (subject, verb), (verb, target)])
    query.qualities = query.qualities[: 2 * MAX_THINGS]
    query.relations = list(dict.fromkeys(query.relations))[: 2 * MAX_THINGS]
    query.pairs = {pair for pair in query.pairs if all(pair)}
    return Counter({word: n for word, n in words.items() if word and word not in FUNCTION_WORDS})


def _add_quality(
    query: Query,
    thing: int | None,
    of: str,
    name: str,
    denied: set[str] | tuple[()],
    words: Counter[str],
) -> None:
    name, is_denied = _affirmed(name, denied)
    head, modifier, *_, others = label_terms(name)
    if not is_denied:
        words.update([head, modifier, *others])
        query.pairs.add((head, of))
    if thing is not None and head and head not in _OPTIONAL_WORDS | FUNCTION_WORDS:
        name = f"not {name}" if is_denied else name
        query.qualities.append(Quality(thing, name, head, modifier, is_denied))


def _affirmed(label: str, denied: set[str] | tuple[()]) -> tuple[str, bool]:
    """The label without its "not", and whether it or the text denies it."""
    if is_denial(label):
        return label.partition(" ")[2], True
    return label, _main_word(label) in denied


def _main_word(label: str) -> str:
    found = label_terms(label)
    return found.verb or found.place


def _head(node: Node) -> str:
    head = label_terms(node.name).head
    return "" if head in FUNCTION_WORDS else head


def _prominence(graph: Graph) -> list[int]:
    """How often a description would name each node: more for its relations, and for its size."""
    links = {(edge.subject, edge.object) for edge in graph.edges}
    ends = Counter(end for link in links for end in link)
    areas = [max((b.width * b.height for b in node.boxes), default=0) for node in graph.nodes]
    largest = max([*areas, 1])
    return [
        (ends[at] or 1) + round(2 * (max(area, 0) / largest) ** 0.5)
        for at, area in enumerate(areas)
    ]


def _check_size(graph: Graph) -> None:
    facts = len(graph.edges) + sum(len(node.attributes) for node in graph.nodes)
    if len(graph.nodes) > MAX_NODES or facts > MAX_FACTS:
        raise UnusableQuery(
            f"The query's graph is too large: the limits are {MAX_NODES:,} nodes, and "
            f"{MAX_FACTS:,} attributes and edges. Search with a part of it."
        )
    ends = (end for edge in graph.edges for end in (edge.subject, edge.object))
    if not all(0 <= end < len(graph.nodes) for end in ends):
        raise UnusableQuery("An edge of the query's graph names a node that it does not have.")
