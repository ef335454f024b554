// A picture on which boxes are drawn, moved and resized.

import { h } from "../../core/dom.js";
import { nameOf } from "../../parts/fields.js";
import { placeLabels } from "../../parts/labels.js";
import {
  MOST_LABELS,
  boxElement,
  largestFirst,
  photo,
  placement,
  sizeOf,
} from "../../parts/photo.js";

const CORNERS = ["top left", "top right", "bottom left", "bottom right"];
const DRAG_PIXELS = 4;

const within = (value, most) => Math.round(Math.min(Math.max(value, 0), Math.max(most, 0)));

function spanned([x1, y1], [x2, y2]) {
  const [width, height] = [Math.max(Math.abs(x2 - x1), 1), Math.max(Math.abs(y2 - y1), 1)];
  return { x: Math.min(x1, x2), y: Math.min(y1, y2), width, height };
}

export class Canvas {
  constructor(draft, picture, signal) {
    Object.assign(this, { draft, picture });
    this.size = sizeOf(picture, this.#boxes());
    this.element = photo(picture, [], "The picture to annotate", this.size);
    this.element.classList.add("canvas");
    this.element.addEventListener(
      "pointerdown",
      (event) => event.button === 0 && this.#drag(event),
    );
    draft.addEventListener("select", () => this.#draw(), { signal });
    this.#draw();
  }

  /** A box in the middle, for the keyboard to move. */
  addBox() {
    const [width, height] = [Math.round(this.size.width / 4), Math.round(this.size.height / 4)];
    const [x, y] = [Math.round(1.5 * width), Math.round(1.5 * height)];
    this.draft.addBox({ x, y, width, height, picture: this.picture.id });
  }

  /** Moves or resizes the chosen box by steps of a hundredth of the picture, or of a pixel. */
  nudge(across, down, { resize, fine }) {
    const box = this.draft.graph.boxes[this.draft.box];
    const step = fine ? 1 : Math.max(1, Math.round(this.size.width / 100));
    const [dx, dy] = [across * step, down * step];
    const resized = {
      width: Math.max(within(box.width + dx, this.size.width - box.x), 1),
      height: Math.max(within(box.height + dy, this.size.height - box.y), 1),
    };
    this.draft.placeBox(resize ? resized : this.#moved(box, dx, dy));
  }

  #boxes() {
    const numbered = this.draft.graph.boxes.map((box, index) => ({ ...box, index }));
    return numbered.filter((box) => box.picture === this.picture.id);
  }

  #moved({ x, y, width, height }, dx, dy) {
    return {
      x: within(x + dx, this.size.width - width),
      y: within(y + dy, this.size.height - height),
      width,
      height,
    };
  }

  #draw() {
    const { graph, box: chosen, node: chosenNode } = this.draft;
    const drawn = ({ links, index, ...box }) => {
      const names = links.map(
        ({ node, state }) => nameOf(graph.nodes[node]) + (state ? ` (${state})` : ""),
      );
      const element = boxElement(
        { ...box, label: names.join(", ") || "no node", look: !links.length && "loose" },
        this.size,
      );
      element.dataset.index = index;
      element.classList.toggle(
        "lit",
        index === chosen || links.some(({ node }) => node === chosenNode),
      );
      if (index === chosen) {
        element.classList.add("chosen");
        element.append(...CORNERS.map((corner) => h("i", { "data-corner": corner })));
      }
      return element;
    };
    for (const old of this.element.querySelectorAll(".box")) old.remove();
    this.element.append(...largestFirst(this.#boxes()).map(drawn));
    this.element.classList.toggle("crowded", this.#boxes().length > MOST_LABELS);
    placeLabels(this.element);
  }

  #point({ clientX, clientY }) {
    const frame = this.element.getBoundingClientRect();
    const { width, height } = this.size;
    return [
      within(((clientX - frame.left) / frame.width) * width, width),
      within(((clientY - frame.top) / frame.height) * height, height),
    ];
  }

  /** A drag on the chosen box moves it, and on its corner resizes it; any other draws a new one. */
  #drag(down) {
    const { draft, element } = this;
    const start = this.#point(down);
    const corner = down.target.dataset.corner;
    const chosen = element.querySelector(".chosen");
    const box = chosen && draft.graph.boxes[draft.box];
    const inside =
      box &&
      start[0] >= box.x &&
      start[0] <= box.x + box.width &&
      start[1] >= box.y &&
      start[1] <= box.y + box.height;
    const held = !down.shiftKey && (corner || inside);
    const shape = held ? chosen : h("div.box.lit");
    const anchor =
      corner && held
        ? [
            box.x + (corner.endsWith("left") ? box.width : 0),
            box.y + (corner.startsWith("top") ? box.height : 0),
          ]
        : start;
    const clicked = down.target.closest(".box")?.dataset.index;
    let place = null;

    const ended = new AbortController();
    const on = (name, listener) =>
      element.addEventListener(name, listener, { signal: ended.signal });
    element.setPointerCapture(down.pointerId);
    on("pointermove", (event) => {
      if (
        !place &&
        Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < DRAG_PIXELS
      )
        return;
      const now = this.#point(event);
      place =
        held && !corner
          ? this.#moved(box, now[0] - start[0], now[1] - start[1])
          : spanned(anchor, now);
      Object.assign(shape.style, placement(place, this.size));
      if (!shape.isConnected) element.append(shape);
    });
    on("pointercancel", () => {
      ended.abort();
      this.#draw();
    });
    on("pointerup", () => {
      ended.abort();
      if (place && held) draft.placeBox(place);
      else if (place) draft.addBox({ ...place, picture: this.picture.id });
      else {
        const links = draft.graph.boxes[clicked]?.links ?? [];
        draft.select({ box: clicked ? Number(clicked) : null, node: links[0]?.node ?? null });
      }
    });
  }
}
