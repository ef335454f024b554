"""Which fields a part of a query selects."""

from collections.abc import Iterable, Mapping

from graphql import (
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    InlineFragmentNode,
    SelectionSetNode,
)


def field_names(
    selections: Iterable[SelectionSetNode | None], fragments: Mapping[str, FragmentDefinitionNode]
) -> set[str]:
    """Those at the first level, through any fragments, which may be missing or hold themselves."""
    names, unseen = set(), dict(fragments)
    waiting = [each for held in selections if held for each in held.selections]
    while waiting:
        match waiting.pop():
            case FieldNode(name=name):
                names.add(name.value)
            case InlineFragmentNode(selection_set=inner):
                waiting += inner.selections
            case FragmentSpreadNode(name=name) if name.value in unseen:
                waiting += unseen.pop(name.value).selection_set.selections
    return names
