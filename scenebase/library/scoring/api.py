"""Scores of graphs, files, captions and stored runs."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scenebase.library.base import LibraryBase, find_document
from scenebase.schema import Graph, ScenebaseError
from scenebase.scoring.settings import CAPTION_PROFILES, CLASSES, Settings
from scenebase.scoring.vocabulary import class_list, label_map

if TYPE_CHECKING:
    from scenebase.library.scoring.checking import Check
    from scenebase.scoring.result import Score

Labels = Mapping[str, Any] | str | Path | None
Classes = Mapping[str, str] | Collection[str] | str | Path | None


def score(
    predicted: Any,
    gold: Any,
    *,
    profile: str | None = None,
    average: str = "macro",
    references: str = "union",
    labels: Labels = None,
    classes: Classes = None,
    split: str | None = None,
) -> "Score":
    """Score two graphs, two lists of them, two dicts of them by id, or two files.

    A graph is a `Graph`, a NetworkX graph or FACTUAL's notation. An item's gold may be a list of
    references, and a file's a list of files. `split` picks a split of gold files. With the
    `chair` and `detail` profiles, a file of predictions may hold captions.
    """
    from scenebase.scoring.pairing import pair_up, score_pairs

    settings = _settings(profile, average, references, labels, classes)
    if isinstance(predicted, os.PathLike) or _names_a_file(predicted):
        from scenebase.scoring.files import File, file_pairs, gold_paths, holds_graphs

        if profile in CAPTION_PROFILES and not holds_graphs(predicted):
            return _score_captions(Path(predicted), gold, split, settings, None)
        files = [File(path, split) for path in gold_paths(gold)]
        return score_pairs(*file_pairs(predicted, files), settings)
    if split:
        raise ScenebaseError("Only files and datasets have splits. Leave the split out.")
    return score_pairs(*pair_up(predicted, gold), settings)


def score_captions(
    captions: Any,
    gold: Any = None,
    *,
    profile: str | None = None,
    average: str = "macro",
    references: str = "union",
    classes: Classes = None,
    split: str | None = None,
    model: str | Path | None = None,
) -> "Score":
    """Parse captions and score them: by default by `caption`, or by `soft` if references are long.

    Give a caption, a list or a dict by id, and in the same shape the reference captions or
    graphs; or give files as `pathlib.Path`s. SPICE's input file needs no `gold`.
    """
    settings = _settings(profile, average, references, None, classes)
    return _score_captions(captions, gold, split, settings, model)


def check_caption(caption: str, photo: str | Path | Graph) -> "Check":
    """Which facts of a caption or a prompt are seen in a photo's file, or in its graph."""
    from scenebase.library.scoring.checking import check_photo

    return check_photo(caption, photo)


class Scoring(LibraryBase):
    def check_caption(self, caption: str, document: str, *, source: str | None = None) -> "Check":
        """Which facts of a caption the stored graph of a document's picture bears out."""
        from scenebase.library.scoring.checking import check_document

        snapshot = self.snapshot()
        if source:
            snapshot.source(source)
        return check_document(caption, find_document(snapshot, document), source)

    def score(
        self,
        run: str,
        *,
        gold: str | None = None,
        split: str | None = None,
        profile: str | None = None,
        average: str = "macro",
        references: str = "union",
        labels: Labels = None,
        classes: Classes = None,
        keep: bool = True,
    ) -> "Score":
        """Score a run against its own dataset, or against the dataset or run `gold`.

        The counts are kept with the run, and answer again until the run or the gold changes.
        With `keep=False` nothing is written.
        """
        from scenebase.library.scoring.run_pairs import RunPairs
        from scenebase.library.scoring.runs import RunScore, ScoreCache

        settings = _settings(profile, average, references, labels, classes)
        pairs = RunPairs(self.snapshot(), run, gold, split, settings)
        return RunScore(self.store, self._shared.setdefault("scores", ScoreCache()), pairs, keep)

    def score_captions(
        self,
        captions: Mapping[Any, str] | str | Path,
        *,
        gold: str,
        split: str | None = None,
        profile: str | None = None,
        average: str = "macro",
        references: str = "union",
        classes: Classes = None,
        model: str | Path | None = None,
    ) -> "Score":
        """Score captions, a dict or a file by image id, against a dataset's graphs or captions."""
        from scenebase.library.scoring.captions import from_store, parse_and_score

        settings = _settings(profile, average, references, None, classes)
        pairs = from_store(self.snapshot(), captions, gold, split, settings)
        return parse_and_score(*pairs, settings, model)


def _score_captions(
    captions: Any, gold: Any, split: str | None, settings: Settings, model: str | Path | None
) -> "Score":
    from scenebase.library.scoring.captions import from_files, parse_and_score
    from scenebase.scoring.caption_files import has_references
    from scenebase.scoring.pairing import pair_up

    if not isinstance(captions, os.PathLike):
        return parse_and_score(*pair_up(captions, gold), settings, model)
    if not (gold or has_references(path := Path(captions))):
        raise ScenebaseError(f"{path} holds no references. Name a file or a dataset of them too.")
    pairs = from_files(Path(captions), gold or captions, split, settings)
    return parse_and_score(*pairs, settings, model)


def _settings(
    profile: str | None, average: str, references: str, labels: Labels, classes: Classes
) -> Settings:
    words: str | dict[str, str] | None
    if classes is None or classes in CLASSES:
        words = classes  # type: ignore[assignment]
    elif isinstance(classes, str | Path):
        words = class_list(classes)
    else:
        words = dict(classes) if isinstance(classes, Mapping) else {each: each for each in classes}
    return Settings(
        profile, average, references, None if labels is None else label_map(labels), words
    )


def _names_a_file(value: Any) -> bool:
    """Notation is empty or starts with a bracket."""
    return isinstance(value, str) and value.lstrip()[:1] not in ("", "(")
