"""The notation in which recipes are labelled: it numbers words, and reads and checks answers.

labels/README.md describes the notation. A label holds offsets only, never the recipe's text.
"""

import re
from dataclasses import dataclass, field
from typing import Any

_WORD = re.compile(r"\w+(?:[-'’/.°⁄]\w+)*°?")
_UNNUMBERED = {"the", "a", "an", "and"}
_ITEM = re.compile(r"(\d+)(?:-(\d+))?([A-Z]?)((?:[a-z]\d*|\^[a-z]?\d*|[=~]\d*|#\d+(?:,\d+)*)*)")
_MARK = re.compile(r"(\^?[a-z]|[\^=~#])([\d,]*)")
_TAGS = {"F": "F", "T": "T", "D": "D", "Q": "Q", "S": "Sf", "M": "Sf", "U": "St"}
_TAGS |= {"A": "Ac", "P": "Ac", "B": "Ac2", "G": "Af", "H": "At"}
_DEFAULT_LABEL = {"F": "t", "T": "d", "D": "o", "S": "v", "A": "t", "B": "o", "G": "v", "H": "v"}
_LABELS = {"t": "t", "d": "d", "o": "o", "a": "a", "v": "v-tm", "s": "s", "g": "f-set"}


@dataclass
class _Item:
    text: str
    first: int
    last: int
    letter: str
    marks: list[tuple[str, str]]
    frame: int
    heads_frame: bool
    lines: list[int] = field(default_factory=list)


def words(steps: list[str]) -> list[tuple[int, int, int]]:
    """The step (from 0), start and end of each numbered word."""
    return [
        (step, *found.span())
        for step, text in enumerate(steps)
        for found in _WORD.finditer(text)
        if found.group().lower() not in _UNNUMBERED
    ]


def numbered(steps: list[str]) -> list[str]:
    """The steps with a number before each word."""
    shown = list(steps)
    for number, (step, start, _) in reversed(list(enumerate(words(steps), 1))):
        shown[step] = f"{shown[step][:start]}{number}:{shown[step][start:]}"
    return shown


def read_answer(answer: str, steps: list[str], line_count: int) -> tuple[dict[str, Any], list[str]]:
    """The label that an answer stands for, and the faults that keep it from being used."""
    places, faults = words(steps), []
    items: list[_Item] = []
    frames: list[int] = []
    for row in filter(str.strip, re.split(r"[\n;]", answer)):
        for position, text in enumerate(row.split()):
            found = _ITEM.fullmatch(text)
            if not found or (found[3] and found[3] not in _TAGS):
                faults.append(f"{text}: not an item")
                continue
            first, last = int(found[1]), int(found[2] or found[1])
            if not 1 <= first <= last <= len(places) or places[first - 1][0] != places[last - 1][0]:
                faults.append(f"{text}: not words of one step")
                continue
            heads = position == 0 or not frames
            if heads:
                frames.append(first)
            letter = found[3] or ("A" if heads else "F")
            marks = _MARK.findall(found[4])
            items.append(_Item(text, first, last, letter, marks, len(frames) - 1, heads))
    items.sort(key=lambda item: item.first)
    owner: dict[int, int] = {}
    for index, item in enumerate(items):
        if item.first in owner:
            faults.append(f"{item.text}: overlaps {items[owner[item.first]].text}")
        owner |= dict.fromkeys(range(item.first, item.last + 1), index)
    tags = [_TAGS[item.letter] for item in items]
    edges: dict[tuple[int, int], str] = {}

    def find(item: _Item, number: str, frame: int) -> int | None:
        word = int(number) if number.isdigit() else frames[frame] if frame >= 0 else 0
        if word not in owner:
            faults.append(f"{item.text}: word {word} is in no item")
        return owner.get(word)

    def join(item: _Item, source: int | None, letter: str, head: int | None) -> None:
        if source is None or head is None:
            return
        kind = "t" if tags[head] == "T" else "f"
        label = {
            "e": "a-eq" if tags[head].startswith("A") else f"{kind}-eq",
            "p": f"{kind}-part-of",
            "c": "t-comp" if tags[source] == "T" else "f-comp",
            "u": "t-comp",
            **_LABELS,
        }.get(letter)
        if label is None or source == head:
            faults.append(f"{item.text}: unknown edge letter, or an edge to itself")
        else:
            edges[source, head] = label

    for index, item in enumerate(items):
        # A participle stands between its food and the action that takes the food.
        source = before = index
        while before and item.letter not in "QUMP" and items[before - 1].letter in "QUMP":
            before -= 1
            if items[before].letter == "P":
                edges[source, before] = "t"
                source = before
        for mark, number in item.marks:
            if mark == "#":
                item.lines += map(int, number.split(","))
            elif mark[0] in "^=~":
                letter = {"=": "e", "~": "p"}.get(mark, mark[1:] or "t")
                join(item, find(item, number, item.frame - 1), letter, index)
            elif item.letter != "P":
                join(item, source, mark, find(item, number, item.frame))
        if any(not 1 <= line <= line_count for line in item.lines):
            faults.append(f"{item.text}: the list has {line_count} lines")
        if item.heads_frame or item.letter == "P" or any(m.isalpha() for m, _ in item.marks):
            continue
        if item.letter in "QUM":
            things = [n for n in range(index + 1, len(items)) if tags[n] in ("F", "T")]
            join(item, index, "o", things[0] if things else owner[frames[item.frame]])
        else:
            join(item, source, _DEFAULT_LABEL[item.letter], owner[frames[item.frame]])
    label = {
        "entities": [
            [*places[item.first - 1][:2], places[item.last - 1][2], tag]
            for item, tag in zip(items, tags, strict=True)
        ],
        "edges": [[*ends, name] for ends, name in sorted(edges.items())],
        "lines": [[index, line] for index, item in enumerate(items) for line in item.lines],
    }
    return label, faults if items else [*faults, "no items"]
