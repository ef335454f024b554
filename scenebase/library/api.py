"""The library: every topic's methods on one object."""

import os
from pathlib import Path
from typing import Self

from scenebase.library.annotations.api import Annotating
from scenebase.library.attachments.api import Attachments
from scenebase.library.browsing import Browsing
from scenebase.library.cypher import Querying
from scenebase.library.editing import Editing
from scenebase.library.exporting import Exporting
from scenebase.library.given_runs import GivenRuns
from scenebase.library.loading import Loading
from scenebase.library.looking import Looking
from scenebase.library.pictures import Pictures
from scenebase.library.recipes import Recipes
from scenebase.library.scoring.api import Scoring
from scenebase.library.search.api import Searching
from scenebase.library.tables import Tables
from scenebase.library.training.api import Training
from scenebase.library.training.pairs import Pairs
from scenebase.schema import NotFound
from scenebase.store.store import Store, is_url

DEFAULT_STORE = "scenebase-data"


class Library(
    Loading,
    Browsing,
    Querying,
    Editing,
    Exporting,
    Looking,
    GivenRuns,
    Tables,
    Pictures,
    Scoring,
    Searching,
    Training,
    Pairs,
    Attachments,
    Recipes,
    Annotating,
):
    """An open store. Close it, or use it in a `with` block, to let another process have it."""

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open(store: str | Path | None = None, *, create: bool = True) -> Library:
    """Open a folder, or a `bolt://` or `neo4j://` URL.

    The default is `SCENEBASE_STORE`, or else `./scenebase-data`.
    """
    location = store or os.environ.get("SCENEBASE_STORE") or DEFAULT_STORE
    if not (create or is_url(location) or Path(location).expanduser().exists()):
        raise NotFound(
            f"There is no store at {location}. Make one with `scenebase load PATH`, "
            "or name yours with --store."
        )
    return Library(Store(location))
