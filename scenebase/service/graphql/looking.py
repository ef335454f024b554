"""Photos that have not been looked at."""

import strawberry

from scenebase.library import looking
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.types import returns


@strawberry.type(description="Photos with no text or graph, which only their names can find.")
class UnseenPhotos:
    dataset: str
    photos: int
    run: str = strawberry.field(description='For `startRun(name: run, dataset, parser: "vision")`.')


@strawberry.type
class LookingQuery:
    @returns(list[UnseenPhotos], "For these datasets, or for all, those that have such photos.")
    def unseen_photos(
        self, info: Info, datasets: list[str] | None = None
    ) -> list[looking.UnseenPhotos]:
        names = dict.fromkeys(datasets or ())
        return info.context.spend(info.context.reader.unseen_photos(*names))
