"""This module applies and removes effects. An actor has at most one instance of each.

An application needs a living target that is not immune and has nothing that cures the effect. A
hostile one must also get as far as a hit would. Then, in order: what it cures ends, it begins or
is lengthened, it gains a stack and remembers its source, and it fills.
"""

from tiptap_actors._kernel.arithmetic import bit, lowest, without_lowest
from tiptap_actors._kernel.bits import (
    BLOCKED,
    EXTEND,
    FOREVER,
    IGNORE,
    MAX_LEVEL,
    NONE,
    REFRESH,
    RESTART,
)
from tiptap_actors._kernel.hits import find_plan, is_stopped
from tiptap_actors._kernel.holders import begin_effect, effects_at, end_effect, end_effects
from tiptap_actors._kernel.ids import find, living_row, storable_id
from tiptap_actors._kernel.levels import refill
from tiptap_actors._kernel.maximums import bonus_of
from tiptap_actors._kernel.records import address
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.teams import acting_team


def apply(
    rows: Rows, source: int, target: int, effect: int, ticks: int, amount: int, team: int
) -> bool:
    """Ticks, amount or team of NONE is the rule's, or the source's own."""
    rule = address(rows.tables.effects[effect])
    row = living_row(rows, target)
    if row < 0 or _is_refused(rows, row, effect):
        return False
    source_team = acting_team(rows, source, team) if rule.is_hostile or rule.pulse_slot >= 0 else 0
    if rule.is_hostile:
        number = find_plan(rows, source, source_team, target, row, rule.damage_type)
        plan = address(rows.tables.plans[number])
        if number == BLOCKED or is_stopped(rows, plan, False, source, row):
            return False

    if rule.cures:
        end_effects(rows, row, rule.cures)
    cell = rows.cell(effect, row)
    left = rows.effect_ticks[cell]
    ticks = min(ticks, FOREVER) if ticks > 0 else rule.ticks
    rows.effect_ticks[cell] = _lengthened(left, ticks, rule.again)
    if left == 0:
        begin_effect(rows, row, effect)
    if rule.stack_slot >= 0:
        cell = rows.cell(rule.stack_slot, row)
        rows.stacks[cell] = min(rows.stacks[cell] + 1, rule.max_stacks)
    if rule.pulse_slot >= 0:
        cell = rows.cell(rule.pulse_slot, row)
        rows.pulse_sources[cell], rows.pulse_teams[cell] = storable_id(rows, source), source_team
        rows.pulse_amounts[cell] = amount & MAX_LEVEL if amount >= 0 else rule.pulse_amount
        if left == 0 or rule.again == RESTART:
            rows.pulse_waits[cell] = rule.pulse_every_ticks
    if rule.fills:
        _fill(rows, target, effect)
    return True


def _is_refused(rows: Rows, row: int, effect: int) -> bool:
    rule = address(rows.tables.effects[effect])
    in_the_way = rule.refused_by | (bit(effect) if rule.again == IGNORE else 0)
    immune = rows.tables.kinds[rows.kind_at(row)].immune
    return (rows.effects[row] & in_the_way | immune & bit(effect)) != 0


def _lengthened(left: int, ticks: int, again: int) -> int:
    if again == REFRESH:
        return max(left, ticks)
    if again == EXTEND:
        return FOREVER if max(left, ticks) == FOREVER else min(left + ticks, FOREVER - 1)
    return ticks


def _fill(rows: Rows, actor: int, effect: int) -> None:
    for resource in range(rows.totals.resources):
        bonus = bonus_of(rows, effect, resource)
        if bonus > 0:
            refill(rows, actor, resource, bonus, NONE)


def remove(rows: Rows, actor: int, effect: int) -> bool:
    row = find(rows, actor)
    if row < 0 or not rows.effects[row] & bit(effect):
        return False
    end_effect(rows, row, effect)
    return True


def stacks_at(rows: Rows, row: int, effect: int) -> int:
    slot = rows.tables.effects[effect].stack_slot
    if slot >= 0:
        return rows.stacks[rows.cell(slot, row)]
    return 1 if rows.effect_ticks[rows.cell(effect, row)] else 0


def effects_of(rows: Rows, actor: int, names: tuple[str, ...]) -> tuple[str, ...]:
    row = find(rows, actor)
    effects = effects_at(rows, row) if row >= 0 else 0
    if effects == 0:
        return ()
    found = []
    while effects:
        found.append(names[lowest(effects)])
        effects = without_lowest(effects)
    return tuple(found)
