"""This module has what the batch forms that only read have in common.

Such a *query* takes two short cuts. For EVERY_ROW it makes no ids, and the kernel reads the column
straight through. And since reading is harmless, it checks an array of ids only if the kernel fails
to find one of them: an id that is found must be valid.

A query may also write into the caller's array, `out`, which may be of float32.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arguments, _arrays, _kernel
from tiptap_actors.errors import short_repr
from tiptap_actors.roster import arguments

_arrays.import_numpy()

# The .pxd makes these C variables.
_every_row = arguments.EVERY_ROW
_INT64 = np.dtype(np.int64)


def add_actors(call: arguments.Call, ids: _arguments.Ids, actor: Any) -> "_kernel.Argument | None":
    """Add a query's argument `actor`, and return it still unchecked, or None for EVERY_ROW."""
    if actor is _every_row:
        call.add_every_row("actor")
        return None
    return call.add_unchecked(ids, actor, "actor")


def read(
    call: arguments.Call,
    ids: _arguments.Ids,
    field: int,
    actors: "_kernel.Argument | None",
    which: _kernel.Argument,
    dtype: "np.dtype[Any]",
    out: Any,
) -> NDArray[Any]:
    """Return one of the kernel's fields, such as LEVEL, for each of the actors from `add_actors`.

    `which` is the resource, stat or effect that the field is about. `dtype` is the result's type,
    unless `out` is of float32.
    """
    # Check first if a bad id would leave `out` changed, or if broadcasting could move the id to
    # another index than the error should give.
    if actors is not None and (out is not None or not which.is_number()):
        arguments.check(ids, actors)
    call.broadcast()

    result = result_array(call.template, dtype, out)
    if _arrays.is_int32(result):
        item_type = _kernel.INT32
    elif _arrays.is_float32(result):
        item_type = _kernel.FLOAT32
    else:
        item_type = _kernel.BOOL

    found_all = _kernel.read_each(call.rows, call.count, field, actors, which, result, item_type)
    if not found_all and actors is not None:
        arguments.check(ids, actors)  # a stale id passes, and has been read as 0
    return result


def rows_of(
    call: arguments.Call, ids: _arguments.Ids, actors: _kernel.Argument, name: str, wanted: str
) -> NDArray[np.int64]:
    """Return the row of each of the actors, which must be the call's only argument.

    Raises IndexError for a stale id. The message calls the argument `name`, and says that the id
    has no `wanted`, such as "row" or "kind". Single calls have their own message, in
    `Roster._read_spawned`.
    """
    rows = call.new_result(_INT64)
    if not _kernel.rows_of(call.rows, actors, _arrays.i64s(rows)):
        arguments.check(ids, actors)
        position = int(rows.argmin())  # a stale id's row is NONE, which is negative
        element = f"{name}{arguments.index_text(position, rows.shape)}"
        raise IndexError(f"{element} is {actors.at(position)}, a stale id, which has no {wanted}")
    return rows


def look_up_names(numbers: NDArray[Any], names: NDArray[np.str_], out: Any) -> NDArray[Any]:
    """Return the name that each number stands for. An `out` of float32 gets the numbers instead."""
    if out is None:
        return names.take(numbers)
    result = result_array(numbers, names.dtype, out)
    result[...] = numbers if _arrays.is_float32(result) else names.take(numbers)
    return result


def result_array(template: NDArray[Any], dtype: "np.dtype[Any]", out: Any) -> NDArray[Any]:
    """Return the array for a query to fill: `out`, or if that is None a new one.

    Raises TypeError or ValueError unless `out` has the shape of `template`, is of `dtype` or
    float32, and is memory that the kernel can write.
    """
    if out is None:
        return _arrays.new_like(template, dtype)
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out is {short_repr(out)}; it must be a NumPy array")

    plain = np.asarray(out)  # the memory as it is, whatever a subclass says of it
    if plain.dtype is not dtype and plain.dtype != np.float32 and plain.dtype != dtype:
        raise TypeError(f"out is of type {plain.dtype}; it must be {dtype} or float32")
    if not _arrays.same_shape(template, plain):
        raise ValueError(f"out has shape {plain.shape}; it must be {template.shape}")
    if not (_arrays.is_plain(plain) and _arrays.is_writable(plain)):
        raise ValueError("out must be writable, aligned and C-contiguous")
    result: NDArray[Any] = out
    return result
