"""Queries over one selection of a store, at one commit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np

from scenebase.library.base import select
from scenebase.library.graphs import as_graph
from scenebase.retrieval.index.arrays import Flags
from scenebase.retrieval.index.manager import IndexManager, View
from scenebase.retrieval.patterns import match as matching
from scenebase.retrieval.patterns.syntax import parse_pattern
from scenebase.retrieval.ranking import evaluation
from scenebase.retrieval.ranking import search as searching
from scenebase.retrieval.ranking.query import make_query
from scenebase.retrieval.ranking.ranker import rank
from scenebase.retrieval.results import Matches, Results
from scenebase.retrieval.usage import Usage
from scenebase.schema import NotFound, ScenebaseError
from scenebase.schema.document import DocumentKind
from scenebase.store import Filter, Snapshot
from scenebase.support.lazy import cached_property
from scenebase.support.progress import progress


def check_counts(**counts: int) -> None:
    for name, count in counts.items():
        if count < 0:
            raise ScenebaseError(f"`{name}` is {count}, and cannot be negative.")


class Searcher:
    """The index is brought up to date only once a query has proved valid."""

    def __init__(
        self,
        manager: Callable[[], IndexManager],
        snapshot: Snapshot,
        dataset: str | None = None,
        run: str | None = None,
        split: str | None = None,
        kind: str | None = None,
        fields: Mapping[str, Any] | None = None,
        documents: Sequence[str] | None = None,
    ) -> None:
        if kind and kind not in get_args(DocumentKind):
            raise NotFound(f"There is no kind of document {kind!r}. Choose image or recipe.")
        select(snapshot, dataset, run, split)
        within = select(snapshot, dataset).source if run else None
        self._manager, self._snapshot = manager, snapshot
        self._scope = run or dataset or None, split or None
        self._narrowing = Filter(documents, source=within, kind=kind or None, fields=fields or {})

    def search(
        self,
        text: str | None = None,
        k: int = 10,
        *,
        graph: Any = None,
        like: str | None = None,
        offset: int = 0,
        explain: bool = True,
    ) -> Results:
        check_counts(k=k, offset=offset)
        if sum(given is not None for given in (text, graph, like)) != 1:
            raise ScenebaseError("Search by one of a text, a graph and a document to be like.")
        if like is None:
            query = (
                make_query(as_graph(graph))
                if text is None
                else searching.text_query(text, self._manager().parser)
            )
            allowed = self._allowed
        else:
            query = searching.document_query(self._view, like)
            allowed = ~self._view.collection.index.holding({like})
            allowed &= True if self._allowed is None else self._allowed
        return searching.search(self._view, query, allowed, offset, k, explain)

    def match(self, pattern: str, k: int = 10, *, offset: int = 0, facet_size: int = 10) -> Matches:
        check_counts(k=k, offset=offset, facet_size=facet_size)
        parsed, page = parse_pattern(pattern), slice(offset, offset + k)
        return matching.match(self._view, parsed, self._allowed, page, facet_size)

    def score(self, answers: str | Path | Iterable[tuple[str, str]]) -> evaluation.SearchScores:
        """Rows that share a query are its alternative answers, and the best-ranked one counts."""
        if isinstance(answers, str | Path):
            placed = list(evaluation.read_answers(Path(answers)))
        else:
            placed = [(f"Pair {at}", text, str(id)) for at, (text, id) in enumerate(answers, 1)]
        if not placed:
            raise ScenebaseError("There are no queries to score. Give a query and its answer.")
        collection, rows_named = self._view.collection, self._rows_by_name()
        wanted: dict[str, list[int]] = defaultdict(list)
        for place, text, answer in placed:
            if len(rows := rows_named.get(answer, [])) != 1:
                problem = (
                    "several documents have that id" if rows else "no such document is searched"
                )
                raise NotFound(
                    f"{place}: the answer is {answer!r}, but {problem}. Give a key such as "
                    "vg:2325192, and check the filters."
                )
            wanted[text] += rows
        size = len({row for rows in rows_named.values() for row in rows})
        places = {text: place for place, text, _ in reversed(placed)}
        ranks = []
        for text, rows in progress(wanted.items(), label="Searching", unit="queries"):
            try:
                query = searching.text_query(text, self._manager().parser)
            except ScenebaseError as error:
                raise ScenebaseError(f"{places[text]}: {error}") from error
            ranked = rank(query, collection, size, self._allowed).rows
            ranks.append(int(np.flatnonzero(np.isin(ranked, rows)).min(initial=size)) + 1)
        return evaluation.summarise(ranks, size)

    @cached_property
    def usage(self) -> Usage:
        return Usage(self._view.collection, self._allowed)

    @cached_property
    def _view(self) -> View:
        return self._manager().view(self._snapshot, self._scope)

    @cached_property
    def _allowed(self) -> Flags | None:
        if self._narrowing == Filter():
            return None
        keys = self._view.snapshot.document_keys(self._narrowing)
        return self._view.collection.index.holding(set(keys))

    def _rows_by_name(self) -> dict[str, list[int]]:
        collection = self._view.collection
        searched = collection.selected & (True if self._allowed is None else self._allowed)
        rows: dict[str, list[int]] = defaultdict(list)
        for row in np.flatnonzero(searched).tolist():
            key = collection.index.keys[row]
            rows[key].append(row)
            rows[key.partition(":")[2]].append(row)
        return rows
