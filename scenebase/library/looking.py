"""Looking at photos: the run that makes them searchable, and which of them still lack it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from scenebase.library.base import select
from scenebase.library.runs import NameTaken, RunReport, Runs
from scenebase.schema import Source
from scenebase.store import Filter, Snapshot
from scenebase.vision.sight import PARSER


class UnseenPhotos(NamedTuple):
    dataset: str
    photos: int
    run: str
    """The run that `look` would make or bring up to date."""


class _Unseen(NamedTuple):
    commit: int
    photos: dict[str, list[str]]
    """The datasets of each, by its key."""


class Looking(Runs):
    def look(
        self, dataset: str, on_progress: Callable[[int, int], None] = lambda done, total: None
    ) -> RunReport:
        """Make a dataset's photos searchable by what they show, as `load --vision` does.

        This is `predict(parser="vision")` into the dataset's own run, `DATASET-vision` unless it
        has another. Only new and changed pictures are looked at, and all after a change of model.
        """
        run = vision_run(self.snapshot(), dataset)
        try:
            return self.predict(dataset, run=run, parser=PARSER, on_progress=on_progress)
        except NameTaken:
            # A run that the user named, and made with other models, is theirs to keep.
            run = vision_run(self.snapshot(), dataset, any_name=False)
            return self.predict(
                dataset, run=run, parser=PARSER, replace=True, on_progress=on_progress
            )

    def has_photos(self, dataset: str) -> bool:
        """Whether any of its documents has a picture file for `look` to read."""
        snapshot = self.snapshot()
        documents = snapshot.documents(select(snapshot, dataset))
        return any(picture.path for document in documents for picture in document.pictures)

    def unseen_photos(self, *datasets: str) -> list[UnseenPhotos]:
        """For these datasets, or for all, the photos that have no text or graph to be found by."""
        snapshot = self.snapshot()
        # Every view of the search page asks, so the photos are kept and follow the commit log.
        known, counts = self._shared.setdefault("unseen", {}), Counter[str]()
        for name in dict.fromkeys(datasets) or [None]:
            known[name] = found = _unseen(snapshot, name, known.get(name))
            counts.update(
                own for held in found.photos.values() for own in held if name in (None, own)
            )
        names = datasets or [each.name for each in snapshot.sources()]
        return [UnseenPhotos(n, counts[n], vision_run(snapshot, n)) for n in names if counts[n]]


def vision_run(snapshot: Snapshot, dataset: str, any_name: bool = True) -> str:
    """The dataset's whole vision run of the default name, or another, or else a free name."""
    sources: list[Source] = snapshot.sources()
    own = [s.name for s in sources if (s.parser, s.dataset, s.split) == (PARSER, dataset, None)]
    name = f"{dataset}-{PARSER}"
    while name not in own and any(source.name == name for source in sources):
        name += "-2"
    return own[0] if own and any_name and name not in own else name


def _unseen(snapshot: Snapshot, dataset: str | None, earlier: _Unseen | None) -> _Unseen:
    selection, photos = select(snapshot, dataset), {}
    if earlier and (changed := snapshot.changed_since(earlier.commit)) is not None:
        selection = replace(selection, keys=list(changed))
        photos = {key: held for key, held in earlier.photos.items() if key not in changed}
    for document in snapshot.documents(Filter(keys=snapshot.undescribed(selection))):
        if any(picture.path for picture in document.pictures):
            photos[document.key] = list(document.datasets)
    return _Unseen(snapshot.commit, photos)
