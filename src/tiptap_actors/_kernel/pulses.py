"""In each tick, effects pulse and then those that have run out end, both by effect and row.

A pulse acts as the game's own call would. One that hits comes from the remembered source and team,
whatever has become of the source. An effect that a pulse ends does nothing more. Several instances
pulse from the oldest, and their effect is reported as ended when the last of them runs out.

Each effect is on one *clock*, and only that clock's ticks run it. The clock NONE is the plain tick.
"""

from tiptap_actors._kernel.arithmetic import counted_down, ends_now, lowest, without_lowest
from tiptap_actors._kernel.attackers import credit
from tiptap_actors._kernel.constants import (
    ENDED_ACTOR,
    ENDED_EFFECT,
    ENDED_FIELDS,
    ENEMY,
    GROUP_ROWS,
    NONE,
    PAGE_GROUPS,
    PULSE_DRAIN,
    PULSE_HIT,
    PULSE_REFILL,
    PULSE_REPORT,
    PULSED_EFFECT,
    PULSED_FIELDS,
    PULSED_OUTCOME,
    PULSED_SOURCE,
    PULSED_TARGET,
    WORLD,
)
from tiptap_actors._kernel.effect_sets import has_effect
from tiptap_actors._kernel.hits import find_plan, resolve_hit
from tiptap_actors._kernel.holders import after_losing_stacks, end_effect
from tiptap_actors._kernel.ids import id_at
from tiptap_actors._kernel.instances import (
    count_instances,
    drop_instance,
    instance_source,
    instance_stacks,
    instance_ticks,
    instance_total,
)
from tiptap_actors._kernel.levels import drain, refill
from tiptap_actors._kernel.outcomes import pulse_word
from tiptap_actors._kernel.records import EffectRule, address
from tiptap_actors._kernel.rows import Rows, is_alive_at
from tiptap_actors._kernel.stacks import take_stacks
from tiptap_actors._kernel.teams import relation


def run_effects(rows: Rows, clock: int) -> None:
    """Run one tick of the effects on a clock, for every actor."""
    for effect in range(rows.totals.effects):
        if rows.holder_counts[effect] != 0 and rows.tables.effects[effect].clock == clock:
            for page in range(rows.pages):
                if rows.page_counts[page] != 0:
                    run_effect(rows, effect, _list_holders(rows, effect, page))
    end_those_run_out(rows)


def run_effect(rows: Rows, effect: int, count: int) -> None:
    """Count an effect down and pulse it, on the first `count` rows in `scratch`.

    Once every effect has run, `end_those_run_out` must follow.
    """
    if rows.tables.effects[effect].instances > 1:
        _run_instances(rows, effect, count)
    else:
        _count_down_effect(rows, effect, count)
        if rows.tables.effects[effect].pulse_slot >= 0:
            _run_pulses(rows, effect, count)


def _list_holders(rows: Rows, effect: int, page: int) -> int:
    """Puts the page's rows that have the effect in `scratch`, and returns how many there are."""
    count = groups = 0
    first = page * PAGE_GROUPS
    for group in range(first, min(first + PAGE_GROUPS, rows.groups)):
        rows.long_scratch[groups] = group
        groups += rows.holders[effect * rows.groups + group] != 0
    for at in range(groups):
        group = rows.long_scratch[at]
        members = rows.holders[effect * rows.groups + group]
        for _ in range(2):  # most groups have no more, so these need no branch to mispredict
            rows.scratch[count] = group * GROUP_ROWS + lowest(members)
            count += members != 0
            members = without_lowest(members)
        while members:
            rows.scratch[count] = group * GROUP_ROWS + lowest(members)
            count += 1
            members = without_lowest(members)
    return count


def _count_down_effect(rows: Rows, effect: int, count: int) -> None:
    """Those in their last tick stay at 1 and go in the log, by row until they really end."""
    rows.ended.reserve(count * ENDED_FIELDS)
    log, length = rows.ended.values, rows.ended.length
    first = rows.cell(rows.tables.effects[effect].ticks_slot, 0)
    for at in range(count):
        row = rows.scratch[at]
        left = rows.effect_ticks[first + row]
        is_last = ends_now(left)
        rows.effect_ticks[first + row] = counted_down(left) + (is_last | (left == rows.limit))
        log[length + ENDED_ACTOR], log[length + ENDED_EFFECT] = row, effect
        length += is_last * ENDED_FIELDS
    rows.ended.length = length


def _run_pulses(rows: Rows, effect: int, count: int) -> None:
    rule = address(rows.tables.effects[effect])
    due = 0
    for at in range(count):
        row = rows.scratch[at]
        rows.scratch[due] = row
        due += _count_down_pulse(rows, row, rule, 0)
    rows.pulsed.reserve(due * PULSED_FIELDS)
    for at in range(due):
        _pulse(rows, rows.scratch[at], effect, 0)


def _run_instances(rows: Rows, effect: int, count: int) -> None:
    """Pulses an effect of several instances. Each row goes in the log, to be counted down later."""
    rule = address(rows.tables.effects[effect])
    rows.ended.reserve(count * ENDED_FIELDS)
    rows.pulsed.reserve(count * rule.instances * PULSED_FIELDS)
    for at in range(count):
        row, instance = rows.scratch[at], 0
        while rule.pulse_slot >= 0 and instance < count_instances(rows, row, rule):
            if _count_down_pulse(rows, row, rule, instance):
                _pulse(rows, row, effect, instance)
            instance += 1
        rows.ended.values[rows.ended.length + ENDED_ACTOR] = row
        rows.ended.values[rows.ended.length + ENDED_EFFECT] = effect
        rows.ended.length += ENDED_FIELDS


def _count_down_pulse(rows: Rows, row: int, rule: EffectRule, instance: int) -> bool:
    """Returns whether the pulse is due."""
    cell = rows.cell(rule.pulse_slot + instance, row)
    wait = rows.pulse_waits[cell]
    is_due = ends_now(wait)
    rows.pulse_waits[cell] = counted_down(wait) + is_due * rule.pulse_every_ticks
    return is_due


def _pulse(rows: Rows, row: int, effect: int, instance: int) -> None:
    rule = address(rows.tables.effects[effect])
    source, target = instance_source(rows, row, rule, instance), id_at(rows, row)
    source_team = rows.pulse_teams[rows.cell(rule.pulse_slot + instance, row)]
    amount = min(instance_total(rows, row, rule, instance), rows.limit)
    if rule.pulse_action == PULSE_HIT:
        plan = find_plan(rows, source, source_team, target, row, rule.damage_type)
        outcome = resolve_hit(rows, plan, WORLD, source, row, amount)
    elif rule.pulse_action == PULSE_DRAIN:
        was_alive = is_alive_at(rows, row)
        loss = drain(rows, target, rule.pulse_resource, amount)
        if loss != 0 and was_alive and relation(rows, source, target, source_team) == ENEMY:
            credit(rows, row, source)
        outcome = loss, 0, 0, was_alive and not is_alive_at(rows, row)
    elif rule.pulse_action == PULSE_REFILL:
        outcome = refill(rows, target, rule.pulse_resource, amount, NONE), 0, 0, 0
    else:
        outcome = amount, 0, 0, 0
    if outcome[0] != 0 or rule.pulse_action == PULSE_REPORT:
        log, length = rows.pulsed.values, rows.pulsed.length
        log[length + PULSED_EFFECT], log[length + PULSED_OUTCOME] = (
            effect,
            pulse_word(rows, outcome),
        )
        log[length + PULSED_SOURCE], log[length + PULSED_TARGET] = source, target
        rows.pulsed.length += PULSED_FIELDS


def end_those_run_out(rows: Rows) -> None:
    """Go through the log `ended`, and leave in it only the effects that really end."""
    log, length = rows.ended.values, 0
    for number in range(rows.ended.length // ENDED_FIELDS):
        entry = number * ENDED_FIELDS
        row, effect = log[entry + ENDED_ACTOR], log[entry + ENDED_EFFECT]
        if not has_effect(rows, row, effect):
            continue
        rule = address(rows.tables.effects[effect])
        if rule.instances == 1 and not rule.expires_by_stack:
            end_effect(rows, row, effect)
        elif not _count_down_instances(rows, row, effect):
            continue
        log[length + ENDED_ACTOR], log[length + ENDED_EFFECT] = id_at(rows, row), effect
        length += ENDED_FIELDS
    rows.ended.length = length


def _count_down_instances(rows: Rows, row: int, effect: int) -> bool:
    """Count down each instance, and let those at their end expire. Return whether all are gone."""
    rule = address(rows.tables.effects[effect])
    any_expired = False
    for instance in range(count_instances(rows, row, rule) - 1, -1, -1):
        left = instance_ticks(rows, row, rule, instance)
        if ends_now(left):
            _expire(rows, row, rule, instance)
            any_expired = True
        elif left != rows.limit:
            rows.effect_ticks[rows.cell(rule.ticks_slot + instance, row)] = left - 1
    return any_expired and after_losing_stacks(rows, row, effect)


def _expire(rows: Rows, row: int, rule: EffectRule, instance: int) -> None:
    """Drop an instance whose time has run out, or else one of its stacks if the rule says so."""
    if rule.expires_by_stack and instance_stacks(rows, row, rule, instance) > 1:
        take_stacks(rows, row, rule, instance, 1)
        rows.effect_ticks[rows.cell(rule.ticks_slot + instance, row)] = rule.ticks
    else:
        drop_instance(rows, row, rule, instance)
