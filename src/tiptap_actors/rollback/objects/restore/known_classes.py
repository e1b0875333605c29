"""Find today's class or function for each that a snapshot names, without importing anything.

A restore makes only the classes that are in the game's registry: those that the game has had, and
those that it lists in `types=`. That is too few for a save, since a game on its title screen has
had no bullet yet. So before a save is restored, the classes and functions that it names are looked
up in the game's own loaded modules, and registered. A replay or a host's snapshot gets no such
help, because it may come from a stranger.
"""

from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import NamedTuple

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.format.entries import Entry
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.identity.surroundings import Surroundings
from tiptap_actors.rollback.objects.introspection.naming import module_of, name_of
from tiptap_actors.rollback.objects.introspection.own_modules import (
    is_own_module,
    is_the_games_module,
)
from tiptap_actors.rollback.objects.introspection.registry import (
    UNKNOWN_REMEDY,
    TypeRegistry,
    UnknownName,
    prefer_module,
)

_MAX_LISTED_NAMES = 40
_MAX_NAME_DEPTH = 8
"""How many steps of a dotted name are looked up, so that a damaged name cannot take long."""
_CODE_SHAPES = "code", "closure", "function"
"""The shapes, in the module `builtins`, whose first two items are a name and a module."""


class CodeName(NamedTuple):
    """Where a class or a function is defined."""

    module: str
    name: str


class KnownClasses:
    """The classes and functions that a save may hold: the registry's, and the game's modules'."""

    def __init__(self, surroundings: Surroundings, may_have_moved: bool) -> None:
        """With `may_have_moved`, a class is also found in another module than the saved one."""
        self._registry = surroundings.registry
        self._may_have_moved = may_have_moved
        packages = surroundings.packages()
        self._modules = [
            scope
            for scope in surroundings.scopes()
            if isinstance(scope, ModuleType) and is_own_module(scope, packages)
        ]

    def find(self, module: str, name: str) -> object:
        """Return the class or function that has this name today, or None unless just one has."""
        try:
            return self._registry.find(module, name, self._may_have_moved)
        except LookupError:
            definitions = list(self._search_modules(name)) if is_the_games_module(module) else []
            candidates = prefer_module(definitions, module, self._may_have_moved)
            return candidates[0] if len(candidates) == 1 else None

    def definitions_by_module(self, name: str) -> dict[str, object]:
        """Return each class or function that has this name today, by the name of its module."""
        return dict([*self._search_modules(name), *self._registry.all_named(name)])

    def register_saved_classes(self, saved: Graph) -> None:
        """Register each of the game's own classes and functions that a save names."""
        saved_names = {(shape.module, shape.name) for shape in saved.index.shapes}
        for entry in saved.entries[saved.first_value :]:
            if code := code_name_of(entry):
                saved_names.update((code.module, name) for name in _enclosing_names(code.name))

        for module, name in sorted(saved_names):
            if not is_the_games_module(module):
                continue
            definition = self.find(module, name)
            if _is_class_or_function(definition):
                self._registry.register(definition)

    def _search_modules(self, name: str) -> Iterator[tuple[str, object]]:
        """Yield the name of each of the game's modules that defines this name, with the definition.

        A module that has only imported the name does not count.
        """
        for module in self._modules:
            definition = _look_up_dotted_name(module, name)
            if (
                _is_class_or_function(definition)
                and module_of(definition) == module.__name__
                and name_of(definition) == name
            ):
                yield module.__name__, definition


def code_name_of(entry: Entry) -> CodeName | None:
    """Return the name of the class, function or closure that an entry is, or None if it is none."""
    if entry.shape.module != "builtins" or entry.shape.name not in _CODE_SHAPES:
        return None
    match entry.items[:2]:
        case [str(name), str(module)]:
            return CodeName(module, name)
    return None


def unknown_classes_message(
    entries: Iterable[Entry], registry: TypeRegistry, may_have_moved: bool
) -> str:
    """Return a message that lists each class and function of these entries that the game lacks.

    One error then tells the user all that is missing. The message is empty if nothing is.
    """
    may_be_in_any_module: dict[tuple[str, str], bool] = {}
    for entry in entries:
        shape = entry.shape
        # Such a shape stands for a family of values, such as all closures, and not for one class.
        is_family = shape.module == "builtins" and shape.name in lookup.FAMILY_CLASSES
        if not is_family and shape.style != "asset":
            may_be_in_any_module[shape.module, shape.name] = may_have_moved
        elif shape.name == "code" and (code := code_name_of(entry)):
            may_be_in_any_module[code] = True

    unknown = []
    for (module, name), in_any_module in may_be_in_any_module.items():
        try:
            registry.find(module, name, in_any_module)
        except UnknownName:
            unknown.append(f"{short_repr(name)} of {short_repr(module)}")
        except LookupError:
            pass  # the game has two of that name, which is another error
    if not unknown:
        return ""

    listed = ", ".join(unknown[:_MAX_LISTED_NAMES])
    if len(unknown) > _MAX_LISTED_NAMES:
        listed += f" and {len(unknown) - _MAX_LISTED_NAMES:,} more"
    return f"unknown class or function {listed}; {UNKNOWN_REMEDY}"


def _enclosing_names(name: str) -> list[str]:
    """Return a function's name and those around it, so that a method comes with its class.

    `Mob.chase.<locals>.aim` gives `Mob` and `Mob.chase`, since a local cannot be looked up.
    """
    steps = name.partition(".<")[0].split(".")[:_MAX_NAME_DEPTH]
    return [".".join(steps[:length]) for length in range(1, len(steps) + 1)]


def _look_up_dotted_name(module: ModuleType, name: str) -> object:
    """Return what a name such as `Mob.chase` leads to, or None.

    Each step reads the dictionary of a module or a class, since `getattr` could run the game's
    code. So an inherited attribute is not found. For a static method or a class method, the result
    is the function within it.
    """
    scope: object = module
    for step in name.split("."):
        if not issubclass(type(scope), (type, ModuleType)):
            return None
        scope = vars(scope).get(step)
    if type(scope) is staticmethod or type(scope) is classmethod:
        return scope.__func__
    return scope


def _is_class_or_function(definition: object) -> bool:
    return issubclass(type(definition), (type, FunctionType))
