"""Whether each preposition that has a gold governor was given that governor."""

from collections.abc import Sequence

from scenebase.schema import Graph, ScenebaseError
from scenebase.schema.labels import ATTACHMENT
from scenebase.scoring.profile import Array, Match, Profile, Scorable, as_graph, keyed_overlap


class Attachment(Profile):
    """A fact is a (governor, preposition, object): its predicate is the preposition."""

    rules: dict[str, str] = {}
    kind = "syntax"
    groups = ("attachment",)
    parts = {3: ("governor", "preposition", "object")}
    unites_references = False
    pools_groups = True

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        ours, theirs = as_graph(predicted), as_graph(gold[0])
        by_position = len(ours.nodes) == len(theirs.nodes)
        our_places, their_places = _places(ours, by_position), _places(theirs, by_position)
        # A token's edge labelled "attachment" overrides its edge in the tree.
        edges = sorted(ours.edges, key=lambda edge: edge.label == ATTACHMENT)
        governors = {our_places[edge.subject]: edge.object for edge in edges}
        objects = {edge.object: edge.subject for edge in theirs.edges if edge.label == "PMOD"}
        chosen, wanted = {}, {}
        for edge in theirs.edges:
            if edge.label == ATTACHMENT:
                place, noun = their_places[edge.subject], objects.get(edge.subject)
                phrase = (
                    theirs.nodes[edge.subject].name,
                    "" if noun is None else theirs.nodes[noun].name,
                )
                wanted[place, their_places[edge.object]] = (theirs.nodes[edge.object].name, *phrase)
                if (governor := governors.get(place)) is not None:
                    chosen[place, our_places[governor]] = (ours.nodes[governor].name, *phrase)
        return [keyed_overlap(chosen, wanted)], ()

    def shares(self, counts: Array) -> dict[str, tuple[Array, Array]]:
        total = self.totals(counts)[""]
        return {"accuracy": (total.found, total.gold)}

    def notes(self, counts: Array) -> list[str]:
        if not self.totals(counts)[""].gold.any():
            raise ScenebaseError(
                "The gold marks no attachments. Score against PP-Flickr, or against trees with an "
                f"edge labelled {ATTACHMENT!r} from each preposition to its governor."
            )
        return []


def _places(graph: Graph, by_position: bool) -> list[int]:
    """Where the two sides split the text differently, a token is known by its first character."""
    return [
        node.spans[0].start if node.spans and not by_position else position
        for position, node in enumerate(graph.nodes)
    ]
