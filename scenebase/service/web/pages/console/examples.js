// Queries to start from. They name no dataset, so they run on any store.

export const EXAMPLES = {
  "What the store holds": `{
  info { documents texts graphs nodes edges }
  datasets { nodes { name counts { texts graphs } } }
  runs { nodes { name dataset parser } }
}`,
  Search: `{
  search(text: "a red cup on a table", first: 3) {
    parsed { notation }
    nodes {
      key
      score
      matches { tuple boxes { x y width height } }
      missed
    }
  }
}`,
  "Match a pattern": `{
  match(pattern: "( ?x , on , ?y )", first: 3) {
    totalCount
    facets { name values { value count } }
    nodes { key bindings { name node { name } } }
  }
}`,
  "Page through documents": `query ($after: String) {
  documents(first: 2, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes {
      key
      texts { content }
      graphs { source notation }
    }
  }
}`,
  "Parse a caption": `{
  parse(text: "two dogs chase a yellow ball") {
    notation
    nodes { name synsets spans { start end } }
  }
}`,
  "Score a graph": `{
  scoreGraphs(
    predicted: ["( man , ride , bike )"]
    gold: [["( man , ride , bike ) , ( bike , is , red )"]]
  ) {
    precision recall f1 signature
    items { nodes { matched missed invented } }
  }
}`,
  "Find synsets": `{
  synsets(text: "puppy", first: 3) { nodes { id gloss count } }
}`,
};
