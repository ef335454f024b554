// Two annotators compared: their boxes and states over a dataset, and one document in full.

import { ask } from "../../core/api.js";
import { field, h, heading, panel, select } from "../../core/dom.js";
import { counted, number, percent } from "../../core/format.js";
import { changed, go, href } from "../../core/route.js";
import { empty, later } from "../../core/states.js";
import { stats } from "../../parts/charts.js";
import { drawing, svgOf } from "../../parts/drawing.js";
import { nameOf } from "../../parts/fields.js";
import { joined, photo, picturesFor } from "../../parts/photo.js";
import { ANNOTATIONS, openDocument, openGraphs } from "../../parts/sources.js";
import { numbers, table } from "../../parts/table.js";

const FIGURES = "nodeIou boxIou eventAgreement boxPairs governorAgreement prepositions";
const AGREEMENT = `query ($dataset: String, $annotators: [String!]) {
  agreement(dataset: $dataset, annotators: $annotators) {
    documents sharedNodes linkedNodes ${FIGURES} confusion { first second count }
    byDocument(first: 50) { document ${FIGURES} }
  }
}`;

const PAIRS = `query ($document: String) {
  annotatorPairs(document: $document, first: 1000) { dataset annotators }
}`;

/** `with` is an annotator who should be one of the two, if the address names no pair. */
export async function render(params) {
  const { annotatorPairs: all } = await ask(PAIRS, { document: params.document });
  const wanted = [params.first, params.second, params.with].filter(Boolean);
  const fit = ({ dataset, annotators }) =>
    4 * (dataset === params.dataset) +
    2 * annotators.filter((name) => wanted.includes(name)).length +
    (dataset === ANNOTATIONS);
  const possible = all.filter(({ dataset }) => dataset === (params.dataset ?? dataset));
  const [best] = possible.toSorted((a, b) => fit(b) - fit(a));
  const dataset = best?.dataset ?? params.dataset;
  const pairs = all.filter((pair) => pair.dataset === dataset).map((pair) => pair.annotators);
  const other = (pair, name) => pair.find((each) => each !== name);
  const partners = (name) => pairs.filter((pair) => pair.includes(name)).map((p) => other(p, name));
  const leading = params.first ?? params.with ?? (best && other(best.annotators, params.second));
  const first = best?.annotators.includes(leading) ? leading : best?.annotators[0];
  const second = best && other(best.annotators, first);

  const choice = (label, name, options, value, address) => {
    const onchange = ({ target }) => go(changed({ with: null, ...address(target.value) }));
    const distinct = [...new Set(options)].filter(Boolean).sort();
    return distinct.length > 0 && field(label, select(distinct, { name, value, onchange }));
  };
  const datasets = [dataset, ...all.map((pair) => pair.dataset)];
  const keptOr = (name) => (partners(name).includes(second) ? second : null);
  return [
    heading(
      "Agreement",
      "Nodes are the same if their words are or, in a scene, their names.",
      choice("Dataset", "dataset", datasets, dataset, (dataset) => ({
        dataset,
        first: null,
        second: null,
      })),
      choice("First", "first", pairs.flat(), first, (name) => ({
        dataset,
        first: name,
        second: keptOr(name),
      })),
      choice("Second", "second", partners(first), second, (second) => ({ dataset, first, second })),
    ),
    best
      ? later(
          () => comparison(dataset, [first, second], params.shown ?? params.document),
          "div.stack",
        )
      : empty(
          `Agreement needs two annotators of ${params.document ?? "one document"}`,
          h("a", { href: href("annotate", { document: params.document }) }, "Annotate it"),
          " under two names.",
        ),
  ];
}

async function comparison(dataset, annotators, key) {
  const { agreement } = await ask(AGREEMENT, { dataset, annotators });
  const [first, second] = annotators;
  const shown = key ?? agreement.byDocument[0].document;
  const link = ({ document }) =>
    h(
      "a",
      {
        href: changed({ dataset, first, second, with: null, document: null, shown: document }),
        "aria-current": document === shown && "true",
      },
      document,
    );
  const columns = [
    { name: "document", value: (row) => row.document, cell: link },
    numbers("linked nodes", (row) => row.nodeIou, percent),
    numbers("boxes", (row) => row.boxIou, percent),
    numbers("states", (row) => row.eventAgreement, percent),
    agreement.prepositions > 0 && numbers("governors", (row) => row.governorAgreement, percent),
  ].filter(Boolean);
  const governors = [
    "Same governor",
    percent(agreement.governorAgreement),
    counted(agreement.prepositions, "preposition"),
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
        ...(agreement.prepositions ? [governors] : []),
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
  const [ours, theirs] = annotators.map((name) => {
    const own = document.graphs.filter(
      ({ source, author }) => source === dataset && author === name,
    );
    // An annotation of the present words is listed before one of earlier words.
    return [...Map.groupBy(own, ({ kind, about }) => `${kind} ${about}`).values()].map(([g]) => g);
  });
  if (!ours.length || !theirs.length)
    return h("div.panel", empty(`They have not both annotated ${key}`));
  // Graphs of the same text are laid over each other. One of a caption may go over the image's.
  const pairs = ours.flatMap((gold) =>
    theirs.filter(({ kind }) => kind === gold.kind).map((other) => [gold, other]),
  );
  const alike = pairs.filter(([gold, other]) => gold.about === other.about);
  const drawn = alike.length ? alike : pairs.filter(([{ kind }]) => kind === "scene").slice(0, 1);
  const overlay = async ([gold, other]) =>
    drawing(
      await svgOf({ key: other.key, gold: gold.key }),
      key,
      gold.kind !== "syntax" &&
        h(
          "p.legend",
          h("span.tuple.missed", `only ${annotators[0]}`),
          h("span.tuple.invented", `only ${annotators[1]}`),
        ),
    );
  const [graphs, ...overlays] = await Promise.all([
    openGraphs([...ours, ...theirs].map((graph) => graph.key)),
    ...drawn.map(overlay),
  ]);
  const boxes = [graphs.slice(0, ours.length), graphs.slice(ours.length)].flatMap((own, side) =>
    joined(
      own
        .flatMap(({ nodes }) => nodes)
        .flatMap((node) =>
          node.boxes.map((box) => ({
            ...box,
            label: nameOf(node),
            look: side ? "second" : "first",
          })),
        ),
    ),
  );
  const on = (picture) => boxes.filter((box) => box.picture === picture.id);
  const pictures = picturesFor(document.pictures, boxes).filter((picture) => on(picture).length);
  const [gold, other] = drawn[0] ?? [];
  return panel(
    h("a", { href: href("document", { key, graph: other?.key, gold: gold?.key }) }, key),
    pictures.length > 0 &&
      h("p.legend", h("span.swatch.first", annotators[0]), h("span.swatch.second", annotators[1])),
    h(
      "div.gallery",
      pictures.map((picture) => photo(picture, on(picture), key)),
    ),
    overlays,
  );
}
