"""Which pool of threads a GraphQL request runs on, by the fields at its root."""

from functools import lru_cache

from graphql import (
    DocumentNode,
    FragmentDefinitionNode,
    GraphQLError,
    OperationDefinitionNode,
    OperationType,
    get_operation_ast,
    parse,
)

from scenebase.service.graphql.selections import field_names
from scenebase.service.workers import Workload

# A field that is not listed counts as computation, so a new one cannot hold up the others.
_READS = {
    *("__typename", "__schema", "__type", "info", "job", "jobs", "unfinishedRuns", "parsers"),
    *("document", "text", "graph", "dataset", "run", "annotations", "annotators", "profiles"),
    *("documents", "texts", "graphs", "nodes", "edges", "datasets", "runs", "annotatorPairs"),
}
_SEARCHES = {"search", "synsets", "synset", "fields", "unseenPhotos", "drawing", "overlay"}
_JOBS = {"startRun", "resumeRun"}
# This runs on the event loop, where a long document would keep every client waiting.
_LONGEST_READ = 10_000


def workload_of(query: str, name: str | None) -> Workload:
    if len(query) + len(name or "") > _LONGEST_READ:
        return "write" if "mutation" in query else "compute"
    return _classified(query, name)


@lru_cache(256)
def _classified(query: str, name: str | None) -> Workload:
    try:
        document = parse(query, no_location=True)
    except (GraphQLError, RecursionError):
        return "read"
    if not (operation := get_operation_ast(document, name)):
        return "read"
    if operation.operation is OperationType.MUTATION:
        return "job" if _root_fields(document, operation) & _JOBS else "write"
    others = _root_fields(document, operation) - _READS
    return "compute" if others - _SEARCHES else "search" if others else "read"


def _root_fields(document: DocumentNode, operation: OperationDefinitionNode) -> set[str]:
    fragments = {
        each.name.value: each
        for each in document.definitions
        if isinstance(each, FragmentDefinitionNode)
    }
    return field_names([operation.selection_set], fragments)
