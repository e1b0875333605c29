"""This module ticks only some actors, as a turn-based game does when one has taken its turn.

It runs the steps of `ticks` and `pulses` on a list of rows, and never looks at any other row, so
the size of the roster does not matter. The list is in rising order, which keeps the order of the
reports. A clock of NONE is the plain tick. `elapsed` stays as it is, so the caller must refuse a
plain tick under rules whose regen or decay keeps time by it.
"""

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.arithmetic import lowest, without_lowest
from tiptap_actors._kernel.constants import CHUNK, NONE, PAGE_ROWS, WORD_BITS
from tiptap_actors._kernel.effect_sets import has_effect, running_among
from tiptap_actors._kernel.ids import find
from tiptap_actors._kernel.pulses import end_those_run_out, run_effect
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.ticks import clear_logs, tick_rows


def tick_actor(rows: Rows, actor: int, clock: int) -> None:
    """Run one tick of a clock for one actor, or for nobody if its id is stale."""
    row = find(rows, actor)
    rows.single_row[0] = row
    tick_listed(rows, 1 if row >= 0 else 0, rows.single_row, clock)


def tick_listed(rows: Rows, count: int, listed: Cells, clock: int) -> None:
    """Run one tick of a clock for the rows in a sorted list, which this overwrites.

    The list may repeat a row, and has NONE for each stale id.
    """
    clear_logs(rows)
    distinct = _keep_distinct_rows(listed, count)
    if clock == NONE:
        _tick_runs(rows, listed, distinct)
    run_effects_of_listed(rows, listed, distinct, clock)


def run_effects_of_listed(rows: Rows, listed: Cells, count: int, clock: int) -> None:
    """Run one tick of the effects on a clock, for a rising list of rows."""
    for word in range(rows.totals.effect_words):
        running = 0
        for position in range(count):
            running |= running_among(rows, listed[position], rows.totals.all_effects, word)
        while running:
            effect = word * WORD_BITS + lowest(running)
            if rows.tables.effects[effect].clock == clock:
                _run_effect_on_listed(rows, effect, listed, count)
            running = without_lowest(running)
    end_those_run_out(rows)


def _keep_distinct_rows(listed: Cells, count: int) -> int:
    """Move each row of a sorted list to its front, once, and return how many there are."""
    kept = 0
    previous = NONE
    for position in range(count):
        row = listed[position]
        listed[kept] = row
        kept += row != previous
        previous = row
    return kept


def _tick_runs(rows: Rows, listed: Cells, count: int) -> None:
    """Run all of a tick but its effects. Neighbouring rows go together, which is much quicker."""
    position = 0
    while position < count:
        start = listed[position]
        longest = min(count - position, PAGE_ROWS)
        length = 1
        while length < longest and listed[position + length] == start + length:
            length += 1
        tick_rows(rows, start, start + length)
        position += length


def _run_effect_on_listed(rows: Rows, effect: int, listed: Cells, count: int) -> None:
    for chunk in range((count + CHUNK - 1) // CHUNK):
        holders = 0
        for position in range(chunk * CHUNK, min(chunk * CHUNK + CHUNK, count)):
            rows.scratch[holders] = listed[position]
            holders += has_effect(rows, listed[position], effect)
        run_effect(rows, effect, holders)
