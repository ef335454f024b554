// One document: its photos, its texts and one of its graphs, each lighting the others.

import { ApiError, ask } from "../../core/api.js";
import { button, field, h, heading, notice, panel, select } from "../../core/dom.js";
import { counted } from "../../core/format.js";
import { changed, go, href, remember } from "../../core/route.js";
import { session } from "../../core/session.js";
import { empty, fill, later, problem } from "../../core/states.js";
import { drawing, legend, svgOf } from "../../parts/drawing.js";
import { nameOf } from "../../parts/fields.js";
import {
  ANNOTATIONS,
  earlierNotice,
  graphOptions,
  lookOffer,
  openDocument,
  openGraph,
  parsesOf,
} from "../../parts/sources.js";
import { spotlight } from "../../parts/spotlight.js";
import { nodeDetails } from "./details.js";
import { material } from "./material.js";
import { recipePanels } from "./recipe.js";

const NO_GRAPH = { graph: { kind: "scene", nodes: [], edges: [], boxes: [] }, anchors: [] };

export async function render(params, signal) {
  const document = await openDocument(params.key);
  document.graphs.push(...worthParsing(document, params.graph));
  const chosen = params.graph
    ? document.graphs.find(({ key }) => key === params.graph)
    : document.graphs[0];
  if (params.graph && !chosen) throw new ApiError(`${document.key} no longer has that graph.`);
  const { graph, anchors, svg, failure } = chosen ? await open(chosen, params.gold) : NO_GRAPH;
  const earlier = chosen?.isEarlier && earlierNotice(chosen.earlierTexts, document.texts);
  const texts = new Map(
    [...document.texts, ...(chosen?.earlierTexts ?? [])].map((t) => [t.ref, t]),
  );
  const asItWas = { ...document, texts: [...texts.values()] };

  const details = h("div.details", { "aria-live": "polite" });
  const root = h(`div.document.${graph.kind}`);
  const beside = material(asItWas, chosen, graph, anchors);
  const asked = { key: chosen?.unparsed ? document.key : chosen?.key, parse: !!chosen?.unparsed };
  if (graph.kind === "flow")
    beside.append(later(() => recipePanels(asked.key, asked.parse), "div.stack"));
  let held;
  const hold = spotlight(root, (nodes, box) =>
    choose(nodes[0] === held ? undefined : nodes[0], box),
  );
  async function choose(node, box) {
    held = node;
    remember({ node });
    const lit = node === undefined ? [] : [node];
    hold(lit);
    const light = (others) => lit.push(...others);
    await fill(details, () => node !== undefined && nodeDetails(asked, graph, node, box, light));
    // The details have taken room from the drawing, so this also brings the node back into view.
    if (held === node) hold(lit);
  }
  addEventListener("keydown", (event) => event.key === "Escape" && choose(), { signal });
  root.append(
    beside,
    chosen
      ? panel(
          `${counted(graph.nodes.length, "node")}, ${counted(graph.edges.length, "edge")}`,
          pickers(document, chosen, params.gold),
          failure
            ? problem(failure)
            : drawing(
                svg,
                document.key,
                graph.nodes.length > 15 && finder(graph, hold),
                params.gold && legend(graph.kind),
              ),
          details,
        )
      : panel("Graph", null, empty("This document has no graph", "Draw one with Annotate.")),
  );
  if (graph.nodes[params.node]) requestAnimationFrame(() => choose(Number(params.node)));

  const outcome = h("div");
  const annotate = href("annotate", { document: document.key, graph: chosen?.key });
  return [
    heading(
      document.texts.find(({ kind }) => kind === "title")?.content ?? document.key,
      memberships(document),
      h("a.button", { href: href("search", { like: document.key }) }, "More like this"),
      checkLink(document, chosen),
      h("a.button", { href: annotate }, "Annotate"),
      chosen?.source === ANNOTATIONS && session.access === "write" && deleteButton(chosen, outcome),
    ),
    outcome,
    lookOffer(document),
    earlier && notice(earlier),
    root,
  ];
}

/** The texts that only annotators have described, or nobody. */
function worthParsing(document, asked) {
  const loaded = document.graphs.filter(({ source }) => source !== ANNOTATIONS);
  const described = new Set(loaded.map(({ about }) => about));
  const isBare = ({ kind, about }) =>
    about ? !described.has(about) : !loaded.some((graph) => graph.kind === kind);
  return parsesOf(document).filter((parse) => parse.key === asked || isBare(parse));
}

async function open(chosen, gold) {
  const drawn = !chosen.unparsed && svgOf({ key: chosen.key, gold });
  try {
    const [opened, svg] = await Promise.all([openGraph(chosen, { anchored: true }), drawn]);
    return { ...opened, svg: svg || (await svgOf({ graph: opened.graph, gold })) };
  } catch (failure) {
    // Words that the parser refuses can still be read, and another graph can be chosen.
    return { ...NO_GRAPH, failure };
  }
}

/** A caption is checked against a graph of the whole picture. */
function checkLink({ key, kind, texts, graphs }, chosen) {
  const text = texts.find(({ ref }) => ref === chosen?.about)?.content;
  const address = href("playground", { document: key, text });
  const isKnown = kind === "image" && graphs.some((each) => !each.about && each.nodeCount);
  return isKnown && h("a.button", { href: address }, "Check a caption");
}

function deleteButton({ key, author }, outcome) {
  const remove = async () => {
    await ask("mutation ($key: String!) { deleteAnnotation(key: $key) }", { key });
    go(changed({ graph: null, gold: null, node: null }));
  };
  const question = `Delete ${author}'s annotation? This cannot be undone.`;
  return button("Delete annotation", () => confirm(question) && fill(outcome, remove));
}

function memberships({ datasets, fields }) {
  const facts = [
    ...datasets.map(({ dataset, split }) =>
      h(
        "a",
        { href: href("dataset", { name: dataset }) },
        split ? `${dataset} (${split})` : dataset,
      ),
    ),
    ...Object.entries(fields).map(([name, value]) => {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      return `${name}: ${text.length > 80 ? `${text.slice(0, 80)}…` : text}`;
    }),
  ];
  return facts.map((fact, at) => [at > 0 && " · ", fact]);
}

function pickers(document, chosen, gold) {
  const alike = document.graphs.filter(
    (other) =>
      other !== chosen &&
      !other.unparsed &&
      other.kind === chosen.kind &&
      other.about === chosen.about,
  );
  const show = ({ target }) => go(changed({ graph: target.value, gold: null, node: null }));
  const compare = ({ target }) => go(changed({ gold: target.value, node: null }));
  const golds = [["", "nothing"], ...graphOptions(document, alike)];
  return [
    field(
      "Graph",
      select(graphOptions(document), { name: "graph", value: chosen.key, onchange: show }),
    ),
    alike.length > 0 &&
      field("Over", select(golds, { name: "gold", value: gold, onchange: compare })),
  ];
}

function finder(graph, hold) {
  const oninput = ({ target }) => {
    const sought = target.value.trim().toLowerCase();
    hold(graph.nodes.flatMap((node, at) => (sought && nameOf(node).includes(sought) ? [at] : [])));
  };
  return h("input", {
    type: "search",
    placeholder: "Find a node",
    "aria-label": "Find a node",
    oninput,
  });
}
