// Where a graph's nodes are in the document: on which boxes, and at which words.

import { nameOf } from "../../parts/fields.js";
import { joined } from "../../parts/photo.js";
import { openGraphs } from "../../parts/sources.js";
import { looseName, namesIn, spansIn } from "../../parts/words.js";

const overlap = (a, b) => a.start < b.end && b.start < a.end;

function ownBoxes(graph) {
  const label = (node, { state }) => (state ? `${nameOf(node)} (${state})` : nameOf(node));
  const linked = graph.nodes.flatMap((node, at) =>
    node.boxes.map((box) => ({ ...box, label: label(node, box), nodes: [at] })),
  );
  return [...linked, ...graph.boxes];
}

/** A graph without boxes borrows those of its text's mentions, or of its namesakes in the image. */
export async function boxesOf(document, chosen, graph) {
  const own = ownBoxes(graph);
  if (own.length || !chosen) return { boxes: joined(own) };
  const region = document.texts.find(({ ref }) => ref === chosen.about)?.box;
  if (region)
    return { boxes: [{ ...region, label: "region", nodes: graph.nodes.map((_, at) => at) }] };

  const others = document.graphs.filter(
    (other) => other !== chosen && other.nodeCount && other.kind === "scene",
  );
  const lender =
    others.find(({ id, about }) => id === "mentions" && about === chosen.about) ??
    others.find(({ about }) => !about);
  if (!lender) return { boxes: [] };
  const [theirs] = await openGraphs([lender.key]);
  const same = (node, other) =>
    node.spans.length && lender.about
      ? node.spans.some((span) => other.spans.some((each) => overlap(span, each)))
      : other.names.some((name) => looseName(name) === looseName(nameOf(node)));
  const boxes = theirs.nodes.flatMap((other) => {
    const nodes = graph.nodes.flatMap((node, at) => (same(node, other) ? [at] : []));
    return nodes.length ? other.boxes.map((box) => ({ ...box, label: nameOf(other), nodes })) : [];
  });
  return { boxes: joined(boxes), lender: boxes.length > 0 && lender.source };
}

/** For each text's ref, the marks of the graph's nodes in it. */
export async function marksOf(document, chosen, graph) {
  const own = document.texts.find(({ ref }) => ref === chosen?.about);
  const marks = new Map();
  for (const { ref, content, original } of document.texts) {
    const spans = spansIn(graph, content === own?.content ? own.ref : ref, own?.ref ?? null);
    const byName =
      !spans.length && graph.kind === "scene" && !original && (!own || own.ref === ref);
    marks.set(ref, byName ? namesIn(graph, content) : spans);
  }

  // In a translation's tree, a word's further spans are the original's words that it stands for.
  const waiting = document.texts.filter(
    (text) => marks.get(text.original)?.length && !marks.get(text.ref).length,
  );
  const trees = waiting.flatMap(
    ({ ref }) =>
      document.graphs.find(({ kind, about }) => kind === "syntax" && about === ref) ?? [],
  );
  (await openGraphs(trees.map(({ key }) => key))).forEach((tree, at) => {
    const carried = tree.nodes.flatMap(({ spans: [word, ...originals] }) =>
      originals
        .flatMap((span) => (marks.get(span.text) ?? []).filter((mark) => overlap(span, mark)))
        .map(({ node }) => ({ ...word, node })),
    );
    marks.set(trees[at].about, carried);
  });
  return marks;
}
