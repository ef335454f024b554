"""Fits the small models that ship in `scenebase/vision/model`."""
