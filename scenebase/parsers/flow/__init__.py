"""Recipes to flow graphs."""
