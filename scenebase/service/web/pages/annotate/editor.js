// The editor: pictures and texts, the graph's drawing, and forms for what is chosen.

import { button, field, h, heading, panel, select } from "../../core/dom.js";
import { changed, go, href } from "../../core/route.js";
import { session } from "../../core/session.js";
import { picturesFor } from "../../parts/photo.js";
import { graphOptions, openDocument, openGraphs } from "../../parts/sources.js";
import { spotlight } from "../../parts/spotlight.js";
import { Canvas } from "./canvas.js";
import { Draft, editable } from "./draft.js";
import { attachmentsForm, boxForm, nodeForm } from "./inspector.js";
import { keyHelp, listen } from "./keys.js";
import { liveDrawing, liveForm } from "./live.js";
import { materialOf, selectedWords, stepOfNode } from "./material.js";
import { Saver, storedAnnotation } from "./saving.js";

const BLANK = "blank";

export async function editorPage(params, annotator, rename, signal) {
  const document = await openDocument(params.document);
  const start = params.text
    ? null
    : document.graphs.find(({ key }) => key === (params.graph ?? key));
  const kind = start?.kind ?? (document.kind === "recipe" ? "flow" : "scene");
  const target = {
    document: document.key,
    annotator,
    kind,
    text: start?.about ?? params.text ?? null,
  };
  const stored = await storedAnnotation(target);
  const [base] = start
    ? await openGraphs([start.key])
    : [{ kind, nodes: [], edges: [], boxes: [] }];
  const draft = new Draft(stored?.graph ?? editable(base));
  const saver = new Saver(target, draft, stored, signal);

  const canvases = picturesFor(document.pictures, draft.graph.boxes).map(
    (picture) => new Canvas(draft, picture),
  );
  const canvasInUse = () =>
    canvases.find(({ picture }) => picture.id === draft.graph.boxes[draft.box]?.picture) ??
    canvases.find(({ picture }) => picture.step && picture.step === stepOfNode(document, draft)) ??
    canvases[0];
  const actions = {
    save() {
      // A field that is being typed in has not yet told the draft.
      window.document.activeElement.blur();
      if (session.access === "write") saver.save();
    },
    addBox: () => canvasInUse()?.addBox(),
    nudge: (...given) => canvasInUse().nudge(...given),
    addNode() {
      const words = selectedWords(target.text);
      draft.addNode(words?.name ?? "thing", words ? [words.span] : []);
      root.querySelector('[name="Name"]').select();
    },
  };
  listen(draft, actions, signal);

  const texts = document.texts.filter(({ ref }) => !target.text || ref === target.text);
  const [undo, redo] = [button("Undo", () => draft.undo()), button("Redo", () => draft.redo())];
  const root = h(
    `div.editor.${kind}`,
    h("div.material", materialOf(texts, canvases, draft, target.text)),
    h(
      "div.stack.working",
      kind === "syntax" && panel("Attachments", null, liveForm(draft, attachmentsForm)),
      h(
        "div.pairs",
        canvases.length > 0 &&
          panel("Box", button("New box", actions.addBox), liveForm(draft, boxForm)),
        panel("Node", button("New node", actions.addNode), liveForm(draft, nodeForm)),
      ),
      liveDrawing(draft, document.key, () => light()),
      keyHelp(),
    ),
  );
  const hold = spotlight(root, ([node]) => draft.select({ node }));
  const light = () => hold(draft.node === null ? [] : [draft.node]);
  const refresh = () => {
    [undo.disabled, redo.disabled] = [!draft.past.length, !draft.future.length];
  };
  draft.addEventListener("select", light);
  draft.addEventListener("edit", refresh);
  refresh();

  const starts = [...graphOptions(document), [BLANK, "an empty graph"]];
  const restart = ({ target }) => go(changed({ graph: target.value, text: null }));
  const reset = () => draft.edit((graph) => void Object.assign(graph, editable(base)));
  return [
    heading(
      `Annotate ${document.key}`,
      [
        `As ${annotator} (`,
        button("change", () => rename(""), { class: "link" }),
        ") · ",
        h("a", { href: href("document", { key: document.key }) }, "Document"),
        " · ",
        h("a", { href: href("agreement", { document: document.key }) }, "Agreement"),
        stored && [" · This is your saved work; ", button("start again", reset, { class: "link" })],
      ],
      field(
        "Start from",
        select(starts, { name: "start", value: start?.key ?? BLANK, onchange: restart }),
      ),
      undo,
      redo,
      button("Save", actions.save, { class: "primary", disabled: session.access !== "write" }),
      saver.status,
    ),
    saver.messages,
    root,
  ];
}
