"""People's own versions of graphs, kept apart from what was loaded."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, count
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
from msgspec.structs import replace

from scenebase.library.base import LibraryBase
from scenebase.library.graphs import as_graph
from scenebase.schema import Conflict, Document, Graph, NotFound, ScenebaseError, Source, Text
from scenebase.schema.source import ANNOTATIONS
from scenebase.store import Filter, Snapshot, WriteTransaction
from scenebase.vision.sight import LIKELIHOODS, SIGHT

if TYPE_CHECKING:
    from scenebase.library.annotations.agreement import AgreedReport
    from scenebase.scoring.agreement import Agreement

AGREED_IOU = 0.7

_ANNOTATOR = re.compile(r"[^/#\x00-\x1f]{1,100}")


class Annotation(NamedTuple):
    graph: Graph

    @property
    def key(self) -> str:
        return self.graph.key

    @property
    def annotator(self) -> str:
        return self.graph.author or ""

    @property
    def version(self) -> str:
        """Changes whenever the graph does."""
        content = msgspec.json.encode(self.graph, order="deterministic")
        return hashlib.blake2b(content, digest_size=8).hexdigest()

    @property
    def earlier_texts(self) -> list[Text]:
        """The words that it was made on, if they have since been changed or deleted."""
        return self.graph.earlier_texts


class AnnotatorPair(NamedTuple):
    dataset: str
    annotators: tuple[str, str]
    documents: int
    """How many they both annotated."""


class Annotating(LibraryBase):
    def annotations(
        self, document: str | None = None, *, dataset: str = ANNOTATIONS
    ) -> list[Annotation]:
        """Every annotator's graphs of a document and of its texts, or of all documents."""
        selection = Filter(documents=None if document is None else [document], source=dataset)
        return [Annotation(graph) for graph in self.snapshot().graphs(selection) if graph.author]

    def annotators(self, dataset: str = ANNOTATIONS) -> dict[str, int]:
        """Each author of a dataset's graphs, with their number of graphs."""
        return dict(sorted(Counter(name for _, name in self.snapshot().authors(dataset)).items()))

    def annotator_pairs(
        self, dataset: str | None = None, *, document: str | None = None
    ) -> list[AnnotatorPair]:
        """Who can be compared with whom. Those who share the most documents come first."""
        snapshot = self.snapshot()
        names = [dataset] if dataset else [s.name for s in snapshot.sources() if not s.dataset]
        if document:
            graphs = snapshot.graphs(Filter(documents=[document]))
            works = [(g.source, document, g.author) for g in graphs if g.source in names]
        else:
            works = [(name, *work) for name in names for work in snapshot.authors(name)]
        authors: dict[tuple[str, str], set[str]] = defaultdict(set)
        for name, key, author in works:
            authors[name, key].update(filter(None, [author]))
        shared = Counter(
            (name, pair)
            for (name, _), together in authors.items()
            for pair in combinations(sorted(together), 2)
        )
        return [AnnotatorPair(*pair, documents) for pair, documents in shared.most_common()]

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

        The graph is taken to be made on the present words, unless it has `earlier_texts`. It
        never replaces an annotation that was made on other words.
        """
        from scenebase.library.annotations.validation import check_annotation

        annotator = annotator.strip()
        if not _ANNOTATOR.fullmatch(annotator):
            raise ScenebaseError("An annotator's name has 1 to 100 characters, and no '/' or '#'.")
        given = _signed(as_graph(graph), annotator)
        given = replace(given, source=dataset, document=document, text=text or given.text)

        def change(work: WriteTransaction, snapshot: Snapshot) -> Annotation | None:
            held = next(snapshot.whole(Filter(keys=[document])), None)
            if held is None:
                raise NotFound(f"There is no document {document!r} to annotate.")
            _ensure_annotations(work, snapshot, dataset)
            own = _placed(held, replace(given, earlier_texts=_earlier_texts(held, given)), version)
            if own is None:
                return None
            check_annotation(own, held.texts_as_of(own))
            work.put([Document(document, {dataset: None}, graphs=[own])])
            return _stored(work.view(), own.key)

        if saved := self._edit(change):
            return saved
        raise Conflict(
            f"{annotator}'s annotation of {document} was changed after this edit began, so this "
            "one was not saved. Save it under another name, or against the stored version."
        )

    def delete_annotation(self, key: str, *, version: str | None = None) -> dict[str, int]:
        """Delete the annotation with this `key`. Returns counts of what went.

        With `version`, an annotation that has another is kept, and `Conflict` is raised.
        """

        def change(work: WriteTransaction, snapshot: Snapshot) -> dict[str, int] | None:
            stored = _stored(snapshot, key)
            if not stored or not snapshot.source(stored.graph.source).settings.get(ANNOTATIONS):
                raise NotFound(
                    f"No annotation has the key {key!r}. `scenebase annotations` lists the keys."
                )
            if version not in (None, stored.version):
                return None
            work.delete_graph(key)
            return dict(work.counts)

        if (counts := self._edit(change)) is None:
            raise Conflict("The annotation was changed after it was read, so it was not deleted.")
        return counts

    def agreement(
        self,
        dataset: str | None = None,
        *,
        document: str | None = None,
        annotators: Sequence[str] | None = None,
    ) -> "Agreement":
        """Two annotators' agreement on one document, or on a whole dataset."""
        from scenebase.library.annotations.agreement import annotated_twice
        from scenebase.scoring.agreement import agreement

        return agreement(*annotated_twice(self.snapshot(), dataset, document, annotators))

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


def _signed(graph: Graph, annotator: str) -> Graph:
    """The graph as the annotator's own, whichever source it was taken from."""
    # Exports and search would use these in place of what the annotator has corrected.
    graph.extra.pop("notation", None)
    if graph.extra.pop(SIGHT, None):
        for node in graph.nodes:
            node.extra.pop(LIKELIHOODS, None)
    for box in [*graph.boxes, *(box for node in graph.nodes for box in node.boxes)]:
        box.author = annotator
    return replace(graph, author=annotator, origin=None, split=None, parts=[])


def _earlier_texts(held: Document, graph: Graph) -> list[Text]:
    """The texts that a graph says it was made on, or none if its words are the present ones."""
    present, used = _words(held.texts), graph.texts_used()
    given = _words(graph.earlier_texts)
    if all(present.get(ref) == given[ref] for ref in used & given.keys()):
        return []
    kept = (text for text in graph.earlier_texts if graph.text in (None, text.ref))
    return [replace(text, document=held.key) for text in kept]


def _placed(held: Document, graph: Graph, version: str | None) -> Graph | None:
    """In place of the annotator's graph of the same words, or by a new id. None on a conflict."""
    place = graph.source, graph.kind, graph.text
    here = [each for each in held.graphs if (each.source, each.kind, each.text) == place]
    own = [each for each in here if each.author == graph.author]
    replaced = [each for each in own if _on_same_words(each, graph)]
    for each in replaced:
        # The words may have changed while it was being edited, which is no edit of the graph.
        if version in [Annotation(g).version for g in (each, replace(each, earlier_texts=[]))]:
            texts = {text.ref: text for text in [*graph.earlier_texts, *each.earlier_texts]}
            return replace(graph, id=each.id, earlier_texts=list(texts.values()))
    if replaced or version not in (None, *(Annotation(each).version for each in own)):
        return None
    taken = {each.id for each in here}
    ids = (f"{graph.author}~{n}" if n > 1 else graph.author or "" for n in count(1))
    return replace(graph, id=next(each for each in ids if each not in taken))


def _on_same_words(a: Graph, b: Graph) -> bool:
    ours, theirs = _words(a.earlier_texts), _words(b.earlier_texts)
    return bool(ours) == bool(theirs) and all(ours[r] == theirs[r] for r in ours.keys() & theirs)


def _words(texts: list[Text]) -> dict[str, str]:
    return {text.ref: text.content for text in texts}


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
