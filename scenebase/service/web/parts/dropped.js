// A picture to search by: dropped on the page, pasted, or chosen from a file.

import { ApiError } from "../core/api.js";
import { button, h } from "../core/dom.js";
import { fill } from "../core/states.js";

const LONGEST_SIDE = 1024;
const PREVIEW_SIDE = 96;

// An address cannot hold a picture, so it holds a number, and this tab holds the picture.
const pictures = new Map();

/** Makes `area` take pictures, and gives the button that does. `chosen` gets the picture's id. */
export function pictureTarget(area, chosen) {
  const outcome = h("span", { style: { display: "contents" } });
  const take = (file) =>
    fill(outcome, async () => {
      const id = String(Date.now());
      pictures.set(id, await prepared(file));
      chosen(id);
    });
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
  area.addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    area.classList.add("dropping");
  });
  area.addEventListener("dragleave", () => area.classList.remove("dropping"));
  for (const name of ["drop", "paste"]) {
    area.addEventListener(name, (event) => {
      const [file] = (event.dataTransfer ?? event.clipboardData).files;
      area.classList.remove("dropping");
      if (!file) return;
      event.preventDefault();
      take(file);
    });
  }
  const input = h("input", {
    type: "file",
    accept: "image/*,.heic,.heif",
    hidden: true,
    onchange: () => input.files[0] && take(input.files[0]),
  });
  const title = "Choose a picture, or drop or paste one here";
  return [button("By picture", () => input.click(), { title }), input, outcome];
}

/** Its name, its bytes in base64 and, if the browser can show it, a small canvas. */
export function droppedPicture(id) {
  if (pictures.has(id)) return pictures.get(id);
  throw new ApiError("The picture of this search is no longer here. Drop it on the page again.");
}

async function prepared(file) {
  // What the browser cannot decode, such as HEIC, goes to the server as it is.
  const bitmap = await createImageBitmap(file).catch(() => null);
  const sent = bitmap
    ? await new Promise((done) => drawn(bitmap, LONGEST_SIDE).toBlob(done, "image/jpeg", 0.92))
    : file;
  const reader = new FileReader();
  await new Promise((done) => {
    reader.onloadend = done;
    reader.readAsDataURL(sent);
  });
  if (reader.error) throw new ApiError(`${file.name} cannot be read. Drop a picture file.`);
  const base64 = reader.result.slice(reader.result.indexOf(",") + 1);
  return { name: file.name, base64, preview: bitmap && drawn(bitmap, PREVIEW_SIDE) };
}

function drawn(bitmap, longestSide) {
  const scale = Math.min(1, longestSide / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const canvas = h("canvas", { width, height, "aria-hidden": "true" });
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, width, height);
  return canvas;
}
