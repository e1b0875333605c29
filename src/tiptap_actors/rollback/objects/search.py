"""This module searches what lies around a game, such as its globals, and labels what it finds.

The names of constants and the hints of `sync_test` both come from it. What it meets may be
anything, so it runs none of an object's own code.
"""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from types import MemberDescriptorType, SimpleNamespace
from typing import Any, TypeAlias

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.adapters.registry import is_the_games
from tiptap_actors.rollback.objects.capture.nodes import MISSING, is_atom

Path: TypeAlias = tuple[str, ...]
"""Labels such as `.hero` and `[3]`."""
Labelled: TypeAlias = Iterable[tuple[str, object]]


def reachable(
    starts: Labelled, within: Callable[[Path, object], Labelled]
) -> Iterator[tuple[Path, object]]:
    """Each path and what it leads to, the nearest first. An object is entered only by its first."""
    waiting, entered = deque[tuple[Path, Labelled]]([((), starts)]), dict[int, object]()
    while waiting:
        path, members = waiting.popleft()
        for label, member in members:
            yield (inner := (*path, label)), member
            if not is_atom(member) and id(member) not in entered:
                entered[id(member)] = member
                waiting.append((inner, within(inner, member)))


def members_of(holder: Any) -> Iterator[tuple[str, object]]:
    """The values in a container, and the attributes of an instance of one of the game's classes."""
    cls = type(holder)
    if issubclass(cls, dict):
        for at, (key, value) in enumerate(dict.items(holder)):
            yield f"[{short_repr(key)}]" if is_atom(key) else f".values()[{at}]", value
    for base in (list, tuple, deque):
        if issubclass(cls, base):
            yield from ((f"[{at}]", value) for at, value in enumerate(base.__iter__(holder)))
    if has_own_attributes(holder):
        yield from attributes_of(holder)


def has_members(holder: object) -> bool:
    """Return whether `members_of` could find anything in it."""
    return issubclass(type(holder), (dict, list, tuple, deque)) or has_own_attributes(holder)


def has_own_attributes(holder: object) -> bool:
    """Whether its attributes are the game's: not those of a logger, a roster or a timeline."""
    cls = type(holder)
    has_any = bool(cls.__dictoffset__) or hasattr(cls, "__slots__")
    return cls is SimpleNamespace or (has_any and is_the_games(cls))


def own_attribute(instance: object, name: str) -> object:
    """Return an attribute from the instance's own dictionary or slots, or else MISSING."""
    cls = type(instance)
    if type(slot := getattr(cls, name, None)) is MemberDescriptorType:
        with contextlib.suppress(AttributeError):
            return slot.__get__(instance)
    attributes = object.__getattribute__(instance, "__dict__") if cls.__dictoffset__ else {}
    return attributes.get(name, MISSING)


def attributes_of(instance: object) -> Iterator[tuple[str, object]]:
    for owner in reversed(type(instance).__mro__):
        for name, slot in sorted(vars(owner).items()):
            if type(slot) is MemberDescriptorType and name != "__dict__":
                with contextlib.suppress(AttributeError):
                    yield f".{name}", slot.__get__(instance)
    with contextlib.suppress(AttributeError):
        attributes = object.__getattribute__(instance, "__dict__")
        yield from ((f".{name}", value) for name, value in attributes.items())
