"""This module works out what one hit does, under the rules of the target's kind.

1. Nothing happens if the amount is 0, the target is stale, down or protected, or the source must
   be alive and is not.
2. Nothing happens if the relation, the target's kind or an effect of either actor blocks it.
3. The damage is the exact product of the amount and every multiplier, rounded once.
4. Layers take their shares, flat armour comes off, and life loses the rest, down to the floor.

`find_plan` reads only what no hit can change, so a batch may find every plan before any hit lands.
"""

from tiptap_actors._kernel.arithmetic import (
    bit,
    emptied,
    excess,
    lowest,
    quotient,
    scaled,
    without_lowest,
)
from tiptap_actors._kernel.attackers import credit
from tiptap_actors._kernel.constants import (
    BY_EFFECT,
    BY_SOURCE,
    DOWN,
    FIRST_OPEN_PLAN,
    FIXED_POINT_LIMIT,
    NO_EFFECTS,
    NONE,
    NOTED_DAMAGE,
    NOTED_FLAT,
    NOTED_LAYERS,
    PACKED_MASK,
    PASSES,
    PROTECTED,
    RELATIONS,
    WORLD,
)
from tiptap_actors._kernel.deaths import end_effects_at_death
from tiptap_actors._kernel.effect_sets import first_running, running_among
from tiptap_actors._kernel.factors import list_hit_factors
from tiptap_actors._kernel.holders import end_effects
from tiptap_actors._kernel.ids import find, living_row, row_named, tag_matches
from tiptap_actors._kernel.maximums import drop_spent_carries
from tiptap_actors._kernel.outcomes import high_word, low_word
from tiptap_actors._kernel.products import product
from tiptap_actors._kernel.records import Outcome, Plan, address
from tiptap_actors._kernel.rows import Rows, is_alive_at
from tiptap_actors._kernel.stats import stat_at
from tiptap_actors._kernel.teams import acting_team, relation_between, team_at


def hit(
    rows: Rows, source: int, target: int, amount: int, damage_type: int, team: int
) -> tuple[int, int]:
    """The outcome's low and high words. A team of NONE is the source's own."""
    row = row_named(rows, target)
    if not is_alive_at(rows, row):  # hard to predict, so it is best found out early
        return 0, 0
    plan = find_plan(rows, source, acting_team(rows, source, team), target, row, damage_type)
    if plan < FIRST_OPEN_PLAN:
        return 0, 0
    outcome = resolve_hit(rows, plan, source, source, row, amount)
    return low_word(rows, outcome), high_word(outcome) if rows.limit > PACKED_MASK else 0


def find_plan(
    rows: Rows, source: int, source_team: int, target: int, row: int, damage_type: int
) -> int:
    """The number of the hit's plan. `row` is the one that the target names."""
    relation = relation_between(rows, source, source_team, target, team_at(rows, row))
    rules = damage_type * rows.totals.kinds + rows.kind_at(row)
    number = rows.tables.plan_numbers[rules * RELATIONS + relation]
    return number & -tag_matches(rows.tags[row], target)  # BLOCKED, if the id is stale


def resolve_hit(
    rows: Rows, number: int, source: int, credited: int, row: int, amount: int
) -> Outcome:
    """A hit by plan `number`. A pulse comes from WORLD, but credits its source."""
    plan = address(rows.tables.plans[number])
    return resolve_by_plan(rows, plan, plan.is_plain != 0, source, credited, row, amount)


def is_plain_between(rows: Rows, plan: Plan, source: int, row: int) -> bool:
    """Whether a hit has nothing but plain rules to follow, given the two actors' effects.

    Sets of effects must take one word. A stale source may give a false negative.
    """
    source_row = row_named(rows, source) if plan.dealt != NO_EFFECTS else row
    dealt = running_among(rows, source_row, plan.dealt, 0)
    taken = running_among(rows, row, plan.taken, 0)
    return (dealt | taken == 0) & (plan.is_plain_but_for_effects != 0)


def resolve_by_plan(
    rows: Rows, plan: Plan, plain: bool, source: int, credited: int, row: int, amount: int
) -> Outcome:
    # The compiler makes a copy for each literal, and drops from this one all that it rules out.
    if not plain:
        return _resolve_full_hit(rows, plan, source, credited, row, amount)
    outcome = deal_damage(rows, plan, True, False, source, credited, row, amount)
    if rows.totals.effects and outcome[3]:
        end_effects_at_death(rows, row)
    return outcome


def _resolve_full_hit(
    rows: Rows, plan: Plan, source: int, credited: int, row: int, amount: int
) -> Outcome:
    had = _resources_left(rows, row) if plan.ends_effects else 0
    outcome = deal_damage(rows, plan, False, False, source, credited, row, amount)
    used_up = had & ~_resources_left(rows, row) if had else 0
    if outcome[3]:
        end_effects_at_death(rows, row)
    while used_up:
        end_effects(rows, row, rows.tables.resources[lowest(used_up)].ends)
        used_up = without_lowest(used_up)
    return outcome


def _resources_left(rows: Rows, row: int) -> int:
    """A bit for each resource that is above 0."""
    left = 0
    for resource in range(rows.totals.resources):
        if rows.levels[rows.cell(resource, row)] != 0:
            left |= bit(resource)
    return left


def deal_damage(
    rows: Rows,
    plan: Plan,
    plain: bool,
    dry: bool,
    source: int,
    credited: int,
    row: int,
    amount: int,
) -> Outcome:
    """All of a hit but the end of effects. A dry run changes nothing, and takes notes instead."""
    life, timer = rows.levels[row], rows.timers[row]
    if amount == 0 or stop_reason(rows, plan, plain, source, row) != PASSES:
        return 0, 0, 0, 0

    factors = 0 if plain else list_hit_factors(rows, plan, source, row)
    damage = _multiplied(rows, plan, amount, factors) if factors or plan.is_scaled else amount
    damage = rest = min(damage, rows.limit)

    if plan.layer_resource >= 0:
        share = _share(rows, plan.layers_start, plan.layer_multiplier, plan.layer_bias, rest)
        rest -= _absorb(rows, dry, row, plan.layer_resource, share, plan.layer_leak, rest)
    if not plain:
        for at in range(plan.layers_start + 1, plan.layers_stop):
            layer = address(rows.tables.layers[at])
            share = _share(rows, at, layer.multiplier, layer.bias, rest)
            rest -= _absorb(rows, dry, row, layer.resource, share, layer.leak, rest)
    absorbed, flat = damage - rest, plan.flat
    if not plain and plan.flat_stat >= 0:
        flat = max(stat_at(rows, row, plan.flat_stat), 0)
    rest = max(rest - flat, 0 if plain else min(rest, plan.flat_leak))

    lost = min(rest, life if plain else excess(life, plan.floor))
    dealt, killed = absorbed + lost, emptied(life, lost)
    if dry:
        rows.scratch[NOTED_DAMAGE], rows.scratch[NOTED_FLAT] = damage, damage - absorbed - rest
        return dealt, absorbed, rest - lost, killed
    rows.levels[row] = life - lost
    rows.timers[row] = timer + (plan.respawn_ticks - timer) * killed
    if dealt != 0 and plan.pause_slot >= 0:
        rows.delays[rows.cell(plan.pause_slot, row)] = plan.pause_ticks
    if dealt != 0 and not plain:
        _after_loss(rows, plan, credited, row)
    return dealt, absorbed, rest - lost, killed


def _multiplied(rows: Rows, plan: Plan, amount: int, factors: int) -> int:
    if factors:
        damage = product(rows, amount * plan.numerator, plan.denominator, factors, plan.rounds_up)
    elif amount <= FIXED_POINT_LIMIT:
        damage = scaled(amount, plan.multiplier, plan.bias)
    else:
        damage = quotient(amount * plan.numerator, plan.denominator, plan.rounds_up)
    return max(damage, plan.least)


def _share(rows: Rows, layer: int, multiplier: int, bias: int, damage: int) -> int:
    if rows.limit <= FIXED_POINT_LIMIT or damage <= FIXED_POINT_LIMIT:
        return scaled(damage, multiplier, bias)
    rule = address(rows.tables.layers[layer])
    return quotient(damage * rule.numerator, rule.denominator, rule.rounds_up)


def _absorb(
    rows: Rows, dry: bool, row: int, resource: int, share: int, leak: int, damage: int
) -> int:
    """What a layer takes of the damage that reaches it."""
    cell = rows.cell(resource, row)
    if leak:
        share = min(share, damage - leak if damage > leak else damage)
    absorbed = min(share, rows.levels[cell])
    if dry:
        rows.scratch[NOTED_LAYERS + resource] = absorbed
    else:
        rows.levels[cell] -= absorbed
    return absorbed


def has_no_timer(rows: Rows, row: int) -> bool:
    """Whether neither protection nor a countdown is running."""
    return rows.timers[row] == 0


def stop_reason(rows: Rows, plan: Plan, plain: bool, source: int, row: int) -> int:
    """Which part of steps 1 and 2 stops a hit on a spawned actor, or PASSES."""
    if not is_alive_at(rows, row):  # so that an actor cannot be killed twice
        return DOWN
    if not has_no_timer(rows, row) and (plain or not plan.ignores_protection):
        return PROTECTED
    if plain:
        return PASSES
    if plan.needs_living_source and source != WORLD and living_row(rows, source) < 0:
        return BY_SOURCE
    if plan.stopped_by != PASSES:
        return plan.stopped_by
    source_row = find(rows, source) if plan.blocking_dealt != NO_EFFECTS else NONE
    if source_row >= 0 and first_running(rows, source_row, plan.blocking_dealt) >= 0:
        return BY_EFFECT
    return BY_EFFECT if first_running(rows, row, plan.blocking_taken) >= 0 else PASSES


def _after_loss(rows: Rows, plan: Plan, credited: int, row: int) -> None:
    for at in range(plan.more_pauses_start, plan.more_pauses_stop):
        pause = rows.tables.pauses[at]
        rows.delays[rows.cell(pause.slot, row)] = pause.ticks
    if plan.credits_source:
        credit(rows, row, credited)
    for resource in range(rows.totals.resources if rows.totals.carries else 0):
        drop_spent_carries(rows, row, resource)
