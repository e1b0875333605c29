"""`take` copies all that a group of actors has, and `put` writes that copy over other actors."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arguments, _arrays, _kernel
from tiptap_actors.roster import arguments, batch_queries
from tiptap_actors.rules.rules import Rules

_arrays.import_numpy()


class Taken:
    """What `roster.take` gives, for `roster.put`. It is immutable, and `len` counts its actors."""

    __slots__ = ("_count", "_numbers", "_origin", "_rules")
    _rules: Rules
    _origin: object  # tells the roster that it came from; a pickle loses it
    _numbers: NDArray[np.int64]
    _count: int

    def __init__(self) -> None:
        raise TypeError("get a Taken from roster.take")

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<Taken of {self._count} actors>"

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return new_taken, (self._rules, None, self._numbers, self._count)


def new_taken(rules: Rules, origin: object, numbers: NDArray[np.int64], count: int) -> Taken:
    if not (_arrays.is_plain(numbers) and _arrays.is_int64(numbers)):
        numbers = np.array(numbers, np.int64)  # a pickle may give a mapped file, or unaligned bytes
    taken = Taken.__new__(Taken)
    taken._rules, taken._origin, taken._numbers, taken._count = rules, origin, numbers, count
    return taken


def origin_of(taken: Taken) -> object:
    return taken._origin


def rules_of(taken: Taken) -> Rules:
    return taken._rules


def numbers_of(taken: Taken) -> NDArray[np.int64]:
    return taken._numbers


def take(rows: _kernel.Rows, ids: _arguments.Ids, rules: Rules, actors: Any) -> Taken:
    group = _rows_of(rows, ids, actors)
    count = _arrays.size(group)
    numbers = _arrays.new_int64(count * _kernel.numbers_per_actor(rows))
    _kernel.take_rows(rows, _arrays.i64s(group), count, _arrays.i64s(numbers))
    return new_taken(rules, ids, numbers, count)


def put(rows: _kernel.Rows, ids: _arguments.Ids, rules: Rules, actors: Any, saved: Any) -> None:
    if not isinstance(saved, Taken):
        raise TypeError(f"saved must be what take() gave, not {type(saved).__name__}")
    taken = saved
    if taken._rules is not rules and taken._rules != rules:
        raise ValueError(
            "saved was taken from a roster with other rules; use export and spawn_from"
        )
    group = _rows_of(rows, ids, actors)
    count = _arrays.size(group)
    if count != taken._count:
        raise ValueError(f"actors has {count} ids; it must have {taken._count}, as saved has")
    numbers = taken._numbers
    if _arrays.size(numbers) != count * _kernel.numbers_per_actor(rows):
        raise ValueError("saved does not fit these rules; was it pickled by another release?")
    _kernel.put_rows(rows, _arrays.i64s(group), count, _arrays.i64s(numbers), taken._origin is ids)


def _rows_of(rows: _kernel.Rows, ids: _arguments.Ids, actors: Any) -> NDArray[np.int64]:
    """The rows of spawned actors, none of them repeated."""
    call = arguments.new_call(rows)
    given = call.add_unchecked(ids, actors, "actors")
    group = batch_queries.rows_of(call, ids, given, "actors", "row")
    if not _kernel.is_rising(_arrays.i64s(group), call.count):
        seen = set()
        for position, row in enumerate(group.reshape(-1).tolist()):
            if row in seen:
                place = arguments.place(position, group.shape)
                raise ValueError(
                    f"actors{place} is {given.at(position)}, which came before; give each once"
                )
            seen.add(row)
    return group
