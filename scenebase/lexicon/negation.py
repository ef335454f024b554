"""What a text denies. `Graph.affirms` says the same of a graph."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from scenebase.lexicon import wordnet
from scenebase.schema.wording import word_set


class Denial(NamedTuple):
    """Characters `start` up to `end` of a text say that `phrase` does not hold."""

    kind: Literal["thing", "attribute", "relation"]
    phrase: str
    start: int
    end: int


PREPOSITIONS = word_set(
    """of in on at to for from by with without into onto over under above below behind beside
    besides between among near next around across along through against towards toward off out up
    down upon atop beneath underneath within inside outside"""
)
_INDEFINITE = word_set("a an any")
_DEFINITE = word_set("the this that these those his her its their my your our")
_FILLERS = word_set("very so too yet fully quite longer being been be really actually even other")
_CLAUSE_WORDS = word_set(
    """and but is are was were be that which who while as can could has have it they there here
    when where if so than then no not visible present nearby left anywhere"""
)
_AUXILIARIES = word_set("do does did can ca could will wo would should")
_NOTICES = word_set("sign signs signal zone symbol notice sticker label poster")

_CUE = re.compile(
    r"\b(?:(?P<nobody>nobody|no[ -]one)|(?P<thing>without|except(?: for)?|excluding|neither"
    r"|devoid of|free of|(?<!\ba )(?<!\bthe )no(?! longer))|no longer|not|never|cannot)\b"
    r"(?![-.]| (?:only|just|doubt|matter|more than|less than|far)\b)"
    r"|n['’]t\b",
    re.IGNORECASE,
)
_QUOTED = re.compile(
    r"[\"“][^\"“”]{1,80}[\"”]|\b(?:says|reads|saying|labell?ed)\b:?(?: +[\w'’]+){1,2}",
    re.IGNORECASE,
)
_NEXT_WORD = re.compile(r"\s*(,|[^\W_]+(?:-[^\W_]+)*)")
_LAST_WORD = re.compile(r"(\w+)\s*$")
_LOOKAHEAD = 24
_LACKING = word_set(
    "artifact.n.01 body_part.n.01 body_covering.n.01 food.n.01 food.n.02 plant_part.n.01 cloud.n.02"
)
_NOT_LACKING = word_set("price count fault flaw spot seam match need regard bound point top home")


class _Word(NamedTuple):
    text: str
    end: int


def denials(text: str) -> list[Denial]:
    """What a text denies, in order. The words of a sign ("No parking") deny nothing."""
    if not _CUE.search(text):
        return []
    found: list[Denial] = []
    for cue in _CUE.finditer(_QUOTED.sub(_hidden, text)):
        if not found or cue.start() >= found[-1].end:
            found += _scope(text, cue)
    return found


def lacked(word: str) -> str | None:
    """The shirt of "shirtless". "endless" and "stainless" deny nothing that could be seen."""
    noun = word.removesuffix("less")
    if noun == word or len(noun) < 3 or noun in _NOT_LACKING:
        return None
    senses = wordnet.synsets_of(noun, "n")[:2]
    seen = any(not _LACKING.isdisjoint((sense, *wordnet.ancestors(sense))) for sense in senses)
    return noun if seen else None


def _hidden(quoted: re.Match[str]) -> str:
    whole_text = len(quoted[0]) >= len(quoted.string.rstrip(". \n"))
    return quoted[0] if whole_text else " " * len(quoted[0])


def _scope(text: str, cue: re.Match[str]) -> Iterator[Denial]:
    if cue["nobody"]:
        yield Denial("thing", "people", *cue.span())
        return
    words = _following(text, cue.end())
    if cue[0].lower() in ("no", "not") and _names_a_notice(words):
        return
    while words and words[0].text in _FILLERS:
        words.pop(0)
    if not words:
        return
    before = _LAST_WORD.search(text, max(cue.start() - 12, 0), cue.start())
    after_auxiliary = bool(before and before[1].lower() in _AUXILIARIES) or cue[0] == "cannot"
    first = words[0].text
    if cue["thing"]:
        if cue[0].lower() == "without" and _is_participle(first) and len(words) > 1:
            words.pop(0)
        yield from _things(words, cue.start())
    elif after_auxiliary or first in PREPOSITIONS or _is_participle(first):
        yield from _predicate(words, cue.start())
    elif _is_adjective(first):
        yield Denial("attribute", first, cue.start(), words[0].end)
    else:
        yield from _things(words, cue.start())


def _following(text: str, position: int) -> list[_Word]:
    words: list[_Word] = []
    while len(words) < _LOOKAHEAD and (word := _NEXT_WORD.match(text, position)):
        position = word.end()
        words.append(_Word(word[1].lower(), position))
    return words


def _names_a_notice(words: list[_Word]) -> bool:
    """As in "no parking sign", "do not enter sign" and "no left turn sign"."""
    for word in words[:4]:
        if word.text in _NOTICES:
            return word is not words[0] and not _is_plain_noun(words[0].text)
        if word.text in PREPOSITIONS | _INDEFINITE | _DEFINITE | _CLAUSE_WORDS - {"left"}:
            break
    return False


def _predicate(words: list[_Word], start: int) -> Iterator[Denial]:
    """There is no hat in "not wearing a hat", but there is a sofa in "not on the sofa"."""
    length = 1
    while length < len(words) and words[length].text in PREPOSITIONS:
        length += 1
    label, rest = " ".join(word.text for word in words[:length]), words[length:]
    things = list(_things(rest, start))
    if things and label.isalpha() and label not in PREPOSITIONS and rest[0].text not in _DEFINITE:
        yield from things
    else:
        yield Denial("relation" if things else "attribute", label, start, words[length - 1].end)


def _things(words: list[_Word], start: int) -> Iterator[Denial]:
    """A noun phrase, or a list of them. A comma goes on only if "or" follows, or "and" follows
    plurals: "no cars, buses or trucks"."""
    phrases: list[list[_Word]] = [[]]
    listed = 0
    for at, word in enumerate(words):
        phrase = phrases[-1]
        joins = word.text in ("or", "nor", ",") or word.text == "and" and _ends_list(words, at)
        if joins and (phrase or len(phrases) > 1):
            phrases += [[]] if phrase else []
            listed = listed if word.text == "," else len(phrases)
        elif not phrase and word.text in _INDEFINITE | _DEFINITE | _FILLERS:
            continue
        elif _ends_phrase(phrase, word.text):
            break
        else:
            phrase.append(word)
            listed = listed or 1
    for phrase in filter(None, phrases[:listed]):
        yield Denial("thing", " ".join(word.text for word in phrase), start, phrase[-1].end)
        start = phrase[-1].end


def _ends_list(words: list[_Word], at: int) -> bool:
    """ "without cars and people" lists two things, and "no cars and a man" does not."""
    around = words[max(at - 1, 0)].text, *(word.text for word in words[at + 1 : at + 2])
    after = words[at + 2].text if at + 2 < len(words) else ","
    return len(around) == 2 and all(map(is_plural, around)) and after in PREPOSITIONS | {","}


def _ends_phrase(phrase: list[_Word], word: str) -> bool:
    if word in PREPOSITIONS | _CLAUSE_WORDS | _INDEFINITE | _DEFINITE | {",", "or", "nor"}:
        return True
    if not phrase:
        return False
    last = phrase[-1].text
    return is_plural(last) or not _is_adjective(last) and (_is_participle(word) or _is_verb(word))


def is_plural(noun: str) -> bool:
    word = noun.rpartition(" ")[2].lower()
    return word == "people" or wordnet.lemma(word, "n") != word


def _uses(word: str, pos: str) -> int:
    return sum(uses + 1 for uses in wordnet.base_forms(word, pos).values())


def _is_participle(word: str) -> bool:
    if not word.endswith(("ing", "ed")) or wordnet.lemma(word, "v") == word:
        return False
    return word != "clothing" and _uses(word, "v") > 3 * _uses(word, "n")


def _is_verb(word: str) -> bool:
    """An inflected one, as "paints" is in "a man without a shirt paints a fence"."""
    return word.endswith("s") and word not in _NOTICES and _uses(word, "v") > _uses(word, "n")


def _is_adjective(word: str) -> bool:
    return 2 * _uses(word, "a") > _uses(word, "n")


def _is_plain_noun(word: str) -> bool:
    """As "street" is in "no street signs", which are absent."""
    acts = word.endswith("ing") or word in ("entry", "left", "right", "turn", "u-turn", "u")
    return not acts and _uses(word, "n") > _uses(word, "v") or word == "stop"
