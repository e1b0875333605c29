"""The kernel works on two things: a game's rules as `Tables`, and a roster's state as `Rows`.

A roster's state is one block of memory, divided into columns that have a cell for each row.
`roster.memory.schema` lists the columns. Where there are several of a sort, such as the levels of
three resources, they lie end to end and are numbered by *slot*. So an actor's level of a resource
is `rows.levels[rows.cell(resource, row)]`.

A row is free, alive (its life is above 0) or dead. In the saved columns, a free row is all zero
but for its generation. So a loop over rows can treat it as a dead actor with no countdown, and
needs no test for it. In `maximums` and `kind_rates`, it may still have its last actor's numbers.
"""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arrays
from tiptap_actors._kernel.buffers import ReportBuffer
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
    EffectRule,
    Factor,
    HitPlan,
    KindRule,
    LayerRule,
    Modifier,
    Pause,
    RegenRule,
    ResourceRule,
    StatRule,
    Totals,
)


class Tables:
    """A game's rules as tables of `records`, which all its rosters share and nothing changes."""

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        self.arrays = arrays  # compiled, the attributes below only point into these

        self.totals: Sequence[Totals] = _arrays.records(arrays["totals"])  # just one record
        self.resources: Sequence[ResourceRule] = _arrays.records(arrays["resources"])
        self.kinds: Sequence[KindRule] = _arrays.records(arrays["kinds"])
        self.effects: Sequence[EffectRule] = _arrays.records(arrays["effects"])
        # Indexed by `resource * kinds + kind`.
        self.bounds: Sequence[Bounds] = _arrays.records(arrays["bounds"])

        # Indexed by `resource * DIRECTIONS + direction`.
        self.regen_rules: Sequence[RegenRule] = _arrays.records(arrays["regen_rules"])
        self.periods = _arrays.i32s(arrays["periods"])
        # What each kind has in the column of the same name, indexed by `kind * slots + slot`.
        self.kind_rates = _arrays.i32s(arrays["kind_rates"])

        # Indexed by `stat * kinds + kind`.
        self.stats: Sequence[StatRule] = _arrays.records(arrays["stats"])
        # Read through `modifier_of`.
        self.modifiers: Sequence[Modifier] = _arrays.records(arrays["modifiers"])
        # The words of every set of effects that a record names.
        self.sets = _arrays.u64s(arrays["sets"])

        # An index into `plans` for each damage type, kind and relation; read through `find_plan`.
        self.plan_numbers = _arrays.i32s(arrays["plan_numbers"])
        self.plans: Sequence[HitPlan] = _arrays.records(arrays["plans"])
        # Hit plans hold indexes into these three.
        self.layers: Sequence[LayerRule] = _arrays.records(arrays["layers"])
        self.pauses: Sequence[Pause] = _arrays.records(arrays["pauses"])
        self.factors: Sequence[Factor] = _arrays.records(arrays["factors"])


class Rows:
    """One roster as the kernel sees it: its columns, its rules, and some working space.

    Compiled, each column is a bare pointer into `block`. An attribute named `..._array` only keeps
    alive the memory that another attribute points into.
    """

    lock: threading.Lock  # held while the rows are busy; only compiled rows have it

    def __init__(self, tables: Tables, block: NDArray[np.uint8], spans: dict[str, Any]) -> None:
        self.tables = tables
        self.totals = self.tables.totals[0]
        self.limit: int = self.totals.limit
        # Whatever writes a column that the schema marks `changes_often=False` must add to this
        # count. A timeline skips copying those columns while the count stands still.
        self.edits = 0

        # `threads` explains these three.
        self.is_busy = False
        self.gil_keepers = 0
        self.reserving_thread = 0

        # Working space holds nothing from one call to the next. `move_to` adds `scratch`.
        self.long_scratch_array = np.empty(CHUNK, np.uint64)
        self.long_scratch = _arrays.u64s(self.long_scratch_array)
        # The same memory, as one byte for each row of a page.
        self.flags = _arrays.u8s(self.long_scratch_array.view(np.uint8))
        # A hit's multipliers, followed by the digits of two long numbers; see `products`.
        self.factor_room: int = self.totals.most_factors * FACTOR_FIELDS
        self.digit_room: int = self.totals.most_factors + SPARE_DIGITS
        self.factors_array = _arrays.new_int64(self.factor_room + 2 * self.digit_room)
        self.factors = _arrays.i64s(self.factors_array)
        # The list of rows for a turn of one actor.
        self.single_row_array = _arrays.new_int64(1)
        self.single_row = _arrays.i64s(self.single_row_array)

        # The reports of the latest tick.
        self.returned = ReportBuffer()  # the id of each actor who came back to life
        self.pulsed = ReportBuffer()  # PULSED_FIELDS numbers for each pulse
        self.ended = ReportBuffer()  # ENDED_FIELDS numbers for each effect that ran out of time

        self.move_to(block, spans)

    def move_to(self, block: NDArray[np.uint8], spans: dict[str, Any]) -> None:
        """Work on this block from now on. `spans` says where each column lies in it.

        `spans` has a `Span`, of `roster.memory.columns`, for the name of each column. The block
        must have at least as many rows as any before it.
        """
        capacity = spans["tags"].length
        self.block = block
        self.capacity: int = capacity
        self.groups = spans["group_counts"].length
        self.pages = spans["page_counts"].length
        # Only this array's shape is used: it is the shape of a batch's result for EVERY_ROW.
        self.row_shaped = block[:capacity]
        self.edits += 1

        # `scratch` holds a chunk of a batch, or a page's rows and what `_list_flagged` adds,
        # which is a cell for each word of flags. The 2 allows for a last word that is only partly
        # used, and for the spare cell that listing without a branch writes.
        page = min(capacity, PAGE_ROWS)
        self.scratch_array = np.empty(max(page + page // WORD_BYTES + 2, CHUNK), np.int32)
        self.scratch = _arrays.i32s(self.scratch_array)

        # The saved columns. A column of values is taken as `u16s_in` at either width: compiled
        # code casts the pointer where it uses it, and uncompiled code goes by the span's own type.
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
        self.wide_carries = _arrays.i32s_in(block, spans["carries"])  # if `has_wide_carries`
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

        # The derived columns, which are kept for speed. A snapshot leaves them out, and `copies`
        # works them out again. The first three count spawned rows: in all, by page and by group.
        self.count = _arrays.i32s_in(block, spans["count"])
        self.page_counts = _arrays.i32s_in(block, spans["page_counts"])
        self.group_counts = _arrays.u16s_in(block, spans["group_counts"])
        self.maximums = _arrays.u16s_in(block, spans["maximums"])
        self.kind_rates = _arrays.u16s_in(block, spans["kind_rates"])
        self.effects = _arrays.u64s_in(block, spans["effects"])
        self.holders = _arrays.u64s_in(block, spans["holders"])
        self.holder_counts = _arrays.i32s_in(block, spans["holder_counts"])
        self.remainder_count = _arrays.i64s_in(block, spans["remainder_count"])

        # The actors' saved columns again, gathered by the size of a cell: 8, 4, 2 and 1 bytes.
        # Clearing or copying an actor goes through these, and so need not know what each column
        # means. They cover all that is saved of an actor but its tag and its remainders.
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
        """Return whether another thread has made the rows busy."""
        return self.is_busy and self.reserving_thread != _arrays.thread_id()

    def cell(self, slot: int, row: int) -> int:
        """Return the index of a row's cell in one slot of a column."""
        return slot * self.capacity + row

    def kind_at(self, row: int) -> int:
        """Return a row's kind. With more than 256 kinds, its high byte is in a second slot."""
        if self.totals.kinds == 1:  # not reading the column spares a cache miss
            return 0
        if self.totals.kinds <= BYTE_MASK + 1:
            return self.kinds[row]
        kind = self.kinds[row] | self.kinds[self.cell(1, row)] << BYTE_BITS
        # Uncompiled, another thread may have written only one of the two bytes so far.
        return min(kind, self.totals.kinds - 1)

    def put_kind(self, row: int, kind: int) -> None:
        """Write a row's kind. The caller must then call `update_kind_columns`."""
        self.kinds[row] = kind & BYTE_MASK
        if self.totals.kinds > BYTE_MASK + 1:
            self.kinds[self.cell(1, row)] = kind >> BYTE_BITS

    def bounds_at(self, row: int, resource: int) -> Bounds:
        """Return the rules of a resource for a row's kind."""
        return self.tables.bounds[resource * self.totals.kinds + self.kind_at(row)]


def is_alive_at(rows: Rows, row: int) -> bool:
    return rows.levels[row] != 0  # life is the first slot of `levels`
