"""Whether a model can read a recipe. Most texts do not say which language they are in."""

from collections.abc import Iterable

from scenebase.lexicon.language import language_of
from scenebase.schema import ScenebaseError

_NAMES = {"en": "English", "ja": "Japanese"}


def language_in(content: str, declared: Iterable[str] = ()) -> str:
    """A declared language is believed, but for English, which is what a text has by default."""
    codes = (language.lower().replace("_", "-").partition("-")[0] for language in declared)
    stated = next((code for code in codes if code not in ("en", "eng", "english")), None)
    return stated or language_of(content)


def check_language(language: str, known: list[str], place: str) -> None:
    """Kindred languages are often confused, so a model of one is not refused the others."""
    if language in known or (language not in _NAMES and not set(known) <= set(_NAMES)):
        return
    reads = " and ".join(_NAMES.get(each, repr(each)) for each in known)
    raise ScenebaseError(
        f"{place} is in {_NAMES.get(language, f'another language ({language})')}, and this flow "
        f"model reads {reads}. Train one on flow graphs in that language (`scenebase train "
        "--parser flow`, with a multilingual --encoder), and name it with --model."
    )
