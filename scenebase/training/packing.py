"""Packed batches: short examples share a row and attend only to themselves."""

from collections.abc import Iterable
from typing import NamedTuple

from scenebase.parsers.pieces import Pieces
from scenebase.training.examples import Example

ROW_WIDTH = 64
IGNORED = -100


class Encoded(NamedTuple):
    example: Example
    ids: list[int]
    firsts: list[int]


Batch = list[list[Encoded]]


def pack(examples: Iterable[Example], pieces: Pieces, batch_pieces: int) -> list[Batch]:
    """Fill batches in order, each example into the first row with room."""
    batches: list[Batch] = []
    room: list[int] = []
    for example in examples:
        encoded = Encoded(example, *pieces.encode(example.words))
        size = len(encoded.ids)
        row = next((row for row, left in enumerate(room) if left >= size), None)
        if row is None:
            if not batches or len(room) * ROW_WIDTH >= batch_pieces:
                batches.append([])
                room = []
            row = len(room)
            batches[-1].append([])
            room.append(ROW_WIDTH)
        batches[-1][row].append(encoded)
        room[row] -= size
    return batches
