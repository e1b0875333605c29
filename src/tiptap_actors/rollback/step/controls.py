"""`Controls` packs a player's named buttons and axes into one input, and unpacks them in the step.

Replays store inputs, so the layout that the class describes can never change.
"""

from keyword import iskeyword
from math import floor, isinf
from numbers import Integral, Real
from types import SimpleNamespace
from typing import SupportsIndex

from tiptap_actors._names import choices
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.step.input_queues import checked

MAX_BITS = 64


class _Axis:
    __slots__ = ("first", "length", "mask", "name", "rest", "shift", "step")

    def __init__(self, name: str, values: range, shift: int) -> None:
        if not isinstance(values, range):
            raise TypeError(
                f"{name} is {short_repr(values)}; an axis must be a range, such as range(-1, 2)"
            )
        if not values:
            raise ValueError(f"{name} is {short_repr(values)}, which is empty")
        self.name, self.shift, self.first, self.step = name, shift, values.start, values.step
        self.length = values.index(values[-1]) + 1  # len() stops at 2**63
        self.mask = (1 << (self.length - 1).bit_length()) - 1
        self.rest = self.index_near(0)

    def index_near(self, value: object) -> int:
        """That of the nearest value, and of two as near, the later."""
        if type(value) is int or isinstance(value, Integral):
            index = (2 * (int(value) - self.first) + self.step) // (2 * self.step)
        elif not isinstance(value, Real):
            raise TypeError(f"{self.name} is {short_repr(value)}; it must be a number")
        elif value != value:
            raise ValueError(f"{self.name} is NaN; it must be a number")
        else:
            steps = (float(value) - self.first) / self.step
            index = (self.length if steps > 0 else 0) if isinf(steps) else floor(steps + 0.5)
        return 0 if index < 0 else index if index < self.length else self.length - 1


class Controls:
    """Named buttons and axes as one input: `Controls("left", "fire", aim_x=range(800))`.

    An axis is any range. For a stick, pass `100 * x` to a `range(-100, 101)`. The input 0 is at
    rest: each button is False, and each axis has its value nearest 0. Every input unpacks to values
    in range, a stranger's too.

    Fields fill the 64 bits from bit 0, in order, each with the fewest bits that it needs. An axis
    stores its value's index, less that of its value at rest, modulo its length. Of two values as
    near, the later counts. Replays store inputs, so once a game has any, only add axes at the end.
    """

    def __init__(self, /, *buttons: str, **axes: range) -> None:
        _check_names([*buttons, *axes])
        self._buttons = {name: 1 << bit for bit, name in enumerate(buttons)}
        self._axes: dict[str, _Axis] = {}
        bits = len(buttons)
        for name, values in axes.items():
            self._axes[name] = axis = _Axis(name, values, bits)
            bits += axis.mask.bit_length()
        if bits > MAX_BITS:
            raise ValueError(f"the controls need {bits} bits, and an input has {MAX_BITS}")
        self._arguments = ", ".join([*map(repr, buttons), *(f"{n}={v}" for n, v in axes.items())])

    def pack(self, /, **values: object) -> int:
        """The input. A button takes any truth value, and an axis the nearest value that it has.

        What is left out is at rest.
        """
        packed, buttons = 0, self._buttons
        for name, value in values.items():
            if name in buttons:
                if value:
                    packed |= buttons[name]
            elif axis := self._axes.get(name):
                packed |= (axis.index_near(value) - axis.rest) % axis.length << axis.shift
            else:
                known = choices(name, [*buttons, *self._axes])
                raise TypeError(f"no control is named {short_repr(name)}; {known}")
        return packed

    def unpack(self, value: SupportsIndex) -> SimpleNamespace:
        """An attribute for each control: a bool for a button, and an int for an axis."""
        packed = value if type(value) is int and not value >> MAX_BITS else checked(value, "value")
        # Unlike a class for these controls, any snapshot can hold this, as a hero's last input.
        pad = SimpleNamespace()
        fields = pad.__dict__
        for name, bit in self._buttons.items():
            fields[name] = packed & bit != 0
        for name, axis in self._axes.items():
            index = ((packed >> axis.shift & axis.mask) + axis.rest) % axis.length
            fields[name] = axis.first + index * axis.step
        return pad

    def __repr__(self) -> str:
        return f"Controls({self._arguments})"


def _check_names(names: list[str]) -> None:
    seen = set()
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"a button is {short_repr(name)}; give each by its name, as text")
        if not name.isidentifier() or iskeyword(name) or name.startswith("__"):
            raise ValueError(f"a control is named {short_repr(name)}, which no attribute can be")
        if name in seen:
            raise ValueError(f"two controls are named {name!r}")
        seen.add(name)
