"""How well caption scores agree with Flickr8k's expert ratings, beside the published figures."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from scipy.stats import kendalltau

from benchmarks.table import Row
from scenebase import score_captions

# Profile, its figure, and the counterpart in FACTUAL's README. SoftSPICE is a precision.
_PUBLISHED = [
    ("caption", "f1", "FACTUAL-T5 with its SPICE", 45.25),
    ("synonym", "f1", "FACTUAL-T5 with its SPICE", 45.25),
    ("factual", "f1", "FACTUAL-T5 with its SPICE", 45.25),
    ("softspice", "precision", "FACTUAL-T5 with SoftSPICE", 54.20),
    ("detail", "f1", "FACTUAL-T5 with its SPICE", 45.25),
    ("soft", "f1", "FACTUAL-T5 with SoftSPICE", 54.20),
]


def rows(data: Path, quick: bool) -> Iterator[Row]:
    with gzip.open(data / "factual/flickr8k.json.gz") as file:
        images = list(json.load(file).items())[: 30 if quick else None]
    rated = [
        (f"{id} {judgement['caption']}", judgement, image["ground_truth"])
        for id, image in images
        for judgement in image["human_judgement"]
    ]
    captions = {id: judgement["caption"] for id, judgement, _ in rated}
    references = {id: truth for id, _, truth in rated}
    ratings = [judgement["rating"] for _, judgement, _ in rated]
    scores = {
        profile: score_captions(captions, references, profile=profile)
        for profile in {profile for profile, *_ in _PUBLISHED}
    }
    for profile, measure, rival, published in _PUBLISHED:
        values = scores[profile].per_item(measure)
        tau = kendalltau([values[id] for id, *_ in rated], ratings, variant="c").statistic
        task = f"Flickr8k, {len(rated):,} ratings: {profile} {measure}"
        yield Row(task, "Kendall tau-c", 100 * tau, f"{rival} (published)", published, True)
