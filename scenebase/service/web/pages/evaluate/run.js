// One run: its figures, charts of where it goes wrong, and the examples behind each bar.

import { ask } from "../../core/api.js";
import { button, h, heading, panel, put } from "../../core/dom.js";
import { csvButton } from "../../core/files.js";
import { counted, figureName, percent } from "../../core/format.js";
import { go, href, remember } from "../../core/route.js";
import { session } from "../../core/session.js";
import { fill, later } from "../../core/states.js";
import { signature, stats } from "../../parts/charts.js";
import { breakdownPanel } from "./breakdown.js";
import { examplesPanel } from "./examples.js";
import { ABOUT, FIGURES, aboutColumns, leadingOf, nameParts, profileOf, range } from "./scores.js";
import { scoreOf, settingsControls, settingsOf } from "./scores.js";

export function render(params) {
  const { name = " " } = params;
  const [outcome, status] = [h("div"), h("p.muted", { role: "status" })];
  const remove = () =>
    confirm(`Delete the run ${name} and its graphs?`) &&
    fill(outcome, async () => {
      await ask("mutation ($name: String!) { deleteRun(name: $name) }", { name });
      go(href("evaluate", settingsOf(params)));
    });
  return [
    heading(
      name,
      h("a", { href: href("evaluate", settingsOf(params)) }, "All runs"),
      later(() => settingsControls(params), "div.tools"),
      session.access === "write" && button("Delete", remove),
    ),
    outcome,
    status,
    later(() => analysis(name, params, status).finally(() => put(status)), "div.stack"),
  ];
}

async function analysis(name, params, status) {
  const [score, { graphs }] = await Promise.all([
    scoreOf(name, params, `${ABOUT} ${FIGURES}`, { onwait: (progress) => put(status, progress) }),
    ask("query ($name: String) { graphs(filter: {run: $name}, first: 1) { nodes { kind } } }", {
      name,
    }),
  ]);
  const scope = { name, params, score, kind: graphs.nodes[0]?.kind };
  const examples = h("div");
  const show = (pick) => fill(examples, () => examplesPanel(scope, pick));
  const choose = async (pick) => {
    remember({ pick: pick && new URLSearchParams(pick), examples: null });
    await show(pick);
    examples.firstChild.scrollIntoView({ block: "nearest" });
  };
  const picked = params.pick && Object.fromEntries(new URLSearchParams(params.pick));
  show(picked);

  const stat = (figure) => [figureName(figure.name), percent(figure.value), range(figure.interval)];
  const leading = leadingOf(score);
  const detailed = ({ name }) =>
    !leading.includes(name) &&
    (profileOf(score) === "chair" ||
      /_(precision|recall)$/.test(name) ||
      name === `${params.average ?? "macro"}_f1`);
  const rank = ({ name }) => leading.indexOf(name) + 1 || Infinity;
  const ranked = score.figures.toSorted((a, b) => rank(a) - rank(b) || 0);
  const main = ranked.filter((figure) => !detailed(figure));
  const record = ({ name: figure, value, interval }) => ({
    run: name,
    figure,
    value,
    ...interval,
    ...aboutColumns(score),
  });
  const within = score.split ? ` of the split ${score.split}` : "";
  return [
    panel(
      `${counted(score.itemCount, "item")}${within}, against ${score.gold}`,
      csvButton(() => ({ name: [name, ...nameParts(score)], rows: ranked.map(record) })),
      stats(main.map(stat)),
      score.figures.some(detailed) &&
        h("details", h("summary", "More figures"), stats(score.figures.filter(detailed).map(stat))),
      score.notes.map((note) => h("p.notice", note)),
      signature(score.signature),
    ),
    h("div.beside.even", breakdownPanel(scope, picked, choose), examples),
  ];
}
