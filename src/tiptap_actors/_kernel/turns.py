"""This module ticks only some actors, as a turn-based game does when one has taken its turn.

It runs the steps of `ticks` and `pulses` on a list of rows, and never looks at any other row, so
the size of the roster does not matter. The list is in rising order, so the reports come in the same
order as a whole tick's. A clock of NONE is the plain tick.

`rows.elapsed` stays as it is. So the caller must refuse a plain tick under rules whose regen or
decay keeps time by it, which are those with `has_steps_by_elapsed`.
"""

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.arithmetic import lowest_bit, without_lowest_bit
from tiptap_actors._kernel.constants import CHUNK, NONE, PAGE_ROWS, WORD_BITS
from tiptap_actors._kernel.effect_sets import has_effect, running_among
from tiptap_actors._kernel.ids import find_row
from tiptap_actors._kernel.pulses import end_expired_effects, run_effect
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.ticks import clear_reports, tick_rows


def tick_actor(rows: Rows, actor: int, clock: int) -> None:
    """Run one tick of a clock for one actor, or for nobody if its id is stale."""
    row = find_row(rows, actor)
    rows.single_row[0] = row
    count = 1 if row >= 0 else 0
    tick_listed(rows, count, rows.single_row, clock)


def tick_listed(rows: Rows, count: int, listed: Cells, clock: int) -> None:
    """Run one tick of a clock for the rows in a sorted list, which this overwrites.

    The list may repeat a row, and has NONE for each stale id.
    """
    clear_reports(rows)
    distinct_count = _keep_distinct_rows(listed, count)
    if clock == NONE:
        _tick_neighbouring_rows(rows, listed, distinct_count)
    run_effects_of_listed(rows, listed, distinct_count, clock)


def run_effects_of_listed(rows: Rows, listed: Cells, count: int, clock: int) -> None:
    """Run one tick of the effects on a clock, for a rising list of rows."""
    for word in range(rows.totals.effect_words):
        # Gather the effects that any listed row has, so as to visit no others.
        running = 0
        for position in range(count):
            running |= running_among(rows, listed[position], rows.totals.all_effects, word)

        while running:
            effect = word * WORD_BITS + lowest_bit(running)
            if rows.tables.effects[effect].clock == clock:
                _run_effect_on_listed(rows, effect, listed, count)
            running = without_lowest_bit(running)
    end_expired_effects(rows)


def _keep_distinct_rows(listed: Cells, count: int) -> int:
    """Drop repeats and NONE from a sorted list, in place, and return how many rows are left."""
    kept = 0
    previous = NONE  # any NONE sorts first, and so counts as a repeat
    for position in range(count):
        row = listed[position]
        listed[kept] = row
        kept += row != previous
        previous = row
    return kept


def _tick_neighbouring_rows(rows: Rows, listed: Cells, count: int) -> None:
    """Run all of a tick but its effects, for a rising list of rows.

    Rows that follow each other go to `tick_rows` as one range, which is much quicker.
    """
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
    """Call `run_effect` for the listed rows that have an effect, in chunks that fit `scratch`."""
    for chunk in range((count + CHUNK - 1) // CHUNK):
        holder_count = 0
        for position in range(chunk * CHUNK, min(chunk * CHUNK + CHUNK, count)):
            rows.scratch[holder_count] = listed[position]
            holder_count += has_effect(rows, listed[position], effect)
        run_effect(rows, effect, holder_count)
