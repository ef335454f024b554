"""A recipe's list of ingredients, joined to the graph of its steps."""

from collections.abc import Sequence
from itertools import groupby

from scenebase.flows.passages import Passage
from scenebase.parsers.flow.cues import stem
from scenebase.parsers.flow.words import Entity, Words
from scenebase.schema import Edge, Graph

_ALL_OF_THEM = ("ingredient", "everything", "材料")


def add_ingredients(
    graph: Graph, lines: Sequence[Passage], words: Words, entities: Sequence[Entity]
) -> None:
    """Each listed food flows into its first mention. One that no step names flows into a mention
    of "the ingredients", or else into the dish."""
    steps = range(len(graph.nodes))
    dependents = {edge.subject for edge in graph.edges}
    dish = next(node for node in steps if node not in dependents)
    mentions = {at: _stems(graph.nodes[at].name) for at in steps if graph.nodes[at].tag == "F"}
    together = [at for at in mentions if any(w in graph.nodes[at].name for w in _ALL_OF_THEM)]
    otherwise = (together[0], "f-set") if together else (dish, "f-part-of")
    taken: set[int] = set()
    for _, group in groupby(entities, lambda entity: words.passages[entity.first]):
        line = [entity for entity in group if entity.tag in ("F", "Q", "Sf")]
        foods = [at for at, entity in enumerate(line, len(graph.nodes)) if entity.tag == "F"]
        for entity in line if foods else ():
            node, position = words.node(entity, lines), len(graph.nodes)
            graph.nodes.append(node)
            if node.tag != "F":
                head, label = min(foods, key=lambda food: (abs(food - position), -food)), "o"
            elif (mention := _first_mention(_stems(node.name), mentions, taken)) is not None:
                head, label = mention, "f-eq"
                taken.add(mention)
            else:
                head, label = otherwise
            graph.edges.append(Edge(position, label, head))


def _stems(name: str) -> list[str]:
    return [stem(word) for word in name.split()] if name.isascii() or " " in name else [stem(name)]


def _first_mention(
    listed: list[str], mentions: dict[int, list[str]], taken: set[int]
) -> int | None:
    """ "Olive oil" may be called "oil", and "chicken breasts" "chicken", but not "sesame oil"."""
    own = set(listed)
    fitting = [at for at, stems in mentions.items() if own >= set(stems) or own <= set(stems)]
    return min(fitting, key=lambda at: (at in taken, mentions[at][-1] != listed[-1]), default=None)
