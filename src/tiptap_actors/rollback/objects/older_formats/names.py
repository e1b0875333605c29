"""Versions 2 and 3 chose their names by guesses, which this module repeats to open their saves.

They could not tell whether play had changed an object. So they took a global in capitals for a
constant, and a global in lower case that held an original for the game's own, unless a function
of its module read it. Names count in the marks of version 3, so the guesses must stay exact.
"""

import dis
from collections.abc import Collection, Iterable, Mapping
from types import FunctionType, ModuleType
from typing import TypeAlias

import numpy as np

from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.adapters.engines import ENGINES
from tiptap_actors.rollback.objects.adapters.fingerprints import code_within
from tiptap_actors.rollback.objects.adapters.registry import functions_of, name_of
from tiptap_actors.rollback.objects.capture.nodes import Frame
from tiptap_actors.rollback.objects.format.names import Names
from tiptap_actors.rollback.objects.format.surroundings import Scope, Surroundings, members_of_scope
from tiptap_actors.rollback.objects.search import Labelled
from tiptap_actors.rollback.parts.stored_arrays import Array

# A thing with several names is found by each. A snapshot has the first in this order.
_GIVEN, _CAPITALS, _VARIABLE, _ENGINE, _CLASS_VARIABLE = range(5)
_WITH_MODULE = 4  # added for a name such as `levels:TABLE`

_BestNames: TypeAlias = dict[int, tuple[int, str]]
"""By the id of a thing, the rank and the text of its best name."""


class OlderNames(Names):
    def __init__(self, surroundings: Surroundings, frame: Frame | None) -> None:
        """Without the game's present frame, it has only the names that there were at the start."""
        super().__init__(surroundings)
        self._things: dict[str, object] = {}
        self._of_assets: _BestNames = {}
        self._of_constants: _BestNames = {}
        self._borrowed: set[int] = set()
        self._held_now = {id(node.live) for node in frame.nodes} if frame else set()
        self._add(_GIVEN, surroundings.given(), self._of_assets, self._of_constants)
        self._add(_GIVEN, surroundings.parts.items(), self._of_constants)
        for scope, is_from_start, is_home in surroundings.near_scopes():
            if is_from_start or frame:
                self._add_scope(scope, is_from_start, is_home)
        for engine in ENGINES:
            self._add(_ENGINE, engine.named_assets().items(), self._of_assets)

    def name_of(self, live: object, is_asset: bool) -> str | None:
        best = (self._of_assets if is_asset else self._of_constants).get(id(live))
        return best[1] if best else None

    def named_ids(self) -> Collection[int]:
        return self._of_constants

    def find(self, name: str) -> object:
        return self._things.get(name)

    def arrays(self) -> list[tuple[str, Array]]:
        named = ((name, self._things[name]) for _, name in self._of_constants.values())
        return [(name, thing) for name, thing in named if issubclass(type(thing), np.ndarray)]  # type: ignore[misc]

    def is_borrowed(self, thing: object) -> bool:
        """Return whether it has its name through a variable that held one of the game's objects."""
        return id(thing) in self._borrowed

    def _add_scope(self, scope: Scope, is_from_start: bool, is_home: bool) -> None:
        read_variables = self.surroundings.variables if is_from_start else members_of_scope
        variables = read_variables(scope)
        if isinstance(scope, ModuleType):
            self._add_module(scope, variables, is_from_start, is_home)
        else:
            self._add_class(scope, variables)

    def _add_class(self, cls: type, variables: dict[str, object]) -> None:
        prefix = f"{name_of(cls)}."
        capitals = {prefix + name: thing for name, thing in variables.items() if name.isupper()}
        self._add(_CAPITALS, self._reached(capitals), self._of_assets, self._of_constants)
        others = {prefix + name: thing for name, thing in variables.items() if not name.isupper()}
        self._add(_VARIABLE, self._reached(others), self._of_assets)
        is_register = self.surroundings.is_register
        others = {name: thing for name, thing in others.items() if not is_register(cls, thing)}
        others |= self.surroundings.default_arguments(cls)
        self._add(_CLASS_VARIABLE, self._reached(others), self._of_constants)

    def _add_module(
        self, module: ModuleType, variables: dict[str, object], is_from_start: bool, is_home: bool
    ) -> None:
        """Modules may share a name such as `TABLE`, so only the homes of classes write it bare."""
        capitals = {name: thing for name, thing in variables.items() if name.isupper()}
        others = {name: thing for name, thing in variables.items() if not name.isupper()}
        borrowed = {name for name, thing in others.items() if self._is_held(thing, is_from_start)}
        read = borrowed & _read_by_functions(members_of_scope(module).values(), borrowed)
        for name in borrowed - read:
            del others[name]
        within_read = self.surroundings.paths({name: others[name] for name in read})
        self._borrowed.update(id(thing) for _, thing in within_read)
        others |= self.surroundings.default_arguments(module)
        self._add_globals(_CAPITALS, capitals, module, is_home, self._of_assets, self._of_constants)
        self._add_globals(_VARIABLE, others, module, is_home, self._of_constants)

    def _add_globals(
        self,
        rank: int,
        variables: dict[str, object],
        module: ModuleType,
        is_home: bool,
        *tables: _BestNames,
    ) -> None:
        named = self._reached(variables)
        self._add(rank, named, *(tables if is_home else ()))
        in_full = ((f"{module.__name__}:{name}", thing) for name, thing in named)
        self._add(rank + _WITH_MODULE, in_full, *tables)

    def _add(self, rank: int, named: Labelled, *tables: _BestNames) -> None:
        for name, thing in named:
            if self._things.setdefault(name, thing) is thing:
                for table in tables:
                    table[id(thing)] = min((rank, name), table.get(id(thing), (rank, name)))

    def _reached(self, variables: Mapping[str, object]) -> list[tuple[str, object]]:
        return [("".join(path), thing) for path, thing in self.surroundings.paths(variables)]

    def _is_held(self, thing: object, at_start: bool) -> bool:
        """Return whether the game held it, at the start or now. A sprite group does not count."""
        address = id(thing)
        if at_start:
            around = self.surroundings
            is_held = around.is_original(address) or around.is_original_asset(address)
        else:
            is_held = address in self._held_now
        return is_held and not lookup.is_group(thing)


def is_variable(name: str) -> bool:
    """Return whether it names a global in lower case, which may hold one game's own object."""
    bare = name.rpartition(":")[2]
    return bare.isidentifier() and not bare.isupper()


def _read_by_functions(members: Iterable[object], candidates: set[str]) -> set[str]:
    """Return the globals that a module's functions and its classes' methods read.

    Only code that mentions one of the candidates is looked at.
    """
    functions: list[object] = []
    for member in members:
        functions += functions_of(member) if issubclass(type(member), type) else [member]  # type: ignore[arg-type]
    read = set()
    for function in functions:
        if type(function) is FunctionType:
            for code in code_within(function.__code__):
                if not candidates.isdisjoint(code.co_names):
                    steps = dis.get_instructions(code)
                    read |= {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    return read
