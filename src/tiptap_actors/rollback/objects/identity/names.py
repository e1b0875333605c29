"""Give names to assets and constants, so that another process can find them again.

A name is a way to reach an object from outside the game, such as `levels:GOBLIN` or
`Mob.breeds['imp']`. A name is *declared* if it comes from `assets=`, from another part of the State
or from an engine. It is *inferred* if it comes from the search of the surroundings.

Not every inferred name can be used. After `hero = game.hero`, the hero has the name `hero`, but
once play changes him he is state and must be stored whole. A name that passes through state, as
`hero.bag` then does, cannot be used either. So a `NameTable` keeps every name, and its
`usable_names` gives those that can be used while certain objects are state.
"""

from bisect import insort
from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.adapters.engines import ENGINES
from tiptap_actors.rollback.objects.capture.nodes import Capture
from tiptap_actors.rollback.objects.format import naming
from tiptap_actors.rollback.objects.identity.surroundings import MAX_PER_SEARCH, Scope, Surroundings
from tiptap_actors.rollback.objects.introspection.naming import name_of
from tiptap_actors.rollback.objects.search import Labelled, Path, has_members
from tiptap_actors.rollback.parts.stored_arrays import Array


class Name(NamedTuple):
    """One name of an object. Of several, the best is the one that sorts first by these fields."""

    is_inferred: bool
    """False if the name comes from `assets=`, a part or an engine, and not from the search."""
    via_originals: tuple[int, ...]
    """The ids of the originals that the name passes through, the outermost first."""
    order: int
    """When its variable was defined, so that `GOBLIN` comes before a later `breed = GOBLIN`."""
    text: str
    holder_id: int = 0
    """The id of the object that holds this one, or 0 if a variable does."""
    may_be_cache: bool = False
    """Whether it leads through a dictionary, with no attribute after that. The dictionary may be a
    cache that another launch has not filled."""
    is_in_instance_list: bool = False
    """Whether it leads through a class's list of its instances, like `Mob.all`. What lies there is
    no constant, so such a name is never used."""


class Names(naming.NameLookup):
    """A way to look up the names within a game's surroundings.

    `UsableNames` is the way of today's format. `older_formats` has that of versions 2 and 3.
    """

    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__(surroundings.parts)
        self.surroundings = surroundings


class NameTable:
    """Every name of everything in a game's surroundings."""

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings
        self.ids_with_several_names: set[int] = set()
        self._names_by_id: dict[int, list[Name]] = defaultdict(list)  # each list is sorted
        self._by_text: dict[str, tuple[int, Name]] = {}  # with the id of the name's object
        self._texts_by_bare_text: dict[str, list[str]] | None = None
        """The full names of globals, by their text without the module: `GOBLIN` gives
        `levels:GOBLIN`. It is made when it is needed, and dropped when a scope adds names."""
        self._declared_by_id: dict[int, object] = {}
        self._array_ids: set[int] = set()
        self._variable_count = 0

    def __reduce__(self) -> tuple[object, ...]:
        """Make a copy start empty, since the table goes by ids."""
        return NameTable, (None,), {"surroundings": self.surroundings}

    def search(self, capture: Capture) -> None:
        """Add names for what lies in the classes and modules that are new since the last search."""
        new_scopes = self.surroundings.search(capture)
        if not self._by_text:
            for text, live in (
                *self.surroundings.within_assets(),
                *self.surroundings.parts.items(),
            ):
                self._declare(text, live)
        for scope in new_scopes:
            self._add_scope(scope)
        for engine in ENGINES:
            for text, asset in engine.named_assets().items():
                self._remove_declared(text)  # the window may have been opened again
                self._declare(text, asset)

    def usable_names(self, state_ids: Container[int]) -> "UsableNames":
        """Return the names that can be used while the objects with these ids are state."""
        return UsableNames(self, state_ids)

    def names_before_play(self) -> "UsableNames":
        """Return the names that can be used while nothing is state."""
        return self.usable_names(())

    def names_of(self, live: object) -> list[Name]:
        """Return every name of an object, the best first."""
        object_id = id(live)
        names = self._names_by_id.get(object_id)
        if not names:
            return []
        # The object that had these names may have been freed, and its id given to this one.
        is_same_object = (
            object_id in self._declared_by_id or self.surroundings.object_by_id(object_id) is live
        )
        return names if is_same_object else []

    def direct_name(self, live: object) -> Name | None:
        """Return an object's best usable name that passes through no original, if it has one."""
        for name in self.names_of(live):
            if not name.via_originals and not name.is_in_instance_list:
                return name
        return None

    def is_declared(self, live: object) -> bool:
        """Return whether an object is in `assets=`, is a part, or belongs to an engine."""
        return id(live) in self._declared_by_id

    def named_ids(self) -> Collection[int]:
        """Return the id of every object that has been given a name. Some may have been freed."""
        return self._names_by_id

    def look_up(self, text: str) -> tuple[object, Name] | None:
        """Return the object that has this name, with the name's record, or None.

        A script's module is `__main__` only when it is run, and a patch may move a constant. So if
        the module lacks the name, it is taken from the game's other modules, provided they agree.
        """
        match = self._by_text.get(text) or self._look_up_in_other_modules(text)
        if match is None:
            return None
        object_id, name = match
        live = self.object_by_id(object_id)
        return None if live is None else (live, name)

    def array_ids(self) -> list[int]:
        """Return the ids of the named NumPy arrays, in the order of their best names."""
        return sorted(self._array_ids, key=lambda array_id: self._names_by_id[array_id][0])

    def object_by_id(self, object_id: int) -> object:
        """Return the named object that has this id, or None if it has been freed."""
        declared = self._declared_by_id.get(object_id)
        return self.surroundings.object_by_id(object_id) if declared is None else declared

    def _look_up_in_other_modules(self, text: str) -> tuple[int, Name] | None:
        """Look up `levels:GOBLIN` as `GOBLIN` in every module. Return None unless they agree."""
        if not naming.MODULE_PREFIX.match(text):
            return None
        if self._texts_by_bare_text is None:
            self._texts_by_bare_text = defaultdict(list)
            for full_text in filter(naming.MODULE_PREFIX.match, self._by_text):
                self._texts_by_bare_text[naming.without_module(full_text)].append(full_text)

        full_texts = self._texts_by_bare_text.get(naming.without_module(text), [])
        matches = [self._by_text[full_text] for full_text in full_texts]
        distinct_ids = {object_id for object_id, _ in matches}
        return matches[0] if len(distinct_ids) == 1 else None

    def _declare(self, text: str, live: object) -> None:
        """Give an object a declared name, unless that name is taken."""
        if text not in self._by_text:
            self._declared_by_id[id(live)] = live
            self._add(Name(is_inferred=False, via_originals=(), order=0, text=text), live)

    def _remove_declared(self, text: str) -> None:
        """Remove a declared name, if it is in use."""
        if text in self._by_text:
            object_id, name = self._by_text.pop(text)
            self._names_by_id[object_id].remove(name)
            if all(other.is_inferred for other in self._names_by_id[object_id]):
                del self._declared_by_id[object_id]

    def _add(self, name: Name, live: object) -> None:
        """Give an object a name, unless that name is taken."""
        if name.text in self._by_text:
            return
        object_id = id(live)
        self._by_text[name.text] = object_id, name
        names = self._names_by_id[object_id]
        insort(names, name)
        if len(names) > 1:
            self.ids_with_several_names.add(object_id)
        if issubclass(type(live), np.ndarray):
            self._array_ids.add(object_id)

    def _add_scope(self, scope: Scope) -> None:
        """Name the variables and default arguments of a class or a module, and all within them."""
        variables = self.surroundings.variables(scope)
        if isinstance(scope, type):
            prefix = ""
            variables = {f"{name_of(scope)}.{key}": value for key, value in variables.items()}
            instance_lists = {
                variable
                for variable, value in variables.items()
                if self.surroundings.is_instance_list(scope, value)
            }
        else:
            prefix = f"{scope.__name__}:"
            instance_lists = set()
        variables |= self.surroundings.default_arguments(scope)

        if variables:
            self._texts_by_bare_text = None
            for name, live in self._names_within(variables, prefix, instance_lists):
                self._add(name, live)

    def _names_within(
        self, variables: Mapping[str, object], prefix: str, instance_lists: Container[str]
    ) -> Iterator[tuple[Name, object]]:
        """Yield a name for each variable's value and for all that lies within it, with the object.

        What lies deep within two variables is named by the earlier one. So after `level =
        LEVELS[2]`, a name such as `LEVELS[2].walls[0]` does not depend on the level being played.
        """
        entered_ids: set[int] = set()
        read_members = partial(self._members_on_first_entry, entered_ids)
        names_left = MAX_PER_SEARCH
        for variable, value in variables.items():
            self._variable_count += 1
            variable_name = Name(
                is_inferred=True,
                via_originals=(),
                order=self._variable_count,
                text=prefix + variable,
            )
            if variable in instance_lists:
                variable_name = variable_name._replace(is_in_instance_list=True)
            if not has_members(value):  # a shortcut for most, such as modules and type hints
                yield variable_name, value
                continue

            entered_ids.discard(id(value))  # a variable always names its value's direct members
            named_by_path: dict[Path, tuple[Name, object]] = {}
            within = self.surroundings.paths({variable: value}, read_members)
            for path, live in islice(within, max(names_left, 1)):  # always name the variable itself
                names_left -= 1
                if len(path) == 1:
                    name = variable_name
                else:
                    holder_name, holder = named_by_path[path[:-1]]
                    name = self._extend_name(holder_name, holder, path[-1])
                named_by_path[path] = name, live
                yield name, live

    def _members_on_first_entry(self, entered_ids: set[int], holder: object) -> Labelled:
        """Return an object's recorded members the first time, and no members after that.

        `entered_ids` has the objects that were asked about before, and gains this one.
        """
        if id(holder) in entered_ids:
            return ()
        entered_ids.add(id(holder))
        return self.surroundings.recorded_members(holder)

    def _extend_name(self, holder_name: Name, holder: object, step: str) -> Name:
        """Return the name of the object that a step, such as `.bag` or `[3]`, leads to."""
        via_originals = holder_name.via_originals
        if self.surroundings.is_original(id(holder)):
            via_originals += (id(holder),)

        # A step such as `.values()[3]` leads to a dictionary's value. See `capture.paths`.
        is_attribute = step[0] == "." and not step.startswith(".values()")
        is_within_dict = holder_name.may_be_cache or issubclass(type(holder), dict)
        may_be_cache = is_within_dict and not is_attribute
        return Name(  # by position, which is quicker for a large table
            True,
            via_originals,
            holder_name.order,
            holder_name.text + step,
            id(holder),
            may_be_cache,
            holder_name.is_in_instance_list,
        )


class UsableNames(Names):
    """Those names in `table` that can be used while the objects with certain ids are state."""

    def __init__(self, table: NameTable, state_ids: Container[int]) -> None:
        super().__init__(table.surroundings)
        self.table = table
        self._state_ids = state_ids

    def all_names_of(self, live: object) -> list[Name]:
        """Return the names of an object that pass through no state, the best first."""
        return list(filter(self._is_usable, self.table.names_of(live)))

    def name_of(self, live: object, is_asset: bool) -> str | None:
        """Return an object's best usable name, or None if it has none or is state."""
        for name in self.table.names_of(live):
            if not name.is_inferred:
                return name.text
            if self._is_usable(name):
                # State loses its name, with two exceptions. A painted image is still found by its
                # name, and new sprites must go on joining a group such as `Mob.containers`.
                if is_asset or id(live) not in self._state_ids or lookup.is_group(live):
                    return name.text
                return None
        return None

    def named_ids(self) -> Collection[int]:
        return self.table.named_ids()

    def find(self, name: str) -> object:
        match = self.table.look_up(name)
        if match is None:
            return None
        live, record = match
        return live if self._is_usable(record) else None

    def arrays(self) -> list[tuple[str, Array]]:
        named_arrays = []
        for array_id in self.table.array_ids():
            array = self.table.object_by_id(array_id)
            name = self.name_of(array, is_asset=False)
            if name and isinstance(array, np.ndarray):
                named_arrays.append((name, array))
        return named_arrays

    def _is_usable(self, name: Name) -> bool:
        """Return whether a name passes through neither state nor a class's list of instances."""
        for original_id in name.via_originals:
            if original_id in self._state_ids:
                return False
        return not name.is_in_instance_list
