"""This module applies effects to actors, and removes them. `pulses` runs them from tick to tick.

An *application* is one call of `apply`. It needs a living target that is not immune, and that has
no effect that cures this one. A hostile application must also get as far as a hit would, so that
protection and a dodge stop a poison as they stop a blow. Only `apply` makes these tests. An effect
that comes from a save or from `put` is copied into the row without them.

The application then *renews* a running instance, or else begins a new one. The rule's `again` says
how a renewal merges the times and amounts. The exception is a REFRESH of an effect that cannot
stack, by an application with a different amount. That is a *contest*, and only the winner stays,
whole. Merging would pair the amount of a short, strong application with the time of a long, weak
one.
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
    TEAM_NONE,
    WIDE_LIMIT,
)
from tiptap_actors._kernel.effect_sets import first_running, has_effect, is_in_set
from tiptap_actors._kernel.hits import find_plan, stop_reason
from tiptap_actors._kernel.holders import (
    end_effect,
    end_effects,
    index_effect,
    settle_lost_stacks,
    update_maximums_for_effect,
)
from tiptap_actors._kernel.ids import find_row, living_row, storable_id
from tiptap_actors._kernel.instances import (
    count_instances,
    drop_instance,
    instance_amount,
    instance_source,
    instance_stacks,
    instance_ticks,
    make_room_for_instance,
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
    source_team: int,
    stacks: int,
) -> bool:
    """Apply an effect to a target, and return whether it landed.

    Ticks or an amount of NONE is the rule's, and a `source_team` of NONE is the source's own team.
    """
    rule = address(rows.tables.effects[effect])
    row = living_row(rows, target)
    if row < 0 or _is_immune(rows, row, rule, effect):
        return False
    ticks = min(ticks, rows.limit) if ticks > 0 else rule.ticks
    amount = amount & rows.limit if amount >= 0 and rule.amount_slot >= 0 else rule.amount

    # Find the instance to renew, if there is one.
    begins = not has_effect(rows, row, effect)
    if begins:
        renewed = NONE
    elif rule.instances == 1:
        renewed = 0
    else:
        renewed = _instance_from_source(rows, row, rule, source)

    # Every refusal comes before the first change, so that a refused application cures nothing.
    is_contest = False
    if renewed >= 0:
        is_contest = _is_contested(rows, row, rule, renewed, amount)
        if rule.again == IGNORE:
            return False
        if is_contest and not _new_application_wins(rows, row, rule, renewed, ticks, amount):
            return False
    needs_team = rule.is_hostile != 0 or rule.pulse_slot >= 0
    source_team = acting_team(rows, source, source_team) if needs_team else TEAM_NONE
    if rule.is_hostile:
        plan_number = find_plan(rows, source, source_team, target, row, rule.damage_type)
        if stop_reason(rows, address(rows.tables.plans[plan_number]), False, source, row) != PASSES:
            return False

    # What the effect cures or replaces ends first, so that its bonuses are gone before this one's.
    if rule.ends != NO_EFFECTS:
        end_effects(rows, row, rule.ends)

    # The instance takes its time, amount, stacks, source and pulse.
    if renewed >= 0:
        instance = renewed
    elif begins:
        instance = 0
    else:
        instance = make_room_for_instance(rows, row, rule)
    stacks = min(stacks, rule.max_stacks)
    if renewed < 0 or is_contest:
        _set_instance(rows, row, rule, instance, ticks, amount, stacks)
    else:
        _add_to_instance(rows, row, rule, instance, ticks, amount, stacks)
    if rule.source_slot >= 0:
        rows.sources[rows.cell(rule.source_slot + instance, row)] = storable_id(rows, source)
    if rule.pulse_slot >= 0:
        cell = rows.cell(rule.pulse_slot + instance, row)
        rows.pulse_teams[cell] = source_team
        # An application never pulses by itself. A wait of N ends in the Nth tick from now.
        # A renewal leaves the wait as it is, except with RESTART. Otherwise a poison that was
        # renewed often would never pulse.
        if renewed < 0 or rule.again == RESTART:
            rows.pulse_waits[cell] = rule.pulse_every_ticks

    # The indexes, maximums and levels follow.
    if begins:
        index_effect(rows, row, effect, 1)
    if rule.changes_maximums:
        if begins or rule.max_per_stack or rule.amount_slot >= 0:  # or else the bonus is the same
            update_maximums_for_effect(rows, row, effect, BEGINS if begins else CHANGES)
        if rule.fill == FILL_UP and not begins:
            _fill_again(rows, row, effect, amount, stacks)
    return True


def _is_immune(rows: Rows, row: int, rule: EffectRule, effect: int) -> bool:
    """Return whether the row's kind is immune to an effect, or a running effect cures it."""
    immunities = rows.tables.kinds[rows.kind_at(row)].immune
    if immunities != NO_EFFECTS and is_in_set(rows, immunities, effect):
        return True
    return rule.refused_by != NO_EFFECTS and first_running(rows, row, rule.refused_by) >= 0


def _instance_from_source(rows: Rows, row: int, rule: EffectRule, source: int) -> int:
    """Return which of several instances this source would renew: its oldest one, or NONE."""
    if not rule.per_source:  # every application begins an instance of its own
        return NONE
    for instance in range(count_instances(rows, row, rule)):
        if instance_source(rows, row, rule, instance) == source:
            return instance
    return NONE


def _is_contested(rows: Rows, row: int, rule: EffectRule, instance: int, amount: int) -> bool:
    """Return whether renewing an instance with this amount is a contest, and not a merge."""
    can_be_contested = rule.again == REFRESH and rule.max_stacks == 1
    return can_be_contested and instance_amount(rows, row, rule, instance) != amount


def _new_application_wins(
    rows: Rows, row: int, rule: EffectRule, instance: int, ticks: int, amount: int
) -> bool:
    """Return whether a new application beats a running instance in a contest. It wins a tie."""
    old_ticks = instance_ticks(rows, row, rule, instance)
    old_amount = instance_amount(rows, row, rule, instance)
    if rule.winner == NEWER:
        return True
    if rule.winner == LARGER_AMOUNT or old_ticks == ticks:
        return amount >= old_amount

    # The rule is LARGER_TOTAL: the amount times the ticks, where forever beats any time.
    if max(old_ticks, ticks) == rows.limit:
        return ticks == rows.limit
    return amount * ticks >= old_amount * old_ticks


def _set_instance(
    rows: Rows, row: int, rule: EffectRule, instance: int, ticks: int, amount: int, stacks: int
) -> None:
    """Give an instance an application's time, amount and stacks, in place of any that it had."""
    rows.effect_ticks[rows.cell(rule.ticks_slot + instance, row)] = ticks
    if rule.stack_slot >= 0:
        rows.stacks[rows.cell(rule.stack_slot + instance, row)] = stacks
    if rule.amount_slot >= 0:
        rows.amounts[rows.cell(rule.amount_slot + instance, row)] = amount


def _add_to_instance(
    rows: Rows, row: int, rule: EffectRule, instance: int, ticks: int, amount: int, stacks: int
) -> None:
    """Merge an application's time, amount and stacks into a running instance."""
    old_ticks = instance_ticks(rows, row, rule, instance)
    is_forever = max(old_ticks, ticks) == rows.limit

    if rule.stack_slot >= 0:
        add_stacks(rows, row, rule, instance, stacks, amount)
    elif rule.amount_slot >= 0:
        old_amount = instance_amount(rows, row, rule, instance)
        if rule.again == EXTEND and not is_forever and amount != old_amount:
            amount = mean_towards(amount, ticks, old_amount, old_ticks)
        rows.amounts[rows.cell(rule.amount_slot + instance, row)] = amount

    # RESTART takes the new time as it is. A sum stops short of the limit, which means forever.
    if rule.again == REFRESH:
        ticks = max(old_ticks, ticks)
    elif rule.again == EXTEND:
        ticks = rows.limit if is_forever else min(old_ticks + ticks, rows.limit - 1)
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
    """Take away so many of one source's stacks of an effect, and return whether any were taken.

    A source of NONE means every source, and stacks of NONE means all of them.
    """
    if source < 0 and stacks < 0:
        return remove_whole(rows, actor, effect)
    row = _holder_row(rows, actor, effect)
    most_stacks = stacks if stacks >= 0 else WIDE_LIMIT
    return row >= 0 and _remove_some(rows, row, effect, source, most_stacks)


def remove_whole(rows: Rows, actor: int, effect: int) -> bool:
    """End an effect with all its instances, and return whether it was running."""
    row = _holder_row(rows, actor, effect)
    if row >= 0:
        end_effect(rows, row, effect)
    return row >= 0


def set_remaining(rows: Rows, actor: int, effect: int, ticks: int) -> bool:
    """Set each instance's time left, or with 0 end the effect. Return whether it was running."""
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
    """Return the actor's row, or NONE if the id is stale or the actor lacks the effect."""
    row = find_row(rows, actor)
    return row if row >= 0 and has_effect(rows, row, effect) else NONE


def _remove_some(rows: Rows, row: int, effect: int, source: int, most_stacks: int) -> bool:
    """Take up to so many stacks, from the oldest instance on, and return whether any were taken.

    Unless `source` is NONE, only its instances lose stacks.
    """
    rule = address(rows.tables.effects[effect])
    instance = 0
    left_to_take = most_stacks
    while left_to_take > 0 and instance < count_instances(rows, row, rule):
        stacks = instance_stacks(rows, row, rule, instance)
        if source >= 0 and instance_source(rows, row, rule, instance) != source:
            instance += 1
        elif stacks > left_to_take:
            take_stacks(rows, row, rule, instance, left_to_take)
            left_to_take = 0
        else:
            drop_instance(rows, row, rule, instance)  # the next instance moves up to this number
            left_to_take -= stacks

    settle_lost_stacks(rows, row, effect)
    return left_to_take != most_stacks
