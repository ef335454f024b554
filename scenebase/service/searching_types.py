"""Hits, matches and synsets as GraphQL types. As in `types`, resolvers give plain records."""

from typing import TYPE_CHECKING, Any

import strawberry
from strawberry import Parent

from scenebase.lexicon import wordnet
from scenebase.service.context import Info
from scenebase.service.types import Box, Document, document_named, returns

if TYPE_CHECKING:
    from scenebase.library.searching_finder import Finder

_MOST_EXAMPLES = 24


@strawberry.type(description="Characters `start` up to `end` of the text whose `ref` is `text`.")
class Words:
    text: str
    start: int
    end: int
    content: str


@strawberry.type(description="A node that a search or a pattern found.")
class FoundNode:
    name: str
    source: str = strawberry.field(description="Its dataset or run, or `(parsed)`.")
    graph: str | None = strawberry.field(description="Its graph's key; null for `(parsed)`.")
    index: int = strawberry.field(description="Its position in that graph, from 0.")
    boxes: list[Box] = strawberry.field(description="Its own, or else its region phrase's.")
    words: list[Words]


@strawberry.type(description="A tuple of the query, and what in the document meets it.")
class TupleMatch:
    tuple: list[str] = strawberry.field(
        description="An object; an object and an attribute; or a subject, a label and an object."
    )
    found: list[str] = strawberry.field(description="The same in the document's own labels.")
    strength: float = strawberry.field(description="1 for the same words, less for related ones.")
    nodes: list[FoundNode]
    boxes: list[Box] = strawberry.field(description="Those of all its nodes.")
    words: list[Words]


@strawberry.interface
class InDocument:
    id: str
    key: str

    @returns(Document | None)
    @staticmethod
    def document(found: Parent[Any], info: Info) -> Any:
        return document_named(info, found.key)

    @classmethod
    def is_type_of(cls, found: object, _: object) -> bool:
        return type(found).__name__ == cls.__name__


@strawberry.type
class Hit(InDocument):
    score: float = strawberry.field(description="Comparable only within one query.")
    missed: list[list[str]] = strawberry.field(description="The query's other tuples.")

    @returns(list[TupleMatch])
    @staticmethod
    def matches(hit: Parent[Any], info: Info) -> Any:
        return info.context.spend(hit.matches)


@strawberry.type
class NodeBinding:
    name: str = strawberry.field(description="What the pattern calls the node.")
    node: Any = returns(FoundNode)


@strawberry.type
class LabelBinding:
    name: str
    value: str


@strawberry.type
class Match(InDocument):
    @strawberry.field
    @staticmethod
    def bindings(match: Parent[Any], info: Info) -> list[NodeBinding]:
        return info.context.spend([NodeBinding(name=n, node=v) for n, v in match.nodes.items()])

    @strawberry.field(description="Variables that stand for an edge's label or an attribute.")
    @staticmethod
    def labels(match: Parent[Any]) -> list[LabelBinding]:
        return [LabelBinding(name=name, value=value) for name, value in match.labels.items()]


@strawberry.type
class FacetValue:
    value: str
    count: int


@strawberry.type
class Facet:
    name: str
    values: list[FacetValue]


class SynsetUses:
    """Looks up examples for all the synsets of a page at once, so that one query reads them."""

    def __init__(self, finder: "Finder") -> None:
        self.finder = finder
        self._waiting: set[str] = set()
        self._examples: dict[str, list[str]] = {}

    def synset(self, id: str, score: float | None = None) -> "Synset":
        self._waiting.add(id)
        found = wordnet.describe(id)
        lemmas = list(found.lemmas)
        return Synset(
            id=id, pos=found.pos, lemmas=lemmas, gloss=found.gloss, score=score, uses=self
        )

    def examples(self, info: Info, id: str, count: int) -> list[str]:
        if id not in self._examples:
            self._examples |= self.finder.usage.examples(list(self._waiting), _MOST_EXAMPLES)
            self._waiting.clear()
        info.context.expect(key for keys in self._examples.values() for key in keys[:count])
        return self._examples[id][:count]


@strawberry.type(description="A WordNet 3.0 synset.")
class Synset:
    id: str
    pos: str
    lemmas: list[str]
    gloss: str
    score: float | None = strawberry.field(description="1 for a sense of the very word sought.")
    uses: strawberry.Private[SynsetUses]

    @strawberry.field(description="How many nodes, attributes and edges carry it.")
    def count(self) -> int:
        return self.uses.finder.usage.counts.get(self.id, 0)

    @strawberry.field(description="The synsets directly above.")
    def hypernyms(self, info: Info) -> list["Synset"]:
        return [
            self.uses.synset(id) for id in info.context.spend(wordnet.describe(self.id).hypernyms)
        ]

    @strawberry.field(description="The synsets directly below.")
    def hyponyms(self, info: Info) -> list["Synset"]:
        return [self.uses.synset(id) for id in info.context.spend(wordnet.hyponyms(self.id))]

    @returns(list[Document], f"The documents that use it most; {_MOST_EXAMPLES} at most.")
    def examples(self, info: Info, first: int = 3) -> Any:
        keys = info.context.spend(self.uses.examples(info, self.id, max(first, 0)))
        return [document for key in keys if (document := document_named(info, key))]
