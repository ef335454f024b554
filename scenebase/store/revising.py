"""How a part of a document, as a reader yields it, changes that document's stored records."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

from msgspec.structs import asdict, replace

from scenebase.schema import Document, Graph, NotFound, Picture, Source, Text
from scenebase.schema.labels import BOXES, MENTIONS
from scenebase.schema.mentions import join_entities
from scenebase.schema.merging import merge_graphs
from scenebase.schema.source import ANNOTATIONS
from scenebase.store.batch import Batch, Revision
from scenebase.store.bodies import holds, unpack
from scenebase.store.log import logged
from scenebase.store.tables import DOCUMENTS, GRAPHS, SOURCES, TABLES, TEXTS, Table
from scenebase.store.visible import VisibleRows

T = TypeVar("T", Document, Text, Graph)


@dataclass(slots=True)
class CurrentRevisions:
    """The visible revisions of one document, its texts and its graphs, by key."""

    document: Revision | None = None
    texts: dict[str, Revision] = field(default_factory=dict)
    graphs: dict[str, Revision] = field(default_factory=dict)


class Reviser:
    """Adds to a batch the revisions that differ from what is held, and keeps `held` current."""

    def __init__(
        self,
        key: str,
        held: CurrentRevisions,
        batch: Batch,
        view: VisibleRows,
        counts: Counter[str],
    ) -> None:
        self._key, self._held, self._batch, self._view = key, held, batch, view
        self._counts = counts

    def merge(self, parts: list[Document]) -> None:
        held = self._held
        document = self._read(Document, held.document) if held.document else Document(self._key)
        earlier_splits = dict(document.datasets)
        texts: dict[str, Text] = {}
        graphs: dict[str, Graph] = {}
        for part in parts:
            _merge_own_record(document, part)
            for text in part.texts:
                text = replace(text, document=self._key)
                document.datasets.setdefault(text.dataset, None)
                texts[text.key] = self._completed(text, texts.get(text.key))
            for graph in part.graphs:
                graph = replace(graph, document=self._key)
                key = graph.key
                earlier = graphs.get(key)
                if earlier is None and graph.parts and key in held.graphs:
                    earlier = self._read(Graph, held.graphs[key])
                graphs[key] = merge_graphs(earlier, graph) if earlier else graph
        for dataset, split in document.datasets.items():
            if split != earlier_splits.get(dataset, split):
                self._follow_split(dataset, earlier_splits[dataset], texts, graphs)

        if joins_entities(graphs.values()):
            self._join_entities(texts, graphs)

        self._view.shared.pictures.adopt(document)
        held.document = self._write(document, held.document)
        if annotated := texts and self._annotations(spare=graphs):
            reworded = {key for key, text in texts.items() if self._reworded(text)}
            self._keep_annotations(reworded, spare=graphs)
        for text in texts.values():
            text.split = text.split or document.datasets[text.dataset]
            self._write_text(text, graphs)
        if annotated:
            self._reattach_annotations(graphs)
        for key, graph in graphs.items():
            described = self._described(graph)
            graph.split = (
                graph.split
                or (described.split if described else None)
                or document.datasets.get(graph.source)
            )
            held.graphs[key] = self._write(graph, held.graphs.get(key))

    def remove_text(self, key: str) -> None:
        """Remove a text, and the graphs that point at its words, but for annotations."""
        self._keep_annotations({key}, spare={})
        self._remove(TEXTS, self._held.texts.pop(key))
        self._remove_graphs_of(key, spare={})

    def remove_graph(self, key: str) -> None:
        self._remove(GRAPHS, self._held.graphs.pop(key))

    def remove_source(self, name: str) -> None:
        """Take out what a dataset or run put in; a document in no dataset goes altogether."""
        held = self._held
        for key in [key for key, graph in held.graphs.items() if graph.source == name]:
            self.remove_graph(key)
        for key in [key for key, text in held.texts.items() if text.source == name]:
            self.remove_text(key)
        if held.document and name in (document := self._read(Document, held.document)).datasets:
            del document.datasets[name]
            if document.datasets or held.texts or held.graphs:
                held.document = self._write(document, held.document)
            else:
                self.remove_document()

    def remove_document(self) -> None:
        held = self._held
        for key in list(held.graphs):
            self.remove_graph(key)
        for key in list(held.texts):
            self.remove_text(key)
        if held.document:
            self._batch.change.sources.update(self._read(Document, held.document).datasets)
            self._remove(DOCUMENTS, held.document)
            held.document = None

    def _completed(self, text: Text, earlier: Text | None) -> Text:
        """Two files of a corpus may each say a part of what is known of the same words."""
        if earlier is None and (revision := self._held.texts.get(text.key)):
            earlier = self._read(Text, revision)
        if earlier and earlier.content == text.content and not text.origin:
            text.box = text.box or earlier.box
            text.extra = earlier.extra | text.extra
        return text

    def _join_entities(self, texts: dict[str, Text], graphs: dict[str, Graph]) -> None:
        for key, revision in self._held.graphs.items():
            if key not in graphs:
                graphs[key] = self._read(Graph, revision)
        held = [
            self._read(Text, text) for key, text in self._held.texts.items() if key not in texts
        ]
        join_entities(
            Document(self._key, texts=[*held, *texts.values()], graphs=[*graphs.values()])
        )

    def _follow_split(
        self, dataset: str, earlier: str | None, texts: dict[str, Text], graphs: dict[str, Graph]
    ) -> None:
        """Texts and graphs that had their split from the document take its new one."""
        for key, revision in self._held.texts.items():
            if (revision.source, revision.split) == (dataset, earlier) and key not in texts:
                texts[key] = replace(self._read(Text, revision), split=None)
        for key, revision in self._held.graphs.items():
            follows = revision.source == dataset or f"{self._key}#{revision.text}" in texts
            if follows and revision.split == earlier and key not in graphs:
                graphs[key] = replace(self._read(Graph, revision), split=None)

    def _write_text(self, text: Text, graphs: dict[str, Graph]) -> None:
        earlier = self._held.texts.get(text.key)
        written = self._held.texts[text.key] = self._write(text, earlier)
        if earlier is None or written is earlier:
            return
        if self._read(Text, earlier).content != text.content:
            self._batch.change.invalidated.add(logged(TEXTS, text.key))
            self._remove_graphs_of(text.key, spare=graphs)
        elif earlier.split != text.split:
            for key, graph in self._held.graphs.items():
                if (graph.text, graph.split) == (text.ref, earlier.split) and key not in graphs:
                    graphs[key] = replace(self._read(Graph, graph), split=None)

    def _described(self, graph: Graph) -> Revision | None:
        if graph.text is None or graph.earlier_texts:
            return None
        key = f"{self._key}#{graph.text}"
        if key not in self._held.texts:
            raise NotFound(
                f"A graph of {self._key} describes the text {graph.text!r}, which it does not "
                "have. Store the text first."
            )
        return self._held.texts[key]

    def _remove_graphs_of(self, text_key: str, spare: dict[str, Graph]) -> None:
        ref = text_key[len(self._key) + 1 :]
        for key, revision in list(self._held.graphs.items()):
            if key not in spare and revision.text in (ref, None):
                graph = self._read(Graph, revision)
                if not graph.earlier_texts and ref in graph.texts_used():
                    self.remove_graph(key)

    def _reworded(self, text: Text) -> bool:
        earlier = self._held.texts.get(text.key)
        return earlier is not None and self._read(Text, earlier).content != text.content

    def _annotations(self, spare: dict[str, Graph]) -> list[Graph]:
        sources = self._view.source_bodies() if self._held.graphs else {}
        return [
            self._read(Graph, revision)
            for key, revision in self._held.graphs.items()
            if key not in spare
            and (source := sources.get(revision.source or ""))
            and _holds_annotations(source)
        ]

    def _keep_annotations(self, text_keys: set[str], spare: dict[str, Graph]) -> None:
        """Before these texts change, copy the present words into the annotations made on them."""
        held = self._held
        for graph in self._annotations(spare) if text_keys else ():
            used = {f"{self._key}#{ref}" for ref in graph.texts_used()}
            if graph.earlier_texts or used.isdisjoint(text_keys):
                continue
            # A graph of a whole recipe is shown with every step, even those that it left out.
            datasets = {held.texts[key].source for key in used & text_keys if not graph.text}
            graph.earlier_texts = [
                self._read(Text, text)
                for key, text in held.texts.items()
                if key in used or text.source in datasets
            ]
            held.graphs[graph.key] = self._write(graph, held.graphs[graph.key])

    def _reattach_annotations(self, graphs: dict[str, Graph]) -> None:
        """An annotation whose words have come back describes the present texts again."""
        for graph in self._annotations(spare=graphs):
            used = graph.texts_used()
            if graph.earlier_texts and all(
                text.key in self._held.texts and not self._reworded(text)
                for text in graph.earlier_texts
                if text.ref in used
            ):
                graphs[graph.key] = replace(graph, earlier_texts=[])

    def _write(self, record: T, earlier: Revision | None) -> Revision:
        table = TABLES[type(record)]
        if earlier and holds(self._body(table, earlier), record):
            return earlier
        written = self._batch.add(record, earlier)
        change = self._batch.change
        sources = list(record.datasets) if isinstance(record, Document) else [written.source or ""]
        if isinstance(record, Document) and earlier:
            # A new picture or field changes none of the datasets that the document was in.
            before = self._read(Document, earlier).datasets.items()
            sources = [name for name, _ in record.datasets.items() - before]
        change.documents.add(self._key)
        change.sources.update(sources)
        change.needed.update(logged(SOURCES, name) for name in sources)
        change.needed.add(logged(DOCUMENTS, self._key))
        if isinstance(record, Graph) and not record.earlier_texts:
            refs = record.texts_used() if record.author else filter(None, [record.text])
            change.needed.update(logged(TEXTS, f"{self._key}#{ref}") for ref in refs)
        if not earlier:
            self._counts[f"{table.name}s added"] += 1
        elif not self._view.is_own(earlier.id):
            self._counts[f"{table.name}s changed"] += 1
        return written

    def _remove(self, table: Table, revision: Revision) -> None:
        self._batch.remove(table, revision)
        self._batch.change.documents.add(self._key)
        if revision.source:
            self._batch.change.sources.add(revision.source)
        self._counts[f"{table.name}s removed"] += 1

    def _read(self, model: type[T], revision: Revision) -> T:
        return unpack(self._body(TABLES[model], revision), model)

    def _body(self, table: Table, revision: Revision) -> bytes:
        if revision.body is None:
            [revision.body] = self._view.bodies(table, [revision.id])
        return revision.body


def joins_entities(graphs: Iterable[Graph]) -> bool:
    """Whether these are graphs that Flickr30k Entities' boxes are joined to, or come from."""
    return any(
        graph.id in (MENTIONS, BOXES) or (graph.kind == "syntax" and _is_own_text(graph))
        for graph in graphs
    )


@lru_cache(1024)
def _holds_annotations(source: bytes) -> bool:
    return bool(unpack(source, Source).settings.get(ANNOTATIONS))


def _is_own_text(graph: Graph) -> bool:
    return (graph.text or "").partition("/")[0] == graph.source


def _merge_own_record(document: Document, part: Document) -> None:
    """What a part leaves unsaid stays; a field set to None is removed."""
    if part.kind != "image":
        document.kind = part.kind
    for dataset, split in part.datasets.items():
        document.datasets[dataset] = split or document.datasets.get(dataset)
    if part.fields:
        fields = document.fields | part.fields
        document.fields = {name: value for name, value in fields.items() if value is not None}
    if part.pictures:
        pictures = {picture.id: picture for picture in document.pictures}
        for picture in part.pictures:
            said = {name: value for name, value in asdict(picture).items() if value is not None}
            pictures[picture.id] = replace(pictures.get(picture.id, Picture()), **said)
        document.pictures = list(pictures.values())
