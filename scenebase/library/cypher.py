"""Cypher on the property graph."""

from typing import Any

from scenebase.library.base import LibraryBase


class Querying(LibraryBase):
    def cypher(self, query: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """Run a read-only query at the latest commit; returns a dict for each row.

        A node or relationship comes as its properties. docs/cypher.md has the graph's schema.
        """
        return self.store.cypher(query, parameters)
