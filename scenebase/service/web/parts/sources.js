// A document with a list of its graphs, and how those are named to a reader.

import { ApiError, ask } from "../core/api.js";
import { GRAPH, PICTURES, TEXT, plainGraph } from "./fields.js";

export const ANNOTATIONS = "annotations";
const PARSERS = { scene: "scene", flow: "flow", syntax: "attachment" };

/** Its graphs come without nodes, the one to show first; `about` is the ref of a graph's text. */
export async function openDocument(key) {
  const { document, runs } = await ask(
    `query ($key: String!) {
      document(key: $key) {
        key kind fields datasets { dataset split } ${PICTURES(1600)} texts { ${TEXT} }
        graphs { key source kind author nodeCount text { ref } earlierTexts { ${TEXT} } }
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
    isEarlier: graph.earlierTexts.length > 0,
  }));
  const rank = (graph) =>
    16 * !graph.nodeCount +
    8 * graph.isEarlier +
    4 * graph.isRun +
    2 * !!graph.about +
    (graph.id === "mentions");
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

/** The parser's graph of a text, listed as a stored one is. It is made when it is opened. */
export function parseOf({ ref, content }, kind = "scene") {
  const make = async (fields) => {
    const query = `query ($text: String!, $parser: String!) {
      parse(text: $text, parser: $parser) { ${fields} }
    }`;
    return (await ask(query, { text: content, parser: PARSERS[kind] })).parse;
  };
  return { key: ref, source: "parse now", kind, about: ref, make };
}

/** Graphs that the server can make of a document without storing them. */
export function unstoredGraphs({ kind, texts }) {
  const english = kind === "image" ? texts.filter(({ language }) => language === "en") : [];
  return english.map((text) => parseOf(text));
}

/** These `fields` of a listed graph, stored or not. */
export async function fieldsOf({ key, make }, fields) {
  if (make) return make(fields);
  const { graph } = await ask(`query ($key: String!) { graph(key: $key) { ${fields} } }`, { key });
  if (!graph) throw new ApiError("That graph has just been deleted. Reload the page.");
  return graph;
}

export const sourceName = ({ source, id, author, kind, isEarlier }) =>
  [source, author ?? id, kind === "syntax" && "tree", isEarlier && "earlier text"]
    .filter(Boolean)
    .join(" · ");

/** Options for a `select`, by graph key. */
export function graphOptions(document, graphs = document.graphs) {
  return graphs.map((graph) => {
    const texts = graph.isEarlier ? graph.earlierTexts : document.texts;
    const words = texts.find(({ ref }) => ref === graph.about)?.content;
    const what = words
      ? `“${words.length > 60 ? `${words.slice(0, 60)}…` : words}”`
      : `the whole ${document.kind}`;
    return [graph.key, `${sourceName(graph)}: ${what}`];
  });
}

/** What to say above a graph whose words have since been changed or deleted. */
export function earlierNotice(earlier, present) {
  const now = new Map(present.map(({ ref, content }) => [ref, content]));
  const [first, ...more] = earlier.filter(({ ref, content }) => now.get(ref) !== content);
  const since = now.has(first?.ref)
    ? `${more.length ? "One of them" : "It"} now reads “${now.get(first.ref).slice(0, 300)}”`
    : "That has since been deleted.";
  return `This annotation was made on an earlier text, and is shown with its own words. ${since}`;
}
