"""This module finds what a game's step can reach, saved or not, so that errors can name it.

`sync_test` uses it to tell what a step changed that the state lacks. A timeline uses it to refuse a
copy of itself that would go on stepping the original game.

The search starts at the step. It follows attributes, containers, closures, and the globals that the
game's own functions mention. It is a best effort: it stops at the standard library, at this
library, and after `MAX_VALUES` values.

Each value is found with its *path*, which is a tuple of labels. `.hero` is an attribute, `[3]` is a
member of a container, and `:score` is a variable that a function uses. If the step is a method,
`(":self", ".mobs", "[3]")` is the path of `self.mobs[3]`.
"""

import contextlib
import functools
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import islice
from types import BuiltinMethodType, FunctionType, MethodType

import numpy as np

from tiptap_actors.errors import escape_controls
from tiptap_actors.rollback.objects.introspection.fingerprints import code_within
from tiptap_actors.rollback.objects.search import (
    Path,
    attributes_of,
    has_own_attributes,
    members_of,
    reachable,
)
from tiptap_actors.rollback.state.part_list import PartList

MAX_VALUES = 200_000
PLAIN_TYPES = type(None), int, float, complex, str, bytes, Enum, np.generic, np.dtype
"""The types of the values that the search does not look inside."""

_UNWRITTEN_LABELS = ".__class__", ".__func__"  # a game's code follows these without naming them


class Reach:
    """A search from one step. Each call looks at the game as it is at that moment.

    Only the package that the step comes from counts as the game's code, whose globals and class
    attributes are followed.
    """

    def __init__(self, step: object) -> None:
        self._step = step
        self._game_package = package_of(underlying_function(step))

    def values(self) -> dict[Path, object]:
        """Return all that the step can reach, by path, with the nearest first.

        An object may have several paths, but its contents are listed only under the first.
        """
        paths_and_values = reachable(
            self._contents(self._step), lambda _path, holder: self._contents(holder)
        )
        return dict(islice(paths_and_values, MAX_VALUES))

    def ids_at(self, paths: Iterable[Path]) -> dict[Path, int]:
        """Return the `id` of what each path leads to, or that of None if it leads nowhere."""
        ids = {}
        contents_by_id: dict[int, dict[str, object]] = {}
        for path in paths:
            value = self._step
            for label in path:
                if id(value) not in contents_by_id:
                    # Each of thousands of sprites may hold the game. So a plain attribute is read
                    # directly, without listing all that its object contains.
                    attributes = _instance_dict(value)
                    name = label[1:]
                    if name in attributes:
                        value = attributes[name]
                        continue
                    contents_by_id[id(value)] = dict(self._contents(value))
                value = contents_by_id[id(value)].get(label)
            ids[path] = id(value)
        return ids

    def _contents(self, holder: object) -> Iterator[tuple[str, object]]:
        """Yield the label and the value of everything that an object refers to directly."""
        if isinstance(holder, MethodType):
            label = ":self" if holder is self._step else ".__self__"
            yield label, holder.__self__
            yield ".__func__", holder.__func__
        elif isinstance(holder, functools.partial):
            yield from _labelled_attributes(holder, ["func", "args", "keywords"])
        elif isinstance(holder, FunctionType):
            yield from closure_variables(holder)
            if package_of(holder) == self._game_package:
                yield from _globals_and_defaults(holder)
        elif isinstance(holder, type):
            for cls in holder.__mro__:
                if package_of(cls) == self._game_package:
                    names = [name for name in vars(cls) if not name.startswith("__")]
                    yield from _labelled_attributes(cls, names)
        elif not isinstance(holder, PLAIN_TYPES):
            yield from members_of(holder)
            if has_own_attributes(holder):
                yield ".__class__", type(holder)


def format_path(path: Path) -> str:
    """Return a path as the game's code would spell it, which is from its last variable on."""
    variable_indices = [index for index, label in enumerate(path) if label.startswith(":")]
    start = variable_indices[-1] if variable_indices else 0
    labels = [label for label in path[start:] if label not in _UNWRITTEN_LABELS]
    return escape_controls("".join(labels).lstrip(":."))


def check_copyable(step: object, parts: PartList) -> None:
    """Raise TypeError if a deep copy or a pickle of the step would still step the original game.

    A copy of a method or a partial gets copies of its objects. But a copy of a function is the
    function itself, with the same closure and globals.
    """
    function = underlying_function(step)
    if isinstance(function, FunctionType):
        is_tied_to_original = function is step or _reaches_a_part(function, parts)
    else:
        is_tied_to_original = isinstance(function, BuiltinMethodType)

    if is_tied_to_original:
        raise TypeError(
            "a copy of this timeline would step the original game, which its step reaches through "
            "a closure or globals; make step a method of the game, or a partial that is given it"
        )


def _reaches_a_part(function: FunctionType, parts: PartList) -> bool:
    """Return whether a function's closure or globals lead to an object that the state was given."""
    part_names = part_names_by_id(parts)
    return any(id(value) in part_names for value in Reach(function).values().values())


def part_names_by_id(parts: PartList) -> dict[int, str]:
    """Return the name under which the state was given each of its live objects, by their `id`."""
    names: dict[int, str] = {}
    if parts.objects is not None:
        for root_name, root in parts.objects.roots.items():
            names[id(root.live)] = root_name

    for part_name, part in parts.plain.items():
        # A game's own `Part` does not say what it saves, so any mutable attribute is taken for it.
        for _, live in attributes_of(part):
            if isinstance(live, (*PLAIN_TYPES, tuple, type)):
                continue
            names[id(live)] = part_name
            if isinstance(live, np.ndarray) and live.base is not None:
                names.setdefault(id(live.base), part_name)
    return names


def saved_classes(parts: PartList) -> list[type]:
    """Return the classes that the state's ordinary objects have had instances of so far."""
    if parts.objects is None:
        return []
    return list(parts.objects.registry.classes)


def underlying_function(step: object) -> object:
    """Return the callable inside any methods and partials, without the objects that they bind."""
    while isinstance(step, (MethodType, functools.partial)):
        step = step.__func__ if isinstance(step, MethodType) else step.func
    return step


def package_of(code: object) -> str:
    """Return the name of the top-level package or module that a function or a class comes from."""
    module_name = str(getattr(code, "__module__", ""))
    return module_name.partition(".")[0]


def closure_variables(function: FunctionType) -> Iterator[tuple[str, object]]:
    """Yield the label and the value of each variable in a function's closure."""
    cells = function.__closure__ or ()
    for name, cell in zip(function.__code__.co_freevars, cells, strict=True):
        with contextlib.suppress(ValueError):  # the variable has not been assigned yet
            yield f":{name}", cell.cell_contents


def names_mentioned_by(function: FunctionType) -> list[str]:
    """Return the names of the globals and attributes in a function's code, nested code included."""
    names = (name for code in code_within(function.__code__) for name in code.co_names)
    return list(dict.fromkeys(names))


def _globals_and_defaults(function: FunctionType) -> Iterator[tuple[str, object]]:
    """Yield the globals that a function mentions, and its default arguments, each with a label."""
    for name in names_mentioned_by(function):
        if name in function.__globals__:
            yield f":{name}", function.__globals__[name]
    yield from _labelled_attributes(function, ["__defaults__", "__kwdefaults__"])


def _labelled_attributes(holder: object, names: list[str]) -> Iterator[tuple[str, object]]:
    for name in names:
        yield f".{name}", getattr(holder, name, None)


def _instance_dict(holder: object) -> dict[str, object]:
    """Return an instance's `__dict__` without running its code, or an empty one if it has none."""
    if not type(holder).__dictoffset__ or isinstance(holder, (type, FunctionType)):
        return {}
    attributes: dict[str, object] = object.__getattribute__(holder, "__dict__")
    return attributes
