// Ranked hits, and the documents that show before anything is asked.

import { ask } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted } from "../../core/format.js";
import { changed, href } from "../../core/route.js";
import { empty } from "../../core/states.js";
import { CARD, CARDS, browse, card } from "../../parts/cards.js";
import { BOX } from "../../parts/fields.js";
import { PAGE_INFO, cursor, pager } from "../../parts/pager.js";
import { tuple } from "../../parts/tuples.js";

const MOST_CHIPS = 3;
const SEARCH = `query ($text: String, $graph: String, $like: String, $filter: SearchFilter, $after: String) {
  search(text: $text, graph: $graph, like: $like, filter: $filter, first: ${CARDS}, after: $after) {
    totalCount ${PAGE_INFO}
    parsed {
      notation
      nodes { name negated attributes { name } }
      edges { label subject { name } object { name } }
    }
    nodes {
      missed document { ${CARD} }
      matches { tuple found words { text start end } nodes { name boxes { ${BOX} } } }
    }
  }
}`;

export async function rankedResults(params, filter) {
  const { like, q } = params;
  const by = like ? { like } : q.startsWith("(") ? { graph: q } : { text: q };
  const { search } = await ask(SEARCH, { ...by, filter, after: cursor(params) });
  const hits = search.nodes.filter((hit) => hit.document);
  const asPattern = changed({ mode: "pattern", q: search.parsed.notation, after: null });
  return [
    h(
      "div.summary",
      like
        ? h("p", "Like ", h("a", { href: href("document", { key: like }) }, like))
        : h("p.chips", h("span.muted", "Read as"), parsedTuples(search.parsed)),
      h(
        "p.muted",
        { role: "status" },
        counted(search.totalCount, "document"),
        !like &&
          search.parsed.notation && [" · ", h("a", { href: asPattern }, "Exact matches only")],
      ),
    ),
    hits.length
      ? h("div.cards", hits.map(hitCard))
      : empty("Nothing was found", "Try other words, or fewer filters."),
    pager(params, search.pageInfo),
  ];
}

function parsedTuples({ nodes, edges }) {
  const chips = [
    ...nodes.map(({ name, negated }) => [negated ? `no ${name}` : name]),
    ...nodes.flatMap(({ name, attributes }) => attributes.map((each) => [name, each.name])),
    ...edges.map(({ subject, label, object }) => [subject.name, label, object.name]),
  ];
  return chips.length ? chips.map((parts) => tuple(parts)) : "words alone";
}

function hitCard({ document, matches, missed }) {
  const boxes = matches.flatMap(({ nodes }, at) =>
    nodes.flatMap(({ name, boxes }) => boxes.map((box) => ({ ...box, label: name, nodes: [at] }))),
  );
  const words = matches.flatMap((match, node) => match.words.map((each) => ({ ...each, node })));
  // An object goes without saying where a longer tuple names it.
  const implied = (parts, others) =>
    parts.length === 1 && others.some((o) => o.length > 1 && [o[0], o[2]].includes(parts[0]));
  const met = matches.map((match) => match.tuple);
  const found = matches.flatMap((match, at) =>
    implied(match.tuple, met)
      ? []
      : tuple(match.found, "matched", { "data-node": at, title: `For: ${match.tuple.join(" ")}` }),
  );
  const lacking = missed.map((parts) => tuple(parts, "missed"));
  const details = h("p.chips", firstFew(found, "matched"), firstFew(lacking, "missed"));
  return card(document, { boxes, words, details });
}

function firstFew(chips, what) {
  if (chips.length <= MOST_CHIPS + 1) return chips;
  const reveal = (event) => event.target.replaceWith(...chips.slice(MOST_CHIPS));
  const more = h("button.link", { onclick: reveal }, `${chips.length - MOST_CHIPS} more ${what}`);
  return [chips.slice(0, MOST_CHIPS), more];
}

export async function browsed(params, filter) {
  const documents = await browse(
    filter.run ? { ...filter, dataset: null } : filter,
    cursor(params),
  );
  if (!documents.totalCount) {
    return Object.values(filter).some(Boolean)
      ? empty("No document passes these filters", h("a", { href: "#/search" }, "Clear them"))
      : empty(
          "The store is empty",
          "Load your files with `scenebase load PATH`, then reload this page.",
        );
  }
  return [
    h(
      "div.summary",
      h(
        "p.muted",
        { role: "status" },
        `${counted(documents.totalCount, "document")}, in load order`,
      ),
    ),
    h(
      "div.cards",
      documents.nodes.map((document) => card(document, { boxes: document.boxes })),
    ),
    pager(params, documents.pageInfo),
  ];
}
