"""What a server does as it starts, so that the first visit of a page need not wait for it."""

from contextlib import suppress

from scenebase.drawing import tuples_svg
from scenebase.lexicon import wordnet
from scenebase.library.api import Library
from scenebase.schema import ScenebaseError

_OPEN_BRANCHES = ("entity.n.01", "physical_entity.n.01", "object.n.01")
"""Of the tree on a dataset's page."""


def warm_up(library: Library) -> None:
    # The server may stop meanwhile. Any lasting fault shows at the first search.
    with suppress(ScenebaseError):
        library.prepare_search()
        library.unseen_photos()
        library.match("( dog.n.01 , on , table )", 0)
        for branch in _OPEN_BRANCHES:
            for below in wordnet.hyponyms(branch):
                wordnet.descendants(below)
        tuples_svg([["dog", "on", "table"]], [], [])
