"""A game may keep what a roster's calls return, so rollback has to store those results too.

This module gives each result as arrays or bytes, and makes it again from them. Snapshots and
checksums hold exactly these arrays and bytes, so their order and meaning are a stored format. A
`Tick` is not here, because it is a list that a game may change. Rollback's `TickAdapter` stores it.

A stored `Taken` needs more care than the others, because `put` hands its numbers to the kernel,
which trusts them, and stored numbers may be damaged. So `load_taken` first lays its actors out
as a roster's snapshot, and opens that with every check that a snapshot gets. `_kernel/copies.py`
specifies the numbers.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster import cloning, logs, results, ticking
from tiptap_actors.roster.memory import schema
from tiptap_actors.roster.memory.columns import ACTOR_CELLS, Columns
from tiptap_actors.roster.memory.layout import MAX_CAPACITY
from tiptap_actors.roster.roster import Roster
from tiptap_actors.roster.saves import snapshots, validation
from tiptap_actors.roster.tables.rulebook import Rulebook, rulebook_of
from tiptap_actors.rules.rules import Rules

_STORED_NUMBER = np.dtype("<i8")


class ArrayResult(NamedTuple):
    """How a type of result is taken apart into arrays, one for each label, and made from them."""

    cls: type
    labels: tuple[str, ...]
    arrays_of: Callable[[Any], Sequence[NDArray[Any]]]
    make: Callable[..., object]


ARRAY_RESULTS = (
    ArrayResult(
        ticking.BatchTick,
        ("returned", "pulses", "ended", "effects"),
        ticking.arrays_of,
        ticking.new_batch_tick,
    ),
    ArrayResult(logs.Endings, ("entries", "effects"), logs.arrays_of, logs.Endings),
    ArrayResult(logs.Pulses, ("entries", "effects"), logs.arrays_of, logs.Pulses),
    ArrayResult(results.Hits, ("outcomes",), results.arrays_of, results.hits_from_array),
)


# The result of `roster.take`


def taken_contents(taken: cloning.Taken) -> tuple[int, bytes]:
    """Return a `Taken`'s fingerprint of the rules, and its numbers for `load_taken`."""
    numbers = cloning.numbers_of(taken).astype(_STORED_NUMBER)
    return cloning.rules_of(taken).fingerprint, numbers.tobytes()


def came_from(taken: cloning.Taken, roster: Roster) -> bool:
    """Return whether the actors were taken from this very roster."""
    return cloning.origin_of(taken) is _origin_token(roster)


def load_taken(data: bytes, rules: Rules, source: Roster | None) -> cloning.Taken:
    """Return the `Taken` whose numbers are `data`, or raise SnapshotError if they are damaged.

    It acts as if it was taken from `source`. With None, it belongs to no roster, as after a pickle.
    """
    book = rulebook_of(rules)
    spans = schema.placement_of(book.layout(1)).spans
    # Each actor has a number for its team, and then one for each of its cells, type by type.
    group_sizes = [1, *(spans[name].slots for name in ACTOR_CELLS.values())]
    count, spare_bytes = divmod(len(data), _STORED_NUMBER.itemsize * sum(group_sizes))
    if spare_bytes or count > MAX_CAPACITY:
        raise SnapshotError("its size does not fit its rules")

    numbers = np.frombuffer(data, _STORED_NUMBER).astype(np.int64)
    if count:
        by_slot = numbers.reshape(count, -1).T.copy()
        groups = np.split(by_slot, np.cumsum(group_sizes)[:-1])
        _check_as_snapshot(book, groups, MAX_CAPACITY if source is None else source.capacity)
    origin = None if source is None else _origin_token(source)
    return cloning.new_taken(rules, origin, numbers, count)


def _origin_token(roster: Roster) -> object:
    """Return the private object by which a `Taken` knows that it came from this roster.

    A compiled roster hides that object, so this reads it from a `Taken` of no actors.
    """
    return cloning.origin_of(Roster.take(roster, []))


def _check_as_snapshot(book: Rulebook, groups: list[NDArray[np.int64]], capacity: int) -> None:
    """Raise SnapshotError unless the taken actors would make a valid roster by themselves.

    `groups` has the teams and then the cells of each type, each indexed by slot and then by actor.
    It is changed. `capacity` is that of the roster that the actors were taken from.
    """
    teams, ids, ints, shorts, bytes_ = groups
    placement = book.placement(teams.size)
    columns = Columns(placement, np.zeros(placement.body_size, np.uint8).data)

    generation = 1
    spawned_tag = (constants.SPAWNED | generation) << constants.TEAM_BITS
    columns["tags"][...] = spawned_tag | (teams & constants.TEAM_MASK)
    columns["id_cells"][...] = _stand_in_ids(ids, capacity)
    _move_remainders(bytes_, columns)

    # A number that is too large for its column is cut short by the copy, and so differs afterwards.
    all_fit = np.array_equal(columns["tags"] & constants.TEAM_MASK, teams)
    for name, values in (("int_cells", ints), ("short_cells", shorts), ("byte_cells", bytes_)):
        columns[name][...] = values
        all_fit = all_fit and np.array_equal(columns[name], values)
    if not all_fit:
        raise SnapshotError("it has a number that its column cannot hold")

    body_size = placement.body_size if columns["remainders"].any() else placement.short_body_size
    snapshot = snapshots.write(placement, columns.memory[:body_size])
    snapshots.to_block(snapshot, book, placement, migrate=False, renamed=None)


def _move_remainders(byte_numbers: NDArray[np.int64], columns: Columns) -> None:
    """Move each remainder out of `byte_numbers`, and into its own column.

    A `Taken` keeps a remainder in the second byte of the number for the instance's stacks.
    """
    placement = columns.placement
    bytes_before_stacks = placement.spans["stacks"].start - placement.spans["byte_cells"].start
    first_stack_slot = bytes_before_stacks // columns.layout.capacity
    for slot, number in placement.slot_numbers["remainders"].items():
        packed = byte_numbers[first_stack_slot + placement.slot_numbers["stacks"][slot]]
        remainders = (packed >> constants.BYTE_BITS) & constants.BYTE_MASK
        columns["remainders"][number] = remainders
        packed -= remainders << constants.BYTE_BITS


def _stand_in_ids(numbers: NDArray[np.int64], capacity: int) -> NDArray[np.int64]:
    """Return a `Taken`'s links to actors as ids that are valid in a roster of just those actors.

    A link to one of the taken actors is stored as `~position`, and becomes that row's id of
    generation 1. Any other id becomes an id of a later generation, with distinct ids kept distinct.
    Raises SnapshotError for a number that is neither, in a roster of this capacity.
    """
    count = numbers.shape[1]
    is_taken = numbers < 0
    is_outside = numbers > 0
    outsiders, outsider_numbers = np.unique(numbers[is_outside], return_inverse=True)
    if (numbers < -count).any() or not validation.could_be_ids(outsiders, capacity).all():
        raise SnapshotError("it has a number that cannot be an id")

    ids = numbers.copy()
    ids[is_taken] = constants.FIRST_ID | ~numbers[is_taken]
    generations = 2 + outsider_numbers // count
    ids[is_outside] = (generations << constants.ROW_BITS) | (outsider_numbers % count)
    return ids
