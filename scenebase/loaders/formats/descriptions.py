"""Descriptions with span-anchored scene graphs: mentions, chains, attributes and relations."""

import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.jsonstream import json_records
from scenebase.schema import Attribute, Document, Edge, Graph, Node, Record, Span, Text
from scenebase.schema.wording import PRONOUNS, WRITTEN_TEXT, count_of, deny, in_digits

_VOICES = {"v": "active", "pv": "passive"}
_OPENS_QUOTE = re.compile(r"""(?:^|[\s(*])["“'‘]$""")


class Mention(Struct):
    start: int
    end: int
    absent: bool = False
    written: bool | None = None
    """Whether these words are written in the picture. If left out, it is guessed."""


class Quality(Struct):
    mention: int
    start: int
    end: int
    denied: bool = False


class Relation(Struct):
    subject: int
    predicate: str
    object: int
    denied: bool = False


class Description(Struct):
    text: str
    mentions: list[Mention]
    chains: list[list[int]] = []
    attributes: list[Quality] = []
    relations: list[Relation] = []
    id: int | str | None = None
    source: str | None = None
    document: int | str | None = None


def graph_of(description: Description) -> Graph:
    """A node for each chain. An edge's `extra["mentions"]` says which span of each end it joins."""
    _check(description)
    text, mentions = description.text, description.mentions
    graph = Graph()
    chain_of = {member: chain for chain in description.chains for member in chain}
    places: dict[int, tuple[int, int]] = {}
    for number in sorted(range(len(mentions)), key=lambda at: mentions[at].start):
        if number not in places:
            chain = sorted(chain_of.get(number, [number]), key=lambda at: mentions[at].start)
            places |= {member: (len(graph.nodes), rank) for rank, member in enumerate(chain)}
            graph.nodes.append(_node(text, [mentions[member] for member in chain]))
    for quality in description.attributes:
        node = graph.nodes[places[quality.mention][0]]
        name = in_digits(text[quality.start : quality.end].lower())
        span = Span(quality.start, quality.end)
        node.attributes.append(Attribute(deny(name) if quality.denied else name, span=span))
        if not quality.denied:
            node.count = count_of(name) or node.count
    for relation in description.relations:
        (subject, first), (target, second) = places[relation.subject], places[relation.object]
        mark, _, label = relation.predicate.rpartition(":")
        edge = Edge(subject, deny(label) if relation.denied else label, target)
        if mark in _VOICES:
            edge.extra["voice"] = _VOICES[mark]
        if len(graph.nodes[subject].spans) + len(graph.nodes[target].spans) > 2:
            edge.extra["mentions"] = [first, second]
        read = mentions[relation.object]
        if label == "read" and read.written is None and _is_set_apart(text, read):
            graph.nodes[target].tag = WRITTEN_TEXT
        graph.edges.append(edge)
    return graph


def _node(text: str, mentions: list[Mention]) -> Node:
    names = [text[each.start : each.end] for each in mentions]
    name = next((each for each in names if each.lower() not in PRONOUNS), names[0])
    start, written = mentions[0].start, mentions[0].written
    if written is None:
        written = bool(_OPENS_QUOTE.search(text[max(0, start - 2) : start]))
    return Node(
        [name],
        spans=[Span(each.start, each.end) for each in mentions],
        tag=WRITTEN_TEXT if written else None,
        negated=any(each.absent for each in mentions),
    )


def _is_set_apart(text: str, mention: Mention) -> bool:
    """The labels have one verb for "a sign reads STOP" and "a man reads a book"."""
    words = text[mention.start : mention.end]
    return "read" not in text.lower() or not (
        words.islower() or text[: mention.start].endswith((" a ", " the "))
    )


def _check(description: Description) -> None:
    spans: list[Mention | Quality] = [*description.mentions, *description.attributes]
    for span in spans:
        if not 0 <= span.start < span.end <= len(description.text):
            raise BadRecord(f"the span {span.start} to {span.end} is not within the text")
    chained = [member for chain in description.chains for member in chain]
    if len(chained) != len(set(chained)):
        raise BadRecord("a mention is listed twice in the chains")
    for number in (
        *chained,
        *(each.mention for each in description.attributes),
        *(end for each in description.relations for end in (each.subject, each.object)),
    ):
        if not 0 <= number < len(description.mentions):
            raise BadRecord(f"there is no mention {number}; they are counted from 0")


def _recognise(head: Head) -> bool:
    return head.has("text", "mentions", "relations")


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    dataset, split = context.dataset("descriptions", file), context.split(file)
    for place, raw in json_records(file):
        with context.guard(file, place):
            description = msgspec.json.decode(raw, type=Description)
            if description.id is None:
                raise BadRecord("the record has no id")
            graph, identifier = graph_of(description), str(description.id)
            text = Text(description.text, identifier, dataset, "caption", split=split)
            origin = {"source": description.source, "document": description.document}
            text.extra = {name: value for name, value in origin.items() if value is not None}
            graph.source, graph.text, graph.split = dataset, text.ref, split
            yield Document(f"{dataset}:{identifier}", {dataset: split}, [], [text], [graph])


FORMAT = Format("descriptions", _recognise, each_file(_read))
