"""A graph store for scene graphs and flow graphs."""

__version__ = "0.1.0"
