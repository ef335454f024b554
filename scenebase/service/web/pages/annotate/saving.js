// Saving a draft against the version that it started from. Until then the browser keeps it.

import { ask } from "../../core/api.js";
import { button, h, notice, put } from "../../core/dom.js";
import { session } from "../../core/session.js";
import { fill } from "../../core/states.js";
import { GRAPH, TEXT, plainGraph } from "../../parts/fields.js";
import { Autosave } from "./autosave.js";
import { branchFrom, canonical, editable, storable } from "./draft.js";
import { merge } from "./merge.js";
import { isEarlier } from "./texts.js";

const STORED = `query ($document: String!) {
  annotations(document: $document) {
    key annotator version earlierTexts { ${TEXT} } graph { text { ref } ${GRAPH} }
  }
}`;
const SAVE = `mutation ($document: String!, $annotator: String!, $json: JSON, $text: String, $version: String) {
  saveAnnotation(document: $document, annotator: $annotator, json: $json, text: $text, version: $version) { key version }
}`;
const DELETE = `mutation ($key: String!, $version: String) {
  deleteAnnotation(key: $key, version: $version)
}`;

/**
 * An annotator's saved work, as steps for a draft. That of the present words comes first.
 * A `target` is a `document`, an `annotator`, and the `kind` and `text` of the graph.
 */
export async function storedSteps({ document, annotator, kind, text }, present) {
  const { annotations } = await ask(STORED, { document });
  const steps = annotations
    .filter((each) => each.annotator === annotator && each.graph.kind === kind)
    .filter(({ graph }) => (graph.text?.ref ?? null) === text)
    .map(({ key, version, earlierTexts, graph: stored }) => {
      const graph = editable(plainGraph(stored));
      const texts = earlierTexts.length ? earlierTexts : present;
      return { graph, branch: branchFrom(graph, { key, version, texts }) };
    });
  return steps.sort((a, b) => (b.branch.texts === present) - (a.branch.texts === present));
}

/** Sends `change` after each edit, save and delete. */
export class Saver extends EventTarget {
  status = h("span.muted", { role: "status" });
  /** The outcome of the latest action. */
  messages = h("div.messages");
  /** Unsaved work that is not on screen. */
  offers = h("div.stack");
  #busy = false;
  #branch;

  /** `present` are the texts as the store has them now. */
  constructor(target, draft, present, signal) {
    super();
    Object.assign(this, { target, draft, present, autosave: new Autosave(target) });
    for (const { graph, branch } of this.autosave.drafts(draft.branch)) {
      if (canonical(graph) === canonical(draft.graph)) this.autosave.drop(branch);
    }
    const kept = this.autosave.resumed(this.#drafts());
    if (kept) draft.switchTo(kept);
    this.#keep();
    if (kept) this.#say("These are the changes that you had not saved.", this.#discardButton());
    draft.addEventListener("edit", () => this.#keep());
    const on = (name, listener) => addEventListener(name, listener, { signal });
    on("beforeunload", (event) => this.autosave.failed && event.preventDefault());
    on("storage", () => (this.autosave.taken(draft.branch) ? this.#keep() : this.#offer()));
  }

  /** `version` is the one to replace. */
  save(version = this.draft.branch.version) {
    return this.#act(async () => {
      const { graph, branch } = this.draft;
      const { document, annotator, text } = this.target;
      // The texts may have been loaded anew meanwhile, so the server is told which were shown.
      const json = { ...storable(graph), earlier_texts: branch.texts };
      try {
        const answer = await ask(SAVE, { document, annotator, text, version, json });
        this.#adopt(branch, { base: graph, ...answer.saveAnnotation });
      } catch (error) {
        if (error.code !== "CONFLICT") throw error;
        return this.#conflict();
      }
    });
  }

  /** Deletes the stored annotation, and shows `blank`. Undo brings it back as unsaved work. */
  remove(blank) {
    return this.#act(async () => {
      const { branch } = this.draft;
      const { key, version, texts } = branch;
      await ask(DELETE, { key, version });
      this.draft.switchTo({ graph: blank, branch: branchFrom(blank, { texts }) });
      this.#adopt(branch, { base: blank, key: null, version: null });
      return notice("The annotation was deleted. Undo and Save bring it back.");
    });
  }

  async #act(action) {
    if (this.#busy) return;
    this.#busy = true;
    await fill(this.messages, action);
    this.#busy = false;
  }

  /** The history's other branches from the same version are superseded too. */
  #adopt({ version, texts }, stored) {
    for (const branch of this.draft.branches) {
      if (branch.version !== version || canonical(branch.texts) !== canonical(texts)) continue;
      Object.assign(branch, stored);
      this.autosave.drop(branch);
    }
    this.#keep();
  }

  async #conflict() {
    const { draft, target, present } = this;
    const all = await storedSteps(target, present);
    const onEarlier = (step) => isEarlier(step, target.text, present);
    const theirs = all.find((step) => onEarlier(step) === onEarlier(draft)) ?? all[0];
    const version = theirs?.branch.version ?? null;
    const merged = () =>
      theirs && draft.branch.base ? merge(draft.branch.base, draft.graph, theirs.graph) : {};
    const saveMerged = () => {
      const { graph } = merged();
      // Edits since this offer may clash, and are then refused as any others are.
      if (graph) this.#replaceWork({ graph, branch: theirs.branch });
      this.save();
    };
    const show = () => {
      draft.switchTo(theirs);
      this.#say("This is the stored version. Undo brings yours back.");
    };
    const { graph, clashes } = merged();
    const what = theirs ? "changed" : "deleted";
    return h(
      "div.problem",
      { role: "alert" },
      h(
        "p",
        `Not saved: ${target.annotator}'s annotation was ${what} elsewhere after you opened it. Your work is still here.`,
        graph && " The two edits touch different things.",
        clashes && ` Both edits changed ${clashes.slice(0, 5).join(", ")}.`,
      ),
      h(
        "div.tools",
        graph && button("Merge and save", saveMerged, { class: "primary" }),
        theirs && button("Show the stored version", show),
        button(theirs ? "Save mine over it" : "Save mine again", () => this.save(version)),
      ),
    );
  }

  /** Goes to a step without keeping the present work aside. Undo still comes back. */
  #replaceWork(step) {
    const { branch } = this.draft;
    this.draft.switchTo(step);
    this.autosave.drop(branch);
    this.#offer();
  }

  #discardButton() {
    const [opened] = this.draft.past;
    return button("Discard them", () => this.#replaceWork(opened));
  }

  #say(text, action) {
    put(this.messages, notice(text, action));
  }

  #keep() {
    const { draft, autosave } = this;
    // A message is about the branch on which it was given.
    if (this.#branch !== draft.branch && !this.#busy) put(this.messages);
    this.#branch = draft.branch;
    const { changed } = draft;
    if (changed) autosave.write(draft.step);
    else autosave.drop(draft.branch);
    const state = changed
      ? "Unsaved changes"
      : draft.branch.version
        ? "Saved"
        : "Nothing saved yet";
    const warning = changed && autosave.failed && ", which this browser has no room to keep";
    put(this.status, session.access === "write" ? state : "Saving needs the write token", warning);
    this.#offer();
    this.dispatchEvent(new Event("change"));
  }

  /** Drafts in the browser's storage that differ from the graph on screen. */
  #drafts() {
    const { draft, target, present } = this;
    const all = this.autosave.drafts(draft.branch);
    for (const step of all) {
      if (!step.branch.texts || !isEarlier(step, target.text, present)) step.branch.texts = present;
    }
    return all.filter(({ graph }) => canonical(graph) !== canonical(draft.graph));
  }

  #offer() {
    const offer = ({ time, ...step }) => {
      const discard = () => {
        this.autosave.drop(step.branch);
        this.#offer();
      };
      const when = time ? ` from ${new Date(time).toLocaleString()}` : "";
      return notice(
        `This browser has other unsaved work${when}.`,
        button("Restore", () => this.draft.switchTo(step)),
        button("Discard", discard),
      );
    };
    put(this.offers, this.#drafts().map(offer));
  }
}
