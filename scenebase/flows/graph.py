"""What flows where in a flow graph. Any graph will do: cycles, several roots, unknown labels."""

from collections.abc import Iterable, Sequence

from scenebase.schema import Edge, Graph
from scenebase.schema.labels import short_label
from scenebase.support.lazy import cached_property
from scenebase.support.traversal import reached

ACTIONS = ("Ac", "Ac2", "Af", "At")
_DOUBTFUL = 0.1
_TIMING = ("v-tm", "v")
_SAME_TOOL = ("t-eq", "t-part-of")
_NAMING = ("f-eq", "f-part-of", "f-set", *_SAME_TOOL)

Links = list[list[tuple[int, str]]]
"""For each node, its neighbours with the labels of their arcs."""


class Flow:
    """Nodes are positions in the graph. `ranks` are their places in the text, and `listed` the
    nodes that stand for the lines of an ingredient list."""

    def __init__(
        self, graph: Graph, ranks: Sequence[int] | None = None, listed: Iterable[int] = ()
    ) -> None:
        self.graph = graph
        self._listed = set(listed)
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
        for edge in graph.edges:
            node, head = edge.subject, edge.object
            if not self.is_doubtful(edge) and self._carries(node, short_label(edge.label), head):
                self.onward[node].append(head)
                self.inward[head].append(node)

    def is_doubtful(self, edge: Edge) -> bool:
        """Whether a parser drew it only to join up the graph. A food's only source is believed."""
        if edge.score is None or edge.score >= _DOUBTFUL:
            return False
        sources = [node for node, label in self.dependents[edge.object] if label in _NAMING]
        return self.tags[edge.object] != "F" or sources != [edge.subject]

    def upstream(self, nodes: Iterable[int]) -> list[int]:
        return reached(nodes, self.inward.__getitem__)

    def downstream(self, nodes: Iterable[int]) -> list[int]:
        return reached(nodes, self.onward.__getitem__)

    def in_text_order(self, nodes: Iterable[int]) -> list[int]:
        return sorted(set(nodes), key=self.ranks.__getitem__)

    @cached_property
    def groups(self) -> list[list[int]]:
        """The strongly connected components: each after those that flow into it, and otherwise as
        in the text."""
        import networkx as nx  # Takes 0.2 s, and patterns do without it.

        whole = nx.empty_graph(len(self.tags), nx.DiGraph)
        whole.add_edges_from((node, to) for node, own in enumerate(self.onward) for to in own)
        condensed = nx.condensation(whole)
        members = {at: self.in_text_order(own) for at, own in condensed.nodes(data="members")}
        order = nx.lexicographical_topological_sort(
            condensed, lambda at: self.ranks[members[at][0]]
        )
        return [members[at] for at in order]

    def in_flow_order(self, nodes: Iterable[int]) -> list[int]:
        chosen = set(nodes)
        return [node for group in self.groups for node in group if node in chosen]

    @cached_property
    def ingredients(self) -> set[int]:
        """The lines of the list. Without one, the foods that are not another name for earlier
        food, nor a part or a set of it."""
        if self._listed:
            return self._listed
        foods = [node for node, tag in enumerate(self.tags) if tag == "F"]
        foods = [food for food in foods if not self.graph.nodes[food].negated]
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
            if self.ranks[node] < self.ranks[mention]
            or self._group_of[node] != self._group_of[mention]
        ]

    @cached_property
    def _group_of(self) -> dict[int, int]:
        return {node: number for number, group in enumerate(self.groups) for node in group}

    def _carries(self, node: int, label: str, head: int) -> bool:
        if self.tags[node] == "F" and self.graph.nodes[node].negated:
            return False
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
