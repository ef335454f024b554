"""Filters, order and summaries of documents' fields."""

import datetime

import pytest

from scenebase import Document, Graph, ScenebaseError, Text
from scenebase.schema.fields import Range
from scenebase.store import Filter

FIELDS = {
    "a": {"Rating": 10, "taken": "2024-05-31T23:59:59+02:00", "tags": ["sea", "sun"]},
    "b": {"rating": "9.5", "taken": "2023:12:01 08:00:00", "tags": "sun"},
    "c": {"rating": -0.1, "taken": "2024-06-01", "place": "x; y"},
    "d": {"rating": "unrated", "taken": "2024 or so"},
    "e": {},
}


def test_alternatives_ranges_order_and_summaries(library):
    with library.store.write() as write:
        write.put(
            Document(f"p:{name}", texts=[Text(name, "1", "mine")], fields=fields)
            for name, fields in FIELDS.items()
        )
    snapshot = library.snapshot()

    def found(**selection):
        return "".join(document.id for document in snapshot.documents(Filter(**selection)))

    for fields, expected in [
        ({"rating": "10"}, "a"),
        ({"RATING": [10, "unrated", 3]}, "ad"),
        ({"rating": []}, ""),
        ({"rating": Range(-0.1, "9.5")}, "bc"),
        ({"rating": Range(low=0)}, "ab"),
        ({"rating": [Range(high=0), "unrated"]}, "cd"),
        ({"taken": Range(2024, 2024)}, "ac"),
        ({"taken": Range(high="2024-05")}, "ab"),
        ({"taken": Range(datetime.date(2024, 6, 1))}, "c"),
        ({"tags": "sun", "rating": Range(high=9.9)}, "b"),
        ({"tags": ["sea", "snow"]}, "a"),
        ({"place": "x; y"}, "c"),
    ]:
        assert found(fields=fields) == expected, fields
        assert "".join(text.content for text in snapshot.texts(Filter(fields=fields))) == expected
    assert snapshot.count(Graph, Filter(fields={"tags": "sun"})) == 0
    with pytest.raises(ScenebaseError, match="not a range"):
        Range("soon", 3)

    assert (found(sort="rating"), found(sort="taken", descending=True)) == ("cbade", "cabde")
    [(position, _), _] = snapshot.page(Document, Filter(sort="rating"), 0, 2)
    assert snapshot.page(Document, Filter(sort="rating"), position, 1)[0][1].id == "b"
    rating, taken, tags, _ = snapshot.fields(limit=1)
    assert (rating.kind, rating.documents, rating.low, rating.high) == ("number", 4, "-0.1", "10")
    assert (taken.kind, taken.high) == ("date", "2024-06-01")
    assert (tags.distinct, tags.values) == (2, [("sun", 2)])
