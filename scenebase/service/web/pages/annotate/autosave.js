// Unsaved work in the browser's storage: an entry for each branch, which outlasts its tab.

import { randomId } from "./draft.js";

const PREFIX = "scenebase draft ";
const NONE = "none";

/** The other things of a target's document of which its annotator has unsaved work. */
export function otherTargets(target) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const written = new Set(keys.map((key) => key.slice(PREFIX.length, key.lastIndexOf("}") + 1)));
  written.delete(JSON.stringify(target));
  return [...written]
    .map((each) => JSON.parse(each))
    .filter((each) => each.document === target.document && each.annotator === target.annotator);
}

export class Autosave {
  /** Whether the storage was too full for the latest write. */
  failed = false;
  #prefix;
  /** By branch, its entry as this tab last read or wrote it. */
  #known = new WeakMap();

  constructor(target) {
    this.#prefix = PREFIX + JSON.stringify(target);
  }

  /** Each has a `graph`, its `branch` and a `time`. The latest comes first. */
  drafts(but) {
    const keys = Object.keys(localStorage).filter(
      (key) => key.startsWith(this.#prefix) && key !== this.#prefix + but.id,
    );
    return keys.map((key) => this.#read(key)).sort((a, b) => b.time - a.time);
  }

  /** Of those drafts, the one that this tab wrote last. A new tab takes the latest. */
  resumed(drafts) {
    const own = sessionStorage.getItem(this.#prefix);
    const found = drafts.find(({ branch }) => own === null || branch.id === own);
    sessionStorage.setItem(this.#prefix, found?.branch.id ?? NONE);
    return found;
  }

  /** Whether another tab has written or removed this branch's entry. */
  taken(branch) {
    return localStorage.getItem(this.#prefix + branch.id) !== (this.#known.get(branch) ?? null);
  }

  write({ graph, branch }) {
    if (this.taken(branch)) branch.id = randomId();
    const { id, ...about } = branch;
    const entry = JSON.stringify({ ...about, graph, time: Date.now() });
    try {
      localStorage.setItem(this.#prefix + id, entry);
      sessionStorage.setItem(this.#prefix, id);
      this.#known.set(branch, entry);
      this.failed = false;
    } catch {
      this.failed = true;
    }
  }

  drop(branch) {
    if (!this.taken(branch)) localStorage.removeItem(this.#prefix + branch.id);
    this.#known.delete(branch);
  }

  #read(key) {
    const entry = localStorage.getItem(key);
    const { graph, time = 0, ...about } = JSON.parse(entry);
    const branch = { ...about, id: key.slice(this.#prefix.length) };
    this.#known.set(branch, entry);
    return { graph, branch, time };
  }
}
