"""The probability, for each photo at once, that its boxes meet a condition."""

from typing import NamedTuple

import numpy as np

from scenebase.retrieval.index.arrays import Array, Floats, ranges, run_starts
from scenebase.retrieval.pictures.conditions import MOST_COUNTED, Condition, Wanted
from scenebase.retrieval.pictures.objects import FAINT, TRAITS, Objects, of_classes

_SURE_TRAIT = 60
"""A colour or kind of person is seldom likelier than this, in percent, even when it is plain."""
_BLUR = 0.015
"""How uncertain a box's centre is."""
_BACKGROUND = 0.2
"""An object this much smaller than the largest of its kind often goes uncounted."""
_FOREGROUND_ONLY = 0.5


class Binding(NamedTuple):
    probabilities: Floats
    """By photo."""
    objects: Objects
    fits: Floats
    """How well each of `objects` serves the condition."""
    partners: Objects | None = None
    """For a position between two boxes, the other of each pair."""


def bind(condition: Condition, table: Objects, photos: int) -> Binding:
    objects, fits = _fitting(condition.wanted, table)
    if condition.other:
        return _between(condition, objects, fits, table, photos)
    if condition.kind == "count":
        everywhere = _count(objects, fits, condition.between, photos)
        largest = np.zeros(photos, np.float32)
        np.maximum.at(largest, objects["photo"], objects["area"] * (fits > 0.5))
        near = objects["area"] >= _BACKGROUND * largest[objects["photo"]]
        foreground = _count(objects[near], fits[near], condition.between, photos)
        return Binding(np.maximum(everywhere, _FOREGROUND_ONLY * foreground), objects, fits)
    if condition.direction:
        lead = _lead(condition.direction, objects["x"] - 0.5, objects["y"] - 0.5)
        fits = fits * _step(lead - 0.05) * (objects["node"] != FAINT)
    # Noisy-or: one object that fits is enough.
    none = np.exp(np.bincount(objects["photo"], np.log1p(-fits.clip(0, 0.999)), photos))
    probabilities = none if condition.kind == "absence" else 1 - none
    return Binding(probabilities.astype(np.float32), objects, fits)


def _fitting(wanted: Wanted, table: Objects) -> tuple[Objects, Floats]:
    objects = of_classes(table, wanted.concept.classes)
    fits = objects["score"].copy()
    if wanted.concept.person:
        fits *= (objects["percent"][:, TRAITS[wanted.concept.person]] / _SURE_TRAIT).clip(0, 1)
    for colour in wanted.colours:
        # The colours of "a black and white dog" share one distribution.
        share = objects["percent"][:, TRAITS[colour]] * (len(wanted.colours) / _SURE_TRAIT)
        fits *= share.clip(0, 1) ** (1 / len(wanted.colours))
    return objects, fits


def _count(objects: Objects, fits: Floats, between: range, photos: int) -> Floats:
    """The Poisson binomial distribution, built up one object of every photo at a time."""
    starts = np.flatnonzero(run_starts(objects["photo"]))
    sizes = np.diff(starts, append=len(objects))
    order = np.argsort(-sizes, kind="stable")
    starts, sizes = starts[order], sizes[order]
    # The last row gathers all higher counts.
    highest = between.start if between.stop > MOST_COUNTED else between.stop
    counts = np.zeros((highest + 1, len(starts)), np.float32)
    counts[0] = 1
    for turn in range(sizes.max(initial=0)):
        some = np.count_nonzero(sizes > turn)
        moved = counts[:-1, :some] * fits[starts[:some] + turn]
        counts[:-1, :some] -= moved
        counts[1:, :some] += moved
    probabilities = np.zeros(photos, np.float32)
    probabilities[objects["photo"][starts]] = counts[between.start : between.stop].sum(axis=0)
    return probabilities


def _between(
    condition: Condition, objects: Objects, fits: Floats, table: Objects, photos: int
) -> Binding:
    assert condition.other
    others, their_fits = _fitting(condition.other, table)
    ours, theirs = (np.flatnonzero(each["node"] != FAINT) for each in (objects, others))
    sizes = np.bincount(others["photo"][theirs], minlength=photos)
    own = objects["photo"][ours]
    first, second = (
        ours.repeat(sizes[own]),
        theirs[ranges((sizes.cumsum() - sizes)[own], sizes[own])],
    )
    objects, others = objects.take(first), others.take(second)
    lead = _lead(condition.direction, objects["x"] - others["x"], objects["y"] - others["y"])
    paired = fits[first] * their_fits[second] * _step(lead) * (objects["node"] != others["node"])
    probabilities = np.zeros(photos, np.float32)
    np.maximum.at(probabilities, objects["photo"], paired)
    return Binding(probabilities, objects, paired, others)


def _lead(direction: str, across: Array, down: Array) -> Array:
    """How far an offset goes that way, less a little for going another way."""
    if direction == "middle":
        return 0.2 - np.maximum(np.abs(across), np.abs(down) / 2)
    along, aside = (across, down) if direction in ("left", "right") else (down, across)
    lead: Array = (along if direction in ("right", "bottom") else -along) - 0.15 * np.abs(aside)
    return lead


def _step(lead: Array) -> Floats:
    step: Floats = (0.5 + 0.5 * np.tanh(lead / (2 * _BLUR))).astype(np.float32)
    return step
