"""graphql-core's executor, with a short cut for the fields that make up most of an answer."""

from collections.abc import Callable
from functools import cache
from typing import Any

from graphql import GraphQLObjectType, Undefined, get_nullable_type, is_leaf_type, is_non_null_type
from graphql.pyutils import Path
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.schema.schema_converter import GraphQLCoreConverter

_Leaf = tuple[str, Callable[[Any], Any], bool]
"""The attribute, its serialiser, and whether it may be null."""


class Executor(StrawberryGraphQLCoreExecutionContext):
    """Reads scalar attributes directly. Every resolver here is synchronous."""

    def execute_fields(
        self, parent_type: Any, source_value: Any, path: Any, grouped_field_set: Any, context: Any
    ) -> dict[str, Any]:
        leaves, results = _leaves(parent_type), {}
        for key, details in grouped_field_set.items():
            if leaf := leaves.get(details[0].node.name.value):
                attribute, serialise, nullable = leaf
                try:
                    value = getattr(source_value, attribute)
                    if value is not None or nullable:
                        results[key] = None if value is None else serialise(value)
                        continue
                except Exception:
                    pass  # The general route meets the same fault, and reports it with its path.
            field_path = Path(path, key, parent_type.name)
            result = self.execute_field(parent_type, source_value, details, field_path, context)
            if result is not Undefined:
                results[key] = result
        return results


@cache
def _leaves(parent_type: GraphQLObjectType) -> dict[str, _Leaf]:
    leaves = {}
    for name, field in parent_type.fields.items():
        declared = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
        leaf_type: Any = get_nullable_type(field.type)
        if declared and declared.is_basic_field and is_leaf_type(leaf_type):
            nullable = not is_non_null_type(field.type)
            leaves[name] = declared.python_name, leaf_type.coerce_output_value, nullable
    return leaves
