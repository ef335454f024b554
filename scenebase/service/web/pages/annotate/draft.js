// The graph that is being edited, with its selection and its history.
//
// Boxes are a list of their own here, each with `links` to nodes, since nodes share them.

const MOST_UNDOS = 200;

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

  constructor(graph) {
    super();
    this.graph = graph;
  }

  select(chosen) {
    Object.assign(this, chosen);
    if (!this.graph.nodes[this.node]) this.node = null;
    if (!this.graph.boxes[this.box]) this.box = null;
    this.dispatchEvent(new Event("select"));
  }

  /** `change` alters a copy of the graph, and may return what to select. */
  edit(change) {
    const graph = structuredClone(this.graph);
    const chosen = change(graph);
    this.past = [...this.past.slice(-MOST_UNDOS), this.graph];
    this.future = [];
    this.#become(graph, chosen);
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  addBox(place) {
    const links = this.node === null ? [] : [{ node: this.node, state: null }];
    const id = Math.random().toString(36).slice(2, 10);
    this.edit(({ boxes }) => ({ box: boxes.push({ ...place, id, links }) - 1 }));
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

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.graph);
    this.#become(from.pop());
  }

  #become(graph, chosen) {
    this.graph = graph;
    this.select(chosen);
    this.dispatchEvent(new Event("edit"));
  }
}
