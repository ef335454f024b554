"""A read of one table of records. It is written once, and each engine renders it.

Expressions are those that Cypher and SQL have in common, with the row as `r` and parameters as
`$name`, and four that an engine translates:

    r.key IN $list                  r.facets CONTAINS $text
    r.ordering.NAME                 r.facets CONTAINS ANY $list
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scenebase.store.tables import Table

COUNT = "count(*)"


@dataclass(frozen=True, slots=True)
class Exists:
    """True if a row of another table, called `row`, meets the conditions."""

    table: Table
    row: str
    index: str
    where: Sequence[str]
    negated: bool = False


@dataclass(frozen=True, slots=True)
class AnyOf:
    options: Sequence["Condition"]


Condition = str | Exists | AnyOf


@dataclass(frozen=True, slots=True)
class Query:
    table: Table
    returns: str
    """Expressions separated by commas, or `COUNT`."""
    index: str
    """The columns of the index to use, each of which `where` must restrict."""
    where: Sequence[Condition]
    parameters: Mapping[str, Any] = field(default_factory=dict)
    order: str | None = None
    """A column."""
    limit: int | None = None


def render(conditions: Sequence[Condition], exists: Callable[[Exists, str], str]) -> str:
    """The conditions as one expression, given how an engine writes a subquery."""

    def rendered(condition: Condition) -> str:
        if isinstance(condition, Exists):
            return "NOT " * condition.negated + exists(condition, " AND ".join(condition.where))
        if isinstance(condition, AnyOf):
            return f"({' OR '.join(map(rendered, condition.options))})"
        return condition

    return " AND ".join(map(rendered, conditions))
