"""Figures from per-item counts, with bootstrap intervals and a paired test."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from scenebase.scoring.profile import MEASURES, Array, Counts, Profile, Totals, ratio
from scenebase.support.batching import batched
from scenebase.support.deadline import check_deadline

DRAWS = 1000
SEED = 12345
_WEIGHTS_AT_ONCE = 1 << 21

Interval = tuple[float, float]


class Difference(Struct):
    """One figure of two systems on the same items, and whether chance explains the gap."""

    figure: str
    value: float
    baseline: float
    difference: float
    interval: Interval
    p_value: float


def figure_name(group: str, measure: str) -> str:
    return f"{group}_{measure}" if group else measure


class Estimator:
    """Gives every figure for any weighting of the items, so a resampling is only a product."""

    def __init__(self, profile: Profile, rows: Sequence[Counts], average: str) -> None:
        self.counts = counts = profile.table(rows)
        self.size = len(rows)
        self._average = average
        self._pools_groups = profile.pools_groups
        self._mean_shares = profile.mean_shares(rows, average == "micro")
        self._columns: dict[str, Sequence[Any]] = {}
        totals = profile.totals(counts)
        for group, total in totals.items():
            # An item with no attributes on either side says nothing about attributes, but two
            # graphs that are wholly empty agree.
            every_item = profile.counts_empty_items and not group
            counted = np.ones(self.size) if every_item else total.predicted + total.gold > 0
            measures = total.measures(1 - counts[:, 0] if every_item else 0.0)
            self._columns[group] = [*total, *measures, counted]
        self._groups = list(totals)
        for name, (part, whole) in profile.shares(counts).items():
            pooled = average == "micro" or profile.pools_groups
            self._columns[name] = (part, whole) if pooled else (ratio(part, whole, 0.0), whole > 0)
        self._values = np.array([row for block in self._columns.values() for row in block]).T

    def figures(self, weights: Array) -> dict[str, Array]:
        """For each row of weights; NaN where the items say nothing about a figure."""
        sums = iter((weights @ self._values).T)
        figures = {}
        for name, block in self._columns.items():
            summed = [next(sums) for _ in block]
            if name in self._groups:
                figures.update(self._averages(name, summed))
            else:
                figures[name] = ratio(summed[0], summed[1])
        for name, (parts, wholes) in self._mean_shares.items():
            whole = weights @ wholes
            figures[name] = ratio(ratio(weights @ parts, whole, 0.0).sum(1), (whole > 0).sum(1))
        return {name: np.minimum(values, 1.0) for name, values in figures.items()}

    def point(self) -> dict[str, float]:
        figures = self.figures(np.ones((1, self.size)))
        return {name: float(value) for name, (value,) in figures.items() if not np.isnan(value)}

    def resampled(self) -> dict[str, Array]:
        batches = [self.figures(weights) for weights in _resamplings(self.size)]
        return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}

    def _averages(self, group: str, sums: list[Array]) -> dict[str, Array]:
        macro = [ratio(total, sums[7]) for total in sums[4:7]]
        micro = Totals(*sums[:4]).measures(macro[0])
        pooled = self._average == "micro" or (group and self._pools_groups)
        chosen = {group: micro if pooled else macro}
        if not group:
            chosen |= {"macro": macro, "micro": micro}
        return {
            figure_name(prefix, measure): value
            for prefix, values in chosen.items()
            for measure, value in zip(MEASURES, values, strict=True)
        }


def intervals(profile: Profile, rows: Sequence[Counts], average: str) -> dict[str, Interval]:
    """95% percentile intervals. Rows are sorted so that the order of items changes nothing."""
    draws = Estimator(profile, sorted(rows, key=tuple), average).resampled()
    return {name: _middle(values) for name, values in draws.items() if not np.isnan(values).all()}


def bootstrap(
    values: NDArray[Any], statistic: Callable[[NDArray[Any]], Mapping[str, float]]
) -> dict[str, Interval]:
    """The same intervals for any figures of one value an item, such as a median."""
    ordered = np.sort(values)
    draws = [statistic(ordered[picks]) for picks in _picks(len(values))]
    return {name: _middle(np.array([draw[name] for draw in draws])) for name in draws[0]}


def paired_test(
    profile: Profile, pairs: Sequence[tuple[Counts, Counts]], average: str
) -> list[Difference]:
    """A paired bootstrap: both systems are scored on the same resamplings of the items."""
    ours, theirs = (Estimator(profile, rows, average) for rows in zip(*sorted(pairs), strict=True))
    values, baselines = ours.point(), theirs.point()
    our_draws, their_draws = ours.resampled(), theirs.resampled()
    differences = []
    for name in filter(baselines.__contains__, values):
        gap = values[name] - baselines[name]
        gaps = our_draws[name] - their_draws[name]
        gaps = gaps[~np.isnan(gaps)]
        # Centred on the observed gap, the draws show what chance alone does. On a handful of
        # items they show too little, so the floor is the least p that a sign test could give.
        as_large = np.count_nonzero(np.abs(gaps - gap) >= abs(gap) - 1e-12)
        p_value = max(float(as_large + 1) / (len(gaps) + 1), 0.5 ** (len(pairs) - 1))
        differences.append(
            Difference(name, values[name], baselines[name], gap, _middle(gaps), p_value)
        )
    return differences


def _picks(size: int) -> Iterator[NDArray[np.int64]]:
    generator = np.random.default_rng(SEED)
    for _ in range(DRAWS):
        check_deadline()
        yield generator.integers(size, size=size)


def _resamplings(size: int) -> Iterator[Array]:
    """How often each draw picks each item, in batches of bounded memory."""
    counts = (np.bincount(picks, minlength=size) for picks in _picks(size))
    for batch in batched(counts, max(1, _WEIGHTS_AT_ONCE // size)):
        yield np.array(batch, np.float64)


def _middle(values: Array) -> Interval:
    ordered = np.sort(values[~np.isnan(values)])
    tail = len(ordered) // 40
    return float(ordered[tail]), float(ordered[-1 - tail])
