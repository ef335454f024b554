"""The little that projection knows of French and German: tokens, and some closed word classes."""

import re
import unicodedata

from msgspec import Struct

from scenebase.schema import Node, Span

_LETTER = r"[\w\u0300-\u036f]"
_TOKEN = re.compile(
    rf"aujourd['’]hui|(?:[cdjlmnst]|\w*qu)['’]|\d+(?:[.:,]\d+)+|{_LETTER}+(?:-{_LETTER}+)*"
    r"|[^\s\ud800-\udfff]",
    re.IGNORECASE,
)


class Language(Struct, frozen=True):
    prepositions: frozenset[str] = frozenset()
    determiners: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()

    def is_content(self, word: str) -> bool:
        classes = (self.prepositions, self.determiners, self.conjunctions)
        return word[0].isalnum() and not any(word in each for each in classes)


def _language(*classes: str) -> Language:
    return Language(*(frozenset(words.split()) for words in classes))


LANGUAGES = {
    "fr": _language(
        """à au aux de d' du des en dans sur sous avec sans pour par vers chez entre parmi contre
        devant derrière près auprès autour au-dessus au-dessous au-delà hors pendant durant lors
        après avant depuis dès jusqu' jusque comme selon malgré via face loin envers""",
        "un une le la les l' des du son sa ses leur leurs ce cet cette ces",
        "et ou mais qui que qu' dont où tandis",
    ),
    "de": _language(
        """an am ans auf aufs aus bei beim bis durch durchs entlang für fürs gegen gegenüber hinter
        hinterm in im ins inmitten innerhalb außerhalb oberhalb unterhalb mit nach nahe neben ohne
        seit trotz über übers um ums unter unterm von vom vor vorm während wegen wie als zu zum zur
        zwischen per laut ab""",
        """der die das den dem des ein eine einen einem einer eines sein seine seinen seinem seiner
        seines ihr ihre ihren ihrem ihrer ihres""",
        "und oder aber",
    ),
}


def words_of(text: str) -> list[Node]:
    return [
        Node([match[0]], number, spans=[Span(*match.span())])
        for number, match in enumerate(_TOKEN.finditer(text), 1)
    ]


def plain(word: Node) -> str:
    return unicodedata.normalize("NFC", word.name).replace("’", "'")
