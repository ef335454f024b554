"""Whether a text is English. It errs towards yes: captions are short, and full of names.

`lexicon.language` names the language of a longer text, such as a recipe.
"""

import re

from scenebase.lexicon.wordnet import synsets_of
from scenebase.schema.wording import word_set

_WORD = re.compile(r"[^\W\d_]+")
_QUOTED = re.compile(r"[\"“][^\"“”\n]{1,120}[\"”]")
_SAMPLE = 2000
_LAST_LATIN = "\u024f"
_ENGLISH = word_set("""
    the and with of is are was were to from for at by this that these those there it its his her
    their they she who which while has have into onto near under behind not or some during between
    through without against beside
""")
_SHARED = word_set("a an in on no as he s t")
"""English words that other languages have too."""
_OPENERS = word_set("un une les des deux trois ein eine der das zwei drei una um uma een")
_FOREIGN = _OPENERS | word_set("""
    le la du de et dans avec sur au aux est sont qui pour devant il elle einer einem einen die den
    dem und mit auf im vor ist sich zu am bei aus el los las uno unos en con del y por sobre dos al
    que su se os com em na da do ao sem e di gli nel nella sul sulla che della alla due het met op
    van voor twee och att på med og ja ve bir ile dan yang dengan się w z ze je
""")
_ENOUGH = 3


def is_english(text: str) -> bool:
    """Quoted words are not weighed: a sign may be in any language."""
    sample = text[:_SAMPLE]
    words = _WORD.findall(_QUOTED.sub(" ", sample)) or _WORD.findall(sample)
    lowered = [word.lower() for word in words]
    sure = sum(word in _ENGLISH for word in lowered)
    if not sample.isascii():
        letters = "".join(words)
        if sum(letter > _LAST_LATIN for letter in letters) > len(letters) / 3 + 3 * sure:
            return False
    marked = sum(word in _FOREIGN for word in lowered)
    if sure > marked and sure * 8 >= len(words):
        return True
    if not marked and sample.isascii() and (len(words) < 5 or sample.count(",") * 3 >= len(words)):
        # Tags and short queries are often loanwords: "ramen, gyoza, edamame".
        return True
    shared = sum(word in _SHARED for word in lowered)
    english, foreign = 2.0 * sure + shared * (0.5 if marked else 2), 1.5 * marked
    foreign += not _OPENERS.isdisjoint(lowered[:1])
    for written, word in zip(words, lowered, strict=True):
        if word not in _ENGLISH and word not in _SHARED and word not in _FOREIGN:
            if len(word) > 2 and synsets_of(word):
                english += 1
            else:
                foreign += 0.4 if written[0].isupper() else 1 if word.isascii() else 1.5
    return foreign < _ENOUGH or foreign <= english
