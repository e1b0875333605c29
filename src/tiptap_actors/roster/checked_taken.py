"""This module rebuilds a `Taken` from stored numbers, which may be damaged.

The kernel trusts a `Taken`, so its actors are first laid out as a snapshot and opened as one.
"""

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster import cloning
from tiptap_actors.roster.memory import schema
from tiptap_actors.roster.memory.columns import ACTOR_CELLS, Columns
from tiptap_actors.roster.memory.layout import MAX_CAPACITY
from tiptap_actors.roster.roster import Roster
from tiptap_actors.roster.saves import snapshots, validation
from tiptap_actors.roster.tables.rulebook import Rulebook, rulebook_of
from tiptap_actors.rules.rules import Rules


def came_from(taken: cloning.Taken, roster: Roster) -> bool:
    return cloning.origin_of(taken) is _origin(roster)


def checked_taken(data: bytes, rules: Rules, source: Roster | None) -> cloning.Taken:
    """As if taken from `source`, or with None from elsewhere. It may raise SnapshotError."""
    book = rulebook_of(rules)
    spans = schema.placed(book.layout(1)).spans
    widths = [1, *(spans[name].slots for name in ACTOR_CELLS.values())]
    count, rest = divmod(len(data), 8 * sum(widths))
    if rest or count > MAX_CAPACITY:
        raise SnapshotError("its size does not fit its rules")
    numbers = np.frombuffer(data, "<i8").astype(np.int64)
    if count:
        cells = np.split(numbers.reshape(count, -1).T.copy(), np.cumsum(widths)[:-1])
        _check(book, cells, MAX_CAPACITY if source is None else source.capacity)
    return cloning.new_taken(rules, None if source is None else _origin(source), numbers, count)


def _origin(roster: Roster) -> object:
    return cloning.origin_of(Roster.take(roster, []))


def _check(book: Rulebook, cells: list[NDArray[np.int64]], capacity: int) -> None:
    teams, ids, *numbers = cells
    placement = book.placed(teams.size)
    columns = Columns(placement, np.zeros(placement.body_size, np.uint8).data)
    columns["tags"][...] = (
        constants.SPAWNED | 1
    ) << constants.TEAM_BITS | teams & constants.TEAM_MASK
    columns["id_cells"][...] = _as_ids(ids, capacity)
    _move_remainders(numbers[-1], columns)
    names = list(ACTOR_CELLS.values())[1:]
    for name, values in zip(names, numbers, strict=True):
        columns[name][...] = values
    kept = columns["tags"] & constants.TEAM_MASK, *(columns[name] for name in names)
    if not all(map(np.array_equal, kept, (teams, *numbers))):
        raise SnapshotError("it has a number that its column cannot hold")
    body_size = placement.body_size if columns["remainders"].any() else placement.short_body_size
    snapshots.to_block(
        snapshots.write(placement, columns.memory[:body_size]), book, placement, False, None
    )


def _move_remainders(byte_numbers: NDArray[np.int64], columns: Columns) -> None:
    """Move each remainder from above the low byte of its stacks' number into its own column."""
    placement = columns.placement
    bytes_before_stacks = placement.spans["stacks"].start - placement.spans["byte_cells"].start
    stacks = byte_numbers[bytes_before_stacks // columns.layout.capacity :]
    for slot, number in placement.slot_numbers["remainders"].items():
        packed = stacks[placement.slot_numbers["stacks"][slot]]
        remainders = packed >> constants.BYTE_BITS & constants.BYTE_MASK
        columns["remainders"][number] = remainders
        packed -= remainders << constants.BYTE_BITS


def _as_ids(numbers: NDArray[np.int64], capacity: int) -> NDArray[np.int64]:
    """Gives members the first generation of their rows, and other actors a later one."""
    count, ids = numbers.shape[1], numbers.copy()
    members, outsiders = numbers < 0, numbers > 0
    distinct, which = np.unique(numbers[outsiders], return_inverse=True)
    if (numbers < -count).any() or not validation.could_be_ids(distinct, capacity).all():
        raise SnapshotError("it has a number that cannot be an id")
    ids[members] = 1 << constants.ROW_BITS | ~numbers[members]
    ids[outsiders] = (2 + which // count) << constants.ROW_BITS | which % count
    return ids
