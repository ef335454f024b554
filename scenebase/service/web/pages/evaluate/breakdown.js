// A run's F1 by label, frequency or length, and its commonest confusions, as bars to choose from.

import { button, h, panel, tabs } from "../../core/dom.js";
import { csvButton } from "../../core/files.js";
import { number, percent } from "../../core/format.js";
import { remember } from "../../core/route.js";
import { empty, fill } from "../../core/states.js";
import { bars, countBars } from "../../parts/charts.js";
import { PAGE_INFO } from "../../parts/pager.js";
import { scoreOf } from "./scores.js";

const SHOWN = 25;
const ALWAYS = { frequency: "Frequency", length: "Length", confusions: "Confusions" };
const CHARTS = {
  scene: {
    predicate: "Predicate",
    object: "Object",
    attribute: "Attribute",
    synset: "Synset",
    ...ALWAYS,
  },
  syntax: { preposition: "Preposition", ...ALWAYS },
  flow: { predicate: "Arc", attribute: "Tag", ...ALWAYS },
};
const CAPTIONS = {
  frequency: "uses of the label in the gold",
  length: "words in the text",
  confusions: "gold → predicted",
};

/** `choose` is given the bar's row, as the arguments that select its examples. */
export function breakdownPanel({ name, params, kind }, picked, choose) {
  const charts = CHARTS[kind] ?? CHARTS.scene;
  let by = Object.hasOwn(charts, params.by) ? params.by : Object.keys(charts)[0];
  const chart = h("div");

  async function rows(most) {
    const list =
      by === "confusions"
        ? "confusions(first: $first, after: $after) { nodes { part gold predicted count }"
        : `breakdown(by: "${by}", first: $first, after: $after) { nodes { label gold predicted found right precision recall f1 }`;
    const found = [];
    for (let page = { hasNextPage: true }; page.hasNextPage && found.length < most;) {
      const variables = { first: Math.min(most, 1000), after: page.endCursor };
      const { list: answer } = await scoreOf(
        name,
        params,
        `list: ${list} ${PAGE_INFO} }`,
        "$first: Int! $after: String",
        variables,
      );
      found.push(...answer.nodes);
      page = answer.pageInfo;
    }
    return found;
  }

  function action(pick) {
    const onclick = ({ currentTarget }) => {
      const again = currentTarget.ariaCurrent;
      for (const bar of chart.querySelectorAll(".bar"))
        bar.ariaCurrent = bar === currentTarget && !again ? "true" : null;
      choose((picked = again ? null : pick));
    };
    return { onclick, current: JSON.stringify(pick) === JSON.stringify(picked) };
  }

  const labelBar = ({ label, f1, gold }) => ({
    label,
    share: f1,
    figures: [percent(f1), number(gold)],
    ...action({ by, label }),
  });
  const confusionBar = ({ count, ...pick }) => ({
    label: `${pick.gold} → ${pick.predicted}`,
    title: pick.part,
    count,
    ...action(pick),
  });

  const draw = (most = SHOWN) =>
    fill(chart, async () => {
      const found = await rows(most + 1);
      if (!found.length) return empty("Nothing to chart here");
      const [shown, confusions] = [found.slice(0, most), by === "confusions"];
      const headers = confusions ? ["items"] : ["F1", "gold"];
      return [
        h(
          "div.bar.header",
          h("span.label", CAPTIONS[by] ?? "commonest first"),
          headers.map((each) => h("span.numeric", each)),
        ),
        confusions ? countBars(shown.map(confusionBar)) : bars(shown.map(labelBar)),
        found.length > most && button("Show more", () => draw(4 * most), { class: "link" }),
      ];
    });

  draw();
  const switchTo = (chosen) => {
    remember({ by: (by = chosen) });
    draw();
  };
  return panel(
    "Where it goes wrong",
    csvButton(`${name}-breakdown`, () => rows(Infinity)),
    tabs("Chart by", Object.entries(charts), by, switchTo),
    chart,
  );
}
