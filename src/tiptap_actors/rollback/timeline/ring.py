"""A ring buffer holds the states of the latest ticks, in memory that is allocated once."""

from typing import Any

import numpy as np

from tiptap_actors.rollback.parts.arrays import ArrayPart
from tiptap_actors.rollback.parts.differences import Difference
from tiptap_actors.rollback.parts.global_random import keep_random_apart
from tiptap_actors.rollback.parts.part import Part
from tiptap_actors.rollback.parts.rosters import RingHistory, RosterPart
from tiptap_actors.rollback.state.comparing import diff
from tiptap_actors.rollback.state.state import State, live_snapshot, parts_of
from tiptap_actors.roster import roster as rosters


class _Slot:
    """One part's value at one tick."""

    def __init__(self, part: Part, buffer: Any) -> None:
        self.part, self.value = part, buffer

    def save(self) -> None:
        self.value = self.part.save(self.value)

    def load(self) -> None:
        self.part.load(self.value)

    def matches(self) -> bool:
        return self.part.matches(self.value)

    def digest(self, seed: int) -> int:
        return self.part.digest(self.value, seed)


class _ArraySlot(_Slot):
    """An array of the same type as its values. Records go whole, not field by field as in NumPy."""

    def __init__(self, part: ArrayPart, buffer: Any) -> None:
        _Slot.__init__(self, part, buffer)
        self.array = part.array
        self.as_bytes = np.dtype(f"V{part.dtype.itemsize}") if part.dtype.names else None
        self.saved = self._whole(buffer)

    def save(self) -> None:
        self.saved[...] = self._whole(self.array)

    def load(self) -> None:
        self._whole(self.array)[...] = self.saved

    def _whole(self, array: Any) -> Any:
        # A view of the live array is never kept: it would dangle after a resize.
        return array if self.as_bytes is None else array.view(self.as_bytes)

    def __reduce__(self) -> tuple[Any, ...]:
        return _ArraySlot, (self.part, self.value)


class _RosterSlot(_Slot):
    """Does what its part would, with no Python calls on the way."""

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
        return rosters.storage_of(self.roster).digest(self.value, seed)


def _slot_type(part: Part) -> Any:
    if (
        type(part) is ArrayPart
        and type(part.array) is np.ndarray
        and part.array.dtype == part.dtype
    ):
        return _ArraySlot
    return _RosterSlot if isinstance(part, RosterPart) else _Slot


class Ring:
    """Holds `size` consecutive ticks; saving one overwrites the tick `size` before it."""

    def __init__(self, state: State, size: int) -> None:
        keep_random_apart(parts_of(state))
        self.state, self.size, self.seed = state, size, parts_of(state).seed
        self.with_after_load = parts_of(state).with_after_load
        self.frames: list[list[_Slot]] = [[] for _ in range(size)]
        for part in parts_of(state).parts:
            slot_type = _slot_type(part)
            for frame, buffer in zip(self.frames, part.buffers(size), strict=True):
                frame.append(slot_type(part, buffer))
        self.history = RingHistory(self.frames)

    def save(self, tick: int) -> None:
        for slot in self._frame(tick):
            slot.save()

    def load(self, tick: int) -> None:
        for slot in self._frame(tick):
            slot.load()
        for part in self.with_after_load:
            part.after_load()

    def check_unchanged(self, tick: int) -> None:
        """Raises RuntimeError unless the live state has the values of a saved one."""
        for slot in self._frame(tick):
            if not slot.matches():
                # Other objects with equal values will do, as after a restore.
                if self.checksum(tick) == self.state.checksum():
                    return
                raise _changed_outside(diff(self.snapshot(tick), live_snapshot(self.state)))

    def checksum(self, tick: int) -> int:
        checksum = self.seed
        for slot in self._frame(tick):
            checksum = slot.digest(checksum)
        return checksum

    def snapshot(self, tick: int) -> bytes:
        return parts_of(self.state).write(self.values(tick))

    def values(self, tick: int) -> list[Any]:
        """One for each part."""
        values = []
        for slot in self._frame(tick):
            values.append(slot.value)
        return values

    def _frame(self, tick: int) -> list[_Slot]:
        return self.frames[tick % self.size]


def _changed_outside(changes: list[Difference]) -> RuntimeError:
    places = ", ".join([each.place for each in changes[:3]]) or "the state"
    more = f" and {len(changes) - 3} more" if len(changes) > 3 else ""
    return RuntimeError(
        f"{places}{more} changed outside step, where other peers and the replay would miss it. "
        "Undo the change and make it in step or, if it belongs to this machine alone, leave it "
        "out of the state, as with Objects(game, skip=[...])"
    )
