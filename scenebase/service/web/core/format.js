// Numbers and names as they are shown.

export const number = (value) => value.toLocaleString("en");

export const percent = (share) =>
  share === null || share === undefined ? "–" : (100 * share).toFixed(1);

export const signed = (share) => `${share < 0 ? "−" : "+"}${percent(Math.abs(share))}`;

export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;

export const figureName = (name) =>
  name
    .replace("chair_", "CHAIR")
    .replace("_at_", "@")
    .replaceAll("_", " ")
    .replace("f1", "F1")
    .replace("iou", "IoU");
