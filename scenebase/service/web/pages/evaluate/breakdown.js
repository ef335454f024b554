// A run's F1 by label, frequency or length, what it invents and what it confuses, as bars.

import { button, h, panel } from "../../core/dom.js";
import { csvButton } from "../../core/files.js";
import { number, percent } from "../../core/format.js";
import { empty, fill } from "../../core/states.js";
import { bars, countBars } from "../../parts/charts.js";
import { dimensionsOf, readRows, rowChoices } from "./rows.js";
import { aboutColumns, nameParts, profileOf } from "./scores.js";

const ORDERS = { count: "Commonest first", f1: "Lowest F1 first", errors: "Most errors first" };
const ROW = "label gold predicted found right invented errors precision recall f1";
const CAPTIONS = {
  frequency: "uses of the label in the gold",
  length: "words in the text",
  confusions: "gold → predicted",
  invented: "things most often invented",
};

function chartsOf({ kind, score }) {
  const [invented, confusions] = [{ invented: "Invented" }, { confusions: "Confusions" }];
  // CHAIR has no gold attributes or relations, so there is no F1 of those to chart.
  if (profileOf(score) === "chair") return { ...invented, object: "Object", ...confusions };
  return { ...dimensionsOf(kind), ...(kind === "scene" && invented), ...confusions };
}

/** `choose` is given the bar's row, as the arguments that select its examples. */
export function breakdownPanel(scope, picked, choose) {
  const { name, params, score } = scope;
  const chart = h("div");
  const { view, tabs, order, more } = rowChoices(params, chartsOf(scope), ORDERS, draw);
  const isCount = (by) => by === "confusions" || by === "invented";

  const rows = ({ by, sort }, most) =>
    by === "confusions"
      ? readRows(name, params, by, "part gold predicted count", most)
      : readRows(name, params, "breakdown", ROW, most, { by, order: isCount(by) ? "count" : sort });

  function action(pick) {
    const onclick = ({ currentTarget }) => {
      const again = currentTarget.ariaCurrent;
      for (const bar of chart.querySelectorAll(".bar"))
        bar.ariaCurrent = bar === currentTarget && !again ? "true" : null;
      choose((picked = again ? null : pick));
    };
    return { onclick, current: JSON.stringify(pick) === JSON.stringify(picked) };
  }

  function drawn(by, found) {
    if (by === "confusions") {
      const bar = ({ count, ...pick }) => ({
        label: `${pick.gold} → ${pick.predicted}`,
        title: pick.part,
        count,
        ...action(pick),
      });
      return [["items"], countBars(found.map(bar))];
    }
    if (by === "invented") {
      const bar = ({ label, invented, predicted }) => ({
        label,
        share: invented / found[0].invented,
        figures: [number(invented), number(predicted)],
        ...action({ by, label }),
      });
      return [["invented", "named"], bars(found.map(bar))];
    }
    const bar = ({ label, f1, errors, gold }) => ({
      label,
      share: f1,
      figures: [percent(f1), number(errors), number(gold)],
      ...action({ by, label }),
    });
    return [["F1", "errors", "gold"], bars(found.map(bar))];
  }

  function draw() {
    const { by, rows: most } = view;
    order.hidden = isCount(by);
    fill(chart, async () => {
      const found = await rows(view, most + 1);
      if (!found.length) return empty("Nothing to chart here");
      const [headers, drawing] = drawn(by, found.slice(0, most));
      return [
        h(
          "div.bar.header",
          h("span.label", CAPTIONS[by] ?? by),
          headers.map((each) => h("span.numeric", each)),
        ),
        drawing,
        found.length > most && button("Show more", more, { class: "link" }),
      ];
    });
  }

  draw();
  const exported = async ({ by, sort } = view) => ({
    name: [name, ...nameParts(score), "by", by, !isCount(by) && sort !== "count" && sort],
    rows: (await rows({ by, sort }, Infinity)).map((row) => ({
      run: name,
      ...row,
      ...aboutColumns(score),
    })),
  });
  return panel("Where it goes wrong", csvButton(exported), h("div.choices", tabs, order), chart);
}
