"""A state's ordinary objects as plain data, nearest the roots first and each under its path."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from tiptap_actors.cli.long_lists import LongList
from tiptap_actors.rollback.objects.capture.nodes import MISSING
from tiptap_actors.rollback.objects.capture.paths import extended
from tiptap_actors.rollback.objects.diff.comparison import record_of
from tiptap_actors.rollback.objects.format.entries import Ref
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.parts.differences import Described
from tiptap_actors.rollback.parts.records import Record


class Listing:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.paths = graph, graph.paths()
        # Enums, functions, assets and NumPy's numbers are shown where they are used.
        self.objects = [at for at in self.paths if self._has_own_line(at)]
        self.parts = [
            at
            for at in self.paths
            if at < graph.first_value and self._style(at) in ("part", "array")
        ]

    def entries(self, limit: int | None) -> LongList:
        def make(start: int, stop: int) -> list[dict[str, Any]]:
            return [self._entry(at, limit) for at in self.objects[start:stop]]

        return LongList(len(self.objects), limit, make, 64)

    def records(self, limit: int | None) -> Iterator[tuple[str, Record]]:
        """The rosters, arrays and generators among the objects, which are shown as parts are."""
        return ((self.paths[at], record_of(self.graph.entries[at])) for at in self.parts[:limit])

    def _style(self, at: int) -> str:
        return self.graph.entries[at].shape.style

    def _has_own_line(self, at: int) -> bool:
        if self._style(at) in ("part", "array"):
            return bool(self.graph.entries[at].attributes)
        return self._style(at) not in ("name", "asset")

    def _entry(self, at: int, limit: int | None) -> dict[str, Any]:
        entry, children = self.graph.entries[at], self.graph.children(at)
        named = list(islice(children, len(entry.named())))
        members = (child for child in children if not child[0].startswith(".keys()"))
        return {
            "path": self.paths[at],
            "class": entry.shape.name,
            "attributes": {
                step.removeprefix("."): self._value(at, step, token)
                for step, token in named
                if token is not MISSING
            },
            "size": len(entry.keys) if entry.shape.style in ("list", "set", "dict") else 0,
            "items": [
                [step, self._value(at, step, token)] for step, token in islice(members, limit)
            ],
        }

    def _value(self, holder: int, step: str, token: Any) -> Any:
        """A link says where its object is listed, unless that is here."""
        if type(token) is not Ref:
            return token
        words, home = self.graph.described(token), self.paths[token]
        is_listed = token < self.graph.first_value and self._style(token) != "asset"
        if is_listed and home != extended(self.paths[holder], step):
            return Described(f"{words.removesuffix('>')} at {home}>")
        return Described(words)
