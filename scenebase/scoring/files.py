"""Pairs from files: by id where both sides have ids, and otherwise line by line."""

import os
import re
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from scenebase import loaders
from scenebase.loaders.format import Head
from scenebase.schema import Document, InputError, Lookup, ScenebaseError, Text
from scenebase.schema.document import content_id
from scenebase.schema.merging import merge_graphs
from scenebase.scoring.caption_files import gold_ids, json_captions, opened_file
from scenebase.scoring.documents import count_unpaired, document_pairs
from scenebase.scoring.profile import Pair
from scenebase.scoring.result import unpaired_notes

# Both sides are read as one dataset, so that equal ids give equal keys.
_DATASET = "file"
_NAMES_A_PICTURE = re.compile(r"\S+\.(?:jpe?g|png)(?:#\d+)?\s*[,;|\t]", re.IGNORECASE)


class File:
    """A file's documents, each whole, by the id that the file gives."""

    def __init__(
        self,
        path: str | Path,
        split: str | None = None,
        captions: bool = False,
        gold: "File | None" = None,
    ) -> None:
        """A detector's output takes its labels' names and its pictures' sizes from the `gold`."""
        self.path = path
        self.parts: list[Document] = []
        """In the order of the file."""
        self.has_ids = False
        self._labels: dict[str, list[str]] | None = None
        self._sizes: dict[str, tuple[int, int]] = {}
        if captions and _has_a_caption_a_line(path):
            self.parts = _caption_lines(Path(path))
        else:
            self._read(gold or self)
        if split:
            self.parts = [_in_split(part, split) for part in self.parts]
        self.parts = [part for part in self.parts if part.graphs or (captions and part.texts)]
        if not self.parts and split:
            raise InputError(path, None, f"it has nothing in the split {split!r}", "Check --split.")
        if not self.parts:
            remedy = "Check the file." if captions else "To score captions, say --captions."
            raise InputError(path, None, f"it holds no {'texts' if captions else 'graphs'}", remedy)

    def _read(self, gold: "File") -> None:
        report = loaders.LoadReport()
        options = loaders.ReadOptions(
            _DATASET, threshold=0, picture_size=gold._sizes.get, labels=gold._labels
        )
        with _without_options_of_load():
            for record in loaders.read(self.path, options, report):
                if isinstance(record, Document):
                    self.parts.append(record)
                    for picture in record.pictures:
                        if picture.width and picture.height:
                            self._sizes[record.id] = picture.width, picture.height
                elif isinstance(record, Lookup) and record.name == "labels":
                    self._labels = record.entries
        formats = [format for files in report.files.values() for _, format in files]
        self.has_ids = all(loaders.FORMATS[format].has_ids for format in formats)

    def keep_split_of(self, ids: Container[str]) -> str | None:
        """If the documents with these ids all lie in one of several splits, drop the others."""
        splits = [
            (part.id in ids, graph.split or part.datasets.get(_DATASET))
            for part in self.parts
            for graph in part.graphs
        ]
        predicted = {split for named, split in splits if named}
        if len(predicted) != 1 or len({split for _, split in splits}) == 1:
            return None
        if split := predicted.pop():
            self.parts = [_in_split(part, split) for part in self.parts]
        return split

    def documents(self) -> dict[str, Document]:
        documents: dict[str, Document] = {}
        for part in self.parts:
            document = documents.setdefault(part.id, Document(part.key))
            document.texts += part.texts
            graphs = {graph.ref: graph for graph in document.graphs}
            for graph in part.graphs:
                earlier = graphs.get(graph.ref)
                graphs[graph.ref] = merge_graphs(earlier, graph) if earlier else graph
            document.graphs = list(graphs.values())
        return documents


def gold_paths(gold: Any) -> list[str | Path]:
    paths = list(gold) if isinstance(gold, list | tuple) else [gold]
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise ScenebaseError("The predictions are a file, so give the gold as a file too.")
    return paths


def holds_graphs(path: str | Path) -> bool:
    """False for a file of captions."""
    with opened_file(path) as file:
        head = Head(file)
    if head.text.startswith("(") or json_captions(path, references=False) is not None:
        return head.text.startswith("(")
    return any(part.graphs for part in File(path, captions=True).parts)


def file_pairs(path: str | Path, references: list[File]) -> tuple[list[Pair], list[str]]:
    """The pairs, and notes on what was left out. Each gold file adds a reference."""
    predicted, notes = File(path, gold=references[0]), []
    by_id = all(file.has_ids for file in (predicted, *references))
    guesses = predicted.documents() if by_id else {}
    pairs: dict[str, Pair] = {}
    for gold in references:
        if split := gold.keep_split_of(guesses):
            notes.append(f"Only the split {split} of {gold.path} has predictions and is scored.")
        found = _by_id(guesses, gold.documents()) if by_id else _by_position(predicted, gold)
        if not any(pair.predicted for pair in found):
            raise ScenebaseError(
                f"{predicted.path} and {gold.path} have no item in common: one starts with the id "
                f"{predicted.parts[0].id}, the other with {gold.parts[0].id}. Use the same ids."
            )
        for pair in found:
            earlier = pairs.get(pair.id)
            pairs[pair.id] = replace(earlier, gold=[*earlier.gold, *pair.gold]) if earlier else pair
    graphs = (graph for document in guesses.values() for graph in document.graphs)
    return list(pairs.values()), notes + unpaired_notes(count_unpaired(graphs, pairs.values()))


def check_equally_long(*files: tuple[str | Path, list[bool]]) -> None:
    """Each file with whether each record says something. Blank ones at the end don't count."""
    (predicted, ours), (gold, theirs) = files
    size = min(len(ours), len(theirs))
    if any(ours[size:] + theirs[size:]):
        raise ScenebaseError(
            f"{predicted} has {len(ours):,} items and {gold} has {len(theirs):,}, with no ids to "
            "pair them by. Make them equally long, or give both an id column."
        )


def _by_position(predicted: File, gold: File) -> list[Pair]:
    files = predicted, gold
    check_equally_long(*((file.path, list(map(_says_something, file.parts))) for file in files))
    for file in files:
        for part in file.parts:
            if max(len(part.graphs), len(part.texts)) > 1:
                problem = "it has several rows, so the file cannot be paired line by line"
                raise InputError(file.path, f"id {part.id}", problem, "Give both files ids.")
    lines = enumerate(zip(predicted.parts, gold.parts, strict=False), 1)
    return [
        Pair(str(number), ours.graphs[0], theirs.graphs, _first_text(theirs))
        for number, (ours, theirs) in lines
        # A line that is blank in both files is no item.
        if _says_something(ours) or _says_something(theirs)
    ]


def _by_id(predicted: dict[str, Document], gold: dict[str, Document]) -> list[Pair]:
    if predicted.keys().isdisjoint(gold):
        known = gold_ids(predicted, gold)
        if len(set(known.values())) == len(known) > 0:
            predicted = {known.get(id, id): document for id, document in predicted.items()}
        else:
            gold = _by_text_id(gold)
    for id in predicted.keys() & gold.keys():
        _forget_unknown_text(predicted[id], gold[id])
    of_texts = any(graph.text for document in predicted.values() for graph in document.graphs)
    pairs = []
    for id, document in gold.items():
        guess = predicted.get(id) or Document(document.key)
        own = document_pairs(id, document.texts or guess.texts, guess, document, of_texts=of_texts)
        # An item is named by the gold alone, so that two systems' items can be compared.
        pairs += [
            replace(pair, id=id if len(own) == 1 else pair.id.replace(f"#{_DATASET}/", "#"))
            for pair in own
        ]
    return pairs


def _forget_unknown_text(predicted: Document, gold: Document) -> None:
    """A lone row whose words the gold lacks has only its id to go by."""
    if len(predicted.graphs) == len(predicted.texts) == 1:
        (text,), (graph,) = predicted.texts, predicted.graphs
        described = filter(None, map(gold.text_of, gold.graphs))
        known = {content_id(each.content.strip()) for each in described}
        if text.id == content_id(text.content) and text.id not in known:
            graph.text = None


def _by_text_id(documents: dict[str, Document]) -> dict[str, Document]:
    """For predictions that name texts by the corpus's own ids, such as FACTUAL's regions."""
    uses = Counter(text.id for document in documents.values() for text in document.texts)
    if max(uses.values(), default=0) != 1:
        return documents
    return {
        text.id: replace(document, texts=[text], graphs=graphs)
        for document in documents.values()
        for text in document.texts
        if (graphs := [graph for graph in document.graphs if graph.text == text.ref])
    }


@contextmanager
def _without_options_of_load() -> Iterator[None]:
    """The readers' remedies name options that `score` lacks."""
    try:
        yield
    except InputError as error:
        message = str(error).replace(", or pass --skip-bad to load the rest", "")
        message, unknown, _ = message.partition(" Otherwise name the format")
        hint = " A text file holds a graph on each line, or with --captions a caption."
        error.args = (message + hint * bool(unknown),)
        raise


def _in_split(part: Document, split: str) -> Document:
    listed = part.datasets.get(_DATASET)
    texts = [text for text in part.texts if (text.split or listed) == split]
    graphs = [graph for graph in part.graphs if (graph.split or listed) == split]
    return replace(part, texts=texts, graphs=graphs)


def _has_a_caption_a_line(path: str | Path) -> bool:
    """Flickr8k's `captions.txt` and `Flickr8k.token.txt` are tables, despite their names."""
    if Path(path).suffix.lower() != ".txt":
        return False
    with opened_file(path) as file:
        lines = Head(file).lines[:3]
    return not (lines and _NAMES_A_PICTURE.match(lines[-1]))


def _caption_lines(path: Path) -> list[Document]:
    with opened_file(path) as file:
        lines = enumerate(file.lines(), 1)
        return [Document(f"{_DATASET}:{at}", texts=[Text(line.strip())]) for at, line in lines]


def _says_something(part: Document) -> bool:
    return any(graph.nodes for graph in part.graphs) or bool(_first_text(part))


def _first_text(part: Document) -> str | None:
    return part.texts[0].content if part.texts else None
