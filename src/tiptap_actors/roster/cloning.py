"""`take` copies all that a group of actors has, and `put` writes that copy over other actors.

The copy is a `Taken`, which holds a flat array of numbers that only the kernel reads
(`_kernel/copies.py`). An actor may link to others, as the source of an effect or as an attacker. A
link within the group follows the group. A link to any other actor means something only in the
roster that it came from, so a `Taken` remembers that roster, as its *origin*.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arguments, _arrays, _kernel
from tiptap_actors.roster import arguments, batch_queries
from tiptap_actors.rules.rules import Rules

_arrays.import_numpy()


class Taken:
    """A copy of some actors, from `roster.take`, to give to `roster.put`.

    It is immutable, so it can be put any number of times. `len` counts its actors.
    """

    __slots__ = ("_count", "_numbers", "_origin", "_rules")
    _rules: Rules
    # The roster's own `Ids` object, which identifies the roster without keeping its memory alive.
    # After a pickle it is None.
    _origin: object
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
    """Return a `Taken` of these numbers, which are not checked. Pickles name this function."""
    if not (_arrays.is_plain(numbers) and _arrays.is_int64(numbers)):
        numbers = np.array(numbers, np.int64)  # a pickle may give a mapped file, or unaligned bytes
    taken = Taken.__new__(Taken)
    taken._rules = rules
    taken._origin = origin
    taken._numbers = numbers
    taken._count = count
    return taken


# Compiled, the attributes of a `Taken` are C fields. Plain modules read them through these.


def origin_of(taken: Taken) -> object:
    return taken._origin


def rules_of(taken: Taken) -> Rules:
    return taken._rules


def numbers_of(taken: Taken) -> NDArray[np.int64]:
    return taken._numbers


def take(rows: _kernel.Rows, ids: _arguments.Ids, rules: Rules, actors: Any) -> Taken:
    """Do `Roster.take`, for the roster that has these rows, ids and rules."""
    group = _distinct_rows(rows, ids, actors)
    count = _arrays.size(group)
    numbers = _arrays.new_int64(count * _kernel.numbers_per_actor(rows))
    _kernel.take_rows(rows, _arrays.i64s(group), count, _arrays.i64s(numbers))
    return new_taken(rules, ids, numbers, count)


def put(rows: _kernel.Rows, ids: _arguments.Ids, rules: Rules, actors: Any, saved: Any) -> None:
    """Do `Roster.put`, for the roster that has these rows, ids and rules."""
    if not isinstance(saved, Taken):
        raise TypeError(f"saved must be what take() gave, not {type(saved).__name__}")
    taken = saved  # the .pxd gives this name its C type
    if taken._rules is not rules and taken._rules != rules:
        raise ValueError(
            "saved was taken from a roster with other rules; use export and spawn_from"
        )

    group = _distinct_rows(rows, ids, actors)
    count = _arrays.size(group)
    if count != taken._count:
        raise ValueError(f"actors has {count} ids; it must have {taken._count}, as saved has")
    numbers = taken._numbers
    if _arrays.size(numbers) != count * _kernel.numbers_per_actor(rows):
        raise ValueError("saved does not fit these rules; was it pickled by another release?")

    is_same_roster = taken._origin is ids
    _kernel.put_rows(rows, _arrays.i64s(group), count, _arrays.i64s(numbers), is_same_roster)


def _distinct_rows(rows: _kernel.Rows, ids: _arguments.Ids, actors: Any) -> NDArray[np.int64]:
    """Return the actors' rows. Raises IndexError for a stale id, and ValueError for a repeat."""
    call = arguments.new_call(rows)
    actor_ids = call.add_unchecked(ids, actors, "actors")
    group = batch_queries.rows_of(call, ids, actor_ids, "actors", "row")
    if _kernel.is_rising(_arrays.i64s(group), call.count):
        return group  # rows in rising order cannot repeat

    seen = set()
    for position, row in enumerate(group.reshape(-1).tolist()):
        if row in seen:
            index = arguments.index_text(position, group.shape)
            raise ValueError(
                f"actors{index} is {actor_ids.at(position)}, which came before; give each once"
            )
        seen.add(row)
    return group
