"""This module runs effects for one tick: first they all pulse, and then those out of time end.

Both passes go by effect, then by row, then from the oldest instance. So every effect is still
running for every pulse of its last tick, whatever the order of the effects.

A *pulse* is an effect's repeated action: a hit, a drain, a refill, or only a report to the game.
An instance remembers the source and the team that applied it. They decide a pulse's relation and
who gets the credit, whatever has become of the source. An effect that a pulse ends, such as by
killing its holder, does nothing more.

The first pass, `run_effect`, uses the report `rows.ended` as a list of *candidates*: pairs of a row
and an effect that may end in this tick. The second pass, `end_expired_effects`, ends those that are
out of time, and leaves only them in the report, with ids in place of rows. An effect with several
instances is reported when the last of them runs out.

A *clock* is a name that a game gives to some of its ticks, such as those at the start of a turn.
Each effect is on one clock, and only that clock's ticks run it. The clock NONE is the plain tick.
"""

from tiptap_actors._kernel.arithmetic import count_down, ends_now, lowest_bit, without_lowest_bit
from tiptap_actors._kernel.attackers import credit_attacker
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
from tiptap_actors._kernel.holders import end_effect, settle_lost_stacks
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
                    count = _list_holders(rows, effect, page)
                    run_effect(rows, effect, count)
    end_expired_effects(rows)


def run_effect(rows: Rows, effect: int, count: int) -> None:
    """Run the first pass for one effect, on the `count` rows that are listed in `rows.scratch`.

    Once every effect has run, `end_expired_effects` must follow.
    """
    if rows.tables.effects[effect].instances > 1:
        _run_instances(rows, effect, count)
    else:
        _count_down_effect(rows, effect, count)
        if rows.tables.effects[effect].pulse_slot >= 0:
            _run_pulses(rows, effect, count)


def _list_holders(rows: Rows, effect: int, page: int) -> int:
    """List a page's rows that have an effect in `rows.scratch`, and return how many there are."""
    # First list, without a branch, the groups that have any holder.
    group_count = 0
    first_group = page * PAGE_GROUPS
    for group in range(first_group, min(first_group + PAGE_GROUPS, rows.groups)):
        rows.long_scratch[group_count] = group
        group_count += rows.holders[effect * rows.groups + group] != 0

    count = 0
    for index in range(group_count):
        group = rows.long_scratch[index]
        holders = rows.holders[effect * rows.groups + group]
        # Most groups have one or two holders. Listing two without a branch leaves the loop below
        # with nothing to do, which the processor predicts well.
        for _ in range(2):
            rows.scratch[count] = group * GROUP_ROWS + lowest_bit(holders)
            count += holders != 0
            holders = without_lowest_bit(holders)
        while holders:
            rows.scratch[count] = group * GROUP_ROWS + lowest_bit(holders)
            count += 1
            holders = without_lowest_bit(holders)
    return count


def _count_down_effect(rows: Rows, effect: int, count: int) -> None:
    """Count down an effect of one instance, on the listed rows.

    An effect in its last tick stays at 1, so that it is still running, and becomes a candidate.
    """
    rows.ended.reserve(count * ENDED_FIELDS)
    candidates = rows.ended.values
    length = rows.ended.length
    first_cell = rows.cell(rows.tables.effects[effect].ticks_slot, 0)
    for index in range(count):
        row = rows.scratch[index]
        ticks_left = rows.effect_ticks[first_cell + row]
        is_last_tick = ends_now(ticks_left)
        stands_still = is_last_tick | (ticks_left == rows.limit)  # the limit means forever
        rows.effect_ticks[first_cell + row] = count_down(ticks_left) + stands_still

        # The entry is always written, and kept only in the last tick, which needs no branch.
        candidates[length + ENDED_ACTOR] = row
        candidates[length + ENDED_EFFECT] = effect
        length += is_last_tick * ENDED_FIELDS
    rows.ended.length = length


def _run_pulses(rows: Rows, effect: int, count: int) -> None:
    """Count down the pulse of an effect of one instance on the listed rows, and fire those due."""
    rule = address(rows.tables.effects[effect])
    # Narrow the list, without a branch, to the rows whose pulse is due.
    due_count = 0
    for index in range(count):
        row = rows.scratch[index]
        rows.scratch[due_count] = row
        due_count += _count_down_pulse(rows, row, rule, 0)

    rows.pulsed.reserve(due_count * PULSED_FIELDS)
    for index in range(due_count):
        _pulse(rows, rows.scratch[index], effect, 0)


def _run_instances(rows: Rows, effect: int, count: int) -> None:
    """Pulse an effect of several instances, on the listed rows.

    Every row becomes a candidate, because the second pass counts such an effect's time down.
    """
    rule = address(rows.tables.effects[effect])
    rows.ended.reserve(count * ENDED_FIELDS)
    rows.pulsed.reserve(count * rule.instances * PULSED_FIELDS)
    for index in range(count):
        row = rows.scratch[index]
        if rule.pulse_slot >= 0:
            # The instances are counted again after each, since a pulse may end the effect.
            instance = 0
            while instance < count_instances(rows, row, rule):
                if _count_down_pulse(rows, row, rule, instance):
                    _pulse(rows, row, effect, instance)
                instance += 1

        rows.ended.values[rows.ended.length + ENDED_ACTOR] = row
        rows.ended.values[rows.ended.length + ENDED_EFFECT] = effect
        rows.ended.length += ENDED_FIELDS


def _count_down_pulse(rows: Rows, row: int, rule: EffectRule, instance: int) -> bool:
    """Count down the wait for a pulse, and return whether it is due. If so, the wait restarts."""
    cell = rows.cell(rule.pulse_slot + instance, row)
    wait = rows.pulse_waits[cell]
    is_due = ends_now(wait)
    rows.pulse_waits[cell] = count_down(wait) + is_due * rule.pulse_every_ticks
    return is_due


def _pulse(rows: Rows, row: int, effect: int, instance: int) -> None:
    """Carry out one instance's pulse, and report it in `rows.pulsed` if it changed a level.

    A PULSE_REPORT changes nothing and is always reported, so that the game can act on it. The
    caller has reserved room for the report.
    """
    rule = address(rows.tables.effects[effect])
    source = instance_source(rows, row, rule, instance)
    target = id_at(rows, row)
    source_team = rows.pulse_teams[rows.cell(rule.pulse_slot + instance, row)]
    amount = min(instance_total(rows, row, rule, instance), rows.limit)

    if rule.pulse_action == PULSE_HIT:
        # The remembered source picks the plan and gets the credit. WORLD deals the hit, so that the
        # source's present life and effects do not count. A blocked plan needs no test here, because
        # `deal_damage` stops its hit.
        plan_number = find_plan(rows, source, source_team, target, row, rule.damage_type)
        outcome = resolve_hit(rows, plan_number, WORLD, source, row, amount)
    elif rule.pulse_action == PULSE_DRAIN:
        was_alive = is_alive_at(rows, row)
        loss = drain(rows, target, rule.pulse_resource, amount)
        if loss != 0 and was_alive and relation(rows, source, target, source_team) == ENEMY:
            credit_attacker(rows, row, source)
        killed = was_alive and not is_alive_at(rows, row)
        outcome = loss, 0, 0, killed
    elif rule.pulse_action == PULSE_REFILL:
        gain = refill(rows, target, rule.pulse_resource, amount, NONE)
        outcome = gain, 0, 0, 0
    else:
        outcome = amount, 0, 0, 0

    dealt, _absorbed, _overkill, _killed = outcome
    if dealt != 0 or rule.pulse_action == PULSE_REPORT:
        report = rows.pulsed.values
        length = rows.pulsed.length
        report[length + PULSED_EFFECT] = effect
        report[length + PULSED_OUTCOME] = pulse_word(rows, outcome)
        report[length + PULSED_SOURCE] = source
        report[length + PULSED_TARGET] = target
        rows.pulsed.length += PULSED_FIELDS


def end_expired_effects(rows: Rows) -> None:
    """Run the second pass: end the candidates that are out of time, and report only those."""
    report = rows.ended.values
    kept_length = 0
    for candidate in range(rows.ended.length // ENDED_FIELDS):
        start = candidate * ENDED_FIELDS
        row = report[start + ENDED_ACTOR]
        effect = report[start + ENDED_EFFECT]
        if not has_effect(rows, row, effect):  # a pulse has ended it meanwhile
            continue

        rule = address(rows.tables.effects[effect])
        if rule.instances == 1 and not rule.expires_by_stack:
            end_effect(rows, row, effect)
        elif not _count_down_instances(rows, row, effect):
            continue

        report[kept_length + ENDED_ACTOR] = id_at(rows, row)
        report[kept_length + ENDED_EFFECT] = effect
        kept_length += ENDED_FIELDS
    rows.ended.length = kept_length


def _count_down_instances(rows: Rows, row: int, effect: int) -> bool:
    """Count down each instance, and let those at their end expire. Return whether all are gone."""
    rule = address(rows.tables.effects[effect])
    any_expired = False
    # The youngest goes first, because dropping an instance renumbers the younger ones.
    for instance in range(count_instances(rows, row, rule) - 1, -1, -1):
        ticks_left = instance_ticks(rows, row, rule, instance)
        if ends_now(ticks_left):
            _expire(rows, row, rule, instance)
            any_expired = True
        elif ticks_left != rows.limit:
            rows.effect_ticks[rows.cell(rule.ticks_slot + instance, row)] = ticks_left - 1

    if not any_expired:
        return False
    return settle_lost_stacks(rows, row, effect)


def _expire(rows: Rows, row: int, rule: EffectRule, instance: int) -> None:
    """Drop an instance whose time has run out, or else one of its stacks if the rule says so."""
    if rule.expires_by_stack and instance_stacks(rows, row, rule, instance) > 1:
        take_stacks(rows, row, rule, instance, 1)
        rows.effect_ticks[rows.cell(rule.ticks_slot + instance, row)] = rule.ticks
    else:
        drop_instance(rows, row, rule, instance)
