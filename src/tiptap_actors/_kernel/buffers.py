"""These classes carry arrays into the kernel, and carry a tick's reports out of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arrays
from tiptap_actors._arrays import Cells

_arrays.import_numpy()


class Argument:
    """One argument of a batch: a flat run of int64, or one number for every position."""

    name: str  # only an array has one
    is_checked: bool
    previous: "Argument | None"  # of the same call

    def hold_number(self, number: int) -> None:
        self.number = [number]
        self.values: Cells = self.number
        self.position_mask = 0
        self.length = 1

    def hold_array(self, array: NDArray[np.int64]) -> None:
        self.array = array
        self.values = _arrays.i64s(array)
        self.position_mask = -1  # all of its bits
        self.length = _arrays.size(array)

    def is_number(self) -> bool:
        return self.position_mask == 0

    def is_always(self, number: int) -> bool:
        return self.is_number() and self.values[0] == number

    def at(self, position: int) -> int:
        return self.values[position & self.position_mask]

    def all_within(self, low: int, high: int) -> bool:
        faults = 0
        for position in range(self.length):
            faults |= (self.values[position] - low) | (high - self.values[position])
        return faults >= 0


class Log:
    """A list of integers that keeps its memory from one tick to the next."""

    def __init__(self) -> None:
        self.length = 0
        self._move_to(0)

    def reserve(self, more: int) -> None:
        """Makes room to write `more` values from `length` on."""
        if self.length + more > self.room:
            self._move_to(2 * (self.length + more))

    def contents(self) -> NDArray[np.int64]:
        return self._copy(self.length)

    def _move_to(self, room: int) -> None:
        self.array = self._copy(room)
        self.values: Cells = _arrays.i64s(self.array)
        self.room: int = room

    def _copy(self, size: int) -> NDArray[Any]:
        array = _arrays.new_int64(size)
        values = _arrays.i64s(array)
        for at in range(self.length):
            values[at] = self.values[at]
        return array
