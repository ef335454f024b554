"""Putting back the negations that were taken out of a sentence before the network read it."""

from scenebase.parsers.scene.decoding import Facts
from scenebase.parsers.scene.labels import word_set

_REACH = 4
_DEFINITE = word_set("the this that these those his her its their")
_FILLERS = word_set("very so too yet fully quite longer being been be")


def deny(facts: Facts) -> None:
    for position, negator in facts.sentence.negators.items():
        words = facts.sentence.words
        if negator == "no" and words[position : position + 1] != ["longer"]:
            _deny_objects(facts, position)
            continue
        while position < len(words) - 1 and words[position] in _FILLERS:
            position += 1
        if position < len(words) and not _deny_attribute(facts, position):
            _deny_relation(facts, position)


def _deny_objects(facts: Facts, position: int) -> None:
    """ "no cars", and the rest of "no cars, buses or people"."""
    words = facts.sentence.words
    following = [mention for mention in facts.mentions if mention.last >= position]
    if not following or following[0].first - position > _REACH:
        return
    following[0].negated = True
    for number, before in enumerate(following[:-1], 1):
        joint = words[before.last + 1 : following[number].first]
        if "or" in joint[:2]:
            for mention in following[: number + 1]:
                mention.negated = True
        elif joint != [","]:
            break


def _deny_attribute(facts: Facts, position: int) -> bool:
    start = facts.sentence.starts[position]
    denied = [
        attribute
        for mention in facts.mentions
        for attribute in mention.attributes
        if attribute.span and attribute.span.start == start
    ]
    for attribute in denied:
        attribute.name = f"not {attribute.name}"
    return bool(denied)


def _deny_relation(facts: Facts, position: int) -> None:
    """There is no hat in "not wearing a hat", but there is a sofa in "not on the sofa"."""
    across = [each for each in facts.relations if each.subject.last < position <= each.target.last]
    if not across:
        if facts.sentence.words[position] in ("a", "an", "any"):
            _deny_objects(facts, position)
        return
    nearest = min(across, key=lambda relation: relation.target.last)
    between = facts.sentence.words[position : nearest.target.first]
    for relation in across:
        same_verb = relation.verb == nearest.verb and relation.subject is nearest.subject
        listed = same_verb and facts.sentence.words[relation.target.first - 1] != ","
        if relation is nearest or listed and "or" in facts.sentence.words[position:]:
            if relation.verb and not relation.particle and _DEFINITE.isdisjoint(between):
                relation.target.negated = True
            else:
                relation.denied = True
