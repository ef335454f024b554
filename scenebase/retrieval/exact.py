"""A query's conditions as a pattern."""

from collections import Counter

from scenebase.retrieval.patterns.syntax import MAX_FACTS, MAX_NODES, quoted
from scenebase.retrieval.ranking.query import Query


def pattern_of(query: Query) -> str:
    """Each name in any inflection. Empty if the query has no things, or too many for a pattern."""
    nodes, seen = [], Counter[str]()
    for thing in query.things:
        name = f"~{quoted(thing.name)}"
        nodes.append(f"{name}:{seen[name]}" if seen[name] else name)
        seen[name] += 1
    facts = [(e.denied, nodes[e.thing], "is", _label(e.name, e.denied)) for e in query.qualities]
    facts += [
        (e.denied, nodes[e.subject], _label(e.label, e.denied), nodes[e.object])
        for e in query.relations
    ]
    stated = {part for denied, *parts in facts if not denied for part in parts[::2]}
    written = [f"( {node} )" for node in nodes if node not in stated]
    written += [
        f"{'not ' * denied}( {' , '.join(parts)} )"
        for denied, *parts in sorted(facts, key=lambda f: f[0])
    ]
    written += [f"not ( ~{quoted(phrase)} )" for phrase in query.denied]
    fits = 0 < len(nodes) <= MAX_NODES - len(query.denied) and len(written) <= MAX_FACTS
    return " , ".join(written) if fits else ""


def _label(label: str, denied: bool) -> str:
    return f"~{quoted(label.partition(' ')[2] if denied else label)}"
