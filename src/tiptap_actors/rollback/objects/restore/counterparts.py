"""Find the *counterpart* of each saved original: the live original that started in its place.

A snapshot has these clues to each original. All of them describe it as it was at the start.

- Its *mark* is a hash of its path and of all that it reached.
- Its *variables* are the globals, locals and places in tables that held it, such as `hero` or
  `HEROES['knight']`.
- Its *addresses* are hashes of its path. One goes by key, as `game.hero` does. The other goes by
  position, as "the second of two knights in `game.units`" does.
- Its *kind* is a hash of its class and of its words: its text, its enum members, and the names of
  the constants and images that it holds. A knight and an archer are two kinds of `Unit`.

Three rules propose a counterpart, and the first that applies wins:

1. **The same mark.** This is the usual case, in a game that starts alike every time. Such an
   original is always safe to write into.
2. **The same variable.** After `player = choice(game.units)`, the saved player must be restored
   into the object that `player` holds here, wherever that is in the list.
3. **The same address.** A hero who starts at a random place has another mark in every launch, but
   is always `game.hero`.

Rules 2 and 3 apply only if the original is state, in the saved game or in this one. An object that
play never changes may be shared with a cache or a table that the library cannot see, and writing
to it would spoil that.

The clues can disagree. `game.hero` may have started as `HEROES['knight']` in the saved game and as
`HEROES['mage']` here, and the knight must not be written over the mage. The entry then gets no
counterpart, and is made new. The live originals that it might have been are *excluded*, with all
that they started with, so that the knight's sword is not written over the mage's staff either.
Rules 1 and 3 do not match an excluded original.
"""

import functools
from collections import Counter
from collections.abc import Container, Mapping

import numpy as np

from tiptap_actors.rollback.objects.identity.addresses import kind_without_words
from tiptap_actors.rollback.objects.identity.variables import is_place_in_table
from tiptap_actors.rollback.objects.restore.live_game import LiveGame


class CounterpartFinder:
    """Applies the three rules to one snapshot, which must have marks and origins.

    The private methods work with numbers: an entry number for a saved original, and an original
    number for a live one. The tables of addresses and kinds are built on first use, since rule 1
    often matches everything.
    """

    def __init__(self, game: LiveGame, candidates: Mapping[int, list[object]]) -> None:
        """`candidates` has what the names of each named entry lead to, the likeliest first."""
        saved = game.saved
        assert saved.marks is not None
        assert saved.origins is not None
        self._game = game
        self._saved = saved
        self._candidates = candidates

        self.saved_marks = saved.marks
        """The mark of each entry, or 0 for one that is no original."""
        self._saved_origins = saved.origins
        self.saved_state = set(np.flatnonzero(saved.origins["is_state"]).tolist())
        """The entries that were state in the saved game."""

        self._originals = game.original_objects
        self._live_variables = game.originals.start.variables
        self._live_marks, self._live_origins = game.originals.identities()

        self.uncertain: list[int] = []
        """The entries whose counterparts may have started as another kind of thing."""
        self._excluded: set[int] = set()
        """The numbers of the live originals about which the clues disagree."""

    def find_all(self, already_matched: Container[int]) -> dict[int, object]:
        """Return the counterpart of each entry that has one. Call this only once.

        Rules 2 and 3 pass over the entries that are `already_matched`.
        """
        by_mark = self._match_by_mark()

        # An immutable value cannot be written into, so rules 2 and 3 are only for objects.
        object_marks = self.saved_marks[: self._saved.first_value]
        remaining = [
            entry_number
            for entry_number, mark in enumerate(object_marks)
            if mark and entry_number not in by_mark and entry_number not in already_matched
        ]
        by_variable = self._match_by_variable(remaining)
        by_address = self._match_by_address(remaining, by_variable) if remaining else {}

        # An original that has an entry's mark has been accounted for, whatever else it resembled.
        excluded = self._with_descendants(self._excluded.difference(by_mark.values()))
        counterparts = {
            entry_number: self._originals[original_number]
            for entry_number, original_number in by_mark.items()
            if original_number not in excluded
        }

        # An address is not believed if another entry has a claim on the same original.
        claim_counts = Counter([*by_address.values(), *by_variable.values()])
        undisputed = {
            entry_number: original_number
            for entry_number, original_number in by_address.items()
            if original_number not in excluded and claim_counts[original_number] == 1
        }

        for entry_number, original_number in (undisputed | by_variable).items():
            original = self._originals[original_number]
            if entry_number in self.saved_state or id(original) in self._game.state_ids:
                counterparts[entry_number] = original
                if self._is_uncertain(entry_number, original_number, entry_number in by_variable):
                    self.uncertain.append(entry_number)
        return counterparts

    def has_unnamed_original_at_address(self, entry_number: int) -> bool:
        """Return whether a live original with no name started where this entry did."""
        numbers = self._originals_at_addresses(entry_number)
        return any(not self._game.has_name(self._originals[number]) for number in numbers)

    # Rule 1: the same mark.

    def _match_by_mark(self) -> dict[int, int]:
        """Return the original that has each entry's mark, unless variables tell the two apart.

        A mark does not count the names of constants. So if `RED` and `BLUE` are equal teams, and
        each launch picks one for `game.team`, the two have one mark and yet must not be confused.
        """
        original_numbers = map(self._index_by(self._live_marks.tolist()).get, self.saved_marks)
        by_mark = {
            entry_number: original_number
            for entry_number, original_number in enumerate(original_numbers)
            if original_number is not None
        }
        with_variables = self._saved.index.variables.keys() | self._candidates.keys()
        if not with_variables:
            return by_mark

        entries_by_constant_id = {
            id(objects[0]): entry_number for entry_number, objects in self._candidates.items()
        }
        for entry_number, original_number in list(by_mark.items()):
            named_entry = entries_by_constant_id.get(id(self._originals[original_number]))
            if named_entry is not None:
                if named_entry != entry_number:  # the original is another entry's constant
                    del by_mark[entry_number]
            elif (
                entry_number in with_variables
                and self._can_trust_variables(entry_number, original_number)
                and self._variables_disagree(entry_number, original_number)
            ):
                del by_mark[entry_number]
                self._excluded.add(original_number)
        return by_mark

    def _can_trust_variables(self, entry_number: int, original_number: int) -> bool:
        """Return whether variables are good enough evidence to overrule an equal mark.

        They are if the original has a name, or if one of the entry's variables holds an original
        here. A local variable that holds no original may simply hold another game's object.
        """
        if self._game.snapshots.name_table.names_of(self._originals[original_number]):
            return True
        variables = self._saved_variables(entry_number)
        return any(self._original_in(variable) is not None for variable in variables)

    # Rule 2: the same variable.

    def _match_by_variable(self, entry_numbers: list[int]) -> dict[int, int]:
        """Return, for each entry, the first original that started in one of its variables."""
        with_variables = self._saved.index.variables.keys() | self._saved.index.names.keys()
        by_variable = {}
        for entry_number in filter(with_variables.__contains__, entry_numbers):
            for variable in self._saved_variables(entry_number):
                original_number = self._original_in(variable)
                if original_number is None:
                    continue
                if not self._fits_variable(entry_number, original_number, variable):
                    continue
                if self._variables_disagree(entry_number, original_number):
                    self._excluded.add(original_number)
                else:
                    by_variable[entry_number] = original_number
                    break
        return by_variable

    def _saved_variables(self, entry_number: int) -> tuple[str, ...]:
        """Return the variables that held an entry at the start. For a constant, its names."""
        index = self._saved.index
        if entry_number in index.names:
            return index.names[entry_number], *index.other_names.get(entry_number, ())
        return index.variables.get(entry_number, ())

    def _original_in(self, variable: str) -> int | None:
        """Return the number of the original that a variable held when the running game started."""
        if variable in self._originals_by_variable:
            return self._originals_by_variable[variable]
        named = self._game.snapshots.name_table.look_up(variable)
        if named is None:
            return None
        live, _ = named
        return self._game.original_numbers.get(id(live))

    def _fits_variable(self, entry_number: int, original_number: int, variable: str) -> bool:
        """Return whether an entry can be the original that one of its variables held here.

        They must have one class. For a place in a table they must also have one kind, since a list
        such as `CARDS` may be in another order in each launch.
        """
        if not self._is_same_class(entry_number, original_number):
            return False
        is_same_kind = self._saved_kinds[entry_number] == self._live_kinds[original_number]
        return is_same_kind or not is_place_in_table(variable)

    def _variables_disagree(self, entry_number: int, original_number: int) -> bool:
        """Return whether variables show that an entry and an original are two different things.

        They do if the original has a variable that the entry lacked, and one of the entry's holds
        something else here. So `KNIGHT` is not `MAGE`, whichever of them `game.hero` started as.
        """
        original = self._originals[original_number]
        live_variables = self._live_variables.by_original.get(original_number, ())
        if not live_variables and not self._game.has_name(original):
            return False
        if entry_number in self._candidates:  # its names have already been followed
            return self._candidates[entry_number][0] is not original

        saved_variables = self._saved_variables(entry_number)
        if set(live_variables) <= set(saved_variables):
            return False
        return any(
            self._holds_something_else(variable, entry_number, original_number)
            for variable in saved_variables
        )

    def _holds_something_else(self, variable: str, entry_number: int, original_number: int) -> bool:
        """Return whether an entry's variable held a different object at the running game's start.

        If so, the entry stands for that object and not for this original. Another original counts
        only if the entry could be restored into it.
        """
        held_number = self._original_in(variable)
        if held_number is not None:
            is_other_original = held_number != original_number
            return is_other_original and self._fits_variable(entry_number, held_number, variable)

        # The variable may have held an object outside the game, as `HEROES['knight']` does in a
        # launch that chose the mage. A variable that this launch lacks is no evidence.
        if variable in self._live_variables.without_originals:  # a local, or a place within one
            return True
        # The name table has the globals and class attributes, and the places within them.
        return self._game.snapshots.name_table.look_up(variable) is not None

    # Rule 3: the same address.

    def _match_by_address(
        self, entry_numbers: list[int], by_variable: Mapping[int, int]
    ) -> dict[int, int]:
        """Return the original at each entry's addresses, and exclude those that cannot be it."""
        unmatched_kinds = {self._saved_kinds[entry_number] for entry_number in entry_numbers}
        by_address = {}
        for entry_number in entry_numbers:
            at_addresses = self._originals_at_addresses(entry_number)
            if entry_number in by_variable:
                # If `player` was the first knight and is the second here, the variable wins. But
                # the addresses of what the two knights hold are then crossed, and must not be used.
                in_variable = by_variable[entry_number]
                if at_addresses - {in_variable}:
                    self._excluded |= {in_variable, *at_addresses}
                continue
            if len(at_addresses) != 1:
                # If `game.leader` was the first knight and is the second here, the entry's address
                # by key and its address by position lead to two originals.
                self._excluded |= at_addresses
                continue

            (original_number,) = at_addresses
            # If a knight and an archer are dealt to `game.left` and `game.right` at random, the
            # original at the saved knight's address may really be the saved archer.
            live_kind = self._live_kinds[original_number]
            is_other_kind = live_kind != self._saved_kinds[entry_number]
            fits_other_entry = is_other_kind and live_kind in unmatched_kinds
            if fits_other_entry or self._variables_disagree(entry_number, original_number):
                self._excluded.add(original_number)
            else:
                by_address[entry_number] = original_number
        return by_address

    def _originals_at_addresses(self, entry_number: int) -> set[int]:
        """Return the originals of an entry's class that started at either of its addresses."""
        by_key = self._originals_by_key.get(self._saved_keys[entry_number])
        by_position = self._originals_by_position.get(self._saved_positions[entry_number])
        return {
            original_number
            for original_number in (by_key, by_position)
            if original_number is not None and self._is_same_class(entry_number, original_number)
        }

    # What the rules share.

    def _is_same_class(self, entry_number: int, original_number: int) -> bool:
        """Return whether an original is still alive, and has the class of an entry."""
        original = self._originals[original_number]
        node = self._game.nodes_by_id.get(id(original))
        info = node.info if node else self._game.catalog_of(entry_number).info_of(original)
        return original is not None and info.name == self._saved.entries[entry_number].shape.name

    def _is_uncertain(self, entry_number: int, original_number: int, is_by_variable: bool) -> bool:
        """Return whether an entry and its counterpart differ in kind, or share only a position.

        The counterpart keeps its skipped attributes, such as a knight's portrait on what is about
        to become an archer. So an uncertain match may deserve a warning.
        """
        saved_kind = self._saved_kinds[entry_number]
        if saved_kind != self._live_kinds[original_number]:
            return True
        has_address_by_key = bool(self._saved_keys[entry_number])
        if is_by_variable or has_address_by_key:
            return False
        # The match rests on a position in a list. Equal kinds confirm it only if they have words.
        return saved_kind == kind_without_words(self._saved.entries[entry_number].shape.name)

    def _with_descendants(self, original_numbers: set[int]) -> set[int]:
        """Return these originals, and all those whose addresses pass through one of them."""
        family = set(original_numbers)
        if family:
            # One pass is enough, since holders come before what they hold.
            for held, holder in self._game.originals.start.analysis.holders.items():
                if holder in family:
                    family.add(held)
        return family

    def _index_by(self, hashes: list[int]) -> dict[int, int]:
        """Return the number of each living original by its hash, given a hash for each number.

        A hash of 0 means none. Of two originals with one hash, the earlier is kept.
        """
        living_numbers = self._game.original_numbers.values()
        index = {hashes[number]: number for number in reversed(living_numbers)}
        index.pop(0, None)
        return index

    def _index_by_address(self, field: str) -> dict[int, int]:
        """Return the number of each original that has a mark, by one of its two addresses."""
        return self._index_by(np.where(self._live_marks, self._live_origins[field], 0).tolist())

    @functools.cached_property
    def _originals_by_key(self) -> dict[int, int]:
        return self._index_by_address("by_key")

    @functools.cached_property
    def _originals_by_position(self) -> dict[int, int]:
        return self._index_by_address("by_position")

    @functools.cached_property
    def _originals_by_variable(self) -> dict[str, int]:
        """The number of the original that each variable held when the running game started."""
        return {
            variable: original_number
            for original_number, variables in self._live_variables.by_original.items()
            for variable in variables
        }

    # These columns are read one element at a time, which is quicker from lists than from arrays.

    @functools.cached_property
    def _live_kinds(self) -> list[int]:
        return list(self._live_origins["kind"].tolist())

    @functools.cached_property
    def _saved_kinds(self) -> list[int]:
        return list(self._saved_origins["kind"].tolist())

    @functools.cached_property
    def _saved_keys(self) -> list[int]:
        return list(self._saved_origins["by_key"].tolist())

    @functools.cached_property
    def _saved_positions(self) -> list[int]:
        return list(self._saved_origins["by_position"].tolist())
