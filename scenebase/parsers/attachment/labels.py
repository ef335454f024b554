"""What an attachment model holds beside its network."""

from msgspec import Struct

from scenebase.parsers.attachment.evidence import Reranker
from scenebase.parsers.network import Heads


class AttachmentLabels(Struct):
    heads: Heads
    compounds: list[str]
    """Prepositions of several words."""
    prepositions: list[str]
    """Those that the rerankers tell apart."""
    rerankers: list[Reranker] = []
    parser: str = "attachment"
