"""Prepositional attachment: resolving, projecting and querying."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from scenebase.drawing.tree import tree_svg
from scenebase.library.attachments.index import (
    AttachmentFilter,
    AttachmentIndex,
    Line,
    TableRow,
    table,
)
from scenebase.library.attachments.records import Attachment, attachments_in
from scenebase.library.base import LibraryBase, select
from scenebase.parsers import load_parser
from scenebase.schema import Graph, ScenebaseError, Source, Text, normalise
from scenebase.schema.checks import check_name
from scenebase.schema.labels import ATTACHMENT

if TYPE_CHECKING:
    from scenebase.library.attachments.projection import ProjectionReport
    from scenebase.parsers.attachment.ablation import Ablation
    from scenebase.parsers.attachment.parser import AttachmentParser


@dataclass
class Resolution:
    text: str
    graph: Graph
    attachments: list[Attachment]

    def svg(self) -> str:
        return tree_svg(self.graph, self.text)


@dataclass
class FoundAttachments:
    index: AttachmentIndex
    lines: list[Line]

    def read(self, start: int = 0, stop: int | None = None) -> Iterator[Attachment]:
        return self.index.attachments(self.lines[start:stop])


def attach(
    text: str, *, fixed: Mapping[int, int | None] | None = None, model: str | Path | None = None
) -> Resolution:
    """An English text's tree, and each preposition with its candidates. Needs no store.

    The tree holds the `fixed` arcs, from a token's position to its head's, or to None for the root.
    """
    graph = _parser(model).parse_fixed(text, fixed or {})
    attachments = list(attachments_in(graph))
    for attachment in attachments:
        attachment.text = Text(text)
    return Resolution(text, graph, attachments)


def _parser(model: str | Path | None) -> "AttachmentParser":
    return cast("AttachmentParser", load_parser("attachment", model))


class Attachments(LibraryBase):
    def attachments(self, dataset: str | None = None, **conditions: Any) -> Iterator[Attachment]:
        """Stream stored attachments. The conditions are the fields of `AttachmentFilter`."""
        return self.find_attachments(dataset, **conditions).read()

    def find_attachments(self, dataset: str | None = None, **conditions: Any) -> FoundAttachments:
        """The same, to count or to read a page of."""
        index = AttachmentIndex(self.snapshot(), self.store.cache)
        return FoundAttachments(index, index.lines(AttachmentFilter(dataset=dataset, **conditions)))

    def attachment_table(self, dataset: str | None = None, **conditions: Any) -> list[TableRow]:
        """The same attachments counted by preposition; the last row is for all together."""
        return table(self.find_attachments(dataset, **conditions).lines)

    def attachment_ablation(
        self, dataset: str, *, split: str | None = None, model: str | Path | None = None
    ) -> "Ablation":
        """The parser's accuracy on a dataset with each mix of evidence. Nothing is stored."""
        from scenebase.parsers.attachment.ablation import ablate

        snapshot = self.snapshot()
        graphs = snapshot.graphs(select(snapshot, dataset, split=split, kind="syntax"))
        trees = [tree for tree in graphs if any(edge.label == ATTACHMENT for edge in tree.edges)]
        if not trees:
            raise ScenebaseError(f"{dataset} has no gold attachments. Load PP-Flickr, and name it.")
        return ablate(_parser(model), trees)

    def project(
        self,
        dataset: str,
        *,
        run: str,
        language: str,
        split: str | None = None,
        model: str | Path | None = None,
        aligner: str | Path | None = None,
        replace: bool = False,
    ) -> "ProjectionReport":
        """Align a dataset's translations with their English originals, and store as a run the
        mentions and attachments that carry over.

        `model` is the attachment parser's; `aligner` is a multilingual BERT, by name or folder.
        """
        from scenebase.library.attachments.projection import project_run

        check_name(run)
        selection = select(self.snapshot(), dataset, split=split, language=normalise(language))
        source = Source(run, "run", dataset=dataset, split=split, parser="projection")
        parser, chosen = _parser(model), str(aligner) if aligner else None
        with self.store.write() as work:
            return project_run(work, source, selection, parser, chosen, replace)
