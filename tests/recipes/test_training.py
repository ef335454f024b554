"""Training from end to end, with tiny encoders that start from random weights."""

import itertools
import random

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

import scenebase
from scenebase.parsers.grounding.crops import CropEncoder
from scenebase.schema import Box, Document, Picture, ScenebaseError
from scenebase.training.grounding.encoder import frozen_encoder
from tests.recipes.recipes import recipe_json, written

FOODS = ["玉ねぎ", "人参", "豚肉", "じゃがいも"]
COLOURS = {"tomato": (220, 30, 20), "spinach": (20, 160, 40), "plum": (40, 30, 200)}


def japanese(first, second):
    steps = [f"[{first}|F|a]を[切|Ac|cut]る。", f"[鍋|T|pot]で[{second}|F|b]と[煮|Ac|boil]る。"]
    arcs = "a Targ cut, cut Targ boil, b Targ boil, pot T-comp boil"
    return recipe_json(steps, arcs, first + second)


def tiny_bert(folder, characters):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(characters))]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    model = transformers.BertModel(config)
    # Words that start far apart are told apart whatever the processor's rounding.
    torch.nn.init.orthogonal_(model.embeddings.word_embeddings.weight, gain=0.6)
    model.save_pretrained(folder)
    return folder


def test_japanese_trains_and_parses_without_spaces(kitchen, tmp_path, precision):
    recipes = [japanese(*pair) for pair in itertools.permutations(FOODS, 2)]
    random.Random(0).shuffle(recipes)
    kitchen.load(written(tmp_path, *recipes), dataset="ja", replace=True)
    options = {"parser": "flow", "hold_out": 1, "learning_rate": 0.003}
    with pytest.raises(ScenebaseError, match="multilingual"):
        kitchen.train("ja", tmp_path / "no", encoder=tiny_bert(tmp_path / "abc", "abc"), **options)
    options["encoder"] = tiny_bert(tmp_path / "bert", "".join(FOODS) + "を切る。鍋でと煮")
    report = kitchen.train("ja", tmp_path / "model", epochs=16, **options)
    assert report.scores["ja"]["edge F1 on gold entities"] == 1
    graph = scenebase.parse("豚肉を切る。鍋で人参と煮る。", parser="flow", model=report.model)
    assert [node.names[0] for node in graph.nodes] == ["豚肉", "切", "鍋", "人参", "煮"]
    assert len(graph.edges) == 4 and min(edge.score for edge in graph.edges) > 0.8
    with pytest.raises(ScenebaseError, match="is in English, and this flow model reads Japanese"):
        scenebase.parse("Chop the onion.", parser="flow", model=report.model)

    options |= {"teacher": report.model, "start_from": report.model, "unlabelled": ["ja"]}
    student = kitchen.train(
        "ja", tmp_path / "student", epochs=1, **options | {"learning_rate": 1e-4}
    )
    assert student.scores["ja"]["edge F1 on gold entities"] == 1
    assert "labelled 11 more" in (tmp_path / "student/README.md").read_text()


@pytest.fixture(scope="module")
def resnet(tmp_path_factory):
    torch.manual_seed(0)
    config = transformers.ResNetConfig(embedding_size=16, hidden_sizes=[32], depths=[1])
    transformers.ResNetModel(config).save_pretrained(folder := tmp_path_factory.mktemp("resnet"))
    return folder


@pytest.fixture(scope="module")
def coloured(kitchen, tmp_path_factory):
    """Two foods are shown in each of two steps; a strip is white once the cooking is done."""
    folder, chance, recipes = tmp_path_factory.mktemp("coloured"), random.Random(0), []
    for number in range(72):
        foods, done = chance.sample(sorted(COLOURS), 2), chance.random() < 0.5
        listed = " and ".join(f"[{food}|F|{food}STEP]" for food in foods)
        steps = [
            f"Take {listed}.".replace("STEP", "1"),
            f"[Cook|Ac] {listed}.".replace("STEP", "2"),
        ]
        more = {"photos": [], "boxes": [], "links": [], "split": "train" if number < 60 else "dev"}
        for step in (1, 2):
            picture = Image.new("RGB", (30, 10), "white" if done else "black")
            shown = [(food + str(step), None) for food in chance.sample(foods, 2)]
            for at, (node, event) in enumerate(shown):
                picture.paste(COLOURS[node[:-1]], (10 * at, 0, 10 * at + 10, 10))
                sides = {"x": 10 * at, "y": 0, "width": 10, "height": 10}
                more["boxes"].append({"id": node, "step": step, **sides})
                more["links"].append({"box": node, "node": node, "event": event})
            picture.save(folder / f"{number}-{step}.png")
            more["photos"].append({"step": step, "path": f"{number}-{step}.png"})
        more["boxes"].append({"id": "strip", "step": 2, "x": 20, "y": 0, "width": 10, "height": 10})
        more["links"].append({"box": "strip", "node": "cook", "event": "done" if done else "doing"})
        arcs = ",".join(f"{food}1 f-eq {food}2, {food}2 t cook" for food in foods)
        recipes.append(recipe_json(steps, arcs, f"r{number}", **more))
    kitchen.load(written(folder, *recipes), dataset="coloured")
    (folder / "70-2.png").unlink()
    (folder / "71-2.png").write_text("not a picture")
    return kitchen


@pytest.mark.parametrize(("task", "skipped"), [("grounding", 6), ("linking", 12), ("events", 2)])
def test_grounding_models_beat_their_baselines(
    coloured, resnet, tmp_path, capsys, precision, task, skipped
):
    report = coloured.train(
        "coloured", tmp_path / "model", parser=task, encoder=resnet, epochs=5, learning_rate=0.002
    )
    capsys.readouterr()
    coloured.predict(
        "coloured", run=task, parser=task, model=report.model, split="dev", replace=True
    )
    said = capsys.readouterr().err
    assert "'recipe:r70' is missing" in said and "'recipe:r71' is damaged" in said
    score = coloured.score(task)
    figures = score.figures
    assert figures["accuracy"] == report.scores["coloured"]["accuracy"]
    assert figures["accuracy"] > max(figures["chance"], figures["without_images"]) + 0.2
    assert figures["f1"] == pytest.approx(figures["accuracy"])
    assert f"unreadable photo: {skipped}." in score.summary.notes[0]
    with pytest.raises(ScenebaseError, match="reads boxes, not text"):
        scenebase.parse("Stir.", parser=task, model=report.model)


def test_crops_honour_rotation_and_smaller_copies(resnet, tmp_path):
    upright = Image.new("RGB", (40, 20), "red")
    upright.paste("blue", (20, 0, 40, 20))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.png", exif=exif)
    upright.save(tmp_path / "upright.png")
    encoder = CropEncoder(*frozen_encoder(str(resnet)))

    def halves(name, scale):
        picture = Picture(path=str(tmp_path / name), width=40 * scale, height=20 * scale)
        boxes = [Box(left * scale, 0, 20 * scale, 20 * scale) for left in (0, 20)]
        return encoder.encode(Document("a:b", pictures=[picture]), boxes)

    red, blue = halves("upright.png", 1)
    assert not np.allclose(red, blue)
    assert np.array_equal(halves("turned.png", 3), [red, blue])
