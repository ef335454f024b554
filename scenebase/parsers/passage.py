"""A whole text as one input, for the baselines that predict the graph of a whole image."""

from bisect import bisect_left

import numpy as np

from scenebase.parsers.pieces import Pieces
from scenebase.parsers.scene.sentences import split_sentences
from scenebase.schema import ScenebaseError, Span

MAX_WORDS = 4000
_WINDOW = 96


class Passage:
    """`ids` has the text's pieces in windows of one length, which are encoded apart."""

    def __init__(self, text: str, pieces: Pieces) -> None:
        self.words: list[str] = []
        self._starts: list[int] = []
        for sentence in split_sentences(text):
            self.words += [*sentence.words, "."]
            self._starts += [*sentence.starts, sentence.ends[-1]]
        if len(self.words) > MAX_WORDS:
            raise ScenebaseError(
                f"The text {text[:40]!r}... has over {MAX_WORDS:,} words, the most that this "
                "parser reads. Split it, or use the scene parser."
            )
        ids, self._firsts = pieces.encode(self.words)
        windows = -(-len(ids) // _WINDOW)
        ids += [pieces.opening] * (-len(ids) % windows)
        self.ids = np.array(ids, np.int64).reshape(windows, -1)

    def place(self, span: Span) -> int:
        """The first piece of a span's last word, counted through all windows."""
        return self._firsts[bisect_left(self._starts, span.end) - 1]
