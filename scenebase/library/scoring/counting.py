"""Counting a stored run, in steps that a later request can go on from."""

import threading
import time
import zlib
from collections import Counter
from typing import Any

from scenebase.library.scoring.run_pairs import RunPairs
from scenebase.schema import NotFound, NotReady
from scenebase.scoring import statistics
from scenebase.scoring.breakdown import Analyst
from scenebase.scoring.detection import Detection
from scenebase.scoring.result import Tally, summarise
from scenebase.support.allocator import collector_paused
from scenebase.support.deadline import DeadlineExceeded, seconds_left, within
from scenebase.support.progress import progress

_FIRST_STEP, _LARGEST_STEP = 50, 1000
"""Documents. A step doubles for as long as it takes under a quarter of a second."""
_SHORT_STEP_SECONDS = 0.25
_SECONDS_TO_ANSWER = 0.3
_ITEMS_A_SHARD = 4000
_THRESHOLD_NOTE = (
    "Weak detections were left out when this run was loaded, which lowers Recall@K. "
    "To compare with published figures, load it again without a threshold."
)


def examples_part(key: str, items: int) -> str:
    """Examples are kept in shards, so that one row's are read without all the others."""
    return f"examples-{zlib.crc32(key.encode(errors='replace')) % (1 + items // _ITEMS_A_SHARD)}"


class Count:
    """Requests for one score share its count, and take turns at it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._keys: list[str] | None = None
        self._analyst: Analyst | None = None
        self._done, self._step, self._skipped = 0, _FIRST_STEP, 0
        self._tally, self._left_out = Tally([], []), Counter[str]()
        self._parts: dict[str, Any] = {}

    def finish(self, pairs: RunPairs) -> dict[str, Any]:
        """The parts of the score by name. Near a request's time limit, raises `NotReady`."""
        left = seconds_left()
        if not self._lock.acquire(timeout=-1 if left is None else left / 2):
            raise self._not_ready(pairs)
        try:
            with collector_paused():
                self._parts = self._parts or self._counted(pairs)
            return self._parts
        finally:
            self._lock.release()

    def _counted(self, pairs: RunPairs) -> dict[str, Any]:
        keys = self._keys = self._keys or pairs.keys()
        analyst = self._analyst = self._analyst or Analyst(pairs.scorer.profile)
        before, taken = self._done, 0.0
        with progress(label="Scoring", unit="documents", total=len(keys) - before) as bar:
            while step := keys[self._done : self._done + self._step]:
                left, started = seconds_left(), time.monotonic()
                if self._done > before and left and left < 3 * taken + _SECONDS_TO_ANSWER:
                    raise self._not_ready(pairs)
                try:
                    self._add(pairs, step, analyst)
                except DeadlineExceeded:
                    self._step = max(1, self._step // 4)
                    raise
                if (taken := time.monotonic() - started) < _SHORT_STEP_SECONDS:
                    self._step = min(2 * self._step, _LARGEST_STEP)
                bar.update(len(step))
        with within(None):
            return self._summed_up(pairs, analyst)

    def _add(self, pairs: RunPairs, keys: list[str], analyst: Analyst) -> None:
        """Nothing changes until all of the step is matched, so it may be cut short."""
        found, left_out = pairs.of(keys)
        matches = list(pairs.scorer.matches(pairs.scorer.to_score(found)))
        for pair, match, counts in matches:
            self._tally.ids.append(pair.id)
            self._tally.rows.append(counts)
            analyst.add(pair, match)
        self._left_out += left_out
        self._skipped += len(found) - len(matches)
        self._done += len(keys)

    def _summed_up(self, pairs: RunPairs, analyst: Analyst) -> dict[str, Any]:
        scorer, rows = pairs.scorer, self._tally.rows
        if all(missing for missing, *_ in rows):
            split = f" in the split {pairs.split}" if pairs.split else ""
            raise NotFound(
                f"{pairs.gold} has no {scorer.profile.kind} graphs for what the run {pairs.run} "
                f"predicts{split}. Choose another gold, split or profile."
            )
        summary = summarise(scorer, rows, self._notes(pairs), self._skipped)
        intervals = statistics.intervals(scorer.profile, rows, scorer.settings.average)
        analysis, examples = analyst.finish()
        parts: dict[str, Any] = {"tally": self._tally, "analysis": analysis}
        parts |= {f"examples-{at}": {} for at in range(1 + len(rows) // _ITEMS_A_SHARD)}
        for key, positions in examples.items():
            parts[examples_part(key, len(rows))][key] = bytes(positions)
        return parts | {"summary": (summary, intervals)}

    def _notes(self, pairs: RunPairs) -> list[str]:
        notes = [f"{reason}: {count:,}." for reason, count in self._left_out.items()]
        if pairs.gold == pairs.dataset and "train" in (splits := pairs.splits()) and splits[1:]:
            notes.append(f"All splits count, training data too: {', '.join(splits)}. Choose one.")
        profile = pairs.scorer.profile
        cut = any("under the threshold" in label for label in pairs.source.report)
        if cut and isinstance(profile, Detection) and not pairs.keeps_rankings():
            notes.append(_THRESHOLD_NOTE)
        return notes

    def _not_ready(self, pairs: RunPairs) -> NotReady:
        share = self._done / len(self._keys) if self._keys else 0
        return NotReady(f"{share:.0%} of the run {pairs.run} is scored. Ask again to go on.")
