// Synsets in use for the word that is being typed.

import { ask } from "../../core/api.js";
import { debounced, h, put } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { changed, go } from "../../core/route.js";

const QUERY = `query ($text: String) {
  synsets(text: $text, inUse: true, first: 6) { nodes { id pos lemmas gloss count } }
}`;

/** A chosen synset replaces the word that is being typed. If that is all there is of a
 * description, it finds the synset's uses. */
export function suggestions(input, isPattern) {
  const list = h("ul.suggestions", { id: "suggestions", role: "listbox", "aria-label": "Synsets" });
  let [found, active] = [[], -1];
  const typed = () =>
    input.value.slice(0, input.selectionStart).match(/(?<![\p{L}?@.])\p{L}{3,}$/u)?.[0];

  function show(synsets, at = -1) {
    [found, active] = [synsets, at];
    const option = (synset, place) =>
      h(
        "li",
        {
          id: `suggestion-${place}`,
          role: "option",
          "aria-selected": String(place === at),
          onpointerdown: (event) => {
            event.preventDefault();
            choose(synset);
          },
        },
        h("code", synset.id),
        h("span.muted", synset.gloss),
        h("span.numeric", number(synset.count)),
      );
    put(list, found.map(option));
    input.ariaExpanded = String(found.length > 0);
    input.setAttribute("aria-activedescendant", at < 0 ? "" : `suggestion-${at}`);
  }

  function choose({ id, pos, lemmas }) {
    const [word, caret] = [typed() ?? "", input.selectionStart];
    if (isPattern || input.value.trim() !== word) {
      const end = caret + input.value.slice(caret).match(/^\p{L}*/u)[0].length;
      input.setRangeText(isPattern ? id : lemmas[0], caret - word.length, end, "end");
    } else {
      const q = { n: `( ~${id}+ )`, v: `( ?x , ${id}+ , ?y )`, r: `( ?x , ${id} , ?y )` }[pos];
      go(changed({ mode: "pattern", q: q ?? `( ?x , is , ${id} )`, like: null, after: null }));
    }
    show([]);
  }

  const suggest = debounced(async () => {
    const text = typed();
    if (!text || !input.isConnected) return;
    // A search shows what is wrong with the server; a suggestion just stays away.
    const answer = await ask(QUERY, { text }).catch(() => null);
    if (answer && typed() === text && document.activeElement === input) show(answer.synsets.nodes);
  }, 250);

  input.addEventListener("input", () => {
    show([]);
    suggest();
  });
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!found.length) return;
    if (step) show(found, Math.min(Math.max(active + step, -1), found.length - 1));
    else if (event.key === "Escape") show([]);
    else if (event.key === "Enter" && active >= 0) choose(found[active]);
    else return;
    event.preventDefault();
  });
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);
  return list;
}
