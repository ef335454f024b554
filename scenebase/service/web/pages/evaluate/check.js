// Which facts of a caption a stored picture's own graph bears out.

import { ask } from "../../core/api.js";
import { h, panel } from "../../core/dom.js";
import { percent } from "../../core/format.js";
import { href } from "../../core/route.js";
import { BOX, PICTURES } from "../../parts/fields.js";
import { joined, photo } from "../../parts/photo.js";
import { spotlight } from "../../parts/spotlight.js";
import { tuple } from "../../parts/tuples.js";
import { inventedWords } from "./inventions.js";

const CHECK = `query ($text: String!, $key: String!) {
  document(key: $key) { ${PICTURES(800)} }
  checkCaption(caption: $text, document: $key) {
    source seenShare facts { fact verdict seenAs spans { start end } boxes { ${BOX} } }
  }
}`;
const VERDICTS = [
  ["unseen", "not seen", "invented"],
  ["seen", "seen", "matched"],
  ["unchecked", "cannot tell"],
];

export async function checkPanel(text, key) {
  const { document, checkCaption: check } = await ask(CHECK, { text, key });
  const facts = check.facts.map((each, at) => ({ ...each, at }));
  const having = (wanted) => facts.filter(({ verdict }) => verdict === wanted);
  const boxes = facts.flatMap(({ fact, seenAs, boxes, at }) =>
    boxes.map((box) => ({ ...box, label: fact.length === 1 && seenAs[0], nodes: [at] })),
  );
  const row = ([verdict, title, look]) =>
    having(verdict).length > 0 && [
      h("dt", `${title} `, h("span.muted", String(having(verdict).length))),
      h(
        "dd.chips",
        having(verdict).map(({ fact, at }) => tuple(fact, look, { "data-node": at })),
      ),
    ];
  const share = check.seenShare === null ? "nothing" : `${percent(check.seenShare)}% of what`;
  const checked = panel(
    ["Checked against ", h("a", { href: href("document", { key }) }, key)],
    h("span.muted", `The graph of ${check.source} bears out ${share} it can check.`),
    h(
      "div.checked",
      photo(document.pictures[0], joined(boxes), `The picture of ${key}`),
      h(
        "div.stack",
        h("p.passage", inventedWords({ text, inventions: having("unseen") })),
        h("dl.judged", VERDICTS.map(row)),
      ),
    ),
  );
  spotlight(checked);
  return checked;
}
