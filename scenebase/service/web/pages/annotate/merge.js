// A three-way merge of two edits of one graph.
//
// Nodes and edges need not have ids, so each edit's parts are first matched with the base's.

import { nameOf } from "../../parts/fields.js";
import { canonical } from "./draft.js";

/** The merged `graph`, or the `clashes`: names of what both changed, each in its own way. */
export function merge(base, mine, theirs) {
  const earlier = partsOf(base);
  const [ours, others] = [partsOf(mine, earlier), partsOf(theirs, earlier)];
  const merged = new Map();
  const clashes = new Set();
  for (const key of new Set([...others.keys(), ...ours.keys()])) {
    const [old, own, other] = [earlier, ours, others].map((parts) => parts.get(key));
    const [was, ourValue, theirValue] = [old, own, other].map((part) => canonical(part?.value));
    if (new Set([was, ourValue, theirValue]).size === 3) clashes.add((own ?? other).name);
    const kept = ourValue === was ? other : own;
    if (kept) merged.set(key, kept);
  }
  // One edit may have built on a node or box that the other deleted or replaced.
  for (const [key, { value }] of merged) {
    for (const end of Object.values(value.ends ?? {})) {
      const lacking = [ours, others].find((parts) => !parts.has(key));
      if (!merged.has(end) || mayBeAnother(earlier.get(end), lacking?.get(end)))
        clashes.add((ours.get(end) ?? others.get(end)).name);
    }
  }
  return clashes.size ? { clashes: [...clashes] } : { graph: assembled(mine, merged) };
}

/** Renaming a node with no id, words, boxes or edges looks the same as replacing it. */
const mayBeAnother = (old, node) => old && node?.isBare && node.name !== old.name;

/** Parts by key. A part's `ends` are the keys of those that it belongs to. */
function partsOf(graph, earlier = new Map()) {
  const parts = new Map();
  const add = (type, found) => {
    const keys = matched(type, found, earlier);
    found.forEach((part, at) => parts.set(keys[at], { ...part, type }));
    return keys;
  };
  const names = graph.nodes.map(nameOf);
  const nodes = add("node", nodeParts(graph, names));
  add(
    "attribute",
    graph.nodes.flatMap(({ attributes }, at) =>
      attributes.map((own) => ({
        name: `“${names[at]}”`,
        value: { own, ends: { node: nodes[at] } },
        signatures: [[nodes[at], own.name]],
      })),
    ),
  );
  add(
    "edge",
    graph.edges.map(({ subject, object, ...own }) => {
      const [from, to] = [nodes[subject], nodes[object]];
      return {
        name: `“${names[subject]} ${own.label} ${names[object]}”`,
        value: { own, ends: { subject: from, object: to } },
        signatures: [
          [own.id, from, own.label, to],
          [own.id, from, to],
          [own.id, from, own.label],
          [own.id, own.label, to],
        ],
      };
    }),
  );
  const boxes = add(
    "box",
    graph.boxes.map(({ links, ...own }) => ({
      name: links.length ? `a box of “${names[links[0].node]}”` : "a box without a node",
      value: { own },
      signatures: [own, own.id, [own.id, own.picture, links.map(({ node }) => nodes[node])]],
    })),
  );
  add(
    "link",
    graph.boxes.flatMap(({ links }, at) =>
      links.map(({ node, ...own }) => ({
        name: `a box of “${names[node]}”`,
        value: { own, ends: { box: boxes[at], node: nodes[node] } },
        signatures: [[boxes[at], nodes[node]]],
      })),
    ),
  );
  return parts;
}

function nodeParts({ nodes, edges, boxes }, names) {
  const around = nodes.map(() => ({ places: [], facts: [] }));
  for (const { links, ...box } of boxes) links.forEach(({ node }) => around[node].places.push(box));
  for (const { subject, label, object } of edges) {
    around[subject].facts.push([null, label, names[object]]);
    around[object].facts.push([names[subject], label]);
  }
  return nodes.map(({ attributes, ...own }, at) => {
    const { places, facts } = around[at];
    const name = names[at];
    const isKnown = (own.id ?? own.spans[0]) !== undefined;
    const isBare = !isKnown && !places.length && !facts.length;
    const likenesses = [
      { own, attributes, places, facts },
      isKnown && {},
      places.length && { places },
      { name, facts },
      { name },
      facts.length && { facts },
      isBare && {},
    ];
    // No edit changes a node's id or words.
    const signatures = likenesses.map((each) => each && [own.id, own.spans, each]);
    return { name: `“${name}”`, value: { own }, signatures, isBare };
  });
}

/**
 * Each part's key: that of an earlier part with one of its `signatures`, the strictest first.
 * A new part's key is its first signature, so what both edits added is added once.
 */
function matched(type, parts, earlier) {
  const keys = parts.map(() => null);
  const free = new Map([...earlier].filter(([, part]) => part.type === type));
  for (const level of parts[0]?.signatures.keys() ?? []) {
    const signature = ({ signatures }) => signatures[level] && canonical(signatures[level]);
    const alike = Map.groupBy([...free.keys()], (key) => signature(free.get(key)));
    parts.forEach((part, at) => {
      keys[at] ||= signature(part) && alike.get(signature(part))?.shift();
      free.delete(keys[at]);
    });
  }
  const taken = new Set(earlier.keys());
  return parts.map(({ signatures }, at) => {
    if (keys[at]) return keys[at];
    let key = `${type} ${canonical(signatures[0])}`;
    while (taken.has(key)) key += "+";
    taken.add(key);
    return key;
  });
}

function assembled(graph, parts) {
  const all = Map.groupBy(parts, ([, { type }]) => type);
  const values = (type) => (all.get(type) ?? []).map(([, { value }]) => value);
  const positions = (type) => new Map((all.get(type) ?? []).map(([key], at) => [key, at]));
  const [nodeAt, boxAt] = [positions("node"), positions("box")];
  const nodes = values("node").map(({ own }) => ({ ...own, attributes: [] }));
  const boxes = values("box").map(({ own }) => ({ ...own, links: [] }));
  for (const { own, ends } of values("attribute"))
    nodes[nodeAt.get(ends.node)].attributes.push(own);
  for (const { own, ends } of values("link"))
    boxes[boxAt.get(ends.box)].links.push({ ...own, node: nodeAt.get(ends.node) });
  const edges = values("edge").map(({ own, ends }) => ({
    ...own,
    subject: nodeAt.get(ends.subject),
    object: nodeAt.get(ends.object),
  }));
  return { ...graph, nodes, edges, boxes };
}
