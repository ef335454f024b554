"""WordNet 3.0 and text embeddings. Both set themselves up on first use, then work offline."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """Where data that every store shares is kept. It can be deleted at any time."""
    chosen = os.environ.get("SCENEBASE_CACHE")
    folder = Path(chosen) if chosen else user_cache_path("scenebase")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def prepare() -> None:
    """Do the first-use set-up now, so that later commands start quickly and need no network."""
    from scenebase.lexicon import embedding, wordnet

    wordnet.synsets_of("dog")
    embedding.embed(["dog"])
