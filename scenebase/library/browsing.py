"""Reading what a store holds."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from scenebase.library.base import LibraryBase, select
from scenebase.schema import Document, Graph, NotFound, Source, Text
from scenebase.schema.fields import FieldSummary
from scenebase.store import Filter, Snapshot


@dataclass
class Counts:
    texts: int = 0
    graphs: int = 0
    nodes: int = 0
    edges: int = 0
    splits: Counter[str] = field(default_factory=Counter)
    """Texts in each split; for a dataset or run without texts, graphs."""


def counts_by_source(snapshot: Snapshot) -> dict[str, Counts]:
    counts = {source.name: Counts() for source in snapshot.sources()}
    for source, split, texts in snapshot.tally(Text):
        counts.setdefault(source, Counts()).texts += texts
        counts[source].splits.update({split: texts} if split else {})
    for source, split, graphs, nodes, edges in snapshot.tally(Graph):
        of_source = counts.setdefault(source, Counts())
        of_source.graphs += graphs
        of_source.nodes += nodes
        of_source.edges += edges
        of_source.splits.update({split: graphs} if split and not of_source.texts else {})
    return counts


def totals(snapshot: Snapshot, counts: dict[str, Counts]) -> dict[str, int]:
    names = ("texts", "graphs", "nodes", "edges")
    sums = {name: sum(getattr(each, name) for each in counts.values()) for name in names}
    return {"documents": snapshot.count(Document), **sums}


class Browsing(LibraryBase):
    def info(self) -> dict[str, Any]:
        """Counts of documents, texts, graphs, nodes and edges, in all and by dataset and run."""
        snapshot = self.snapshot()
        counts = counts_by_source(snapshot)
        by_role: dict[str, dict[str, Any]] = {"datasets": {}, "runs": {}}
        for source in snapshot.sources():
            of_source = vars(counts[source.name])
            splits = dict(sorted(of_source["splits"].items()))
            by_role[f"{source.role}s"][source.name] = of_source | {"splits": splits}
        return totals(snapshot, counts) | by_role

    def datasets(self) -> list[Source]:
        return [source for source in self.snapshot().sources() if source.role == "dataset"]

    def runs(self) -> list[Source]:
        return [source for source in self.snapshot().sources() if source.role == "run"]

    def document(self, key: str) -> Document:
        """The document with that key, such as `vg:2325192`, with all its texts and graphs."""
        for document in self.snapshot().whole(Filter(keys=[key])):
            return document
        raise NotFound(f"There is no document {key!r}. A key looks like vg:2325192.")

    def documents(
        self,
        dataset: str | None = None,
        *,
        run: str | None = None,
        split: str | None = None,
        kind: str | None = None,
        fields: Mapping[str, Any] | None = None,
        sort: str | None = None,
        descending: bool = False,
    ) -> Iterator[Document]:
        """Stream documents with all their texts and graphs, in load order or by the field `sort`.

        Each of `fields` is a value, a `Range`, or a list of alternatives.
        """
        snapshot = self.snapshot()
        order = {"sort": sort, "descending": descending}
        return snapshot.whole(
            select(snapshot, dataset, run, split, kind=kind, fields=fields or {}, **order)
        )

    def fields(
        self,
        dataset: str | None = None,
        *,
        run: str | None = None,
        split: str | None = None,
        kind: str | None = None,
        fields: Mapping[str, Any] | None = None,
        values: int = 10,
    ) -> list[FieldSummary]:
        """The fields that these documents have, each with its commonest `values`."""
        snapshot = self.snapshot()
        selection = select(snapshot, dataset, run, split, kind=kind, fields=fields or {})
        return snapshot.fields(selection, values)

    def texts(
        self,
        dataset: str | None = None,
        *,
        split: str | None = None,
        kind: str | None = None,
        fields: Mapping[str, Any] | None = None,
    ) -> Iterator[Text]:
        """Stream texts in load order."""
        snapshot = self.snapshot()
        return snapshot.texts(
            select(snapshot, dataset, None, split, kind=kind, fields=fields or {})
        )

    def graphs(
        self,
        dataset: str | None = None,
        *,
        run: str | None = None,
        split: str | None = None,
        kind: str | None = None,
        fields: Mapping[str, Any] | None = None,
    ) -> Iterator[Graph]:
        """Stream the graphs of a dataset or a run, or all graphs, in load order."""
        snapshot = self.snapshot()
        return snapshot.graphs(
            select(snapshot, dataset, run, split, kind=kind, fields=fields or {})
        )
