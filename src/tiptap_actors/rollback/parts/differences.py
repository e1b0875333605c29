"""Rollback answers a game with these: a frame's report, and a desync with its differences."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from tiptap_actors.errors import printable, short_repr

MAX_DIFFERENCES = 100_000
_LINES_SHOWN = 10
_BYTES_SHOWN = 16


def first_unequal(left: bytes, right: bytes) -> int:
    shared = min(len(left), len(right))
    unequal = np.frombuffer(left, np.uint8, shared) != np.frombuffer(right, np.uint8, shared)
    return int(unequal.argmax()) if unequal.any() else shared


class Described(str):
    """Words that stand for a value in a `Difference`, and so are shown without quotes."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str.__str__(self)


class _Nan(float):
    text: str

    def __repr__(self) -> str:
        return self.text


def told_apart(left: Any, right: Any, bits: tuple[bytes, bytes]) -> tuple[Any, Any]:
    """Two values that differ, given their little-endian bytes. NaNs all print alike."""
    if str(left) != str(right):
        return left, right
    return _with_bits(left, bits[0]), _with_bits(right, bits[1])


def _with_bits(value: Any, bits: bytes) -> Any:
    text = f"{value} (bits {bits[::-1].hex()})"
    if type(value) is not float:
        return Described(text)
    number = _Nan(value)
    number.text = text
    return number


class Report(msgspec.Struct):
    """What one `advance` or `settle` did. Each list holds `(tick, event)` in tick order."""

    __rollback_skip__ = True

    stepped: bool
    resimulated: int
    """How many steps were rolled back and run again."""
    new: list[tuple[int, Any]]
    cancelled: list[tuple[int, Any]]
    confirmed: list[tuple[int, Any]]


class Difference(msgspec.Struct, frozen=True, gc=False):
    """One value on which two snapshots disagree. A side that lacks it has None.

    `field` is "" for a plain array or plain bytes. `index` is a row, a tuple for an array of
    several dimensions, or None where the field is compared whole.
    """

    part: str
    field: str
    index: int | tuple[int, ...] | None
    left: Any
    right: Any

    @property
    def place(self) -> str:
        """Where the value lies, such as `actors.health[3]`."""
        dot = "" if self.field[:1] in ("", "[") else "."
        name = printable(f"{self.part}{dot}{self.field}")
        if self.index is None:
            return name
        return f"{name}{list(self.index) if isinstance(self.index, tuple) else [self.index]}"

    def __str__(self) -> str:
        place, left, right = self.place, self.left, self.right
        if type(left) is type(right) is bytes and max(len(left), len(right)) > _BYTES_SHOWN:
            start = first_unequal(left, right)
            window = slice(start, start + _BYTES_SHOWN)
            place, left, right = f"{place}[{start}:{window.stop}]", left[window], right[window]
        here, there = ("absent" if side is None else short_repr(side) for side in (left, right))
        return f"{place} is {here} here and {there} there"


class RestoreWarning(UserWarning):
    """A restore went through, but left something behind. The message says what, and the remedy."""


class DesyncError(Exception):
    """Two runs that should agree do not, first at `tick`.

    `differences` is empty when only checksums could be compared. `hints` are likely causes.
    """

    def __init__(
        self, tick: int, differences: Sequence[Difference] = (), hints: Sequence[str] = ()
    ) -> None:
        self.tick, self.differences, self.hints = tick, list(differences), list(hints)
        super().__init__(tick, self.differences)

    def __str__(self) -> str:
        lines = [f"tick {self.tick}: {each}" for each in self.differences[:_LINES_SHOWN]]
        if len(self.differences) > _LINES_SHOWN:
            at_least = "at least " if len(self.differences) >= MAX_DIFFERENCES else ""
            lines.append(f"and {at_least}{len(self.differences) - _LINES_SHOWN} more")
        return "\n".join((lines or [f"tick {self.tick}: the checksums differ"]) + self.hints)

    def __repr__(self) -> str:
        return f"<DesyncError at tick {self.tick} with {len(self.differences)} differences>"
