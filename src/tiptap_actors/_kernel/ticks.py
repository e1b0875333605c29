"""In one tick, delays and attackers count down, levels drift, timers run, and effects act.

Timers come after drift, so that nobody regenerates or loses protection in the tick they come back.
Each step is a short pass over a page, which the compiler can vectorise.
"""

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.arithmetic import (
    counted_down,
    ends_now,
    excess,
    lowest,
    taken,
    without_lowest,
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
from tiptap_actors._kernel.regen import drift_levels
from tiptap_actors._kernel.rows import Rows


def tick(rows: Rows, clock: int) -> None:
    """Run one tick for every actor, and leave what happened in `returned`, `pulsed` and `ended`.

    A clock of NONE is the plain tick. Any other clock runs only the effects that are on it.
    """
    clear_logs(rows)
    if clock == NONE:
        rows.elapsed[0] += 1
        _tick_pages(rows)
    if rows.totals.effects:
        run_effects(rows, clock)


def _tick_pages(rows: Rows) -> None:
    for page in range(rows.pages):
        if rows.page_counts[page] != 0:
            first = page * PAGE_GROUPS
            last = min(first + PAGE_GROUPS, rows.groups) - 1
            while first < last and rows.group_counts[first] == 0:
                first += 1
            while first < last and rows.group_counts[last] == 0:
                last -= 1
            tick_rows(rows, first * GROUP_ROWS, min((last + 1) * GROUP_ROWS, rows.capacity))


def clear_logs(rows: Rows) -> None:
    rows.returned.length = rows.pulsed.length = rows.ended.length = 0


def tick_rows(rows: Rows, start: int, stop: int) -> None:
    """Run all of a tick but its effects, on neighbouring rows that are no more than a page."""
    for slot in range(rows.totals.delays):
        if _any_running(rows.delays, rows.cell(slot, start), rows.cell(slot, stop)):
            _count_down(rows.delays, rows.cell(slot, start), rows.cell(slot, stop))
    for place in range(rows.totals.attackers):
        _forget_attackers(rows, place, start, stop)
    drift_levels(rows, start, stop)
    if _any_running(rows.timers, start, stop):
        _run_timers(rows.timers, rows.levels, rows.flags, start, stop)
        count = _list_flagged(rows, start, stop)
        rows.returned.reserve(count)
        for at in range(count):
            start_life(rows, rows.scratch[at], True)
            rows.returned.values[rows.returned.length + at] = id_at(rows, rows.scratch[at])
        rows.returned.length += count


def _any_running(timers: Cells, start: int, stop: int) -> bool:
    """A quiet page is only read. In a busy one, the first few rows give the answer."""
    seen, early = False, min(start + GROUP_ROWS, stop)
    for cell in range(start, early):
        seen |= timers[cell] != 0
    for cell in range(early, early if seen else stop):
        seen |= timers[cell] != 0
    return seen != 0


def _count_down(cells: Cells, start: int, stop: int) -> None:
    for cell in range(start, stop):
        cells[cell] = counted_down(cells[cell])


def _run_timers(timers: Cells, life: Cells, flags: Cells, start: int, stop: int) -> None:
    """Flags the rows that come back: those whose timer was 1 and whose life is 0."""
    for row in range(start, stop):
        timer = timers[row]
        timers[row] = left = counted_down(timer)
        # That test as a difference, which takes fewer vector operations
        flags[row - start] = excess(taken(timer, 1), left | life[row])


def _forget_attackers(rows: Rows, place: int, start: int, stop: int) -> None:
    ticks, life, flags, first = rows.attacker_ticks, rows.levels, rows.flags, rows.cell(place, 0)
    any_forgotten = False
    for row in range(start, stop):
        left, is_alive = ticks[first + row], life[row] != 0
        forgotten = ends_now(left) & is_alive
        ticks[first + row] = left - (is_alive & (left != 0))
        flags[row - start] = forgotten
        any_forgotten |= forgotten
    for at in range(_list_flagged(rows, start, stop) if any_forgotten else 0):
        rows.attackers[first + rows.scratch[at]] = WORLD


def _list_flagged(rows: Rows, start: int, stop: int) -> int:
    """Puts the flagged rows in `scratch`, and returns how many there are.

    Few are flagged, so it first lists the words of flags that have any, beyond those rows.
    """
    words = (stop - start + WORD_BYTES - 1) // WORD_BYTES
    for stale in range(stop - start, words * WORD_BYTES):  # whatever was there before
        rows.flags[stale] = 0
    first = end = stop - start
    for word in range(words):
        rows.scratch[end] = word
        end += rows.long_scratch[word] != 0
    count = 0
    for at in range(first, end):
        word = rows.scratch[at]
        flags = rows.long_scratch[word]
        while flags:
            rows.scratch[count] = start + word * WORD_BYTES + lowest(flags) // BYTE_BITS
            count += 1
            flags = without_lowest(flags)
    return count


def run_ticks(rows: Rows, count: int) -> None:
    for _ in range(count):
        tick(rows, NONE)
