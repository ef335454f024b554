"""Going: these names now live in the modules below."""

from scenebase.parsers.registry import IMAGE_ENCODER as DEFAULT_IMAGE_ENCODER
from scenebase.training.scores import flow_scores

__all__ = ["DEFAULT_IMAGE_ENCODER", "flow_scores"]
