"""A pattern's matches over a collection: a page of them, their total, and facets."""

import time
from collections.abc import Iterator

import numpy as np

from scenebase.retrieval.index.arrays import Array, Flags, commonest
from scenebase.retrieval.index.manager import View
from scenebase.retrieval.index.rows import Rows
from scenebase.retrieval.index.vocabulary import Vocabulary
from scenebase.retrieval.locator import Locator
from scenebase.retrieval.patterns.joins import Columns, Matcher, TooManyMatches
from scenebase.retrieval.patterns.labels import Labels
from scenebase.retrieval.patterns.syntax import Pattern
from scenebase.retrieval.results import Match, Matches
from scenebase.schema import ScenebaseError, normalise

MAX_SECONDS = 10
_ROWS_AT_ONCE = 8192


class _Scan:
    """Matches a few thousand documents at a time, so that memory does not grow with the total."""

    def __init__(self, vocabulary: Vocabulary, pattern: Pattern, parsed: bool) -> None:
        self.pattern, self._parsed, self._labels = pattern, parsed, Labels(vocabulary)
        self._deadline = time.monotonic() + MAX_SECONDS

    def over(self, tables: Rows, allowed: Flags) -> Iterator[tuple[Array, Columns, Columns]]:
        """For each batch: the row of each match, its nodes as numbered within their row, and the
        labels of its nodes with the names of its variables."""
        step, start = _ROWS_AT_ONCE, 0
        while allowed[start:].any():
            stop = min(start + step, len(allowed))
            part = tables.between(start, stop)
            matcher = Matcher(part, allowed[start:stop], self._labels, self._deadline, self._parsed)
            try:
                found = matcher.find(self.pattern)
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
            nodes = {node: found[node] for node in self.pattern.present.nodes}
            owners = matcher.row_of(next(iter(nodes.values())))
            firsts = part.nodes.starts[owners]
            labels = {node: part.nodes["label"][at] for node, at in nodes.items()}
            yield owners + start, {node: at - firsts for node, at in nodes.items()}, found | labels
            start = stop


def match(
    view: View, pattern: Pattern, allowed: Flags | None, page: slice, facet_size: int, parsed: bool
) -> Matches:
    """Matches are in the order of their documents' keys, and then of their nodes."""
    collection = view.collection
    index, vocabulary = collection.index, collection.index.vocabulary
    scan, names = _Scan(vocabulary, pattern, parsed), vocabulary.names.listed
    counts = np.zeros(len(index), np.int64)
    tallies = {
        node: np.zeros(len(vocabulary.label_words), np.int64) for node in pattern.present.nodes
    }
    tallies |= {variable: np.zeros(len(names), np.int64) for variable in pattern.variables}
    allowed = collection.selected if allowed is None else collection.selected & allowed
    for part, span in index.spans():
        for rows, _, values in scan.over(part.segment.rows, allowed[span]):
            np.add.at(counts[span], rows, 1)
            for column, tally in tallies.items():
                np.add.at(tally, values[column], 1)
    total = int(counts.sum())
    for node in pattern.present.nodes:
        tallies[node] = vocabulary.by_name(tallies[node])
        if name := pattern.only_name(node):
            tallies[node] *= np.arange(len(tallies[node])) == vocabulary.names.get(name, 0)
    rows = index.first_by_key(counts > 0, page.stop)
    ends = np.cumsum(counts[rows])
    shown = (ends > page.start) & (ends - counts[rows] < page.stop)
    skipped = page.start - int(counts[rows[ends <= page.start]].sum())
    within = slice(skipped, skipped + page.stop - page.start)
    matches = _page(view, _Scan(vocabulary, pattern, parsed), rows[shown], within)
    facets = {column: commonest(tally, names, facet_size) for column, tally in tallies.items()}
    return Matches(matches, total, int(np.count_nonzero(counts)), facets)


def _page(view: View, scan: _Scan, rows: Array, within: slice) -> list[Match]:
    if within.start == within.stop or not len(rows):
        return []
    index, pattern = view.collection.index, scan.pattern
    names = index.vocabulary.names.listed
    documents = [(source.document, Locator(source)) for source in view.sources_of(rows)]
    asked = {node: pattern.names(node) for node in pattern.present.nodes}
    matches, passed = [], 0
    for places, nodes, values in scan.over(index.take(rows), np.ones(len(rows), bool)):
        spelled = [_spelled(values[variable], names) for variable in pattern.variables]
        order = np.lexsort([places, *nodes.values(), *spelled][::-1])
        for at in order[max(within.start - passed, 0) : max(within.stop - passed, 0)]:
            document, locator = documents[places[at]]
            found = {node: locator.found(int(numbers[at])) for node, numbers in nodes.items()}
            for node, each in found.items():
                own = map(normalise, locator.node(int(nodes[node][at]))[2].names)
                each.name = next((name for name in own if name in asked[node]), each.name)
            labels = {variable: names[values[variable][at]] for variable in pattern.variables}
            matches.append(Match(document.id, document.key, found, labels))
        passed += len(order)
    return matches


def _spelled(numbers: Array, names: list[str]) -> Array:
    """Ranks in alphabetical order; the numbers themselves depend on the index's history."""
    distinct, places = np.unique(numbers, return_inverse=True)
    order = sorted(range(len(distinct)), key=lambda at: names[distinct[at]])
    return np.argsort(order)[places]
