"""Captions and paragraphs to scene graphs."""
