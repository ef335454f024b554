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

const singular = (word) => word.toLowerCase().replace(/(?<=..)(e?s|e)$/, "");

/** A name without case and plural endings, for graphs that do not say where their words are. */
export const looseName = (name) => (name.match(/[\p{L}\p{N}]+/gu) ?? []).map(singular).join(" ");

/** Where a text has the names of a graph's nodes. */
export function namesIn(graph, content) {
  const names = graph.nodes.map((node, at) => [looseName(node.names[0] ?? ""), at]);
  const nodes = Map.groupBy(names, ([name]) => name);
  const words = [];
  let offset = 0;
  content.split(/([\p{L}\p{N}]+)/u).forEach((piece, at) => {
    const [start, end] = [offset, (offset += [...piece].length)];
    if (at % 2) words.push({ start, end, word: singular(piece) });
  });
  return words.flatMap(({ start }, at) =>
    words.slice(at, at + 3).flatMap(({ end }, more) => {
      const phrase = words.slice(at, at + more + 1).map(({ word }) => word);
      return (nodes.get(phrase.join(" ")) ?? []).map(([, node]) => ({ start, end, node }));
    }),
  );
}
