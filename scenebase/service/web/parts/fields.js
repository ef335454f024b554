// Selections that several pages ask for, and graphs as they are sent back.

export const BOX = "x y width height id picture state";
export const PICTURES = (size) => `pictures { id step width height src(size: ${size}) }`;
export const TEXTS = `texts {
  ref content dataset kind language split step original box { ${BOX} }
}`;
const SPAN = "start end text";

/** All that `GraphInput` takes, but that an edge's ends need `plainGraph`. */
export const GRAPH = `kind extra boxes { ${BOX} }
  nodes {
    id names synsets tag count score chain negated extra
    attributes { name synset score span { ${SPAN} } } boxes { ${BOX} } spans { ${SPAN} }
  }
  edges { id label synsets score extra subject { index } object { index } spans { ${SPAN} } }`;

export function plainGraph({ kind, extra, boxes, nodes, edges }) {
  const plain = (edge) => ({ ...edge, subject: edge.subject.index, object: edge.object.index });
  return { kind, extra, boxes, nodes, edges: edges.map(plain) };
}

export const nameOf = (node) => node.names[0]?.trim().toLowerCase() || "?";
