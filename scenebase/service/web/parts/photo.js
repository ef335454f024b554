// A picture with boxes on it. Without its file, the boxes stand on a plain ground.

import { h } from "../core/dom.js";
import { keepLabelsPlaced } from "./labels.js";

export const MOST_LABELS = 14;

export function sizeOf(picture, boxes) {
  const reach = (start, length) => Math.max(1, ...boxes.map((box) => box[start] + box[length]));
  if (picture?.width && picture.height) return picture;
  return boxes.length
    ? { width: reach("x", "width") * 1.04, height: reach("y", "height") * 1.04 }
    : { width: 640, height: 480 };
}

export function placement(box, { width, height }) {
  return {
    left: `${(100 * box.x) / width}%`,
    top: `${(100 * box.y) / height}%`,
    width: `${(100 * box.width) / width}%`,
    height: `${(100 * box.height) / height}%`,
  };
}

/** A box may have a `label`, the `nodes` that it lights, and a `look`. */
export function boxElement(box, size) {
  return h(
    "div.box",
    {
      style: placement(box, size),
      "data-node": box.nodes?.join(" "),
      "data-id": box.id,
      "data-look": box.look,
    },
    box.label && h("span", box.label),
  );
}

export const largestFirst = (boxes) =>
  boxes.toSorted((a, b) => b.width * b.height - a.width * a.height);

export function photo(picture, boxes, alt, size = sizeOf(picture, boxes)) {
  const missing = h("span.no-photo", "no photo");
  const image =
    picture?.src && h("img", { src: picture.src, alt, loading: "lazy", draggable: "false" });
  if (image) image.addEventListener("error", () => image.replaceWith(missing));
  const element = h(
    boxes.length > MOST_LABELS ? "div.photo.crowded" : "div.photo",
    image || missing,
    // Small boxes lie on top, where they can be pointed at.
    largestFirst(boxes).map((box) => boxElement(box, size)),
  );
  element.style.setProperty("--ratio", size.width / size.height);
  keepLabelsPlaced(element);
  return element;
}

/** One box for each place, with the labels and nodes of all that are there. */
export function joined(boxes) {
  const places = Map.groupBy(boxes, (b) => [b.picture, b.x, b.y, b.width, b.height].join());
  return [...places.values()].map((same) => ({
    ...same[0],
    label: [...new Set(same.map((box) => box.label).filter(Boolean))].join(", "),
    nodes: same.flatMap((box) => box.nodes ?? []),
  }));
}

/** A document's pictures, and a blank one wherever boxes are on a picture that it lacks. */
export function picturesFor(pictures, boxes) {
  const known = new Set(pictures.map((picture) => picture.id));
  const others = new Set(boxes.map((box) => box.picture).filter((id) => !known.has(id)));
  return [...pictures, ...[...others].map((id) => ({ id }))];
}
