"""The compiled executor answers exactly as graphql-core's own does."""

import pytest

from scenebase.service.graphql.context import Context
from scenebase.service.graphql.schema import Operation, build_schema, execute
from scenebase.service.jobs import Jobs
from scenebase.service.limits import Limits
from tests.samples import PHOTOS, write_scene_graphs

QUERIES = [
    """query($wide: Boolean = true) { documents(first: 30) { totalCount nodes { __typename key
      ...Inner other: graphs { all: nodes { name } all: nodes { tag score @skip(if: $wide) } } } } }
    fragment Inner on Document { fields datasets { dataset split } pictures { src(size: 64) width }
      texts { content box { x } } graphs { json text { content } ... @include(if: $wide) {
        edges { label subject { index names boxes { x state } } object { extra } } } } }""",
    """{ search(text: "a man near a dog") { tuples nodes { ... on InDocument { key }
      matches { tuple nodes { name boxes { width } } } document { graphs { nodeCount } } } } }""",
    "{ datasets { nodes { ... on Source { name counts { splits { name } } } } } info { commit } }",
    """{ first: document(key: "vg:1") { graphs { nodes { graph { nodes { name } } } } }
      none: document(key: "vg:none") { key } last: document(key: "vg:2") { key } }""",
]


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("limits", [Limits(), Limits(items=7)], ids=["whole", "failing"])
def test_answers_and_errors_are_those_of_the_plain_executor(library, tmp_path, query, limits):
    library.load(*PHOTOS, dataset="examples")
    library.load(write_scene_graphs(tmp_path / "graphs.json", 10))
    compiled, plain = build_schema(limits), build_schema(limits)
    plain.execution_context_class = compiled.execution_context_class.__base__
    ours, theirs = (
        execute(schema, Context(library, Jobs(), limits, False), Operation(query))
        for schema in (compiled, plain)
    )
    assert ours == theirs
    assert "errors" not in ours or limits.items == 7
    assert all(error["path"] for error in ours.get("errors", ()))
