"""What one request may ask of the service. Each limit lies above real use."""

from dataclasses import dataclass, field, fields
from typing import Any

from scenebase.schema import ScenebaseError


def _limit(default: int, meaning: str) -> Any:
    return field(default=default, metadata={"meaning": meaning})


@dataclass(frozen=True)
class Limits:
    body_bytes: int = _limit(4_000_000, "bytes in a request's body")
    upload_bytes: int = _limit(64_000_000, "bytes in a multipart request, with its files")
    query_tokens: int = _limit(5_000, "tokens in a GraphQL document")
    depth: int = _limit(12, "levels of nested fields")
    aliases: int = _limit(30, "aliases in a query")
    page_size: int = _limit(1_000, "items on a page")
    items: int = _limit(300_000, "items in all lists of an answer")
    text_length: int = _limit(100_000, "characters in a text to parse or store")
    graph_size: int = _limit(20_000, "nodes, edges, attributes and other parts of a graph")
    seconds: int = _limit(30, "seconds for a request")
    queued_jobs: int = _limit(20, "jobs that wait or run")

    @classmethod
    def meanings(cls) -> dict[str, str]:
        return {each.name: each.metadata["meaning"] for each in fields(cls)}

    def refusal(self, name: str) -> "LimitExceeded":
        return LimitExceeded(
            f"This is past the limit `{name}` of {getattr(self, name):,} {self.meanings()[name]}. "
            f"Ask for less, or start the server with a higher --limit {name}=N."
        )

    def check(self, name: str, amount: float) -> None:
        if amount > getattr(self, name):
            raise self.refusal(name)


class LimitExceeded(ScenebaseError):
    """A request asks for too much."""
