"""A snapshot stores names such as `levels:TABLE['imp']` for its assets and constants.

This module has the helpers for reading such a name, and the interface through which the writer asks
for names. `identity.names` decides what the names are.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping

from tiptap_actors.rollback.parts.stored_arrays import Array

MODULE_PREFIX = re.compile(r"^[\w.]+:")
"""Matches the `levels:` with which the name of a global begins."""
_POSITION = re.compile(r"\[[0-9]+\]")


class NameLookup(ABC):
    """Translates between live objects and their names, for one snapshot or one restore."""

    def __init__(self, parts: Mapping[str, object]) -> None:
        self.parts = parts
        """The objects that the State's other parts save, by names such as `(actors)`."""

    @abstractmethod
    def name_of(self, live: object, is_asset: bool) -> str | None:
        """Return the name under which a snapshot stores this asset or constant, if it has one."""

    @abstractmethod
    def named_ids(self) -> Collection[int]:
        """Return a collection with the id of every constant. It may have other ids too."""

    @abstractmethod
    def find(self, name: str) -> object:
        """Return the object that a name from a snapshot leads to, or None."""

    @abstractmethod
    def arrays(self) -> list[tuple[str, Array]]:
        """Return each NumPy array that has a name, with that name."""


def without_module(name: str) -> str:
    """Return a name as its own module writes it: `GOBLIN` for `levels:GOBLIN`."""
    return MODULE_PREFIX.sub("", name)


def ends_with_position(name: str) -> bool:
    """Return whether a name ends as `FACES[3]` does. A patch may put something else there."""
    last_subscript = name.rpartition("[")[2].removesuffix("]")
    return last_subscript.isdigit()


def has_position(name: str) -> bool:
    """Return whether any step of a name is a position, as in `items[3].stats`."""
    return bool(_POSITION.search(name))
