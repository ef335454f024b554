"""Small random graphs whose few labels make collisions, synonyms and repeats likely."""

from hypothesis import settings
from hypothesis import strategies as st
from msgspec.structs import replace

from scenebase.schema import Attribute, Edge, Graph, LinkedBox, Node

NAMES = {"man": "man.n.01", "car": "car.n.01", "auto": "car.n.01", "hat": "hat.n.01"}
PREDICATES = {"wear": "wear.v.01", "on": "along.r.01", "have": "have.v.01"}

quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)


@st.composite
def graphs(draw, most_nodes=5, names=tuple(NAMES)):
    attributes = st.lists(st.sampled_from(["red", "big", "large"]).map(Attribute), max_size=2)
    nodes = [
        Node([name], None, [NAMES[name]], [LinkedBox(3 * at, 0, 10, 10)], draw(attributes))
        for at, name in enumerate(draw(st.lists(st.sampled_from(names), max_size=most_nodes)))
    ]
    if not nodes:
        return Graph()
    node = st.integers(0, len(nodes) - 1)
    triples = draw(st.lists(st.tuples(node, st.sampled_from(list(PREDICATES)), node), max_size=7))
    edges = [
        Edge(*triple, synsets=[PREDICATES[triple[1]]], score=1 / (rank + 1))
        for rank, triple in enumerate(triples)
    ]
    return Graph(nodes, edges)


def shuffled(graph, chance):
    order = chance.sample(range(len(graph.nodes)), len(graph.nodes))
    edges = [
        replace(edge, subject=order.index(edge.subject), object=order.index(edge.object))
        for edge in chance.sample(graph.edges, len(graph.edges))
    ]
    return replace(graph, nodes=[graph.nodes[at] for at in order], edges=edges)
