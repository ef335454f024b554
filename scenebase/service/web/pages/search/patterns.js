// Exact matches of a pattern, with facets that narrow it.

import { ask } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted } from "../../core/format.js";
import { changed } from "../../core/route.js";
import { empty } from "../../core/states.js";
import { CARD } from "../../parts/cards.js";
import { countBars } from "../../parts/charts.js";
import { BOX } from "../../parts/fields.js";
import { PAGE_INFO, cursor, pager } from "../../parts/pager.js";
import { searchFilterOf } from "./filters.js";
import { foundCard } from "./hits.js";

const MATCHES = 36;
const MATCH = `query ($pattern: String!, $filter: SearchFilter, $after: String) {
  match(pattern: $pattern, filter: $filter, first: ${MATCHES}, after: $after) {
    totalCount documentCount ${PAGE_INFO}
    facets { name values { value count pattern } }
    nodes {
      document { ${CARD} }
      labels { name value }
      bindings { name node { name graph boxes { ${BOX} } words { text start end } } }
    }
  }
}`;

const EXAMPLES = [
  ["( ?x , on , table )", "?x stands for any node"],
  ["( ?x , ?how , cup ) , ( cup , is , ?what )", "or for a label or an attribute"],
  ["( person+ , ~wear , ?x )", "+ takes in WordNet's kinds, and ~ other forms of the word"],
  ["( cat|dog , @left of , ?x )", "| is either, and @ compares boxes"],
  ["( man ) , not ( man , ~wear , hat )", "not leaves matches out"],
];

const withPattern = (q) => changed({ q, after: null });

export function patternHelp(open) {
  const example = ([q, meaning]) => [
    h("dt", h("a.code", { href: withPattern(q) }, q)),
    h("dd", meaning),
  ];
  return h(
    "details.help",
    { open },
    h("summary", "How to write a pattern"),
    h("dl", EXAMPLES.map(example)),
  );
}

export async function patternResults(params) {
  const filter = searchFilterOf(params);
  const { match } = await ask(MATCH, { pattern: params.q, filter, after: cursor(params) });
  if (!match.totalCount) {
    return empty(
      "Nothing matches",
      "A pattern is exact. Put `~` before a word for its other forms, or `+` after it for its kinds.",
    );
  }
  const total = `${counted(match.totalCount, "match", "matches")} in ${counted(match.documentCount, "document")}`;
  const byDocument = Map.groupBy(
    match.nodes.filter((each) => each.document),
    (each) => each.document.key,
  );
  const facets = match.facets.filter(
    ({ name, values }) => name.startsWith("?") || values.length > 1,
  );
  return [
    h("div.summary", h("p.muted", { role: "status" }, total)),
    h(
      facets.length ? "div.faceted" : "div",
      facets.length > 0 &&
        h(
          "aside",
          { "aria-label": "Facets" },
          facets.map(facet),
        ),
      h("div.cards", [...byDocument.values()].map((each) => matchesCard(each, params))),
    ),
    pager(params, match.pageInfo),
  ];
}

function facet({ name, values }) {
  const row = ({ value, count, pattern }) => ({
    label: value,
    count,
    href: withPattern(pattern),
  });
  return h("section", h("h2.code", name), countBars(values.map(row)));
}

/** All of a page's matches in one document. */
function matchesCard(matches, params) {
  const bound = matches.flatMap(({ bindings }, at) => bindings.map(({ node }) => [node, at]));
  const boxes = bound.flatMap(([node, at]) =>
    node.boxes.map((box) => ({ ...box, label: node.name, nodes: [at] })),
  );
  const words = bound.flatMap(([node, at]) => node.words.map((each) => ({ ...each, node: at })));
  const part = ([name, value], at) => [at > 0 && " ", name !== value && h("i", `${name} `), value];
  const chip = ({ bindings, labels }, at) => {
    const values = [
      ...bindings.map(({ name, node }) => [name, node.name]),
      ...labels.map(Object.values),
    ];
    return h("span.tuple", { "data-node": at }, values.map(part));
  };
  const [nodes, details] = [bound.map(([node]) => node), h("p.chips", matches.map(chip))];
  return foundCard(matches[0].document, params, { boxes, words, details, nodes });
}
