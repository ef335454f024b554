// The menu of starts, and a notice that offers the one which the annotator may have meant.

import { ApiError } from "../../core/api.js";
import { button, h, notice, put, select } from "../../core/dom.js";
import { go, href, remember } from "../../core/route.js";
import { fill } from "../../core/states.js";
import { earlierNotice, graphOptions } from "../../parts/sources.js";
import { branchFrom } from "./draft.js";
import { storedSteps } from "./saving.js";
import { blankGraph, isOwn, openStart } from "./starts.js";
import { carriedOver, isEarlier } from "./texts.js";

// A start of another text opens another address. That it was asked for just now is not in the
// address, or else each reload would put it over the work.
let askedStart = null;

export function takeAskedStart() {
  const asked = askedStart;
  askedStart = null;
  return asked;
}

export class StartChooser {
  notice = h("div");
  #shown;

  constructor(document, starts, usual, saver) {
    const { draft } = saver;
    Object.assign(this, { usual, saver, draft, target: saver.target });
    const onchange = ({ target }) => this.#choose(starts.find(({ key }) => key === target.value));
    const options = graphOptions(document, starts);
    this.menu = select([["", "your own work"], ...options], { name: "start", onchange });
    this.menu.options[0].disabled = true;
    this.begun = new WeakMap([[draft.past[0]?.branch ?? draft.branch, usual]]);
    draft.addEventListener("edit", () => this.#refresh());
    this.#refresh();
  }

  /** The work so far stays in the history, and in the browser's storage if it is unsaved. */
  async begin(start) {
    const { draft, target } = this;
    const { present } = this.saver;
    if (isOwn(start, target.annotator)) {
      const stored = await storedSteps(target, present);
      const step = stored.find(({ branch }) => branch.key === start.key);
      if (!step) throw new ApiError("That annotation has been deleted.");
      return draft.switchTo(step);
    }
    const graph = await openStart(start, present);
    const saved = this.#onEarlierText() ? null : draft.branch;
    const texts = target.text && !present.length ? start.earlierTexts : present;
    const branch = branchFrom(saved?.version ? saved.base : graph, { ...saved, texts });
    this.begun.set(branch, start);
    draft.switchTo({ graph, branch });
  }

  #choose(start) {
    const address = { graph: start.key, text: start.about, kind: start.kind };
    if (start.fits) {
      remember(address);
      return fill(this.saver.messages, () => this.begin(start));
    }
    askedStart = start.key;
    go(href("annotate", { document: this.target.document, ...address }));
  }

  #onEarlierText() {
    return isEarlier(this.draft, this.target.text, this.saver.present);
  }

  #carryOver() {
    const { draft, target } = this;
    const { present } = this.saver;
    const graph = carriedOver(draft.graph, target.text, draft.branch.texts, present);
    draft.switchTo({ graph, branch: branchFrom(blankGraph(target.kind), { texts: present }) });
  }

  #refresh() {
    const { draft, usual } = this;
    const { present } = this.saver;
    const isWork = draft.changed || draft.branch.version;
    this.menu.value = (!isWork && this.begun.get(draft.branch)?.key) || "";
    if (this.#shown === (this.#shown = draft.branch)) return;
    if (this.#onEarlierText()) {
      const carry = button("Carry it over to the present text", () => this.#carryOver());
      put(this.notice, notice(earlierNotice(draft.branch.texts, present), present[0] && carry));
    } else if (draft.branch.version && !draft.past.length && usual) {
      const again = button(`Start again from ${usual.source}`, () => this.#choose(usual));
      put(this.notice, notice("This is your saved work.", again));
    } else put(this.notice);
  }
}
