"""Dropping the picture itself ("the image shows"), while keeping a picture on a wall."""

from scenebase.parsers.scene.decoding import Facts, Mention, Relation
from scenebase.parsers.scene.labels import word_set

PICTURE_WORDS = word_set("""
    image picture photo photograph pic scene snapshot shot composition close-up closeup
""")
_SHOWING = word_set("""
    show depict capture feature present portray display take contain showcase include reveal
    illustrate have be focus set dominate convey highlight shoot
""")


def drop_picture_talk(facts: Facts, real: set[str]) -> None:
    """`real` gathers the picture words that have named a thing in this text."""
    for mention in [each for each in facts.mentions if each.name in PICTURE_WORDS]:
        own = [each for each in facts.relations if mention in (each.subject, each.target)]
        if mention.name in real or _is_a_thing(facts, mention, own):
            real.add(mention.name)
        else:
            facts.mentions.remove(mention)
            facts.relations = [each for each in facts.relations if each not in own]


def _is_a_thing(facts: Facts, mention: Mention, relations: list[Relation]) -> bool:
    words = facts.sentence.words
    before, after = words[max(0, mention.first - 3) : mention.first], words[mention.last + 1 :]
    if before[-1:] == ["this"] or (before[-1:] == ["the"] and mention.name in ("image", "scene")):
        return False
    if "framed" in before:
        return True
    if not relations:
        return after[:1] != ["of"] and not {"the", "this"}.intersection(before)
    return not all(_is_talk(mention, relation, before) for relation in relations)


def _is_talk(picture: Mention, relation: Relation, before: list[str]) -> bool:
    if relation.subject is picture:
        return relation.verb in _SHOWING or relation.particle in ("of", "with")
    inside = relation.particle.split()[:1] == ["in"] or relation.particle.endswith("of")
    return inside or (relation.verb in _SHOWING and "the" in before)
