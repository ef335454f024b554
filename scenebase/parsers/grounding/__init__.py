"""Boxes to nodes, over frozen image features."""
