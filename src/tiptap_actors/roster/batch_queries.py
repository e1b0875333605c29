"""The batch forms that only read share this handling of `EVERY_ROW`, `out=` and stale ids."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arguments, _arrays, _kernel
from tiptap_actors.errors import short_repr
from tiptap_actors.roster import arguments

_arrays.import_numpy()

_every_row, _INT64 = arguments.EVERY_ROW, np.dtype(np.int64)


def actors_to_read(
    call: arguments.Call, ids: _arguments.Ids, actor: Any
) -> "_kernel.Argument | None":
    """None for every row. The ids may still be unchecked."""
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
    if actors is not None and (out is not None or not which.is_number()):
        arguments.check(ids, actors)  # before `out` changes, or broadcasting moves a bad id
    call.settle()
    result = output(call.shaped, dtype, out)
    item_type = _kernel.INT32 if _arrays.is_int32(result) else _kernel.BOOL
    if _arrays.is_float32(result):
        item_type = _kernel.FLOAT32
    found = _kernel.read_each(call.rows, call.count, field, actors, which, result, item_type)
    # Reading is harmless and an id that is found is valid, so only a miss calls for a check.
    if not found and actors is not None:
        arguments.check(ids, actors)
    return result


def rows_of(
    call: arguments.Call, ids: _arguments.Ids, actors: _kernel.Argument, name: str, lacks: str
) -> NDArray[np.int64]:
    """The row of each of a call's only argument. A stale id raises, as it has no `lacks`."""
    found = call.new_result(_INT64)
    if not _kernel.rows_of(call.rows, actors, _arrays.i64s(found)):
        arguments.check(ids, actors)
        position = int(found.argmin())
        place = f"{name}{arguments.place(position, found.shape)}"
        raise IndexError(f"{place} is {actors.at(position)}, a stale id, which has no {lacks}")
    return found


def named(numbers: NDArray[Any], names: NDArray[np.str_], out: Any) -> NDArray[Any]:
    """The names at those positions; or in an `out` of float32, the positions."""
    if out is None:
        return names.take(numbers)
    result = output(numbers, names.dtype, out)
    result[...] = numbers if _arrays.is_float32(result) else names.take(numbers)
    return result


def output(shaped: NDArray[Any], dtype: "np.dtype[Any]", out: Any) -> NDArray[Any]:
    """`out` if it is fit to hold the result, or a new array if it is None."""
    if out is None:
        return _arrays.new_like(shaped, dtype)
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out is {short_repr(out)}; it must be a NumPy array")
    plain = np.asarray(out)  # the memory as it is, whatever a subclass says of it
    if plain.dtype is not dtype and plain.dtype != np.float32 and plain.dtype != dtype:
        raise TypeError(f"out is of type {plain.dtype}; it must be {dtype} or float32")
    if not _arrays.same_shape(shaped, plain):
        raise ValueError(f"out has shape {plain.shape}; it must be {shaped.shape}")
    if not (_arrays.is_plain(plain) and _arrays.is_writable(plain)):
        raise ValueError("out must be writable, aligned and C-contiguous")
    result: NDArray[Any] = out
    return result
