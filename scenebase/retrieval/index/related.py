"""Each word's synonyms, and more weakly its nearest neighbours: a table that ships with search."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from scenebase.retrieval.index.arrays import Array, starts_of

SHIPPED_FILE = Path(__file__).parents[1] / "model" / "related.npz"


class RelatedWords:
    def __init__(self, words: Array, starts: Array, others: Array, percents: Array) -> None:
        self._arrays = {"words": words, "starts": starts, "others": others, "percents": percents}
        self._words: list[str] = words.tobytes().decode().split("\n")
        self._numbers = {word: number for number, word in enumerate(self._words)}

    @classmethod
    def of(cls, table: Mapping[str, Mapping[str, float]]) -> "RelatedWords":
        numbers = {word: number for number, word in enumerate(table)}
        return cls(
            np.frombuffer("\n".join(table).encode(), np.uint8),
            starts_of([len(each) for each in table.values()]).astype(np.int32),
            np.array([numbers[other] for each in table.values() for other in each], np.uint16),
            np.array([round(100 * s) for each in table.values() for s in each.values()], np.uint8),
        )

    def __contains__(self, word: str) -> bool:
        return word in self._numbers

    def __getitem__(self, word: str) -> dict[str, float]:
        """With strengths from 0 to 1."""
        if (number := self._numbers.get(word)) is None:
            return {}
        own = slice(*self._arrays["starts"][number : number + 2])
        others, percents = (self._arrays[name][own].tolist() for name in ("others", "percents"))
        return {
            self._words[at]: percent / 100 for at, percent in zip(others, percents, strict=True)
        }

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **self._arrays)  # type: ignore[arg-type]


@cache
def shipped_related() -> RelatedWords:
    with np.load(SHIPPED_FILE) as saved:
        return RelatedWords(**saved)
