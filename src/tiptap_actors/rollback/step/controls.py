"""`Controls` packs a player's named buttons and axes into one input, and unpacks them in the step.

For example, `Controls("fire", x=range(-1, 2))` gives bit 0 to `fire`, and bits 1 and 2 to `x`. An
axis counts from its value at rest and wraps round, so `x` stores 0 as 0, 1 as 1, and -1 as 2. That
makes the input 0 mean "at rest", which is what a timeline assumes before any input has come.

Replays store inputs, so that layout can never change. A game may also keep its `Controls` among its
saved objects. So the names of both classes here, and of their attributes, are stored data too.
"""

from keyword import iskeyword
from math import floor, isinf
from numbers import Integral, Real
from types import SimpleNamespace
from typing import SupportsIndex

from tiptap_actors._names import describe_choices
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.step.input_queues import checked_input

MAX_BITS = 64


class _Axis:
    """A range of values, and its place among the bits of an input.

    The range has `length` values, from `first` in strides of `step`. `rest` is the index of the one
    nearest 0. The axis's bits in an input are `input >> shift & mask`.
    """

    __slots__ = ("first", "length", "mask", "name", "rest", "shift", "step")

    def __init__(self, name: str, values: range, shift: int) -> None:
        if not isinstance(values, range):
            raise TypeError(
                f"{name} is {short_repr(values)}; an axis must be a range, such as range(-1, 2)"
            )
        if not values:
            raise ValueError(f"{name} is {short_repr(values)}, which is empty")

        last_index = values.index(values[-1])  # len() fails from 2**63 on
        self.name = name
        self.first = values.start
        self.step = values.step
        self.length = last_index + 1
        self.shift = shift
        self.mask = (1 << last_index.bit_length()) - 1
        self.rest = self.nearest_index(0)

    def nearest_index(self, value: object) -> int:
        """Return the index of the axis's value nearest to a number. A tie goes to the later one."""
        if type(value) is int or isinstance(value, Integral):  # the first test is much quicker
            # This is floor(offset / step + 0.5), in integers so that it is exact at any size.
            offset = int(value) - self.first
            index = (2 * offset + self.step) // (2 * self.step)
        elif not isinstance(value, Real):
            raise TypeError(f"{self.name} is {short_repr(value)}; it must be a number")
        elif value != value:
            raise ValueError(f"{self.name} is NaN; it must be a number")
        else:
            strides = (float(value) - self.first) / self.step
            if isinf(strides):
                return self.length - 1 if strides > 0 else 0
            index = floor(strides + 0.5)

        if index < 0:
            return 0
        if index >= self.length:
            return self.length - 1
        return index


class Controls:
    """Named buttons and axes as one input: `Controls("left", "fire", aim_x=range(800))`.

    An axis is any range. For a stick, pass `100 * x` to a `range(-100, 101)`. The input 0 is at
    rest: each button is False, and each axis has its value nearest 0. Every input unpacks to values
    in range, even one that a stranger has made up.

    Fields fill the 64 bits from bit 0, in order, each with the fewest bits that it needs. An axis
    stores its value's index, less the index of its value at rest, modulo its length. A number
    halfway between two values counts as the later one. Replays store inputs, so once a game has
    any replays, only add axes at the end.
    """

    def __init__(self, /, *buttons: str, **axes: range) -> None:
        _check_names([*buttons, *axes])
        self._buttons = {name: 1 << position for position, name in enumerate(buttons)}

        self._axes: dict[str, _Axis] = {}
        bits_used = len(buttons)
        for name, values in axes.items():
            axis = _Axis(name, values, shift=bits_used)
            self._axes[name] = axis
            bits_used += axis.mask.bit_length()
        if bits_used > MAX_BITS:
            raise ValueError(f"the controls need {bits_used} bits, and an input has {MAX_BITS}")

        arguments = [repr(name) for name in buttons]
        arguments += [f"{name}={values}" for name, values in axes.items()]
        self._arguments = ", ".join(arguments)  # for `repr`

    def pack(self, /, **values: object) -> int:
        """Return the input for these values of the controls. Any that is left out is at rest.

        A button takes any truth value, and an axis takes the nearest value that it has.
        """
        buttons = self._buttons
        packed = 0
        for name, value in values.items():
            if name in buttons:
                if value:
                    packed |= buttons[name]
            elif axis := self._axes.get(name):
                stored = (axis.nearest_index(value) - axis.rest) % axis.length
                packed |= stored << axis.shift
            else:
                known = describe_choices(name, [*buttons, *self._axes])
                raise TypeError(f"no control is named {short_repr(name)}; {known}")
        return packed

    def unpack(self, value: SupportsIndex) -> SimpleNamespace:
        """Return an object with an attribute for each control: a bool, or for an axis an int."""
        # The usual case, an int that is in range, is spared the call.
        packed = (
            value if type(value) is int and not value >> MAX_BITS else checked_input(value, "value")
        )

        # Any snapshot can hold a SimpleNamespace, as a hero's last input for instance. That would
        # not be so for a class made for these controls.
        unpacked = SimpleNamespace()
        attributes = unpacked.__dict__
        for name, bit in self._buttons.items():
            attributes[name] = (packed & bit) != 0
        for name, axis in self._axes.items():
            stored = (packed >> axis.shift) & axis.mask
            index = (stored + axis.rest) % axis.length
            attributes[name] = axis.first + index * axis.step
        return unpacked

    def __repr__(self) -> str:
        return f"Controls({self._arguments})"


def _check_names(names: list[str]) -> None:
    """Raise TypeError or ValueError unless the names are distinct, and each can be an attribute.

    A name may not begin with two underscores. Python reserves some such names, as `__class__`, and
    changes the others when they are used inside a class.
    """
    seen = set()
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"a button is {short_repr(name)}; give each by its name, as text")
        if not name.isidentifier() or iskeyword(name) or name.startswith("__"):
            raise ValueError(f"a control is named {short_repr(name)}, which no attribute can be")
        if name in seen:
            raise ValueError(f"two controls are named {name!r}")
        seen.add(name)
