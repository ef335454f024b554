"""Cursor-paged connections."""

import base64
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Generic, TypeVar

import strawberry

from scenebase.schema import ScenebaseError
from scenebase.service.graphql.context import Info

T = TypeVar("T")

PAGE = 20


@strawberry.type
class PageInfo:
    has_next_page: bool
    has_previous_page: bool
    start_cursor: str | None
    end_cursor: str | None


@strawberry.type
class ConnectionEdge(Generic[T]):
    cursor: str
    node: T


@strawberry.type(description="One page of a list. Pass `pageInfo.endCursor` as `after` for more.")
class Connection(Generic[T]):
    read: strawberry.Private[Callable[[], tuple[Sequence[tuple[int, T]], PageInfo]]]
    count: strawberry.Private[Callable[[], int]]

    @strawberry.field
    def nodes(self, info: Info) -> list[T]:
        return info.context.spend([item for _, item in self.read()[0]])

    @strawberry.field
    def edges(self, info: Info) -> list[ConnectionEdge[T]]:
        page = info.context.spend(self.read()[0])
        return [ConnectionEdge(cursor=_cursor(position), node=item) for position, item in page]

    @strawberry.field
    def page_info(self) -> PageInfo:
        return self.read()[1]

    @strawberry.field(description="On all pages together.")
    def total_count(self, info: Info) -> int:
        info.context.spend([self])
        return self.count()


def connection(
    info: Info,
    first: int,
    after: str | None,
    read: Callable[[int, int], Sequence[tuple[int, T]]],
    count: Callable[[], int],
) -> Connection[T]:
    """`read(position, limit)` gives the first items past a position, each after its own.

    Positions are above 0. Neither function is called unless the query needs it.
    """
    if first < 0:
        raise ScenebaseError("`first` is the number of items on the page, and cannot be negative.")
    info.context.limits.check("page_size", first)
    start = _position(after) if after else 0

    @cache
    def page() -> tuple[Sequence[tuple[int, T]], PageInfo]:
        found = read(start, first + 1)
        shown = found[:first]
        return shown, PageInfo(
            has_next_page=len(found) > first,
            has_previous_page=start > 0,
            start_cursor=_cursor(shown[0][0]) if shown else None,
            end_cursor=_cursor(shown[-1][0]) if shown else None,
        )

    return Connection(read=page, count=cache(count))


def list_connection(info: Info, first: int, after: str | None, items: Sequence[T]) -> Connection[T]:
    """A connection over a list that is at hand."""

    def read(start: int, limit: int) -> list[tuple[int, T]]:
        return list(enumerate(items[start : start + limit], start + 1))

    return connection(info, first, after, read, lambda: len(items))


def _cursor(position: int) -> str:
    return base64.urlsafe_b64encode(position.to_bytes(9)).decode()


def _position(cursor: str) -> int:
    with suppress(ValueError, OverflowError):
        position = int.from_bytes(base64.urlsafe_b64decode(cursor))
        if _cursor(position) == cursor and position < 1 << 63:
            return position
    raise ScenebaseError("`after` is not a cursor. Pass the `pageInfo.endCursor` of a page.")
