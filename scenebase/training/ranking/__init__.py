"""Trains the word vectors and ranker weights that search ships with."""
