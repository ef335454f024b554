"""Scores of graphs, files, captions and stored runs."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scenebase.library.base import LibraryBase
from scenebase.schema import ScenebaseError
from scenebase.scoring.settings import Settings
from scenebase.scoring.vocabulary import label_map

if TYPE_CHECKING:
    from scenebase.scoring.result import Score

Labels = Mapping[str, Any] | str | Path | None


def score(
    predicted: Any,
    gold: Any,
    *,
    profile: str | None = None,
    average: str = "macro",
    references: str = "union",
    labels: Labels = None,
    split: str | None = None,
) -> "Score":
    """Score two graphs, two lists of them, two dicts of them by id, or two files.

    A graph is a `Graph`, a NetworkX graph or FACTUAL's notation. An item's gold may be a list of
    references, and a file's a list of files. `split` picks a split of gold files.
    """
    from scenebase.scoring.pairing import pair_up, score_pairs

    settings = _settings(profile, average, references, labels)
    if isinstance(predicted, os.PathLike) or _names_a_file(predicted):
        from scenebase.scoring.files import file_pairs, gold_files

        return score_pairs(*file_pairs(predicted, gold_files(gold, split)), settings)
    if split:
        raise ScenebaseError("Only files and datasets have splits. Leave the split out.")
    return score_pairs(*pair_up(predicted, gold), settings)


def score_captions(
    captions: Any,
    gold: Any,
    *,
    profile: str | None = None,
    average: str = "macro",
    references: str = "union",
    split: str | None = None,
    model: str | Path | None = None,
) -> "Score":
    """Parse captions and score them, by default with the `caption` profile.

    Give a caption, a list or a dict by id, and in the same shape the reference captions or
    graphs; or give files as `pathlib.Path`s.
    """
    from scenebase.library.scoring import captions as scoring_captions
    from scenebase.scoring.pairing import pair_up

    settings = Settings(profile, average, references)
    if isinstance(captions, os.PathLike):
        pairs = scoring_captions.from_files(Path(captions), gold, split)
    else:
        pairs = pair_up(captions, gold)
    return scoring_captions.parse_and_score(*pairs, settings, model)


class Scoring(LibraryBase):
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
    ) -> "Score":
        """Score a run against its own dataset, or against the dataset `gold`.

        The counts are kept with the run, and answer again until the run or the gold changes.
        """
        from scenebase.library.scoring.runs import RunScore

        settings = _settings(profile, average, references, labels)
        return RunScore(self.store, self.snapshot(), run, gold, split, settings)

    def score_captions(
        self,
        captions: Mapping[Any, str] | str | Path,
        *,
        gold: str,
        split: str | None = None,
        profile: str | None = None,
        average: str = "macro",
        references: str = "union",
        model: str | Path | None = None,
    ) -> "Score":
        """Score captions, a dict or a file by image id, against a dataset's graphs or captions."""
        from scenebase.library.scoring import captions as scoring_captions

        settings = Settings(profile, average, references)
        pairs = scoring_captions.from_store(self.snapshot(), captions, gold, split)
        return scoring_captions.parse_and_score(*pairs, settings, model)


def _settings(profile: str | None, average: str, references: str, labels: Labels) -> Settings:
    return Settings(profile, average, references, None if labels is None else label_map(labels))


def _names_a_file(value: Any) -> bool:
    """Notation is empty or starts with a bracket."""
    return isinstance(value, str) and value.lstrip()[:1] not in ("", "(")
