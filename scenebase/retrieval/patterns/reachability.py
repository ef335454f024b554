"""The pattern relation `@into`: whether one node of a flow graph flows into another."""

from itertools import pairwise

import numpy as np

from scenebase.flows.graph import Flow
from scenebase.retrieval.index.arrays import Array, Flags
from scenebase.retrieval.index.rows import NEGATED, Rows
from scenebase.retrieval.index.vocabulary import Vocabulary, label_parts
from scenebase.schema import Edge, Graph, Node
from scenebase.support.deadline import check_deadline


def flows_into(rows: Rows, vocabulary: Vocabulary, sources: Array, targets: Array) -> Flags:
    """For pairs of nodes that share a row, numbered through all the `rows`."""
    flows = np.zeros(len(sources), bool)
    order = np.argsort(sources, kind="stable")
    bounds = np.searchsorted(sources[order], rows.nodes.starts).tolist()
    for row, (start, end) in enumerate(pairwise(bounds)):
        check_deadline()
        if start < end and (flow := _flow_of(rows, vocabulary, row)):
            asked, first = order[start:end], rows.nodes.starts[row]
            starts, ends = (sources[asked] - first).tolist(), (targets[asked] - first).tolist()
            reach = {node: set(flow.downstream([node])) for node in set(starts)}
            flows[asked] = [to in reach[node] for node, to in zip(starts, ends, strict=True)]
    return flows


def _flow_of(rows: Rows, vocabulary: Vocabulary, row: int) -> Flow | None:
    labels = vocabulary.labels.listed
    own = slice(*rows.nodes.starts[row : row + 2])
    found = zip(rows.nodes["label"][own].tolist(), rows.nodes["count"][own].tolist(), strict=True)
    nodes = [
        Node(names, tag=tag, negated=count == NEGATED)
        for label, count in found
        for names, _, tag in [label_parts(labels[label])]
    ]
    if not any(node.tag == "Ac" for node in nodes):
        return None
    own = slice(*rows.edges.starts[row : row + 2])
    columns = (rows.edges[column][own].tolist() for column in ("subject", "label", "object"))
    edges = [
        Edge(a, "".join(label_parts(labels[label])[0]), b)
        for a, label, b in zip(*columns, strict=True)
    ]
    return Flow(Graph(nodes, edges))
