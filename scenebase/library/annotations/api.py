"""People's own versions of graphs, kept apart from what was loaded."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

import msgspec
from msgspec.structs import replace

from scenebase.library.base import LibraryBase
from scenebase.library.graphs import as_graph
from scenebase.schema import Conflict, Document, Graph, NotFound, ScenebaseError, Source
from scenebase.schema.graph import GraphKind
from scenebase.store import Filter, Snapshot, WriteTransaction
from scenebase.store.tables import GRAPHS

if TYPE_CHECKING:
    from scenebase.library.annotations.agreement import AgreedReport
    from scenebase.scoring.agreement import Agreement

ANNOTATIONS = "annotations"
AGREED_IOU = 0.7

_ANNOTATOR = re.compile(r"[^/#\x00-\x1f]{1,100}")


class Annotation(NamedTuple):
    graph: Graph

    @property
    def annotator(self) -> str:
        return self.graph.id

    @property
    def version(self) -> str:
        """Changes whenever the graph does."""
        content = msgspec.json.encode(self.graph, order="deterministic")
        return hashlib.blake2b(content, digest_size=8).hexdigest()


def annotations_of(snapshot: Snapshot, document: str, dataset: str) -> list[Annotation]:
    graphs = snapshot.graphs(Filter(documents=[document], source=dataset))
    return [Annotation(graph) for graph in graphs if graph.author]


def annotators_of(snapshot: Snapshot, dataset: str) -> dict[str, int]:
    """Each author of a dataset's graphs, with their number of graphs."""
    counts: Counter[str] = Counter()
    samples = {}
    # An author's name is the graph's id, and most graphs have none.
    without_id = {kind: f"#{dataset}/{kind}//" for kind in get_args(GraphKind)}
    tail = "".join(f"AND NOT r.key CONTAINS ${kind} " for kind in without_id) + "RETURN r.key"
    for (key,) in snapshot.select(GRAPHS, Filter(source=dataset), tail, **without_id):
        graph_id = key.partition("#")[2].split("/")[2]
        counts[graph_id] += 1
        samples[graph_id] = key
    graphs = snapshot.graphs(Filter(keys=list(samples.values())))
    return dict(sorted((graph.author, counts[graph.id]) for graph in graphs if graph.author))


class Annotating(LibraryBase):
    def annotations(self, document: str, *, dataset: str = ANNOTATIONS) -> list[Annotation]:
        """Every annotator's graphs of a document and of its texts."""
        return annotations_of(self.snapshot(), document, dataset)

    def annotate(
        self,
        document: str,
        graph: Any,
        *,
        annotator: str,
        text: str | None = None,
        version: str | None = None,
        dataset: str = ANNOTATIONS,
    ) -> Annotation:
        """Save an annotator's graph of a document, or of its text with the `ref` `text`.

        `version` is that of the annotation which was edited, or None for a first one. If the
        stored one has another, nothing is saved and `Conflict` is raised.
        """
        annotator = annotator.strip()
        if not _ANNOTATOR.fullmatch(annotator):
            raise ScenebaseError("An annotator's name has 1 to 100 characters, and no '/' or '#'.")
        own = as_graph(graph)
        own = replace(own, source=dataset, id=annotator, author=annotator, document=document)
        own = replace(own, text=text or own.text, origin=None, split=None, parts=[])
        # This would be exported in place of the edited graph.
        own.extra.pop("notation", None)
        for box in [*own.boxes, *(box for node in own.nodes for box in node.boxes)]:
            box.author = annotator

        def change(work: WriteTransaction, snapshot: Snapshot) -> Annotation | None:
            if not snapshot.count(Document, Filter(keys=[document])):
                raise NotFound(f"There is no document {document!r} to annotate.")
            _ensure_annotations(work, snapshot, dataset)
            stored = _stored(snapshot, own.key)
            if (stored.version if stored else None) != version:
                return None
            work.put([Document(document, {dataset: None}, graphs=[own])])
            return _stored(work.view(), own.key)

        if saved := self._edit(change):
            return saved
        raise Conflict(
            f"{annotator}'s annotation of {document} was changed after this edit began, so this "
            "one was not saved. Save it under another name, or against the stored version."
        )

    def agreement(
        self,
        dataset: str | None = None,
        *,
        document: str | None = None,
        annotators: Sequence[str] | None = None,
    ) -> "Agreement":
        """Two annotators' agreement on the boxes of one document, or of a whole dataset."""
        from scenebase.library.annotations.agreement import measure

        return measure(self.snapshot(), dataset, document, annotators)

    def keep_agreed(
        self,
        dataset: str,
        into: str,
        *,
        annotators: Sequence[str] | None = None,
        iou: float = AGREED_IOU,
    ) -> "AgreedReport":
        """Make a new dataset of the links whose node both annotators chose, with no uncertain
        event attribute, and with boxes that overlap by at least `iou`."""
        from scenebase.library.annotations.agreement import keep_agreed

        with self.store.write() as work:
            return keep_agreed(work, dataset, into, annotators, iou)


def _stored(snapshot: Snapshot, key: str) -> Annotation | None:
    return next(map(Annotation, snapshot.graphs(Filter(keys=[key]))), None)


def _ensure_annotations(work: WriteTransaction, snapshot: Snapshot, dataset: str) -> None:
    source = snapshot.find_source(dataset)
    if source is None:
        work.put_source(Source(dataset, settings={ANNOTATIONS: True}))
    elif not source.settings.get(ANNOTATIONS):
        raise ScenebaseError(
            f"The {source.role} {dataset} was not made by annotating, and annotations never "
            "change what was loaded. Save to a dataset of another name."
        )
