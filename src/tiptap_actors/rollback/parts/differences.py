"""This module has the types that tell how two states differ, and it compares arrays.

Values are compared by their bits, as a checksum sees them. So a NaN equals itself, -0.0 is not 0.0,
and two NaNs can differ. `state.diff` uses all this to compare whole snapshots.
"""

from collections.abc import Sequence
from itertools import repeat
from os.path import commonprefix
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors.errors import escape_controls, short_repr

MAX_DIFFERENCES = 100_000
"""The length at which a list of differences is cut short, since each takes hundreds of bytes. The
docstring of `diff` and the help of `cli.commands.diff` state this number too."""
_LINES_SHOWN = 10
_BYTES_SHOWN = 16
_CHARACTERS_SHOWN = 64


class Difference(msgspec.Struct, frozen=True, gc=False):
    """One value on which two snapshots disagree. A side that lacks the value has None.

    `left` is from the first snapshot given to `diff`, and is printed as "here". `right` is from the
    second, and is printed as "there". Online, each peer has its own value on the left.

    `field` is "" for a plain array or plain bytes. `index` is a row, a tuple for an array of
    several dimensions, or None where the field is compared whole. In an error from `sync_test`,
    `part` may instead name something that is no part, such as a global, an image or "events".
    """

    part: str
    field: str
    index: int | tuple[int, ...] | None
    left: Any
    right: Any

    @property
    def place(self) -> str:
        """Where the value lies, such as `actors.health[3]`."""
        needs_dot = self.field and not self.field.startswith("[")
        dot = "." if needs_dot else ""
        name = escape_controls(f"{self.part}{dot}{self.field}")
        if self.index is None:
            return name
        indices = list(self.index) if isinstance(self.index, tuple) else [self.index]
        return f"{name}{indices}"

    def __str__(self) -> str:
        place = self.place
        left, right = self.left, self.right

        if shown := _slice_to_show(left, right):
            place += f"[{shown.start}:{shown.stop}]"
            left, right = left[shown], right[shown]

        here = "absent" if left is None else short_repr(left)
        there = "absent" if right is None else short_repr(right)
        return f"{place} is {here} here and {there} there"


class DesyncError(Exception):
    """Two runs that should agree do not, first at `tick`.

    `differences` is empty when only checksums could be compared. `hints` are likely causes.

    Some faults, such as a changed global, are found only at the end of a stretch of `sync_test`.
    `tick` is then the stretch's last, and the fault may have begun earlier.
    """

    def __init__(
        self, tick: int, differences: Sequence[Difference] = (), hints: Sequence[str] = ()
    ) -> None:
        self.tick = tick
        self.differences = list(differences)
        self.hints = list(hints)
        super().__init__(tick, self.differences)

    def __str__(self) -> str:
        shown = self.differences[:_LINES_SHOWN]
        lines = [f"tick {self.tick}: {difference}" for difference in shown]
        count = len(self.differences)
        if count == 0:
            lines.append(f"tick {self.tick}: the checksums differ")
        elif count > _LINES_SHOWN:
            at_least = "at least " if count >= MAX_DIFFERENCES else ""
            lines.append(f"and {at_least}{count - _LINES_SHOWN} more")
        return "\n".join(lines + self.hints)

    def __repr__(self) -> str:
        return f"<DesyncError at tick {self.tick} with {len(self.differences)} differences>"


class DescribedValue(str):
    """Words that stand for a value in a `Difference`, and so are shown without quotes."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str.__str__(self)


class _FloatWithBits(float):
    """A NaN in a `Difference`. It is still a float, but it prints as `text`, with its bits."""

    text: str

    def __repr__(self) -> str:
        return self.text


def _slice_to_show(left: object, right: object) -> slice | None:
    """Return the slice at which two values first differ, or None if they can be shown whole.

    A slice is needed for long bytes, and for texts that would look alike once they are shortened.
    """
    if type(left) is bytes and type(right) is bytes and max(len(left), len(right)) > _BYTES_SHOWN:
        start = first_unequal_byte(left, right)
        return slice(start, start + _BYTES_SHOWN)
    if type(left) is str and type(right) is str and short_repr(left) == short_repr(right):
        start = len(commonprefix([left, right]))  # noqa: RUF071  # these are texts, not paths
        return slice(start, start + _CHARACTERS_SHOWN)
    return None


def first_unequal_byte(left: bytes, right: bytes) -> int:
    """Return the offset of the first byte that differs, or else the shorter of the two lengths."""
    length = min(len(left), len(right))
    is_unequal = np.frombuffer(left, np.uint8, length) != np.frombuffer(right, np.uint8, length)
    return int(is_unequal.argmax()) if is_unequal.any() else length


def distinguish_nans(left: Any, right: Any, bits: tuple[bytes, bytes]) -> tuple[Any, Any]:
    """Return two unequal numbers in forms that also print differently.

    All NaNs print alike, so those are made to show their bits. `bits` has the little-endian bytes
    of each number.
    """
    if str(left) != str(right):
        return left, right
    left_bits, right_bits = bits
    return _show_bits(left, left_bits), _show_bits(right, right_bits)


def _show_bits(number: Any, little_endian_bits: bytes) -> Any:
    """Return a stand-in for a number, which prints like `nan (bits 7ff8000000000001)`."""
    text = f"{number} (bits {little_endian_bits[::-1].hex()})"
    if type(number) is not float:
        return DescribedValue(text)
    stand_in = _FloatWithBits(number)
    stand_in.text = text
    return stand_in


def add_array_differences(
    part: str, field: str, left: NDArray[Any], right: NDArray[Any], differences: list[Difference]
) -> None:
    """Append a `Difference` for each element on which two arrays of one dtype and shape disagree.

    Once the list has `MAX_DIFFERENCES`, only the first such element is added.
    """
    room = max(MAX_DIFFERENCES - len(differences), 1)
    flat_indices = np.flatnonzero(_unequal_elements(left, right))[:room]
    if not len(flat_indices):
        return

    indices = _indices_in_shape(flat_indices, left.shape)
    left_values, right_values = _values_to_show(left.flat[flat_indices], right.flat[flat_indices])
    differences += map(Difference, repeat(part), repeat(field), indices, left_values, right_values)


def _unequal_elements(left: NDArray[Any], right: NDArray[Any]) -> NDArray[np.bool_]:
    """Return a mask of the elements whose bits differ. Python objects are compared with `!=`."""
    if left.dtype.kind == "O":
        return np.asarray(left != right)
    size = left.itemsize
    raw_dtype = f"u{size}" if size in (1, 2, 4, 8) else f"V{size}"
    return np.asarray(left.view(raw_dtype) != right.view(raw_dtype))


def _indices_in_shape(flat_indices: NDArray[np.intp], shape: tuple[int, ...]) -> list[Any]:
    """Return the `Difference.index` of each of these elements of a flattened array."""
    if not shape:
        return [None]
    if len(shape) == 1:
        return list(flat_indices.tolist())
    by_axis = [axis.tolist() for axis in np.unravel_index(flat_indices, shape)]
    return list(zip(*by_axis, strict=True))


def _values_to_show(left: NDArray[Any], right: NDArray[Any]) -> tuple[list[Any], list[Any]]:
    """Return two rows of unequal elements as values for `Difference.left` and `.right`."""
    # Times stay NumPy's own, because as a Python value NaT would be None, which means absent.
    if left.dtype.kind in "mM":
        return list(left), list(right)

    left_values, right_values = left.tolist(), right.tolist()
    if left.dtype.kind in "fc":
        for index in np.flatnonzero(np.isnan(left) & np.isnan(right)).tolist():
            bits = left[index : index + 1].tobytes(), right[index : index + 1].tobytes()
            shown = distinguish_nans(left_values[index], right_values[index], bits)
            left_values[index], right_values[index] = shown
    return left_values, right_values
