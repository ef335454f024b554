// The editor's keys.

import { h } from "../../core/dom.js";
import { STATES, addEdge } from "./inspector.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HELP = [
  ["B", "a new box, linked to the chosen node"],
  ["[ ]", "the previous or next box"],
  ["← ↑ → ↓", "move the box; with Shift resize it, with Alt by one pixel"],
  ["L", "link the chosen box and node, or unlink them"],
  ["1 2 3 0", "doing, done, uncertain, no state"],
  ["N", "a new node, of the selected words if there are any"],
  ["E", "a new edge from the chosen node"],
  ["Delete", "delete the box or the node, whichever was chosen last"],
  ["Esc", "leave a field, or choose nothing"],
  ["Ctrl Z", "undo; with Shift, redo"],
  ["Ctrl S", "save"],
];

export const keyHelp = () =>
  h(
    "details.help",
    h("summary", "Keys"),
    h(
      "dl",
      HELP.map(([keys, meaning]) => [
        h(
          "dt",
          keys.split(" ").map((key) => [h("kbd", key), " "]),
        ),
        h("dd", meaning),
      ]),
    ),
  );

/** `actions` has `save`, `addBox`, `addNode` and `nudge`. */
export function listen(draft, actions, signal) {
  addEventListener(
    "keydown",
    (event) => {
      const action = actionFor(event, draft, actions);
      if (action) {
        event.preventDefault();
        action();
      }
    },
    { signal },
  );
}

function actionFor(event, draft, actions) {
  const { key, target, shiftKey, altKey } = event;
  const typing = target.matches("input, select, textarea");
  if (event.ctrlKey || event.metaKey) {
    const undo =
      !target.matches("input:not([type=checkbox])") &&
      (() => (shiftKey ? draft.redo() : draft.undo()));
    return { s: actions.save, z: undo }[key.toLowerCase()];
  }
  if (typing) return key === "Escape" && (() => target.blur());

  const { boxes } = draft.graph;
  const [hasBox, hasNode] = [draft.box !== null, draft.node !== null];
  if (key in ARROWS)
    return hasBox && (() => actions.nudge(...ARROWS[key], { resize: shiftKey, fine: altKey }));
  if (/^[0-3]$/.test(key)) return hasBox && (() => draft.setState(STATES[key - 1] ?? null));
  const turn = (step) => () =>
    draft.select({
      box: ((draft.box ?? (step > 0 ? -1 : 0)) + step + boxes.length) % boxes.length,
    });
  const remove = () => draft.removeChosen();
  return {
    b: actions.addBox,
    n: actions.addNode,
    e: hasNode && (() => addEdge(draft)),
    l: hasBox && hasNode && (() => draft.toggleLink(draft.node)),
    "[": turn(-1),
    "]": turn(1),
    delete: remove,
    backspace: remove,
    escape: () => draft.select({ box: null, node: null }),
  }[key.toLowerCase()];
}
