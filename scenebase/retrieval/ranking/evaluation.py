"""Scores searches whose answers are known."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from scenebase.loaders.files import InputFile, find_files
from scenebase.loaders.jsonstream import json_records
from scenebase.loaders.rows import table_rows
from scenebase.retrieval.index.arrays import Array
from scenebase.schema import InputError
from scenebase.scoring.statistics import bootstrap

CUTOFFS = (1, 10, 100)
_QUERY_COLUMNS = ("query", "text")
_ANSWER_COLUMNS = ("answer", "id", "key")
_REMEDY = "Give each row a `query` and an `answer`, which is a document's id or key."


class Figure(msgspec.Struct):
    value: float
    low: float
    high: float
    """The ends of a 95% bootstrap interval."""


class SearchScores(msgspec.Struct):
    figures: dict[str, Figure]
    """`recall_at_1`, `recall_at_10`, `recall_at_100`, `median_rank` and `mean_reciprocal_rank`."""
    documents: int
    ranks: list[int]
    """Of each query's best answer, from 1; an answer that was not found ranks below them all."""


def summarise(ranks: Sequence[int], documents: int) -> SearchScores:
    values, statistic = np.array(ranks), partial(_figures, documents=documents)
    intervals = bootstrap(values, statistic)
    figures = {name: Figure(value, *intervals[name]) for name, value in statistic(values).items()}
    return SearchScores(figures, documents, list(ranks))


def _figures(ranks: Array, documents: int) -> dict[str, float]:
    figures = {f"recall_at_{k}": float(np.mean(ranks <= min(k, documents))) for k in CUTOFFS}
    figures["median_rank"] = float(np.median(ranks))
    return figures | {"mean_reciprocal_rank": float(np.mean((ranks <= documents) / ranks))}


def read_answers(path: Path) -> Iterator[tuple[str, str, str]]:
    """The place, query and answer of each row of a CSV, TSV, JSON or JSON Lines file."""
    with ExitStack() as cleanup:
        for file in find_files(path, cleanup):
            if isinstance(file, InputError):
                raise file
            for place, row in _rows(file):
                query, answer = (
                    next(
                        (str(row[name]).strip() for name in names if row.get(name) is not None), ""
                    )
                    for names in (_QUERY_COLUMNS, _ANSWER_COLUMNS)
                )
                if not (query and answer):
                    raise InputError(file, place, "the query or its answer is missing", _REMEDY)
                yield f"{file}, {place}", query, answer


def _rows(file: InputFile) -> Iterator[tuple[str, dict[str, str | int | None]]]:
    if next((line for line in file.lines() if line.strip()), "").lstrip().startswith(("{", "[")):
        for place, record in json_records(file):
            try:
                row = msgspec.json.decode(record, type=dict)
            except msgspec.DecodeError as error:
                raise InputError(file, place, str(error), _REMEDY) from error
            yield place, {name.lower(): value for name, value in row.items()}
        return
    for place, cells in table_rows(file, _has_both, "query and answer"):
        if isinstance(cells, InputError):
            raise cells
        yield place, dict(cells)


def _has_both(columns: list[str]) -> bool:
    return all({*names} & {*columns} for names in (_QUERY_COLUMNS, _ANSWER_COLUMNS))
