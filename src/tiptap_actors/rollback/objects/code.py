"""The forms of functions, classes, methods, closures and counters."""

import contextlib
import ctypes
import functools
import inspect
import sys
import weakref
from collections.abc import Sequence
from types import (
    BuiltinMethodType,
    CellType,
    FunctionType,
    MethodType,
    MethodWrapperType,
    ModuleType,
)
from typing import Any

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.forms import Form, blank
from tiptap_actors.rollback.objects.known import Inner, Known, is_the_games, module_of, name_of
from tiptap_actors.rollback.objects.nodes import Opaque


class Named(Form):
    """A class or a function, which counts by its name."""

    style, immutable, has_attributes = "name", True, False

    def __init__(self, known: Known) -> None:
        self.known = known

    def items(self, live: Any) -> Sequence[Any]:
        return self.known.show(live), Uncounted(module_of(live))

    def make(self, cls: type, items: list[Any], known: Known) -> Any:
        name, module = items
        if isinstance(found := known.find(module, name), Inner):
            raise ValueError(f"{short_repr(name)} is a closure")
        return found


class Uncounted(Opaque):
    """Text that a snapshot holds and a checksum leaves out: a script's module is `__main__`."""

    def __init__(self, text: str) -> None:
        self.text = text

    def for_snapshot(self) -> Any:
        return self.text


class Closure(Named):
    """A lambda or a nested function, with the variables that it has captured."""

    style = "object"  # type: ignore[assignment]
    labels = "name", "module", "defaults", "keyword_defaults", "variables"

    def items(self, live: Any) -> Sequence[Any]:
        name, module = self.known.show_inner(live), Uncounted(module_of(live))
        return name, module, live.__defaults__, live.__kwdefaults__, live.__closure__

    def make(self, cls: type, items: list[Any], known: Known) -> Any:
        name, module, defaults, keyword_defaults, cells = items
        if not isinstance(found := known.find(module, name), Inner):
            raise ValueError(f"{short_repr(name)} is not a closure")
        function = FunctionType(found.code, found.namespace, None, defaults, cells)
        function.__kwdefaults__ = keyword_defaults
        return function


class AttributedClosure(Closure):
    """One that keeps something on itself, as in `think.calls += 1`."""

    labels = *Closure.labels, "__dict__"  # type: ignore[assignment]

    def items(self, live: Any) -> Sequence[Any]:
        return *super().items(live), vars(live)

    def make(self, cls: type, items: list[Any], known: Known) -> Any:
        function = super().make(cls, items[:-1], known)
        function.__dict__ = items[-1]
        return function


class Cell(Form):
    """A captured variable. It has no item until it is assigned."""

    style, has_attributes = "list", False

    def items(self, live: Any) -> Sequence[Any]:
        with contextlib.suppress(ValueError):
            return (live.cell_contents,)
        return ()

    def fill(self, live: CellType, items: list[Any]) -> None:
        if items:
            live.cell_contents = items[0]
        else:
            del live.cell_contents


class Method(Named):
    """A library's method counts by name, since whether it is a function depends on the build."""

    style, labels = "object", ("__func__", "__self__")  # type: ignore[assignment]

    def items(self, live: Any) -> Sequence[Any]:
        owner, function = live.__self__, getattr(live, "__func__", None)
        if function is not None and is_the_games(function):
            return function, owner
        found = inspect.getattr_static(type(owner), getattr(live, "__name__", ""), None)
        if function is not None and found is not function:
            return function, owner
        if found is not None:
            self.known.show(found)
        return live.__name__, owner

    def make(self, cls: type, items: list[Any], known: Known) -> Any:
        function, owner = items
        if not isinstance(function, str):
            return MethodType(function, owner)
        found = inspect.getattr_static(type(owner), function)
        if not (callable(found) and hasattr(found, "__get__")):
            raise ValueError(f"{short_repr(function)} is not a method")
        is_public = not function.startswith("_") or function == "__next__"
        if not (is_public and name_of(found).partition(".")[0] in _HARMLESS):
            known.find(module_of(found), name_of(found))
        return found.__get__(owner)


# Classes whose methods reach nothing but the instance. Another's, like `tofile`, must be shown.
_HARMLESS = frozenset(
    {"AbstractGroup", "Batch", "Generator", "Random", "Resources", "Respawn", "Roster"}
    | {"Sprite", "count", "deque", "dict", "list", "set"}
)


def is_bound(live: Any) -> bool:
    if isinstance(live, BuiltinMethodType):  # as is any function in C
        return not isinstance(live.__self__, (ModuleType, type, type(None)))
    return isinstance(live, (MethodType, MethodWrapperType))


class Partial(Form):
    labels, immutable, has_attributes = ("func", "args", "keywords"), True, False

    def items(self, live: Any) -> Sequence[Any]:
        return live.func, live.args, live.keywords

    def make(self, cls: type, items: list[Any], known: Known) -> Any:
        made = blank(cls, print)
        functools.partial.__setstate__(made, (*items, None))  # type: ignore[attr-defined]
        return made


class Weak(Form):
    """A weak reference. A saved state keeps its target alive, or the two would part by chance."""

    labels, immutable, has_attributes = ("target",), True, False

    def items(self, live: Any) -> Sequence[Any]:
        return (live(),)

    def make(self, cls: Any, items: list[Any], known: Known) -> Any:
        return weakref.ref(Form()) if items[0] is None else cls(items[0])


class _CountMemory(ctypes.Structure):
    """How CPython lays out a count. `small` is `sys.maxsize` while `large` is in use."""

    _fields_ = (
        ("head", ctypes.c_char * object.__basicsize__),
        ("small", ctypes.c_ssize_t),
        ("large", ctypes.py_object),
        ("step", ctypes.py_object),
    )


class Count(Form):
    """An `itertools.count`. Nothing but its memory can wind one back."""

    labels = "next", "step"

    def handle(self, live: Any) -> Any:
        memory = _CountMemory.from_address(id(live))
        if repr(type(live)(*self.items((live, memory)))) != repr(live):
            raise TypeError("this Python cannot wind a count back")
        return live, memory

    def items(self, live: Any) -> Sequence[Any]:
        _, memory = live
        return memory.large if memory.small == sys.maxsize else memory.small, memory.step

    def fill(self, live: Any, items: list[Any]) -> None:
        # Swapped whole with a new count's, so that each reference in it keeps exactly one owner.
        count, fresh = live[0], self.make(type(live[0]), items, Known())
        start, size = _CountMemory.small.offset, ctypes.sizeof(_CountMemory)
        ours, theirs = (ctypes.string_at(id(each) + start, size - start) for each in (count, fresh))
        ctypes.memmove(id(count) + start, theirs, len(theirs))
        ctypes.memmove(id(fresh) + start, ours, len(ours))

    def make(self, cls: type, items: list[Any], known: Known) -> Any:
        return blank(cls, *(item if isinstance(item, (int, float)) else None for item in items))
