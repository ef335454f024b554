"""Documents' own fields: conditions on them, and their commonest values."""

from collections.abc import Iterator
from typing import Any

import strawberry
from strawberry import Parent
from strawberry.scalars import JSON

from scenebase.schema import ScenebaseError
from scenebase.schema.conditions import Conditions, join_conditions, parse_conditions
from scenebase.schema.fields import FieldSummary, Range
from scenebase.service.graphql.context import Info


@strawberry.input(description="Any alternative may hold, as may any entry of the same name.")
class FieldValue:
    name: str
    value: str | None = None
    values: list[str] | None = None
    min: JSON | None = strawberry.field(default=None, description="A number or date, included.")
    max: JSON | None = strawberry.field(default=None, description='"2024-05" includes all of May.')

    def alternatives(self) -> Iterator[Any]:
        has_range = self.min is not None or self.max is not None
        if self.value is None and not self.values and not has_range:
            raise ScenebaseError(
                f"Give the field {self.name!r} a `value`, `values`, `min` or `max`."
            )
        yield from [] if self.value is None else [self.value]
        yield from self.values or ()
        yield from [Range(self.min, self.max)] if has_range else []  # type: ignore[arg-type]


def conditions_of(
    info: Info, given: list[FieldValue] | None, written: list[str] | None = None
) -> Conditions:
    """`written` conditions are spelled as on the command line."""
    listed = [(each.name, option) for each in given or () for option in each.alternatives()]
    info.context.limits.check("page_size", len(listed) + len(written or ()))
    parsed = parse_conditions(written or ())
    return join_conditions(listed + [(name, each) for name in parsed for each in parsed[name]])


@strawberry.type
class ValueCount:
    value: str
    count: int


@strawberry.type(description="One of the fields that documents have.")
class Field:
    name: str
    kind: str = strawberry.field(description="number, date or text: what most values are.")
    documents: int
    distinct: int
    low: str | None = strawberry.field(description="The least of its numbers or dates.")
    high: str | None

    @strawberry.field(description="The commonest first.")
    @staticmethod
    def values(field: Parent[FieldSummary], info: Info) -> list[ValueCount]:
        counted = info.context.spend(field.values)
        return [ValueCount(value=info.context.weigh(value), count=n) for value, n in counted]
