"""What flows where in a flow graph. Any graph will do: cycles, several roots, unknown labels."""

from collections.abc import Iterable, Sequence

from scenebase.schema import Graph
from scenebase.schema.labels import short_label
from scenebase.support.lazy import cached_property
from scenebase.support.traversal import reached

ACTIONS = ("Ac", "Ac2", "Af", "At")
_TIMING = ("v-tm", "v")
_SAME_TOOL = ("t-eq", "t-part-of")
_NAMING = ("f-eq", "f-part-of", "f-set", *_SAME_TOOL)

Links = list[list[tuple[int, str]]]
"""For each node, its neighbours with the labels of their arcs."""


def components(onward: Sequence[Iterable[int]]) -> list[list[int]]:
    """Nodes grouped where they lie on one cycle; a group comes before those that it leads to."""
    finished, seen = [], set()
    backward: list[list[int]] = [[] for _ in onward]
    for start in reversed(range(len(onward))):
        stack = [] if start in seen else [(start, iter(onward[start]))]
        seen.add(start)
        while stack:
            node, rest = stack[-1]
            if (head := next(rest, None)) is None:
                finished.append(stack.pop()[0])
                continue
            backward[head].append(node)
            if head not in seen:
                seen.add(head)
                stack.append((head, iter(onward[head])))
    groups = []
    for start in reversed(finished):
        if start in seen:
            groups.append(sorted(reached([start], lambda at: seen.intersection(backward[at]))))
            seen.difference_update(groups[-1])
    return groups


class Flow:
    """Nodes are positions in the graph. `ranks` are their places in the text."""

    def __init__(self, graph: Graph, ranks: Sequence[int] | None = None) -> None:
        self.graph = graph
        self.tags = [node.tag for node in graph.nodes]
        self.ranks = ranks or range(len(graph.nodes))
        self.heads: Links = [[] for _ in graph.nodes]
        self.dependents: Links = [[] for _ in graph.nodes]
        for edge in graph.edges:
            label = short_label(edge.label)
            self.heads[edge.subject].append((edge.object, label))
            self.dependents[edge.object].append((edge.subject, label))
        self.onward: list[list[int]] = [[] for _ in graph.nodes]
        self.inward: list[list[int]] = [[] for _ in graph.nodes]
        for node, heads in enumerate(self.heads):
            for head, label in heads:
                if self._carries(node, label, head):
                    self.onward[node].append(head)
                    self.inward[head].append(node)

    def upstream(self, nodes: Iterable[int]) -> list[int]:
        return reached(nodes, self.inward.__getitem__)

    def downstream(self, nodes: Iterable[int]) -> list[int]:
        return reached(nodes, self.onward.__getitem__)

    def in_text_order(self, nodes: Iterable[int]) -> list[int]:
        return sorted(set(nodes), key=self.ranks.__getitem__)

    @cached_property
    def groups(self) -> list[list[int]]:
        return components(self.onward)

    @cached_property
    def ingredients(self) -> set[int]:
        """The foods that are not another name for earlier food, nor a part or a set of it."""
        foods = [node for node, tag in enumerate(self.tags) if tag == "F"]
        fed = set(self.downstream(foods))
        return {food for food in foods if fed.isdisjoint(self._named_by(food))}

    def tool(self, mention: int) -> int:
        """The first mention of the tool that this node names, or names a part of."""
        seen = set()
        while mention not in seen:
            seen.add(mention)
            mention = self._earlier_mention(mention)
        return mention

    def _earlier_mention(self, mention: int) -> int:
        sources = self._named_by(mention)
        before = reached(sources, lambda node: (each for each, _ in self.dependents[node]))
        tools = [node for node in before if self.tags[node] == "T" and node != mention]
        word = self.graph.nodes[mention].name.split()[-1:]
        choices = (
            [tool for tool in tools if tool in sources],
            [tool for tool in tools if self.graph.nodes[tool].name.split()[-1:] == word],
            [tool for tool in tools if any(label in ("d", "t") for _, label in self.heads[tool])],
        )
        return next((each[0] for each in choices if each), mention)

    def _named_by(self, mention: int) -> list[int]:
        """What this node refers to. An arc that closes a cycle, against the text, says nothing."""
        return [
            node
            for node, label in self.dependents[mention]
            if label in _NAMING
            and not (
                self._group_of[node] == self._group_of[mention]
                and self.ranks[node] >= self.ranks[mention]
            )
        ]

    @cached_property
    def _group_of(self) -> dict[int, int]:
        return {node: number for number, group in enumerate(self.groups) for node in group}

    def _carries(self, node: int, label: str, head: int) -> bool:
        if label in _SAME_TOOL:
            # A pan that is used again is empty if its food has gone elsewhere in the meantime.
            return not any(
                other in ("t", "f-eq") and self.ranks[node] < self.ranks[to] < self.ranks[head]
                for to, other in self.heads[node]
                if self.tags[node] != "T" and not self._stays(to, head)
            )
        return label not in _TIMING and (label != "o" or self.tags[node] in (*ACTIONS, "F", "T"))

    def _stays(self, food: int, tool: int) -> bool:
        """As in "stir the onions in the pan", or "cover the bowl"."""
        taken_by = {food, *(head for head, _ in self.heads[food])}
        return any(head in taken_by and label != "s" for head, label in self.heads[tool])
