"""These loops are the batch forms of the calls that change actors. `batch_hits` has that of `hit`.

Each `NAME_each` makes `count` single calls of `NAME`, in order, and puts their results in `out`.

The caller has checked every array, but another thread can change one after that. So each number is
masked or clamped as it is read, unless the single call is safe with any number. Whatever an array
holds, no index then leaves its table, and no value is too large for its column.
"""

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.buffers import Argument
from tiptap_actors._kernel.constants import GROUP_ROWS, INDEX_MASK, NONE, TEAM_MASK
from tiptap_actors._kernel.deaths import begin_respawn, protect, revive, unprotect
from tiptap_actors._kernel.effects import apply, remove, remove_whole, set_remaining
from tiptap_actors._kernel.ids import is_spawned_at
from tiptap_actors._kernel.levels import (
    drain,
    drain_by_rule,
    is_plain_use,
    kill,
    refill,
    set_level,
    spend,
    spend_by_rule,
)
from tiptap_actors._kernel.maximums import set_kind, set_maximum
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.spawning import despawn, next_free_row, occupy_row, reset
from tiptap_actors._kernel.stats import set_stat
from tiptap_actors._kernel.teams import set_team


def clamped_index(number: int, total: int) -> int:
    """Return the number of a kind, damage type or effect, forced to be from 0 to `total - 1`."""
    return min(number & INDEX_MASK, total - 1)


def spawn_each(rows: Rows, count: int, teams: Argument, kinds: Argument, out: Cells) -> None:
    """Spawn `count` actors, and put their ids in `out`.

    This takes the rows that single calls would, but searches only once for each group of rows.

    `Batch.spawn` has checked that all the actors fit, but another thread can take rows after that.
    If the roster fills up, the loop stops, and leaves the rest of `out` unwritten.
    """
    i = 0
    while i < count and rows.count[0] < rows.capacity:
        # List, without a branch, the free rows from the next one to the end of its group.
        first_row = next_free_row(rows)
        # The `|` gives the last row of the group.
        group_stop = min((first_row | (GROUP_ROWS - 1)) + 1, rows.capacity)
        free_count = 0
        for row in range(first_row, group_stop):
            rows.scratch[free_count] = row
            free_count += 1 - is_spawned_at(rows, row)

        for index in range(min(free_count, count - i)):
            kind = clamped_index(kinds.at(i), rows.totals.kinds)
            out[i] = occupy_row(rows, rows.scratch[index], teams.at(i) & TEAM_MASK, kind)
            i += 1


def despawn_each(rows: Rows, count: int, actors: Argument, out: Cells) -> None:
    for i in range(count):
        out[i] = despawn(rows, actors.at(i))


def kill_each(rows: Rows, count: int, actors: Argument, out: Cells) -> None:
    for i in range(count):
        out[i] = kill(rows, actors.at(i))


def revive_each(rows: Rows, count: int, actors: Argument, out: Cells) -> None:
    for i in range(count):
        out[i] = revive(rows, actors.at(i))


def unprotect_each(rows: Rows, count: int, actors: Argument, out: Cells) -> None:
    for i in range(count):
        out[i] = unprotect(rows, actors.at(i))


def protect_each(rows: Rows, count: int, actors: Argument, ticks: Argument, out: Cells) -> None:
    for i in range(count):
        out[i] = protect(rows, actors.at(i), ticks.at(i) & rows.limit)


def begin_respawn_each(
    rows: Rows, count: int, actors: Argument, ticks: Argument, out: Cells
) -> None:
    for i in range(count):
        out[i] = begin_respawn(rows, actors.at(i), ticks.at(i) & rows.limit)


def set_team_each(rows: Rows, count: int, actors: Argument, teams: Argument, out: Cells) -> None:
    for i in range(count):
        out[i] = set_team(rows, actors.at(i), teams.at(i) & TEAM_MASK)


def set_kind_each(rows: Rows, count: int, actors: Argument, kinds: Argument, out: Cells) -> None:
    for i in range(count):
        out[i] = set_kind(rows, actors.at(i), clamped_index(kinds.at(i), rows.totals.kinds))


def remove_each(
    rows: Rows,
    count: int,
    actors: Argument,
    effects: Argument,
    sources: Argument,
    stacks: Argument,
    out: Cells,
) -> None:
    """Remove an effect, or some of its stacks, from each actor, as `remove` does.

    The usual call names no source and no stacks, and so ends every instance of the effect. It has
    a loop of its own only for speed: that loop need not read or test those two arguments.
    """
    if sources.is_always(NONE) and stacks.is_always(NONE):
        for i in range(count):
            effect = clamped_index(effects.at(i), rows.totals.effects)
            out[i] = remove_whole(rows, actors.at(i), effect)
    else:
        for i in range(count):
            effect = clamped_index(effects.at(i), rows.totals.effects)
            out[i] = remove(rows, actors.at(i), effect, sources.at(i), stacks.at(i))


def set_remaining_each(
    rows: Rows, count: int, actors: Argument, effects: Argument, ticks: Argument, out: Cells
) -> None:
    for i in range(count):
        effect = clamped_index(effects.at(i), rows.totals.effects)
        out[i] = set_remaining(rows, actors.at(i), effect, ticks.at(i) & rows.limit)


def set_stat_each(
    rows: Rows, count: int, actors: Argument, stat: int, bases: Argument, out: Cells
) -> None:
    for i in range(count):
        out[i] = set_stat(rows, actors.at(i), stat, bases.at(i))


def reset_each(
    rows: Rows, count: int, actors: Argument, teams: Argument, kinds: Argument, out: Cells
) -> None:
    for i in range(count):
        kind = min(kinds.at(i), rows.totals.kinds - 1)  # `clamped_index` would lose NONE
        out[i] = reset(rows, actors.at(i), teams.at(i), kind)


def drain_each(
    rows: Rows, count: int, actors: Argument, resource: int, amounts: Argument, out: Cells
) -> None:
    """Drain one resource. If that only lowers levels, it has a quicker loop of its own."""
    if is_plain_use(rows, resource):
        for i in range(count):
            out[i] = drain_by_rule(rows, actors.at(i), resource, True, amounts.at(i) & rows.limit)
    else:
        for i in range(count):
            out[i] = drain(rows, actors.at(i), resource, amounts.at(i) & rows.limit)


def spend_each(
    rows: Rows, count: int, actors: Argument, resource: int, amounts: Argument, out: Cells
) -> None:
    """Spend one resource. If that only lowers levels, it has a quicker loop of its own."""
    if is_plain_use(rows, resource):
        for i in range(count):
            out[i] = spend_by_rule(rows, actors.at(i), resource, True, amounts.at(i) & rows.limit)
    else:
        for i in range(count):
            out[i] = spend(rows, actors.at(i), resource, amounts.at(i) & rows.limit)


def set_level_each(
    rows: Rows, count: int, actors: Argument, resource: int, levels: Argument, out: Cells
) -> None:
    for i in range(count):
        out[i] = set_level(rows, actors.at(i), resource, levels.at(i) & rows.limit)


def set_maximum_each(
    rows: Rows, count: int, actors: Argument, resource: int, maximums: Argument, out: Cells
) -> None:
    for i in range(count):
        out[i] = set_maximum(rows, actors.at(i), resource, maximums.at(i))


def refill_each(
    rows: Rows,
    count: int,
    actors: Argument,
    resource: int,
    amounts: Argument,
    ceilings: Argument,
    out: Cells,
) -> None:
    for i in range(count):
        out[i] = refill(rows, actors.at(i), resource, amounts.at(i) & rows.limit, ceilings.at(i))


def apply_each(
    rows: Rows,
    count: int,
    sources: Argument,
    targets: Argument,
    effects: Argument,
    ticks: Argument,
    amounts: Argument,
    teams: Argument,
    stacks: Argument,
    out: Cells,
) -> None:
    """Apply effects. The usual call has a loop of its own, in which its defaults are literals."""
    if amounts.is_always(NONE) and teams.is_always(NONE) and stacks.is_always(1):
        for i in range(count):
            effect = clamped_index(effects.at(i), rows.totals.effects)
            out[i] = apply(rows, sources.at(i), targets.at(i), effect, ticks.at(i), NONE, NONE, 1)
    else:
        for i in range(count):
            effect = clamped_index(effects.at(i), rows.totals.effects)
            source = sources.at(i)
            target = targets.at(i)
            length = ticks.at(i)
            amount = amounts.at(i)
            new_stacks = max(stacks.at(i), 1)
            out[i] = apply(rows, source, target, effect, length, amount, teams.at(i), new_stacks)
