// One run: its figures, charts of where it goes wrong, and the examples behind each bar.

import { ask } from "../../core/api.js";
import { button, h, heading, panel } from "../../core/dom.js";
import { counted, figureName, percent } from "../../core/format.js";
import { go, href, remember } from "../../core/route.js";
import { session } from "../../core/session.js";
import { fill, later } from "../../core/states.js";
import { signature, stats } from "../../parts/charts.js";
import { breakdownPanel } from "./breakdown.js";
import { examplesPanel } from "./examples.js";
import { range, scoreOf, settingsControls } from "./scores.js";

const FIGURES_FIRST = ["f1", "precision", "recall"];

export function render(params) {
  const { name = " " } = params;
  const outcome = h("div");
  const remove = () =>
    confirm(`Delete the run ${name} and its graphs?`) &&
    fill(outcome, async () => {
      await ask("mutation ($name: String!) { deleteRun(name: $name) }", { name });
      go(href("evaluate"));
    });
  return [
    heading(
      name,
      h("a", { href: href("evaluate") }, "All runs"),
      later(() => settingsControls(params), "div.tools"),
      session.access === "write" && button("Delete", remove),
    ),
    outcome,
    later(() => analysis(name, params), "div.stack"),
  ];
}

async function analysis(name, params) {
  const [score, { run, graphs }] = await Promise.all([
    scoreOf(name, params, "signature itemCount notes figures { name value interval { low high } }"),
    ask(
      `query ($name: String!) { run(name: $name) { dataset } graphs(filter: {run: $name}, first: 1) { nodes { kind } } }`,
      { name },
    ),
  ]);
  const scope = { name, params, kind: graphs.nodes[0]?.kind, gold: params.gold || run.dataset };
  const examples = h("div");
  const show = (pick) => fill(examples, () => examplesPanel(scope, pick));
  const choose = async (pick) => {
    remember({ pick: pick && new URLSearchParams(pick) });
    await show(pick);
    examples.firstChild.scrollIntoView({ block: "nearest" });
  };
  const picked = params.pick && Object.fromEntries(new URLSearchParams(params.pick));
  show(picked);

  const stat = (figure) => [figureName(figure.name), percent(figure.value), range(figure.interval)];
  const detailed = ({ name }) =>
    /_(precision|recall)$/.test(name) || name === `${params.average ?? "macro"}_f1`;
  const rank = ({ name }) => FIGURES_FIRST.indexOf(name) + 1 || Infinity;
  const main = score.figures
    .filter((figure) => !detailed(figure))
    .sort((a, b) => rank(a) - rank(b) || 0);
  return [
    panel(
      counted(score.itemCount, "item"),
      signature(score.signature),
      stats(main.map(stat)),
      score.figures.some(detailed) &&
        h("details", h("summary", "More figures"), stats(score.figures.filter(detailed).map(stat))),
      score.notes.map((note) => h("p.notice", note)),
    ),
    h("div.beside.even", breakdownPanel(scope, picked, choose), examples),
  ];
}
