// Saving a draft against the version that it started from. Until then the browser keeps it.

import { ask } from "../../core/api.js";
import { button, h, put } from "../../core/dom.js";
import { session } from "../../core/session.js";
import { fill } from "../../core/states.js";
import { GRAPH, plainGraph } from "../../parts/fields.js";
import { editable, storable } from "./draft.js";
import { Autosave } from "./autosave.js";

const SAVE = `mutation ($document: String!, $annotator: String!, $graph: GraphInput!, $text: String, $version: String) {
  saveAnnotation(document: $document, annotator: $annotator, graph: $graph, text: $text, version: $version) { version }
}`;

/** A `target` is a `document`, an `annotator`, and the `kind` and `text` of the graph. */
export async function storedAnnotation({ document, annotator, kind, text }) {
  const query = `query ($document: String!) {
    annotations(document: $document) { annotator version graph { text { ref } ${GRAPH} } }
  }`;
  const found = (await ask(query, { document })).annotations.find(
    (each) =>
      each.annotator === annotator &&
      each.graph.kind === kind &&
      (each.graph.text?.ref ?? null) === text,
  );
  return found && { version: found.version, graph: editable(plainGraph(found.graph)) };
}

export class Saver {
  status = h("span.muted", { role: "status" });
  messages = h("div");
  #busy = false;

  /** `stored` is the annotation that the draft starts from, if there is one. */
  constructor(target, draft, stored, signal) {
    Object.assign(this, { target, draft, version: stored?.version ?? null, saved: draft.graph });
    this.autosave = new Autosave(`scenebase draft ${JSON.stringify(target)}`);
    const kept = this.autosave.read();
    if (kept) {
      this.version = kept.version;
      draft.edit((graph) => void Object.assign(graph, kept.graph));
      put(
        this.messages,
        h("p.notice", "These are the changes that you had not saved. Undo drops them."),
      );
    }
    // Undoing such changes leads back to the stored graph, and so to its version.
    this.savedVersion = stored?.version ?? null;
    draft.addEventListener("edit", () => this.#keep());
    addEventListener("beforeunload", (event) => this.autosave.failed && event.preventDefault(), {
      signal,
    });
    this.#report();
  }

  get changed() {
    return this.draft.graph !== this.saved;
  }

  async save() {
    if (this.#busy) return;
    this.#busy = true;
    const { graph } = this.draft;
    const { document, annotator, text } = this.target;
    await fill(this.messages, async () => {
      try {
        const answer = await ask(SAVE, {
          document,
          annotator,
          text,
          version: this.version,
          graph: storable(graph),
        });
        this.#adopt(graph, answer.saveAnnotation.version);
      } catch (error) {
        if (error.code !== "CONFLICT") throw error;
        return this.#conflict();
      }
    });
    this.#busy = false;
  }

  async #conflict() {
    const theirs = await storedAnnotation(this.target);
    const overwrite = () => {
      this.version = theirs?.version ?? null;
      this.save();
    };
    const take = () => {
      this.draft.edit((graph) => void Object.assign(graph, theirs.graph));
      this.#adopt(this.draft.graph, theirs.version);
      put(this.messages, h("p.notice", "This is the stored version. Undo brings yours back."));
    };
    return h(
      "div.problem",
      { role: "alert" },
      h(
        "p",
        `Not saved: ${this.target.annotator}'s annotation was changed elsewhere after you opened it. Your work is still here.`,
      ),
      h(
        "div.tools",
        theirs && button("Show the stored version", take),
        button("Save mine over it", overwrite),
      ),
    );
  }

  #adopt(graph, version) {
    Object.assign(this, { saved: graph, version, savedVersion: version });
    this.#keep();
  }

  #keep() {
    if (this.changed) this.autosave.write({ version: this.version, graph: this.draft.graph });
    else {
      this.version = this.savedVersion;
      this.autosave.drop();
    }
    this.#report();
  }

  #report() {
    const state = this.changed ? "Unsaved changes" : this.version ? "Saved" : "Nothing saved yet";
    put(this.status, session.access === "write" ? state : "Saving needs the write token");
  }
}
