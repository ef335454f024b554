"""Projection as a run: a dataset's translations get the analyses of their originals."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from scenebase.library.runs import claim_run
from scenebase.parsers.attachment.parser import AttachmentParser
from scenebase.parsers.projection.alignment import load_aligner
from scenebase.parsers.projection.encoder import DEFAULT_MODEL
from scenebase.parsers.projection.projector import Translation, project
from scenebase.schema import Document, Graph, ScenebaseError, Source, Text
from scenebase.schema.labels import ATTACHMENT, MENTIONS
from scenebase.store import Filter, Snapshot, WriteTransaction
from scenebase.support.progress import progress

_TEXTS_AT_ONCE = 500


@dataclass
class ProjectionReport:
    run: str
    counts: dict[str, int]


def project_run(
    work: WriteTransaction,
    run: Source,
    selection: Filter,
    parser: AttachmentParser,
    aligner: str | None,
    may_replace: bool,
) -> ProjectionReport:
    view = work.view()
    total = view.count(Text, selection)
    translations = _translations(view, selection)
    if not (some := list(islice(translations, _TEXTS_AT_ONCE))):
        raise ScenebaseError(
            f"{run.dataset} has no text in the language {selection.language!r} whose English "
            "original is stored. Load both, as Multi30k's val.en and val.fr."
        )
    run.settings = {
        "language": selection.language,
        "aligner": aligner or DEFAULT_MODEL,
        "signature": parser.signature,
    }
    # Mentions or gold attachments may have been loaded since, so the same run is made anew.
    claim_run(
        work, view, run, continues=False, replace=may_replace or view.find_source(run.name) == run
    )
    loaded = load_aligner(aligner)
    counts: Counter[str] = Counter()
    with progress(label="Aligning", unit="texts", total=total) as bar:
        while some:
            parts = []
            for (document, _, _), graphs in zip(some, project(some, parser, loaded), strict=True):
                for graph in graphs:
                    graph.source = run.name
                    counts.update(_counts(graph))
                parts.append(Document(document.key, graphs=graphs))
            work.put(parts)
            bar.update(len(some))
            some = list(islice(translations, _TEXTS_AT_ONCE))
    counts["translations without an English original, left out"] = total - counts["translations"]
    return ProjectionReport(run.name, dict(+counts))


def _translations(view: Snapshot, selection: Filter) -> Iterator[Translation]:
    for document in view.whole(replace(selection, language=None)):
        english = {text.ref: text for text in document.texts if text.language == "en"}
        for text in document.texts:
            is_wanted = (text.dataset, text.language) == (selection.source, selection.language)
            if is_wanted and selection.split in (None, text.split) and text.original in english:
                yield document, english[text.original], text


def _counts(graph: Graph) -> dict[str, int]:
    unaligned = sum("unaligned" in node.extra for node in graph.nodes)
    if graph.id == MENTIONS:
        return {
            "mentions carried over": len(graph.nodes) - unaligned,
            "mentions unaligned": unaligned,
        }
    carried = [edge for edge in graph.edges if edge.label == ATTACHMENT]
    return {
        "translations": 1,
        "words aligned": len(graph.nodes) - unaligned,
        "words unaligned": unaligned,
        "attachments carried over": len(carried),
        "of those, gold": sum(edge.extra["gold"] for edge in carried),
        "attachments with an unaligned word": len(graph.extra.get("unaligned", ())),
    }
