"""Arithmetic on boxes: rows of left, top, right and bottom, in fractions of their picture."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scenebase.schema import Box, LinkedBox

Floats = NDArray[np.floating[Any]]

WHOLE: Floats = np.array([[0, 0, 1, 1]], np.float32)


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, np.float32)


def fractions(boxes: Sequence[Box], width: float, height: float) -> Floats:
    corners = [(box.x, box.y, box.x + box.width, box.y + box.height) for box in boxes]
    scaled = np.array(corners, np.float32).reshape(-1, 4) / floats([width, height] * 2)
    return floats(scaled.clip(0, 1))


def in_pixels(box: Floats, width: int, height: int, picture: str) -> LinkedBox:
    left, top, right, bottom = np.rint(box * ([width, height] * 2)).astype(int).tolist()
    left, top = min(left, width - 1), min(top, height - 1)
    return LinkedBox(left, top, max(right - left, 1), max(bottom - top, 1), picture=picture)


def areas(boxes: Floats) -> Floats:
    sizes = boxes[..., 2:] - boxes[..., :2]
    return floats(sizes[..., 0].clip(1e-4) * sizes[..., 1].clip(1e-4))


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def shared_areas(first: Floats, second: Floats) -> Floats:
    """Row by row; the two broadcast."""
    starts = np.maximum(first[..., :2], second[..., :2])
    sizes = (np.minimum(first[..., 2:], second[..., 2:]) - starts).clip(0)
    shared: Floats = sizes[..., 0] * sizes[..., 1]
    return shared


def overlaps(first: Floats, second: Floats) -> Floats:
    """Intersection over union, row by row; the two broadcast."""
    shared = shared_areas(first, second)
    return shared / (areas(first) + areas(second) - shared)


def parts(boxes: Floats, part: Sequence[float]) -> Floats:
    """The same part of each box, itself given as a box in fractions of it."""
    starts, sizes = np.tile(boxes[:, :2], 2), np.tile(boxes[:, 2:] - boxes[:, :2], 2)
    return floats(starts + sizes * floats(part))


def cell_shares(boxes: Floats, grid: int) -> Floats:
    """For each box, how much of each cell of a square grid it covers, row by row."""
    edges = np.arange(grid, dtype=np.float32)
    starts, ends = boxes[:, :2, None] * grid, boxes[:, 2:, None] * grid
    covered = np.minimum(np.maximum(ends, starts + 1e-3), edges + 1) - np.maximum(starts, edges)
    across, down = covered.clip(0).transpose(1, 0, 2)
    shares: Floats = (down[:, :, None] * across[:, None, :]).reshape(len(boxes), grid * grid)
    return shares


def enclosing(boxes: Floats) -> Floats:
    """One row: the smallest box that holds them all."""
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])[None]
