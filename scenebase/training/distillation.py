"""Learning from a larger model's readings."""

from itertools import islice

import numpy as np

from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.network import POINTED, Heads, Network, Reading
from scenebase.support.progress import progress
from scenebase.training.examples import Example, Lesson

_LEAST_LINK = 0.02
_LEAST_DESCRIBED = 0.3
_CHUNK = 4096


def teach(
    teacher: ModelFolder, heads: Heads, unlabelled: list[Example], labelled: list[Example]
) -> None:
    """Give each example a lesson, and the `unlabelled` ones the teacher's labels as well.

    `heads` are the teacher's. Its first tag head and first pair head are the student's too.
    """
    network = Network(teacher)
    examples = unlabelled + labelled
    with progress(label="Asking the teacher", unit="sentences", total=len(examples)) as bar:
        for start in range(0, len(examples), _CHUNK):
            chunk = examples[start : start + _CHUNK]
            for position, reading in network.read([each.words for each in chunk], _LEAST_LINK):
                example, has_gold = chunk[position], start + position >= len(unlabelled)
                links = {(link.first, link.second): link.chances for link in reading.links}
                tags = np.array(reading.tags[0], np.float32)
                example.lesson = Lesson(tags, links, weight=0.5 if has_gold else 1)
                if not has_gold:
                    _copy_labels(example, reading, heads)
                bar.update()


def _copy_labels(example: Example, reading: Reading, heads: Heads) -> None:
    for (head, labels), words in zip(heads.tags.items(), reading.tags, strict=True):
        best = (chances.index(max(chances)) for chances in words)
        example.tags[head] = {at: labels[number] for at, number in enumerate(best) if number}
    further = list(islice(heads.pairs.items(), 1, None))
    for link in reading.links:
        if link.chances[-1] >= _LEAST_DESCRIBED:
            pair = link.first, link.second
            example.pairs[pair] = {
                head: labels[number]
                for (head, labels), number in zip(further, link.labels, strict=True)
            }
            if POINTED in example.pairs[pair].values():
                example.pointers[pair] = link.pointer
