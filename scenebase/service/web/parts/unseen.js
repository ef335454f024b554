// The line that offers to look at photos which have no text or graph, and then shows its progress.

import { ask } from "../core/api.js";
import { button, h, notice, put } from "../core/dom.js";
import { counted, number } from "../core/format.js";
import { go } from "../core/route.js";
import { session } from "../core/session.js";
import { fill, withCode } from "../core/states.js";

const JOBS = "jobs { id run state done total error }";
const UNSEEN = `query ($datasets: [String!]) {
  unseenPhotos(datasets: $datasets) { dataset photos run } ${JOBS}
}`;
const START = `mutation ($run: String!, $dataset: String!) {
  startRun(name: $run, dataset: $dataset, parser: "vision") { id }
}`;
const POLL_MILLISECONDS = 1000;

const isActive = ({ state }) => state === "queued" || state === "running";

/** Empty if there are no such photos in these datasets or, without any, in the store. */
export function unseenNotice(datasets) {
  const region = h("div.unseen-photos");
  fill(region, async () => {
    const { unseenPhotos, jobs } = await ask(UNSEEN, { datasets });
    const runs = unseenPhotos.map(({ run }) => run);
    const looking = jobs.filter((job) => isActive(job) && runs.includes(job.run));
    if (looking.length) return watch(region, looking);
    return unseenPhotos.length > 0 && offer(region, unseenPhotos);
  });
  return region;
}

function offer(region, unseen) {
  const photos = unseen.reduce((sum, each) => sum + each.photos, 0);
  const them = photos === 1 ? "it" : "them";
  const lack = `${counted(photos, "photo")} cannot be found by what is in ${them} yet.`;
  if (session.access !== "write") {
    return notice(withCode(`${lack} Whoever runs the server can add \`--vision\`.`));
  }
  const start = () =>
    fill(region, async () => {
      const jobs = [];
      for (const { run, dataset } of unseen) jobs.push((await ask(START, { run, dataset })).startRun);
      return watch(region, jobs);
    });
  return notice(`${lack} The first look fetches 1 GB of models.`, button(`Look at ${them}`, start));
}

function watch(region, started) {
  const line = h("div", { role: "status" });
  const poll = async () => {
    const { jobs } = await ask(`{ ${JOBS} }`);
    const own = jobs.filter((job) => started.some(({ id }) => id === job.id));
    const active = own.find(isActive);
    const failed = own.find((job) => job.error);
    if (active) setTimeout(() => region.isConnected && fill(line, poll), POLL_MILLISECONDS);
    else if (!failed) go();
    return active ? progress(active) : failed && h("p.problem", { role: "alert" }, failed.error);
  };
  put(line, progress({}));
  fill(line, poll);
  return line;
}

function progress({ done, total }) {
  return notice(
    done ? `Looking at photos: ${number(done)} of ${number(total)}.` : "Preparing the models…",
    h("progress", { max: total, value: done || null, "aria-label": "Looking at photos" }),
  );
}
