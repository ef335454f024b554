"""WordNet 3.0 and text embeddings. Both set themselves up on first use, then work offline."""


def prepare() -> None:
    """Do the first-use set-up now, so that later commands start quickly and need no network."""
    from scenebase.lexicon import embedding, wordnet

    wordnet.synsets_of("dog")
    embedding.embed(["dog"])
