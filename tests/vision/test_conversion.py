"""The converted networks against transformers, on the same inputs."""

import json

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from benchmarks.vision_baselines import reference_detector, reference_embedder
from scenebase.parsers.projection.encoder import Encoder
from scenebase.pretrained import siglip
from scenebase.pretrained.bert import LAYERS
from scenebase.pretrained.model import PretrainedModel
from scenebase.schema import ScenebaseError
from scenebase.support.hub import fetch, revision_of
from scenebase.support.pictures import open_picture
from scenebase.support.runtime import inference_session
from scenebase.vision.detector import DEFAULT_DETECTOR, Detector, detector_pixels
from scenebase.vision.embedder import DEFAULT_EMBEDDER
from scenebase.vision.geometry import overlaps
from scenebase.vision.photo import Models
from tests.samples import EXAMPLES

TEXTS = ["A cat's green eyes, up close!", "an espresso on a saucer " * 20]


@pytest.fixture(autouse=True)
def _without_gradients():
    with torch.no_grad():
        yield


@pytest.fixture(scope="module")
def coffee():
    return open_picture(EXAMPLES / "photos/coffee.jpg")


def unit(tensor):
    return torch.nn.functional.normalize(tensor, dim=-1).numpy()


def test_siglip_gives_the_vectors_of_transformers(models, coffee):
    reference = reference_embedder()
    picture = reference.pictures([coffee])[0]
    assert models.embedder.picture(coffee) @ picture > 0.99
    for text, expected in zip(TEXTS, reference.texts(TEXTS), strict=True):
        assert models.embedder.text(text) @ expected > 0.997
    # The processor here may take 8-bit weights. These are what one without VNNI gets.
    session = inference_session(siglip.patches(models.embedder.model.builder(63)))
    pixels = np.asarray(coffee.resize((224, 224), Image.Resampling.BICUBIC))
    (patches,) = session.run(None, {"pixels": pixels})
    assert models.embedder.pooled(patches, np.ones((1, len(patches))))[0] @ picture > 0.99


def test_detr_gives_the_boxes_of_transformers(models, coffee):
    probabilities, boxes = reference_detector().queries(detector_pixels(coffee))
    exact = Detector(quantised=False).queries(coffee)
    assert np.allclose(exact.probabilities, probabilities, atol=2e-3)
    assert np.allclose(exact.boxes, boxes, atol=2e-3)
    quick, sure = models.detector.queries(coffee), probabilities.max(axis=1) > 0.9
    assert sure.sum() >= 2
    for label, box in zip(probabilities.argmax(axis=1)[sure], boxes[sure], strict=True):
        assert (overlaps(box, quick.boxes) * (quick.probabilities[:, label] > 0.6)).max() > 0.8


def test_bert_gives_the_states_of_transformers():
    name, words = "sentence-transformers/all-MiniLM-L6-v2", ["dogs", "chase", "skateboarders"]
    options = {"revision": revision_of(name)}
    ids = transformers.AutoTokenizer.from_pretrained(name, **options)(
        words, is_split_into_words=True, return_tensors="pt"
    )
    states = transformers.AutoModel.from_pretrained(name, **options)(
        **ids, output_hidden_states=True
    )
    (encoded,) = Encoder(name).encode([words])
    assert np.allclose(encoded.vectors, unit(states.hidden_states[LAYERS][0, 1:-1]), atol=1e-3)


def test_a_folder_of_other_siglip_weights_converts_exactly_in_floats(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENEBASE_CACHE", str(tmp_path / "cache"))
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "intermediate_size": 64}
    shape |= {"num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.SiglipConfig(
        text_config=shape | {"max_position_embeddings": 8},
        vision_config=shape | {"image_size": 32, "patch_size": 8},
    )
    reference = transformers.SiglipModel(config).eval()
    for weights in reference.parameters():
        weights += 0.1 * torch.randn_like(weights)
    reference.save_pretrained(tmp_path / "models/small")
    model = PretrainedModel(Models(tmp_path / "models").embedder_name, "siglip")

    def run(network, **inputs):
        return model.session(network, quantised=False).run(None, inputs)[0]

    pixels, ids = torch.randint(256, (32, 32, 3), dtype=torch.uint8), torch.randint(99, (1, 8))
    expected = reference(ids, (pixels.permute(2, 0, 1)[None] / 127.5 - 1))
    patches, shares = run("patches", pixels=pixels.numpy()), np.ones((1, 16), np.float32)
    assert np.allclose(
        run("pooling", patches=patches, shares=shares), expected.image_embeds, atol=1e-4
    )
    assert np.allclose(run("text", ids=ids.numpy()), expected.text_embeds, atol=1e-4)


def test_a_folder_that_does_not_fit_is_refused_with_the_cause(tmp_path):
    with pytest.raises(ScenebaseError, match="holds no SigLIP or DETR model"):
        Models(tmp_path)
    (tmp_path / "config.json").write_bytes(fetch(DEFAULT_DETECTOR, "config.json").read_bytes())
    with pytest.raises(ScenebaseError, match="has no model.safetensors"):
        Detector(str(tmp_path))
    (tmp_path / "model.safetensors").write_text("cut short")
    with pytest.raises(ScenebaseError, match="its weights do not fit"):
        Detector(str(tmp_path))
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "yolos"}))
    with pytest.raises(ScenebaseError, match="its type is yolos"):
        Detector(str(tmp_path))


def test_the_default_models_are_pinned():
    assert all(len(revision_of(name)) == 40 for name in (DEFAULT_EMBEDDER, DEFAULT_DETECTOR))
