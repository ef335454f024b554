// The editor: pictures and texts, the graph's drawing, and forms for what is chosen.

import { ApiError } from "../../core/api.js";
import { button, field, h, heading, notice, panel } from "../../core/dom.js";
import { href } from "../../core/route.js";
import { session } from "../../core/session.js";
import { problem } from "../../core/states.js";
import { lookOffer, openDocument } from "../../parts/sources.js";
import { spotlight } from "../../parts/spotlight.js";
import { otherTargets } from "./autosave.js";
import { StartChooser, takeAskedStart } from "./chooser.js";
import { Draft, branchFrom } from "./draft.js";
import { attachmentsForm, boxForm, nodeForm } from "./inspector.js";
import { keyHelp, listen } from "./keys.js";
import { liveDrawing, liveForm } from "./live.js";
import { Material, selectedWords } from "./material.js";
import { Saver, storedSteps } from "./saving.js";
import { blankGraph, openStart, startsFor, subjectOf, usualStart } from "./starts.js";

export async function editorPage(params, annotator, rename, signal) {
  const asked = takeAskedStart();
  const document = await openDocument(params.document);
  const { kind, text } = subjectOf(document, params, annotator);
  const target = { document: document.key, annotator, kind, text };
  const present = document.texts.filter(({ ref }) => !text || ref === text);
  const starts = startsFor(document, target);
  const usual = usualStart(starts, params.graph);
  const stored = await storedSteps(target, present);
  const saved = stored.find(({ branch }) => branch.key === params.graph) ?? stored[0];
  // Without its start the editor still opens, since the browser may hold unsaved work.
  let refusal;
  const fromNothing = (error) => {
    refusal = problem(error);
    return blankGraph(kind);
  };
  const start = async () => {
    if (!usual) throw new ApiError(`${document.key} no longer has that text.`);
    return openStart(usual, present);
  };
  const graph = saved?.graph ?? (await start().catch(fromNothing));

  const draft = new Draft(saved ?? { graph, branch: branchFrom(graph, { texts: present }) });
  const saver = new Saver(target, draft, present, signal);
  const chooser = new StartChooser(document, starts, usual, saver);
  const first = starts.find(({ key, fits }) => fits && key === asked);
  if (first) await chooser.begin(first).catch(fromNothing);

  const save = () => session.access === "write" && saver.save();
  const about = [
    `As ${annotator} (`,
    button("change", () => rename(""), { class: "link" }),
    ") · ",
    h("a", { href: href("document", { key: document.key }) }, "Document"),
    " · ",
    h("a", { href: href("agreement", { document: document.key, with: annotator }) }, "Agreement"),
  ];
  return [
    heading(
      `Annotate ${document.key}`,
      about,
      field("Start from", chooser.menu),
      deleteButton(saver),
    ),
    refusal,
    lookOffer(document),
    chooser.notice,
    saver.offers,
    otherTargets(target).map((other) => otherWork(document, other)),
    workspace(document, target, draft, save, signal),
    saveBar(saver, save),
  ];
}

function otherWork(document, { kind, text }) {
  const words = document.texts.find(({ ref }) => ref === text)?.content.slice(0, 80) ?? text;
  const address = href("annotate", { document: document.key, text, kind });
  return notice(
    `You also have unsaved work on ${text ? `“${words}”` : `the whole ${document.kind}`}.`,
    h("a.button", { href: address }, "Open it"),
  );
}

function workspace(document, { kind, text }, draft, save, signal) {
  const material = new Material(draft, document.pictures, text);
  const actions = {
    save,
    addBox: () => material.canvas?.addBox(),
    nudge: (...given) => material.canvas.nudge(...given),
    addNode() {
      const words = selectedWords(text);
      draft.addNode(words?.name ?? "thing", words ? [words.span] : []);
      root.querySelector('[name="Name"]').select();
    },
  };
  listen(draft, actions, signal);
  const boxPanel = panel("Box", button("New box", actions.addBox), liveForm(draft, boxForm));
  const root = h(
    `div.editor.${kind}`,
    material.element,
    h(
      "div.stack.working",
      kind === "syntax" && panel("Attachments", null, liveForm(draft, attachmentsForm)),
      h(
        "div.pairs",
        boxPanel,
        panel("Node", button("New node", actions.addNode), liveForm(draft, nodeForm)),
      ),
      liveDrawing(draft, document.key, () => light()),
      keyHelp(),
    ),
  );
  const hold = spotlight(root, ([node]) => draft.select({ node }));
  const light = () => hold(draft.node === null ? [] : [draft.node]);
  const refresh = () => {
    boxPanel.hidden = !material.canvas;
    light();
  };
  draft.addEventListener("select", light);
  draft.addEventListener("edit", refresh);
  refresh();
  return root;
}

function deleteButton(saver) {
  const { draft, target } = saver;
  const question = `Delete ${target.annotator}'s saved annotation?`;
  const remove = () => confirm(question) && saver.remove(blankGraph(target.kind));
  const element = button("Delete annotation", remove);
  follow(saver, () => (element.hidden = session.access !== "write" || !draft.branch.key));
  return element;
}

function saveBar(saver, save) {
  const { draft } = saver;
  const [undo, redo] = [button("Undo", () => draft.undo()), button("Redo", () => draft.redo())];
  follow(
    saver,
    () => ([undo.disabled, redo.disabled] = [!draft.past.length, !draft.future.length]),
  );
  const primary = button("Save", save, { class: "primary", disabled: session.access !== "write" });
  return h("div.savebar", saver.messages, h("div.tools", primary, undo, redo, saver.status));
}

function follow(saver, refresh) {
  saver.addEventListener("change", refresh);
  refresh();
}
