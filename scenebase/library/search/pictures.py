"""What a search gains from the photos that have been looked at."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scenebase.parsers import load_parser
from scenebase.retrieval.index.arrays import Flags, Floats
from scenebase.retrieval.pictures.conditions import picture_query
from scenebase.retrieval.pictures.evidence import Evidence, example_evidence, text_evidence
from scenebase.retrieval.pictures.explain import Shown, explain_by_pictures
from scenebase.retrieval.pictures.fusion import Seen
from scenebase.retrieval.pictures.index import PictureIndex
from scenebase.retrieval.ranking.query import Query
from scenebase.retrieval.results import Hit
from scenebase.schema import Graph, Node
from scenebase.store import Filter, Snapshot
from scenebase.vision.sight import PARSER, Sight

ANY_PICTURE = Graph([Node(["picture"])])
"""The query's graph for an example in which nothing could be named."""


class Example(NamedTuple):
    """A picture to be like."""

    vector: Floats
    embedder: str
    image: Any = None
    """Its pixels, for an index that another embedder made."""


def look_at_example(image: Any) -> tuple[Graph, Example]:
    """`image` is a path, an open file, its bytes, or a Pillow image."""
    from scenebase.support.pictures import open_picture
    from scenebase.vision.photo import LONGEST_SIDE

    if isinstance(image, str | Path):
        image = Path(image).expanduser()
    pixels = open_picture(io.BytesIO(image) if isinstance(image, bytes) else image, LONGEST_SIDE)
    parser: Any = load_parser(PARSER)
    seen: tuple[Graph, Sight] = parser.see(pixels, pixels.size)
    vector = np.frombuffer(seen[1].vector, "<f2").astype(np.float32)
    return seen[0] if seen[0].nodes else ANY_PICTURE, Example(vector, seen[1].embedder, pixels)


class PictureSearch:
    """Over one selection of a store. `searched` marks an index's photos that it selects, and
    `with_words` says whether the datasets' texts and graphs count."""

    def __init__(
        self,
        snapshot: Snapshot,
        indexes: Sequence[PictureIndex],
        searched: Callable[[PictureIndex], Flags],
        with_words: bool,
    ) -> None:
        self._snapshot, self._with_words = snapshot, with_words
        self._indexes = indexes
        self._searched = [(index, flags) for index in indexes if (flags := searched(index)).any()]

    def example(self, key: str) -> Example | None:
        """A stored document's photo: for a recipe, the last."""
        for index in self._indexes:
            if photos := index.photos_of.get(key):
                return Example(index.vectors[photos[-1]].astype(np.float32), index.header.embedder)
        return None

    def seen(self, asked: Query | Example, exclude: str | None = None) -> list[Seen]:
        """What each index says of its photos."""
        found, words = [], asked.words.keys() if isinstance(asked, Query) else ()
        for index, allowed in self._searched:
            if evidence := self._evidence(asked, index):
                allowed = allowed & ~index.holding([exclude]) if exclude else allowed
                described = index.described & self._with_words
                found.append(Seen(index, evidence, allowed, described, words))
        return found

    def explain(self, asked: Query | Example, hits: list[Hit], seen: list[Seen]) -> None:
        """Each hit is explained by its best photo, whose graph joins its document."""
        left = {hit.key: hit for hit in hits}
        for index, (odds, _), _, described, _ in seen:
            keys = [key for key in left if key in index.photos_of]
            selection = Filter(source=index.header.run, documents=keys)
            graphs = {(g.document, g.id): g for g in self._snapshot.graphs(selection)}
            shown = []
            for key in keys:
                photo = max(index.photos_of[key], key=odds.__getitem__)
                if graph := graphs.get((key, index.header.pictures[photo])):
                    shown.append(Shown(hit := left.pop(key), graph, described[photo], odds[photo]))
                    if hit.document and all(each.key != graph.key for each in hit.document.graphs):
                        hit.document.graphs.append(graph)
            if shown:
                explain_by_pictures(
                    picture_query(asked) if isinstance(asked, Query) else None, shown
                )

    def _evidence(self, asked: Query | Example, index: PictureIndex) -> Evidence | None:
        if isinstance(asked, Query):
            return text_evidence(picture_query(asked), index)
        if asked.embedder == index.header.embedder:
            return example_evidence(asked.vector, index)
        if asked.image is None:
            return None
        from scenebase.vision.photo import embedder_for

        return example_evidence(embedder_for(index.header.embedder).picture(asked.image), index)
