"""A file as an argument."""

import base64
from typing import NewType

import strawberry

Upload = NewType("Upload", bytes)


def _content(value: object) -> bytes:
    if isinstance(value, bytes):
        return value
    try:
        return base64.b64decode(value, validate=True)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError("Send the file in a multipart request, or as a base64 string.") from None


UPLOAD_SCALAR = strawberry.scalar(
    name="Upload",
    description="A file of a multipart request, or its bytes in base64.",
    parse_value=_content,
)
