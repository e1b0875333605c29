"""This module finds the *counterpart* of a saved original: the one that started in its place here.

An original that started exactly alike has the same mark, and is always safe to write into. Any
other is written into only if it is state, in the saved game or in this one, since an object that
play never changes may be shared with a cache or a table that the library cannot see. It is found
by the variable that held it, or else by its addresses.

Where the signs disagree, there is no counterpart, and the entry is made new. The objects that it
might have been are then *spared*, with all that they started with.
"""

import functools
from collections import Counter
from collections.abc import Container, Mapping

import numpy as np

from tiptap_actors.rollback.objects.format.addresses import kind_without_words
from tiptap_actors.rollback.objects.format.entries import ORIGIN
from tiptap_actors.rollback.objects.format.variables import is_place_in_table
from tiptap_actors.rollback.objects.restore.live_game import LiveGame


class Counterparts:
    """Within this class, a live original goes by its number and a saved one by its entry, `at`."""

    def __init__(self, game: LiveGame, constants: Mapping[int, list[object]]) -> None:
        """`constants` has what the names of each saved constant lead to now."""
        self._game = game
        self._saved = saved = game.saved
        self._constants = constants
        self._objects = game.original_objects
        self._variables = game.originals.start.variables
        self._marks, self._origins = game.originals.identities()
        self._saved_origins = np.zeros(0, ORIGIN) if saved.origins is None else saved.origins
        self.saved_state = set(np.flatnonzero(self._saved_origins["is_state"]).tolist())
        """The entries that were state in the saved game."""
        self.doubtful: list[int] = []
        """The entries whose counterparts may have started as another kind of thing."""
        self._spared: set[int] = set()

    def find(self, matched: Container[int]) -> dict[int, object]:
        """Return the counterpart of each entry that has one, other than those already `matched`."""
        alike = self._started_alike()
        # A value cannot be written into, so only objects are looked for in other ways.
        marks = enumerate((self._saved.marks or [])[: self._saved.first_value])
        others = [at for at, mark in marks if mark and at not in alike and at not in matched]
        held = self._saved.index.variables.keys() | self._saved.index.names.keys()
        with_variables = (at for at in others if at in held)
        by_variable = {at: n for at in with_variables if (n := self._by_variable(at)) is not None}
        by_address = self._by_address(others, by_variable) if others else {}
        if spared := self._with_all_that_they_held(self._spared.difference(alike.values())):
            alike = {at: number for at, number in alike.items() if number not in spared}
        rivals = Counter([*by_address.values(), *by_variable.values()])
        found = {at: n for at, n in by_address.items() if n not in spared and rivals[n] == 1}
        counterparts = {at: self._objects[number] for at, number in alike.items()}
        for at, number in (found | by_variable).items():
            if at in self.saved_state or id(self._objects[number]) in self._game.state:
                counterparts[at] = self._objects[number]
                if self._is_doubtful(at, number, is_by_variable=at in by_variable):
                    self.doubtful.append(at)
        return counterparts

    def has_unnamed_one_in_place(self, at: int) -> bool:
        """Return whether an original with no name started where this entry did."""
        numbers = self._at_addresses(at)
        return any(not self._game.names.name_of(self._objects[n], False) for n in numbers)

    def _started_alike(self) -> dict[int, int]:
        """Return the original that has each entry's mark, unless variables tell the two apart."""
        numbers = map(self._index(self._marks.tolist()).get, self._saved.marks or ())
        alike = {at: number for at, number in enumerate(numbers) if number is not None}
        constants = {id(things[0]): at for at, things in self._constants.items()}
        is_held = self._saved.index.variables.keys() | self._constants.keys()
        for at, number in list(alike.items()) if is_held else ():
            live = self._objects[number]
            if id(live) in constants:
                if constants[id(live)] != at:
                    del alike[at]  # the original is the constant that another entry stands for
                continue
            if at not in is_held:
                continue
            # A local variable that holds no original here may well hold another game's object.
            holders = map(self._held_by, self._saved_variables(at))
            is_global = self._game.snapshots.table.names_of(live)
            can_tell = is_global or any(number is not None for number in holders)
            if can_tell and self._is_another(at, number):
                self._spared.add(alike.pop(at))
        return alike

    def _saved_variables(self, at: int) -> tuple[str, ...]:
        """Return the variables that held an entry at the start. A constant has its names."""
        index = self._saved.index
        if at in index.names:
            return index.names[at], *index.other_names.get(at, ())
        return index.variables.get(at, ())

    def _by_variable(self, at: int) -> int | None:
        """Return the original that started in one of the variables that this entry did."""
        for variable in self._saved_variables(at):
            number = self._held_by(variable)
            if number is not None and self._may_be(at, number, variable):
                if not self._is_another(at, number):
                    return number
                self._spared.add(number)
        return None

    def _by_address(self, entries: list[int], by_variable: Mapping[int, int]) -> dict[int, int]:
        """Return the original at each entry's addresses, and spare those that cannot be it."""
        saved_kinds = {self._saved_kinds[at] for at in entries}
        found = {}
        for at in entries:
            numbers = self._at_addresses(at)
            if (held := by_variable.get(at)) is not None:
                if numbers - {held}:  # then the paths to what each of them holds are crossed too
                    self._spared |= {held, *numbers}
            elif len(numbers) == 1:
                (number,) = numbers
                kind = self._kinds[number]
                is_other_entry = kind != self._saved_kinds[at] and kind in saved_kinds
                if is_other_entry or self._is_another(at, number):
                    self._spared.add(number)
                else:
                    found[at] = number
            else:
                self._spared |= numbers
        return found

    def _at_addresses(self, at: int) -> set[int]:
        """Return the originals of an entry's class that started at either of its addresses."""
        saved_keys, saved_positions = self._saved_addresses
        numbers = self._by_key.get(saved_keys[at]), self._by_position.get(saved_positions[at])
        return {
            number for number in numbers if number is not None and self._is_same_class(at, number)
        }

    def _is_another(self, at: int, number: int) -> bool:
        """Return whether variables show that an entry and an original are two things.

        They are if the original has a variable that the entry lacked, and one of the entry's leads
        to something else here. So `KNIGHT` is not `MAGE`, whichever of them `game.hero` started as.
        """
        own_variables = self._variables.of_originals.get(number, ())
        live = self._objects[number]
        if not own_variables and not self._game.names.name_of(live, False):
            return False
        if at in self._constants:
            return self._constants[at][0] is not live
        saved_variables = self._saved_variables(at)
        if set(own_variables) <= set(saved_variables):
            return False
        return any(self._holds_other(at, variable, number) for variable in saved_variables)

    def _holds_other(self, at: int, variable: str, number: int) -> bool:
        """Return whether a variable of the saved game held anything but this original here."""
        if (held := self._held_by(variable)) is not None:
            return held != number and self._may_be(at, held, variable)
        if variable in self._variables.not_chosen:
            return True
        return self._game.snapshots.table.look_up(variable) is not None

    def _held_by(self, variable: str) -> int | None:
        """Return the original that a variable of the saved game held when this one started."""
        if variable in self._by_own_variable:
            return self._by_own_variable[variable]
        found = self._game.snapshots.table.look_up(variable)
        return self._game.original_numbers.get(id(found[0])) if found else None

    def _may_be(self, at: int, number: int, variable: str) -> bool:
        """Return whether an entry may be the original that one of its variables held here.

        A list of all the game's things may be in any order, so a place in a table needs one kind.
        """
        is_other_kind = self._saved_kinds[at] != self._kinds[number]
        return self._is_same_class(at, number) and not (
            is_other_kind and is_place_in_table(variable)
        )

    def _is_same_class(self, at: int, number: int) -> bool:
        live = self._objects[number]
        node = self._game.held.get(id(live))
        info = node.info if node else self._game.catalog_of(at).info_of(live)
        return live is not None and info.name == self._saved.entries[at].shape.name

    def _is_doubtful(self, at: int, number: int, is_by_variable: bool) -> bool:
        """Return whether the two differ in kind, or share nothing but a place in a list."""
        kind = self._saved_kinds[at]
        if kind != self._kinds[number]:
            return True
        if is_by_variable or self._saved_addresses[0][at]:
            return False
        return kind == kind_without_words(self._saved.entries[at].shape.name)

    def _with_all_that_they_held(self, numbers: set[int]) -> set[int]:
        """Return these originals, and all that have their addresses through one of them."""
        found = set(numbers)
        if found:
            for held, holder in self._game.originals.start.survey.holders.items():
                if holder in found:
                    found.add(held)
        return found

    def _index(self, hashes: list[int]) -> dict[int, int]:
        """Return the number of each living original, by one of its hashes."""
        index = {
            hashes[number]: number for number in reversed(self._game.original_numbers.values())
        }
        index.pop(0, None)
        return index

    @functools.cached_property
    def _by_key(self) -> dict[int, int]:
        return self._index(np.where(self._marks, self._origins["by_key"], 0).tolist())

    @functools.cached_property
    def _by_position(self) -> dict[int, int]:
        return self._index(np.where(self._marks, self._origins["by_position"], 0).tolist())

    @functools.cached_property
    def _by_own_variable(self) -> dict[str, int]:
        of_originals = self._variables.of_originals.items()
        return {variable: number for number, variables in of_originals for variable in variables}

    @functools.cached_property
    def _kinds(self) -> list[int]:
        return list(self._origins["kind"].tolist())

    @functools.cached_property
    def _saved_kinds(self) -> list[int]:
        return list(self._saved_origins["kind"].tolist())

    @functools.cached_property
    def _saved_addresses(self) -> tuple[list[int], list[int]]:
        return self._saved_origins["by_key"].tolist(), self._saved_origins["by_position"].tolist()
