"""Small collections for the tests of search."""

import csv

from scenebase.schema import Document, LinkedBox, Source
from scenebase.schema.notation import parse_graph

GRAPHS = {
    "a-swapped": "(man, wear, shirt), (shirt, is, blue), (man, wear, hat), (hat, is, red)",
    "b-colours": "(man, wear, shirt), (shirt, is, red), (man, wear, hat), (hat, is, blue)",
    "a-reversed": "(man, chase, dog), (dog, on, grass)",
    "b-chase": "(dog, chase, man), (man, on, grass)",
    "cat-sofa": "(cat, on, sofa), (lamp, near, window)",
    "cat-tree": "(cat, in, tree), (table, near, window)",
    "book-sofa": "(book, on, sofa)",
    "a-one-dog": "(dog, on, beach)",
    "b-two-dogs": "(dog, on, beach), (dog:1, on, beach)",
    "c-three-dogs": "(dog, on, beach), (dog:1, on, beach), (dog:2, on, beach)",
    "a-street-cars": "(car, on, street)",
    "a-street-taxi": "(taxi, on, street), (street, is, wet)",
    "b-street": "(tree, beside, street), (bench, under, tree), (bird, on, bench)",
}
CAPTIONS = [
    ("1", "A man in a red shirt is riding a bike.", "trip", "train"),
    ("2", "A woman holds a blue umbrella in the rain.", "trip", "dev"),
    ("3", "A puppy sleeps on a couch.", "home", "train"),
    ("4", "A bowl of soup on a wooden table.", "home", "dev"),
    ("5", "An empty street with no cars.", "trip", "train"),
    ("6", "A man repairs a bike.", "home", "train"),
]


def put(library, documents, dataset="scenes"):
    for document in documents:
        document.datasets = {dataset: None}
        for graph in document.graphs:
            graph.source = dataset
        for text in document.texts:
            text.dataset = dataset
    with library.store.write() as work:
        work.put_source(Source(dataset))
        work.put(documents)


def put_graphs(library, graphs=GRAPHS):
    """Node number n has a box at x = 100 n."""
    documents = [Document(f"s:{id}", graphs=[parse_graph(facts)]) for id, facts in graphs.items()]
    for document in documents:
        for at, node in enumerate(document.graphs[0].nodes):
            node.boxes = [LinkedBox(100 * at, 0, 50, 50)]
    put(library, documents)


def write_captions(folder, rows=CAPTIONS):
    path = folder / "photos.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text", "album", "split"), *rows])
    return path


def ids(hits):
    return [hit.id for hit in hits]
