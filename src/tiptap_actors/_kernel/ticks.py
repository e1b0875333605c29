"""This module runs one tick for every actor. A tick has these steps, in this order:

1. Regen delays count down.
2. Remembered attackers count down, and are forgotten at 0.
3. Levels regenerate and decay; see `regen`.
4. Timers count down. Protection wears off, and a dead actor whose countdown ends comes back.
5. Effects pulse, and then those out of time end; see `pulses`.

Timers come after regen, and protection and countdowns share one step. So nobody regenerates or
loses protection in the tick in which they come back.

Steps 1 to 4 run on one page of rows at a time, while it is in the processor's cache. Each is a
short loop over a column that the compiler can vectorise. Where a few rows need more work, such as
coming back to life, the loop only sets their bytes in `rows.flags`, and `_list_flagged` finds them.
"""

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.arithmetic import (
    amount_taken,
    count_down,
    ends_now,
    excess,
    lowest_bit,
    without_lowest_bit,
)
from tiptap_actors._kernel.constants import (
    BYTE_BITS,
    GROUP_ROWS,
    NONE,
    PAGE_GROUPS,
    WORD_BYTES,
    WORLD,
)
from tiptap_actors._kernel.deaths import start_life
from tiptap_actors._kernel.ids import id_at
from tiptap_actors._kernel.pulses import run_effects
from tiptap_actors._kernel.regen import run_regen_and_decay
from tiptap_actors._kernel.rows import Rows


def tick(rows: Rows, clock: int) -> None:
    """Run one tick for every actor, and leave what happened in `returned`, `pulsed` and `ended`.

    A clock of NONE is the plain tick. Any other clock runs only the effects that are on it.
    """
    clear_reports(rows)
    if clock == NONE:
        rows.elapsed[0] += 1
        _tick_pages(rows)
    if rows.totals.effects:
        run_effects(rows, clock)


def _tick_pages(rows: Rows) -> None:
    """Run steps 1 to 4 on each page that has actors, less any empty groups at its two ends."""
    for page in range(rows.pages):
        if rows.page_counts[page] != 0:
            first_group = page * PAGE_GROUPS
            last_group = min(first_group + PAGE_GROUPS, rows.groups) - 1
            while first_group < last_group and rows.group_counts[first_group] == 0:
                first_group += 1
            while first_group < last_group and rows.group_counts[last_group] == 0:
                last_group -= 1

            start = first_group * GROUP_ROWS
            stop = min((last_group + 1) * GROUP_ROWS, rows.capacity)
            tick_rows(rows, start, stop)


def clear_reports(rows: Rows) -> None:
    """Empty the reports of the tick before."""
    rows.returned.length = 0
    rows.pulsed.length = 0
    rows.ended.length = 0


def tick_rows(rows: Rows, start: int, stop: int) -> None:
    """Run steps 1 to 4 of a tick on a range of rows, which may be no longer than a page."""
    for slot in range(rows.totals.delays):
        first_cell = rows.cell(slot, start)
        stop_cell = rows.cell(slot, stop)
        if _any_running(rows.delays, first_cell, stop_cell):
            _count_down_cells(rows.delays, first_cell, stop_cell)

    for slot in range(rows.totals.attackers):
        _forget_attackers(rows, slot, start, stop)

    run_regen_and_decay(rows, start, stop)

    if _any_running(rows.timers, start, stop):
        _run_timers(rows.timers, rows.levels, rows.flags, start, stop)
        returning_count = _list_flagged(rows, start, stop)
        rows.returned.reserve(returning_count)
        for index in range(returning_count):
            row = rows.scratch[index]
            start_life(rows, row, True)
            rows.returned.values[rows.returned.length + index] = id_at(rows, row)
        rows.returned.length += returning_count


def _any_running(countdowns: Cells, start: int, stop: int) -> bool:
    """Return whether any countdown in a range of cells is running.

    With this test, a quiet page is only read and never written. A loop that stopped at the first
    running countdown could not be vectorised. So this stops early at just one point: after the
    first group of cells, which on a busy page has the answer.
    """
    any_running = False
    first_group_stop = min(start + GROUP_ROWS, stop)
    for cell in range(start, first_group_stop):
        any_running |= countdowns[cell] != 0
    if not any_running:
        for cell in range(first_group_stop, stop):
            any_running |= countdowns[cell] != 0
    return any_running != 0


def _count_down_cells(countdowns: Cells, start: int, stop: int) -> None:
    for cell in range(start, stop):
        countdowns[cell] = count_down(countdowns[cell])


def _run_timers(timers: Cells, life: Cells, flags: Cells, start: int, stop: int) -> None:
    """Count timers down, and flag the rows that come back: their timer was 1 and life is 0."""
    for row in range(start, stop):
        timer = timers[row]
        ticks_left = count_down(timer)
        timers[row] = ticks_left
        # The flag is 1 if the timer was running, less whatever ticks or life the row has left.
        # That difference takes fewer vector instructions than two comparisons would.
        was_running = amount_taken(timer, 1)
        flags[row - start] = excess(was_running, ticks_left | life[row])


def _forget_attackers(rows: Rows, slot: int, start: int, stop: int) -> None:
    """Count down one slot of the living rows' attackers, and forget those whose time is up."""
    attacker_ticks = rows.attacker_ticks
    life = rows.levels
    flags = rows.flags
    first_cell = rows.cell(slot, 0)

    any_forgotten = False
    for row in range(start, stop):
        ticks_left = attacker_ticks[first_cell + row]
        is_alive = life[row] != 0
        is_forgotten = ends_now(ticks_left) & is_alive
        counts_down = is_alive & (ticks_left != 0)
        attacker_ticks[first_cell + row] = ticks_left - counts_down
        flags[row - start] = is_forgotten
        any_forgotten |= is_forgotten

    if any_forgotten:
        for index in range(_list_flagged(rows, start, stop)):
            rows.attackers[first_cell + rows.scratch[index]] = WORLD


def _list_flagged(rows: Rows, start: int, stop: int) -> int:
    """List the flagged rows of a range in `rows.scratch`, and return how many there are.

    `rows.flags` has a byte, 0 or 1, for each row from `start` on. Few rows are flagged, so this
    reads the flags eight at a time, through `rows.long_scratch`, which is the same memory as words.
    """
    row_count = stop - start
    word_count = (row_count + WORD_BYTES - 1) // WORD_BYTES
    for leftover in range(row_count, word_count * WORD_BYTES):  # the rest of the last word
        rows.flags[leftover] = 0

    # List, without a branch, the words that have any flag. This list goes in `scratch` too, beyond
    # the room for the rows.
    words_stop = row_count
    for word in range(word_count):
        rows.scratch[words_stop] = word
        words_stop += rows.long_scratch[word] != 0

    count = 0
    for index in range(row_count, words_stop):
        word = rows.scratch[index]
        flags = rows.long_scratch[word]
        while flags:
            rows.scratch[count] = start + word * WORD_BYTES + lowest_bit(flags) // BYTE_BITS
            count += 1
            flags = without_lowest_bit(flags)
    return count


def run_ticks(rows: Rows, count: int) -> None:
    """Run so many plain ticks. Only the last one's reports are kept."""
    for _ in range(count):
        tick(rows, NONE)
