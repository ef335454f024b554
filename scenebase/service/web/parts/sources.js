// A document with a list of its graphs, and how those are named to a reader.

import { ApiError, ask } from "../core/api.js";
import { BOX, GRAPH, PICTURES, TEXT, plainGraph } from "./fields.js";
import { unseenNotice } from "./unseen.js";

export const ANNOTATIONS = "annotations";
const ANCHORS = `lender boxes { ${BOX} } words { text start end }`;
const PARSERS = { scene: "scene", flow: "flow", syntax: "attachment" };

/** Its graphs come without nodes, the one to show first; `about` is the ref of a graph's text. */
export async function openDocument(key) {
  const { document, runs } = await ask(
    `query ($key: String!) {
      document(key: $key) {
        key kind fields datasets { dataset split } ${PICTURES(1600)} texts { key ${TEXT} }
        graphs { key source kind author nodeCount text { ref } earlierTexts { ${TEXT} } }
      }
      runs(first: 1000) { nodes { name parser } }
    }`,
    { key: key || " " },
  );
  if (!document)
    throw new ApiError(`There is no document “${key ?? ""}”. It may have been deleted.`);
  const parsers = new Map(runs.nodes.map(({ name, parser }) => [name, parser]));
  const graphs = document.graphs.map((graph) => ({
    ...graph,
    id: graph.key.slice(key.length).split("/")[2],
    about: graph.text?.ref ?? null,
    isRun: parsers.has(graph.source),
    isSeen: parsers.get(graph.source) === "vision",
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
export const parseOf = (text, kind = "scene") => ({
  key: text.ref,
  source: "parse now",
  kind,
  about: text.ref,
  unparsed: text,
});

/** A recipe is parsed whole, and of an image each English text. */
export function parsesOf({ key, kind, texts }) {
  if (kind === "image")
    return texts.filter(({ language }) => language === "en").map((t) => parseOf(t));
  return texts.length ? [{ ...parseOf({ key, ref: null }, "flow"), key: "recipe" }] : [];
}

/** A listed graph, stored or not. `anchored` adds each node's `anchors`: its boxes and words. */
export async function openGraph({ key, kind, about, unparsed }, { anchored } = {}) {
  const fields = (given = "") =>
    anchored ? `${GRAPH} nodes { anchors${given} { ${ANCHORS} } }` : GRAPH;
  let graph;
  if (!unparsed) {
    ({ graph } = await ask(`query ($key: String!) { graph(key: $key) { ${fields()} } }`, { key }));
    if (!graph) throw new ApiError("That graph has just been deleted. Reload the page.");
  } else if (about) {
    const query = `query ($text: String!, $parser: String!${anchored ? ", $key: String" : ""}) {
      parse(text: $text, parser: $parser) { ${fields("(text: $key)")} }
    }`;
    graph = (await ask(query, { text: unparsed.content, parser: PARSERS[kind], key: unparsed.key }))
      .parse;
  } else {
    const query = `query ($key: String!) { recipe(key: $key, parse: true) { graph { ${fields()} } } }`;
    ({ graph } = (await ask(query, { key: unparsed.key })).recipe);
  }
  return { graph: plainGraph(graph), anchors: graph.nodes?.map((node) => node.anchors) };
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
      : graph.isSeen
        ? "the photo's graph"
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

/** For a bare photo, the offer to make its graph. */
export function lookOffer({ pictures, texts, graphs, datasets }) {
  const isBare = !texts.length && graphs.every(({ source }) => source === ANNOTATIONS);
  const names = datasets.map(({ dataset }) => dataset).filter((name) => name !== ANNOTATIONS);
  return isBare && names.length > 0 && pictures.some(({ src }) => src) && unseenNotice(names);
}
