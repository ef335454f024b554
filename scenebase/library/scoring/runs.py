"""The score of a stored run: counted once, then held in memory and kept with the run."""

import hashlib
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from cachetools import LRUCache
from numpy.typing import NDArray

from scenebase.library.scoring.counting import Count, examples_part
from scenebase.library.scoring.run_pairs import RunPairs
from scenebase.schema import Conflict, Lookup
from scenebase.scoring.breakdown import Analysis
from scenebase.scoring.profile import Pair
from scenebase.scoring.result import Score, Summary, Tally
from scenebase.scoring.statistics import Difference, Interval
from scenebase.store import Store
from scenebase.store.transaction import DERIVED_LOOKUPS
from scenebase.support.batching import batched
from scenebase.support.deadline import within
from scenebase.support.lazy import cached_property

T = TypeVar("T")

_LAYOUT = 2
"""Raise it when what is kept changes, so that earlier counts are not read."""
_DOCUMENTS_AT_ONCE = 1000
_WEIGHT_HELD = 1_000_000
"""A part weighs about one for each item that it has: some 200 MB in all."""
_LEAST_WEIGHT = 500
_COUNTS_HELD = 3


class ScoreCache:
    """The parts of recent scores, and the counts that are under way."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._parts = LRUCache[Hashable, tuple[Any, int]](_WEIGHT_HELD, lambda held: held[1])
        self._counts = LRUCache[Hashable, Count](_COUNTS_HELD)

    def get(self, key: Hashable) -> Any:
        with self._lock:
            return self._parts.get(key, (None,))[0]

    def put(self, key: Hashable, value: object, weight: int) -> None:
        with self._lock:
            self._parts[key] = value, min(max(weight, _LEAST_WEIGHT), _WEIGHT_HELD // 4)

    def counted(self, key: Hashable, pairs: RunPairs) -> dict[str, Any]:
        with self._lock:
            count = self._counts.setdefault(key, Count())
        parts = count.finish(pairs)
        with self._lock:
            self._counts.pop(key, None)
        return parts


class RunScore(Score):
    """Reads at one commit. Items are read when asked for, so the store must still be open.

    Without `keep`, nothing is written to the store.
    """

    def __init__(self, store: Store, cache: ScoreCache, pairs: RunPairs, keep: bool) -> None:
        self._store, self._cache, self._pairs, self._keeps = store, cache, pairs, keep
        self.scorer, self.run, self.gold = pairs.scorer, pairs.run, pairs.gold
        self.split = pairs.split
        identity = repr((_LAYOUT, store.id, self.signature, self.gold, self.split)).encode()
        self._name = DERIVED_LOOKUPS + hashlib.sha256(identity).hexdigest()[:16]
        self._versions = list(map(pairs.snapshot.version, (self.run, self.gold, pairs.dataset)))
        self._key = self.run, self._name, *self._versions
        self._counted: dict[str, Any] = {}
        self.summary, self.intervals = self._part("summary", tuple[Summary, dict[str, Interval]])

    @cached_property
    def tally(self) -> Tally:  # type: ignore[override]
        return self._part("tally", Tally)  # type: ignore[no-any-return]

    @cached_property
    def analysis(self) -> Analysis:  # type: ignore[override]
        return self._part("analysis", Analysis)  # type: ignore[no-any-return]

    def pairs(self, positions: Sequence[int]) -> Iterator[Pair]:
        for batch in batched(positions, _DOCUMENTS_AT_ONCE):
            ids = [self.tally.ids[at] for at in batch]
            keys = list({id.partition("#")[0] for id in ids})
            by_id = {pair.id: pair for pair in self._pairs.of(keys)[0]}
            yield from (by_id[id] for id in ids)

    def examples(self, key: str) -> bytes:
        shard = self._part(examples_part(key, self.summary.items), dict[str, bytes])
        return bytes(shard.get(key, b""))

    def compare(self, baseline: Score) -> dict[str, Difference]:
        if not isinstance(baseline, RunScore):
            return super().compare(baseline)
        return self._derived(baseline._key, lambda: Score.compare(self, baseline), 0)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"run": self.run, "gold": self.gold, "split": self.split}

    def _by_item(self, name: str, work: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        return self._derived(name, work, self.summary.items // 8)

    def _derived(self, name: Hashable, work: Callable[[], T], weight: int) -> T:
        if (value := self._cache.get((self._key, name))) is None:
            self._cache.put((self._key, name), value := work(), weight)
        return value  # type: ignore[no-any-return]

    def _part(self, part: str, model: Any) -> Any:
        """From memory, else from the store, else by counting."""
        if (value := self._counted.get(part, self._cache.get((self._key, part)))) is not None:
            return value
        lookup = self._pairs.snapshot.lookup(self.run, f"{self._name}/{part}")
        if lookup and lookup.entries["versions"] == self._versions:
            self._hold(part, value := msgspec.convert(lookup.entries[part], model))
            return value
        self._counted = self._cache.counted(self._key, self._pairs)
        for name, value in self._counted.items():
            self._hold(name, value)
        if self._keeps and not self._store.read_only:
            self._keep()
        return self._counted[part]

    def _hold(self, part: str, value: Any) -> None:
        if isinstance(value, Analysis):
            weight = sum(map(len, value.breakdowns.values()))
        elif isinstance(value, dict):
            weight = len(value) + sum(map(len, value.values())) // 200
        else:
            weight = len(value.ids) if isinstance(value, Tally) else 0
        self._cache.put((self._key, part), value, weight)

    def _keep(self) -> None:
        # On a conflict someone else has just kept this score, or deleted the run.
        with within(None), suppress(Conflict), self._store.write() as work:
            for part, value in self._counted.items():
                entries = {"versions": self._versions, part: value}
                work.put_lookup(Lookup(self.run, f"{self._name}/{part}", entries))
