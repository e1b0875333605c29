"""The *surroundings* of a game are what its globals, class attributes and default arguments hold.

They are recorded when the State is made, because a variable may be given something else later. A
module that is loaded afterwards is recorded by the next snapshot or restore. `names` turns the
record into names, and so does the reader of older formats, by its own rules.

A *scope* is a module or a class. The search covers the game's own loaded modules and their classes,
and also the *near* scopes, which it finds from the game's objects. Those are the *homes*, which are
the classes that the game has had and the modules that define them, and then any of the game's
classes and modules that a near scope holds, as after `import levels`.

The search goes up to `MAX_DEPTH` steps into each variable. It does not enter a game or a sprite
group, since what lies there is no constant. It meets arbitrary objects, so it tests them with
`type` and `issubclass`, which run none of an object's own code.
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

from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.capture.nodes import Capture, is_atom
from tiptap_actors.rollback.objects.capture.scenery import Scenery
from tiptap_actors.rollback.objects.introspection import own_modules
from tiptap_actors.rollback.objects.introspection.naming import is_nested, name_of
from tiptap_actors.rollback.objects.introspection.own_modules import is_the_games
from tiptap_actors.rollback.objects.introspection.registry import TypeRegistry
from tiptap_actors.rollback.objects.search import Labelled, Path, members_of, reachable

MAX_DEPTH = 6
"""The most steps that a search takes into a variable or into `assets=`. `LEVELS[2].walls[0]` has 3.

Existing saves depend on this limit. An asset that gains or loses its name gets another mark, and so
does each original that reaches it. `older_formats.names` searches within the same limit.
"""
MAX_PER_SEARCH = 100_000
"""The most objects that one search gives, or one record holds. Saves depend on this limit too."""

_DEFINITION_TYPES = frozenset(
    {
        BuiltinFunctionType,
        GetSetDescriptorType,
        MemberDescriptorType,
        classmethod,
        property,
        staticmethod,
    }
)

Scope: TypeAlias = type | ModuleType

_Record: TypeAlias = list[tuple[str, int]]
"""What a scope or an object held: labels such as `GOBLIN` or `[3]`, each with an object's id."""


class Surroundings:
    """The record of one State's surroundings.

    `roots` are the ordinary objects that were given to the State, and `assets` is all that was
    given in `assets=`. `parts` has the object that each of the State's other parts saves, by name.
    It has None for a `Part` that the game gave directly, and for the module `random`.

    The record is empty until the first `search`. The private attributes go by ids, so a copy of a
    State drops them and searches again.
    """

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
        self._clear()

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._clear()

    def _clear(self) -> None:
        """Set the record to empty, as it is before the first search."""
        # What the latest search saw. There is nothing new to find until one of the counts changes.
        self._has_searched = False
        self._class_count = 0
        self._module_count = 0

        # The records, and by id the objects in them.
        self._variables: dict[Scope, _Record] = {}
        self._default_arguments: dict[Scope, _Record] = {}
        self._members_by_id: dict[int, _Record] = {}
        self._strongly_held: dict[int, object] = {}
        self._weakly_held: dict[int, weakref.ref[object]] = {}
        self._near_scopes: dict[Scope, bool] = {}  # with whether each was a home at the start

        # What the first search noted.
        self._near_scopes_at_start: list[Scope] = []
        self._calling_module: ModuleType | None = None  # the one that made the State
        self._original_ids: set[int] = set()  # without the assets
        self._original_asset_ids: set[int] = set()
        self._within_assets: list[tuple[str, object]] = []
        self._ids_within_assets: set[int] = set()

        # Each scope and variable, with the id of an object that lay within it at the start.
        self._contained_at_start: set[tuple[Scope, str, int]] | None = None

    def search(self, capture: Capture) -> list[Scope]:
        """Record the scopes that are new since the last search, and return them.

        A module comes after those that it imports, and right after its own classes. The first
        search takes the objects in `capture` to be the originals.
        """
        has_new_classes = len(self.registry.classes) != self._class_count
        if not has_new_classes and len(sys.modules) == self._module_count:
            return []
        self._class_count = len(self.registry.classes)

        is_first_search = not self._has_searched
        if is_first_search:
            self._note_start(capture)
        near_scopes = self._find_new_near_scopes(is_first_search)
        if is_first_search:
            self._near_scopes_at_start = near_scopes

        modules: list[Scope] = []
        if self._module_count != len(sys.modules):
            self._module_count = len(sys.modules)
            modules += own_modules.own_modules(self.packages())
        if is_first_search and self._calling_module:
            modules.append(self._calling_module)
        return self._record_new_scopes([*modules, *near_scopes])

    def packages(self) -> set[str]:
        """Return the packages of the game's classes, which are its own even if it is installed."""
        return own_modules.packages_of(self.registry.classes)

    def scopes(self) -> list[Scope]:
        """Return every scope that has been recorded."""
        return list(self._variables)

    def near_scopes(self) -> Iterator[tuple[Scope, bool, bool]]:
        """Yield each near scope, whether it was near at the start, and whether it was a home then.

        Versions 2 and 3 of the format took their names from these scopes alone.
        """
        near_at_start = set(self._near_scopes_at_start)
        for scope, was_home in self._near_scopes.items():
            yield scope, scope in near_at_start, was_home

    def object_by_id(self, object_id: int) -> object:
        """Return the recorded object that has this id, or None if it has been freed."""
        reference = self._weakly_held.get(object_id)
        return reference() if reference else self._strongly_held.get(object_id)

    def variables(self, scope: Scope) -> dict[str, object]:
        """Return the data that a scope held when it was recorded, by variable."""
        return dict(self._read_record(self._variables.get(scope, [])))

    def default_arguments(self, scope: Scope) -> dict[str, object]:
        """Return the default arguments of a scope's functions, which all their calls share."""
        return dict(self._read_record(self._default_arguments.get(scope, [])))

    def within_assets(self) -> list[tuple[str, object]]:
        """Return all that is in `assets=` or lies within that, each object after its name."""
        return self._within_assets

    def is_within_assets(self, live: object) -> bool:
        """Return whether the game has promised, with `assets=`, that this object never changes."""
        return id(live) in self._ids_within_assets

    def is_original(self, object_id: int) -> bool:
        """Return whether the game held this recorded object at the start, and it is no asset."""
        return object_id in self._original_ids

    def is_original_asset(self, object_id: int) -> bool:
        """Return whether this recorded object is an asset that the game held at the start."""
        return object_id in self._original_asset_ids

    def is_instance_list(self, cls: type, container: object) -> bool:
        """Return whether a class keeps its instances in this container, as in `Mob.all`.

        The container may be a list, a tuple, or a dictionary whose keys are all integers.
        """
        is_sequence = issubclass(type(container), (list, tuple))
        is_numbered = type(container) is dict and all(type(key) is int for key in container)
        if not (is_sequence or is_numbered):
            return False
        return any(issubclass(type(member), cls) for _, member in self.recorded_members(container))

    def paths(
        self,
        variables: Mapping[str, object],
        read_members: Callable[[object], Labelled] | None = None,
    ) -> Iterator[tuple[Path, object]]:
        """Yield the variables' values and what lies within them, each after its path.

        The nearest come first, and atoms are left out. An object's members are those that were
        recorded, unless `read_members` reads them another way.
        """
        read = read_members or self.recorded_members
        root_ids = set(map(id, self.roots))
        game_classes = {type(root) for root in self.roots if is_the_games(type(root))}
        ids_within_scenery: set[int] = set()

        def members_to_search(path: Path, holder: object) -> Labelled:
            is_game = id(holder) in root_ids or type(holder) in game_classes
            if len(path) > MAX_DEPTH or is_game or callable(holder) or lookup.is_group(holder):
                return ()
            if id(holder) not in ids_within_scenery and self.scenery.name_of(holder) is None:
                return read(holder)

            # A tile may refer to its level, which is state and no part of the scenery.
            members = [
                (label, member)
                for label, member in read(holder)
                if id(member) not in self._original_ids
            ]
            ids_within_scenery.update(id(member) for _, member in members)
            return members

        everything = reachable(variables.items(), members_to_search)
        without_atoms = ((path, live) for path, live in everything if not is_atom(live))
        return islice(without_atoms, MAX_PER_SEARCH)

    def recorded_members(self, holder: object) -> Labelled:
        """Return what a recorded object held when it was first searched.

        For an object that is not recorded, return what it holds now.
        """
        if self.object_by_id(id(holder)) is not holder:
            return members_of(holder)
        if id(holder) not in self._members_by_id:
            self._members_by_id[id(holder)] = self._make_record(members_of(holder))
        return self._read_record(self._members_by_id[id(holder)])

    def pooled_ids(self, ids: set[int]) -> set[int]:
        """Return those ids whose objects a near scope has put in a container since the start.

        A game may keep its dead bullets in `Bullet.pool`, to use again. A restore passes the ids of
        the originals that the game has dropped. It must not bring back one that is pooled, since
        the pool may hand that out again. The result also has those of the ids that the pooled
        objects lead to, such as a bullet's rectangle.
        """
        if self._contained_at_start is None:  # this reads the records, which are from the start
            self._contained_at_start = {
                (scope, variable, id(live))
                for scope in self._near_scopes_at_start
                for variable, live in _within_variables(self.paths(self.variables(scope)))
            }

        newly_contained = []
        for scope in self._near_scopes:
            paths_now = self.paths(members_of_scope(scope), members_of)
            for variable, live in _within_variables(paths_now):
                if id(live) in ids and (scope, variable, id(live)) not in self._contained_at_start:
                    newly_contained.append((variable, live))

        def members_if_asked_about(_: Path, holder: object) -> Labelled:
            return members_of(holder) if id(holder) in ids else ()

        within = reachable(newly_contained, members_if_asked_about)
        return ids.intersection(id(live) for _, live in within)

    def _note_start(self, capture: Capture) -> None:
        """Note the module that is making the State, the originals, and all within `assets=`."""
        self._has_searched = True
        self._calling_module = own_modules.calling_module()
        self._original_ids = {id(node.live) for node in capture.nodes if not node.info.is_asset}
        self._original_asset_ids = {id(node.live) for node in capture.nodes if node.info.is_asset}

        scenery = self.scenery.members | self.scenery.groups
        within = self.paths(self.assets | scenery, members_of)
        self._within_assets = [*scenery.items(), *(("".join(path), live) for path, live in within)]
        self._ids_within_assets = {id(live) for _, live in self._within_assets}
        for _, live in self._within_assets:
            if type(live) is FunctionType:  # the game has vouched for it, as with `types=`
                self.registry.register(live)

    def _find_new_near_scopes(self, is_first_search: bool) -> list[Scope]:
        """Add to the near scopes, and return those that are new."""
        homes: list[Scope] = []
        for known_class in self.registry.classes:
            for cls in filter(is_the_games, known_class.__mro__):
                homes += [cls, sys.modules.get(cls.__module__, cls)]
        if is_first_search and not homes and self._calling_module:  # a game of plain containers
            homes.append(self._calling_module)

        packages = self.packages()
        waiting = deque((home, is_first_search) for home in homes)
        new_scopes = []
        while waiting:
            scope, is_home_at_start = waiting.popleft()
            if scope in self._near_scopes or self._is_root(scope):
                continue
            self._near_scopes[scope] = is_home_at_start
            new_scopes.append(scope)
            for value in members_of_scope(scope).values():
                if _is_own_scope(value, packages):
                    waiting.append((value, False))
        return new_scopes

    def _record_new_scopes(self, scopes: list[Scope]) -> list[Scope]:
        """Record these scopes and the classes that they define, and return those that were new."""
        with_classes: list[Scope] = []
        for scope in scopes:
            with_classes += [*_classes_defined_in(scope), scope]

        new_scopes = []
        for scope in with_classes:
            if scope not in self._variables and not self._is_root(scope):
                self._variables[scope] = self._make_record(members_of_scope(scope).items())
                self._default_arguments[scope] = self._make_record(_default_arguments(scope))
                new_scopes.append(scope)
        return new_scopes

    def _is_root(self, scope: Scope) -> bool:
        """Return whether a scope is itself a part, as in `State(world=esper)`, and so is state."""
        return any(scope is root for root in self.roots)

    def _make_record(self, members: Labelled) -> _Record:
        """Keep the members that are neither atoms nor code, and return their labels and ids.

        An original is kept weakly if it can be, so that it is freed when the game drops it.
        """
        record = []
        for label, member in members:
            if is_atom(member):
                continue
            member_id = id(member)
            if _is_definition(member) and member_id not in self._original_asset_ids:
                continue

            if member_id in self._original_ids and type(member).__weakrefoffset__:
                self._weakly_held[member_id] = weakref.ref(member)
            else:
                self._strongly_held[member_id] = member
            record.append((label, member_id))
            if len(record) == MAX_PER_SEARCH:
                break
        return record

    def _read_record(self, record: _Record) -> list[tuple[str, object]]:
        """Return a record's labels with their objects, without those that have been freed."""
        members = ((label, self.object_by_id(member_id)) for label, member_id in record)
        return [(label, member) for label, member in members if member is not None]


def members_of_scope(scope: Scope) -> dict[str, object]:
    """Return what a scope holds now, without Python's own entries such as `__doc__`."""
    return {name: value for name, value in vars(scope).items() if name[:2] != "__"}


def _is_definition(value: object) -> bool:
    """Return whether a value is part of the game's code, such as a class or a method, not data."""
    cls = type(value)
    if cls is FunctionType:
        return not is_nested(value)
    return cls in _DEFINITION_TYPES or issubclass(cls, type)


def _is_own_scope(value: object, packages: set[str]) -> TypeGuard[Scope]:
    """Return whether a value is one of the game's classes or modules, as `import levels` gives."""
    if not issubclass(type(value), (type, ModuleType)):
        return False
    module = sys.modules.get(value.__module__) if isinstance(value, type) else value
    return own_modules.is_own_module(module, packages)


def _classes_defined_in(scope: Scope) -> list[type]:
    """Return the classes that a module defines, or none if the scope is a class."""
    if isinstance(scope, type):
        return []
    classes = (value for value in list(vars(scope).values()) if issubclass(type(value), type))
    return [cls for cls in classes if cls.__module__ == scope.__name__]


def _default_arguments(scope: Scope) -> Iterator[tuple[str, object]]:
    """Yield the defaults of a scope's functions, with labels like `Mob.__init__.__defaults__`."""
    is_class = isinstance(scope, type)
    values = vars(scope) if is_class else members_of_scope(scope)  # a class's `__init__` counts
    for function in list(values.values()):
        if type(function) is FunctionType:
            for attribute in ("__defaults__", "__kwdefaults__"):
                defaults = getattr(function, attribute)
                if defaults and is_the_games(function):
                    yield f"{name_of(function)}.{attribute}", defaults


def _within_variables(paths: Iterable[tuple[Path, object]]) -> Iterator[tuple[str, object]]:
    """Yield the objects that lie inside a variable's value, each after that variable's name."""
    return ((path[0], live) for path, live in paths if len(path) > 1)
