"""Queries over one selection of a store, at one commit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import numpy as np

from scenebase.library.base import select
from scenebase.library.graphs import as_graph
from scenebase.retrieval.exact import pattern_of
from scenebase.retrieval.index.analyzer import UnusableQuery
from scenebase.retrieval.index.arrays import Flags
from scenebase.retrieval.index.manager import IndexManager, View
from scenebase.retrieval.patterns import match as matching
from scenebase.retrieval.patterns.syntax import parse_pattern
from scenebase.retrieval.ranking import evaluation
from scenebase.retrieval.ranking.explain import explain as explain_hits
from scenebase.retrieval.ranking.query import Query, check_text, make_query
from scenebase.retrieval.ranking.ranker import Ranking, rank
from scenebase.retrieval.ranking.search import document_query, text_query
from scenebase.retrieval.results import Hit, Matches, Results
from scenebase.retrieval.usage import Usage
from scenebase.schema import NotFound, ScenebaseError
from scenebase.schema.document import DocumentKind
from scenebase.store import Filter, Snapshot
from scenebase.support.lazy import Once, cached_property
from scenebase.support.progress import progress

if TYPE_CHECKING:
    from scenebase.library.search.pictures import Example, PictureSearch
    from scenebase.retrieval.pictures.fusion import Seen
    from scenebase.retrieval.pictures.index import PictureIndex

T = TypeVar("T")
_FILTERS_KEPT = 8


def check_counts(**counts: int) -> None:
    for name, count in counts.items():
        if count < 0:
            raise ScenebaseError(f"`{name}` is {count}, and cannot be negative.")


class Searcher:
    """The index is brought up to date only once a query has proved valid."""

    def __init__(
        self,
        manager: Callable[[], IndexManager],
        picture_indexes: Callable[[Snapshot, str | None], "list[PictureIndex]"],
        snapshot: Snapshot,
        dataset: str | None = None,
        run: str | None = None,
        split: str | None = None,
        kind: str | None = None,
        fields: Mapping[str, Any] | None = None,
        documents: Sequence[str] | None = None,
        parsed: bool = True,
    ) -> None:
        if kind and kind not in get_args(DocumentKind):
            raise NotFound(f"There is no kind of document {kind!r}. Choose image or recipe.")
        selection = select(snapshot, dataset, run, split, documents=documents)
        self._manager, self._snapshot, self._parsed = manager, snapshot, parsed
        self._picture_indexes = picture_indexes
        self._run, self._scope = run or None, (None if run else dataset or None, split or None)
        self._narrowing = Filter(selection.documents, kind=kind or None, fields=fields or {})

    def search(
        self,
        text: str | None = None,
        k: int = 10,
        *,
        graph: Any = None,
        like: str | None = None,
        image: Any = None,
        offset: int = 0,
        explain: bool = True,
        nearest: bool = True,
        sort: str | None = None,
        descending: bool = False,
    ) -> Results:
        check_counts(k=k, offset=offset)
        if sum(given is not None for given in (text, graph, like, image)) != 1:
            raise ScenebaseError(
                "Search by one of a text, a graph, an image and a document to be like."
            )
        example = None
        if like is not None or image is not None:
            query, example = self._example_query(like, image)
        else:
            query = make_query(as_graph(graph)) if text is None else self._text_query(text)
        count = self._view.collection.size if sort else offset + k
        seen = self._seen(example or (query if like is None else None), like)
        ranking = self._ranked(query, seen, count, like, counting=explain)
        places: Sequence[int] = range(len(ranking.keys))
        if sort or not nearest:
            places = range(sum(ranking.is_match))
        if sort:
            places = self._sorted(ranking.keys[: len(places)], sort, descending)
        hits = [
            Hit(key.partition(":")[2], key, ranking.scores[at], is_match=ranking.is_match[at])
            for at in places[offset : offset + k]
            for key in [ranking.keys[at]]
        ]
        if explain and hits:
            explain_hits(self._view, query, hits)
            if self._pictures:
                self._pictures.explain(example or query, hits, seen)
        return Results(
            hits,
            ranking.total if nearest and not sort else ranking.match_count,
            query.graph,
            ranking.match_count,
            ranking.match_count_exact,
            query.tuples(),
            pattern_of(query),
            query.respelt,
        )

    def match(self, pattern: str, k: int = 10, *, offset: int = 0, facet_size: int = 10) -> Matches:
        check_counts(k=k, offset=offset, facet_size=facet_size)
        asked, page = parse_pattern(pattern), slice(offset, offset + k)
        return matching.match(self._view, asked, self._allowed, page, facet_size, self._parsed)

    def score(self, answers: str | Path | Iterable[tuple[str, str]]) -> evaluation.SearchScores:
        """Rows that share a query are its alternative answers, and the best-ranked one counts."""
        if isinstance(answers, str | Path):
            placed = list(evaluation.read_answers(Path(answers)))
        else:
            placed = [(f"Pair {at}", text, str(id)) for at, (text, id) in enumerate(answers, 1)]
        if not placed:
            raise ScenebaseError("There are no queries to score. Give a query and its answer.")
        keys_named = self._keys_by_name()
        wanted: dict[str, set[str]] = defaultdict(set)
        for place, text, answer in placed:
            if len(keys := keys_named.get(answer, [])) != 1:
                problem = (
                    "several documents have that id" if keys else "no such document is searched"
                )
                raise NotFound(
                    f"{place}: the answer is {answer!r}, but {problem}. Give a key such as "
                    "vg:2325192, and check the filters."
                )
            wanted[text].update(keys)
        size = len({key for keys in keys_named.values() for key in keys})
        places = {text: place for place, text, _ in reversed(placed)}
        ranks = []
        for text, right in progress(wanted.items(), label="Searching", unit="queries"):
            try:
                query = self._text_query(text)
            except ScenebaseError as error:
                raise ScenebaseError(f"{places[text]}: {error}") from error
            seen = self._seen(query)
            rankings = (
                self._ranked(query, seen, count).keys for count in (evaluation.CUTOFFS[-1], size)
            )
            found = (at for ranked in rankings for at, key in enumerate(ranked) if key in right)
            ranks.append(next(found, size) + 1)
        return evaluation.summarise(ranks, size)

    @cached_property
    def usage(self) -> Usage:
        collection = self._view.collection
        return self._kept("usage", lambda: Usage(collection, self._allowed, self._parsed))

    def _text_query(self, text: str) -> Query:
        check_text(text)
        return text_query(text, self._manager().parser, self._view.collection)

    def _example_query(self, like: str | None, image: Any) -> "tuple[Query, Example | None]":
        """A stored document or a picture, with its vector if it has one."""
        example = self._pictures.example(like) if like and self._pictures else None
        if like is not None and not example:
            return document_query(self._view, like), None
        from scenebase.library.search.pictures import ANY_PICTURE, look_at_example

        if like is None:
            if not self._pictures:
                raise ScenebaseError(
                    "A search by picture needs photos that have been looked at, and there are "
                    "none here. Load them with --vision."
                )
            graph, example = look_at_example(image)
            return make_query(graph, example=True), example
        try:
            return document_query(self._view, like), example
        except UnusableQuery:
            return make_query(ANY_PICTURE), example

    def _seen(self, asked: "Query | Example | None", exclude: str | None = None) -> "list[Seen]":
        return self._pictures.seen(asked, exclude) if asked and self._pictures else []

    def _ranked(
        self,
        query: Query,
        seen: "list[Seen]",
        count: int,
        exclude: str | None = None,
        counting: bool = False,
    ) -> Ranking:
        """The one ranking that `search` and `score` use."""
        collection, allowed = self._view.collection, self._allowed
        if exclude is not None:
            others = ~collection.index.holding({exclude})
            allowed = others if allowed is None else allowed & others
        if not seen:
            return rank(query, collection, count, allowed, counting=counting)
        from scenebase.retrieval.pictures.fusion import WORD_DEPTH, fuse

        words = rank(query, collection, max(count, WORD_DEPTH), allowed, counting=counting)
        return fuse(words, seen, count, collection.size)

    def _sorted(self, keys: list[str], field: str, descending: bool) -> list[int]:
        """The places of these documents, in the order of a field."""
        places = {key: at for at, key in enumerate(keys)}
        selection = replace(self._narrowing, keys=keys, sort=field, descending=descending)
        return [places[key] for key in self._view.reader.snapshot.document_keys(selection)]

    @cached_property
    def _view(self) -> View:
        return self._manager().view(self._snapshot, self._scope, self._run)

    @cached_property
    def _pictures(self) -> "PictureSearch | None":
        """None if no photo has been looked at."""
        snapshot = self._view.reader.snapshot
        if not (indexes := self._picture_indexes(snapshot, self._run)):
            return None
        from scenebase.library.search.pictures import PictureSearch

        selection = replace(self._narrowing, source=self._scope[0], split=self._scope[1])

        def searched(index: "PictureIndex") -> Flags:
            if selection == Filter():
                return np.ones(len(index), bool)
            what = f"photos {index.header.run} {index.header.commit}"
            return self._kept(what, lambda: index.holding(snapshot.document_keys(selection)))

        return PictureSearch(snapshot, indexes, searched, with_words=not self._run)

    @cached_property
    def _allowed(self) -> Flags | None:
        if self._narrowing == Filter():
            return None
        index, snapshot = self._view.collection.index, self._view.reader.snapshot
        return self._kept(
            "rows", lambda: index.holding(set(snapshot.document_keys(self._narrowing)))
        )

    def _kept(self, what: str, make: Callable[[], T]) -> T:
        """Made once for each filter and state of the index."""
        kept, key = self._view.collection.kept, (what, repr(self._narrowing), self._parsed)
        if key not in kept and len(kept) >= _FILTERS_KEPT:
            kept.clear()
        once: Once[T] = kept.setdefault(key, Once())
        return once.get(make)

    def _keys_by_name(self) -> dict[str, list[str]]:
        collection = self._view.collection
        searched = collection.selected & (True if self._allowed is None else self._allowed)
        keys: dict[str, list[str]] = defaultdict(list)
        for key in collection.index.keys(np.flatnonzero(searched)):
            keys[key].append(key)
            keys[key.partition(":")[2]].append(key)
        return keys
