"""Name constants and assets by the guesses of versions 2 and 3, so as to open their saves.

Those versions could not tell whether play had changed an object, so they went by how a variable was
spelt and used:

- A global or a class attribute in capitals, such as `GOBLIN`, names a constant or an asset.
- Any other global names a constant. The exception is one that holds an object of the game's, as
  `hero = game.hero` does. That gives no name, unless a function of its module reads it.
- Any other class attribute names an asset. It also names a constant, unless it is the class's list
  of its own instances, such as `Mob.all`.
- A default argument names a constant.

Whatever lies within such a variable is named by its path from there. Names count in the marks of
version 3, so these guesses must stay exactly as they are.
"""

import dis
from collections.abc import Collection, Iterable, Mapping
from types import FunctionType, ModuleType
from typing import TypeAlias

import numpy as np

from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.adapters.engines import ENGINES
from tiptap_actors.rollback.objects.capture.nodes import Capture
from tiptap_actors.rollback.objects.identity.names import Names
from tiptap_actors.rollback.objects.identity.surroundings import (
    Scope,
    Surroundings,
    members_of_scope,
)
from tiptap_actors.rollback.objects.introspection.classes import functions_of
from tiptap_actors.rollback.objects.introspection.fingerprints import code_within
from tiptap_actors.rollback.objects.introspection.naming import name_of
from tiptap_actors.rollback.objects.search import Labelled
from tiptap_actors.rollback.parts.stored_arrays import Array

# An object with several names is found by each of them. A snapshot has its *best* name, which is
# the one of the lowest rank, and of those the first in the alphabet.
_DECLARED_RANK = 0
_CAPITALS_RANK = 1
_VARIABLE_RANK = 2
_ENGINE_RANK = 3
_CLASS_VARIABLE_RANK = 4
_MODULE_PREFIX_PENALTY = 4
"""Added to the rank of a name that begins with its module, such as `levels:TABLE`.

It is just enough to put every such name after every name without a module.
"""

_BestNames: TypeAlias = dict[int, tuple[int, str]]
"""The rank and the text of each object's best name, by the id of the object."""


class OlderNames(Names):
    """The names that versions 2 and 3 would give to the constants and assets of a game."""

    def __init__(self, surroundings: Surroundings, capture: Capture | None) -> None:
        """Without a `capture` of the game's present, only the names of its start are included."""
        super().__init__(surroundings)
        self._objects_by_name: dict[str, object] = {}
        self._asset_names: _BestNames = {}
        self._constant_names: _BestNames = {}
        self._both_tables = [self._asset_names, self._constant_names]
        """The tables for a name that may be either an asset's or a constant's."""
        self._ids_named_through_game: set[int] = set()
        self._ids_in_game = {id(node.live) for node in capture.nodes} if capture else set()

        self._add_names(surroundings.within_assets(), _DECLARED_RANK, self._both_tables)
        self._add_names(surroundings.parts.items(), _DECLARED_RANK, [self._constant_names])
        for scope, is_from_start, is_home in surroundings.near_scopes():
            if is_from_start or capture:
                self._add_scope(scope, is_from_start, is_home)
        for engine in ENGINES:
            self._add_names(engine.named_assets().items(), _ENGINE_RANK, [self._asset_names])

    def name_of(self, live: object, is_asset: bool) -> str | None:
        best_names = self._asset_names if is_asset else self._constant_names
        if id(live) not in best_names:
            return None
        _, name = best_names[id(live)]
        return name

    def named_ids(self) -> Collection[int]:
        return self._constant_names

    def find(self, name: str) -> object:
        return self._objects_by_name.get(name)

    def arrays(self) -> list[tuple[str, Array]]:
        named = ((name, self._objects_by_name[name]) for _, name in self._constant_names.values())
        return [(name, live) for name, live in named if issubclass(type(live), np.ndarray)]  # type: ignore[misc]

    def is_named_through_game(self, live: object) -> bool:
        """Return whether an object is named through a global that holds an object of the game's.

        After `hero = game.hero`, that is so of the hero and his bag, if a function reads `hero`.
        """
        return id(live) in self._ids_named_through_game

    def _add_scope(self, scope: Scope, is_from_start: bool, is_home: bool) -> None:
        """Add the names in a module or a class.

        A scope that was known when the State was made is read as it was then, and any other as it
        is now. A *home* is a module that defines a class that the game started with.
        """
        variables = self.surroundings.variables(scope) if is_from_start else members_of_scope(scope)
        if isinstance(scope, ModuleType):
            self._add_module(scope, variables, is_from_start, is_home)
        else:
            self._add_class(scope, variables)

    def _add_class(self, cls: type, variables: dict[str, object]) -> None:
        """Add the names that begin with a class's attributes or its methods' default arguments."""
        capitals, others = _split_by_case(variables, prefix=f"{name_of(cls)}.")
        self._add_names(self._with_contents(capitals), _CAPITALS_RANK, self._both_tables)
        self._add_names(self._with_contents(others), _VARIABLE_RANK, [self._asset_names])

        constants = {
            name: value
            for name, value in others.items()
            if not self.surroundings.is_instance_list(cls, value)
        }
        constants |= self.surroundings.default_arguments(cls)
        named = self._with_contents(constants)
        self._add_names(named, _CLASS_VARIABLE_RANK, [self._constant_names])

    def _add_module(
        self, module: ModuleType, variables: dict[str, object], is_from_start: bool, is_home: bool
    ) -> None:
        """Add the names that begin with a module's globals or its functions' default arguments."""
        capitals, others = _split_by_case(variables, prefix="")
        into_game = {
            name for name, value in others.items() if self._is_in_game(value, is_from_start)
        }
        read_by_functions = _globals_read_by_functions(module, into_game)
        for name in into_game - read_by_functions:
            del others[name]
        within_game = self.surroundings.paths({name: others[name] for name in read_by_functions})
        self._ids_named_through_game.update(id(live) for _, live in within_game)

        others |= self.surroundings.default_arguments(module)
        self._add_globals(module, is_home, capitals, _CAPITALS_RANK, self._both_tables)
        self._add_globals(module, is_home, others, _VARIABLE_RANK, [self._constant_names])

    def _add_globals(
        self,
        module: ModuleType,
        is_home: bool,
        variables: dict[str, object],
        rank: int,
        tables: list[_BestNames],
    ) -> None:
        """Add each name twice: bare, as `TABLE`, and with its module, as `levels:TABLE`.

        Several modules may have a `TABLE`, so a bare name can be a best name only in a home.
        """
        bare = self._with_contents(variables)
        self._add_names(bare, rank, tables if is_home else [])
        with_module = ((f"{module.__name__}:{name}", live) for name, live in bare)
        self._add_names(with_module, rank + _MODULE_PREFIX_PENALTY, tables)

    def _add_names(self, named: Labelled, rank: int, tables: list[_BestNames]) -> None:
        """Let each name find its object, and offer it to these tables as that object's best name.

        A name that already leads to another object is passed over.
        """
        for name, live in named:
            if self._objects_by_name.setdefault(name, live) is not live:
                continue
            offered = rank, name
            for best_names in tables:
                best_names[id(live)] = min(offered, best_names.get(id(live), offered))

    def _with_contents(self, variables: Mapping[str, object]) -> list[tuple[str, object]]:
        """Return the variables and all that lies within them, each with its name."""
        return [("".join(path), live) for path, live in self.surroundings.paths(variables)]

    def _is_in_game(self, live: object, at_start: bool) -> bool:
        """Return whether the game holds an object, or held it `at_start`. Groups do not count."""
        surroundings = self.surroundings
        if at_start:
            is_held = surroundings.is_original(id(live)) or surroundings.is_original_asset(id(live))
        else:
            is_held = id(live) in self._ids_in_game
        return is_held and not lookup.is_group(live)


def is_lower_case_global(name: str) -> bool:
    """Return whether a name is just a global, and not in capitals. It may hold a game's object."""
    without_module = name.rpartition(":")[2]
    return without_module.isidentifier() and not without_module.isupper()


def _split_by_case(
    variables: Mapping[str, object], prefix: str
) -> tuple[dict[str, object], dict[str, object]]:
    """Return the variables that are in capitals, and the others, with a prefix on each name."""
    capitals = {prefix + name: value for name, value in variables.items() if name.isupper()}
    others = {prefix + name: value for name, value in variables.items() if not name.isupper()}
    return capitals, others


def _globals_read_by_functions(module: ModuleType, names: set[str]) -> set[str]:
    """Return those of the names that a module's functions, or its classes' methods, read."""
    names_read = set()
    for function in _functions_in(members_of_scope(module).values()):
        for code in code_within(function.__code__):
            if names.isdisjoint(code.co_names):
                continue  # which spares disassembling most code
            for instruction in dis.get_instructions(code):
                if instruction.opname == "LOAD_GLOBAL":
                    names_read.add(instruction.argval)
    return names & names_read


def _functions_in(values: Iterable[object]) -> list[FunctionType]:
    """Return the plain functions among a module's values, and the methods of its classes."""
    candidates: list[object] = []
    for value in values:
        if issubclass(type(value), type):
            candidates += functions_of(value)  # type: ignore[arg-type]
        else:
            candidates.append(value)
    return [candidate for candidate in candidates if type(candidate) is FunctionType]
