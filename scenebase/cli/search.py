"""`search`, `match` and `synsets`."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scenebase.cli.options import field_option, json_option, note, opened, print_json, store_option
from scenebase.schema import InputError, NotFound, ScenebaseError

if TYPE_CHECKING:
    from scenebase.retrieval.results import Results

_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option(
            "-k",
            type=click.IntRange(0),
            default=10,
            show_default=True,
            metavar="N",
            help="How many to show.",
        ),
        click.option(
            "--offset",
            type=click.IntRange(0),
            default=0,
            metavar="N",
            help="How many to pass over first.",
        ),
        click.option("--dataset", help="Use only this dataset's texts and graphs."),
        click.option("--run", help="Use only this run's graphs."),
        click.option("--split", help="Use only this split."),
        click.option("--kind", type=click.Choice(["image", "recipe"]), help="Only such documents."),
        field_option,
        store_option,
        json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("text", required=False)
@click.option(
    "--input", "lines", type=_FILE, help="A file with a query on each line; - is standard input."
)
@click.option("--graph", metavar="FACTS", help="Search by a graph in FACTUAL's notation.")
@click.option("--like", metavar="KEY", help="Search by a stored document.")
@click.option("--image", type=click.Path(exists=True, dir_okay=False), help="Search by a picture.")
@click.option(
    "--answers", type=_FILE, help="Score a CSV or JSON Lines file of `query` and `answer`."
)
@click.option(
    "--explain/--no-explain",
    default=None,
    help="Say what each hit matched.  [default: on, but off with --input]",
)
@click.option(
    "--nearest/--no-nearest",
    default=True,
    show_default=True,
    help="After the matches, list the nearest other documents.",
)
@click.option("--sort", metavar="FIELD", help="List only the matches, in the order of a field.")
@click.option("--descending", is_flag=True, help="Reverse the order of --sort.")
@_shared_options
def search(
    text: str | None,
    lines: Path | None,
    graph: str | None,
    like: str | None,
    image: str | None,
    answers: Path | None,
    explain: bool | None,
    nearest: bool,
    sort: str | None,
    descending: bool,
    k: int,
    offset: int,
    store: str | None,
    as_json: bool,
    **filters: Any,
) -> None:
    """Rank images and recipes by a description, and say which nodes and boxes matched.

    \b
    a man in a red shirt riding a bike     attributes, relations and counts bind to things
    a street without cars, dog -snow       what a match must not have
    """
    from scenebase.cli import search_output as output

    given = [each for each in (text, lines, graph, like, image, answers) if each is not None]
    if len(given) != 1:
        raise click.UsageError("Give one of TEXT, --input, --graph, --like, --image and --answers.")
    with opened(store) as library:
        finder = library.finder(**filters)
        find = partial(
            finder.search, k=k, offset=offset, nearest=nearest, sort=sort, descending=descending
        )
        if answers:
            scores = finder.score(answers)
            (print_json if as_json else output.print_scores)(scores)
        elif lines:
            for query, results in _each_line(partial(find, explain=bool(explain)), lines):
                output.print_results(query, results, offset, as_json, titled=True)
        else:
            results = find(text, graph=graph, like=like, image=image, explain=explain is not False)
            output.print_results(
                str(given[0]), results, offset, as_json, graded=not (like or image)
            )


def _each_line(find: Callable[[str], "Results"], path: Path) -> Iterator[tuple[str, "Results"]]:
    """A line without words gets no hits, so that the output stays in step with the file."""
    from scenebase.loaders.files import InputFile
    from scenebase.retrieval.index.analyzer import UnusableQuery
    from scenebase.retrieval.results import Results
    from scenebase.schema import Graph
    from scenebase.support.progress import progress

    lines = InputFile(str(path), path, partial(click.open_file, path, "rb")).lines()
    queries = [(at, line.strip()) for at, line in enumerate(lines, 1) if line.strip()]
    if not queries:
        raise InputError(path, None, "it holds no query", "Write a query on each line.")
    for number, query in progress(queries, label="Searching", unit="queries"):
        try:
            yield query, find(query)
        except UnusableQuery as error:
            note(f"{path}, line {number}: {error}")
            yield query, Results([], 0, Graph())


@click.command()
@click.argument("pattern")
@click.option(
    "--facets",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    metavar="N",
    help="How many values to count for each variable.",
)
@_shared_options
def match(
    pattern: str, facets: int, k: int, offset: int, store: str | None, as_json: bool, **filters: Any
) -> None:
    """Find every exact match of a graph pattern, with a total and facets.

    \b
    ( man , wear , ?x )                    what do men wear?
    ( animal.n.01+ , on , sofa|couch )     a synset with its hyponyms; either name
    ( bus , is , ?colour )                 an attribute
    ( man , ~ride , ?x )                   ride, rides, riding
    ( cup , @left of , plate )             boxes: left of, right of, above, below, inside, overlaps
    ( man ) , not ( man , wear , hat )     an absent part
    ( man , ~wear , ?x ) , ?x = shirt      only one value of a facet
    """
    from scenebase.cli.search_output import print_matches

    with opened(store) as library:
        found = library.match(pattern, k, offset=offset, facet_size=facets, **filters)
    (print_json if as_json else print_matches)(found)


@click.command()
@click.argument("text", required=False)
@click.option(
    "--pos", type=click.Choice(["n", "v", "a", "r"]), help="Nouns, verbs, adjectives or adverbs."
)
@click.option("--in-use", is_flag=True, help="Only synsets that the store's graphs carry.")
@_shared_options
def synsets(
    text: str | None,
    pos: str | None,
    in_use: bool,
    k: int,
    offset: int,
    store: str | None,
    as_json: bool,
    **filters: Any,
) -> None:
    """Find WordNet 3.0 synsets by a word or a description; without one, list the most used.

    With a store, each synset comes with its number of uses and example documents.
    """
    from contextlib import ExitStack

    from scenebase.cli.search_output import print_synsets
    from scenebase.library.search.synsets import find_synsets

    with ExitStack() as stack:
        try:
            finder = stack.enter_context(opened(store)).finder(**filters)
        except ScenebaseError as error:
            if store or in_use or text is None or any(filters.values()):
                raise
            if not isinstance(error, NotFound):
                note(f"Uses are not counted. {error}")
            finder = None
        in_use = in_use or text is None
        found = find_synsets(text, k, finder, pos=pos, in_use=in_use, offset=offset)
    if as_json:
        print_json({"query": text, "synsets": found})
    else:
        print_synsets(found)
