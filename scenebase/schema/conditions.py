"""Conditions on documents' fields, as the command line, the search page and GraphQL give them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from scenebase.schema.document import column_name
from scenebase.schema.errors import ScenebaseError
from scenebase.schema.fields import Range

Conditions = dict[str, list[Any]]
"""For each field, its alternatives: values and `Range`s. One of them must hold."""

_WRITTEN = re.compile(r"(.+?)(>=|<=|=)(.*)", re.DOTALL)


def parse_conditions(written: Iterable[str]) -> Conditions:
    """`album=home`, `year=2016..2018`, `year>=2016` or `taken<=2024-05`.

    A name that is repeated means either, except that `>=` and `<=` make one range together.
    """
    alternatives: list[tuple[str, Any]] = []
    bounds: dict[str, dict[str, str]] = defaultdict(dict)
    for each in written:
        if not (found := _WRITTEN.fullmatch(each)):
            raise ScenebaseError(
                f"{each!r} is not a condition. Write NAME=VALUE, NAME=LOW..HIGH, NAME>=LOW or "
                "NAME<=HIGH."
            )
        name, operator, value = found.groups()
        if operator == "=":
            alternatives += [(name, meaning) for meaning in _meanings(value)]
        else:
            bounds[column_name(name)]["low" if operator == ">=" else "high"] = value
    return join_conditions(alternatives + [(name, Range(**ends)) for name, ends in bounds.items()])


def join_conditions(alternatives: Iterable[tuple[str, Any]]) -> Conditions:
    joined: Conditions = {}
    for name, alternative in alternatives:
        joined.setdefault(column_name(name), []).append(alternative)
    return joined


def _meanings(value: str) -> list[Any]:
    """`1..5` is a range, and also matches a field that holds those very characters."""
    low, dots, high = value.partition("..")
    if dots and (low or high):
        with suppress(ScenebaseError):
            return [value, Range(low or None, high or None)]
    return [value]
