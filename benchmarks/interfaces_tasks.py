"""What `interfaces.py` times. A task is made for each turn, so that its input can differ."""

import gzip
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import scenebase
from benchmarks.corpus import write_corpus
from scenebase import Library, Range

_TURNS = 5
_THINGS = ["man", "dog", "table", "tree", "car"]
_HITS = "nodes { key score matches { tuple boxes { x y } } }"
_SEARCH = f"query($text: String) {{ search(text: $text, first: 10) {{ {_HITS} }} }}"
_RUN = """mutation($run: String!, $dataset: String!, $parser: String!) {
  startRun(name: $run, dataset: $dataset, parser: $parser, wait: true) { state } }"""


@dataclass
class Task:
    python: Callable[[], object]
    command: Sequence[object] = ()
    query: str = ""
    variables: dict[str, object] = field(default_factory=dict)
    has_no_store: bool = False


Tasks = dict[str, Callable[[int], Task]]


def _search(library: Library, text: str) -> Task:
    return Task(lambda: library.search(text), ["search", text], _SEARCH, {"text": text})


def _predict(library: Library, dataset: str, parser: str, turn: int) -> Task:
    run = f"{parser}-{turn}"
    return Task(
        lambda: library.predict(dataset, run=run, parser=parser),
        ["predict", "--dataset", dataset, "--run", run, "--parser", parser],
        _RUN,
        {"run": run, "dataset": dataset, "parser": parser},
    )


def _load(library: Library, path: Path, dataset: str) -> Task:
    return Task(lambda: library.load(path, dataset=dataset), ["load", path, "--dataset", dataset])


def _unzipped(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes())


def _written(path: Path, text: str) -> Path:
    path.write_text(text)
    return path


def graphs(library: Library, data: Path, folder: Path, large: bool) -> Tasks:
    """1,000 or 100,000 generated images."""
    write_corpus(folder / "corpus", 100_000 if large else 1000, seed=23)
    library.load(folder / "corpus")
    library.prepare_search()

    def match(turn: int) -> Task:
        pattern = f"( {_THINGS[turn]} , ?p , ?x )"
        query = (
            "query($p: String!) { match(pattern: $p) { totalCount facets { values { count } } } }"
        )
        return Task(lambda: library.match(pattern), ["match", pattern], query, {"p": pattern})

    def cypher(turn: int) -> Task:
        query = (
            f"MATCH (:SbNode {{name: '{_THINGS[turn]}'}})-[e:SbEdge]->() RETURN e.label, count(*)"
        )
        return Task(lambda: library.cypher(query), ["cypher", query])

    def sorted_range(turn: int) -> Task:
        where, fields = f"coco_id={turn}..4000", {"coco_id": Range(turn, 4000)}
        return Task(
            lambda: next(library.documents(fields=fields, sort="flickr_id")),
            ["documents", "--field", where, "--sort", "flickr_id"],
            'query($w: String!) { documents(filter: {where: [$w]}, sort: "flickr_id") '
            "{ nodes { key } } }",
            {"w": where},
        )

    def set_fields(turn: int) -> Task:
        key = f"vg:{turn + 1}"
        return Task(
            lambda: library.set_fields(key, {"album": "home"}),
            ["set-fields", key, "album=home"],
            'mutation($key: String!) { setFields(document: $key, fields: {album: "home"}) { id } }',
            {"key": key},
        )

    def delete(turn: int) -> Task:
        key = f"vg:{turn + 100}"
        return Task(
            lambda: library.delete_documents(key),
            ["delete", "--document", key],
            "mutation($key: String!) { deleteDocument(key: $key) }",
            {"key": key},
        )

    return {
        "search with a denial": lambda n: _search(library, f"a white {_THINGS[n]} without a hat"),
        "match, with facets": match,
        "Cypher": cypher,
        "documents in a range, sorted": sorted_range,
        "list the fields": lambda _: Task(library.fields, ["fields"], "{ fields { name } }"),
        "table of edges; to Parquet": lambda n: Task(
            lambda: library.table("edges"), ["export", folder / f"{n}.parquet", "--table", "edges"]
        ),
        "set a field": set_fields,
        "delete a document": delete,
    }


def texts(library: Library, data: Path, folder: Path, large: bool) -> Tasks:
    """One, or 200, of LLaVA's descriptions. Another model's are the references."""
    size = 200 if large else 1
    answers, references = (
        [json.loads(line)["caption"].replace("\n", " ") for line in _unzipped(path).splitlines()][
            :size
        ]
        for name in ("llava-1.5", "shikra")
        for path in [data / "descriptions" / "unlabelled" / f"{name}.jsonl.gz"]
    )
    rows = "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(answers))
    library.load(table := _written(folder / "answers.jsonl", rows), dataset="answers")
    files = [
        _written(folder / f"{name}.txt", "\n".join(lines))
        for name, lines in (("given", answers), ("gold", references))
    ]
    passage, gold = " ".join(answers[:50]), [[each] for each in references]

    def score(profile: str) -> Task:
        return Task(
            lambda: scenebase.score_captions(answers, gold, profile=profile),
            ["score", *files, "--captions", "--profile", profile],
            "query($given: [String!]!, $gold: [[String!]!]!, $profile: String) { scoreCaptions("
            "captions: $given, gold: $gold, profile: $profile) { figures { name value } } }",
            {"given": answers, "gold": gold, "profile": profile},
            has_no_store=True,
        )

    return {
        "parse one text (1 or 50 joined)": lambda _: Task(
            lambda: scenebase.parse(passage),
            ["parse", passage],
            "query($text: String!) { parse(text: $text) { json } }",
            {"text": passage},
            has_no_store=True,
        ),
        "parse stored texts": lambda turn: _predict(library, "answers", "scene", turn),
        **{
            f"score by `{name}`": lambda _, p=name: score(p) for name in ("soft", "detail", "chair")
        },
        "load a table": lambda turn: _load(library, table, f"copy-{turn}"),
    }


def recipes(library: Library, data: Path, folder: Path, large: bool) -> Tasks:
    """The shortest web recipe, or the 50 longest."""
    found = json.loads(_unzipped(data / "recipes" / "web" / "recipes.json.gz"))
    found = sorted(
        (each for each in found if len(each["recipeInstructions"]) > 2),
        key=lambda each: len(str(each["recipeInstructions"])),
        reverse=large,
    )
    file = _written(folder / "web.json", json.dumps(found[: 50 if large else 1]))
    library.load(file, dataset="web")
    key = next(library.documents("web")).key

    def asking(question: str, selection: str) -> Task:
        return Task(
            lambda: getattr(library.recipe(key, parse=True), question)(),
            ["recipe", question, key, "--parse"],
            f"query($key: String!) {{ recipe(key: $key, parse: true) {{ {selection} }} }}",
            {"key": key},
        )

    return {
        "one recipe's steps": lambda _: asking("steps", "steps { needs lines duration }"),
        "its ingredient lines": lambda _: asking("ingredients", "ingredients { amount food }"),
        "its containers": lambda _: asking("containers", "containers { fillings { step } }"),
        "parse stored recipes": lambda turn: _predict(library, "web", "flow", turn),
    }


def photos(library: Library, data: Path, folder: Path, large: bool) -> Tasks:
    """One, or 20, of COCO's photos."""
    size, files = 20 if large else 1, sorted((data / "photos" / "yolo" / "images").rglob("*.jpg"))
    for turn in range(_TURNS):
        (album := folder / f"album-{turn}").mkdir()
        for file in files[turn * size :][:size]:
            shutil.copy(file, album)
        library.load(album)
    library.look("album-0")
    key = next(library.documents("album-0")).key

    def check(turn: int) -> Task:
        caption = f"two people beside a red {_THINGS[turn]}"
        return Task(
            lambda: library.check_caption(caption, key),
            ["check", key, caption],
            "query($c: String!, $key: String!) { checkCaption(caption: $c, document: $key) "
            "{ seenShare } }",
            {"c": caption, "key": key},
        )

    def by_picture(turn: int) -> Task:
        return Task(
            lambda: library.search(image=files[-1 - turn]), ["search", "--image", files[-1 - turn]]
        )

    return {
        "look at photos": lambda turn: _predict(library, f"album-{turn}", "vision", turn),
        "search them": lambda n: _search(library, f"two people left of a {_THINGS[n]}"),
        "search by a picture": by_picture,
        "check a caption": check,
    }


GROUPS = {each.__name__: each for each in (graphs, texts, recipes, photos)}
