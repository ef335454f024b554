"""A toy corpus and a tiny encoder, so that real training takes seconds and no download."""

import csv
from itertools import product

import pytest

ANIMALS = ["dog", "cat", "horse", "cow", "bird", "sheep"]
COLOURS = ["red", "black", "white", "brown"]
PLACES = {"bench": "tree", "table": "lamp", "rock": "sky", "bed": "pillow"}
"""Each place with a thing that is always there too, but never mentioned."""
VERBS = {"sitting on": "sit on", "near": "near"}


@pytest.fixture(params=["fp32", "bf16"])
def precision(request, monkeypatch):
    """Trains in both, whichever this processor would choose."""
    from scenebase.training import trainer

    monkeypatch.setattr(trainer, "has_bfloat16", lambda device: request.param == "bf16")


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    torch = pytest.importorskip("torch")
    from transformers import BertConfig, BertModel, BertTokenizer

    torch.set_num_threads(1)
    torch.manual_seed(0)
    words = [*ANIMALS, *COLOURS, *PLACES, "a", "sitting", "on", "near", ".", "it", "is", "not"]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    folder = tmp_path_factory.mktemp("encoder")
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    model = BertModel(BertConfig(vocab_size=len(tokens), num_hidden_layers=1, **sizes))
    # As in a pretrained encoder, words start far apart. Drowned by the position embeddings, they
    # would be told apart or not by the luck of rounding, which differs between processors.
    torch.nn.init.orthogonal_(model.embeddings.word_embeddings.weight, gain=0.6)
    model.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """`toy` has what its texts say; `scenes` also has what they leave out."""
    folder = tmp_path_factory.mktemp("corpus")
    cases = list(product(COLOURS, ANIMALS, VERBS, PLACES))
    for name in ("toy", "scenes"):
        with (folder / f"{name}.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "text", "graph"])
            for number in range(len(cases) // (1 if name == "toy" else 3)):
                colour, animal, verb, place = cases[number * 37 % len(cases)]
                graph = f"( {animal} , is , {colour} ) , ( {animal} , {VERBS[verb]} , {place} )"
                graph += f" , ( {PLACES[place]} )" * (name == "scenes")
                writer.writerow([number, f"a {colour} {animal} {verb} a {place}", graph])
    return folder
