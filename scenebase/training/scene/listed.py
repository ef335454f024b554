"""Learning when a convention writes a verb or particle that its text does not have."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from scenebase.parsers.scene import labels
from scenebase.parsers.scene.labels import COPIED
from scenebase.parsers.scene.predicates import near_pair
from scenebase.schema.wording import word_set
from scenebase.training.scene.passages import Labelled, Passage

_TOO_COMMON = word_set("a an the of to on in at is are and , 's")
_PLACES = word_set("left right top bottom front back rear side edge corner middle center base foot")
_LEAST_PRECISION = 0.2
_IMPLIED_FROM = 12
"""Uses without any cue, which must also be a quarter of all."""


def listed_labels(passages: Sequence[Passage]) -> dict[str, dict[str, list[str]]]:
    """As `Spellings.listed`. A cue is a word near a pair that often brings the label with it."""
    uses: defaultdict[tuple[str, str], list[set[str]]] = defaultdict(list)
    seen: Counter[str] = Counter()
    for sentence in (part for passage in passages for part in passage.parts):
        for pair, given in sentence.pairs.items():
            if given.get(labels.LINK) == labels.RELATION:
                near = _words_near(sentence, *pair)
                seen.update(near)
                for head in labels.POINTERS:
                    if given[head] and given[head] not in COPIED:
                        uses[head, given[head]].append(near)
    listed: dict[str, dict[str, list[str]]] = {head: {} for head in labels.POINTERS}
    for (head, label), contexts in sorted(uses.items()):
        counts = Counter(word for near in contexts for word in near)
        cues = {w for w, n in counts.items() if n > 1 and n >= _LEAST_PRECISION * seen[w]}
        own = set(label.split())
        cues |= own & _PLACES - {"side"} or own - _TOO_COMMON - {"than"} or own
        uncued = sum(cues.isdisjoint(near) for near in contexts)
        implied = uncued >= max(min(_IMPLIED_FROM, len(passages) / 100), len(contexts) / 4)
        listed[head][label] = [] if implied and not own & _PLACES else sorted(cues)
    return listed


def _words_near(sentence: Labelled, first: int, second: int) -> set[str]:
    return {
        word
        for at in near_pair(sentence.words, first, second)
        if (word := sentence.words[at]) not in _TOO_COMMON
        and (not sentence.role(at) or word in _PLACES)
    }
