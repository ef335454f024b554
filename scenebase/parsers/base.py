"""What every parser offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from scenebase.schema import Graph, ScenebaseError
from scenebase.support.batching import batched

UNREAD = "unread"
"""The key in `Graph.extra` that says why a text was left with an empty graph."""

_CHUNK = 2048


class Parser(ABC):
    """Safe to share between threads. A text's graph does not depend on the other texts."""

    signature: str
    """The parser's name and a hash of its model."""

    def following(self, conventions: str) -> "Parser":
        """The same model, writing graphs as that corpus does."""
        raise ScenebaseError("Only the scene parser has conventions. Leave out --conventions.")

    def parse(self, texts: Sequence[str]) -> list[Graph]:
        if isinstance(texts, str):
            raise TypeError("parse takes a list of texts: write parse([text])[0].")
        return list(self.stream(texts))

    def parse_one(self, text: str) -> Graph:
        """Refuses a text that `parse` would leave unread."""
        graph = self.parse([text])[0]
        if UNREAD in graph.extra:
            raise ScenebaseError(
                f"The text {text[:40]!r} is not in English, and this model reads only English. "
                "Translate it, or train a model on graphs in its language (`scenebase train`, with "
                "a multilingual --encoder) and name that with --model."
            )
        return graph

    def stream(self, texts: Iterable[str]) -> Iterator[Graph]:
        """Graphs in the texts' order, holding only a few thousand at a time."""
        for chunk in batched(texts, _CHUNK):
            yield from self._parse(chunk)

    @abstractmethod
    def _parse(self, texts: list[str]) -> list[Graph]: ...
