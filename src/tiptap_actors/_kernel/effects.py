"""This module applies and removes effects.

An application needs a living target that is not immune and has nothing that cures the effect. A
hostile one must also get as far as a hit would. It then renews the instance that it finds, or else
begins one. In order: what it cures or replaces ends, the instance takes its time, amount, stacks
and source, and maximums and levels follow.
"""

from tiptap_actors._kernel.arithmetic import mean_towards
from tiptap_actors._kernel.constants import (
    BEGINS,
    CHANGES,
    EXTEND,
    FILL_UP,
    IGNORE,
    LARGER_AMOUNT,
    NEWER,
    NO_EFFECTS,
    NONE,
    PASSES,
    REFRESH,
    RESTART,
    WIDE_LIMIT,
)
from tiptap_actors._kernel.effect_sets import first_running, has_effect, is_in_set
from tiptap_actors._kernel.hits import find_plan, stop_reason
from tiptap_actors._kernel.holders import (
    after_losing_stacks,
    end_effect,
    end_effects,
    index_effect,
    move_maximums,
)
from tiptap_actors._kernel.ids import find, living_row, storable_id
from tiptap_actors._kernel.instances import (
    count_instances,
    drop_instance,
    free_instance,
    instance_amount,
    instance_source,
    instance_stacks,
    instance_ticks,
)
from tiptap_actors._kernel.levels import raise_level
from tiptap_actors._kernel.maximums import bonus_of, bonus_of_stacks
from tiptap_actors._kernel.records import EffectRule, address
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.stacks import add_stacks, take_stacks
from tiptap_actors._kernel.teams import acting_team


def apply(
    rows: Rows,
    source: int,
    target: int,
    effect: int,
    ticks: int,
    amount: int,
    team: int,
    stacks: int,
) -> bool:
    """Ticks, amount or team of NONE is the rule's, or the source's own."""
    rule = address(rows.tables.effects[effect])
    row = living_row(rows, target)
    if row < 0 or _is_immune(rows, row, rule, effect):
        return False
    ticks = min(ticks, rows.limit) if ticks > 0 else rule.ticks
    amount = amount & rows.limit if amount >= 0 and rule.amount_slot >= 0 else rule.amount
    begins = not has_effect(rows, row, effect)
    found = NONE if begins else 0 if rule.instances == 1 else _instance_of(rows, row, rule, source)
    contested = False
    if found >= 0:
        contested = _is_contested(rows, row, rule, found, amount)
        if rule.again == IGNORE or (contested and not _wins(rows, row, rule, found, ticks, amount)):
            return False
    source_team = acting_team(rows, source, team) if rule.is_hostile or rule.pulse_slot >= 0 else 0
    if rule.is_hostile:
        number = find_plan(rows, source, source_team, target, row, rule.damage_type)
        if stop_reason(rows, address(rows.tables.plans[number]), False, source, row) != PASSES:
            return False

    if rule.ends != NO_EFFECTS:
        end_effects(rows, row, rule.ends)
    instance = found if found >= 0 else 0 if begins else free_instance(rows, row, rule)
    stacks = min(stacks, rule.max_stacks)
    if found < 0 or contested:
        _set_instance(rows, row, rule, instance, ticks, amount, stacks)
    else:
        _add_to_instance(rows, row, rule, instance, ticks, amount, stacks)
    if rule.source_slot >= 0:
        rows.sources[rows.cell(rule.source_slot + instance, row)] = storable_id(rows, source)
    if rule.pulse_slot >= 0:
        cell = rows.cell(rule.pulse_slot + instance, row)
        rows.pulse_teams[cell] = source_team
        if found < 0 or rule.again == RESTART:
            rows.pulse_waits[cell] = rule.pulse_every_ticks
    if begins:
        index_effect(rows, row, effect, 1)
    if rule.changes_maximums:
        if begins or rule.max_per_stack or rule.amount_slot >= 0:
            move_maximums(rows, row, effect, BEGINS if begins else CHANGES)
        if rule.fill == FILL_UP and not begins:
            _fill_again(rows, row, effect, amount, stacks)
    return True


def _is_immune(rows: Rows, row: int, rule: EffectRule, effect: int) -> bool:
    """By its kind, or by a running effect that cures this one."""
    immune = rows.tables.kinds[rows.kind_at(row)].immune
    if immune != NO_EFFECTS and is_in_set(rows, immune, effect):
        return True
    return rule.refused_by != NO_EFFECTS and first_running(rows, row, rule.refused_by) >= 0


def _instance_of(rows: Rows, row: int, rule: EffectRule, source: int) -> int:
    """Which of several instances an application from this source renews, or NONE."""
    for instance in range(count_instances(rows, row, rule) if rule.per_source else 0):
        if instance_source(rows, row, rule, instance) == source:
            return instance
    return NONE


def _is_contested(rows: Rows, row: int, rule: EffectRule, instance: int, amount: int) -> bool:
    """Whether only one application can stay. A mix would pair one's amount with another's time."""
    is_single = rule.again == REFRESH and rule.max_stacks == 1
    return is_single and instance_amount(rows, row, rule, instance) != amount


def _wins(rows: Rows, row: int, rule: EffectRule, instance: int, ticks: int, amount: int) -> bool:
    left, old = (
        instance_ticks(rows, row, rule, instance),
        instance_amount(rows, row, rule, instance),
    )
    if rule.winner == NEWER:
        return True
    if rule.winner == LARGER_AMOUNT or left == ticks:
        return amount >= old
    if max(left, ticks) == rows.limit:
        return ticks == rows.limit
    return amount * ticks >= old * left


def _set_instance(
    rows: Rows, row: int, rule: EffectRule, instance: int, ticks: int, amount: int, stacks: int
) -> None:
    rows.effect_ticks[rows.cell(rule.ticks_slot + instance, row)] = ticks
    if rule.stack_slot >= 0:
        rows.stacks[rows.cell(rule.stack_slot + instance, row)] = stacks
    if rule.amount_slot >= 0:
        rows.amounts[rows.cell(rule.amount_slot + instance, row)] = amount


def _add_to_instance(
    rows: Rows, row: int, rule: EffectRule, instance: int, ticks: int, amount: int, stacks: int
) -> None:
    """Merges an application's time, amount and stacks into a running instance."""
    left = instance_ticks(rows, row, rule, instance)
    is_forever = max(left, ticks) == rows.limit
    if rule.stack_slot >= 0:
        add_stacks(rows, row, rule, instance, stacks, amount)
    elif rule.amount_slot >= 0:
        old = instance_amount(rows, row, rule, instance)
        if rule.again == EXTEND and not is_forever and amount != old:
            amount = mean_towards(amount, ticks, old, left)
        rows.amounts[rows.cell(rule.amount_slot + instance, row)] = amount
    if rule.again == REFRESH:
        ticks = max(left, ticks)
    elif rule.again == EXTEND:
        ticks = rows.limit if is_forever else min(left + ticks, rows.limit - 1)
    rows.effect_ticks[rows.cell(rule.ticks_slot + instance, row)] = ticks


def _fill_again(rows: Rows, row: int, effect: int, amount: int, stacks: int) -> None:
    """Refill each level by what a further application of a running effect adds to its maximum."""
    rule = address(rows.tables.effects[effect])
    for resource in range(rows.totals.resources):
        if rule.max_per_stack:
            bonus = bonus_of_stacks(rows, row, effect, resource, stacks, amount * stacks)
        else:
            bonus = bonus_of(rows, row, effect, resource)
        if bonus > 0:
            bonus = min(bonus, rows.limit)
            raise_level(rows, row, resource, rows.tables.resources[resource], bonus, NONE)


def remove(rows: Rows, actor: int, effect: int, source: int, stacks: int) -> bool:
    """A source or stacks of NONE means all of them. Returns whether anything was removed."""
    if source < 0 and stacks < 0:
        return remove_whole(rows, actor, effect)
    row = _holder_row(rows, actor, effect)
    most = stacks if stacks >= 0 else WIDE_LIMIT
    return row >= 0 and _remove_some(rows, row, effect, source, most)


def remove_whole(rows: Rows, actor: int, effect: int) -> bool:
    row = _holder_row(rows, actor, effect)
    if row >= 0:
        end_effect(rows, row, effect)
    return row >= 0


def set_remaining(rows: Rows, actor: int, effect: int, ticks: int) -> bool:
    """Set the time left of each instance, or with 0 end the effect. Return whether it ran."""
    if ticks == 0:
        return remove_whole(rows, actor, effect)
    row = _holder_row(rows, actor, effect)
    if row < 0:
        return False
    rule = address(rows.tables.effects[effect])
    for instance in range(count_instances(rows, row, rule)):
        rows.effect_ticks[rows.cell(rule.ticks_slot + instance, row)] = ticks
    return True


def _holder_row(rows: Rows, actor: int, effect: int) -> int:
    row = find(rows, actor)
    return row if row >= 0 and has_effect(rows, row, effect) else NONE


def _remove_some(rows: Rows, row: int, effect: int, source: int, stacks: int) -> bool:
    rule = address(rows.tables.effects[effect])
    instance, wanted = 0, stacks
    while wanted > 0 and instance < count_instances(rows, row, rule):
        has = instance_stacks(rows, row, rule, instance)
        if source >= 0 and instance_source(rows, row, rule, instance) != source:
            instance += 1
        elif has > wanted:
            take_stacks(rows, row, rule, instance, wanted)
            wanted = 0
        else:
            drop_instance(rows, row, rule, instance)
            wanted -= has
    after_losing_stacks(rows, row, effect)
    return wanted != stacks
