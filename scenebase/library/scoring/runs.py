"""The score of a stored run: counted in one pass over the store, then kept with the run."""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from scenebase.library.base import collector_paused, select
from scenebase.schema import Conflict, Document, Graph, Lookup, NotFound, ScenebaseError
from scenebase.scoring.breakdown import Analysis, Analyst
from scenebase.scoring.detection import Detection
from scenebase.scoring.documents import count_unpaired, document_pairs
from scenebase.scoring.evaluation import Scorer, default_profile
from scenebase.scoring.profile import Pair
from scenebase.scoring.result import Score, Summary, Tally, summarise, unpaired_notes
from scenebase.scoring.settings import Settings
from scenebase.scoring.statistics import Interval
from scenebase.store import Filter, Snapshot, Store
from scenebase.store.transaction import DERIVED_LOOKUPS
from scenebase.support.lazy import cached_property

_DOCUMENTS_AT_ONCE = 1000
_GRAPHS_SAMPLED = 20
_ITEMS_A_SHARD = 4000
_THRESHOLD_NOTE = (
    "Weak detections were left out when this run was loaded, which lowers Recall@K. "
    "To compare with published figures, load it with --threshold 0."
)


class RunScore(Score):
    """Reads at one commit. Items are read when asked for, so the store must still be open."""

    def __init__(
        self,
        store: Store,
        snapshot: Snapshot,
        run: str,
        gold: str | None,
        split: str | None,
        settings: Settings,
    ) -> None:
        self._snapshot = snapshot
        source = snapshot.source(run, "run")
        if not (gold := gold or source.dataset):
            raise ScenebaseError(f"The run {run} belongs to no dataset. Name one with --gold.")
        snapshot.source(gold)
        self.run, self.gold, self.split = run, gold, split or source.split
        self._dataset = source.dataset or gold
        if settings.profile is None:
            sample = snapshot.page(Graph, Filter(source=run), 0, _GRAPHS_SAMPLED)
            settings = replace(settings, profile=default_profile(graph for _, graph in sample))
        self.scorer = Scorer(settings, source.settings.get("signature") or source.parser)

        identity = repr((store.id, self.signature, gold, self.split)).encode()
        self._name = DERIVED_LOOKUPS + hashlib.sha256(identity).hexdigest()[:16]
        self._versions = [snapshot.version(name) for name in (run, gold, self._dataset)]
        self._shards: dict[int, dict[str, Any]] = {}
        if kept := self._kept("summary", tuple[Summary, dict[str, Interval]]):
            self.summary, self.intervals = kept
        else:
            with collector_paused():
                self._count()
            self._keep(store)

    @cached_property
    def tally(self) -> Tally:  # type: ignore[override]
        return self._kept("tally", Tally)  # type: ignore[no-any-return]

    @cached_property
    def analysis(self) -> Analysis:  # type: ignore[override]
        return self._kept("analysis", Analysis)  # type: ignore[no-any-return]

    def pairs(self, positions: Sequence[int]) -> Iterator[Pair]:
        for start in range(0, len(positions), _DOCUMENTS_AT_ONCE):
            ids = [self.tally.ids[at] for at in positions[start : start + _DOCUMENTS_AT_ONCE]]
            keys = list({id.partition("#")[0] for id in ids})
            by_id = {pair.id: pair for pair in self._pairs_of(keys)[0]}
            yield from (by_id[id] for id in ids)

    def examples(self, key: str) -> bytes:
        if (shard := self._shard_of(key)) not in self._shards:
            self._shards[shard] = self._kept(f"examples-{shard}", dict[str, bytes])
        return bytes(self._shards[shard].get(key, b""))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"run": self.run, "gold": self.gold, "split": self.split}

    def _count(self) -> None:
        scope = select(self._snapshot, self._dataset, split=self.split)
        keys = self._snapshot.document_keys(scope)
        unpaired = 0

        def stream() -> Iterator[Pair]:
            nonlocal unpaired
            for start in range(0, len(keys), _DOCUMENTS_AT_ONCE):
                pairs, left_out = self._pairs_of(keys[start : start + _DOCUMENTS_AT_ONCE])
                unpaired += left_out
                yield from pairs

        self.tally, analyst = Tally([], []), Analyst(self.scorer.profile)
        total = self._snapshot.count(Graph, Filter(source=self.run, split=self.split))
        for pair, match, counts in self.scorer.matches(stream(), total):
            self.tally.ids.append(pair.id)
            self.tally.rows.append(counts)
            analyst.add(pair, match)
        self._check_overlap()
        report = self._snapshot.source(self.run).report
        cut = any("under the threshold" in label for label in report)
        notes = [_THRESHOLD_NOTE] if cut and isinstance(self.scorer.profile, Detection) else []
        self.summary = summarise(self.scorer, self.tally.rows, notes + unpaired_notes(unpaired))
        self.analysis, examples = analyst.finish()
        self._shards = {shard: {} for shard in range(self._shard_count)}
        for key, positions in examples.items():
            self._shards[self._shard_of(key)][key] = positions

    def _check_overlap(self) -> None:
        if all(missing for missing, *_ in self.tally.rows):
            within = f" in the split {self.split}" if self.split else ""
            raise NotFound(
                f"{self.gold} has no {self.scorer.profile.kind} graphs for what the run "
                f"{self.run} predicts{within}. Check --gold, --split and --profile."
            )

    def _pairs_of(self, keys: list[str]) -> tuple[list[Pair], int]:
        """The items of some documents, and how many of their predictions have no gold."""
        # A user's file of gold graphs has the same ids, in a collection of its own.
        twins = {f"{self.gold}:{key.partition(':')[2]}": key for key in keys}
        twins = twins if self.gold != self._dataset else {}
        ours = self._held(self.run, self._dataset, keys, self.split)
        theirs = self._held(self.gold, self.gold, [*keys, *twins], None)
        theirs.update({key: theirs[twin] for twin, key in twins.items() if twin in theirs})
        pairs, unpaired = [], 0
        for key in keys:
            predicted = ours[key]
            if not (predicted.texts or self._of_documents):
                continue  # A parser had nothing to read here, so it has missed nothing.
            own = document_pairs(
                key, predicted.texts, predicted, theirs[key], of_texts=self._of_texts
            )
            unpaired += count_unpaired(predicted.graphs, own)
            pairs += own
        return pairs, unpaired

    def _held(
        self, source: str, dataset: str, keys: list[str], split: str | None
    ) -> dict[str, Document]:
        """A source's graphs, with the texts of a dataset that they may describe."""
        documents: dict[str, Document] = defaultdict(lambda: Document(""))
        described = set()
        for text in self._snapshot.texts(Filter(documents=keys, source=dataset, split=split)):
            documents[text.document].texts.append(text)
            described.add(text.key)
        selection = Filter(documents=keys, source=source, kind=self.scorer.profile.kind)
        for graph in self._snapshot.graphs(selection):
            if not (split and graph.text) or f"{graph.document}#{graph.text}" in described:
                documents[graph.document].graphs.append(graph)
        return documents

    @cached_property
    def _of_texts(self) -> bool:
        return self._snapshot.has_graph(Filter(source=self.run), of_text=True)

    @cached_property
    def _of_documents(self) -> bool:
        return self._snapshot.has_graph(Filter(source=self.run), of_text=False)

    @property
    def _shard_count(self) -> int:
        """Examples are kept in shards, so that one row's are read without all the others."""
        return 1 + self.summary.items // _ITEMS_A_SHARD

    def _shard_of(self, key: str) -> int:
        return zlib.crc32(key.encode(errors="replace")) % self._shard_count

    def _kept(self, part: str, model: Any) -> Any:
        """A stored part of this score, unless the run or the gold has changed since."""
        lookup = self._snapshot.lookup(self.run, f"{self._name}/{part}")
        if lookup and lookup.entries["versions"] == self._versions:
            return msgspec.convert(lookup.entries[part], model)
        return None

    def _keep(self, store: Store) -> None:
        # On a conflict someone else has just kept this score, or deleted the run.
        with suppress(Conflict), store.write() as work:
            for part, value in self._parts():
                entries = {"versions": self._versions, part: value}
                work.put_lookup(Lookup(self.run, f"{self._name}/{part}", entries))

    def _parts(self) -> Iterator[tuple[str, object]]:
        yield "summary", (self.summary, self.intervals)
        yield "tally", self.tally
        yield "analysis", self.analysis
        for shard, examples in self._shards.items():
            yield f"examples-{shard}", {key: bytes(packed) for key, packed in examples.items()}
