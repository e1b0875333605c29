"""A snapshot refers to assets and constants by name, to find them again in another process.

A name is a way to reach an object from outside the game, such as `levels:GOBLIN` or
`Mob.breeds['imp']`. What is in `assets=` has names too, and so have the State's other parts.

An object with a name is a *constant* unless it is state: after `hero = game.hero`, the hero has a
name, but play changes it. A name that passes through state, as `hero.bag` then does, is no name
either. So the `NameTable` has every name, and `NameTable.during` gives those that count while
certain objects are state.
"""

import re
from abc import ABC, abstractmethod
from bisect import insort
from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.adapters.engines import ENGINES
from tiptap_actors.rollback.objects.adapters.registry import name_of
from tiptap_actors.rollback.objects.capture.nodes import Frame
from tiptap_actors.rollback.objects.format.surroundings import MOST_PER_SEARCH, Scope, Surroundings
from tiptap_actors.rollback.objects.search import Labelled, Path, has_members
from tiptap_actors.rollback.parts.stored_arrays import Array

_MODULE = re.compile(r"^[\w.]+:")
_POSITION = re.compile(r"\[[0-9]+\]")


class Name(NamedTuple):
    """One name of an object. Where an object has several, the one that sorts first is its best."""

    is_inferred: bool
    """False if the name comes from `assets=`, a part or an engine, and not from the search."""
    through: tuple[int, ...]
    """The ids of the originals that the name passes through."""
    order: int
    """When its variable was defined, so that `GOBLIN` comes before a later `breed = GOBLIN`."""
    text: str
    holder: int = 0
    """The id of the object that holds this one, or 0 if a variable does."""
    is_cached: bool = False
    """Whether it ends in a dictionary, which may be a cache that another launch has not filled."""
    is_register: bool = False
    """Whether it is in a class's list of its instances, like `Mob.all`, and so is no constant."""


class Names(ABC):
    """The names that count for one snapshot or one restore."""

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings

    @abstractmethod
    def name_of(self, live: object, is_asset: bool) -> str | None:
        """Return the name under which a snapshot stores this asset or constant, if it has one."""

    @abstractmethod
    def named_ids(self) -> Collection[int]:
        """Return a collection with the id of every constant. It may have other ids too."""

    @abstractmethod
    def find(self, name: str) -> object:
        """Return what a name from a snapshot leads to, or None."""

    @abstractmethod
    def arrays(self) -> list[tuple[str, Array]]:
        """Return each NumPy array that has a name, with that name."""


class NameTable:
    """Every name of everything in a game's surroundings."""

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings
        self._names: dict[int, list[Name]] = defaultdict(list)
        self._by_text: dict[str, tuple[int, Name]] = {}
        self._by_shown_text: dict[str, list[str]] | None = None
        self._declared: dict[int, object] = {}
        self._arrays: set[int] = set()
        self._order = 0
        self.with_several_names: set[int] = set()
        """The ids of the objects that have more than one name."""

    def __reduce__(self) -> tuple[object, ...]:
        """A copy starts empty, as a copy of the surroundings does."""
        return NameTable, (None,), {"surroundings": self.surroundings}

    def search(self, frame: Frame) -> None:
        """Name what lies in the classes and modules that are new since the last search."""
        scopes = self.surroundings.search(frame)
        if not self._by_text:
            for text, thing in (*self.surroundings.given(), *self.surroundings.parts.items()):
                self._declare(text, thing)
        for scope in scopes:
            self._add_scope(scope)
        for engine in ENGINES:
            for text, asset in engine.named_assets().items():
                self._remove(text)  # the window may have been opened again
                self._declare(text, asset)

    def during(self, state: Container[int]) -> "CurrentNames":
        """Return the names that count while the objects with these ids are state."""
        return CurrentNames(self, state)

    def before_play(self) -> "CurrentNames":
        """Return the names that count while nothing is state."""
        return self.during(())

    def names_of(self, live: object) -> list[Name]:
        """Return every name of an object, the best first."""
        address = id(live)
        names = self._names.get(address)
        # An original may have been freed, and its id given to another object.
        is_same = names and (self.surroundings.thing(address) is live or address in self._declared)
        return names if names and is_same else []

    def direct_name(self, live: object) -> Name | None:
        """Return an object's best name that passes through no original, if it has one."""
        usable = (name for name in self.names_of(live) if not (name.through or name.is_register))
        return next(usable, None)

    def is_declared(self, live: object) -> bool:
        """Return whether the object is in `assets=`, is a part, or belongs to an engine."""
        return id(live) in self._declared

    def named_ids(self) -> Collection[int]:
        return self._names

    def look_up(self, text: str) -> tuple[object, Name] | None:
        """Return what has this name, with the name's record.

        A script's module is `__main__` only when it is run, and a patch may move a constant. So if
        the module lacks the name, it is taken from the game's other modules, provided they agree.
        """
        found = self._by_text.get(text) or self._in_other_modules(text)
        if found is None:
            return None
        address, name = found
        thing = self.thing(address)
        return None if thing is None else (thing, name)

    def array_ids(self) -> list[int]:
        return sorted(self._arrays, key=lambda address: self._names[address][0])

    def thing(self, address: int) -> object:
        """Return the named object that has this id, or None if it has been freed."""
        thing = self._declared.get(address)
        return self.surroundings.thing(address) if thing is None else thing

    def _in_other_modules(self, text: str) -> tuple[int, Name] | None:
        if not _MODULE.match(text):
            return None
        if self._by_shown_text is None:
            self._by_shown_text = defaultdict(list)
            for full_text in filter(_MODULE.match, self._by_text):
                self._by_shown_text[shown(full_text)].append(full_text)
        found = [self._by_text[namesake] for namesake in self._by_shown_text.get(shown(text), [])]
        return found[0] if len({address for address, _ in found}) == 1 else None

    def _declare(self, text: str, thing: object) -> None:
        if text not in self._by_text:
            self._declared[id(thing)] = thing
            self._add(Name(False, (), 0, text), thing)

    def _remove(self, text: str) -> None:
        if text in self._by_text:
            address, name = self._by_text.pop(text)
            self._names[address].remove(name)
            if all(other.is_inferred for other in self._names[address]):
                del self._declared[address]

    def _add(self, name: Name, thing: object) -> None:
        if name.text not in self._by_text:
            self._by_text[name.text] = id(thing), name
            insort(self._names[id(thing)], name)
            if len(self._names[id(thing)]) > 1:
                self.with_several_names.add(id(thing))
            if issubclass(type(thing), np.ndarray):
                self._arrays.add(id(thing))

    def _add_scope(self, scope: Scope) -> None:
        variables = self.surroundings.variables(scope)
        if isinstance(scope, type):
            prefix = ""
            variables = {f"{name_of(scope)}.{key}": value for key, value in variables.items()}
            is_register = self.surroundings.is_register
            registers = {key for key, value in variables.items() if is_register(scope, value)}
        else:
            prefix = f"{scope.__name__}:"
            registers = set()
        variables |= self.surroundings.default_arguments(scope)
        if variables:
            self._by_shown_text = None
            for name, thing in self._names_within(variables, prefix, registers):
                self._add(name, thing)

    def _names_within(
        self, variables: Mapping[str, object], prefix: str, registers: Container[str]
    ) -> Iterator[tuple[Name, object]]:
        """Yield a name for each variable and for all that lies within those.

        What lies deep within two variables is named by the earlier one. So after `level =
        LEVELS[2]`, a name such as `LEVELS[2].walls[0]` does not depend on the level being played.
        """
        entered: set[int] = set()
        room = MOST_PER_SEARCH
        for variable, value in variables.items():
            self._order += 1
            outermost = Name(True, (), self._order, prefix + variable)
            if variable in registers:
                outermost = outermost._replace(is_register=True)
            if not has_members(value):  # as most have not, such as modules and type hints
                yield outermost, value
                continue
            entered.discard(id(value))
            holders: dict[Path, tuple[Name, object]] = {}
            read = partial(self._members_unless_entered, entered)
            found = self.surroundings.paths({variable: value}, read)
            for path, thing in islice(found, max(room, 1)):  # the variable itself always has a name
                room -= 1
                is_inner = len(path) > 1
                name = self._name_within(*holders[path[:-1]], path[-1]) if is_inner else outermost
                holders[path] = name, thing
                yield name, thing

    def _members_unless_entered(self, entered: set[int], thing: object) -> Labelled:
        if id(thing) in entered:
            return ()
        entered.add(id(thing))
        return self.surroundings.recorded_members(thing)

    def _name_within(self, outer: Name, holder: object, step: str) -> Name:
        """Return the name of what a step leads to from a holder that has the name `outer`."""
        through = outer.through
        if self.surroundings.is_original(id(holder)):
            through += (id(holder),)
        is_attribute = step[0] == "." and not step.startswith(".values()")
        is_cached = not is_attribute and (outer.is_cached or issubclass(type(holder), dict))
        text = outer.text + step
        return Name(True, through, outer.order, text, id(holder), is_cached, outer.is_register)


class CurrentNames(Names):
    """The names of a table that count while certain objects are state."""

    def __init__(self, table: NameTable, state: Container[int]) -> None:
        super().__init__(table.surroundings)
        self.table = table
        self._state = state

    def all_names_of(self, live: object) -> list[Name]:
        """Return the names of an object that pass through no state, the best first."""
        return list(filter(self._counts, self.table.names_of(live)))

    def name_of(self, live: object, is_asset: bool) -> str | None:
        for name in self.table.names_of(live):
            if not name.is_inferred:
                return name.text
            if self._counts(name):
                # A group keeps its name, as new sprites must go on joining `Mob.containers`.
                is_state = not is_asset and id(live) in self._state and not lookup.is_group(live)
                return None if is_state else name.text
        return None

    def named_ids(self) -> Collection[int]:
        return self.table.named_ids()

    def find(self, name: str) -> object:
        found = self.table.look_up(name)
        return found[0] if found and self._counts(found[1]) else None

    def arrays(self) -> list[tuple[str, Array]]:
        things = map(self.table.thing, self.table.array_ids())
        named = ((self.name_of(thing, False), thing) for thing in things)
        return [(name, thing) for name, thing in named if name and isinstance(thing, np.ndarray)]

    def _counts(self, name: Name) -> bool:
        for holder in name.through:
            if holder in self._state:
                return False
        return not name.is_register


def shown(name: str) -> str:
    """Return a name as its own module writes it: `GOBLIN` for `levels:GOBLIN`."""
    return _MODULE.sub("", name)


def is_by_position(name: str) -> bool:
    """Return whether a name ends as `FACES[3]` does. A patch may put something else there."""
    return name.rpartition("[")[2].removesuffix("]").isdigit()


def has_position(name: str) -> bool:
    """Return whether any step of a name is a position, as in `items[3].stats`."""
    return bool(_POSITION.search(name))
