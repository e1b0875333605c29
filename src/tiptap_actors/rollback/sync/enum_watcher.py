"""An enum member is saved by its name alone, so a step must never change its attributes.

`sync_test` watches the members of the game's enums for that.
"""

from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cached_property
from itertools import islice

from tiptap_actors.rollback.objects.adapters.registry import is_the_games
from tiptap_actors.rollback.objects.search import Path, members_of, reachable
from tiptap_actors.rollback.state import reach


class EnumWatcher:
    def __init__(self) -> None:
        self._pictures: dict[type[Enum], dict[Path, object]] = {}

    def watch(self, things: Iterable[object]) -> None:
        """Add the enums among these classes and members."""
        for thing in things:
            cls = thing if isinstance(thing, type) else type(thing)
            if issubclass(cls, Enum) and cls not in self._pictures and is_the_games(cls):
                self._pictures[cls] = _picture(cls)

    def changed(self) -> list[str]:
        """The names of all that differs from when its enum was added."""
        pictures = self._pictures.items()
        return [name for cls, first in pictures for name in reach.changes(first, _picture(cls))]


def _picture(cls: type[Enum]) -> dict[Path, object]:
    found = reachable(
        _attributes(cls), lambda _, each: () if isinstance(each, Enum) else members_of(each)
    )
    return reach.picture_of(dict(islice(found, reach.MAX_VALUES)))


def _attributes(cls: type[Enum]) -> Iterator[tuple[str, object]]:
    for name, member in cls.__members__.items():
        yield f"{cls.__name__}.{name}.value", member._value_
        for key, value in vars(member).items():
            is_enums_own = key.startswith("_") and key.endswith("_")
            if not is_enums_own and not isinstance(vars(cls).get(key), cached_property):
                yield f"{cls.__name__}.{name}.{key}", value
