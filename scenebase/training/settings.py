"""What a user can choose about a training run. Imports no torch."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

MultisetHead = Literal["counts", "presence"]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    parser: str = "scene"
    epochs: Annotated[int, Meta(ge=0)] = 10
    seed: Annotated[int, Meta(ge=0, lt=1 << 32)] = 0
    learning_rate: Annotated[float, Meta(gt=0, le=1)] = 3e-4
    """The encoder's peak rate; new layers learn five times as fast."""
    encoder: str = DEFAULT_ENCODER
    layers: Annotated[int, Meta(ge=1)] | None = None
    """Keep only so many of the encoder's layers."""
    teacher: str | None = None
    """A model folder whose readings are learnt beside the gold graphs."""
    start_from: str | None = None
    """A model folder whose network is trained further."""
    head: MultisetHead = "presence"
    device: str = "auto"
