"""Ranked search, graph patterns and synset search."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from scenebase.library.base import LibraryBase
from scenebase.retrieval.pictures.runs import PICTURE_INDEXES, vision_runs
from scenebase.store import Snapshot

if TYPE_CHECKING:
    from scenebase.library.search.searcher import Searcher
    from scenebase.retrieval.index.manager import IndexManager
    from scenebase.retrieval.pictures.index import PictureIndex
    from scenebase.retrieval.ranking.evaluation import SearchScores
    from scenebase.retrieval.results import FoundSynset, Matches, Results

_manager_lock = Lock()


class Filters(TypedDict, total=False):
    dataset: str | None
    """Only this dataset's texts and graphs count."""
    run: str | None
    """Only this run's graphs count; with `dataset`, only for that dataset's documents."""
    split: str | None
    kind: str | None
    """image or recipe"""
    fields: Mapping[str, Any] | None
    """For each field: a value, a `Range`, or a list of alternatives."""
    documents: Sequence[str] | None
    parsed: bool
    """False leaves the parses that only the index holds out of patterns and counts."""


class Searching(LibraryBase):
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
        **filters: Unpack[Filters],
    ) -> "Results":
        """Rank documents by a text, by a `graph`, by being `like` the document with that key, or
        by an `image`: a path, a file's bytes or a Pillow image.

        Matches come first, and then, with `nearest`, the nearest others. `sort` gives only the
        matches, in the order of a field. With `explain`, each hit has its document, and the
        tuples that it matched and missed.
        """
        return self.finder(**filters).search(
            text,
            k,
            graph=graph,
            like=like,
            image=image,
            offset=offset,
            explain=explain,
            nearest=nearest,
            sort=sort,
            descending=descending,
        )

    def score_search(
        self, answers: str | Path | Iterable[tuple[str, str]], **filters: Unpack[Filters]
    ) -> "SearchScores":
        """Recall and median rank, for a file or for pairs of a query and a document's id or key."""
        return self.finder(**filters).score(answers)

    def match(
        self,
        pattern: str,
        k: int = 10,
        *,
        offset: int = 0,
        facet_size: int = 10,
        **filters: Unpack[Filters],
    ) -> "Matches":
        """Exact matches of a pattern such as `( man , wear , ?x )`, their total, and facets."""
        return self.finder(**filters).match(pattern, k, offset=offset, facet_size=facet_size)

    def synsets(
        self,
        text: str | None = None,
        k: int = 10,
        *,
        pos: str | None = None,
        in_use: bool = False,
        offset: int = 0,
        examples: int = 3,
        **filters: Unpack[Filters],
    ) -> "list[FoundSynset]":
        """WordNet's synsets for a word or a description, with their uses in the store.

        Without a text, those in use come commonest first.
        """
        from scenebase.library.search.synsets import find_synsets

        finder = self.finder(**filters)
        return find_synsets(
            text, k, finder, pos=pos, in_use=in_use, offset=offset, examples=examples
        )

    def prepare_search(self) -> None:
        """Load the models and bring the index up to date now, and read it from disk."""
        self.search("a dog", explain=False)
        self._index_manager().cache.preload()

    def finder(self, snapshot: Snapshot | None = None, **filters: Unpack[Filters]) -> "Searcher":
        """Answers many queries at one commit, applying the filters once."""
        from scenebase.library.search.searcher import Searcher

        return Searcher(
            self._index_manager, self._picture_indexes, snapshot or self.snapshot(), **filters
        )

    def _sweep_search(self) -> None:
        """Erase the words of deleted texts from the cache. Quick if none was deleted."""
        from scenebase.retrieval.index.sweeping import sweep

        sweep(self.store)
        if (self.store.cache / PICTURE_INDEXES).exists():
            from scenebase.retrieval.pictures import manager

            manager.sweep(self.store)

    def _picture_indexes(self, snapshot: Snapshot, run: str | None) -> "list[PictureIndex]":
        if not ("pictures" in self._shared or vision_runs(snapshot)):
            return []
        from scenebase.retrieval.pictures.manager import PictureManager

        manager: PictureManager = self._shared.setdefault("pictures", PictureManager(self.store))
        return manager.indexes(snapshot, run)

    def _index_manager(self) -> "IndexManager":
        from scenebase.retrieval.index.manager import IndexManager

        with _manager_lock:
            if "index" not in self._shared:
                self._shared["index"] = IndexManager(self.store)
        manager: IndexManager = self._shared["index"]
        return manager
