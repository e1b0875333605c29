"""This module searches what lies around a game's state, such as its globals, and gives paths to it.

The names of constants and the hints of `sync_test` both come from it. Unlike a walk, a search uses
no adapters, and enters only Python's plain containers and the game's own instances. What it meets
may be anything, so it runs none of an object's own code: no property, `__getattr__` or `__iter__`.
"""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from types import MemberDescriptorType, SimpleNamespace
from typing import Any, TypeAlias

from tiptap_actors.rollback.objects.capture.nodes import MISSING, is_atom
from tiptap_actors.rollback.objects.capture.paths import attribute_step, position_step, value_step
from tiptap_actors.rollback.objects.introspection.own_modules import is_the_games

Path: TypeAlias = tuple[str, ...]
"""The steps to an object, such as `("game", ".mobs", "[3]")`. `capture.paths` spells them."""
Labelled: TypeAlias = Iterable[tuple[str, object]]
"""Objects, each after the step that leads to it."""

_SEQUENCES = list, tuple, deque
_CONTAINERS = dict, *_SEQUENCES


def reachable(
    starts: Labelled, within: Callable[[Path, object], Labelled]
) -> Iterator[tuple[Path, object]]:
    """Yield each path from `starts` with what it leads to, breadth first.

    `within(path, holder)` gives what to search inside an object, and is usually `members_of` with
    some limit. An object is yielded for every way to it, but is entered only by the first.
    """
    queue: deque[tuple[Path, Labelled]] = deque([((), starts)])
    entered: dict[int, object] = {}  # which keeps each object alive, so that its id is not reused
    while queue:
        holder_path, contents = queue.popleft()
        for step, value in contents:
            path = (*holder_path, step)
            yield path, value
            if not is_atom(value) and id(value) not in entered:
                entered[id(value)] = value
                queue.append((path, within(path, value)))


def members_of(holder: Any) -> Iterator[tuple[str, object]]:
    """Yield a container's values and a game object's attributes, each after its step."""
    cls = type(holder)
    if issubclass(cls, dict):
        for position, (key, value) in enumerate(dict.items(holder)):
            yield value_step(key, position), value

    for base in _SEQUENCES:
        if issubclass(cls, base):
            steps = map(position_step, count())
            yield from zip(steps, base.__iter__(holder), strict=False)

    if has_own_attributes(holder):
        yield from attributes_of(holder)


def has_members(holder: object) -> bool:
    """Return whether `members_of` could find anything in an object."""
    return issubclass(type(holder), _CONTAINERS) or has_own_attributes(holder)


def has_own_attributes(holder: object) -> bool:
    """Return whether an object's attributes are the game's, unlike a logger's or a roster's."""
    cls = type(holder)
    can_have_attributes = bool(cls.__dictoffset__) or hasattr(cls, "__slots__")
    return cls is SimpleNamespace or (can_have_attributes and is_the_games(cls))


def own_attribute(instance: object, name: str) -> object:
    """Return an attribute from the instance's own slots or dictionary, or else MISSING."""
    cls = type(instance)
    slot = getattr(cls, name, None)
    if type(slot) is MemberDescriptorType:
        with contextlib.suppress(AttributeError):  # which an empty slot raises
            return slot.__get__(instance)

    if not cls.__dictoffset__:
        return MISSING
    return object.__getattribute__(instance, "__dict__").get(name, MISSING)


def attributes_of(instance: object) -> Iterator[tuple[str, object]]:
    """Yield what an instance has in its slots and then in its `__dict__`, each after its step."""
    for owner in reversed(type(instance).__mro__):
        for name, slot in sorted(vars(owner).items()):
            if type(slot) is MemberDescriptorType and name != "__dict__":
                with contextlib.suppress(AttributeError):  # the slot is empty
                    yield attribute_step(name), slot.__get__(instance)

    with contextlib.suppress(AttributeError):  # it has no dictionary
        attributes = object.__getattribute__(instance, "__dict__")
        for name, value in attributes.items():
            yield attribute_step(name), value
