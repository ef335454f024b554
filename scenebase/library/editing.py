"""Small changes to a store, and deletion."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from scenebase.library.graphs import as_graph
from scenebase.library.search.api import Searching
from scenebase.schema import Document, Graph, NotFound, Picture, ScenebaseError, Source, Text
from scenebase.schema.document import column_name, content_id
from scenebase.schema.graph import TextKind
from scenebase.store import Filter, Snapshot, WriteTransaction


def ensure_dataset(write: WriteTransaction, snapshot: Snapshot, name: str) -> None:
    if snapshot.find_source(name) is None:
        write.put_source(Source(name))
    elif snapshot.source(name).role == "run":
        raise ScenebaseError(f"{name!r} is the name of a run. Give the dataset another name.")


def checked_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """As JSON values."""
    try:
        given: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(dict(fields)))
    except (TypeError, ValueError) as error:
        raise ScenebaseError(
            f"The fields are not valid: {error}. Use text, numbers, dates and lists."
        ) from error
    if not all(map(column_name, given)):
        raise ScenebaseError("A field's name is empty. Give it one.")
    return given


class Editing(Searching):
    def store_text(
        self,
        document: str,
        content: str,
        *,
        dataset: str,
        id: str | None = None,
        kind: TextKind = "caption",
        language: str = "en",
        split: str | None = None,
    ) -> Text:
        """Add a text to a document; the document and the dataset are made if they are new.

        A text with the `id` of an earlier one replaces it. Graphs of the old words go, but for
        annotations.
        """
        text = Text(content, id or content_id(content), dataset, kind, language, split)
        try:
            text = msgspec.convert(msgspec.to_builtins(text), Text)
        except msgspec.ValidationError as error:
            raise ScenebaseError(f"The text is not valid: {error}.") from error

        def change(write: WriteTransaction, snapshot: Snapshot) -> None:
            ensure_dataset(write, snapshot, dataset)
            write.put([Document(document, texts=[text])])

        self._edit(change)
        return replace(text, document=document)

    def store_graph(
        self, document: str, graph: Any, *, source: str, text: str | None = None
    ) -> Graph:
        """Store a graph of a document, or of its text with the `ref` `text`.

        `graph` is a `Graph`, a NetworkX graph or FACTUAL's notation. `source` is a run, or a
        dataset, which is made if it is new. It replaces that source's graph of the same thing.
        """
        given = replace(as_graph(graph), source=source, text=text, document=document)
        given = replace(given, origin=None, split=None, parts=[])

        def change(write: WriteTransaction, snapshot: Snapshot) -> None:
            run = snapshot.find_source(source)
            if run and run.role == "run":
                if not snapshot.count(Document, Filter(keys=[document], source=run.dataset)):
                    raise NotFound(f"The run's dataset, {run.dataset}, has no document {document}.")
                write.put([Document(document, graphs=[given])])
            else:
                ensure_dataset(write, snapshot, source)
                write.put([Document(document, {source: None}, graphs=[given])])

        self._edit(change)
        return given

    def set_fields(self, document: str, fields: Mapping[str, Any]) -> Document:
        """Set some of a document's fields; None removes one. Returns the document."""
        given = checked_fields(fields)

        def change(write: WriteTransaction, snapshot: Snapshot) -> None:
            found = next(snapshot.documents(Filter(keys=[document])), None)
            if found is None:
                raise NotFound(f"There is no document {document!r}. A key looks like vg:2325192.")
            # Filters ignore the case of a name, so `album` sets a stored `Album`.
            stored = {column_name(name): name for name in found.fields}
            named = {stored.get(column_name(name), name): value for name, value in given.items()}
            write.put([Document(document, fields=named)])

        self._edit(change)
        return next(self.store.snapshot().whole(Filter(keys=[document])))

    def delete_run(self, name: str) -> dict[str, int]:
        """Delete a run and its graphs. Returns counts of what went."""

        def change(write: WriteTransaction, snapshot: Snapshot) -> dict[str, int]:
            snapshot.source(name, "run")
            write.delete_source(name)
            return dict(write.counts)

        return self._edit(change)

    def delete_dataset(self, name: str, *, with_runs: bool = False) -> dict[str, int]:
        """Delete a dataset's texts and graphs, and the documents that no other dataset holds."""

        def change(write: WriteTransaction, snapshot: Snapshot) -> dict[str, int]:
            snapshot.source(name, "dataset")
            runs = [source.name for source in snapshot.sources() if source.dataset == name]
            if runs and not with_runs:
                raise ScenebaseError(
                    f"The dataset {name} has runs, which would be lost: {', '.join(runs)}. "
                    "Delete them first, or say --with-runs."
                )
            for source in [*runs, name]:
                write.delete_source(source)
            return dict(write.counts)

        return self._edit(change)

    def delete_documents(self, *keys: str) -> dict[str, int]:
        """Delete documents, with every text and graph of theirs."""

        def change(write: WriteTransaction, snapshot: Snapshot) -> dict[str, int]:
            found = {document.key for document in snapshot.documents(Filter(keys=keys))}
            if missing := sorted(set(keys) - found):
                raise NotFound(f"There is no document {missing[0]!r}. Nothing was deleted.")
            write.delete_documents(list(found))
            return dict(write.counts)

        return self._edit(change)

    def reroot(self, old: str | Path, new: str | Path) -> int:
        """After pictures were moved from the folder `old` to `new`, point at them there.

        Returns the number of pictures.
        """
        before, after = Path(old).expanduser().resolve(), Path(new).expanduser().resolve()
        if not after.is_dir():
            raise NotFound(f"There is no folder {after}. Name the one that the pictures are in.")

        def change(write: WriteTransaction, snapshot: Snapshot) -> int:
            parts, there = [], 0
            for document in snapshot.documents():
                moved = [
                    Picture(picture.id, str(after / Path(picture.path).relative_to(before)))
                    for picture in document.pictures
                    if picture.path and Path(picture.path).is_relative_to(before)
                ]
                parts += [Document(document.key, pictures=moved)] if moved else []
                # The store finds the pictures that it keeps by itself.
                paths = [Path(picture.path) for picture in document.pictures if picture.path]
                there += sum(path.is_relative_to(self.store.pictures) for path in paths)
            if not parts and there and self.store.pictures.resolve().is_relative_to(after):
                return there
            if not parts:
                raise NotFound(f"No picture's path starts with {before}. Name their old folder.")
            write.put(parts)
            return sum(len(part.pictures) for part in parts)

        return self._edit(change)

    def sweep(self, seconds: float = float("inf")) -> int:
        """Remove deleted and replaced records for good, for about `seconds` at most."""
        self._sweep_search()  # It reads the commit log, which the store's sweep trims.
        return self.store.sweep(seconds)
