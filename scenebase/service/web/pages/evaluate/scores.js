// Asking for a run's score, under the settings that the address names.

import { ask } from "../../core/api.js";
import { field, h, select } from "../../core/dom.js";
import { counted, percent } from "../../core/format.js";
import { changed, go } from "../../core/route.js";

export const ABOUT = "signature itemCount missing notes gold split";
export const FIGURES = "leading figures { name value lowerIsBetter interval { low high } }";

export const settingsOf = ({ profile, gold, split, average }) => ({
  profile,
  gold,
  split,
  average,
});

export const range = ({ low, high }, format = percent) => `${format(low)} to ${format(high)}`;

export const profileOf = ({ signature }) => signature.match(/^profile:(\w+)/)[1];

/** The names of the figures to show first. */
export const leadingOf = ({ leading }) => leading.toSorted((a, b) => (b === "f1") - (a === "f1"));

/**
 * `declared` declares any further `variables` that the selection uses. A large run is counted over
 * several requests: `onwait` is told how far it is, and leaving the page ends them.
 */
export async function scoreOf(run, params, selection, { declared = "", variables, onwait } = {}) {
  const query = `query ($run: String!, $profile: String, $gold: String, $split: String,
    $average: String! = "macro" ${declared}) {
    score(run: $run, profile: $profile, gold: $gold, split: $split, average: $average) {
      ${selection}
    }
  }`;
  const leaving = new AbortController();
  addEventListener("hashchange", () => leaving.abort(), { signal: leaving.signal });
  try {
    for (;;) {
      try {
        return (await ask(query, { run, ...settingsOf(params), ...variables })).score;
      } catch (error) {
        if (error.code !== "NOT_READY" || leaving.signal.aborted) throw error;
        onwait?.(error.message.split(". ")[0]);
      }
    }
  } finally {
    leaving.abort();
  }
}

/** What a reader of a CSV file needs beside its figures. */
export function aboutColumns({ gold, split, itemCount, missing, signature }) {
  return {
    against: gold,
    split: split ?? "all",
    items: itemCount,
    missing,
    scale: "0 to 1",
    signature,
  };
}

/** The parts of a file's name that tell one score's exports from another's. */
export const nameParts = (score) => [
  score.gold,
  score.split,
  profileOf(score),
  score.signature.includes("|avg:micro") && "micro",
];

export const missingBadge = ({ missing }) =>
  missing > 0 && h("span.badge.warning", counted(missing, "missing prediction"));

export async function settingsControls(params) {
  const { profiles, datasets, runs } = await ask(`{
    profiles
    datasets(first: 1000) { nodes { name counts { splits { name } } } }
    runs(first: 1000) { nodes { name dataset } }
  }`);
  const onchange = ({ target }) =>
    go(changed({ [target.name]: target.value, pick: null, examples: null }));
  const choice = (label, name, usual, options) => {
    const offered = [...new Set([...options, params[name]].filter(Boolean))];
    return field(label, select([["", usual], ...offered], { name, value: params[name], onchange }));
  };
  const names = (list) => list.map(({ name }) => name);
  const own = runs.nodes.find(({ name }) => name === (params.name ?? params.run))?.dataset;
  const splits = datasets.nodes
    .filter(({ name }) => !own || name === own)
    .flatMap(({ counts }) => names(counts.splits));
  return [
    choice("Profile", "profile", "the usual", profiles),
    choice("Gold", "gold", "the run's dataset", names([...datasets.nodes, ...runs.nodes])),
    choice("Split", "split", "as the run was made", splits),
    choice("Average", "average", "macro", ["micro"]),
  ];
}
