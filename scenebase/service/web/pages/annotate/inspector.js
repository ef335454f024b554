// Forms for the chosen box and the chosen node, and for a tree's attachments.

import { button, field, h, select } from "../../core/dom.js";
import { WRITTEN, nameOf } from "../../parts/fields.js";

export const STATES = ["doing", "done", "uncertain"];
const ATTACHMENT = "attachment";
const PREPOSITION_TAGS = ["IN", "TO", "ADP"];

const listed = (text) =>
  text
    .split(",")
    .map((each) => each.trim())
    .filter(Boolean);

/** Namesakes are told apart by their positions. */
function nodeOptions({ nodes }) {
  const namesakes = Map.groupBy(nodes, nameOf);
  return nodes.map((node, at) => [
    at,
    namesakes.get(nameOf(node)).length > 1 ? `${nameOf(node)} #${at}` : nameOf(node),
  ]);
}

const remove = (label, onclick) => button("×", onclick, { "aria-label": label, title: label });

export function boxForm(draft) {
  const box = draft.graph.boxes[draft.box];
  if (!box) return h("p.muted", "Drag on the picture to draw a box, or click one to choose it.");
  const options = nodeOptions(draft.graph);
  const link = ({ node, state }) => {
    const name = options[node][1];
    const onchange = ({ target }) => draft.setState(target.value || null, node);
    return h(
      "div.line",
      h("span", name),
      select([["", "no state"], ...STATES], {
        name: `state ${node}`,
        value: state,
        "aria-label": `State of ${name}`,
        onchange,
      }),
      remove(`Unlink ${name}`, () => draft.toggleLink(node)),
    );
  };
  const unlinked = options.filter(([at]) => !box.links.some(({ node }) => node === at));
  return [
    h(
      "p.muted",
      `${Math.round(box.width)} × ${Math.round(box.height)} at ${Math.round(box.x)}, ${Math.round(box.y)}`,
    ),
    box.links.map(link),
    h(
      "div.line",
      select([["", "Link to a node…"], ...unlinked], {
        name: "link",
        "aria-label": "Link to a node",
        onchange: ({ target }) => draft.toggleLink(Number(target.value)),
      }),
      button("Delete box", () => draft.removeBox()),
    ),
  ];
}

export function nodeForm(draft) {
  const { graph, node: at } = draft;
  const options = nodeOptions(graph);
  const choose = ({ target }) => draft.select({ node: target.value ? Number(target.value) : null });
  const picker = select([["", "Choose a node…"], ...options], {
    name: "node",
    value: at,
    "aria-label": "Node",
    onchange: choose,
  });
  const node = graph.nodes[at];
  if (!node) return picker;

  const input = (label, value, changes) => {
    const oninput = ({ target }) =>
      draft.edit(
        ({ nodes }) => void Object.assign(nodes[at], changes(target.value.trim(), nodes[at])),
        target,
      );
    return field(label, h("input", { name: label, value, autocomplete: "off", oninput }));
  };
  const check = (label, checked, changes) => {
    const onchange = ({ target }) =>
      draft.edit(({ nodes }) => void Object.assign(nodes[at], changes(target.checked)));
    return h(
      "label.check",
      h("input", { type: "checkbox", name: label, checked, onchange }),
      label,
    );
  };
  // Another name is another thing, so the synsets of the old one go.
  const renamed = (name, old) =>
    name !== old.names[0] && { names: name ? [name] : [], synsets: [] };
  const attributes = (text, old) => ({
    attributes: listed(text).map(
      (name) => old.attributes.find((each) => each.name.trim() === name) ?? { name },
    ),
  });
  const own = graph.edges.flatMap((edge, place) =>
    edge.subject === at || edge.object === at ? [place] : [],
  );
  return [
    h(
      "div.line",
      picker,
      button("Delete node", () => draft.removeNode()),
    ),
    h(
      "div.pairs",
      input("Name", node.names[0] ?? "", renamed),
      graph.kind === "scene"
        ? input("Synsets", node.synsets.join(", "), (text) => ({ synsets: listed(text) }))
        : input("Tag", node.tag ?? "", (tag) => ({ tag: tag || null })),
    ),
    graph.kind === "scene" && [
      input("Attributes", node.attributes.map(({ name }) => name).join(", "), attributes),
      h(
        "div.tools",
        check("Absent", node.negated, (negated) => ({ negated })),
        check("Written text", node.tag === WRITTEN, (is) => ({ tag: is ? WRITTEN : null })),
      ),
    ],
    own.map((place) => edgeLine(draft, place, options)),
    h(
      "div",
      button("Add an edge", () => addEdge(draft)),
    ),
  ];
}

export function addEdge(draft) {
  const label = { scene: "near", flow: "t", syntax: "dep" }[draft.graph.kind];
  const object = (draft.node + 1) % draft.graph.nodes.length;
  draft.edit(
    ({ edges }) => void edges.push({ subject: draft.node, label, object, synsets: [], spans: [] }),
  );
  document.querySelector(`[name="label ${draft.graph.edges.length - 1}"]`).select();
}

function edgeLine(draft, place, options) {
  const edge = draft.graph.edges[place];
  const change = (changes, field) =>
    draft.edit(({ edges }) => void Object.assign(edges[place], changes, { score: null }), field);
  const end = (side) =>
    select(options, {
      name: `${side} ${place}`,
      value: edge[side],
      "aria-label": `Edge ${side}`,
      onchange: ({ target }) => change({ [side]: Number(target.value) }),
    });
  const relabel = ({ target }) => change({ label: target.value.trim(), synsets: [] }, target);
  return h(
    "div.line",
    end("subject"),
    h("input", {
      name: `label ${place}`,
      value: edge.label,
      "aria-label": "Edge label",
      autocomplete: "off",
      oninput: relabel,
    }),
    end("object"),
    remove("Delete this edge", () => draft.edit(({ edges }) => void edges.splice(place, 1))),
  );
}

export function attachmentsForm(draft) {
  const { nodes, edges } = draft.graph;
  const options = nodeOptions(draft.graph);
  const arcs = edges.toSorted((a, b) => (a.label === ATTACHMENT) - (b.label === ATTACHMENT));
  const heads = new Map(arcs.map(({ subject, object }) => [subject, object]));
  const dependsOn = (word, head) => {
    const above = new Set([word]);
    for (const each of above) if (heads.has(each)) above.add(heads.get(each));
    return above.has(head);
  };
  const line = (node, at) => {
    const isIts = ({ subject, label }) => subject === at && label === ATTACHMENT;
    const governor = edges.find(isIts)?.object;
    if (governor === undefined && !PREPOSITION_TAGS.includes(node.tag)) return null;
    const onchange = ({ target }) =>
      draft.edit((graph) => {
        graph.edges = graph.edges.filter((edge) => !isIts(edge));
        if (target.value)
          graph.edges.push({
            subject: at,
            label: ATTACHMENT,
            object: Number(target.value),
            synsets: [],
            spans: [],
            extra: { gold: true },
          });
      });
    const possible = options.filter(([other]) => other === governor || !dependsOn(other, at));
    const governors = [["", "not marked"], ...possible];
    return field(
      `“${options[at][1]}” attaches to`,
      select(governors, { name: `governor ${at}`, value: governor, onchange }),
    );
  };
  return h("div.pairs", nodes.map(line));
}
