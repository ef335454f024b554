// One dataset: counts, splits, commonest labels, WordNet's tree and the load report.

import { ApiError, ask } from "../../core/api.js";
import { field, h, heading, panel, select } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { changed, go, href } from "../../core/route.js";
import { empty, later } from "../../core/states.js";
import { countBars, stats } from "../../parts/charts.js";
import { numbers, table } from "../../parts/table.js";
import { synsetTree } from "./tree.js";

const SHOWN = 15;
const MATCHES = `query ($pattern: String!, $scope: SearchFilter) {
  match(pattern: $pattern, filter: $scope, first: 0) { totalCount }
}`;

const HELD = ["texts", "graphs", "nodes", "edges"];

export async function render({ name = " ", split, open }) {
  const totals = HELD.map(
    (each) => `${each}(filter: $within) @include(if: $ofSplit) { totalCount }`,
  );
  const { dataset, all, runs, first, ...ofSplit } = await ask(
    `query ($name: String!, $within: Filter, $ofSplit: Boolean!) {
      dataset(name: $name) { counts { texts graphs nodes edges splits { name count } } report { name count } }
      all: documents(filter: $within) { totalCount }
      first: graphs(filter: $within, first: 1) { nodes { kind } }
      runs(dataset: $name, first: 1000) { nodes { name } }
      ${totals}
    }`,
    { name, within: { dataset: name, split }, ofSplit: Boolean(split) },
  );
  if (!dataset) throw new ApiError(`There is no dataset named “${name}”.`);
  const { splits, ...counts } = dataset.counts;
  const kind = first.nodes[0]?.kind;
  // Search parses texts that have no graph. Its guesses count only where nothing else could.
  const scope = { dataset: name, split, parsed: !kind };
  const matching = (q) =>
    href("search", { mode: "pattern", q, dataset: name, split, parsed: kind && "no" });
  const onchange = ({ target }) => go(changed({ split: target.value }));
  const splitChoice = select([["", "All"], ...splits.map((each) => each.name)], {
    name: "split",
    value: split,
    onchange,
  });
  const runLinks = runs.nodes.map((run, at) => [
    at ? ", " : "Runs: ",
    h("a", { href: href("run", { ...run, split }) }, run.name),
  ]);
  const held = [
    ["documents", all.totalCount],
    ...HELD.map((each) => [each, ofSplit[each]?.totalCount ?? counts[each]]),
  ];
  const splitRow = (each) => ({
    label: each.name,
    count: each.count,
    href: changed({ split: each.name }),
    current: each.name === split,
  });
  const report = [
    { name: "in the latest load", cell: (row) => row.name },
    numbers("count", (row) => row.count, number),
  ];
  const labels = { syntax: attachments, flow: flows }[kind] ?? scenes;
  return [
    heading(
      name,
      runLinks.length > 0 && runLinks,
      splits.length > 0 && field("Split", splitChoice),
      h("a.button", { href: href("search", { dataset: name, split }) }, "Browse"),
    ),
    h("div.panel", stats(held.map(([what, count]) => [what, number(count)]))),
    !kind &&
      counts.texts > 0 &&
      h("p.notice", "It has no graphs, so the labels below are the parser's guesses."),
    h(
      "div.columns",
      labels(scope, matching),
      labels !== attachments && panel("WordNet", null, synsetTree(scope, open, matching)),
      splits.length > 0 && panel("Splits", null, countBars(splits.map(splitRow))),
      panel(
        "Load report",
        null,
        dataset.report.length
          ? table(report, dataset.report)
          : empty("It was not loaded from files"),
      ),
    ),
  ];
}

function chart(title, rows) {
  const drawn = async () => ((await rows).length ? countBars(await rows) : empty("It has none"));
  return panel(title, null, later(drawn));
}

function scenes(scope, matching) {
  const labels = ask(
    `query ($dataset: String, $split: String) {
      commonestLabels(dataset: $dataset, split: $split, first: ${SHOWN}) {
        ${["objects", "predicates", "attributes"].map((part) => `${part} { label: name count pattern }`)}
      }
    }`,
    { dataset: scope.dataset, split: scope.split },
  ).then(({ commonestLabels }) => commonestLabels);
  const synsets = ask(
    `query ($scope: SearchFilter) {
      synsets(inUse: true, pos: "n", filter: $scope, first: ${SHOWN}) {
        nodes { label: id title: gloss count }
      }
    }`,
    { scope },
  ).then(({ synsets }) => synsets.nodes.map((row) => ({ ...row, pattern: `( ~${row.label} )` })));
  const linked = (rows) => rows.map(({ pattern, ...row }) => ({ ...row, href: matching(pattern) }));
  return [
    ["objects", "predicates", "attributes"].map((part) =>
      chart(
        `Commonest ${part}`,
        labels.then((lists) => linked(lists[part])),
      ),
    ),
    chart("Commonest synsets", synsets.then(linked)),
  ];
}

function flows(scope, matching) {
  const { dataset, split } = scope;
  const answer = ask(
    `query ($dataset: String, $split: String) {
      flowFrequencies(source: $dataset, split: $split, first: ${SHOWN}) {
        tags { label count } arcs { label count } pairs { action ingredient count }
      }
    }`,
    { dataset, split },
  ).then(({ flowFrequencies }) => flowFrequencies);
  // An ingredient also reaches an action inside a mixture, which only the pattern counts.
  async function flowing({ pairs }) {
    const bars = pairs.map(async ({ action, ingredient }) => {
      const pattern = `( ~${JSON.stringify(ingredient)} , @into , ~${JSON.stringify(action)} )`;
      const { match } = await ask(MATCHES, { pattern, scope });
      return { label: `${action} ${ingredient}`, count: match.totalCount, href: matching(pattern) };
    });
    return (await Promise.all(bars)).sort((a, b) => b.count - a.count);
  }
  return [
    chart("Common actions on ingredients", answer.then(flowing)),
    chart(
      "Tags",
      answer.then(({ tags }) => tags),
    ),
    chart(
      "Arcs",
      answer.then(({ arcs }) => arcs.slice(0, SHOWN)),
    ),
  ];
}

function attachments({ dataset, split }) {
  const query = `query ($filter: AttachmentFilter) { attachmentTable(filter: $filter) { label: preposition count } }`;
  return chart(
    "Commonest prepositions",
    ask(query, { filter: { dataset, split } }).then(({ attachmentTable }) =>
      attachmentTable.filter(({ label }) => label).slice(0, SHOWN),
    ),
  );
}
