"""A seeded, made-up corpus with Visual Genome's size, skew and file layout.

python -m benchmarks.corpus FOLDER [--images N] [--seed S]

Words are drawn independently, so the graphs are for timing and say nothing about quality.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import msgspec
import numpy as np

from scenebase.lexicon import wordnet
from scenebase.support.progress import progress

FULL_SIZE = 108_077
OBJECTS, RELATIONSHIPS, ATTRIBUTES = 3_800_000, 2_300_000, 2_800_000
_BATCH = 1000

_NOUNS = """man, window, person, shirt, tree, wall, building, woman, sign, sky, ground, grass,
table, head, pole, light, water, car, hand, hair, leg, people, cloud, plate, ear, leaf, fence,
door, chair, eye, pants, train, floor, road, hat, snow, wheel, shoe, jacket, shadow, boy, nose,
line, letter, field, bus, tail, street, girl, clock, sidewalk, flower, boat, giraffe, dog, horse,
rock, umbrella, bag, elephant, cat, arm, face, bench, plane, bird, glass, helmet, zebra, cow,
pizza, bowl, roof, bottle, truck, bike, motorcycle, kite, sheep, bed, lamp, mirror, cup, sofa,
banana, shelf, pillow, laptop, beach, mountain, skateboard, surfboard, sink, vase, cake, tie"""
_ADJECTIVES = """white, black, blue, green, red, brown, yellow, small, large, wooden, gray, silver,
metal, orange, tall, long, dark, pink, clear, round, standing, tan, purple, open, sitting, big,
short, striped, parked, young, old, bright, cloudy, plastic, colorful, wet, empty, dirty, little"""
_PREDICATES = {
    "on": "along.r.01",
    "has": "have.v.01",
    "in": "in.r.01",
    "of": None,
    "wearing": "wear.v.01",
    "with": None,
    "behind": "behind.r.01",
    "holding": "hold.v.02",
    "near": "approximate.s.03",
    "next to": "next.r.01",
    "above": "above.r.01",
    "under": "under.r.01",
    "on top of": "along.r.01",
    "in front of": "in.r.01",
    "sitting on": "sit.v.01",
    "riding": "ride.v.01",
    "carrying": "transport.v.02",
    "standing on": "stand.v.01",
    "eating": "eat.v.01",
    "hanging from": "hang.v.01",
    "looking at": "look.v.01",
    "covering": "cover.v.01",
}
_PARTICLES = ["on", "in", "at", "by", "over", "under", "near", "with", "from"]
_VISIBLE = {"artifact.n.01", "animal.n.01", "food.n.01", "food.n.02", "body_part.n.01"}

Word = tuple[str, list[str]]


class _Vocabulary:
    """Words with their synsets, drawn by a Zipf-Mandelbrot law."""

    def __init__(self, words: list[Word], shift: float, exponent: float) -> None:
        self.words = list({name: (name, synsets) for name, synsets in reversed(words)}.values())
        rank = {name: at for at, (name, _) in reversed(list(enumerate(words)))}
        self.words.sort(key=lambda word: rank[word[0]])
        weights = (np.arange(len(self.words)) + shift) ** -exponent
        self.shares = np.cumsum(weights / weights.sum())[:-1]

    def draw(self, random: np.random.Generator, count: int) -> Iterator[Word]:
        ranks = np.searchsorted(self.shares, random.random(count))
        return map(self.words.__getitem__, ranks.tolist())


def _vocabularies(random: np.random.Generator) -> tuple[_Vocabulary, _Vocabulary, _Vocabulary]:
    by_part: dict[str, list[Word]] = {"n": [], "a": [], "v": []}
    visible = set(_VISIBLE)
    for id in (below := sorted(_VISIBLE)):
        more = [hyponym for hyponym in wordnet.hyponyms(id) if hyponym not in visible]
        visible.update(more)
        below += more
    for synset in wordnet.all_synsets():
        if synset.id.endswith(".01") and (synset.pos in "av" or synset.id in visible):
            by_part[synset.pos].append((synset.lemmas[0].lower(), [synset.id]))

    def sample(words: list[Word], count: int) -> list[Word]:
        return [words[at] for at in random.permutation(len(words))[:count]]

    def listed(words: str, pos: str) -> list[Word]:
        return [(word.strip(), wordnet.synsets_of(word, pos)[:1]) for word in words.split(",")]

    def pairs(first: list[Word], second: list[Word], count: int) -> Iterator[tuple[Word, Word]]:
        for left, right in random.integers([len(first), len(second)], size=(count, 2)).tolist():
            yield first[left], second[right]

    nouns = listed(_NOUNS, "n") + sample(by_part["n"], 7_000)
    adjectives = listed(_ADJECTIVES, "a") + sample(by_part["a"], 5_000)
    verbs = sample(by_part["v"], 4_500)
    compounds = [
        (f"{kind} {name}", synsets) for (kind, _), (name, synsets) in pairs(nouns, nouns, 70_000)
    ]
    shades = [(f"{a} {b}", []) for (a, _), (b, _) in pairs(adjectives, adjectives, 40_000)]
    predicates = [(name, [synset] if synset else []) for name, synset in _PREDICATES.items()]
    phrasal = [
        (f"{verb} {particle}", synsets) for verb, synsets in verbs for particle in _PARTICLES
    ]
    return (
        _Vocabulary(nouns + compounds, 20, 1.4),
        _Vocabulary(adjectives + shades, 3, 1.35),
        _Vocabulary(predicates + sample(phrasal, len(phrasal)), 1.2, 1.5),
    )


def _records(images: int, seed: int) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    random = np.random.default_rng(seed)
    nouns, adjectives, predicates = _vocabularies(random)
    object_id = relationship_id = 0
    for first in range(0, images, _BATCH):
        size = min(_BATCH, images - first)
        busy = random.gamma(4, 1 / 4, size)
        object_counts = 2 + random.poisson(busy * (OBJECTS / FULL_SIZE - 2))
        edge_counts = random.poisson(
            busy * random.gamma(3, 1 / 3, size) * RELATIONSHIPS / FULL_SIZE
        )
        total, edge_total = int(object_counts.sum()), int(edge_counts.sum())
        # About half of the objects have no attribute, and a few have many.
        attribute_counts = random.negative_binomial(3, 3 / (3 + ATTRIBUTES / OBJECTS), total)
        names, labels = nouns.draw(random, 2 * total), predicates.draw(random, edge_total)
        qualities = adjectives.draw(random, int(attribute_counts.sum()))
        corners = random.integers([450, 330], size=(total, 2))
        sides = 3 + (random.random((total, 2)) ** 2 * ([497, 372] - corners)).astype(int)
        rows = zip(
            np.hstack([corners, sides]).tolist(),
            attribute_counts.tolist(),
            random.random(total).tolist(),
            strict=True,
        )
        ends = iter(random.random((edge_total, 3)).tolist())
        for at in range(size):
            objects = []
            for _ in range(object_counts[at]):
                (x, y, w, h), attributes, chance = next(rows)
                name, synsets = next(names)
                object_id += 1
                each = {
                    "synsets": [] if chance < 0.06 else synsets,
                    "h": h,
                    "object_id": object_id,
                    "names": [name, next(names)[0]] if chance > 0.96 else [name],
                    "w": w,
                    "y": y,
                    "x": x,
                }
                if attributes:
                    each["attributes"] = [next(qualities)[0] for _ in range(attributes)]
                objects.append(each)
            relationships = []
            for _ in range(edge_counts[at]):
                (label, synsets), (near, far, chance) = next(labels), next(ends)
                subject = int(near**2 * len(objects))
                target = (subject + 1 + int(far * (len(objects) - 1))) % len(objects)
                relationship_id += 1
                relationships.append(
                    {
                        "synsets": synsets,
                        "predicate": label.upper() if chance < 0.25 else label,
                        "relationship_id": relationship_id,
                        "object_id": objects[target]["object_id"],
                        "subject_id": objects[subject]["object_id"],
                    }
                )
            image_id = first + at + 1
            data = {
                "width": 500,
                "url": f"https://example.org/VG_100K/{image_id}.jpg",
                "height": 375,
                "image_id": image_id,
                "coco_id": image_id * 5 if image_id % 2 else None,
                "flickr_id": 3_000_000_000 + image_id,
            }
            yield {"relationships": relationships, "image_id": image_id, "objects": objects}, data


def write_corpus(folder: Path, images: int = FULL_SIZE, seed: int = 0) -> None:
    """Write scene_graphs.json and image_data.json, spaced like the official files."""
    folder.mkdir(parents=True, exist_ok=True)
    with (
        (folder / "scene_graphs.json").open("wb") as graphs,
        (folder / "image_data.json").open("wb") as image_data,
    ):
        files = (graphs, image_data)
        made = progress(_records(images, seed), label="Generating", unit="images", total=images)
        for file in files:
            file.write(b"[")
        for number, records in enumerate(made):
            for file, record in zip(files, records, strict=True):
                file.write(b", " if number else b"")
                file.write(msgspec.json.format(msgspec.json.encode(record), indent=0))
        for file in files:
            file.write(b"]")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--images", default=FULL_SIZE, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(folder: Path, images: int, seed: int) -> None:
    write_corpus(folder, images, seed)


if __name__ == "__main__":
    main()
