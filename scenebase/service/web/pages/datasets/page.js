// One dataset: counts, splits, commonest labels, WordNet's tree and the load report.

import { ApiError, ask } from "../../core/api.js";
import { h, heading, panel } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { href } from "../../core/route.js";
import { empty, later } from "../../core/states.js";
import { countBars, stats } from "../../parts/charts.js";
import { numbers, table } from "../../parts/table.js";
import { synsetTree } from "./tree.js";

const SHOWN = 15;

export async function render({ name = " ", open }) {
  const { dataset, documents, runs, graphs } = await ask(
    `query ($name: String!) {
      dataset(name: $name) { counts { texts graphs nodes edges splits { name count } } report { name count } }
      documents(filter: {dataset: $name}) { totalCount }
      graphs(filter: {dataset: $name}, first: 1) { nodes { kind } }
      runs(dataset: $name, first: 1000) { nodes { name } }
    }`,
    { name },
  );
  if (!dataset) throw new ApiError(`There is no dataset named “${name}”.`);
  const { splits, ...counts } = dataset.counts;
  const matching = (q) => href("search", { mode: "pattern", q, dataset: name });
  const runLinks = runs.nodes.map((run, at) => [
    at ? ", " : "Runs: ",
    h("a", { href: href("run", run) }, run.name),
  ]);
  const held = Object.entries({ documents: documents.totalCount, ...counts });
  const splitRow = (split) => ({
    label: split.name,
    count: split.count,
    href: href("search", { dataset: name, split: split.name }),
  });
  const report = [
    { name: "in the latest load", cell: (row) => row.name },
    numbers("count", (row) => row.count, number),
  ];
  const labels = { syntax: attachments, flow: flows }[graphs.nodes[0]?.kind] ?? scenes;
  return [
    heading(
      name,
      runLinks.length > 0 && runLinks,
      h("a.button", { href: href("search", { dataset: name }) }, "Browse"),
    ),
    h("div.panel", stats(held.map(([what, count]) => [what, number(count)]))),
    h(
      "div.columns",
      labels(name, matching),
      labels !== attachments && panel("WordNet", null, synsetTree(name, open, matching)),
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

function scenes(dataset, matching) {
  const answer = ask(
    `query ($dataset: String) {
      synsets(inUse: true, pos: "n", filter: {dataset: $dataset}, first: ${SHOWN}) {
        nodes { name: id title: gloss count }
      }
      labels: commonestLabels(dataset: $dataset, first: ${SHOWN}) {
        objects { name count } predicates { name count } attributes { name count }
      }
    }`,
    { dataset },
  ).then(({ synsets, labels }) => ({ ...labels, synsets: synsets.nodes }));
  const patterns = {
    objects: (name) => `( ${name} )`,
    predicates: (name) => `( ?x , ${name} , ?y )`,
    attributes: (name) => `( ?x , is , ${name} )`,
    synsets: (name) => `( ${name} )`,
  };
  return Object.entries(patterns).map(([part, pattern]) => {
    const bar = ({ name, ...row }) => ({ ...row, label: name, href: matching(pattern(name)) });
    return chart(
      `Commonest ${part}`,
      answer.then((lists) => lists[part].map(bar)),
    );
  });
}

function flows(source, matching) {
  const answer = ask(
    `query ($source: String) {
      flowFrequencies(source: $source, first: ${SHOWN}) {
        tags { label count } arcs { label count } pairs { action ingredient count }
      }
    }`,
    { source },
  ).then(({ flowFrequencies }) => flowFrequencies);
  const pair = ({ action, ingredient, count }) => ({
    label: `${action} ${ingredient}`,
    count,
    href: matching(`( ~${ingredient} , @into , ~${action} )`),
  });
  return [
    chart(
      "Commonest actions on ingredients",
      answer.then(({ pairs }) => pairs.map(pair)),
    ),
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

function attachments(dataset) {
  const query = `query ($dataset: String) { attachmentTable(filter: {dataset: $dataset}) { label: preposition count } }`;
  return chart(
    "Commonest prepositions",
    ask(query, { dataset }).then(({ attachmentTable }) =>
      attachmentTable.filter(({ label }) => label).slice(0, SHOWN),
    ),
  );
}
