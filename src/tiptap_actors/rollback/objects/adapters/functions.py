"""These adapters are for code: functions, classes, methods, closures, partials and modules.

Code itself is never stored. A function or a class is stored by name, and a snapshot can name only
what the game's `TypeRegistry` has. What a closure, a method or a partial is bound to is state, and
is stored as its items.

A snapshot may come from a stranger, so `make` must give no way to reach code that the game has not
had.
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
    new_bare,
)
from tiptap_actors.rollback.objects.introspection.naming import (
    is_compiled_closure,
    module_of,
    name_of,
)
from tiptap_actors.rollback.objects.introspection.own_modules import is_the_games
from tiptap_actors.rollback.objects.introspection.registry import NestedCode, TypeRegistry

_HARMLESS_CLASSES = frozenset(
    {"AbstractGroup", "Batch", "Generator", "Random", "RandomState", "Resources", "Respawn"}
    | {"Roster", "Sprite", "count", "deque", "dict", "list", "set"}
)
"""Classes whose public methods reach nothing but the instance, so a snapshot may hold any of them.
Another class's method, such as an array's `tofile`, must be in the registry."""


class _ModuleName(Opaque):
    """The item that names a definition's module.

    A snapshot stores it and a checksum leaves it out, since a script's module is `__main__` for one
    player and may have its own name for another.
    """

    def __init__(self, definition: object) -> None:
        self.text = module_of(definition)

    def for_snapshot(self) -> object:
        return self.text


class _CodeAdapter(Adapter[Handle]):
    """The base of the adapters that register code as they read it, and look it up to make it."""

    immutable = True
    has_attributes = False

    def __init__(self, registry: TypeRegistry) -> None:
        self.registry = registry


class DefinitionAdapter(_CodeAdapter[object]):
    """For a class, or a function of which there is only one. Its items are its name and module."""

    style: Style = "name"

    def handle(self, live: object) -> object:
        if is_compiled_closure(live):  # a restore could not make another, as it has no bytecode
            raise TypeError("it is a compiled closure, so use a method or a partial in its place")
        return live

    def items(self, live: object) -> Sequence[object]:
        return self.registry.register(live), _ModuleName(live)

    def make(self, cls: type, items: Items) -> object:
        name, module = items
        definition = self.registry.find(module, name)
        if isinstance(definition, NestedCode):
            raise ValueError(f"{short_repr(name)} is a closure")
        return definition


class ClosureAdapter(_CodeAdapter[FunctionType]):
    """For a lambda or a nested function, with the variables that it has captured."""

    labels: tuple[str, ...] = "name", "module", "defaults", "keyword_defaults", "variables"
    has_identity = True

    def items(self, live: FunctionType) -> Sequence[object]:
        name = self.registry.register(live)
        return name, _ModuleName(live), live.__defaults__, live.__kwdefaults__, live.__closure__

    def make(self, cls: type, items: Items) -> FunctionType:
        """Return a new closure. The caller must first replace the name by its `NestedCode`.

        Finding that takes the saved fingerprint, which is not among the items.
        """
        nested, _, defaults, keyword_defaults, cells = items
        function = FunctionType(nested.code, nested.namespace, None, defaults, cells)
        function.__kwdefaults__ = keyword_defaults
        return function


class AttributedClosureAdapter(ClosureAdapter):
    """For a closure that keeps something on itself, as in `think.calls += 1`."""

    labels = *ClosureAdapter.labels, "__dict__"

    def items(self, live: FunctionType) -> Sequence[object]:
        return *super().items(live), vars(live)

    def make(self, cls: type, items: Items) -> FunctionType:
        function = super().make(cls, items[:-1])
        function.__dict__ = items[-1]
        return function


class CellAdapter(Adapter[CellType]):
    """For a closure's captured variable. Its item is its value, and it has none until it is set."""

    style = "list"
    has_attributes = False

    def items(self, live: CellType) -> Sequence[object]:
        with contextlib.suppress(ValueError):  # which an empty cell raises
            return (live.cell_contents,)
        return ()

    def fill(self, live: CellType, items: Items) -> None:
        if items:
            live.cell_contents = items[0]
        else:
            del live.cell_contents


class MethodAdapter(_CodeAdapter[MethodType]):
    """For a bound method, whose items are its function and its instance.

    For a library's method the first item is only the method's name, since such a method may be a
    Python function in one build and C in another.
    """

    labels = "__func__", "__self__"

    def items(self, live: MethodType) -> Sequence[object]:
        instance = live.__self__
        function = getattr(live, "__func__", None)  # a method that is written in C has none
        if function is not None and is_the_games(function):
            return function, instance

        on_class = inspect.getattr_static(type(instance), getattr(live, "__name__", ""), None)
        if function is not None and on_class is not function:  # its name would find another
            return function, instance

        if on_class is not None:
            self.registry.register(on_class)
        return live.__name__, instance

    def make(self, cls: type, items: Items) -> object:
        function_or_name, instance = items
        if isinstance(function_or_name, str):
            return self._bind_by_name(function_or_name, instance)
        return MethodType(function_or_name, instance)

    def _bind_by_name(self, name: str, instance: object) -> object:
        """Return the instance's method of this name. Raise unless it is harmless or registered."""
        on_class = inspect.getattr_static(type(instance), name)
        if not (callable(on_class) and hasattr(on_class, "__get__")):
            raise ValueError(f"{short_repr(name)} is not a method")

        is_public = not name.startswith("_") or name == "__next__"
        class_name = name_of(on_class).partition(".")[0]
        if not (is_public and class_name in _HARMLESS_CLASSES):
            self.registry.find(module_of(on_class), name_of(on_class))  # or it raises LookupError
        return on_class.__get__(instance)


def is_bound(live: object) -> bool:
    """Return whether a callable is a bound method, and not a plain function."""
    if isinstance(live, BuiltinMethodType):  # as is any function that is written in C
        return not isinstance(live.__self__, (ModuleType, type, type(None)))
    return isinstance(live, (MethodType, MethodWrapperType))


class PartialAdapter(Adapter["functools.partial[object]"]):
    """For a `functools.partial`."""

    labels = "func", "args", "keywords"
    immutable = True
    has_identity = True
    has_attributes = False

    def items(self, live: "functools.partial[object]") -> Sequence[object]:
        return live.func, live.args, live.keywords

    def make(self, cls: type[Any], items: Items) -> object:
        # The constructor would copy the keywords, whose dictionary may not be filled yet. So any
        # function will do for it, and `__setstate__` then puts in the very items.
        made = new_bare(cls, print)
        functools.partial.__setstate__(made, (*items, None))  # type: ignore[attr-defined]
        return made


class GetterAdapter(Adapter[Any]):
    """For an `operator.attrgetter` or `operator.itemgetter`, whose items are its arguments."""

    style = "list"
    immutable = True
    has_attributes = False

    def items(self, live: Any) -> Sequence[object]:
        _, arguments = live.__reduce__()
        return list(arguments)

    def make(self, cls: type, items: Items) -> object:
        # With a name such as `__globals__`, a snapshot could reach any module.
        if cls is operator.attrgetter and any(".__" in f".{name}" for name in items):
            raise ValueError("it gets an attribute whose name begins with two underscores")
        return cls(*items)


class ScopeAdapter(Adapter[Handle]):
    """For a module or a class that is itself a root. Only its data rolls back, and not its code."""

    def __init__(self, scope: ModuleType | type) -> None:
        self.not_data = {
            name for name, value in vars(scope).items() if not _is_data(scope, name, value)
        }
        """The names that held a definition, an import or a type hint when the State was made."""

    def keeps(self, attribute: str) -> bool:
        return attribute not in self.not_data and not attribute.startswith(("__", "_abc_"))


def _is_data(scope: ModuleType | type, name: str, value: object) -> bool:
    """Return whether a name in a module or a class holds data.

    Definitions, imports, type hints and descriptors are not data. But `mode = chase` is, where
    `chase` is a function or a class of the same module.
    """
    type_module = type(value).__module__
    if type_module in ("typing", "__future__"):
        return False

    if inspect.isroutine(value) or inspect.isclass(value):
        scope_module = getattr(scope, "__module__", scope.__name__)
        is_under_another_name = getattr(value, "__name__", name) != name
        return is_under_another_name and getattr(value, "__module__", "") == scope_module

    is_hint = type_module == "types" and type(value).__name__ in ("GenericAlias", "UnionType")
    is_descriptor = hasattr(type(value), "__get__")
    return not (is_hint or is_descriptor or inspect.ismodule(value))
