// A text with the words of its invented tuples marked.

import { marked } from "../../parts/words.js";

/** A thing's words are marked more strongly than an attribute's or a relation's. */
export function inventedWords({ text, inventions }) {
  const marks = inventions.flatMap(({ spans }, at) => spans.map((span) => ({ ...span, node: at })));
  const pieces = marked(text, marks);
  for (const mark of pieces.filter((piece) => piece instanceof Element)) {
    const facts = mark.dataset.node.split(" ").map((at) => inventions[at].fact);
    delete mark.dataset.node;
    mark.classList.add("invented", facts.some((fact) => fact.length === 1) ? "thing" : "detail");
    mark.title = `Not in the gold: ${facts.map((fact) => `( ${fact.join(" , ")} )`).join(" ")}`;
  }
  return pieces;
}
