"""Refuses queries that are too deep or wide, before anything else walks them.

Fragments that each use the next twice make a short query exponentially large, and Strawberry's own
depth limiter would follow every copy.
"""

from collections.abc import Iterator
from typing import NamedTuple

from graphql import (
    DocumentNode,
    ExecutableDefinitionNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    SelectionSetNode,
)
from strawberry.extensions import SchemaExtension

from scenebase.service.limits import Limits

# The standard introspection query is this deep, and reads no data.
_INTROSPECTION_DEPTH = 15


class _Size(NamedTuple):
    depth: int = 0
    fields: int = 0
    aliases: int = 0


class QueryShape(SchemaExtension):
    def __init__(self, limits: Limits) -> None:
        self._limits = limits

    def on_validate(self) -> Iterator[None]:
        if document := self.execution_context.graphql_document:
            for size in _sizes(document):
                self._limits.check("depth", size.depth)
                self._limits.check("aliases", size.aliases)
                self._limits.check("query_tokens", size.fields)
        yield


def _sizes(document: DocumentNode) -> list[_Size]:
    definitions = [d for d in document.definitions if isinstance(d, ExecutableDefinitionNode)]
    fragments = {d.name.value: d for d in definitions if isinstance(d, FragmentDefinitionNode)}
    measured: dict[str, _Size] = {}

    def of_fragment(name: str) -> _Size:
        if name not in measured:
            # Validation will report a fragment that is missing or that holds itself.
            measured[name] = _Size()
            measured[name] = of_set(fragments[name].selection_set) if name in fragments else _Size()
        return measured[name]

    def of_set(selections: SelectionSetNode | None) -> _Size:
        depth = fields = aliases = 0
        for selection in selections.selections if selections else ():
            if isinstance(selection, FragmentSpreadNode):
                inner = of_fragment(selection.name.value)
            else:
                inner = of_set(getattr(selection, "selection_set", None))
            if isinstance(selection, FieldNode):
                free = _INTROSPECTION_DEPTH if selection.name.value == "__schema" else 0
                aliased = selection.alias is not None
                inner = _Size(inner.depth + 1 - free, inner.fields + 1, inner.aliases + aliased)
            depth = max(depth, inner.depth)
            fields, aliases = fields + inner.fields, aliases + inner.aliases
        return _Size(depth, fields, aliases)

    return [
        of_set(each.selection_set)
        for each in definitions
        if not isinstance(each, FragmentDefinitionNode)
    ]
