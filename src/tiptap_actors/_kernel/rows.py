"""The kernel works on two things: a game's rules as `Tables`, and a roster's state as `Rows`.

A row is free, alive (life above 0) or down. A free row is zero but for its generation, so a sweep
can treat it as down with no countdown. `roster.schema` describes each column. Where there are
several of a sort, they lie end to end, and `cell` finds a row's place in them.
"""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arrays
from tiptap_actors._kernel.buffers import Log
from tiptap_actors._kernel.constants import (
    BYTE_BITS,
    BYTE_MASK,
    CHUNK,
    FACTOR_FIELDS,
    PAGE_ROWS,
    SPARE_DIGITS,
    WORD_BYTES,
)
from tiptap_actors._kernel.records import (
    Bounds,
    Drift,
    EffectRule,
    Factor,
    KindRule,
    LayerRule,
    Modifier,
    Pause,
    Plan,
    ResourceRule,
    StatRule,
    Totals,
)


class Tables:
    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        self.arrays = arrays  # compiled, the fields below only point into these
        self.totals: Sequence[Totals] = _arrays.records(arrays["totals"])
        self.resources: Sequence[ResourceRule] = _arrays.records(arrays["resources"])
        self.kinds: Sequence[KindRule] = _arrays.records(arrays["kinds"])
        self.effects: Sequence[EffectRule] = _arrays.records(arrays["effects"])
        self.bounds: Sequence[Bounds] = _arrays.records(arrays["bounds"])  # by resource, then kind
        # By resource, then direction
        self.drifts: Sequence[Drift] = _arrays.records(arrays["drifts"])
        self.periods = _arrays.i32s(arrays["periods"])
        self.paces = _arrays.i32s(arrays["paces"])  # by kind, then slot
        self.stats: Sequence[StatRule] = _arrays.records(arrays["stats"])  # by stat, then kind
        # By resource and after those by stat, then by effect
        self.modifiers: Sequence[Modifier] = _arrays.records(arrays["modifiers"])
        self.sets = _arrays.u64s(arrays["sets"])
        # By damage type, then kind, then relation
        self.plan_numbers = _arrays.i32s(arrays["plan_numbers"])
        self.plans: Sequence[Plan] = _arrays.records(arrays["plans"])
        self.layers: Sequence[LayerRule] = _arrays.records(arrays["layers"])
        self.pauses: Sequence[Pause] = _arrays.records(arrays["pauses"])
        self.factors: Sequence[Factor] = _arrays.records(arrays["factors"])


class Rows:
    lock: threading.Lock  # held while busy; only compiled rows have it

    def __init__(self, tables: Tables, block: NDArray[np.uint8], spans: dict[str, Any]) -> None:
        self.tables = tables
        self.totals = self.tables.totals[0]
        self.limit: int = self.totals.limit
        self.edits = 0  # must rise whenever a column that seldom changes may have
        self.is_busy, self.gil_keepers, self.reserving_thread = False, 0, 0  # see `threads`

        # Working space, which holds nothing from one call to the next
        self.factor_room: int = self.totals.most_factors * FACTOR_FIELDS
        self.digit_room: int = self.totals.most_factors + SPARE_DIGITS  # for one long number
        self.spare_longs = np.empty(CHUNK, np.uint64)
        self.spare_factors = _arrays.new_int64(self.factor_room + 2 * self.digit_room)
        self.long_scratch = _arrays.u64s(self.spare_longs)
        self.flags = _arrays.u8s(self.spare_longs.view(np.uint8))  # the same memory, a byte a row
        self.factors = _arrays.i64s(self.spare_factors)  # and after them, a product's digits
        self.spare_row = _arrays.new_int64(1)
        self.single_row = _arrays.i64s(self.spare_row)  # the list of rows, for a turn of one actor

        # What the latest tick did
        self.returned, self.pulsed, self.ended = Log(), Log(), Log()
        self.move_to(block, spans)

    def move_to(self, block: NDArray[np.uint8], spans: dict[str, Any]) -> None:
        """Works on this block from now on. It has at least as many rows as any before it."""
        capacity = spans["tags"].length
        page = min(capacity, PAGE_ROWS)
        self.spare_numbers = np.empty(max(page + page // WORD_BYTES + 2, CHUNK), np.int32)
        self.scratch = _arrays.i32s(self.spare_numbers)
        self.row_shaped = block[:capacity]  # for its shape alone
        self.block = block
        self.capacity: int = capacity
        self.groups = spans["group_counts"].length
        self.pages = spans["page_counts"].length
        self.edits += 1

        self.elapsed = _arrays.i64s_in(block, spans["elapsed"])
        self.next_row = _arrays.i64s_in(block, spans["next_row"])
        self.alliances = _arrays.u64s_in(block, spans["alliances"])
        self.tags = _arrays.u32s_in(block, spans["tags"])
        self.kinds = _arrays.u8s_in(block, spans["kinds"])
        self.levels = _arrays.u16s_in(block, spans["levels"])
        self.timers = _arrays.u16s_in(block, spans["timers"])
        self.delays = _arrays.u16s_in(block, spans["delays"])
        self.own_maximums = _arrays.u16s_in(block, spans["own_maximums"])
        self.carries = _arrays.u16s_in(block, spans["carries"])
        self.wide_carries = _arrays.i32s_in(block, spans["carries"])  # in rules that have those
        self.effect_ticks = _arrays.u16s_in(block, spans["effect_ticks"])
        self.stacks = _arrays.u8s_in(block, spans["stacks"])
        self.pulse_waits = _arrays.u16s_in(block, spans["pulse_waits"])
        self.amounts = _arrays.u16s_in(block, spans["amounts"])
        self.sources = _arrays.i64s_in(block, spans["sources"])
        self.pulse_teams = _arrays.u8s_in(block, spans["pulse_teams"])
        self.attackers = _arrays.i64s_in(block, spans["attackers"])
        self.attacker_ticks = _arrays.u16s_in(block, spans["attacker_ticks"])
        self.own_stats = _arrays.i32s_in(block, spans["own_stats"])
        self.has_own_stats = _arrays.u8s_in(block, spans["has_own_stats"])
        self.remainders = _arrays.u8s_in(block, spans["remainders"])

        self.count = _arrays.i32s_in(block, spans["count"])
        self.page_counts = _arrays.i32s_in(block, spans["page_counts"])
        self.group_counts = _arrays.u16s_in(block, spans["group_counts"])
        self.maximums = _arrays.u16s_in(block, spans["maximums"])
        self.paces = _arrays.u16s_in(block, spans["paces"])
        self.effects = _arrays.u64s_in(block, spans["effects"])
        self.holders = _arrays.u64s_in(block, spans["holders"])
        self.holder_counts = _arrays.i32s_in(block, spans["holder_counts"])
        self.remainder_count = _arrays.i64s_in(block, spans["remainder_count"])

        # The same memory by width, for work on all that an actor has but its tag and remainders
        self.id_cells = _arrays.i64s_in(block, spans["id_cells"])
        self.int_cells = _arrays.i32s_in(block, spans["int_cells"])
        self.short_cells = _arrays.u16s_in(block, spans["short_cells"])
        self.byte_cells = _arrays.u8s_in(block, spans["byte_cells"])
        self.id_columns: int = spans["id_cells"].slots
        self.int_columns: int = spans["int_cells"].slots
        self.short_columns: int = spans["short_cells"].slots
        self.byte_columns: int = spans["byte_cells"].slots
        bytes_before_stacks = spans["stacks"].start - spans["byte_cells"].start
        self.first_stack_column: int = bytes_before_stacks // capacity  # among the byte columns

    def must_wait(self) -> bool:
        """Whether another thread has made the rows busy."""
        return self.is_busy and self.reserving_thread != _arrays.thread_id()

    def cell(self, slot: int, row: int) -> int:
        return slot * self.capacity + row

    def kind_at(self, row: int) -> int:
        if self.totals.kinds == 1:  # one cache miss fewer
            return 0
        if self.totals.kinds <= BYTE_MASK + 1:
            return self.kinds[row]
        kind = self.kinds[row] | self.kinds[self.cell(1, row)] << BYTE_BITS
        return min(kind, self.totals.kinds - 1)  # uncompiled, another thread may be half way

    def put_kind(self, row: int, kind: int) -> None:
        self.kinds[row] = kind & BYTE_MASK
        if self.totals.kinds > BYTE_MASK + 1:
            self.kinds[self.cell(1, row)] = kind >> BYTE_BITS

    def bounds_at(self, row: int, resource: int) -> Bounds:
        return self.tables.bounds[resource * self.totals.kinds + self.kind_at(row)]


def is_alive_at(rows: Rows, row: int) -> bool:
    return rows.levels[row] != 0
