"""Reading without a store, and small files to read."""

import json

from PIL import Image

from scenebase.loaders import LoadReport, ReadOptions, read, write
from scenebase.schema import Document
from scenebase.schema.merging import merge_graphs


def load(*paths, **options):
    """Whole documents by key, and the report."""
    report = LoadReport()
    documents = {}
    for part in read(paths, ReadOptions(**options), report):
        if not isinstance(part, Document):
            continue
        whole = documents.setdefault(part.key, Document(part.key, kind=part.kind))
        for name, split in part.datasets.items():
            whole.datasets[name] = split or whole.datasets.get(name)
        whole.fields |= part.fields
        whole.pictures += part.pictures
        whole.texts = list({text.ref: text for text in whole.texts + part.texts}.values())
        graphs = {graph.ref: graph for graph in whole.graphs}
        for graph in part.graphs:
            graphs[graph.ref] = merge_graphs(graphs.get(graph.ref, graph), graph)
        whole.graphs = list(graphs.values())
    return documents, report


def only(*paths, **options):
    (document,) = load(*paths, **options)[0].values()
    return document


def rewritten(format, documents, target, **options):
    write(format, documents.values(), target)
    return load(target, **options)[0]


def put(path, content):
    """Write bytes, text or, for anything else, JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def photo(path, size=(40, 30), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size).save(path, **options)
    return path


def triples(graph):
    return [(graph.nodes[e.subject].name, e.label, graph.nodes[e.object].name) for e in graph.edges]


def thing(id, name, **more):
    return {"object_id": id, "names": [name], "synsets": [], "x": id, "y": 2, "w": 3, "h": 4} | more


def scene(image_id):
    """A record of scene_graphs.json."""
    ride = {"relationship_id": 9, "predicate": "RIDING", "synsets": ["ride.v.01"]}
    return {
        "image_id": image_id,
        "objects": [thing(1, "man", synsets=["man.n.01"]), thing(2, "bike", attributes=["red"])],
        "relationships": [ride | {"subject_id": 1, "object_id": 2}],
    }
