"""The documents that two annotators both worked on, and the dataset of their agreed links."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from scenebase.flows.recipe import texts_read
from scenebase.library.base import find_document, select
from scenebase.schema import Document, Graph, Node, NotFound, ScenebaseError, Source, Span
from scenebase.schema.checks import check_name
from scenebase.scoring.agreement import agreed_graphs, links_by_annotator
from scenebase.store import Filter, Snapshot, WriteTransaction
from scenebase.support.progress import progress


@dataclass
class AgreedReport:
    dataset: str
    documents: int
    links: int
    """Each annotator's box counts."""
    dropped: int


def keep_agreed(
    work: WriteTransaction, dataset: str, into: str, names: Sequence[str] | None, iou: float
) -> AgreedReport:
    check_name(into)
    if not 0 <= iou <= 1:
        raise ScenebaseError(f"An IoU lies between 0 and 1, and {iou:g} does not.")
    snapshot = work.view()
    if snapshot.find_source(into):
        raise ScenebaseError(f"{into!r} exists already. Choose a new name, or delete it first.")
    annotators, documents = annotated_twice(snapshot, dataset, None, names)
    report = AgreedReport(into, len(documents), 0, 0)
    work.put_source(Source(into, settings={"from": dataset, "annotators": annotators, "iou": iou}))
    for document in documents:
        links = links_by_annotator(document.graphs)
        graphs = agreed_graphs(document.graphs, annotators, iou)
        kept = sum(len(node.boxes) for graph in graphs for node in graph.nodes)
        report.links += kept
        report.dropped += sum(len(links[name]) for name in annotators) - kept
        work.put([_copied(document, graphs, dataset, into)])
    return report


def annotated_twice(
    snapshot: Snapshot, dataset: str | None, key: str | None, names: Sequence[str] | None
) -> tuple[tuple[str, str], list[Document]]:
    """The two annotators, and the documents that both worked on, with only `dataset`'s graphs."""
    if not (dataset or key):
        raise ScenebaseError("Name a dataset or a document.")
    selection = select(snapshot, dataset)
    # A filtered copy would count each agreed link again.
    unfiltered = (s for s in snapshot.sources() if "annotators" not in s.settings)
    own = [dataset] if dataset else [s.name for s in unfiltered if s.role == "dataset"]
    found: list[tuple[Document, list[str]]] = []
    documents: Iterable[Document]
    if key:
        documents = [find_document(snapshot, key)]
    else:
        keys = list({graph.document for graph in snapshot.graph_keys(selection)})
        documents = snapshot.whole(Filter(keys=keys), own)
    for document in progress(documents, label="Comparing", unit="documents"):
        document.graphs = _latest([graph for graph in document.graphs if graph.source in own])
        if len(authors := list(links_by_annotator(document.graphs))) > 1:
            found.append((document, authors))
    known = sorted({author for _, authors in found for author in authors})
    if not known:
        raise NotFound(
            f"{key or dataset} has no work by two annotators. Load each annotator's graph of a "
            "document into one dataset, with the annotator's name."
        )
    chosen = list(names or known)
    shared = [document for document, authors in found if set(chosen) <= set(authors)]
    if len(set(chosen)) != 2 or len(chosen) != 2 or not shared:
        raise ScenebaseError(f"Name two annotators who share a document: {', '.join(known)}.")
    return (chosen[0], chosen[1]), shared


def _latest(graphs: list[Graph]) -> list[Graph]:
    """Without annotations of earlier words that their author has since made again."""
    present = {(g.author, g.kind, g.text) for g in graphs if not g.earlier_texts}
    return [g for g in graphs if not g.earlier_texts or (g.author, g.kind, g.text) not in present]


def _copied(document: Document, graphs: list[Graph], dataset: str, into: str) -> Document:
    """With texts of its own, so that the new dataset outlives the old one."""
    texts = {text.ref: text for text in document.texts if text.dataset == dataset}
    for graph in graphs:
        as_it_was = replace(document, texts=document.texts_as_of(graph))
        texts |= {text.ref: text for text in texts_read(as_it_was, graph)}
    ids_clash = len({text.id for text in texts.values()}) < len(texts)
    copies = {
        ref: replace(t, id=f"{t.dataset}-{t.id}" if ids_clash else t.id, dataset=into, origin=None)
        for ref, t in texts.items()
    }
    refs: dict[str | None, str] = {ref: copy.ref for ref, copy in copies.items()}
    split = document.datasets.get(dataset) or next((text.split for text in texts.values()), None)

    def moved(span: Span) -> Span:
        return replace(span, text=refs.get(span.text, span.text))

    def moved_node(node: Node) -> Node:
        attributes = [
            replace(each, span=each.span and moved(each.span)) for each in node.attributes
        ]
        return replace(node, spans=list(map(moved, node.spans)), attributes=attributes)

    return Document(
        document.key,
        {into: split},
        texts=list(copies.values()),
        graphs=[
            replace(
                graph,
                nodes=list(map(moved_node, graph.nodes)),
                edges=[replace(edge, spans=list(map(moved, edge.spans))) for edge in graph.edges],
                source=into,
                text=refs.get(graph.text, graph.text),
                origin=None,
                earlier_texts=[],
            )
            for graph in graphs
        ],
        kind=document.kind,
    )
