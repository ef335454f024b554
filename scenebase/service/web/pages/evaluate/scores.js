// Asking for a run's score, under the settings that the address names.

import { ask } from "../../core/api.js";
import { field, select } from "../../core/dom.js";
import { percent } from "../../core/format.js";
import { changed, go } from "../../core/route.js";

export const HEADLINE = "precision recall f1 interval { low high } signature itemCount missing";

export const settingsOf = ({ profile, gold, average }) => ({ profile, gold, average });

export const range = ({ low, high }, format = percent) => `${format(low)} to ${format(high)}`;

/** `declared` declares any further `variables` that the selection uses. */
export async function scoreOf(run, params, selection, declared = "", variables = {}) {
  const query = `query ($run: String!, $profile: String, $gold: String, $average: String! = "macro" ${declared}) {
    score(run: $run, profile: $profile, gold: $gold, average: $average) { ${selection} }
  }`;
  return (await ask(query, { run, ...settingsOf(params), ...variables })).score;
}

export async function settingsControls(params) {
  const { profiles, datasets } = await ask("{ profiles datasets(first: 1000) { nodes { name } } }");
  const onchange = ({ target }) =>
    go(changed({ [target.name]: target.value, pick: null, after: null }));
  const choice = (label, name, usual, options) =>
    field(label, select([["", usual], ...options], { name, value: params[name], onchange }));
  return [
    choice("Profile", "profile", "the usual", profiles),
    choice(
      "Gold",
      "gold",
      "the run's dataset",
      datasets.nodes.map(({ name }) => name),
    ),
    choice("Average", "average", "macro", ["micro"]),
  ];
}
