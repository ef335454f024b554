"""Ranked search, graph patterns and synset search, over indexes derived from a store."""
