"""Learning from a larger model's readings."""

import numpy as np

from scenebase.parsers.scene.labels import CONVENTIONS
from scenebase.parsers.scene.parser import SceneParser
from scenebase.parsers.scene.reading import read
from scenebase.support.batching import batched
from scenebase.support.progress import progress
from scenebase.training.scene.passages import Passage, SoftTargets, in_windows

_LEAST_LINK = 0.02
_CHUNK = 2048


def taught(teacher: SceneParser, passages: list[Passage], weight: float) -> list[Passage]:
    """The passages in windows, with the teacher's probabilities as `weight` of their targets.

    A passage in conventions that the teacher has not learnt keeps its labels alone.
    """
    known = [CONVENTIONS.index(name) for name in teacher.learnt]
    passages = [in_windows(each) if each.convention in known else each for each in passages]
    for convention in known:
        windows = [w for each in passages if each.convention == convention for w in each.parts]
        for chunk in batched(progress(windows, label="Asking the teacher", unit="texts"), _CHUNK):
            words = [window.words for window in chunk]
            for position, reading in read(teacher.network, words, convention, _LEAST_LINK):
                links = {(link.first, link.second): link.probabilities for link in reading.links}
                spans = np.array(reading.tags[0], np.float32)
                chunk[position].soft = SoftTargets(spans, links, weight)
    return passages
