"""Training the grounding models."""
