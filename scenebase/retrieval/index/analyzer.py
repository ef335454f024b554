"""Text as index terms: folded, in base form, and with what it denies set apart."""

import re
import unicodedata

# Chinese and Japanese have no spaces, so each character is a term and pairs do the rest.
from functools import lru_cache
from typing import NamedTuple

from scenebase.lexicon import wordnet
from scenebase.schema import ScenebaseError

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e"
_TOKEN = re.compile(
    rf"hot[ -]dogs?\b|teddy[ -]bears?\b|\bt[ -]shirts?\b|[{_UNSPACED}]"
    rf"|(?:[^\W_{_UNSPACED}]|[{_MARKS}]){{1,60}}",
    re.IGNORECASE,
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_FIXED = {word: str(number) for number, word in enumerate(_NUMBERS.split(), 1)} | {
    "hotdogs": "hotdog",
    "teddybear": "teddy",
    "teddybears": "teddy",
    "tshirts": "tshirt",
    "clothes": "clothing",
    "has": "have",
    "grey": "gray",
}
_NOT_INFLECTED = "glasses shorts clothing railing frosting icing topping dressing wedding siding"
_FIXED |= {word: word for word in _NOT_INFLECTED.split()}
_EMPTY = """a an the this that these those there here it its he him his she her they them their i
    me my we our you your who whom whose which what where when while as is are was were be been
    being am do does did will would could should may might and or but if so than then also very
    too some any each both other another s no not"""
_LINKING = """of in on at to for from by with without into onto over under above below behind
    beside besides between among near next around across along through against towards toward off
    out up down upon atop beneath underneath within have had having"""
EMPTY_WORDS = frozenset(_EMPTY.split())
LINKING_WORDS = frozenset(_LINKING.split())
"""These label edges, but say nothing of a document on their own."""
FUNCTION_WORDS = EMPTY_WORDS | LINKING_WORDS
_COMMON_ENOUGH = 10

_DENIAL = re.compile(
    r"\b(?:without|except|excluding|(?<!\ba )(?<!\bthe )no|not)\b(?!-| only| just| longer)"
    r"|n['’]t\b",
    re.IGNORECASE,
)
_NEXT_WORD = re.compile(r"\s*(,|[^\W_]+(?:-[^\W_]+)*)")
_DETERMINERS = frozenset(("a", "an", "the", "any", "his", "her", "their", "its"))


class Reading(NamedTuple):
    affirmed: str
    """The text with denied phrases blanked out, so that every other word keeps its place."""
    denied: list[str]

    def only_denied(self) -> set[str]:
        """Terms for things that the text denies, and nowhere affirms."""
        return {terms(phrase)[-1] for phrase in self.denied}.difference(terms(self.affirmed))


@lru_cache(1 << 17)
def term(token: str) -> str:
    word = re.sub("[ -]", "", token.casefold())
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", word)))
    if word in _FIXED or word in FUNCTION_WORDS or len(word) < 3:
        return _FIXED.get(word, word)
    if (singular := wordnet.lemma(word, "n")) != word:
        return singular
    # "building" and "left" are words in their own right; "riding" is mostly a form of "ride".
    uses = sum(wordnet.base_forms(word, pos).get(word, 0) for pos in "na")
    return word if uses >= _COMMON_ENOUGH else wordnet.lemma(word, "v")


def terms(text: str, skipping: frozenset[str] = FUNCTION_WORDS) -> list[str]:
    return [word for word in map(term, _TOKEN.findall(text)) if word not in skipping]


def placed_terms(text: str) -> list[tuple[str, int, int]]:
    """Each term with the characters that it came from."""
    return [(term(token[0]), *token.span()) for token in _TOKEN.finditer(text)]


def is_plural(noun: str) -> bool:
    word = noun.rpartition(" ")[2].lower()
    return word == "people" or wordnet.lemma(word, "n") != word


def denial_term(phrase: str) -> str:
    """Lets "no cars" find a text that says "without a car"."""
    return f"no {terms(phrase)[-1]}"


def read(text: str) -> Reading:
    """Set apart the phrases after "without", "no" and "not", as in "without cars or people"."""
    denied: list[str] = []
    kept: list[str] = []
    position = 0
    while cue := _DENIAL.search(text, position):
        phrases, end = _denied_phrases(text, cue.end())
        denied += phrases
        start = cue.start() if phrases else end
        kept += text[position:start], " " * (end - start)
        position = end
    return Reading("".join(kept) + text[position:], denied)


def _denied_phrases(text: str, position: int) -> tuple[list[str], int]:
    phrases: list[list[str]] = [[]]
    listed, end = 0, position
    while following := _NEXT_WORD.match(text, position):
        word, position, phrase = following[1].lower(), following.end(), phrases[-1]
        opening = not phrase and len(phrases) == 1
        if word in ("or", "nor", ",") and not opening:
            phrases += [[]] if phrase else []
            # A comma continues the list only if an "or" follows: "no cars, buses or trucks".
            listed = listed if word == "," else len(phrases)
        elif (
            not phrase
            and word in _DETERMINERS
            or opening
            and _leads_to_object(word, text, position)
        ):
            continue
        elif word == "," or not terms(word) or (phrase and _ends_phrase(phrase[-1], word)):
            break
        else:
            phrase.append(word)
            listed = listed or 1
            end = position if len(phrases) == listed else end
    return [" ".join(phrase) for phrase in phrases[:listed] if phrase], end


def _leads_to_object(word: str, text: str, position: int) -> bool:
    """As "wearing" does in "not wearing a hat", and "on" in "not on a leash"."""
    verb = word in LINKING_WORDS or word in ("wear", "contain") or _is_participle(word)
    return verb and _NEXT_WORD.match(text, position) is not None


def _ends_phrase(last: str, word: str) -> bool:
    return is_plural(last) or _is_participle(word) or word in ("visible", "present", "nearby")


def _is_participle(word: str) -> bool:
    return word.endswith(("ing", "ed")) and term(word) != word


MAX_CHARACTERS = 20_000


class UnusableQuery(ScenebaseError):
    """A query is empty or too large."""


def check_readable(text: str) -> None:
    if re.search("[\ud800-\udfff]", text):
        raise UnusableQuery("The query is not valid Unicode. Give it as UTF-8.")
    if len(text) > MAX_CHARACTERS:
        raise UnusableQuery(
            f"The query has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Shorten it."
        )
