import json
import random

import pytest
from PIL import Image

from scenebase import score
from scenebase.schema import Edge, Graph, LinkedBox, Node, ScenebaseError
from tests.scoring.rivals import rival

CLASSES, PREDICATES = ["man", "bike", "hat"], ["on", "near", "wear", "ride"]


def detected(boxes, triplets):
    """As in sgbench: boxes (x1, y1, x2, y2, class), triplets (subject, object, predicate)."""
    nodes = [Node([CLASSES[c]], boxes=[LinkedBox(a, b, x - a, y - b)]) for a, b, x, y, c in boxes]
    return Graph(nodes, [Edge(a, PREDICATES[label], b) for a, b, label in triplets])


def random_image(chance, jitter, relabel):
    corners = [(chance.randrange(40), chance.randrange(40)) for _ in range(12)]
    boxes = [(x, y, x + chance.randint(20, 40), y + 30, chance.randrange(3)) for x, y in corners]
    every = [(a, b, label) for a in range(12) for b in range(12) for label in range(4) if a != b]
    guesses = [
        (*(at + chance.randint(-jitter, jitter) for at in box[:4]), (box[4] + wrong) % 3)
        for box in boxes
        for wrong in [chance.random() < relabel]
    ]
    return (guesses, chance.sample(every, 400)), (boxes, chance.choices(every, k=15))


def sgbench_figures(folder, images):
    truth = {
        "predicate_classes": PREDICATES,
        "test_image_ids": list(range(len(images))),
        "data": [
            {
                "image_id": id,
                "relations": triplets,
                "annotations": [{"bbox": box[:4], "category_id": box[4]} for box in boxes],
            }
            for id, (_, (boxes, triplets)) in enumerate(images)
        ],
    }
    guesses = [
        {
            "id": id,
            "triplets": triplets,
            "annotation": [{"bbox": box[:4], "category": box[4]} for box in boxes],
        }
        for id, ((boxes, triplets), _) in enumerate(images)
    ]
    (folder / "truth.json").write_text(json.dumps(truth))
    (folder / "guesses.json").write_text(json.dumps({"version": 1, "images": guesses}))
    return rival("sgbench.file").evaluate(folder / "truth.json", folder / "guesses.json")


def first_of_each_pair(triplets):
    first = {}
    for triplet in triplets:
        first.setdefault(triplet[:2], triplet)
    return list(first.values())


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
@pytest.mark.parametrize(
    ("profile", "jitter", "relabel"), [("sgdet", 6, 0.2), ("sgcls", 0, 0.0), ("predcls", 0, 0.0)]
)
def test_agrees_with_sgbench(tmp_path, profile, jitter, relabel):
    chance = random.Random(0)
    images = [random_image(chance, jitter, relabel) for _ in range(40)]
    predicted, gold = ([detected(*image[side]) for image in images] for side in (0, 1))
    figures = score(predicted, gold, profile=profile).figures
    constrained = [((boxes, first_of_each_pair(all)), truth) for (boxes, all), truth in images]
    for prefix, submitted in (("ng_", images), ("", constrained)):
        theirs = sgbench_figures(tmp_path, submitted)
        for k in (20, 50, 100):
            assert 0 < figures[f"{prefix}recall_at_{k}"] == pytest.approx(theirs[f"R@{k}"])
            assert figures[f"{prefix}mean_recall_at_{k}"] == pytest.approx(theirs[f"mR@{k}"])


MAN, BIKE = (0, 0, 10, 20, 0), (0, 15, 20, 30, 1)
RIDING = detected([MAN, BIKE], [(0, 1, 3)])


def test_given_labels_are_not_judged():
    mislabelled = detected([(*MAN[:4], 2), BIKE], [(0, 1, 3)])
    recalls = [
        score(mislabelled, RIDING, profile=profile).figures["recall_at_20"]
        for profile in ("predcls", "sgcls", "sgdet")
    ]
    assert recalls == [1, 0, 0]


def test_scores_rank_triplets_and_the_constraint_keeps_the_best():
    predicted = detected([MAN, BIKE], [(0, 1, 3), (0, 1, 0)])
    predicted.edges[0].score, predicted.edges[1].score = 0.2, 0.7
    figures = score(predicted, RIDING, profile="sgdet").figures
    assert (figures["recall_at_20"], figures["ng_recall_at_20"]) == (0, 1)


def test_a_missing_image_is_a_miss_in_mean_recall_too():
    figures = score([RIDING, None], [RIDING, RIDING], profile="sgdet").figures
    assert figures["recall_at_50"] == figures["mean_recall_at_50"] == 0.5


def test_a_label_map_restricts_and_renames_the_gold(tmp_path):
    gold = detected([MAN, BIKE, (0, 0, 5, 5, 2)], [(0, 1, 0), (0, 2, 2), (0, 1, 1)])
    labels = tmp_path / "labels.json"
    labels.write_text('{"objects": ["Man", "bike"], "predicates": {"on": "ride", "wear": "wear"}}')
    assert score(RIDING, gold, profile="sgdet").figures["recall_at_20"] == 0
    restricted = score(RIDING, gold, profile="sgdet", labels=labels)
    assert restricted.figures["recall_at_20"] == restricted.f1 == 1
    assert "labels:" in restricted.signature


@pytest.mark.parametrize(
    "content", ["[1]", "{", '{"objects": []}', '{"objects": 1, "predicates": 2}']
)
def test_a_bad_label_map_is_explained(tmp_path, content):
    (tmp_path / "labels.json").write_text(content)
    with pytest.raises(ScenebaseError, match="labels.json.*Write JSON like"):
        score(RIDING, RIDING, labels=tmp_path / "labels.json")


def write_sgbench_files(folder):
    """Two test images, of which one is predicted, and a training image."""
    boxes = [{"bbox": box[:4], "category_id": box[4]} for box in (MAN, BIKE)]
    truth = {
        "thing_classes": CLASSES,
        "predicate_classes": PREDICATES,
        "test_image_ids": [1, 2],
        "data": [
            {"image_id": id, "annotations": boxes, "relations": [[0, 1, 3]]} for id in (1, 2, 3)
        ],
    }
    guess = {"id": 1, "bboxes": [BIKE[:4], MAN[:4]], "categories": [1, 0], "triplets": [[1, 0, 3]]}
    (folder / "psg.json").write_text(json.dumps(truth))
    (folder / "guess.json").write_text(json.dumps({"version": 1, "images": [guess]}))
    return folder / "guess.json", folder / "psg.json"


def test_detector_files_and_runs_get_recall_on_their_split(library, tmp_path):
    guess, truth = write_sgbench_files(tmp_path)
    from_files = score(guess, truth)
    assert from_files.figures["mean_recall_at_20"] == 0.5
    library.load(truth, dataset="psg")
    library.load(guess, dataset="psg", run="detector")
    first, kept = library.score("detector"), library.score("detector")
    assert first.figures == kept.figures == from_files.figures
    assert kept.compare(first)["mean_recall_at_20"].p_value == 1


def test_every_predicates_score_counts_whatever_the_threshold(library, tmp_path):
    objects = [{"label": "man", "box": [0, 0, 60, 60]}, {"label": "bike", "box": [0, 60, 60, 120]}]
    relations = [{"subject": 0, "predicate": each, "object": 1} for each in ("on", "ride")]
    (tmp_path / "out").mkdir()
    Image.new("RGB", (600, 600)).save(tmp_path / "out/5.jpg")
    files = {
        "gold.jsonl": {"id": 5, "objects": objects, "relations": relations},
        "out/custom_data_info.json": {
            "idx_to_files": ["5.jpg"],
            "ind_to_classes": ["__background__", *CLASSES],
            "ind_to_predicates": ["__background__", *PREDICATES],
        },
        "out/custom_prediction.json": {
            "0": {
                "bbox": [each["box"] for each in objects],
                "bbox_labels": [1, 2],
                "bbox_scores": [0.9, 0.05],
                "rel_pairs": [[0, 1]],
                "rel_labels": [1],
                "rel_scores": [0.04],
                "rel_all_scores": [[0.9, 0.04, 0.02, 0.01, 0.03]],
            }
        },
    }
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    library.load(tmp_path / "gold.jsonl")
    for run, threshold in (("usual", None), ("all", 0)):
        predictions = tmp_path / "out/custom_prediction.json"
        library.load(predictions, dataset="gold", run=run, threshold=threshold)
    usual = library.score("usual")
    assert (usual.figures["recall_at_20"], usual.figures["ng_recall_at_20"]) == (1 / 2, 1)
    assert (usual.figures, usual.summary.notes) == (library.score("all").figures, [])
    (edited,) = library.graphs(run="all")
    edited.edges[0].label = "near"
    assert score(edited, list(library.graphs("gold"))).figures["ng_recall_at_20"] == 0
