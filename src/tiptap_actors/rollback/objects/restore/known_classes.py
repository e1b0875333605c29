"""This module finds today's class for each that a snapshot names. It imports nothing.

Any snapshot may hold the classes and functions that the game has had, or lists in `types=`. A save
may also hold any class or function of the game's own loaded modules, since a title screen has had
no bullet yet. A replay may not, because it may be a stranger's.
"""

from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.adapters.own_modules import is_own_module
from tiptap_actors.rollback.objects.adapters.registry import (
    UNKNOWN_REMEDY,
    TypeRegistry,
    UnknownName,
    at_home,
    is_the_games_module,
    module_of,
    name_of,
)
from tiptap_actors.rollback.objects.format.entries import Entry
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.surroundings import Surroundings

_MOST_LISTED = 40


class KnownClasses:
    """The classes that a save may hold."""

    def __init__(self, surroundings: Surroundings, may_have_moved: bool) -> None:
        """With `may_have_moved`, a class is also found in another module than the saved one."""
        self._registry = surroundings.registry
        self._may_have_moved = may_have_moved
        packages = surroundings.packages()
        scopes = surroundings.scopes()
        self._modules = [
            s for s in scopes if isinstance(s, ModuleType) and is_own_module(s, packages)
        ]

    def find(self, module: str, name: str) -> object:
        """Return the class or the function that has this name today, or None."""
        try:
            return self._registry.find(module, name, self._may_have_moved)
        except LookupError:
            defined = list(self._defined_in_modules(name)) if is_the_games_module(module) else []
            found = at_home(defined, module, self._may_have_moved)
            return found[0] if len(found) == 1 else None

    def defined_as(self, name: str) -> dict[str, object]:
        """Return each class or function that has this name today, by the name of its module."""
        return dict([*self._defined_in_modules(name), *self._registry.all_named(name)])

    def admit_those_in(self, saved: Graph) -> None:
        """Let a restore make each of the game's own classes and functions that a save holds."""
        wanted = {(shape.module, shape.name) for shape in saved.index.shapes}
        for entry in saved.entries[saved.first_value :]:
            if code := code_named_by(entry):
                module, name = code
                steps = name.partition(".<")[0].split(".")  # a method comes with its class
                wanted.update((module, ".".join(steps[: end + 1])) for end in range(len(steps[:8])))
        for module, name in sorted(wanted):
            if is_the_games_module(module) and _is_code(found := self.find(module, name)):
                self._registry.register(found)

    def _defined_in_modules(self, name: str) -> Iterator[tuple[str, object]]:
        """Yield what has this name in the game's modules, with its module's name."""
        for module in self._modules:
            found: object = module
            for step in name.split("."):
                found = (
                    vars(found).get(step) if issubclass(type(found), (type, ModuleType)) else None
                )
            if _is_code(found) and (module_of(found), name_of(found)) == (module.__name__, name):
                yield module.__name__, found


def _is_code(thing: object) -> bool:
    return issubclass(type(thing), (type, FunctionType))


def code_named_by(entry: Entry) -> tuple[str, str] | None:
    """Return the module and the name of the class, function or closure that an entry is, if any."""
    is_code = entry.shape.module == "builtins" and entry.shape.name in (
        "code",
        "closure",
        "function",
    )
    match entry.items[:2] if is_code else ():
        case [str(name), str(module)]:
            return module, name
    return None


def all_unknown(entries: Iterable[Entry], registry: TypeRegistry, may_have_moved: bool) -> str:
    """Return a message that lists every class and function of these entries that the game lacks."""
    unknown = {}
    for entry in entries:
        shape = entry.shape
        is_family = shape.module == "builtins" and shape.name in lookup.OF_FAMILY
        if not is_family and shape.style != "asset":
            unknown[shape.module, shape.name] = may_have_moved
        elif (code := code_named_by(entry)) and shape.name == "code":
            unknown[code] = True
    listed = []
    for (module, name), is_found_anywhere in unknown.items():
        try:
            registry.find(module, name, is_found_anywhere)
        except UnknownName:
            listed.append(f"{short_repr(name)} of {short_repr(module)}")
        except LookupError:
            pass  # the game has two, which is another error
    more = f" and {len(listed) - _MOST_LISTED:,} more" if len(listed) > _MOST_LISTED else ""
    names = ", ".join(listed[:_MOST_LISTED]) + more
    return f"unknown class or function {names}; {UNKNOWN_REMEDY}" if listed else ""
