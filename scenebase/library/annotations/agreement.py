"""The documents that two annotators both boxed, and the dataset of their agreed links."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from scenebase.flows.recipe import texts_read
from scenebase.library.base import find_document, select
from scenebase.schema import Document, Graph, NotFound, ScenebaseError, Source, Span, text_ref
from scenebase.schema.checks import check_name
from scenebase.scoring.agreement import Agreement, agreed_graphs, agreement, links_by_annotator
from scenebase.store import Snapshot, WriteTransaction
from scenebase.support.progress import progress


@dataclass
class AgreedReport:
    dataset: str
    documents: int
    links: int
    """Each annotator's box counts."""
    dropped: int


def measure(
    snapshot: Snapshot, dataset: str | None, key: str | None, names: Sequence[str] | None
) -> Agreement:
    return agreement(*_annotated_twice(snapshot, dataset, key, names))


def keep_agreed(
    work: WriteTransaction, dataset: str, into: str, names: Sequence[str] | None, iou: float
) -> AgreedReport:
    check_name(into)
    if not 0 <= iou <= 1:
        raise ScenebaseError(f"An IoU lies between 0 and 1, and {iou:g} does not.")
    snapshot = work.view()
    if snapshot.find_source(into):
        raise ScenebaseError(f"{into!r} exists already. Choose a new name, or delete it first.")
    annotators, documents = _annotated_twice(snapshot, dataset, None, names)
    report = AgreedReport(into, len(documents), 0, 0)
    work.put_source(Source(into, settings={"from": dataset, "annotators": annotators, "iou": iou}))
    for document in documents:
        links = links_by_annotator(document.graphs)
        graphs = agreed_graphs(document.graphs, annotators, iou)
        kept = sum(len(node.boxes) for graph in graphs for node in graph.nodes)
        report.links += kept
        report.dropped += sum(len(b) for name in annotators for b in links[name].values()) - kept
        work.put([_copied(document, graphs, dataset, into)])
    return report


def _annotated_twice(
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
    documents = [find_document(snapshot, key)] if key else snapshot.whole(selection)
    for document in progress(documents, label="Comparing", unit="documents"):
        document.graphs = [graph for graph in document.graphs if graph.source in own]
        if len(authors := list(links_by_annotator(document.graphs))) > 1:
            found.append((document, authors))
    known = sorted({author for _, authors in found for author in authors})
    if not known:
        raise NotFound(
            f"{key or dataset} has no boxes by two annotators. Load each annotator's graph of a "
            "document into one dataset, with the annotator's name."
        )
    chosen = list(names or known)
    shared = [document for document, authors in found if set(chosen) <= set(authors)]
    if len(set(chosen)) != 2 or len(chosen) != 2 or not shared:
        raise ScenebaseError(f"Name two annotators who share a document: {', '.join(known)}.")
    return (chosen[0], chosen[1]), shared


def _copied(document: Document, graphs: list[Graph], dataset: str, into: str) -> Document:
    """With texts of its own, so that the new dataset outlives the old one."""
    texts = [text for graph in graphs[:1] for text in texts_read(document, graph)]
    texts = [text for text in document.texts if text.dataset == dataset] or texts
    refs: dict[str | None, str] = {text.ref: text_ref(into, text.id) for text in texts}
    split = document.datasets.get(dataset) or next((text.split for text in texts), None)

    def moved(spans: list[Span]) -> list[Span]:
        return [replace(span, text=refs.get(span.text, span.text)) for span in spans]

    return Document(
        document.key,
        {into: split},
        texts=[replace(text, dataset=into, origin=None) for text in texts],
        graphs=[
            replace(
                graph,
                nodes=[replace(node, spans=moved(node.spans)) for node in graph.nodes],
                source=into,
                text=refs.get(graph.text, graph.text),
                origin=None,
            )
            for graph in graphs
        ],
        kind=document.kind,
    )
