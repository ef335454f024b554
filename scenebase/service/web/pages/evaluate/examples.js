// A run's items, worst first, with gold and prediction in one drawing.

import { ask } from "../../core/api.js";
import { button, h, panel } from "../../core/dom.js";
import { counted, percent } from "../../core/format.js";
import { href } from "../../core/route.js";
import { later } from "../../core/states.js";
import { drawing, legend, overlayOf, svgOf } from "../../parts/drawing.js";
import { PAGE_INFO } from "../../parts/pager.js";
import { judgedTuples } from "../../parts/tuples.js";
import { scoreOf } from "./scores.js";

const ITEMS = `items(by: $by, label: $label, confusion: $confusion, worstFirst: true, first: 5, after: $after) {
  totalCount ${PAGE_INFO} nodes { id text f1 missing matched missed invented }
}`;
const DECLARED = "$by: String $label: String $confusion: ConfusionInput $after: String";
const GRAPHS = `query ($key: String!, $name: String, $gold: String, $kind: String) {
  document(key: $key) {
    ours: graphs(source: $name, kind: $kind) { key text { ref } }
    theirs: graphs(source: $gold, kind: $kind) { key text { ref } }
  }
}`;

/** `pick` is a chart's `by` and `label`, or a confusion, or nothing for all items. */
export async function examplesPanel(scope, pick) {
  const which = pick?.part ? { confusion: pick } : pick;
  const page = async (after) =>
    (await scoreOf(scope.name, scope.params, ITEMS, DECLARED, { ...which, after })).items;
  const listed = ({ nodes, pageInfo }) => {
    const more = ({ target }) =>
      target.replaceWith(later(async () => listed(await page(pageInfo.endCursor))));
    return [
      nodes.map((item) => later(() => example(scope, item), "article.example")),
      pageInfo.hasNextPage && button("Show more", more),
    ];
  };
  const first = await page();
  const of =
    pick &&
    (pick.part
      ? ` with “${pick.predicted}” for “${pick.gold}”`
      : ` with the ${pick.by} “${pick.label}”`);
  return panel(
    `${counted(first.totalCount, "item")}${of || ""}, worst first`,
    legend(scope.kind),
    listed(first),
  );
}

async function example({ name, gold, kind }, item) {
  const [key, ref] = item.id.split(/#(.*)/s);
  const [{ document }, overlay] = await Promise.all([
    ask(GRAPHS, { key, name, gold, kind }),
    kind === "scene" && overlayOf(item),
  ]);
  const [ours, theirs] = [document.ours, document.theirs].map(
    (graphs) => graphs.find(({ text }) => text?.ref === ref)?.key,
  );
  // Trees and flow graphs have many nodes of one name, which tuples would merge.
  const svg =
    overlay || (await (ours && theirs ? svgOf({ key: ours, gold: theirs }) : overlayOf(item)));
  return [
    h(
      "header",
      h("p.quote", item.text ?? key, item.missing && h("span.badge", "no prediction")),
      h("span.numeric", h("span.muted", "F1 "), h("strong", percent(item.f1))),
    ),
    drawing(
      svg,
      item.id,
      h("a", { href: href("document", { key, graph: ours, gold: ours && theirs }) }, key),
    ),
    h("details", h("summary", "Tuples"), judgedTuples(item)),
  ];
}
