// Places the labels of a photo's boxes so that none covers another: greedy label placement.

const resized = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.isConnected) placeLabels(target);
    else resized.unobserve(target);
  }
});

export const keepLabelsPlaced = (photo) => resized.observe(photo);

const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** Lit boxes choose first, then small ones. A label with no free place waits for the pointer. */
export function placeLabels(photo) {
  const frame = photo.getBoundingClientRect();
  const rank = ({ label }) => 2 * !label.matches(".lit > *") + !label.matches(".near > *");
  // All is measured before anything moves, so that the page is laid out once.
  const labels = [...photo.querySelectorAll(".box > span")]
    .reverse()
    .map((label) => ({
      label,
      size: label.getBoundingClientRect(),
      box: label.parentElement.getBoundingClientRect(),
      border: label.parentElement.clientLeft,
    }))
    .filter(({ size }) => size.width)
    .sort((a, b) => rank(a) - rank(b));
  const taken = [];
  for (const { label, size, box, border } of labels) {
    const places = placesFor(size, box, frame);
    const free = places.find((place) => !taken.some((other) => overlap(place, other)));
    if (free) taken.push(free);
    const { x, y } = free ?? places[0];
    label.style.translate = `${x - box.x - border}px ${y - box.y - border}px`;
    label.classList.toggle("covered", !free);
  }
}

/** Along the box's top and bottom edges, or else in rows under its top; within the photo. */
function placesFor({ width, height }, box, frame) {
  const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
  const edges = [box.top - height, box.top, box.bottom - height, box.bottom];
  const rows = [1, 2, 3]
    .map((row) => box.top + row * (height + 1))
    .filter((top) => top < box.bottom);
  return [edges, rows].flatMap((tops) =>
    [box.left, box.right - width].flatMap((left) =>
      tops.map((top) => ({
        x: clamp(left, frame.left, frame.right - width),
        y: clamp(top, frame.top, frame.bottom - height),
        width,
        height,
      })),
    ),
  );
}
