"""graphql-core's executor, with each selection compiled to closures at its first use in a request.

The library works out types, arguments and `Info` again for every value, which is most of the cost
of an answer. Fields with arguments, and abstract types, still take its route. Every resolver here
is synchronous.
"""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import strawberry
from graphql import GraphQLList, GraphQLNonNull, GraphQLObjectType, get_named_type, is_abstract_type
from graphql.pyutils import Path
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.schema.schema_converter import GraphQLCoreConverter

_Read = Callable[[Any], Any]
_Complete = Callable[[Any, Path | None, str | int], Any]
"""Takes a value, the path of what holds it, and its key or position there."""
_Step = tuple[str, Any, tuple[Any, _Read, _Complete] | None]
"""A key of the answer, its nodes in the query, and for a compiled field its type and closures."""


class Executor(StrawberryGraphQLCoreExecutionContext):
    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self._plans: dict[int, tuple[object, list[_Step]]] = {}
        """By the id of a selection, which is kept so that no other can get that id."""

    def execute_fields(
        self, parent_type: Any, source_value: Any, path: Any, grouped_field_set: Any, context: Any
    ) -> dict[str, Any]:
        if not (plan := self._plans.get(id(grouped_field_set))):
            steps = [
                (key, details, self._compiled(parent_type, details, Path(path, key, None)))
                for key, details in grouped_field_set.items()
            ]
            plan = self._plans[id(grouped_field_set)] = grouped_field_set, steps
        results: dict[str, Any] = {}
        for key, details, compiled in plan[1]:
            if compiled is None:
                own = Path(path, key, parent_type.name)
                results[key] = self.execute_field(parent_type, source_value, details, own, context)
                continue
            field_type, read, complete = compiled
            try:
                results[key] = complete(read(source_value), path, key)
            except Exception as error:
                self.handle_field_error(error, field_type, details, Path(path, key, None))
                results[key] = None
        return results

    def _compiled(
        self, parent_type: Any, details: Any, path: Path
    ) -> tuple[Any, _Read, _Complete] | None:
        field = parent_type.fields.get(name := details[0].node.name.value)
        declared = field and field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
        if not declared or field.args or is_abstract_type(get_named_type(field.type)):
            return None
        read: _Read = attrgetter(declared.python_name)
        if resolver := declared.base_resolver:
            # Without arguments, each resolver here takes its parent and then perhaps `info`.
            read = resolver.wrapped_func
            if resolver.info_parameter:
                nodes = [each.node for each in details]
                raw = self.build_resolve_info(field, nodes, parent_type, path)
                read = partial(read, info=strawberry.Info(raw, declared))
        return field.type, read, self._completer(field.type, details, f"{parent_type}.{name}")

    def _completer(self, declared: Any, details: Any, name: str) -> _Complete:
        is_required = isinstance(declared, GraphQLNonNull)
        kind = declared.of_type if is_required else declared

        def null() -> None:
            if is_required:
                raise TypeError(f"Cannot return null for non-nullable field {name}.")

        def of_leaf(value: Any, _: Path | None, __: str | int) -> Any:
            return null() if value is None else kind.coerce_output_value(value)

        def of_object(value: Any, holder: Path | None, key: str | int) -> Any:
            if value is None:
                return null()
            selection = self.collect_subfields(kind, details)[0]
            return self.execute_fields(kind, value, Path(holder, key, None), selection, None)

        def of_list(value: Any, holder: Path | None, key: str | int) -> Any:
            if value is None:
                return null()
            path, items = Path(holder, key, None), []
            for at, item in enumerate(value):
                try:
                    items.append(of_item(item, path, at))
                except Exception as error:
                    self.handle_field_error(error, kind.of_type, details, Path(path, at, None))
                    items.append(None)
            return items

        if isinstance(kind, GraphQLList):
            of_item = self._completer(kind.of_type, details, name)
            return of_list
        return of_object if isinstance(kind, GraphQLObjectType) else of_leaf
