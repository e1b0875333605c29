"""This module works out what one hit does, under the rules of the target's kind.

1. Nothing happens if the amount is 0, the target is stale, down or protected, or the source must
   be alive and is not.
2. Nothing happens if the relation, an effect of the source's or one of the target's blocks it.
3. The damage is the exact product of the amount and every multiplier, rounded once.
4. Layers take their shares, flat armour comes off, and life loses the rest, down to the floor.

`find_plan` reads only what no hit can change, so a batch may find every plan before any hit lands.
"""

from tiptap_actors._kernel.arithmetic import (
    emptied,
    excess,
    lowest,
    quotient,
    scaled,
    without_lowest,
)
from tiptap_actors._kernel.attackers import credit
from tiptap_actors._kernel.bits import (
    ABSORBED_SHIFT,
    BLOCKED,
    DEALT_SHIFT,
    KILLED_SHIFT,
    MAX_LEVEL,
    NONE,
    OVERKILL_SHIFT,
    RELATIONS,
    WORLD,
)
from tiptap_actors._kernel.ids import find, living_row, row_named, tag_matches
from tiptap_actors._kernel.lives import end_effects_at_death
from tiptap_actors._kernel.maximums import drop_spent_carries
from tiptap_actors._kernel.records import Plan, address
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.teams import acting_team, relation_between, team_at


def hit(rows: Rows, source: int, target: int, amount: int, damage_type: int, team: int) -> int:
    """The outcome. A team of NONE is the source's own."""
    row = row_named(rows, target)
    plan = find_plan(rows, source, acting_team(rows, source, team), target, row, damage_type)
    return resolve_hit(rows, plan, source, source, row, amount) if plan != BLOCKED else 0


def find_plan(
    rows: Rows, source: int, source_team: int, target: int, row: int, damage_type: int
) -> int:
    """The number of the hit's plan, or BLOCKED. `row` is the one that the target names."""
    relation = relation_between(rows, source, source_team, target, team_at(rows, row))
    rules = damage_type * rows.totals.kinds + rows.kind_at(row)
    return rows.tables.plan_numbers[rules * RELATIONS + relation] * tag_matches(
        rows.tags[row], target
    )


def resolve_hit(rows: Rows, number: int, source: int, credited: int, row: int, amount: int) -> int:
    """The outcome of a hit by plan `number`. A pulse comes from WORLD, but credits its source."""
    plan = address(rows.tables.plans[number])
    # The compiler makes a copy for each literal, and drops from one all that a plain hit skips.
    if plan.is_plain:
        outcome = deal_damage(rows, plan, True, source, credited, row, amount)
    else:
        outcome = deal_damage(rows, plan, False, source, credited, row, amount)
    if rows.totals.effects and killed_in(outcome):
        end_effects_at_death(rows, row)
    return outcome


def deal_damage(
    rows: Rows, plan: Plan, plain: bool, source: int, credited: int, row: int, amount: int
) -> int:
    """All of `resolve_hit` but the end of the effects of those it kills."""
    life, timer = rows.levels[row], rows.timers[row]
    if amount == 0 or is_stopped(rows, plan, plain, source, row):
        return 0

    if not plain and _has_multipliers(rows, plan, source, row):
        damage = _multiplied(rows, plan, source, row, amount)
    elif amount <= MAX_LEVEL:
        damage = scaled(amount, plan.multiplier, plan.bias)
    else:
        damage = quotient(amount * plan.numerator, plan.denominator, plan.rounds_up)
    damage = rest = min(max(damage, plan.least), MAX_LEVEL)

    if plan.layer_resource >= 0:
        share = scaled(rest, plan.layer_multiplier, plan.layer_bias)
        rest -= _absorb(rows, row, plan.layer_resource, share, plan.layer_leak, rest)
    if not plain:
        for at in range(plan.more_layers_start, plan.more_layers_stop):
            layer = rows.tables.layers[at]
            share = scaled(rest, layer.multiplier, layer.bias)
            rest -= _absorb(rows, row, layer.resource, share, layer.leak, rest)
    absorbed = damage - rest
    rest = max(rest - plan.flat, 0 if plain else min(rest, plan.flat_leak))

    lost = min(rest, life if plain else excess(life, plan.floor))
    dealt, killed = absorbed + lost, emptied(life, lost)
    rows.levels[row] = life - lost
    rows.timers[row] = timer + (plan.respawn_ticks - timer) * killed
    if dealt != 0 and plan.pause_slot >= 0:
        rows.delays[rows.cell(plan.pause_slot, row)] = plan.pause_ticks
    if dealt != 0 and not plain:
        _after_loss(rows, plan, credited, row)
    return outcome_of(dealt, absorbed, rest - lost, killed)


def _absorb(rows: Rows, row: int, resource: int, share: int, leak: int, damage: int) -> int:
    """What a layer takes of the damage that reaches it."""
    cell = rows.cell(resource, row)
    absorbed = min(share, damage - leak if damage > leak else damage, rows.levels[cell])
    rows.levels[cell] -= absorbed
    return absorbed


def has_no_timer(rows: Rows, row: int) -> bool:
    """Whether no timer is running: neither protection nor a countdown."""
    return rows.timers[row] == 0


def is_stopped(rows: Rows, plan: Plan, plain: bool, source: int, row: int) -> bool:
    """Steps 1 and 2, as far as they depend on what earlier hits have done."""
    if not rows.is_alive_at(row):  # so that an actor cannot be killed twice
        return True
    if not has_no_timer(rows, row) and (plain or not plan.ignores_protection):
        return True
    if plain:
        return False
    if plan.needs_living_source and source != WORLD and living_row(rows, source) < 0:
        return True
    return _any_of(rows, source, plan.blocking_dealt, row, plan.blocking_taken)


def _has_multipliers(rows: Rows, plan: Plan, source: int, row: int) -> bool:
    return plan.resist_resource >= 0 or _any_of(
        rows, source, plan.scaling_dealt, row, plan.scaling_taken
    )


def _any_of(rows: Rows, source: int, of_source: int, row: int, of_target: int) -> bool:
    return (_running_on_source(rows, source, of_source) | _running_at(rows, row, of_target)) != 0


def _running_on_source(rows: Rows, source: int, effects: int) -> int:
    row = find(rows, source) if effects else NONE
    return rows.effects[row] & effects if row >= 0 else 0


def _running_at(rows: Rows, row: int, effects: int) -> int:
    return rows.effects[row] & effects if effects else 0


def _multiplied(rows: Rows, plan: Plan, source: int, row: int, amount: int) -> int:
    rows.product.begin(amount)
    rows.product.multiply(plan.numerator, plan.denominator)
    if plan.resist_resource >= 0:
        level = rows.levels[rows.cell(plan.resist_resource, row)]
        rows.product.multiply(plan.resist_half_at, plan.resist_half_at + level)
    taken_start = plan.factors_start + rows.totals.effects
    _multiply_by(rows, _running_on_source(rows, source, plan.scaling_dealt), plan.factors_start)
    _multiply_by(rows, _running_at(rows, row, plan.scaling_taken), taken_start)
    return rows.product.rounded(plan.rounds_up)


def _multiply_by(rows: Rows, effects: int, factors_start: int) -> None:
    while effects:
        factor = rows.tables.factors[factors_start + lowest(effects)]
        rows.product.multiply(factor.numerator, factor.denominator)
        effects = without_lowest(effects)


def _after_loss(rows: Rows, plan: Plan, credited: int, row: int) -> None:
    for at in range(plan.more_pauses_start, plan.more_pauses_stop):
        pause = rows.tables.pauses[at]
        rows.delays[rows.cell(pause.slot, row)] = pause.ticks
    if plan.credits_source:
        credit(rows, row, credited)
    for resource in range(rows.totals.resources if rows.totals.carries else 0):
        drop_spent_carries(rows, row, resource)


def outcome_of(dealt: int, absorbed: int, overkill: int, killed: int) -> int:
    amounts = dealt << DEALT_SHIFT | absorbed << ABSORBED_SHIFT | overkill << OVERKILL_SHIFT
    return amounts | killed << KILLED_SHIFT


def amount_in(outcome: int, shift: int) -> int:
    return (outcome >> shift) & MAX_LEVEL


def killed_in(outcome: int) -> bool:
    return outcome >> KILLED_SHIFT != 0
