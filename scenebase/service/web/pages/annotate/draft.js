// The graph that is being edited, with its selection and its history.
//
// Boxes are a list of their own here, each with `links` to nodes, since nodes share them.
// Each step of the history belongs to a branch: the edits that descend from one `base` graph,
// stored as `version`. A save names its step's version, wherever Undo and Redo have led.

const MOST_UNDOS = 200;
const NOTHING = { node: null, box: null };

export const randomId = () => Math.random().toString(36).slice(2, 10);

/** `key` and `version` are the stored annotation's, and `texts` what the spans point into. */
export const branchFrom = (base, { key = null, version = null, texts }) => ({
  id: randomId(),
  base,
  key,
  version,
  texts,
});

const isDefault = (value) => value !== 0 && (!value || value.length === 0);

/** JSON that is the same for a part as it was edited and as the server gives it back. */
export function canonical(part) {
  return JSON.stringify(part, (_, value) => {
    if (value?.constructor !== Object) return value;
    const said = Object.keys(value).filter((name) => name !== "author" && !isDefault(value[name]));
    return Object.fromEntries(said.sort().map((name) => [name, value[name]]));
  });
}

export function editable({ nodes, boxes: loose, ...rest }) {
  const boxes = new Map();
  const entered = ({ state, ...box }) => {
    const identity = [box.picture, box.id, box.x, box.y, box.width, box.height].join();
    if (!boxes.has(identity)) boxes.set(identity, { ...box, links: [] });
    return boxes.get(identity);
  };
  nodes.forEach((node, at) =>
    node.boxes.forEach((box) => entered(box).links.push({ node: at, state: box.state })),
  );
  loose.forEach(entered);
  return { ...rest, nodes: nodes.map(({ boxes, ...node }) => node), boxes: [...boxes.values()] };
}

export function storable({ nodes, boxes, ...rest }) {
  const linked = nodes.map((node) => ({ ...node, boxes: [] }));
  for (const { links, ...box } of boxes) {
    for (const { node, state } of links) linked[node].boxes.push({ ...box, state });
  }
  const loose = boxes.filter(({ links }) => !links.length).map(({ links, ...box }) => box);
  return { ...rest, nodes: linked, boxes: loose };
}

/** Sends `edit` when the graph has changed, and `select` when the chosen node or box may have. */
export class Draft extends EventTarget {
  node = null;
  box = null;
  past = [];
  future = [];
  #boxChosenLast = false;
  #field = null;

  constructor({ graph, branch }) {
    super();
    Object.assign(this, { graph, branch });
  }

  get step() {
    return { graph: this.graph, branch: this.branch };
  }

  get changed() {
    return canonical(this.graph) !== canonical(this.branch.base);
  }

  get branches() {
    return new Set([...this.past, this.step, ...this.future].map(({ branch }) => branch));
  }

  select(chosen = {}) {
    Object.assign(this, chosen);
    if (!this.graph.nodes[this.node]) this.node = null;
    if (!this.graph.boxes[this.box]) this.box = null;
    if (Number.isInteger(chosen.box ?? chosen.node))
      this.#boxChosenLast = Number.isInteger(chosen.box);
    this.dispatchEvent(new Event("select"));
  }

  /**
   * `change` alters a copy of the graph, and may return what to select. What is typed into one
   * `field` is one step: each change then starts from the graph as it was before the first.
   */
  edit(change, field = null) {
    if (!field || field !== this.#field) this.#remember();
    const graph = structuredClone(this.past.at(-1).graph);
    this.#become({ graph, branch: this.branch }, change(graph), field);
  }

  /** Goes to a step of another branch. Undo comes back. */
  switchTo(step) {
    this.#remember();
    this.#become(step, NOTHING);
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  addBox(place) {
    const links = this.node === null ? [] : [{ node: this.node, state: null }];
    this.edit(({ boxes }) => ({ box: boxes.push({ ...place, id: randomId(), links }) - 1 }));
  }

  placeBox(place) {
    this.edit(({ boxes }) => void Object.assign(boxes[this.box], place));
  }

  removeBox() {
    this.edit(({ boxes }) => {
      boxes.splice(this.box, 1);
      return { box: null };
    });
  }

  /** Links the chosen box to a node, or undoes that link. */
  toggleLink(node) {
    this.edit(({ boxes }) => {
      const { links } = boxes[this.box];
      const at = links.findIndex((link) => link.node === node);
      if (at < 0) links.push({ node, state: null });
      else links.splice(at, 1);
    });
  }

  /** Of the chosen box's link to a node, or of all its links if it has none to that one. */
  setState(state, node = this.node) {
    this.edit(({ boxes }) => {
      const { links } = boxes[this.box];
      const own = links.filter((link) => link.node === node);
      for (const link of own.length ? own : links) link.state = state;
    });
  }

  /** A chosen box that has no node yet becomes the new one's. */
  addNode(name, spans = []) {
    this.edit(({ nodes, boxes }) => {
      const node = nodes.push({ names: [name], synsets: [], attributes: [], spans }) - 1;
      if (boxes[this.box]?.links.length !== 0) return { node, box: null };
      boxes[this.box].links.push({ node, state: null });
      return { node };
    });
  }

  removeNode() {
    const gone = this.node;
    const moved = (at) => (at > gone ? at - 1 : at);
    this.edit((graph) => {
      graph.nodes.splice(gone, 1);
      graph.edges = graph.edges
        .filter(({ subject, object }) => subject !== gone && object !== gone)
        .map((edge) => ({ ...edge, subject: moved(edge.subject), object: moved(edge.object) }));
      for (const box of graph.boxes) {
        box.links = box.links
          .filter(({ node }) => node !== gone)
          .map((link) => ({ ...link, node: moved(link.node) }));
      }
      return { node: null };
    });
  }

  /** Of the chosen box and the chosen node, the one that was chosen last. */
  removeChosen() {
    if (this.box !== null && (this.#boxChosenLast || this.node === null)) this.removeBox();
    else if (this.node !== null) this.removeNode();
  }

  #remember() {
    this.past = [...this.past.slice(-MOST_UNDOS), this.step];
    this.future = [];
  }

  #travel(from, to) {
    if (!from.length) return;
    const step = from.pop();
    to.push(this.step);
    // In a list of another length, a position may be another thing's.
    const kept = (list, at) =>
      step.branch === this.branch && step.graph[list].length === this.graph[list].length
        ? at
        : null;
    [this.node, this.box] = [kept("nodes", this.node), kept("boxes", this.box)];
    this.#become(step);
  }

  #become({ graph, branch }, chosen, field = null) {
    Object.assign(this, { graph, branch });
    this.#field = field;
    this.select(chosen);
    this.dispatchEvent(new Event("edit"));
  }
}
