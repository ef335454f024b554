"""A pattern's matches over a collection: a page of them, their total, and facets."""

import time
from collections.abc import Iterator

import numpy as np

from scenebase.retrieval.index.arrays import Array, Flags, commonest
from scenebase.retrieval.index.index import Index
from scenebase.retrieval.index.manager import View
from scenebase.retrieval.locator import Locator
from scenebase.retrieval.patterns.joins import Columns, Labels, Matcher, TooManyMatches
from scenebase.retrieval.patterns.syntax import Pattern
from scenebase.retrieval.results import Match, Matches
from scenebase.schema import ScenebaseError

MAX_SECONDS = 10
_ROWS_AT_ONCE = 8192


class _Scan:
    """Matches a few thousand documents at a time, so that memory does not grow with the total."""

    def __init__(self, index: Index, pattern: Pattern) -> None:
        self._index, self._pattern = index, pattern
        self._labels = Labels(index.vocabulary)

    def over(self, rows: Array | slice, allowed: Flags) -> Iterator[tuple[Array, Columns, Columns]]:
        """For each batch: the place among `rows` of each match, its nodes as numbered within
        their row, and the names of its nodes and variables."""
        tables, step, start = self._index.rows.take(rows), _ROWS_AT_ONCE, 0
        deadline = time.monotonic() + MAX_SECONDS
        while start < len(allowed):
            batch = slice(start, min(start + step, len(allowed)))
            part = tables.take(batch)
            matcher = Matcher(part, allowed[batch], self._labels, deadline)
            try:
                found = matcher.find(self._pattern)
            except TooManyMatches:
                if step == 1:
                    raise
                step = max(step // 4, 1)
                continue
            except TimeoutError:
                raise ScenebaseError(
                    f"The pattern took over {MAX_SECONDS} seconds, which is the limit. "
                    "Name more of its nodes, or filter the documents."
                ) from None
            nodes = {node: found[node] for node in self._pattern.present.nodes}
            owners = matcher.row_of(next(iter(nodes.values())))
            names, firsts = self._index.vocabulary.first_names, part.nodes.starts[owners]
            named = {node: names[part.nodes["label"][at]] for node, at in nodes.items()}
            yield owners + start, {node: at - firsts for node, at in nodes.items()}, found | named
            start = batch.stop


def match(
    view: View,
    pattern: Pattern,
    allowed: Flags | None,
    page: slice,
    facet_size: int,
) -> Matches:
    """Matches are in the order of their documents' keys, and then of their nodes."""
    collection = view.collection
    index, names = collection.index, collection.index.vocabulary.names.items
    scan = _Scan(index, pattern)
    counts = np.zeros(len(index.keys), np.int64)
    columns = [*pattern.present.nodes, *pattern.variables]
    tallies = {column: np.zeros(len(names), np.int64) for column in columns}
    allowed = collection.selected if allowed is None else collection.selected & allowed
    for rows, _, named in scan.over(slice(0, len(counts)), allowed):
        np.add.at(counts, rows, 1)
        for column, tally in tallies.items():
            np.add.at(tally, named[column], 1)
    rows = np.flatnonzero(counts)
    rows = rows[np.argsort(collection.key_ranks[rows])]
    ends = np.cumsum(counts[rows])
    shown = (ends > page.start) & (ends - counts[rows] < page.stop)
    skipped = page.start - int(counts[rows[ends <= page.start]].sum())
    within = slice(skipped, skipped + page.stop - page.start)
    matches = _page(view, scan, rows[shown], within, pattern.variables)
    facets = {column: commonest(tally, names, facet_size) for column, tally in tallies.items()}
    return Matches(matches, int(counts.sum()), len(rows), facets)


def _page(view: View, scan: _Scan, rows: Array, within: slice, variables: list[str]) -> list[Match]:
    if within.start == within.stop or not len(rows):
        return []
    names = view.collection.index.vocabulary.names.items
    documents = [(shown.document, Locator(shown)) for shown in view.sources_of(rows)]
    matches, passed = [], 0
    for places, nodes, named in scan.over(rows, np.ones(len(rows), bool)):
        values = {variable: _spelled(named[variable], names) for variable in variables}
        order = np.lexsort([places, *nodes.values(), *values.values()][::-1])
        for at in order[max(within.start - passed, 0) : max(within.stop - passed, 0)]:
            document, locator = documents[places[at]]
            found = {node: locator.node(numbers[at]) for node, numbers in nodes.items()}
            labels = {variable: names[named[variable][at]] for variable in variables}
            matches.append(Match(document.id, document.key, found, labels))
        passed += len(order)
    return matches


def _spelled(numbers: Array, names: list[str]) -> Array:
    """Ranks in alphabetical order; the numbers themselves depend on the index's history."""
    distinct, places = np.unique(numbers, return_inverse=True)
    order = sorted(range(len(distinct)), key=lambda at: names[distinct[at]])
    return np.argsort(order)[places]
