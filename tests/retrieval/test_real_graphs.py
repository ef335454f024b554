"""Search and patterns on Visual Genome's own graphs, and recall on real captions."""

import random

import pytest

import scenebase
from benchmarks import retrieval_tasks
from scenebase.retrieval.patterns.syntax import narrowed, quoted
from tests.retrieval.scenes import put
from tests.shared_data import DATA, needs_data

pytestmark = needs_data


@pytest.fixture(scope="module")
def genome(tmp_path_factory):
    with scenebase.open(tmp_path_factory.mktemp("genome")) as library:
        library.load(DATA / "visual-genome/visualsense")
        yield library


@pytest.fixture(scope="module")
def stated(genome):
    """Searches for relations that the graphs state, with the documents that state each."""
    relations = retrieval_tasks.stated_relations(genome.graphs())
    searcher = genome.finder()
    chosen = random.Random(0).sample(sorted(relations), 150)
    return [(searcher.search(text, 5), relations[text]) for text in chosen]


def test_a_photo_with_the_stated_relation_comes_first(stated):
    assert sum(found[0].key in keys for found, keys in stated) >= 0.95 * len(stated)


def test_every_hit_gives_a_reason_and_a_match_misses_nothing(stated):
    for found, _ in stated:
        for hit in found:
            assert hit.matches or hit.related
            assert sorted(hit.matched + hit.missed) == sorted(found.tuples)
            assert hit.is_match != bool(hit.missed)


def test_the_exact_forms_of_a_query_keep_its_fully_matched_hits(genome, stated):
    searcher, kept = genome.finder(), 0
    for found, _ in stated[:60]:
        graph = searcher.search(graph=found.graph, k=76, explain=False)
        only = searcher.search(graph=found.graph, k=76, explain=False, nearest=False)
        assert only.hits == [hit for hit in graph if hit.is_match]
        literal = {
            hit.key
            for hit in found
            if hit.is_match and all(match.found == match.tuple for match in hit.matches)
        }
        assert literal <= {match.key for match in searcher.match(found.pattern, 1000)}
        kept += len(literal)
    assert kept > 10


def test_a_photo_finds_others_like_it(genome):
    searcher = genome.finder()
    for document in list(genome.documents())[::2]:
        found = searcher.search(like=document.key, k=2)
        assert all(hit.matches or hit.related for hit in found)
        assert len({hit.key for hit in found} - {document.key}) == 2


def test_like_follows_the_subject(genome):
    horses = {match.key for match in genome.match("(~horse)", 1000)}
    assert genome.search(like="vg:2402876")[0].key in horses


@pytest.mark.parametrize("pattern", ["( man , ~wear , ?x )", "( ~man , ?how , ? )", "(?x, is, ?c)"])
def test_each_facet_equals_the_total_that_it_leads_to(genome, pattern):
    searcher = genome.finder()
    for name, values in searcher.match(pattern, 0).facets.items():
        totals = [searcher.match(narrowed(pattern, name, value), 0).total for value, _ in values]
        assert totals == [count for _, count in values]


def test_each_count_of_a_label_equals_its_patterns_total(genome):
    searcher = genome.finder()
    usage = searcher.usage
    for part, pattern in {
        "nodes": "({})",
        "attributes": "(?, is, {})",
        "edges": "(?, {}, ?)",
    }.items():
        for name, count in usage.names(part, 15):
            assert searcher.match(pattern.format(quoted(name)), 0).total == count
    for id, count in usage.below(["animal.n.01", "clothing.n.01"]).items():
        assert searcher.match(f"(~{id}+)", 0).total == count > 0
    assert searcher.match("(~man.n.01)", 0).total == usage.counts["man.n.01"]


def test_recall_on_captions(tmp_path):
    """Of 300 Flickr30k validation photos."""
    task = retrieval_tasks.captions(DATA, ("val",))
    with scenebase.open(tmp_path) as library:
        put(library, task.documents[:300])
        figures = library.score_search(task.queries[:300]).figures
    assert figures["recall_at_1"].value > 0.74
    assert figures["recall_at_10"].value > 0.93
