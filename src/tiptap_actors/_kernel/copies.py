"""This module copies actors between rows, and rebuilds the indexes that a snapshot leaves out.

A copied actor is its team and then a number for each of its columns, whatever those are. An id
among them that names a member of the copied group is stored as `~position`, so that it can follow
that member. Any other id means something only in the roster that gave it.

A remainder has no number of its own. It lies above the low byte in the number for its stacks, so
that copies with no remainders stay as games have stored them.
"""

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.attackers import tidy_attackers
from tiptap_actors._kernel.constants import BYTE_BITS, BYTE_MASK, GROUP_ROWS, WORLD
from tiptap_actors._kernel.holders import index_effect
from tiptap_actors._kernel.ids import id_at, is_spawned_at
from tiptap_actors._kernel.maximums import follow_kind
from tiptap_actors._kernel.records import address
from tiptap_actors._kernel.remainders import count_remainders, has_remainders, instance_remainder
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.spawning import count_rows, unindex_effects
from tiptap_actors._kernel.teams import put_on_team, team_at


def numbers_per_actor(rows: Rows) -> int:
    return 1 + rows.id_columns + rows.int_columns + rows.short_columns + rows.byte_columns


def take_rows(rows: Rows, group: Cells, count: int, out: Cells) -> None:
    positions: dict[int, int] = {}
    at = 0
    for position in range(count):
        row = group[position]
        out[at] = team_at(rows, row)
        at += 1
        for column in range(rows.id_columns):
            actor = rows.id_cells[rows.cell(column, row)]
            if actor != WORLD:
                for member in range(len(positions), count):  # once, and only if needed
                    positions[id_at(rows, group[member])] = ~member
                actor = positions.get(actor, actor)
            out[at + column] = actor
        at += rows.id_columns
        for column in range(rows.int_columns):
            out[at + column] = rows.int_cells[rows.cell(column, row)]
        at += rows.int_columns
        for column in range(rows.short_columns):
            out[at + column] = rows.short_cells[rows.cell(column, row)]
        at += rows.short_columns
        for column in range(rows.byte_columns):
            out[at + column] = rows.byte_cells[rows.cell(column, row)]
        if has_remainders(rows):
            _take_remainders(rows, row, out, at + rows.first_stack_column)
        at += rows.byte_columns


def put_rows(rows: Rows, group: Cells, count: int, numbers: Cells, is_same_roster: bool) -> None:
    at = 0
    for position in range(count):
        row = group[position]
        unindex_effects(rows, row)
        put_on_team(rows, row, numbers[at])
        at += 1
        for column in range(rows.id_columns):
            actor = numbers[at + column]
            if actor < 0:
                actor = id_at(rows, group[~actor])
            elif not is_same_roster:
                actor = WORLD
            rows.id_cells[rows.cell(column, row)] = actor
        at += rows.id_columns
        for column in range(rows.int_columns):
            rows.int_cells[rows.cell(column, row)] = numbers[at + column]
        at += rows.int_columns
        for column in range(rows.short_columns):
            rows.short_cells[rows.cell(column, row)] = numbers[at + column]
        at += rows.short_columns
        all_bits = 0
        for column in range(rows.byte_columns):
            rows.byte_cells[rows.cell(column, row)] = numbers[at + column] & BYTE_MASK
            all_bits |= numbers[at + column]
        if all_bits > BYTE_MASK:
            _put_remainders(rows, row, numbers, at + rows.first_stack_column)
        at += rows.byte_columns
        tidy_attackers(rows, row)
        derive_row(rows, row)


def _take_remainders(rows: Rows, row: int, out: Cells, first_stack: int) -> None:
    for effect in range(rows.totals.effects):
        rule = address(rows.tables.effects[effect])
        for instance in range(rule.instances if rule.remainder_slot >= 0 else 0):
            remainder = instance_remainder(rows, row, rule, instance)
            out[first_stack + rule.stack_slot + instance] |= remainder << BYTE_BITS


def _put_remainders(rows: Rows, row: int, numbers: Cells, first_stack: int) -> None:
    """Write a row's remainders, and leave it to `derive_row` to count them."""
    for effect in range(rows.totals.effects):
        rule = address(rows.tables.effects[effect])
        for instance in range(rule.instances if rule.remainder_slot >= 0 else 0):
            remainder = numbers[first_stack + rule.stack_slot + instance] >> BYTE_BITS
            rows.remainders[rows.cell(rule.remainder_slot + instance, row)] = remainder


def derive(rows: Rows) -> None:
    """Fills in the derived columns, which start blank."""
    for group in range(rows.groups):
        start, stop = group * GROUP_ROWS, min(group * GROUP_ROWS + GROUP_ROWS, rows.capacity)
        count = 0
        for row in range(start, stop):
            count += is_spawned_at(rows, row)
        count_rows(rows, start, count)
        if count:
            _derive_rows(rows, start, stop)


def derive_row(rows: Rows, row: int) -> None:
    """Indexes the effects of a row that has none indexed, and works out its maximums and paces."""
    _derive_rows(rows, row, row + 1)


def _derive_rows(rows: Rows, start: int, stop: int) -> None:
    for effect in range(rows.totals.effects):
        first = rows.cell(rows.tables.effects[effect].ticks_slot, 0)
        for row in range(start, stop):
            if rows.effect_ticks[first + row] != 0:
                index_effect(rows, row, effect, 1)
    count_remainders(rows, start, stop)
    has_columns = rows.totals.has_varying_maximums | rows.totals.paces
    for row in range(start, stop if has_columns else start):
        if is_spawned_at(rows, row):
            follow_kind(rows, row)
