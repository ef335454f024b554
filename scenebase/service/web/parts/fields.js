// Selections that several pages ask for, and graphs as they are sent back.

export const BOX = "x y width height id picture state";
export const PICTURES = (size) => `pictures { id step width height src(size: ${size}) }`;
export const TEXT = `ref id content dataset kind language split step original box { ${BOX} }`;

/** A graph comes as its whole record, so that what no page knows of is sent back too. */
export const GRAPH = "kind json";

/** The record with its lists filled in, and without its place in the store. */
export function plainGraph({ kind, json }) {
  const { source, document, text, id, author, split, origin, parts, earlier_texts, ...graph } =
    json;
  const placed = (boxes = []) => boxes.map((box) => ({ picture: "", ...box }));
  const filled = (part) => ({ synsets: [], spans: [], ...part });
  const nodes = (graph.nodes ?? []).map((node) =>
    filled({ names: [], attributes: [], ...node, boxes: placed(node.boxes) }),
  );
  const edges = (graph.edges ?? []).map(filled);
  return { ...graph, kind, nodes, edges, boxes: placed(graph.boxes) };
}

/** The tag of a node whose name is words written in the picture. */
export const WRITTEN = "text";

export const nameOf = (node) => node.names[0]?.trim().toLowerCase() || "?";
