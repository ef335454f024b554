"""The editor's three-way merge, run in the browser."""

import pytest

_SET_UP = """async () => {
  const { merge } = await import("./pages/annotate/merge.js");
  const { Draft, canonical, editable, storable } = await import("./pages/annotate/draft.js");
  const node = (name, x) => ({
    names: [name], synsets: [], attributes: [], spans: [],
    boxes: x ? [{ x, y: 0, width: 9, height: 9, picture: "" }] : [],
  });
  const edge = (subject, label, object) => ({ subject, label, object });
  const base = editable({
    nodes: [node("cat", 1), node("eye", 10), node("eye", 20), node("mat"), node("sky")],
    edges: [edge(0, "has", 1), edge(0, "has", 2), edge(0, "on", 3)],
    boxes: [],
  });
  const edits = {
    rename: (d, at, name) => d.edit(({ nodes }) => void (nodes[at].names = [name])),
    describe: (d, at, name) => d.edit(({ nodes }) => void nodes[at].attributes.push({ name })),
    add: (d, name) => d.addNode(name),
    remove: (d, node) => (d.select({ node }), d.removeNode()),
    link: (d, ...parts) => d.edit(({ edges }) => void edges.push(edge(...parts))),
    relabel: (d, at, label) => d.edit(({ edges }) => void (edges[at].label = label)),
    move: (d, box, x) => (d.select({ box }), d.placeBox({ x }), d.select({ box: null })),
    draw: (d, node, x) => (d.select({ node }), d.addBox({ x, y: 0, width: 5, height: 5 })),
  };
  const edited = (steps) => {
    const draft = new Draft({ graph: base, branch: {} });
    for (const [name, ...given] of steps) edits[name](draft, ...given);
    return draft.graph;
  };
  window.outcome = (mine, theirs) => {
    const { graph, clashes } = merge(base, edited(mine), editable(storable(edited(theirs))));
    if (!graph) return clashes;
    const names = storable(graph).nodes.map(({ names, attributes, boxes }) =>
      [...attributes.map((a) => a.name).sort(), names[0], ...boxes.map((b) => b.x)].join(" "));
    const facts = graph.edges.map((e) => `${names[e.subject]} ${e.label} ${names[e.object]}`);
    return [...names.filter((name) => !facts.join().includes(name)), ...facts].sort().join(", ");
  };
}"""

CASES = [
    (
        [["remove", 1]],
        [["move", 2, 25], ["add", "dog"]],
        "cat 1 has eye 25, cat 1 on mat, dog, sky",
    ),
    (
        [["rename", 0, "lion"], ["describe", 3, "red"]],
        [["describe", 3, "old"], ["link", 4, "over", 0], ["remove", 2], ["remove", 1]],
        "lion 1 on old red mat, sky over lion 1",
    ),
    (
        [["add", "dog"], ["link", 5, "near", 0]],
        [["add", "ball"], ["draw", 4, 7], ["relabel", 2, "under"], ["remove", 1], ["remove", 1]],
        "ball, cat 1 under mat, dog near cat 1, sky 7",
    ),
    (
        [["remove", 0], ["add", "dog"]],
        [["remove", 0], ["add", "dog"]],
        "dog, eye 10, eye 20, mat, sky",
    ),
    (
        [["rename", 4, "cloud"]],
        [["rename", 4, "cloud"], ["remove", 0]],
        "cloud, eye 10, eye 20, mat",
    ),
]
CLASHES = [
    ([["rename", 4, "cloud"]], [["rename", 4, "wall"]]),
    ([["rename", 3, "rug"]], [["remove", 3]]),
    ([["move", 1, 11]], [["move", 1, 12]]),
    ([["relabel", 2, "by"]], [["relabel", 2, "under"]]),
    ([["remove", 4]], [["link", 0, "under", 4]]),
    ([["remove", 4], ["add", "dog"]], [["link", 0, "under", 4]]),
    ([["remove", 4]], [["draw", 4, 7]]),
    ([["remove", 3]], [["describe", 3, "red"]]),
]


@pytest.fixture
def outcome(visit):
    page = visit("nowhere")
    page.evaluate(_SET_UP)
    return lambda *edits: page.evaluate("(edits) => outcome(...edits)", list(edits))


def test_edits_of_different_things_merge_in_either_order_and_others_clash(outcome):
    for mine, theirs, expected in CASES:
        assert outcome(mine, theirs) == outcome(theirs, mine) == expected
        assert outcome(mine, []) == outcome([], mine)
    for mine, theirs in CLASHES:
        assert isinstance(outcome(mine, theirs), list), (mine, theirs)
        assert isinstance(outcome(theirs, mine), list), (theirs, mine)
