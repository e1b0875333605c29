"""These adapters are for functions, classes, methods, closures and partials.

Code is stored by name, and a snapshot can name only what the game's `TypeRegistry` has.
"""

import contextlib
import functools
import inspect
import operator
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
from tiptap_actors.rollback.objects.adapters.base import (
    Adapter,
    Handle,
    Items,
    Opaque,
    Style,
    blank,
)
from tiptap_actors.rollback.objects.adapters.registry import (
    NestedCode,
    TypeRegistry,
    is_compiled_closure,
    is_the_games,
    module_of,
    name_of,
)

# Classes whose methods reach nothing but the instance. Another's, like `tofile`, must be known.
_HARMLESS = frozenset(
    {"AbstractGroup", "Batch", "Generator", "Random", "RandomState", "Resources", "Respawn"}
    | {"Roster", "Sprite", "count", "deque", "dict", "list", "set"}
)


class _ModuleName(Opaque):
    """A snapshot holds it and a checksum leaves it out, since a script's module is `__main__`."""

    def __init__(self, code: object) -> None:
        self.text = module_of(code)

    def for_snapshot(self) -> object:
        return self.text


class _CodeAdapter(Adapter[Handle]):
    immutable, has_attributes = True, False

    def __init__(self, registry: TypeRegistry) -> None:
        self.registry = registry


class DefinitionAdapter(_CodeAdapter[object]):
    """For a class, or a function of which there is only one."""

    style: Style = "name"

    def handle(self, live: object) -> object:
        if is_compiled_closure(live):  # a restore could not make another, as it has no bytecode
            raise TypeError("it is a compiled closure, so use a method or a partial in its place")
        return live

    def items(self, live: object) -> Sequence[object]:
        return self.registry.register(live), _ModuleName(live)

    def make(self, cls: type, items: Items) -> object:
        name, module = items
        if isinstance(found := self.registry.find(module, name), NestedCode):
            raise ValueError(f"{short_repr(name)} is a closure")
        return found


class ClosureAdapter(_CodeAdapter[FunctionType]):
    """For a lambda or a nested function, with the variables that it has captured."""

    labels: tuple[str, ...] = "name", "module", "defaults", "keyword_defaults", "variables"
    has_identity = True

    def items(self, live: FunctionType) -> Sequence[object]:
        name, module = self.registry.register(live), _ModuleName(live)
        return name, module, live.__defaults__, live.__kwdefaults__, live.__closure__

    def make(self, cls: type, items: Items) -> FunctionType:
        """In place of the name it takes the code, which `registry.find_nested` gives."""
        found, _, defaults, keyword_defaults, cells = items
        function = FunctionType(found.code, found.namespace, None, defaults, cells)
        function.__kwdefaults__ = keyword_defaults
        return function


class AttributedClosureAdapter(ClosureAdapter):
    """For one that keeps something on itself, as in `think.calls += 1`."""

    labels = *ClosureAdapter.labels, "__dict__"

    def items(self, live: FunctionType) -> Sequence[object]:
        return *super().items(live), vars(live)

    def make(self, cls: type, items: Items) -> FunctionType:
        function = super().make(cls, items[:-1])
        function.__dict__ = items[-1]
        return function


class CellAdapter(Adapter[CellType]):
    """For a captured variable. It has no item until it is assigned."""

    style, has_attributes = "list", False

    def items(self, live: CellType) -> Sequence[object]:
        with contextlib.suppress(ValueError):
            return (live.cell_contents,)
        return ()

    def fill(self, live: CellType, items: Items) -> None:
        if items:
            live.cell_contents = items[0]
        else:
            del live.cell_contents


class MethodAdapter(_CodeAdapter[MethodType]):
    """A library's method counts by name, since whether it is a function depends on the build."""

    labels = "__func__", "__self__"

    def items(self, live: MethodType) -> Sequence[object]:
        owner, function = live.__self__, getattr(live, "__func__", None)
        if function is not None and is_the_games(function):
            return function, owner
        found = inspect.getattr_static(type(owner), getattr(live, "__name__", ""), None)
        if function is not None and found is not function:
            return function, owner
        if found is not None:
            self.registry.register(found)
        return live.__name__, owner

    def make(self, cls: type, items: Items) -> object:
        function, owner = items
        if not isinstance(function, str):
            return MethodType(function, owner)
        found = inspect.getattr_static(type(owner), function)
        if not (callable(found) and hasattr(found, "__get__")):
            raise ValueError(f"{short_repr(function)} is not a method")
        is_public = not function.startswith("_") or function == "__next__"
        if not (is_public and name_of(found).partition(".")[0] in _HARMLESS):
            self.registry.find(module_of(found), name_of(found))
        return found.__get__(owner)


def is_bound(live: object) -> bool:
    if isinstance(live, BuiltinMethodType):  # as is any function in C
        return not isinstance(live.__self__, (ModuleType, type, type(None)))
    return isinstance(live, (MethodType, MethodWrapperType))


class PartialAdapter(Adapter["functools.partial[object]"]):
    labels, immutable, has_attributes = ("func", "args", "keywords"), True, False
    has_identity = True

    def items(self, live: "functools.partial[object]") -> Sequence[object]:
        return live.func, live.args, live.keywords

    def make(self, cls: type[Any], items: Items) -> object:
        made = blank(cls, print)
        functools.partial.__setstate__(made, (*items, None))  # type: ignore[attr-defined]
        return made


class GetterAdapter(Adapter[Any]):
    """For what `operator.attrgetter` and `operator.itemgetter` give."""

    style, immutable, has_attributes = "list", True, False

    def items(self, live: Any) -> Sequence[object]:
        return list(live.__reduce__()[1])

    def make(self, cls: type, items: Items) -> object:
        # With those a snapshot could reach any module, through a function's globals.
        if cls is operator.attrgetter and any(".__" in f".{name}" for name in items):
            raise ValueError("it gets an attribute whose name begins with two underscores")
        return cls(*items)
