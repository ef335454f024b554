"""A scorer with the interface of pycocoevalcap's `Spice`."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from scenebase.library.scoring.api import score_captions
from scenebase.schema import ScenebaseError
from scenebase.scoring.result import Score


class Spice:
    """After `compute_score`, `result` has the signature, intervals and each caption's tuples."""

    def __init__(self, profile: str | None = None, model: str | Path | None = None) -> None:
        self._profile, self._model = profile, model
        self.result: Score | None = None

    def method(self) -> str:
        return "SPICE"

    def compute_score(
        self, gts: Mapping[Any, Sequence[str]], res: Mapping[Any, Sequence[str]]
    ) -> tuple[float, list[dict[str, dict[str, float]]]]:
        """The mean F1, and each image's figures by category, in the order of `gts`."""
        for id, captions in res.items():
            if isinstance(captions, str) or len(captions) != 1:
                raise ScenebaseError(f"Image {id}: give a list of exactly one caption.")
        candidates = {id: captions[0] for id, captions in res.items()}
        self.result = score_captions(
            candidates, gts, profile=self._profile or "caption", model=self._model
        )
        profile = self.result.scorer.profile
        counts = profile.table(self.result.tally.rows)
        images: list[dict[str, dict[str, float]]] = [{} for _ in counts]
        for group, total in profile.totals(counts).items():
            measures = total.measures(math.nan if group else 1 - counts[:, 0])
            errors = total.right, total.predicted - total.right, total.gold - total.found
            columns = (column.tolist() for column in (*measures, *errors))
            for image, *values in zip(images, *columns, strict=True):
                names = ("pr", "re", "f", "tp", "fp", "fn")
                image[group.title() or "All"] = dict(zip(names, values, strict=True))
        return self.result.f1, images
