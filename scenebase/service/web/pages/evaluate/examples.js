// A run's items, worst first: the text with its invented words, the photo, and the two graphs.

import { button, h, panel } from "../../core/dom.js";
import { counted, percent } from "../../core/format.js";
import { currentRoute, href, remember } from "../../core/route.js";
import { later } from "../../core/states.js";
import { drawing, legend, overlayOf, svgOf } from "../../parts/drawing.js";
import { BOX, PICTURES } from "../../parts/fields.js";
import { PAGE_INFO } from "../../parts/pager.js";
import { photo } from "../../parts/photo.js";
import { judgedTuples } from "../../parts/tuples.js";
import { inventedWords } from "./inventions.js";
import { profileOf, scoreOf } from "./scores.js";

const STEP = 5;
const MOST_RESTORED = 100;
const ITEMS = `items(by: $by, label: $label, confusion: $confusion, worstFirst: true,
  first: $first, after: $after) {
  totalCount ${PAGE_INFO}
  nodes {
    id text f1 missing matched missed invented inventions { fact spans { start end } }
    document { ${PICTURES(400)} graphs(source: $run, kind: $kind) { key text { ref } } }
    goldDocument {
      key ${PICTURES(400)}
      graphs(source: $source, kind: $kind) {
        key text { ref } nodes @include(if: $boxed) { name boxes { ${BOX} } }
      }
    }
  }
}`;
const DECLARED = `$by: String $label: String $confusion: ConfusionInput $first: Int! $after: String
  $source: String $kind: String $boxed: Boolean!`;

/** `pick` is a chart's `by` and `label`, or a confusion, or nothing for all items. */
export async function examplesPanel(scope, pick) {
  const { name, params, kind, score } = scope;
  const which = pick?.part ? { confusion: pick } : { by: pick?.by, label: pick?.label };
  const boxed = profileOf(score) === "chair";
  let shown = 0;
  async function page(first, after) {
    const variables = { ...which, first, after, source: score.gold, kind, boxed };
    const { items } = await scoreOf(name, params, ITEMS, { declared: DECLARED, variables });
    shown += items.nodes.length;
    return items;
  }
  const listed = ({ nodes, pageInfo }) => {
    const more = ({ target }) => {
      remember({ examples: shown + STEP });
      target.replaceWith(later(async () => listed(await page(STEP, pageInfo.endCursor))));
    };
    return [
      nodes.map((item) => later(() => example(scope, item, boxed), "article.example")),
      pageInfo.hasNextPage && button("Show more", more),
    ];
  };
  const wanted = Number.parseInt(currentRoute().params.examples) || 0;
  const first = await page(Math.min(Math.max(wanted, STEP), MOST_RESTORED));
  return panel(
    `${counted(first.totalCount, "item")}${pick ? described(pick) : ""}, worst first`,
    !boxed && legend(kind),
    listed(first),
  );
}

function described({ part, predicted, gold, by, label }) {
  if (part) return ` with “${predicted}” for “${gold}”`;
  return by === "invented" ? ` with “${label}” invented` : ` with the ${by} “${label}”`;
}

async function example({ kind }, item, boxed) {
  const [key, ref] = item.id.split(/#(.*)/s);
  const [own, gold] = [item.document, item.goldDocument];
  const of = (document, wanted) => document?.graphs.find(({ text }) => text?.ref === wanted);
  const ours = of(own, ref)?.key;
  const whole = of(gold, undefined);
  const theirs = gold?.key === key ? (of(gold, ref) ?? whole)?.key : undefined;
  const link = h("a", { href: href("document", { key, graph: ours, gold: ours && theirs }) }, key);
  const picture = [own, gold].flatMap((each) => each?.pictures ?? []).find(({ src }) => src);
  const boxes = (whole?.nodes ?? []).flatMap(({ name, boxes }) =>
    boxes.map((box) => ({ ...box, label: name })),
  );
  const things = item.invented.filter((fact) => fact.length === 1).length;
  const figure = boxed
    ? [h("strong", String(things)), h("span.muted", " invented")]
    : [h("span.muted", "F1 "), h("strong", percent(item.f1))];
  // Trees and flow graphs have many nodes of one name, which tuples would merge.
  const drawn = () =>
    kind !== "scene" && ours && theirs ? svgOf({ key: ours, gold: theirs }) : overlayOf(item);
  return [
    h(
      "header",
      kind === "scene" &&
        (picture || boxes.length > 0) &&
        photo(picture ?? gold.pictures[0], boxes, `The picture of ${key}`),
      h(
        "p.quote",
        item.text ? inventedWords(item) : key,
        item.missing && h("span.badge", "no prediction"),
      ),
      h("span.numeric", figure),
    ),
    boxed ? h("div.tools", link) : drawing(await drawn(), item.id, link),
    h("details", h("summary", "Tuples"), judgedTuples(item)),
  ];
}
