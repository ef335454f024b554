// A document with a list of its graphs, and how those are named to a reader.

import { ApiError, ask } from "../core/api.js";
import { h } from "../core/dom.js";
import { GRAPH, PICTURES, TEXTS, plainGraph } from "./fields.js";

/** Its graphs come without nodes, the one to show first; `about` is the ref of a graph's text. */
export async function openDocument(key) {
  const { document, runs } = await ask(
    `query ($key: String!) {
      document(key: $key) {
        key kind fields datasets { dataset split } ${PICTURES(1600)} ${TEXTS}
        graphs { key source kind author nodeCount text { ref } }
      }
      runs(first: 1000) { nodes { name } }
    }`,
    { key: key || " " },
  );
  if (!document)
    throw new ApiError(`There is no document “${key ?? ""}”. It may have been deleted.`);
  const runNames = new Set(runs.nodes.map(({ name }) => name));
  const graphs = document.graphs.map((graph) => ({
    ...graph,
    id: graph.key.slice(key.length).split("/")[2],
    about: graph.text?.ref ?? null,
    isRun: runNames.has(graph.source),
  }));
  const rank = (graph) =>
    8 * !graph.nodeCount + 4 * graph.isRun + 2 * !!graph.about + (graph.id === "mentions");
  return { ...document, graphs: graphs.sort((a, b) => rank(a) - rank(b)) };
}

export async function openGraphs(keys) {
  if (!keys.length) return [];
  const query = `query ($keys: [String!]) {
    graphs(filter: {keys: $keys}, first: 1000) { nodes { key ${GRAPH} } }
  }`;
  const found = (await ask(query, { keys })).graphs.nodes;
  const byKey = new Map(found.map((graph) => [graph.key, plainGraph(graph)]));
  return keys.map((key) => byKey.get(key));
}

export const sourceName = ({ source, id, kind }) =>
  [source, id, kind === "syntax" && "tree"].filter(Boolean).join(" · ");

/** Options for a `select`, by graph key. */
export function graphOptions(document, graphs = document.graphs) {
  const contents = new Map(document.texts.map((text) => [text.ref, text.content]));
  return graphs.map((graph) => {
    const words = contents.get(graph.about);
    const what = words
      ? `“${words.length > 60 ? `${words.slice(0, 60)}…` : words}”`
      : `the whole ${document.kind}`;
    return [graph.key, `${sourceName(graph)}: ${what}`];
  });
}

export function textRow(text, ...content) {
  const step = text.kind === "step" && text.step;
  return h(
    `li.${text.kind}${text.original ? ".translation" : ""}`,
    h("span.gutter", step ? String(step) : text.original && text.language),
    h("div", content),
  );
}
