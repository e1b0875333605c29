"""This module finds what a game's step could change, saved or not, so that errors can name it.

The search is a best effort. It follows attributes, containers, closures and the globals that the
game's own functions mention, and stops at the standard library, at this one and at `MAX_VALUES`.
In its paths, a label such as `:score` is a variable that a function uses.
"""

import contextlib
import functools
import pickle
import random
from collections import deque
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import islice
from types import (
    BuiltinMethodType,
    FunctionType,
    MethodType,
)

import numpy as np
from xxhash import xxh3_64_intdigest

from tiptap_actors.errors import printable
from tiptap_actors.rollback.objects.adapters.fingerprints import code_within
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.objects.search import (
    Path,
    attributes_of,
    has_own_attributes,
    members_of,
    reachable,
)
from tiptap_actors.rollback.parts.part import PartList

MAX_VALUES = 200_000
_PLAIN = type(None), int, float, complex, str, bytes, Enum, np.generic, np.dtype


def named(path: Path) -> str:
    """As the game's code would spell it: from the last variable on."""
    start = max((at for at, label in enumerate(path) if label.startswith(":")), default=0)
    labels = [label for label in path[start:] if label not in (".__class__", ".__func__")]
    return printable("".join(labels).lstrip(":."))


def function_of(step: object) -> object:
    """The code under a method or a partial, without the objects that they give it."""
    while isinstance(step, (MethodType, functools.partial)):
        step = step.__func__ if isinstance(step, MethodType) else step.func
    return step


def check_copyable(step: object, parts: PartList) -> None:
    """A copy of a function is the function itself, with the same closure and globals."""
    code, held = function_of(step), held_by(parts)
    if isinstance(code, BuiltinMethodType) or (
        isinstance(code, FunctionType)
        and (code is step or any(id(each) in held for each in Reach(code).values().values()))
    ):
        raise TypeError(
            "a copy of this timeline would step the original game, which its step reaches through "
            "a closure or globals; make step a method of the game, or a partial that is given it"
        )


def classes_of(parts: PartList) -> list[type]:
    """Those that the state's objects have had instances of."""
    objects = (part for part in parts.parts if isinstance(part, ObjectsPart))
    return [cls for part in objects for cls in part.registry.classes]


def held_by(parts: PartList) -> dict[int, str]:
    """The name of the part that saves each live object, by the object's `id`."""
    names: dict[int, str] = {}
    for name, part in zip(parts.names, parts.parts, strict=True):
        if isinstance(part, ObjectsPart):
            names |= {id(root.live): root_name for root_name, root in part.roots.items()}
            continue
        for _, live in attributes_of(part):
            if not isinstance(live, (*_PLAIN, tuple, type)):
                names[id(live)] = name
                if isinstance(live, np.ndarray) and live.base is not None:
                    names.setdefault(id(live.base), name)
    return names


class Reach:
    def __init__(self, step: object) -> None:
        code = function_of(step)
        self._step, self._package = step, package_of(code)

    def values(self) -> dict[Path, object]:
        """The nearest first. An object may have several paths, and is entered by the first."""
        found = reachable(self._members(self._step), lambda _, holder: self._members(holder))
        return dict(islice(found, MAX_VALUES))

    def ids_at(self, paths: Iterable[Path]) -> dict[Path, int]:
        """The `id` of what each path leads to now."""
        ids, members = {}, dict[int, dict[str, object]]()
        for path in paths:
            value = self._step
            for label in path:
                if id(value) not in members:
                    # Each of thousands of sprites may hold the game, so this must be quick.
                    if label[1:] in (own := _own_attributes(value)):
                        value = own[label[1:]]
                        continue
                    members[id(value)] = dict(self._members(value))
                value = members[id(value)].get(label)
            ids[path] = id(value)
        return ids

    def picture(self) -> dict[Path, object]:
        return picture_of(self.values())

    def _members(self, holder: object) -> Iterator[tuple[str, object]]:
        if isinstance(holder, MethodType):
            yield ":self" if holder is self._step else ".__self__", holder.__self__
            yield ".__func__", holder.__func__
        elif isinstance(holder, functools.partial):
            yield from _attributes_named(holder, ["func", "args", "keywords"])
        elif isinstance(holder, FunctionType):
            yield from variables_of(holder, with_globals=package_of(holder) == self._package)
        elif isinstance(holder, type):
            for owner in holder.__mro__:
                if package_of(owner) == self._package:
                    yield from _attributes_named(owner, [n for n in vars(owner) if n[:2] != "__"])
        elif not isinstance(holder, _PLAIN):
            yield from members_of(holder)
            if has_own_attributes(holder):
                yield ".__class__", type(holder)


def picture_of(values: dict[Path, object]) -> dict[Path, object]:
    """For each path, something that is unequal in a later picture if its value has changed."""
    summaries: dict[int, object] = {}
    for value in values.values():
        if id(value) not in summaries:
            summaries[id(value)] = _summary(value)
    return {path: summaries[id(value)] for path, value in values.items()}


def _summary(value: object) -> object:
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
    if package_of(type(value)) == "arcade":  # pickled, each sprite would bring its whole scene
        return getattr(value, "_position", None), len(getattr(value, "sprite_list", ()))
    if not (isinstance(value, (MethodType, functools.partial)) or has_own_attributes(value)):
        with contextlib.suppress(Exception):  # such as an array, a generator or a Rect
            return xxh3_64_intdigest(pickle.dumps(value))
    return type(value)


def changes(before: dict[Path, object], after: dict[Path, object]) -> list[str]:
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


def package_of(code: object) -> str:
    return str(getattr(code, "__module__", "")).partition(".")[0]


def _own_attributes(holder: object) -> dict[str, object]:
    has_any = type(holder).__dictoffset__ and not isinstance(holder, (type, FunctionType))
    return object.__getattribute__(holder, "__dict__") if has_any else {}


def _attributes_named(holder: object, names: list[str]) -> Iterator[tuple[str, object]]:
    return ((f".{name}", getattr(holder, name, None)) for name in names)


def variables_of(function: FunctionType, with_globals: bool) -> Iterator[tuple[str, object]]:
    """Yield the variables of its closure, and perhaps the globals and defaults that it uses."""
    code = function.__code__
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # not yet assigned
            yield f":{name}", cell.cell_contents
    if with_globals:
        for name in dict.fromkeys(name for each in code_within(code) for name in each.co_names):
            if name in function.__globals__:
                yield f":{name}", function.__globals__[name]
        yield from _attributes_named(function, ["__defaults__", "__kwdefaults__"])
