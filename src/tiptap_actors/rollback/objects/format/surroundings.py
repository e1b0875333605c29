"""The *surroundings* of a game are what its globals, class attributes and default arguments hold.

They are recorded when the State is made, because a variable may be given something else later. A
module that is loaded afterwards is recorded by the next snapshot or restore. `names` turns the
record into names, and so does the reader of older formats, by its own rules.

A *scope* is a module or a class. The search goes six steps into what a scope holds. It does not
enter a game or a sprite group, since what lies there is no constant.
"""

import sys
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from types import (
    BuiltinFunctionType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    ModuleType,
)
from typing import TypeAlias, TypeGuard

from tiptap_actors.rollback.objects.adapters import lookup, own_modules
from tiptap_actors.rollback.objects.adapters.registry import (
    TypeRegistry,
    is_nested,
    is_the_games,
    name_of,
)
from tiptap_actors.rollback.objects.capture.nodes import Frame, is_atom
from tiptap_actors.rollback.objects.capture.scenery import Scenery
from tiptap_actors.rollback.objects.search import Labelled, Path, members_of, reachable

DEEPEST = 6
MOST_PER_SEARCH = 100_000

_DEFINITIONS = frozenset(
    {BuiltinFunctionType, GetSetDescriptorType, MemberDescriptorType}
    | {classmethod, property, staticmethod}
)

Scope: TypeAlias = type | ModuleType
_Record: TypeAlias = list[tuple[str, int]]
"""Labels, each with the id of what it led to."""


class Surroundings:
    def __init__(
        self,
        registry: TypeRegistry,
        assets: Mapping[str, object],
        roots: list[object],
        parts: Mapping[str, object],
        scenery: Scenery,
    ) -> None:
        self.registry = registry
        self.assets = dict(assets)
        self.roots = roots
        self.scenery = scenery
        self.parts = {f"({name})": live for name, live in parts.items() if live is not None}
        """What the State's other parts save, by the names that a snapshot gives them."""
        self._forget()

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._forget()

    def _forget(self) -> None:
        """Drop the record. It goes by ids, so a copy of a State must search again."""
        self._has_searched = False
        self._things: dict[int, object] = {}
        self._originals = dict[int, weakref.ref[object]]()
        self._variables: dict[Scope, _Record] = {}
        self._default_arguments: dict[Scope, _Record] = {}
        self._members: dict[int, _Record] = {}
        self._near: dict[Scope, bool] = {}
        self._near_at_first: list[Scope] = []
        self._class_count = 0
        self._module_count = 0
        self._calling_module: ModuleType | None = None
        self._held_at_first: set[int] = set()
        self._assets_at_first: set[int] = set()
        self._given: list[tuple[str, object]] = []
        self._given_ids: set[int] = set()
        self._contained_at_first: set[tuple[Scope, str, int]] | None = None

    def search(self, frame: Frame) -> list[Scope]:
        """Record the scopes that are new since the last search, and return them.

        Each comes after those that it imports, and a class comes right before its module.
        """
        counts = len(self.registry.classes), len(sys.modules)
        if counts == (self._class_count, self._module_count):
            return []
        self._class_count = len(self.registry.classes)
        is_first = not self._has_searched
        if is_first:
            self._begin(frame)
        nearby = self._find_near_scopes(is_first)
        if is_first:
            self._near_at_first = nearby
        modules: list[Scope] = []
        if self._module_count != len(sys.modules):
            self._module_count = len(sys.modules)
            modules += own_modules.own_modules(self.packages())
        if is_first and self._calling_module:
            modules.append(self._calling_module)
        scopes = [scope for module in (*modules, *nearby) for scope in (*_classes(module), module)]
        new = [scope for scope in dict.fromkeys(scopes) if self._is_new(scope)]
        for scope in new:
            members = members_of_scope(scope)
            self._variables[scope] = self._recorded(members.items())
            self._default_arguments[scope] = self._recorded(_default_arguments(scope))
        return new

    def packages(self) -> set[str]:
        """Return the packages of the game's classes, which are its own even if it is installed."""
        return own_modules.packages_of(self.registry.classes)

    def thing(self, address: int) -> object:
        """Return the recorded object that has this id, or None if it has been freed."""
        reference = self._originals.get(address)
        return reference() if reference else self._things.get(address)

    def variables(self, scope: Scope) -> dict[str, object]:
        """Return the data that a scope held when it was recorded."""
        return dict(self._replayed(self._variables.get(scope, [])))

    def default_arguments(self, scope: Scope) -> dict[str, object]:
        """Return the default arguments of a scope's functions, which all their calls share."""
        return dict(self._replayed(self._default_arguments.get(scope, [])))

    def near_scopes(self) -> Iterator[tuple[Scope, bool, bool]]:
        """Yield the classes that the game has had, their modules, and the scopes that those hold.

        With each comes whether it was found when the State was made, and whether it is the home of
        a class that the game had then.
        """
        at_first = set(self._near_at_first)
        return ((scope, scope in at_first, is_home) for scope, is_home in self._near.items())

    def given(self) -> list[tuple[str, object]]:
        """Return all that is in `assets=` or lies within that, with its names."""
        return self._given

    def is_within_assets(self, thing: object) -> bool:
        """Return whether the game has promised, with `assets=`, that this never changes."""
        return id(thing) in self._given_ids

    def is_original(self, address: int) -> bool:
        """Return whether the game held this recorded object, other than an asset, at its start."""
        return address in self._held_at_first

    def is_original_asset(self, address: int) -> bool:
        return address in self._assets_at_first

    def is_register(self, cls: type, container: object) -> bool:
        """Return whether a class keeps its instances in this container, as in `Mob.all`."""
        is_numbered = type(container) is dict and all(type(key) is int for key in container)
        if not (is_numbered or issubclass(type(container), (list, tuple))):
            return False
        return any(issubclass(type(member), cls) for _, member in self.recorded_members(container))

    def paths(
        self,
        variables: Mapping[str, object],
        members: Callable[[object], Labelled] | None = None,
    ) -> Iterator[tuple[Path, object]]:
        """Yield the variables and what lies within them, the nearest first, but no atoms.

        An object's members are those that were recorded, unless `members` reads them another way.
        """
        read = members or self.recorded_members
        roots = set(map(id, self.roots))
        game_classes = {type(root) for root in self.roots if is_the_games(type(root))}
        in_scenery: set[int] = set()

        def within(path: Path, thing: object) -> Labelled:
            is_game = id(thing) in roots or type(thing) in game_classes
            if len(path) > DEEPEST or is_game or callable(thing) or lookup.is_group(thing):
                return ()
            if id(thing) not in in_scenery and self.scenery.name_of(thing) is None:
                return read(thing)
            # A tile may refer to its level, which is state and no part of the scenery.
            own = [pair for pair in read(thing) if id(pair[1]) not in self._held_at_first]
            in_scenery.update(id(member) for _, member in own)
            return own

        found = (pair for pair in reachable(variables.items(), within) if not is_atom(pair[1]))
        return islice(found, MOST_PER_SEARCH)

    def recorded_members(self, thing: object) -> Labelled:
        """Return what a recorded object held when it was first searched, or what another holds."""
        if self.thing(id(thing)) is not thing:
            return members_of(thing)
        if id(thing) not in self._members:
            self._members[id(thing)] = self._recorded(members_of(thing))
        return self._replayed(self._members[id(thing)])

    def pooled(self, ids: set[int]) -> set[int]:
        """Return those ids that a class or a global has put in a container since the start."""
        if self._contained_at_first is None:
            self._contained_at_first = {
                (scope, variable, id(thing))
                for scope in self._near_at_first
                for variable, thing in _contained(self.paths(self.variables(scope)))
            }
        found = [
            (variable, thing)
            for scope in self._near
            for variable, thing in _contained(self.paths(members_of_scope(scope), members_of))
            if id(thing) in ids and (scope, variable, id(thing)) not in self._contained_at_first
        ]
        within = reachable(found, lambda _, thing: members_of(thing) if id(thing) in ids else ())
        return ids.intersection(id(thing) for _, thing in within)

    def scopes(self) -> list[Scope]:
        return list(self._variables)

    def _begin(self, frame: Frame) -> None:
        self._has_searched = True
        self._calling_module = own_modules.calling_module()
        self._held_at_first = {id(node.live) for node in frame.nodes if not node.info.is_asset}
        self._assets_at_first = {id(node.live) for node in frame.nodes if node.info.is_asset}
        members = self.scenery.members | self.scenery.groups
        within = self.paths(self.assets | members, members_of)
        self._given = [*members.items(), *(("".join(path), thing) for path, thing in within)]
        self._given_ids = {id(thing) for _, thing in self._given}
        for _, thing in self._given:
            if type(thing) is FunctionType:  # the game has vouched for it, as with `types=`
                self.registry.register(thing)

    def _find_near_scopes(self, is_first: bool) -> list[Scope]:
        """Add to the near scopes, and return those that are new."""
        bases = (base for cls in self.registry.classes for base in cls.__mro__)
        homes: list[Scope] = []
        for cls in filter(is_the_games, bases):
            homes += cls, sys.modules.get(cls.__module__, cls)
        if is_first and not homes and self._calling_module:
            homes.append(self._calling_module)
        packages = self.packages()
        waiting = deque((scope, is_first) for scope in homes)
        found = []
        while waiting:
            scope, is_home = waiting.popleft()
            if scope not in self._near and not self._is_root(scope):
                self._near[scope] = is_home
                found.append(scope)
                held = members_of_scope(scope).values()
                waiting += ((inner, False) for inner in held if _is_own_scope(inner, packages))
        return found

    def _is_root(self, scope: Scope) -> bool:
        return any(scope is root for root in self.roots)

    def _is_new(self, scope: Scope) -> bool:
        return scope not in self._variables and not self._is_root(scope)

    def _recorded(self, members: Labelled) -> _Record:
        """Keep the members that are data, and return their labels and ids.

        An original is kept weakly if it can be, so that it is freed when the game drops it.
        """
        record = []
        for label, thing in members:
            address = id(thing)
            is_held = address in self._held_at_first
            if is_atom(thing) or (_is_definition(thing) and address not in self._assets_at_first):
                continue
            if is_held and type(thing).__weakrefoffset__:
                self._originals[address] = weakref.ref(thing)
            else:
                self._things[address] = thing
            record.append((label, address))
            if len(record) == MOST_PER_SEARCH:
                break
        return record

    def _replayed(self, record: _Record) -> list[tuple[str, object]]:
        things = ((label, self.thing(address)) for label, address in record)
        return [(label, thing) for label, thing in things if thing is not None]


def members_of_scope(scope: Scope) -> dict[str, object]:
    """Return what a scope holds now, without Python's own entries such as `__doc__`."""
    return {name: member for name, member in vars(scope).items() if name[:2] != "__"}


def _is_definition(thing: object) -> bool:
    """Return whether it is part of the game's code, such as a class or a method, and not data."""
    cls = type(thing)
    if cls is FunctionType:
        return not is_nested(thing)
    return cls in _DEFINITIONS or issubclass(cls, type)


def _is_own_scope(thing: object, packages: set[str]) -> TypeGuard[Scope]:
    """Return whether it is a class or a module of the game's, such as `import levels` gives."""
    if not issubclass(type(thing), (type, ModuleType)):
        return False
    module = sys.modules.get(thing.__module__) if isinstance(thing, type) else thing
    return own_modules.is_own_module(module, packages)


def _classes(scope: Scope) -> list[type]:
    """Return the classes that a module defines."""
    if isinstance(scope, type):
        return []
    classes = (member for member in list(vars(scope).values()) if issubclass(type(member), type))
    return [cls for cls in classes if cls.__module__ == scope.__name__]


def _default_arguments(scope: Scope) -> Iterator[tuple[str, object]]:
    is_class = isinstance(scope, type)
    members = vars(scope) if is_class else members_of_scope(scope)
    for function in list(members.values()):
        if type(function) is FunctionType:
            for attribute in ("__defaults__", "__kwdefaults__"):
                defaults = getattr(function, attribute)
                if defaults and is_the_games(function):
                    yield f"{name_of(function)}.{attribute}", defaults


def _contained(paths: Iterable[tuple[Path, object]]) -> Iterator[tuple[str, object]]:
    """Yield what lies within a variable's value, each with the name of that variable."""
    return ((path[0], thing) for path, thing in paths if len(path) > 1)
