"""This module checks a batch's arguments, and turns them into flat int64 arrays of one shape.

Each argument of a batch may be a scalar, a sequence or an array. The kernel takes each as an
`Argument`, which holds either one number for every position, or a flat array. A batch form gathers
its arguments in a `Call`:

    call = new_call(rows)
    actors = call.add(ids, actor, "actor")  # checks the argument, and notes its shape
    teams = call.add(TEAMS, team, "team")
    done = call.new_result(BOOL)            # broadcasts, and makes an array of the common shape
    _kernel.set_team_each(rows, call.count, actors, teams, ...)

Every argument is checked before the kernel runs, which is why a batch applies whole or not at all.
An array is first checked in one quick pass. Only if that fails is each element checked as a single
call would check it, so that the error is that call's, with the element's index added.

A *plain* array is one whose memory the kernel can use as it is (see `_arrays.is_plain`).
"""

import enum
from array import array
from collections.abc import Iterable, Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arguments, _arrays, _kernel
from tiptap_actors.errors import short_repr

_arrays.import_numpy()


class EveryRow(enum.Enum):
    """The type of EVERY_ROW, which stands for `roster.ids()` in any batch form."""

    EVERY_ROW = 0

    def __repr__(self) -> str:
        return self.name


EVERY_ROW: Final = EveryRow.EVERY_ROW
"""Stands for `roster.ids()` in any batch form, with no ids to check or look up."""

# The .pxd makes these C variables.
_every_row = EVERY_ROW
_ndarray = np.ndarray
_INT64 = np.dtype(np.int64)
_SCALAR_TEMPLATE = np.zeros(1)  # scalars alone make a batch of one

_empty = np.empty
_NO_BYTES = np.dtype([])  # an array of this type has a shape, and takes no memory


class Call:
    """The arguments of one batch. Add each in order, and then call `broadcast` or `new_result`."""

    rows: _kernel.Rows
    # An array that has the shape of the results. It is None while all arguments are scalars.
    template: Any
    count: int  # how many single calls the batch stands for; `broadcast` sets it
    # The latest argument that is an array. Each such argument links to the `previous` one.
    _last_array: "_kernel.Argument | None"

    def add(self, allowed: _arguments.Range, value: Any, name: str) -> _kernel.Argument:
        """Add an argument and return it, or raise unless all its elements are `allowed`."""
        argument = self.add_unchecked(allowed, value, name)
        check(allowed, argument)
        return argument

    def add_unchecked(self, allowed: _arguments.Range, value: Any, name: str) -> _kernel.Argument:
        """Add an argument as `add` does, but leave a plain int64 array unchecked.

        Such an array is used without a copy. The caller must pass it to `check`, unless the kernel
        has shown that all its elements are allowed. Anything else is checked as it is converted.
        """
        if value is None or type(value) is int or type(value) is str:
            return of_number(allowed.number(value, name))
        if _arrays.is_plain(value) and _arrays.is_int64(value) and _arrays.dimensions(value):
            return self._add_array(value, name, is_checked=False)
        if value is _every_row and isinstance(allowed, _arguments.Ids):
            return self._add_array(every_id(self.rows), name, is_checked=True)

        converted = _convert(allowed, value, name)
        if type(converted) is int:
            return of_number(converted)
        return self._add_array(converted, name, is_checked=True)

    def _add_array(self, value: NDArray[Any], name: str, is_checked: bool) -> _kernel.Argument:
        """Add a plain int64 array, and link it into the chain that `broadcast` goes through."""
        self._add_shape(value, name)
        argument = _kernel.Argument.__new__(_kernel.Argument)
        argument.name = name
        argument.is_checked = is_checked
        argument.hold_array(value)
        argument.previous = self._last_array
        self._last_array = argument
        return argument

    def add_every_row(self, name: str) -> None:
        """Add the shape of an argument that has an id for each row, without making those ids."""
        self._add_shape(self.rows.row_shaped, name)

    def _add_shape(self, value: NDArray[Any], name: str) -> None:
        """Widen the call's shape to fit an array, or raise ValueError if the two do not fit."""
        if self.template is None:
            self.template = value
        elif not _arrays.same_shape(self.template, value):
            shape = _broadcast_shapes(self.template.shape, value.shape, name)
            self.template = _empty(shape, _NO_BYTES)

    def broadcast(self) -> None:
        """Fix the call's `template` and `count`, and spread each smaller array to that shape."""
        if self.template is None:
            self.template = _SCALAR_TEMPLATE
        self.count = _arrays.size(self.template)

        argument = self._last_array
        while argument is not None:
            if argument.length != self.count:
                spread = _arrays.new_like(self.template, _INT64)
                _arrays.copy_into(spread, argument.array)
                argument.hold_array(spread)
            argument = argument.previous

    def new_result(self, dtype: "np.dtype[Any]") -> NDArray[Any]:
        """Broadcast the arguments, and return an array of their shape for the kernel to fill."""
        self.broadcast()
        return _arrays.new_like(self.template, dtype)


def new_call(rows: _kernel.Rows) -> Call:
    """Return a `Call` with no arguments yet. This is quicker than an `__init__`."""
    if rows is None:  # a compiled Roster has None there after `__new__` alone
        raise AttributeError("this Roster's __init__ has not run")
    call = Call.__new__(Call)
    call.rows = rows
    call.template = None
    call._last_array = None
    return call


def of_number(number: int) -> _kernel.Argument:
    """Return an argument that has the same number, already checked, at every position."""
    if number == _kernel.NONE:
        return _NONE
    return _ZERO if number == 0 else _new_number(number)


def _new_number(number: int) -> _kernel.Argument:
    argument = _kernel.Argument.__new__(_kernel.Argument)
    argument.is_checked = True
    argument.hold_number(number)
    return argument


# Most default values come to one of these, so all calls share them.
_NONE = _new_number(_kernel.NONE)
_ZERO = _new_number(0)


def every_id(rows: _kernel.Rows) -> NDArray[np.int64]:
    """Return the id in each row, with 0 for a free row."""
    _kernel.wait_for(rows)  # another thread could grow the roster, so read its capacity afterwards
    ids = _arrays.new_int64(rows.capacity)
    _kernel.id_of_each_row(rows, _arrays.i64s(ids))
    return ids


def check(allowed: _arguments.Range, argument: _kernel.Argument) -> None:
    """Raise what a single call would for the argument's first bad element, if it has one."""
    if not argument.is_checked and not allowed.allows_all(argument):
        shape = argument.array.shape
        _convert_each(allowed, argument.array.reshape(-1).tolist(), shape, argument.name)
    argument.is_checked = True


def index_text(position: int, shape: tuple[int, ...]) -> str:
    """Return a flat position as an index into an array of this shape, such as "[2, 0]"."""
    return str([int(index) for index in np.unravel_index(position, shape)])


def _broadcast_shapes(
    so_far: tuple[int, ...], shape: tuple[int, ...], name: str
) -> tuple[int, ...]:
    """Return the shape that two different shapes broadcast to, or raise ValueError.

    This is stricter than NumPy. Both must have the same number of dimensions, and shapes of one
    dimension never broadcast. `shape` is that of the argument called `name`.
    """
    if len(so_far) == len(shape) == 1:
        raise ValueError(
            f"{name} has length {shape[0]}; it must be {so_far[0]}, like the arguments before it"
        )
    if len(so_far) != len(shape):
        raise ValueError(
            f"{name} has shape {shape}; "
            f"it must have as many dimensions as those before it, {so_far}"
        )

    lengths = []
    for length, length_so_far in zip(shape, so_far, strict=True):
        if length != length_so_far and length != 1 and length_so_far != 1:
            raise ValueError(
                f"{name} has shape {shape}, which does not broadcast with those before it, {so_far}"
            )
        lengths.append(length_so_far if length == 1 else length)
    return tuple(lengths)


# Converting whatever is not a plain int64 array. Each function checks every element.


def _convert(allowed: _arguments.Range, value: Any, name: str) -> Any:
    """Return a scalar as an int, and a sequence or an array as a plain array of int64."""
    if isinstance(value, (str, np.generic)):
        return allowed.number(value, name)
    if isinstance(value, (memoryview, array)) or hasattr(value, "__array__"):
        return _convert_array(allowed, np.asanyarray(value), name)
    if isinstance(value, Sequence):
        return _convert_sequence(allowed, value, name)
    if isinstance(value, Iterable):  # such as a set or a generator
        expected = f"an integer, a sequence or an array, not {type(value).__name__}"
        raise TypeError(f"{name} is {short_repr(value)}; it must be {expected}")
    return allowed.number(value, name)


def _convert_array(allowed: _arguments.Range, value: Any, name: str) -> Any:
    """Return a NumPy array as a plain array of int64, or as an int if it has no dimensions."""
    if value.ndim == 0:
        return allowed.number(value[()], name)
    has_integers = value.dtype.kind in "iu"
    if not has_integers or (type(value) is not _ndarray and np.ma.is_masked(value)):
        return _convert_each(allowed, value.flat, value.shape, name)

    allowed.check_type(value.dtype, name)
    numbers = np.array(value, _INT64, order="C")
    argument = _kernel.Argument.__new__(_kernel.Argument)
    argument.hold_array(numbers)
    # A large uint64 wraps round to a negative int64, which some ranges would allow.
    has_wrapped = allowed.low < 0 and value.dtype.kind == "u" and numbers.min(initial=0) < 0
    if has_wrapped or not allowed.allows_all(argument):
        _convert_each(allowed, value.reshape(-1).tolist(), value.shape, name)  # this raises
    return numbers


def _convert_sequence(allowed: _arguments.Range, values: Any, name: str) -> NDArray[np.int64]:
    """Return a sequence, which may be nested, as an array."""
    items = tuple(values)  # an element's __index__ could resize a list
    if not items or type(items[0]) is int or not _is_nested(items[0]):
        return _convert_each(allowed, items, (len(items),), name)

    for item in items:
        if isinstance(item, _ndarray):
            allowed.check_type(item.dtype, name)
    nested = np.array(items, object)  # as objects, so that NumPy does not turn 1.5 or True into 1
    return _convert_each(allowed, nested.flat, nested.shape, name)


def _is_nested(item: object) -> bool:
    return isinstance(item, (list, tuple)) or (isinstance(item, _ndarray) and item.ndim > 0)


def _convert_each(
    allowed: _arguments.Range, values: Any, shape: tuple[int, ...], name: str
) -> NDArray[np.int64]:
    """Return flat values as an array of this shape, each converted as a single call would.

    In an error, the element's index follows the argument's name: "amount[3] is -1; ...".
    """
    items = tuple(values)
    converted = _arrays.new_int64(len(items))
    numbers = _arrays.i64s(converted)
    position = 0
    try:
        for position in range(len(items)):
            numbers[position] = allowed.number(items[position], name)
    except (TypeError, ValueError, LookupError) as error:
        message = error.args[0] if error.args else None
        if isinstance(message, str) and message.startswith(f"{name} is "):
            error.args = (f"{name}{index_text(position, shape)}{message.removeprefix(name)}",)
        raise
    return converted if len(shape) == 1 else converted.reshape(shape)
