"""The scene parser beside Flan-T5, text in and graphs out, on the same cores."""

import copy
import csv
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import scenebase
from benchmarks.parsing_quality import dev_figures
from benchmarks.table import Row
from scenebase import loaders
from scenebase.lexicon.sense_priors import SensePriors, Senses
from scenebase.parsers import load_parser
from scenebase.schema import Document
from scenebase.support.threads import thread_count

PROMPT = "Generate Scene Graph: "
T5_BATCH = 32
ROUNDS = 3

_OTHERS = {
    "Descriptions F1": ("a second labelling, of 100 texts", 94.1),
    "Descriptions F1, objects": ("a second labelling, of 100 texts", 98.1),
    "Descriptions F1, attributes": ("a second labelling, of 100 texts", 92.2),
    "Descriptions F1, relations": ("a second labelling, of 100 texts", 91.1),
    "FACTUAL SPICE": ("Flan-T5-base, published on test", 93.3),
    "FACTUAL set match": ("Flan-T5-base, published on test", 81.4),
    "DiscoSG SPICE": ("T5-large, published on test", 69.4),
}

Pairs = list[tuple[str, str]]


def rows(data: Path, quick: bool) -> Iterator[Row]:
    for measure, figure in dev_figures(data).items():
        yield Row("Parse", measure, figure, *_OTHERS[measure], higher_is_better=True)
    with (data / "factual/factual_sg/dev.csv").open(encoding="utf-8") as file:
        pairs = [(row["caption"], row["scene_graph"]) for row in csv.DictReader(file)]
    ours = partial(scenebase.parse, [caption for caption, _ in pairs], conventions="factual")
    ours()
    rivals = {
        "Flan-T5-base, transformers": (_transformers, 32 if quick else 128),
        "Flan-T5-small, CTranslate2 int8": (_ctranslate2, 128 if quick else 512),
    }
    for name, (prepare, count) in rivals.items():
        theirs = prepare(pairs[:count])
        # Taking turns spreads any other load on the machine over both.
        turns = [
            (_rate(ours, len(pairs)), _rate(theirs, count)) for _ in range(1 if quick else ROUNDS)
        ]
        mine, other = map(statistics.median, zip(*turns, strict=True))
        yield Row("Parse FACTUAL dev", "captions/s", mine, name, other, higher_is_better=True)
    yield from _synset_rows(data)


def _synset_rows(data: Path) -> Iterator[Row]:
    """Visual Genome's own names in, its own synsets as the answer, on graphs not trained on."""
    records = loaders.read([data / "visual-genome/visualsense/scene_graphs.json.gz"])
    gold = [graph for each in records if isinstance(each, Document) for graph in each.graphs]
    ours, first = copy.deepcopy(gold), copy.deepcopy(gold)
    for mine, plain in zip(ours, first, strict=True):
        load_parser().senses.label(mine)
        Senses(SensePriors()).label(plain)
    for part in ("nodes", "edges"):
        wanted, *answers = (
            [each.synsets[:1] for graph in graphs for each in getattr(graph, part)]
            for graphs in (gold, ours, first)
        )
        mine, plain = (
            100 * statistics.mean(a == b for a, b in zip(wanted, given, strict=True) if a)
            for given in answers
        )
        yield Row(f"Synsets of {part}", "accuracy, %", mine, "first sense", plain, True)


def _rate(work: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    work()
    return count / (time.perf_counter() - start)


def _batches(pairs: Pairs, tokenizer) -> Iterator[tuple[list[str], int]]:
    """Prompts, with the mean length of their gold graphs.

    The untuned models cost what the tuned ones do once they must write as much. Sorting by that
    length and using the mean spares them all padding, which a real run could not do.
    """
    sized = sorted((len(tokenizer(graph).input_ids), PROMPT + text) for text, graph in pairs)
    for start in range(0, len(sized), T5_BATCH):
        lengths, prompts = zip(*sized[start : start + T5_BATCH], strict=True)
        yield list(prompts), round(statistics.mean(lengths))


def _transformers(pairs: Pairs) -> Callable[[], None]:
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    torch.set_num_threads(thread_count())
    tokenizer = AutoTokenizer.from_pretrained("google/flan-t5-base")
    model = AutoModelForSeq2SeqLM.from_pretrained("google/flan-t5-base").eval()
    batches = list(_batches(pairs, tokenizer))

    def generate(batches: list[tuple[list[str], int]]) -> None:
        for prompts, length in batches:
            inputs = tokenizer(prompts, return_tensors="pt", padding=True)
            written = model.generate(
                **inputs, do_sample=False, min_new_tokens=length, max_new_tokens=length
            )
            tokenizer.batch_decode(written)

    generate([([PROMPT], 2)])
    return partial(generate, batches)


def _ctranslate2(pairs: Pairs) -> Callable[[], None]:
    import ctranslate2
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("google/flan-t5-small")
    with tempfile.TemporaryDirectory() as folder:
        converter = ctranslate2.converters.TransformersConverter("google/flan-t5-small")
        converter.convert(folder, quantization="int8", force=True)
        model = ctranslate2.Translator(folder, compute_type="int8", intra_threads=thread_count())
    batches = list(_batches(pairs, tokenizer))

    def generate(batches: list[tuple[list[str], int]]) -> None:
        for prompts, length in batches:
            pieces = [tokenizer.convert_ids_to_tokens(ids) for ids in tokenizer(prompts).input_ids]
            for result in model.translate_batch(
                pieces, beam_size=1, min_decoding_length=length, max_decoding_length=length
            ):
                tokenizer.convert_tokens_to_string(result.hypotheses[0])

    generate([([PROMPT], 2)])
    return partial(generate, batches)
