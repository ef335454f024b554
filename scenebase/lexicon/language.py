"""The language of a text that does not declare one."""

import re
from functools import cache
from typing import Any

_SAMPLE = 2000
_KANA = re.compile("[\u3041-\u30ff]")
_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = frozenset({"the", "and", "with", "into", "until", "then", "them", "from", "add", "stir"})
_LEAST_PROBABILITY = 0.2
_ODDS_AGAINST_ENGLISH = 50


def language_of(content: str) -> str:
    """An ISO 639 code. A text that is too short to tell is taken for English."""
    sample = content[:_SAMPLE].lower()
    if len(_KANA.findall(sample)) > len(sample) / 20:
        return "ja"
    words = _WORD.findall(sample)
    # Plain English is known without the identifier, which is slow to load.
    if sum(word in _ENGLISH for word in words) >= len(words) / 12:
        return "en"
    if len(words) < 3 and max(sample) < "\u0250":
        return "en"
    ranked: dict[str, float] = dict(_identifier().rank(sample))
    best = max(ranked, key=ranked.__getitem__)
    sure = ranked[best] > max(_LEAST_PROBABILITY, _ODDS_AGAINST_ENGLISH * ranked["en"])
    return best if sure else "en"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
