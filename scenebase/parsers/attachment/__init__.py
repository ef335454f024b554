"""A tagger and dependency parser that decides what each preposition attaches to."""
