"""The steps of a run that reads pictures: with the vision parser, or with a user's function."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace as changed

from scenebase.library.graphs import as_graph
from scenebase.library.steps import Step
from scenebase.schema import Document, Graph, Picture, ScenebaseError
from scenebase.store import Filter, Snapshot
from scenebase.support.threads import thread_count, threaded_map
from scenebase.vision.sight import sight_of

if TYPE_CHECKING:
    from scenebase.vision.parser import VisionParser

Task = tuple[Document, Picture]


@dataclass
class PictureFunction:
    """A user's detector or captioner, which is given a document and one picture's pixels."""

    function: Callable[[Document, Any], Any]

    def graph_of(self, document: Document, picture: Picture) -> Graph:
        from scenebase.support.pictures import open_picture

        image = open_picture(picture.path or "")
        size = picture.width or image.width, picture.height or image.height
        # The file may be a smaller copy, and boxes are in pixels of the original.
        predicted = self.function(changed(document, pictures=[picture]), image.resize(size))
        try:
            graph = as_graph(predicted)
        except ScenebaseError as error:
            raise ScenebaseError(f"For the picture of {document.key}: {error}") from error
        nodes = [
            changed(node, boxes=[changed(box, picture=picture.id) for box in node.boxes])
            for node in graph.nodes
        ]
        return changed(
            graph, nodes=nodes, boxes=[changed(b, picture=picture.id) for b in graph.boxes]
        )


def count_pictures(view: Snapshot, selection: Filter) -> int:
    total = sum(bool(each.path) for d in view.documents(selection) for each in d.pictures)
    if not total:
        raise ScenebaseError(
            f"{selection.source} has no picture files to look at. Load the folder that holds them; "
            "pictures that are named by a URL are not fetched."
        )
    return total


def picture_steps(
    parser: "VisionParser | PictureFunction", view: Snapshot, selection: Filter, run: str
) -> Iterator[Step]:
    from scenebase.support.pictures import UnreadablePicture

    def looked_at(task: Task) -> Step:
        document, picture = task
        if _is_current(document, picture, run):
            return Step([], kept=1)
        try:
            if isinstance(parser, PictureFunction):
                graph = parser.graph_of(document, picture)
            else:
                graph = parser.look(picture)
        except UnreadablePicture as error:
            return Step([], unread=1, skipped=(f"{picture.path} {error.problem}.",))
        split = selection.split or document.datasets.get(selection.source or "")
        graph = changed(graph, source=run, id=picture.id, text=None, split=split, origin=None)
        return Step([Document(document.key, graphs=[graph])], parsed=1)

    tasks = ((d, picture) for d in view.whole(selection) for picture in d.pictures if picture.path)
    # A user's function need not be safe to call from several threads.
    threads = 1 if isinstance(parser, PictureFunction) else thread_count()
    return threaded_map(looked_at, tasks, threads)


def _is_current(document: Document, picture: Picture, run: str) -> bool:
    for graph in document.graphs:
        if (graph.source, graph.id) == (run, picture.id) and (sight := sight_of(graph)):
            size = picture.width or sight.width, picture.height or sight.height
            try:
                same = bool(sight.fingerprint and sight.fingerprint.fits(picture.path or ""))
            except OSError:
                return False
            return same and size == (sight.width, sight.height)
    return False
