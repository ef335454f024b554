"""Text as index terms: folded, in base form, and with what it denies set apart."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from scenebase.lexicon import wordnet
from scenebase.lexicon.negation import PREPOSITIONS, Denial, denials, lacked
from scenebase.schema import ScenebaseError
from scenebase.schema.graph import is_denial

MAX_CHARACTERS = 20_000

# Chinese and Japanese have no spaces, so each character is a term and pairs do the rest.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e"
_TOKEN = re.compile(
    rf"hot[ -]dogs?\b|teddy[ -]bears?\b|\bt(?:ee)?[ -]shirts?\b|[{_UNSPACED}]"
    rf"|(?:[^\W_{_UNSPACED}]|[{_MARKS}]){{1,60}}",
    re.IGNORECASE,
)
_ACCENTS = re.compile("[\u0300-\u036f]")
NUMERALS = [str(number) for number in range(1, 13)]
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_FIXED = dict(zip(_NUMBERS.split(), NUMERALS, strict=True)) | {
    "hotdogs": "hotdog",
    "teddybear": "teddy",
    "teddybears": "teddy",
    "clothes": "clothing",
    "has": "have",
    "had": "have",
    "having": "have",
    "grey": "gray",
}
_FIXED |= dict.fromkeys(("tshirt", "tshirts", "teeshirt", "teeshirts"), "tshirt")
_NOT_INFLECTED = "glasses shorts clothing railing frosting icing topping dressing wedding siding"
_FIXED |= {word: word for word in _NOT_INFLECTED.split()}
_EMPTY = """a an the this that these those there here it its he him his she her they them their i
    me my we our you your who whom whose which what where when while as is are was were be been
    being am do does did will would could should may might and or but if so than then also very
    too some any each both other another s no not"""
EMPTY_WORDS = frozenset(_EMPTY.split())
LINKING_WORDS = PREPOSITIONS - {"inside", "outside"} | {"have"}
"""These label edges, but say nothing of a document on their own."""
FUNCTION_WORDS = EMPTY_WORDS | LINKING_WORDS
_SIDES = frozenset(("front", "top", "left", "right", "side", "back", "bottom", "middle", "edge"))
_COMMON_ENOUGH = 10
_DENIED = "no "


class UnusableQuery(ScenebaseError):
    """A query is empty or too large."""


class Reading(NamedTuple):
    affirmed: str
    """The text with its denials blanked out, so that every other word keeps its place."""
    denials: list[Denial]

    def absent(self) -> set[str]:
        """Terms for things that the text denies, and nowhere affirms."""
        things = (terms(each.phrase)[-1] for each in self.denials if each.kind == "thing")
        return set(things).difference(terms(self.affirmed))

    def denial_terms(self) -> list[str]:
        return [denial_term(each.phrase, each.kind == "relation") for each in self.denials]


def check_readable(text: str) -> None:
    if re.search("[\ud800-\udfff]", text):
        raise UnusableQuery("The query is not valid Unicode. Give it as UTF-8.")
    if len(text) > MAX_CHARACTERS:
        raise UnusableQuery(
            f"The query has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Shorten it."
        )


@lru_cache(1 << 17)
def term(token: str) -> str:
    word = re.sub("[ -]", "", token.casefold())
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", word)))
    if word in _FIXED or word in FUNCTION_WORDS or len(word) < 3 or word.isdecimal():
        return _FIXED.get(word, word)
    if thing := lacked(word):
        return _DENIED + thing
    if (singular := wordnet.lemma(word, "n")) != word:
        return singular
    # "building" and "left" are words in their own right; "riding" is mostly a form of "ride".
    uses = sum(wordnet.base_forms(word, pos).get(word, 0) for pos in "na")
    return word if uses >= _COMMON_ENOUGH else wordnet.lemma(word, "v")


def headword(word: str) -> str:
    """A term as WordNet spells it."""
    return "t-shirt" if word == "tshirt" else word


def terms(text: str, skipping: frozenset[str] = FUNCTION_WORDS) -> list[str]:
    return [word for word in map(term, _TOKEN.findall(text)) if word not in skipping]


def placed_terms(text: str) -> list[tuple[str, int, int]]:
    """Each term with the characters that it came from."""
    return [(term(token[0]), *token.span()) for token in _TOKEN.finditer(text)]


def denial_term(phrase: str, relation: bool = False) -> str:
    """Lets "no shirts" find a text that says "without a shirt", or "shirtless"."""
    words = terms(phrase, EMPTY_WORDS) or [""]
    return _DENIED + (words[0] if relation else words[-1])


def is_denial_term(word: str) -> bool:
    return word.startswith(_DENIED)


def read(text: str) -> Reading:
    found = [
        each
        for each in denials(text)
        if terms(each.phrase, FUNCTION_WORDS if each.kind == "thing" else EMPTY_WORDS)
    ]
    kept, position = [], 0
    for each in found:
        kept += [text[position : each.start], " " * (each.end - each.start)]
        position = each.end
    return Reading("".join(kept) + text[position:], found)


class LabelTerms(NamedTuple):
    """A name, attribute or edge label, read both as a noun phrase and as a relation."""

    head: str = ""
    modifier: str = ""
    """The word before the head, as "tennis" of a racket."""
    verb: str = ""
    place: str = ""
    """A preposition, or the "front" of "in front of"."""
    others: tuple[str, ...] = ()


@lru_cache(1 << 12)
def label_terms(label: str) -> LabelTerms:
    words = terms(label, EMPTY_WORDS)
    if words and is_denial(label):
        return LabelTerms(_DENIED + words[-1], verb=_DENIED + words[0])
    content = [word for word in words if word not in LINKING_WORDS]
    linking = [word for word in words if word in PREPOSITIONS]
    places = [word for word in words if word in _SIDES] + linking if linking else []
    verb = next((word for word in words if word not in places), "")
    *others, modifier, head = ["", "", *(content or words[:1])]
    return LabelTerms(head, modifier, verb, places[0] if places else "", tuple(others[2:]))
