"""Reading a request's body, up to a limit."""

from collections.abc import AsyncGenerator
from typing import Any, TypeVar

import msgspec
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request
from strawberry.file_uploads.utils import replace_placeholders_with_files

from scenebase.service.limits import Limits

T = TypeVar("T")


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def json_body(request: Request, shape: type[T], limits: Limits) -> T:
    # A form on another site cannot send this type.
    if media_type(request) != "application/json":
        raise HTTPException(415, "Send the body with Content-Type: application/json.")
    body = b"".join([chunk async for chunk in _chunks(request, limits, "body_bytes")])
    return decoded(body, shape, "The body")


async def multipart_body(request: Request, shape: type[T], limits: Limits) -> T:
    """By the GraphQL multipart request specification, with each file's bytes in its place."""
    chunks = _chunks(request, limits, "upload_bytes")
    parser = MultiPartParser(
        request.headers, chunks, max_files=limits.aliases, max_part_size=limits.body_bytes
    )
    try:
        form = await parser.parse()
        try:
            files = {
                name: await part.read()
                for name, part in form.items()
                if isinstance(part, UploadFile)
            }
        finally:
            await form.close()
        operation = decoded(str(form["operations"]), dict[str, Any], "The part `operations`")
        places = decoded(str(form["map"]), dict[str, list[str]], "The part `map`")
        return msgspec.convert(replace_placeholders_with_files(operation, places, files), shape)
    except (MultiPartException, LookupError, TypeError, ValueError, RecursionError):
        raise HTTPException(
            400,
            "An upload has the parts `operations` (the JSON request), `map` (as in "
            '{"0": ["variables.file"]}) and a file for each key of the map.',
        ) from None


def decoded(content: bytes | str, shape: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(content, type=shape)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"{what} is not the JSON that was expected: {error}") from None


async def _chunks(request: Request, limits: Limits, limit: str) -> AsyncGenerator[bytes, None]:
    size = 0
    async for chunk in request.stream():
        size += len(chunk)
        if size > getattr(limits, limit):
            raise HTTPException(413, str(limits.refusal(limit)))
        yield chunk
