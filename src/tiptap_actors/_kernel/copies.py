"""This module copies actors out of rows and back, and works out the derived columns again.

`take_rows` and `put_rows` are the loops of `Roster.take` and `Roster.put`. A copied actor is a run
of numbers: its team, and then one number for each of its columns, whatever those mean. The columns
go by the size of their cells: ids, 32-bit numbers, 16-bit numbers and bytes.

An id in those columns may name another of the actors that are copied together, as the source of a
poison might. Such an id is stored as `~position`, which is negative, so that it can follow that
actor to its new row. Any other id means something only in the roster that gave it.

An instance's remainder (see `remainders`) has no number of its own in a copy. It lies above the low
byte of the number for the instance's stacks. Games store copies, so their length must not change.
"""

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.attackers import tidy_attackers
from tiptap_actors._kernel.constants import BYTE_BITS, BYTE_MASK, GROUP_ROWS, WORLD
from tiptap_actors._kernel.holders import index_effect
from tiptap_actors._kernel.ids import id_at, is_spawned_at
from tiptap_actors._kernel.maximums import update_kind_columns
from tiptap_actors._kernel.records import address
from tiptap_actors._kernel.remainders import count_remainders, has_remainders, instance_remainder
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.spawning import add_to_spawned_counts, unindex_effects
from tiptap_actors._kernel.teams import put_on_team, team_at


def numbers_per_actor(rows: Rows) -> int:
    """Return how many numbers a copied actor takes: one for the team, and one for each column."""
    return 1 + rows.id_columns + rows.int_columns + rows.short_columns + rows.byte_columns


def take_rows(rows: Rows, listed: Cells, count: int, out: Cells) -> None:
    """Copy the actors in a list of rows to `out`, one after another."""
    stored_ids: dict[int, int] = {}  # `~position` for each listed actor's id; filled when needed
    offset = 0
    for position in range(count):
        row = listed[position]
        out[offset] = team_at(rows, row)
        offset += 1

        for column in range(rows.id_columns):
            actor = rows.id_cells[rows.cell(column, row)]
            if actor != WORLD:
                if not stored_ids:
                    for other_position in range(count):
                        stored_ids[id_at(rows, listed[other_position])] = ~other_position
                actor = stored_ids.get(actor, actor)
            out[offset + column] = actor
        offset += rows.id_columns

        for column in range(rows.int_columns):
            out[offset + column] = rows.int_cells[rows.cell(column, row)]
        offset += rows.int_columns

        for column in range(rows.short_columns):
            out[offset + column] = rows.short_cells[rows.cell(column, row)]
        offset += rows.short_columns

        for column in range(rows.byte_columns):
            out[offset + column] = rows.byte_cells[rows.cell(column, row)]
        if has_remainders(rows):
            _take_remainders(rows, row, out, offset + rows.first_stack_column)
        offset += rows.byte_columns


def put_rows(rows: Rows, listed: Cells, count: int, numbers: Cells, is_same_roster: bool) -> None:
    """Overwrite the actors in a list of rows with the copies in `numbers`. They keep their ids.

    Unless the copies came from this roster, ids of actors that were not copied become WORLD.

    The rows must be spawned and distinct. `numbers` must be as `take_rows` wrote them under the
    same rules: nothing here checks them, and `Roster.put` checks only how many there are.
    """
    offset = 0
    for position in range(count):
        row = listed[position]
        unindex_effects(rows, row)
        put_on_team(rows, row, numbers[offset])  # its rise in `rows.edits` covers all these writes
        offset += 1

        for column in range(rows.id_columns):
            actor = numbers[offset + column]
            if actor < 0:  # this is the `~position` of another of the copied actors
                actor = id_at(rows, listed[~actor])
            elif not is_same_roster:
                actor = WORLD
            rows.id_cells[rows.cell(column, row)] = actor
        offset += rows.id_columns

        for column in range(rows.int_columns):
            rows.int_cells[rows.cell(column, row)] = numbers[offset + column]
        offset += rows.int_columns

        for column in range(rows.short_columns):
            rows.short_cells[rows.cell(column, row)] = numbers[offset + column]
        offset += rows.short_columns

        all_bits = 0
        for column in range(rows.byte_columns):
            rows.byte_cells[rows.cell(column, row)] = numbers[offset + column] & BYTE_MASK
            all_bits |= numbers[offset + column]
        if all_bits > BYTE_MASK:  # some number has a remainder above its low byte
            _put_remainders(rows, row, numbers, offset + rows.first_stack_column)
        offset += rows.byte_columns

        tidy_attackers(rows, row)  # an attacker's id may have become WORLD, or a repeat
        derive_row(rows, row)


def _take_remainders(rows: Rows, row: int, out: Cells, stacks_offset: int) -> None:
    """Add a row's remainders to its copied stacks, which start at `stacks_offset` in `out`."""
    for effect in range(rows.totals.effects):
        rule = address(rows.tables.effects[effect])
        if rule.remainder_slot >= 0:
            for instance in range(rule.instances):
                remainder = instance_remainder(rows, row, rule, instance)
                out[stacks_offset + rule.stack_slot + instance] |= remainder << BYTE_BITS


def _put_remainders(rows: Rows, row: int, numbers: Cells, stacks_offset: int) -> None:
    """Write a row's remainders from its copied stacks. `derive_row` counts them afterwards."""
    for effect in range(rows.totals.effects):
        rule = address(rows.tables.effects[effect])
        if rule.remainder_slot >= 0:
            for instance in range(rule.instances):
                remainder = numbers[stacks_offset + rule.stack_slot + instance] >> BYTE_BITS
                rows.remainders[rows.cell(rule.remainder_slot + instance, row)] = remainder


def derive_columns(rows: Rows) -> None:
    """Fill in all the derived columns from the saved ones. The derived columns must start at 0."""
    for group in range(rows.groups):
        start = group * GROUP_ROWS
        stop = min(start + GROUP_ROWS, rows.capacity)
        spawned_count = 0
        for row in range(start, stop):
            spawned_count += is_spawned_at(rows, row)
        add_to_spawned_counts(rows, start, spawned_count)
        if spawned_count:
            _derive_rows(rows, start, stop)


def derive_row(rows: Rows, row: int) -> None:
    """Fill in the derived columns of one spawned row, whose effects must not be indexed yet."""
    _derive_rows(rows, row, row + 1)


def _derive_rows(rows: Rows, start: int, stop: int) -> None:
    """Index the effects of a range of rows, count their remainders, and fill in the rest."""
    for effect in range(rows.totals.effects):
        first_cell = rows.cell(rows.tables.effects[effect].ticks_slot, 0)
        for row in range(start, stop):
            if rows.effect_ticks[first_cell + row] != 0:
                index_effect(rows, row, effect, 1)

    count_remainders(rows, start, stop)

    # This comes last, because a maximum depends on the row's effects and remainders.
    if rows.totals.has_varying_maximums or rows.totals.kind_rates:
        for row in range(start, stop):
            if is_spawned_at(rows, row):
                update_kind_columns(rows, row)
