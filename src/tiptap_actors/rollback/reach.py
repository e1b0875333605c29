"""Walks from a game's step to what it could change, saved or not, so that errors can name it.

The walk is a best effort. It follows attributes, containers, closures and the globals that the
game's own functions mention, and stops at the standard library, at this one and at `MAX_VALUES`.
"""

import contextlib
import functools
import pickle
import random
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import islice
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    SimpleNamespace,
)
from typing import Any, TypeAlias

import numpy as np
from xxhash import xxh3_64_intdigest

from tiptap_actors.errors import printable, short_repr
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.parts import PartList

Path: TypeAlias = tuple[str, ...]
"""Labels such as `.hero`, `[3]` and `:score`, which is a variable that a function uses."""

MAX_VALUES = 200_000
_PLAIN = type(None), int, float, complex, str, bytes, Enum, np.generic, np.dtype


def named(path: Path) -> str:
    """As the game's code would spell it: from the last variable on."""
    start = max((at for at, label in enumerate(path) if label.startswith(":")), default=0)
    labels = [label for label in path[start:] if label not in (".__class__", ".__func__")]
    return printable("".join(labels).lstrip(":."))


def _function_of(step: Any) -> Any:
    """The code under a method or a partial, without the objects that they give it."""
    while isinstance(step, (MethodType, functools.partial)):
        step = step.__func__ if isinstance(step, MethodType) else step.func
    return step


def check_copyable(step: Any, parts: PartList) -> None:
    """A copy of a function is the function itself, with the same closure and globals."""
    code, held = _function_of(step), held_by(parts)
    if isinstance(code, BuiltinMethodType) or (
        isinstance(code, FunctionType)
        and (code is step or any(id(each) in held for each in Reach(code).values().values()))
    ):
        raise TypeError(
            "a copy of this timeline would step the original game, which its step reaches through "
            "a closure or globals; make step a method of the game, or a partial that is given it"
        )


def held_by(parts: PartList) -> dict[int, str]:
    """The name of the part that saves each live object, by the object's `id`."""
    names: dict[int, str] = {}
    for name, part in zip(parts.names, parts.parts, strict=True):
        if isinstance(part, ObjectsPart):
            names |= {id(root.live): root_name for root_name, root in part.roots.items()}
            continue
        for _, live in _attributes(part):
            if not isinstance(live, (*_PLAIN, tuple, type)):
                names[id(live)] = name
                if isinstance(live, np.ndarray) and live.base is not None:
                    names.setdefault(id(live.base), name)
    return names


class Reach:
    def __init__(self, step: Any) -> None:
        code = _function_of(step)
        self._step, self._package = step, _package(code)

    def values(self) -> dict[Path, Any]:
        """The nearest first. An object may have several paths, and is entered by the first."""
        found: dict[Path, Any] = {}
        waiting, entered = deque[tuple[Path, Any]]([((), self._step)]), set()
        while waiting:
            path, holder = waiting.popleft()
            if not isinstance(holder, _PLAIN) and id(holder) not in entered:
                entered.add(id(holder))
                for label, value in islice(self._members(holder), MAX_VALUES - len(found)):
                    found[*path, label] = value
                    waiting.append(((*path, label), value))
        return found

    def ids_at(self, paths: Iterable[Path]) -> dict[Path, int]:
        """The `id` of what each path leads to now."""
        ids, members = {}, dict[Path, dict[str, Any]]()
        for path in paths:
            value = self._step
            for depth, label in enumerate(path):
                if path[:depth] not in members:
                    members[path[:depth]] = dict(self._members(value))
                value = members[path[:depth]].get(label)
            ids[path] = id(value)
        return ids

    def picture(self) -> dict[Path, Any]:
        """For each path, something that is unequal in a later picture if its value has changed."""
        summaries: dict[int, Any] = {}
        values = self.values()
        for value in values.values():
            if id(value) not in summaries:
                summaries[id(value)] = self._summary(value)
        return {path: summaries[id(value)] for path, value in values.items()}

    def _members(self, holder: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(holder, MethodType):
            yield ":self" if holder is self._step else ".__self__", holder.__self__
            yield ".__func__", holder.__func__
        elif isinstance(holder, functools.partial):
            yield from _attributes_named(holder, ["func", "args", "keywords"])
        elif isinstance(holder, FunctionType):
            yield from _variables(holder, with_globals=_package(holder) == self._package)
        elif isinstance(holder, type):
            for owner in holder.__mro__:
                if _package(owner) == self._package:
                    yield from _attributes_named(owner, [n for n in vars(owner) if n[:2] != "__"])
        else:
            if isinstance(holder, dict):
                yield from ((f"[{short_repr(key)}]", value) for key, value in holder.items())
            elif isinstance(holder, (list, tuple, deque)):
                yield from ((f"[{at}]", value) for at, value in enumerate(holder))
            if _is_the_games(holder):
                yield from _attributes(holder)
                yield ".__class__", type(holder)

    def _summary(self, value: Any) -> Any:
        """What a value has of its own, besides its members."""
        if isinstance(value, _PLAIN):
            return value if value == value else "NaN"
        if isinstance(value, (dict, list, tuple, deque)):
            return len(value)
        if isinstance(value, (set, frozenset)):
            return frozenset(value)
        if value is random:
            return random.getstate()
        if isinstance(value, (FunctionType, type)):
            return value.__qualname__
        if not (isinstance(value, (MethodType, functools.partial)) or _is_the_games(value)):
            with contextlib.suppress(Exception):  # such as an array, a generator or a Rect
                return xxh3_64_intdigest(pickle.dumps(value))
        return type(value)


def changes(before: dict[Path, Any], after: dict[Path, Any]) -> list[str]:
    """The names of what differs between two pictures, without what lies inside those."""
    changed: set[Path] = set()
    names = []
    for path, summary in after.items():
        if path[:-1] in changed:
            changed.add(path)
        elif before[path] != summary if path in before else len(before) < MAX_VALUES:
            changed.add(path)
            names.append(named(path))
    return list(dict.fromkeys(names))


def _package(code: Any) -> str:
    return str(getattr(code, "__module__", "")).partition(".")[0]


def _is_the_games(value: Any) -> bool:
    """Whether its attributes are worth naming: not those of a logger, a roster or a timeline."""
    kind = type(value)
    if _package(kind) in sys.stdlib_module_names or _package(kind) == "numpy":
        return kind is SimpleNamespace
    if _package(kind) == "tiptap_actors" and ".examples." not in kind.__module__:
        return False
    return hasattr(value, "__dict__") or hasattr(kind, "__slots__")


def _attributes(instance: Any) -> Iterator[tuple[str, Any]]:
    yield from ((f".{name}", value) for name, value in getattr(instance, "__dict__", {}).items())
    for owner in type(instance).__mro__:
        slots = [name for name, each in vars(owner).items() if type(each) is MemberDescriptorType]
        yield from _attributes_named(instance, [name for name in slots if name != "__dict__"])


def _attributes_named(holder: Any, names: list[str]) -> Iterator[tuple[str, Any]]:
    return ((f".{name}", getattr(holder, name, None)) for name in names)


def _variables(function: FunctionType, with_globals: bool) -> Iterator[tuple[str, Any]]:
    code = function.__code__
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # not yet assigned
            yield f":{name}", cell.cell_contents
    if with_globals:
        for name in dict.fromkeys(_names_in(code)):
            if name in function.__globals__:
                yield f":{name}", function.__globals__[name]
        yield from _attributes_named(function, ["__defaults__", "__kwdefaults__"])


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
