"""This module runs the ticks that a character missed, on a roster of one row.

The result is that of running every tick, but a month away must not take a month of ticks. So it
looks for a *period*: a number of ticks after which pulses, regen and decay are in step again. If
two periods running change nothing but timers, each by the whole period, then so will the next
ones, until a timer nears its end. Those are skipped.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _kernel
from tiptap_actors.roster.checks import effect_named
from tiptap_actors.roster.columns import Columns
from tiptap_actors.roster.tables import Rulebook

_LONGEST_RUN = 1 << 20  # ticks between two looks, and between two chances to interrupt


def run(alone: Columns, book: Rulebook, ticks: int) -> None:
    block = np.frombuffer(alone.memory, np.uint8)
    rows = _kernel.Rows(book.tables, block, alone.placement.spans)
    columns = [column for column in alone.placement.saved if column.length is None]
    cells = [alone[column.name][:, 0] for column in columns]
    is_timer = np.repeat([column.counts_ticks for column in columns], list(map(len, cells)))

    def after(count: int) -> NDArray[Any]:
        for start in range(0, count, _LONGEST_RUN):
            _kernel.run_ticks(rows, min(count - start, _LONGEST_RUN))
        return np.concatenate(cells, dtype=np.int64)

    pause = 1
    while left := ticks - alone["elapsed"].item():
        period = _period(alone, book)
        if left <= 2 * period or period > _LONGEST_RUN:
            after(min(left, pause))
        else:
            first, second, third = after(0), after(period), after(period)
            fall = second - third
            is_falling = fall != 0
            if (
                np.array_equal(first - second, fall)
                and (fall == period * is_timer)[is_falling].all()
            ):
                periods = min([left // period - 2, *((third[is_falling] - 1) // period).tolist()])
                _skip(alone, cells, third - fall * max(periods, 0), period * max(periods, 0))
                pause = 1
            else:
                after(min(left - 2 * period, pause))
        pause = min(2 * pause, _LONGEST_RUN)


def _skip(alone: Columns, cells: list[NDArray[Any]], values: NDArray[Any], ticks: int) -> None:
    start = 0
    for column in cells:
        column[:] = values[start : start + len(column)]
        start += len(column)
    alone["elapsed"] += ticks


def _period(alone: Columns, book: Rulebook) -> int:
    """A multiple of every rhythm that could move a level now."""
    model, rhythms = book.model, [1]
    for slot, number in alone.placement.slot_numbers["pulse_waits"].items():
        if alone["pulse_waits"][number, 0] and (pulse := effect_named(model, slot).pulse):
            rhythms.append(pulse.every_ticks)
    has_pulses, maximums = len(rhythms) > 1, alone.placement.slot_numbers["maximums"]
    for number, rule in enumerate(model.kinds[alone.kind_numbers()[0]].resources):
        level, place = alone["levels"][number, 0], maximums.get(model.resource_names[number])
        maximum = rule.max if place is None else alone["maximums"][place, 0]
        for drift, has_room in ((rule.regen, level < maximum), (rule.decay, level > maximum)):
            if drift and alone.alive()[0] and (has_room or has_pulses):
                rhythms.append(drift.every_ticks)
    return math.lcm(*rhythms)
