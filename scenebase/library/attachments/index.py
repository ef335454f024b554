"""A line for each stored attachment, to filter and count without reading the trees again."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from scenebase import __version__
from scenebase.library.attachments.records import Attachment, attachments_in
from scenebase.library.base import select
from scenebase.parsers.attachment.candidates import KINDS, TYPES, nearest_governor
from scenebase.schema import Graph, ScenebaseError, Source, Text, normalise
from scenebase.schema.labels import ATTACHMENT
from scenebase.store import Filter, Snapshot
from scenebase.support.batching import batched
from scenebase.support.files import atomic_write
from scenebase.support.progress import progress

_AT_ONCE = 1000


class Line(msgspec.Struct, array_like=True, gc=False):
    """Kind, types and distance are those of the source's own answer: a dataset's gold governor,
    or a run's chosen one."""

    graph: str
    position: int
    split: str | None
    language: str
    preposition: str
    kind: str | None
    types: list[str]
    distance: int | None
    ambiguous: bool
    right: tuple[bool, bool | None, bool] | None
    """Whether the chosen, the corpus's and the nearest governor are the gold one."""


@dataclass(frozen=True, kw_only=True)
class AttachmentFilter:
    """Every condition that is given must hold."""

    dataset: str | None = None
    run: str | None = None
    split: str | None = None
    documents: Sequence[str] | None = None
    preposition: str | None = None
    language: str | None = None
    entity_type: str | None = None
    governor_kind: str | None = None
    ambiguous: bool = False
    differing: bool = False

    def __post_init__(self) -> None:
        if self.dataset and self.run:
            raise ScenebaseError("Name a dataset or a run, not both: a run knows its dataset.")
        for name, value, known in (
            ("entity type", self.entity_type, (*TYPES, "notvisual")),
            ("governor kind", self.governor_kind, KINDS),
        ):
            if value and normalise(value) not in known:
                raise ScenebaseError(
                    f"There is no {name} {value!r}. Choose from {', '.join(known)}."
                )

    def keep(self, lines: Iterable[Line]) -> list[Line]:
        preposition, language, entity_type, kind = (
            normalise(each or "")
            for each in (self.preposition, self.language, self.entity_type, self.governor_kind)
        )
        return [
            line
            for line in lines
            if (not preposition or line.preposition == preposition)
            and (not self.split or line.split == self.split)
            and (not language or line.language == language)
            and (not entity_type or entity_type in line.types)
            and (not kind or line.kind == kind)
            and (not self.ambiguous or line.ambiguous)
            and (not self.differing or (line.right is not None and not line.right[0]))
        ]


@dataclass
class TableRow:
    preposition: str | None
    """None for all together."""
    count: int
    verb_share: float | None
    mean_distance: float | None
    checked: int
    """How many have a gold governor; the accuracies are over those."""
    accuracy: float | None
    corpus_accuracy: float | None
    nearest_accuracy: float | None


class AttachmentIndex:
    def __init__(self, snapshot: Snapshot, cache: Path) -> None:
        self._snapshot, self._folder = snapshot, cache / "attachments"

    def lines(self, wanted: AttachmentFilter) -> list[Line]:
        selection = select(
            self._snapshot, wanted.dataset, wanted.run, wanted.split, documents=wanted.documents
        )
        name, documents = selection.source, selection.documents
        found: list[Line] = []
        for source in [self._snapshot.source(name)] if name else self._snapshot.sources():
            if documents is None:
                found += wanted.keep(self._kept_lines(source))
            else:
                found += wanted.keep(self._read_lines(source, documents))
        return found

    def attachments(self, lines: Iterable[Line]) -> Iterator[Attachment]:
        for some in batched(lines, _AT_ONCE):
            keys = {line.graph for line in some}
            documents = Filter(documents=list({key.partition("#")[0] for key in keys}))
            graphs = self._snapshot.graphs(replace(documents, kind="syntax"))
            found = {
                (each.graph.key, each.preposition.index): each
                for each, _ in self._with_gold([g for g in graphs if g.key in keys])
            }
            yield from (found[line.graph, line.position] for line in some)

    def _kept_lines(self, source: Source) -> list[Line]:
        versions = [self._snapshot.version(name or "") for name in (source.name, source.dataset)]
        stamp = f"{__version__} {versions}\n".encode()
        path = self._folder / hashlib.sha256(source.name.encode()).hexdigest()[:16]
        with suppress(OSError, msgspec.DecodeError):
            if (kept := path.read_bytes()).startswith(stamp):
                return msgspec.msgpack.decode(kept[len(stamp) :], type=list[Line])
        lines = list(self._read_lines(source, None))
        with suppress(OSError), atomic_write(path) as draft:
            draft.write_bytes(stamp + msgspec.msgpack.encode(lines))
        return lines

    def _read_lines(self, source: Source, documents: Sequence[str] | None) -> Iterator[Line]:
        trees = self._snapshot.graphs(
            Filter(documents=documents, source=source.name, kind="syntax")
        )
        for some in batched(
            progress(trees, label=f"Reading {source.name}", unit="trees"), _AT_ONCE
        ):
            yield from (_line(each, gold) for each, gold in self._with_gold(some))

    def _with_gold(self, graphs: list[Graph]) -> Iterator[tuple[Attachment, Graph | None]]:
        """The graphs' attachments with their texts, and the dataset's tree of each."""
        documents = list({graph.document for graph in graphs})
        texts: dict[str, Text] = {}
        gold: dict[tuple[str, str, str | None], Graph] = {}
        for name in {graph.source for graph in graphs}:
            dataset = self._snapshot.source(name).dataset or name
            theirs = Filter(documents=documents, source=dataset)
            texts |= {text.key: text for text in self._snapshot.texts(theirs)}
            if dataset != name:
                trees = self._snapshot.graphs(replace(theirs, kind="syntax"))
                gold |= {(name, tree.document, tree.text): tree for tree in trees}
        for graph in graphs:
            is_dataset = self._snapshot.source(graph.source).role == "dataset"
            tree = graph if is_dataset else gold.get((graph.source, graph.document, graph.text))
            for attachment in attachments_in(graph, tree):
                attachment.text = texts.get(f"{graph.document}#{graph.text}")
                yield attachment, tree


def _line(attachment: Attachment, tree: Graph | None) -> Line:
    graph, at, gold = attachment.graph, attachment.preposition.index, attachment.gold
    answer = gold if tree is graph else attachment.governor
    right = None
    if gold:
        known = tree if tree and len(tree.nodes) == len(graph.nodes) else Graph()
        corpus = next(
            (e.object for e in known.edges if e.subject == at and e.label != ATTACHMENT), None
        )
        nearest = nearest_governor(at, [node.tag for node in known.nodes or graph.nodes])
        right = (
            bool(attachment.correct),
            corpus == gold.index if known.nodes else None,
            nearest == gold.index,
        )
    return Line(
        graph.key,
        at,
        graph.split,
        attachment.language,
        normalise(attachment.preposition.word),
        answer.kind if answer and answer.tag else None,
        [name for word in (answer, attachment.object) if word for name in word.types],
        abs(at - answer.index) if answer else None,
        attachment.ambiguous,
        right,
    )


def table(lines: list[Line]) -> list[TableRow]:
    """A row for each preposition, commonest first, then one for all."""
    groups: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        groups[line.preposition].append(line)
    commonest = sorted(groups, key=lambda word: (-len(groups[word]), word))
    return [*(_row(word, groups[word]) for word in commonest), _row(None, lines)]


def _row(preposition: str | None, lines: list[Line]) -> TableRow:
    checked = [line.right for line in lines if line.right]
    return TableRow(
        preposition,
        len(lines),
        _mean(line.kind == "verb" for line in lines if line.kind),
        _mean(line.distance for line in lines),
        len(checked),
        *(_mean(right[which] for right in checked) for which in range(3)),
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None
