// The card of a document that a search or a pattern found.

import { h } from "../../core/dom.js";
import { href } from "../../core/route.js";
import { card } from "../../parts/cards.js";
import { narrowing } from "./filters.js";

/** It opens on the graph that holds most of the `nodes` that were found. */
export function foundCard(document, params, { nodes = [], ...shown } = {}) {
  const { key } = document;
  const byGraph = [...Map.groupBy(nodes, ({ graph }) => graph)];
  const [graph] = byGraph.sort((a, b) => b[1].length - a[1].length).find(([own]) => own) ?? [];
  const like = href("search", { like: key, ...narrowing(params) });
  return card(document, {
    ...shown,
    address: href("document", { key, graph }),
    actions: h("a", { href: like }, "More like this"),
  });
}
