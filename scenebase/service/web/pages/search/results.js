// Ranked hits, and the documents that show before anything is asked.

import { ask } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted } from "../../core/format.js";
import { changed, href } from "../../core/route.js";
import { empty } from "../../core/states.js";
import { CARD, CARDS, browse } from "../../parts/cards.js";
import { droppedPicture } from "../../parts/dropped.js";
import { BOX } from "../../parts/fields.js";
import { PAGE_INFO, cursor, pager } from "../../parts/pager.js";
import { tuple } from "../../parts/tuples.js";
import { filterOf, searchFilterOf } from "./filters.js";
import { foundCard } from "./hits.js";

const MOST_CHIPS = 3;
const FOUND = `tuple found words { text start end } nodes { name graph boxes { ${BOX} } }`;
const SEARCH = `query (
  $text: String, $graph: String, $like: String, $image: Upload, $filter: SearchFilter,
  $after: String, $nearest: Boolean!, $sort: String, $descending: Boolean!
) {
  search(
    text: $text, graph: $graph, like: $like, image: $image, filter: $filter, first: ${CARDS},
    after: $after, nearest: $nearest, sort: $sort, descending: $descending
  ) {
    totalCount matchCount matchCountExact tuples pattern respelt { written searched } ${PAGE_INFO}
    nodes { isMatch missed document { ${CARD} } matches { ${FOUND} } related { ${FOUND} } }
  }
}`;
// Facts in FACTUAL's notation, and nothing else: "(old) red car" is a description.
const GRAPH = /^(?:[\s,]*\((?:\s*[^(),\s][^(),]*,){0,2}\s*[^(),\s][^(),]*\))+[\s,]*$/;

const orderOf = ({ sort, descending }) => ({ sort, descending: Boolean(descending) });

export async function rankedResults(params) {
  const { q, exact } = params;
  const picture = params.picture && droppedPicture(params.picture);
  const like = picture ? { image: picture.base64 } : params.like && { like: params.like };
  const by = like ? like : GRAPH.test(q) ? { graph: q } : { text: q };
  const { search } = await ask(SEARCH, {
    ...by,
    ...orderOf(like ? {} : params),
    filter: searchFilterOf(params),
    nearest: Boolean(like || !exact),
    after: cursor(params),
  });
  const hits = search.nodes.filter((hit) => hit.document);
  const grid = (some) =>
    some.length > 0 &&
    h(
      "div.cards",
      some.map((hit) => hitCard(hit, params)),
    );
  const nearest = like ? [] : hits.filter((hit) => !hit.isMatch);
  return [
    like ? likeSummary(search, params.like, picture) : summary(search, params),
    grid(hits.filter((hit) => !nearest.includes(hit))),
    nearest.length > 0 && h("h2.nearest", search.matchCount ? "Nearest" : "Nothing matches; nearest"),
    grid(nearest),
    !hits.length && empty("Nothing was found", "Try other words, or fewer filters."),
    pager(params, search.pageInfo),
  ];
}

function likeSummary({ totalCount }, key, picture) {
  return h(
    "div.summary",
    picture
      ? h("p.chips", picture.preview, `Like ${picture.name}`)
      : h("p", "Like ", h("a", { href: href("document", { key }) }, key)),
    h("p.muted", { role: "status" }, counted(totalCount, "document")),
  );
}

function summary({ matchCount, matchCountExact, totalCount, tuples, pattern, respelt }, params) {
  const link = (label, changes) => [" · ", h("a", { href: changed({ ...changes, after: null }) }, label)];
  return h(
    "div.summary",
    h(
      "p.chips",
      h("span.muted", "Read as"),
      firstFew(outermost(tuples).map((parts) => chip(parts)), "", 12),
      respelt.map(({ written, searched }) => h("span.muted", `“${searched}” for “${written}”`)),
    ),
    h(
      "p.muted",
      { role: "status" },
      `${matchCountExact ? "" : "About "}${counted(matchCount, "match", "matches")}`,
      params.exact && link("Show the nearest too", { exact: null }),
      matchCount > 0 && matchCount < totalCount && link("Exact matches only", { exact: "yes" }),
      pattern && link("As a pattern", { mode: "pattern", q: pattern, exact: null }),
    ),
  );
}

/** An object goes without saying where a longer tuple names it. */
function outermost(tuples) {
  const named = new Set(tuples.flatMap((each) => (each.length > 1 ? [each[0], each[2]] : [])));
  return tuples.filter((parts) => parts.length > 1 || !named.has(parts[0]));
}

const chip = (parts, ...rest) => tuple(parts[0] === "no" ? [parts[1], "no"] : parts, ...rest);

function hitCard({ document, matches, related, missed }, params) {
  const all = [...matches, ...related];
  const boxes = all.flatMap(({ nodes }, at) =>
    nodes.flatMap(({ name, boxes }) => boxes.map((box) => ({ ...box, label: name, nodes: [at] }))),
  );
  const words = all.flatMap((match, node) => match.words.map((each) => ({ ...each, node })));
  const shown = outermost(matches.map((match) => match.tuple));
  const about = (match) => ({ "data-node": all.indexOf(match), title: `For: ${match.tuple.join(" ")}` });
  const found = matches
    .filter((match) => shown.includes(match.tuple))
    .map((match) => chip(match.found.length ? match.found : match.tuple, "matched", about(match)));
  const near = related.map((match) => chip(match.found, "related", about(match)));
  const lacking = missed.map((parts) => chip(parts, "missed"));
  const details = h(
    "p.chips",
    firstFew(found, "matched"),
    firstFew(near, "related"),
    firstFew(lacking, "missed"),
  );
  return foundCard(document, params, { boxes, words, details, nodes: all.flatMap((m) => m.nodes) });
}

function firstFew(chips, what, most = MOST_CHIPS) {
  if (chips.length <= most + 1) return chips;
  const reveal = (event) => event.target.replaceWith(...chips.slice(most));
  const more = h("button.link", { onclick: reveal }, `${chips.length - most} more ${what}`);
  return [chips.slice(0, most), more];
}

export async function browsed(params) {
  const filter = filterOf(params);
  const documents = await browse(filter, cursor(params), orderOf(params));
  if (!documents.totalCount) {
    return Object.values(filter).some(Boolean)
      ? empty("No document passes these filters", h("a", { href: "#/search" }, "Clear them"))
      : empty(
          "The store is empty",
          "Load your files with `scenebase load PATH`, then reload this page.",
        );
  }
  const order = params.sort ? `by ${params.sort}` : "in load order";
  return [
    h(
      "div.summary",
      h("p.muted", { role: "status" }, `${counted(documents.totalCount, "document")}, ${order}`),
    ),
    h(
      "div.cards",
      documents.nodes.map((document) => foundCard(document, params, { boxes: document.boxes })),
    ),
    pager(params, documents.pageInfo),
  ];
}
