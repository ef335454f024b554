"""What a store holds, as Arrow tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from scenebase.library.base import LibraryBase, select
from scenebase.library.exporting import selected_documents
from scenebase.schema import Document, ScenebaseError
from scenebase.store import Filter, Snapshot
from scenebase.support.batching import batched
from scenebase.support.progress import progress

if TYPE_CHECKING:
    import pyarrow as pa

_DOCUMENTS_AT_ONCE = 1000


class Tables(LibraryBase):
    def table(
        self,
        name: str,
        dataset: str | None = None,
        *,
        run: str | None = None,
        split: str | None = None,
        kind: str | None = None,
        fields: Mapping[str, Any] | None = None,
        documents: Sequence[str] | None = None,
        negated: bool = False,
    ) -> "pa.Table":
        """`documents`, `texts`, `nodes`, `edges`, `boxes` or `captions`, in load order.

        Absent things and denied relations are left out, unless `negated` is true.
        """
        import pyarrow.compute as pc

        from scenebase.loaders.flattening import layout_named

        layout, snapshot = layout_named(name), self.snapshot()
        if run and name == "texts":
            raise ScenebaseError("A run has no texts. Name its dataset, or the table `captions`.")
        selection = select(
            snapshot, dataset, run, split, kind=kind, fields=fields or {}, documents=documents
        )
        table = layout.table(progress(_parts(snapshot, name, selection), label="Reading", unit=""))
        if name in ("nodes", "edges") and not negated:
            return table.filter(~pc.field("negated"))
        return table


def _parts(snapshot: Snapshot, name: str, selection: Filter) -> Iterator[Document]:
    """Documents with only the records that a table is made from."""
    match name:
        case "captions":
            return selected_documents(snapshot, selection)
        case "documents":
            return _with_texts(snapshot, selection)
        case "texts":
            return (Document(text.document, texts=[text]) for text in snapshot.texts(selection))
    return (Document(graph.document, graphs=[graph]) for graph in snapshot.graphs(selection))


def _with_texts(snapshot: Snapshot, selection: Filter) -> Iterator[Document]:
    for documents in batched(snapshot.documents(selection), _DOCUMENTS_AT_ONCE):
        by_key = {document.key: document for document in documents}
        for text in snapshot.texts(Filter(documents=list(by_key), source=selection.source)):
            by_key[text.document].texts.append(text)
        yield from documents
