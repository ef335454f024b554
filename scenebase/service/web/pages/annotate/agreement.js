// Two annotators compared: their boxes and states over a dataset, and one document in full.

import { ApiError, ask } from "../../core/api.js";
import { field, h, heading, panel, select } from "../../core/dom.js";
import { counted, number, percent } from "../../core/format.js";
import { changed, go, href } from "../../core/route.js";
import { empty, later } from "../../core/states.js";
import { stats } from "../../parts/charts.js";
import { drawing, svgOf } from "../../parts/drawing.js";
import { nameOf } from "../../parts/fields.js";
import { joined, photo, picturesFor } from "../../parts/photo.js";
import { openDocument, openGraphs } from "../../parts/sources.js";
import { numbers, table } from "../../parts/table.js";

const FIGURES = "nodeIou boxIou eventAgreement boxPairs";
const AGREEMENT = `query ($dataset: String, $annotators: [String!]) {
  agreement(dataset: $dataset, annotators: $annotators) {
    documents sharedNodes linkedNodes ${FIGURES} confusion { first second count }
    byDocument(first: 50) { document ${FIGURES} }
  }
}`;

export async function render(params) {
  const datasets = (await ask("{ datasets(first: 1000) { nodes { name } } }")).datasets.nodes.map(
    ({ name }) => name,
  );
  const [dataset, names] = await annotated(params.dataset ? [params.dataset] : datasets);
  const first = params.first ?? names.find((name) => name !== params.second);
  const second = params.second ?? names.find((name) => name !== first);
  const onchange = ({ target }) =>
    go(
      target.name === "dataset"
        ? href("agreement", { dataset: target.value })
        : changed({ dataset, [target.name]: target.value }),
    );
  const choice = (label, name, options, value) =>
    options.length > 0 && field(label, select(options, { name, value, onchange }));
  return [
    heading(
      "Agreement",
      "Nodes are the same if their words are, or else their names.",
      choice("Dataset", "dataset", datasets, dataset),
      choice("First", "first", names, first),
      choice("Second", "second", names, second),
    ),
    first && second
      ? later(() => comparison(dataset, [first, second], params.document), "div.stack")
      : empty(
          "Agreement needs two annotators",
          h("a", { href: href("annotate") }, "Annotate a document"),
          " under two names.",
        ),
  ];
}

/** The first of these datasets that has two annotators, and their names. */
async function annotated(datasets) {
  for (const dataset of datasets.toSorted(
    (a, b) => (b === "annotations") - (a === "annotations"),
  )) {
    const { annotators } = await ask(
      "query ($dataset: String!) { annotators(dataset: $dataset) { name } }",
      { dataset },
    );
    if (annotators.length > 1) return [dataset, annotators.map(({ name }) => name)];
  }
  return [datasets[0], []];
}

async function comparison(dataset, annotators, key) {
  let agreement;
  try {
    ({ agreement } = await ask(AGREEMENT, { dataset, annotators }));
  } catch (error) {
    // Graphs without boxes can still be laid over each other.
    if (!key || !(error instanceof ApiError)) throw error;
    return [h("p.notice", error.message), later(() => sideBySide(dataset, annotators, key))];
  }
  const shown = key ?? agreement.byDocument[0].document;
  const link = ({ document }) =>
    h(
      "a",
      { href: changed({ dataset, document }), "aria-current": document === shown && "true" },
      document,
    );
  const columns = [
    { name: "document", value: (row) => row.document, cell: link },
    numbers("linked nodes", (row) => row.nodeIou, percent),
    numbers("boxes", (row) => row.boxIou, percent),
    numbers("states", (row) => row.eventAgreement, percent),
  ];
  return [
    h(
      "div.panel",
      stats([
        [
          "IoU of linked nodes",
          percent(agreement.nodeIou),
          `${number(agreement.sharedNodes)} of ${number(agreement.linkedNodes)} linked by both`,
        ],
        ["Mean IoU of boxes", percent(agreement.boxIou), counted(agreement.boxPairs, "pair")],
        ["Same state", percent(agreement.eventAgreement)],
        ["Documents", number(agreement.documents)],
      ]),
    ),
    h(
      "div.beside",
      h(
        "div.stack",
        panel("States", null, confusionMatrix(agreement.confusion, annotators)),
        panel("Least agreement first", null, table(columns, agreement.byDocument)),
      ),
      later(() => sideBySide(dataset, annotators, shown)),
    ),
  ];
}

function confusionMatrix(counts, [first, second]) {
  if (!counts.some(({ count }) => count)) return h("p.muted", "No pair of boxes has states.");
  const states = [...new Set(counts.flatMap((each) => [each.first, each.second]))];
  const count = (row, column) =>
    counts.find((each) => each.first === row && each.second === column)?.count ?? 0;
  const column = (name) => ({
    name,
    numeric: true,
    cell: (row) => h(row === name ? "strong" : "span", number(count(row, name))),
  });
  return table(
    [{ name: `${first} ↓ ${second} →`, cell: (row) => row }, ...states.map(column)],
    states,
  );
}

async function sideBySide(dataset, annotators, key) {
  const document = await openDocument(key);
  const by = (name) =>
    document.graphs.filter(({ source, author }) => source === dataset && author === name);
  const pair = by(annotators[0])
    .map((ours) => [
      ours,
      by(annotators[1]).find(({ kind, about }) => kind === ours.kind && about === ours.about),
    ])
    .find(([, theirs]) => theirs);
  if (!pair) return h("div.panel", empty(`They have not both annotated ${key}`));
  const [gold, other] = pair.map((graph) => graph.key);
  const [graphs, svg] = await Promise.all([openGraphs([gold, other]), svgOf({ key: other, gold })]);
  const boxes = graphs.flatMap(({ nodes }, side) =>
    joined(
      nodes.flatMap((node) =>
        node.boxes.map((box) => ({ ...box, label: nameOf(node), look: side ? "second" : "first" })),
      ),
    ),
  );
  const on = (picture) => boxes.filter((box) => box.picture === picture.id);
  const pictures = picturesFor(document.pictures, boxes).filter((picture) => on(picture).length);
  return panel(
    h("a", { href: href("document", { key, graph: other, gold }) }, key),
    h("p.legend", h("span.swatch.first", annotators[0]), h("span.swatch.second", annotators[1])),
    h(
      "div.gallery",
      pictures.map((picture) => photo(picture, on(picture), key)),
    ),
    drawing(
      svg,
      key,
      h(
        "p.legend",
        h("span.tuple.missed", `only ${annotators[0]}`),
        h("span.tuple.invented", `only ${annotators[1]}`),
      ),
    ),
  );
}
