"""A ring buffer holds the states of the latest ticks, in memory that is allocated once.

A saved state is a list of *slots*, one for each part. A slot holds that part's value, and hands it
back to the part as the buffer for the next save. State `t` lives at position `t % size`. The ring
does not remember which tick a position holds, so its caller must ask only for recent ones.

A frame with a rollback saves many states, so arrays and rosters have quicker slots of their own.
Each does just what its part would do.
"""

from typing import Any

import numpy as np

from tiptap_actors.rollback.parts.arrays import ArrayPart
from tiptap_actors.rollback.parts.differences import Difference
from tiptap_actors.rollback.parts.part import Part
from tiptap_actors.rollback.parts.rosters import RosterPart
from tiptap_actors.rollback.state.diff import diff
from tiptap_actors.rollback.state.part_list import PartList
from tiptap_actors.rollback.state.state import State, live_snapshot, parts_of
from tiptap_actors.roster import roster as rosters
from tiptap_actors.roster.memory import in_use

_PLACES_SHOWN = 3


class _Slot:
    """One part's value at one tick. Until the first save, `value` is only a buffer, or None."""

    def __init__(self, part: Part, buffer: Any) -> None:
        self.part = part
        self.value = buffer

    def save(self) -> None:
        self.value = self.part.save(self.value)

    def load(self) -> None:
        self.part.load(self.value)

    def matches(self) -> bool:
        return self.part.matches(self.value)

    def digest(self, seed: int) -> int:
        return self.part.digest(self.value, seed)


class _ArraySlot(_Slot):
    """The slot for a live array that has the same dtype as its values, so that bytes can be copied.

    NumPy copies a structured array field by field, which is slow. So such an array is viewed with
    `raw_dtype`, in which each element is one run of bytes. `raw_value` is that view of `value`.
    """

    def __init__(self, part: ArrayPart, buffer: Any) -> None:
        _Slot.__init__(self, part, buffer)
        self.live_array = part.array
        self.raw_dtype = np.dtype(f"V{part.dtype.itemsize}") if part.dtype.names else None
        self.raw_value = self._raw_view(buffer)

    def save(self) -> None:
        self.raw_value[...] = self._raw_view(self.live_array)

    def load(self) -> None:
        self._raw_view(self.live_array)[...] = self.raw_value

    def _raw_view(self, array: Any) -> Any:
        """Return a view of an array with `raw_dtype`, or the array itself if it is not structured.

        A view of the live array is never kept, because it would dangle after a resize.
        """
        return array if self.raw_dtype is None else array.view(self.raw_dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        # In a copy, `raw_value` must again be a view of `value`.
        return _ArraySlot, (self.part, self.value)


class _RosterSlot(_Slot):
    """The slot for a roster. It repeats `RosterPart`, but once compiled it makes no Python calls.

    That saves a tenth of a frame with a rollback, at 100 actors and at 1,000.
    """

    def __init__(self, part: RosterPart, buffer: Any) -> None:
        _Slot.__init__(self, part, buffer)
        self.roster = part.roster

    def save(self) -> None:
        rosters.storage_of(self.roster).save(self.value)

    def load(self) -> None:
        rosters.storage_of(self.roster).load(self.value)

    def matches(self) -> bool:
        return rosters.storage_of(self.roster).matches(self.value)

    def digest(self, seed: int) -> int:
        return rosters.storage_of(self.roster).checksum(self.value, seed)


def _slot_type(part: Part) -> Any:
    """Return the quickest class of slot that can hold a part's values."""
    if isinstance(part, RosterPart):
        return _RosterSlot
    if type(part) is ArrayPart:
        is_plain_array = type(part.array) is np.ndarray
        if is_plain_array and part.array.dtype == part.dtype:
            return _ArraySlot
    return _Slot


class Ring:
    """Holds the states of `size` consecutive ticks. Saving tick `t` overwrites tick `t - size`.

    `saved_states` has a list of slots for each position. `seed` and `with_after_load` are the
    `PartList`'s, kept here to spare looking them up at each tick.
    """

    def __init__(self, state: State, size: int) -> None:
        parts = parts_of(state)
        parts.isolate_global_random()
        self.state = state
        self.size = size
        self.seed = parts.seed
        self.with_after_load = parts.with_after_load

        self.saved_states: list[list[_Slot]] = [[] for _ in range(size)]
        for part in parts.parts:
            slot_type = _slot_type(part)
            for slots, buffer in zip(self.saved_states, part.buffers(size), strict=True):
                slots.append(slot_type(part, buffer))
        self.roster_history = _RosterHistory(parts, self.saved_states)

    def save(self, tick: int) -> None:
        """Save the live game as the state of a tick."""
        for slot in self._slots_at(tick):
            slot.save()

    def load(self, tick: int) -> None:
        """Put the live game back to the state of a tick."""
        for slot in self._slots_at(tick):
            slot.load()
        for part in self.with_after_load:
            part.after_load()

    def check_unchanged(self, tick: int) -> None:
        """Raise RuntimeError, naming what differs, unless the live game equals a tick's state."""
        for slot in self._slots_at(tick):
            if not slot.matches():
                # The game may hold other objects with equal values, as it does after a restore.
                if self.checksum(tick) == self.state.checksum():
                    return
                changes = diff(self.snapshot(tick), live_snapshot(self.state))
                raise _changed_outside_step_error(changes)

    def checksum(self, tick: int) -> int:
        """Return the checksum of a tick's state, which is the one that `PartList` would give."""
        checksum = self.seed
        for slot in self._slots_at(tick):
            checksum = slot.digest(checksum)
        return checksum

    def snapshot(self, tick: int) -> bytes:
        return parts_of(self.state).write(self.values(tick))

    def values(self, tick: int) -> list[Any]:
        """Return each part's value at a tick. A later save may write over them."""
        values = []
        for slot in self._slots_at(tick):
            values.append(slot.value)
        return values

    def _slots_at(self, tick: int) -> list[_Slot]:
        return self.saved_states[tick % self.size]


class _RosterHistory:
    """Tells `roster.grow` whether a ring has saved a roster, as a part or among the objects.

    Such a roster must not grow, since its saved values could no longer be loaded. `in_use` refers
    to this object only weakly, so the ban ends when the ring is freed.
    """

    def __init__(self, parts: PartList, saved_states: list[list[_Slot]]) -> None:
        self.parts = parts
        self.saved_states = saved_states
        in_use.histories.add(self)

    def holds(self, roster: object) -> bool:
        """Return whether any of the ring's states has a copy of a roster."""
        for slots in self.saved_states:
            values = [slot.value for slot in slots]
            for saved_roster in self.parts.rosters_in(values):
                if saved_roster is roster:
                    return True
        return False

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy must go through `__init__`, so that `in_use` knows of it too.
        return _RosterHistory, (self.parts, self.saved_states)


def _changed_outside_step_error(changes: list[Difference]) -> RuntimeError:
    """Return the error for a game that has changed its state between two frames."""
    places = ", ".join([change.place for change in changes[:_PLACES_SHOWN]]) or "the state"
    if len(changes) > _PLACES_SHOWN:
        places += f" and {len(changes) - _PLACES_SHOWN} more"
    return RuntimeError(
        f"{places} changed outside step, where other peers and the replay would miss it. "
        "Undo the change and make it in step or, if it belongs to this machine alone, leave it "
        "out of the state, as with Objects(game, skip=[...])"
    )
