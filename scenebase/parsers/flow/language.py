"""Whether a model can read a recipe. Most texts do not say which language they are in."""

import re
from collections.abc import Iterable

from scenebase.loaders.flows import language_of
from scenebase.schema import ScenebaseError

OTHER = "other"

_NAMES = {"en": "English", "ja": "Japanese", OTHER: "another language"}
_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE = 5000
_ENGLISH = re.compile(
    "the|and|with|into|until|for|of|to|it|them|then|over|or|from|on|add|mix|stir|serve|minutes|"
    "heat|cook|bake|well"
)
# Common words of other languages' recipes that English ones lack.
_FOREIGN = re.compile(
    "le|les|et|dans|avec|une|du|des|pendant|puis|und|die|das|der|den|mit|einer|dem|im|zu|y|los|las|"
    "el|una|con|hasta|por|del|il|gli|nella|nel|che|uma|com|os|até|não|het|een|en|met|och|att|på|og|"
    "ja|ve|ile|dan|yang|dengan|na|się"
)
_LONG_ENOUGH = 8


def language_in(content: str, declared: Iterable[str] = ()) -> str:
    """A declared language is believed, but for English, which is what a text has by default."""
    codes = (language.lower().replace("_", "-").partition("-")[0] for language in declared)
    if stated := next((code for code in codes if code not in ("en", "eng", "english")), None):
        return stated
    sample = content[:_SAMPLE].lower()
    if language_of(sample) == "ja":
        return "ja"
    words = _WORD.findall(sample)
    letters = "".join(words)
    english, foreign = (
        sum(bool(known.fullmatch(word)) for word in words) for known in (_ENGLISH, _FOREIGN)
    )
    strange = (
        sum(letter > "\u024f" for letter in letters) > len(letters) / 3
        or foreign > max(english, 1)
        or (len(words) >= _LONG_ENOUGH and english < len(words) / 40 and not _terse(words))
    )
    return OTHER if strange else "en"


def _terse(words: list[str]) -> bool:
    """As in "Chop onions, fry gently, season"."""
    from scenebase.lexicon.wordnet import synsets_of

    return sum(bool(synsets_of(word)) for word in words[:30]) > len(words[:30]) * 0.6


def check_language(language: str, known: list[str], place: str) -> None:
    if language in known or (language == OTHER and not set(known) <= set(_NAMES)):
        return
    reads = " and ".join(_NAMES.get(each, repr(each)) for each in known if each != OTHER)
    raise ScenebaseError(
        f"{place} is in {_NAMES.get(language, repr(language))}, and this flow model reads "
        f"{reads or 'only the language of its training data'}. Train one on flow graphs in that "
        "language (`scenebase train --parser flow`, with a multilingual --encoder), and name it "
        "with --model."
    )
