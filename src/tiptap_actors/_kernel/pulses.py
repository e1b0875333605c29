"""In each tick, effects pulse and then those that have run out end, both by effect and row.

A pulse acts as the game's own call would. One that hits comes from the remembered source and team,
whatever has become of the source. An effect that a pulse ends, by killing, does nothing more.
"""

from tiptap_actors._kernel.arithmetic import bit, counted_down, ends_now, lowest, without_lowest
from tiptap_actors._kernel.attackers import credit
from tiptap_actors._kernel.bits import (
    BLOCKED,
    DEALT_SHIFT,
    ENDED_ACTOR,
    ENDED_EFFECT,
    ENDED_FIELDS,
    ENEMY,
    FOREVER,
    GROUP_ROWS,
    MAX_LEVEL,
    NONE,
    PAGE_GROUPS,
    PULSE_DRAIN,
    PULSE_HIT,
    PULSED_EFFECT,
    PULSED_FIELDS,
    PULSED_OUTCOME,
    PULSED_SOURCE,
    PULSED_TARGET,
    WORLD,
)
from tiptap_actors._kernel.effects import stacks_at
from tiptap_actors._kernel.hits import amount_in, find_plan, outcome_of, resolve_hit
from tiptap_actors._kernel.holders import end_effect
from tiptap_actors._kernel.ids import id_at
from tiptap_actors._kernel.levels import drain, refill
from tiptap_actors._kernel.records import address
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.teams import relation


def run_effects(rows: Rows) -> None:
    for effect in range(rows.totals.effects):
        for page in range(rows.pages if rows.holder_counts[effect] else 0):
            if rows.page_counts[page] != 0:
                count = _list_holders(rows, effect, page)
                _count_down_effect(rows, effect, count)
                if rows.tables.effects[effect].pulse_slot >= 0:
                    _run_pulses(rows, effect, count)
    _end_those_run_out(rows)


def _list_holders(rows: Rows, effect: int, page: int) -> int:
    """Puts the page's rows that have the effect in `scratch`, and returns how many there are."""
    count = 0
    first = page * PAGE_GROUPS
    for group in range(first, min(first + PAGE_GROUPS, rows.groups)):
        members = rows.holders[effect * rows.groups + group]
        while members:
            rows.scratch[count] = group * GROUP_ROWS + lowest(members)
            count += 1
            members = without_lowest(members)
    return count


def _count_down_effect(rows: Rows, effect: int, count: int) -> None:
    """Those in their last tick stay at 1 and go in the log, by row until they really end."""
    rows.ended.reserve(count * ENDED_FIELDS)
    log, length = rows.ended.values, rows.ended.length
    for at in range(count):
        row = rows.scratch[at]
        left = rows.effect_ticks[rows.cell(effect, row)]
        is_last = ends_now(left)
        rows.effect_ticks[rows.cell(effect, row)] = counted_down(left) + (
            is_last | (left == FOREVER)
        )
        log[length + ENDED_ACTOR], log[length + ENDED_EFFECT] = row, effect
        length += is_last * ENDED_FIELDS
    rows.ended.length = length


def _run_pulses(rows: Rows, effect: int, count: int) -> None:
    rule = address(rows.tables.effects[effect])
    due = 0
    for at in range(count):
        row = rows.scratch[at]
        wait = rows.pulse_waits[rows.cell(rule.pulse_slot, row)]
        is_due = ends_now(wait)
        rows.pulse_waits[rows.cell(rule.pulse_slot, row)] = (
            counted_down(wait) + is_due * rule.pulse_every_ticks
        )
        rows.scratch[due] = row
        due += is_due
    rows.pulsed.reserve(due * PULSED_FIELDS)
    for at in range(due):
        _pulse(rows, rows.scratch[at], effect)


def _pulse(rows: Rows, row: int, effect: int) -> None:
    rule = address(rows.tables.effects[effect])
    cell = rows.cell(rule.pulse_slot, row)
    source, source_team, target = rows.pulse_sources[cell], rows.pulse_teams[cell], id_at(rows, row)
    amount = min(rows.pulse_amounts[cell] * stacks_at(rows, row, effect), MAX_LEVEL)
    if rule.pulse_action == PULSE_HIT:
        plan = find_plan(rows, source, source_team, target, row, rule.damage_type)
        outcome = resolve_hit(rows, plan, WORLD, source, row, amount) if plan != BLOCKED else 0
    elif rule.pulse_action == PULSE_DRAIN:
        was_alive = rows.is_alive_at(row)
        loss = drain(rows, target, rule.pulse_resource, amount)
        if loss != 0 and was_alive and relation(rows, source, target, source_team) == ENEMY:
            credit(rows, row, source)
        outcome = outcome_of(loss, 0, 0, was_alive and not rows.is_alive_at(row))
    else:
        outcome = outcome_of(refill(rows, target, rule.pulse_resource, amount, NONE), 0, 0, False)
    if amount_in(outcome, DEALT_SHIFT) != 0:
        log, length = rows.pulsed.values, rows.pulsed.length
        log[length + PULSED_EFFECT], log[length + PULSED_OUTCOME] = effect, outcome
        log[length + PULSED_SOURCE], log[length + PULSED_TARGET] = source, target
        rows.pulsed.length += PULSED_FIELDS


def _end_those_run_out(rows: Rows) -> None:
    log, length = rows.ended.values, 0
    for number in range(rows.ended.length // ENDED_FIELDS):
        entry = number * ENDED_FIELDS
        row, effect = log[entry + ENDED_ACTOR], log[entry + ENDED_EFFECT]
        if rows.effects[row] & bit(effect):
            end_effect(rows, row, effect)
            log[length + ENDED_ACTOR], log[length + ENDED_EFFECT] = id_at(rows, row), effect
            length += ENDED_FIELDS
    rows.ended.length = length
