import pytest

from benchmarks.scoring_pairs import discosg, factual_dev, faulty_copies
from scenebase.loaders.spelling import spelled_graph
from scenebase.scoring.pairing import score_graphs
from tests.scoring.rivals import rival
from tests.shared_data import DATA, needs_data

CORPORA = {
    "captions": lambda: factual_dev(DATA),
    "captions with marks": lambda: factual_dev(DATA, "factual_sg_id"),
    "paragraphs": lambda: discosg(DATA),
}


@needs_data
@pytest.mark.parametrize("corpus", CORPORA)
def test_gives_the_packages_figure_on_each_pair(corpus):
    spice = rival("factual_scene_graph.evaluation.spice_evaluation").eval_spice
    gold = [graph for _, graph in CORPORA[corpus]()]
    predicted = faulty_copies(gold, 0.35)
    expected = [
        spice(ours, [theirs], merge_tuples_synonyms=False)
        for ours, theirs in zip(predicted, gold, strict=True)
    ]
    for read in (str, spelled_graph):
        score = score_graphs(list(map(read, predicted)), list(map(read, gold)), "factual")
        assert list(score.per_item().values()) == pytest.approx(expected, abs=1e-9)
    assert score.f1 > score_graphs(predicted, gold).f1 + 0.02, "synonyms were not exercised"


@needs_data
def test_agrees_on_several_references():
    spice = rival("factual_scene_graph.evaluation.spice_evaluation").eval_spice
    graphs = [graph for _, graph in factual_dev(DATA)]
    gold = [graphs[at : at + 5] for at in range(0, len(graphs), 5)]
    predicted = faulty_copies(graphs[::5], 0.35)
    expected = [spice(*pair, False) for pair in zip(predicted, gold, strict=True)]
    score = score_graphs(predicted, gold, "factual")
    assert list(score.per_item().values()) == pytest.approx(expected, abs=1e-9)
