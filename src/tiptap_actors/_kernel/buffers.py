"""These classes carry a batch's arrays into the kernel, and a tick's reports out of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arrays
from tiptap_actors._arrays import Cells

_arrays.import_numpy()


class Argument:
    """One argument of a batch: a flat array of int64, or one number that serves every position.

    `values` has `length` numbers. A position is masked by `position_mask` before it indexes them.
    The mask is 0 for one number, so `at` reads either form without a branch.
    """

    # `roster.arguments` sets these three while it checks a call.
    name: str  # what a message calls it; only an array has one
    is_checked: bool  # whether its values are known to be allowed
    previous: "Argument | None"  # the array before it in the same call

    def hold_number(self, number: int) -> None:
        """Make this argument one number for every position."""
        self.number = [number]
        self.values: Cells = self.number
        self.position_mask = 0
        self.length = 1

    def hold_array(self, array: NDArray[np.int64]) -> None:
        """Make this argument a contiguous array, which it keeps alive and does not copy."""
        self.array = array
        self.values = _arrays.i64s(array)
        self.position_mask = -1  # every bit is set
        self.length = _arrays.size(array)

    def is_number(self) -> bool:
        return self.position_mask == 0

    def is_always(self, number: int) -> bool:
        """Return whether the argument was given as this one number, and not as an array."""
        return self.is_number() and self.values[0] == number

    def at(self, position: int) -> int:
        """Return the argument's value for one element of the batch."""
        return self.values[position & self.position_mask]

    def all_within(self, low: int, high: int) -> bool:
        """Return whether every value is from `low` to `high`."""
        # A value out of range makes one of the differences negative, and `|` keeps that sign.
        faults = 0
        for position in range(self.length):
            faults |= (self.values[position] - low) | (high - self.values[position])
        return faults >= 0


class ReportBuffer:
    """A list of integers in which a tick reports. It keeps its memory from one tick to the next.

    `values` has `room` cells, of which the first `length` are in use. A writer calls `reserve`,
    writes to `values` from `length` on, and then raises `length`.
    """

    def __init__(self) -> None:
        self.length = 0
        self._move_to(0)

    def reserve(self, more: int) -> None:
        """Make room to write `more` values from `length` on. This may replace `values`."""
        if self.length + more > self.room:
            self._move_to(2 * (self.length + more))

    def contents(self) -> NDArray[np.int64]:
        """Return a copy of the values in use."""
        return self._copy(self.length)

    def _move_to(self, room: int) -> None:
        """Move the values to a new array of `room` cells."""
        self.array = self._copy(room)
        self.values: Cells = _arrays.i64s(self.array)
        self.room: int = room

    def _copy(self, size: int) -> NDArray[Any]:
        """Return a new array of `size` cells that begins with the values in use."""
        array = _arrays.new_int64(size)
        values = _arrays.i64s(array)
        for index in range(self.length):
            values[index] = self.values[index]
        return array
