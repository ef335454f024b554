// Texts with the words that nodes point at. Offsets count code points, as the server's do.

import { h } from "../core/dom.js";

/** Each mark has a `start`, an `end` and perhaps a `node`. Marks may overlap. */
export function marked(content, marks) {
  const letters = [...content];
  const cuts = new Set([0, letters.length, ...marks.flatMap((mark) => [mark.start, mark.end])]);
  const sorted = [...cuts].sort((a, b) => a - b);
  return sorted.slice(1).map((end, at) => {
    const piece = letters.slice(sorted[at], end).join("");
    const over = marks.filter((mark) => mark.start < end && mark.end > sorted[at]);
    const nodes = [...new Set(over.map((mark) => mark.node))].join(" ");
    return over.length ? h("mark", { "data-node": nodes || null }, piece) : piece;
  });
}

/** Where a graph's nodes point into the text `ref`; `own` is the text that it describes. */
export function spansIn(graph, ref, own = ref) {
  return graph.nodes.flatMap((node, at) =>
    [...node.spans, ...node.attributes.map((attribute) => attribute.span)]
      .filter((span) => span && (span.text ?? own) === ref)
      .map(({ start, end }) => ({ start, end, node: at })),
  );
}
