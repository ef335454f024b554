"""Train `multiset` and `seq2graph` on stand-ins, and compare each with its trivial rival.

Run as `python -m benchmarks.parsing_baselines CORPORA`. It trains six models.
"""

import resource
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import scenebase
from benchmarks.table import HEADER, Row
from scenebase.lexicon.sense_priors import Senses
from scenebase.parsers.seq2graph import find_candidates
from scenebase.schema import Graph, Node
from scenebase.scoring.pairing import score_graphs
from scenebase.training.data import TrainingData
from scenebase.training.sense_priors import learn_sense_priors

STAND_INS = {
    "discosg": (["discosg"], 50),
    "phrases": (["context-eval/val_images_final.json.gz", "context-eval/icl.json.gz"], 40),
}
"""Paths in the Visual Genome folder, and how many of the last images are dev."""
MODELS = [("multiset", "presence"), ("multiset", "counts"), ("seq2graph", "presence")]
SMALL = {"layers": 2, "epochs": 4}


def rows(data: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, scenebase.open(Path(folder, "store")) as library:
        for name, (paths, dev) in STAND_INS.items():
            # Backwards, so that the images held out are of the first and larger file.
            library.load(*(data / "visual-genome" / path for path in paths[::-1]), dataset=name)
            for parser, head in MODELS:
                output = Path(folder, f"{name}-{parser}-{head}")
                job = library.training_job(
                    name, output, parser=parser, head=head, hold_out=dev, **SMALL
                )
                ours = job.run().scores[name]
                rival, predict = RIVALS[parser]
                theirs = score_graphs(predict(job.data), [p.graph for p in job.data.dev], "synset")
                task = f"{parser}{f' ({head})' * (parser == 'multiset')} on {name}"
                for measure, figure in ours.items():
                    other = theirs.figures.get(_FIGURES.get(measure), theirs.f1)
                    yield Row(task, measure, 100 * figure, rival, 100 * other, True)


def _commonest(data: TrainingData) -> list[Graph]:
    """The same graph for every text: the commonest synsets, as many as a graph has on average."""
    graphs = [Counter(s for n in pair.graph.nodes for s in n.synsets[:1]) for pair in data.train]
    copies = Counter(
        (synset, copy) for graph in graphs for synset in graph for copy in range(graph[synset])
    )
    size = round(statistics.mean(graph.total() for graph in graphs))
    nodes = [Node([synset], synsets=[synset]) for (synset, _), _ in copies.most_common(size)]
    return [Graph(nodes)] * len(data.dev)


def _nouns(data: TrainingData) -> list[Graph]:
    senses = Senses(learn_sense_priors(data))
    return list(map(Graph, find_candidates([pair.text for pair in data.dev], senses)))


RIVALS = {"multiset": ("commonest synsets", _commonest), "seq2graph": ("copied nouns", _nouns)}
_FIGURES = {"multiset F1": "node_f1", "accuracy": "accuracy", "order accuracy": "order_accuracy"}

if __name__ == "__main__":
    print(HEADER)
    for row in rows(Path(sys.argv[1])):
        print(row, flush=True)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10:,} MB")
