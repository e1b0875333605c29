"""This module works out what one hit does, under the rules of the target's kind.

1. Nothing happens if the amount is 0, if the target is stale, dead or protected, or if the source
   must be alive and is not.
2. Nothing happens if the relation, the target's kind or an effect of either actor blocks the hit.
3. The damage is the exact product of the amount and every multiplier, rounded once.
4. Each layer, such as a shield, absorbs its share of the damage.
5. Flat armour comes off the rest, and life loses what remains, down to the floor.
6. If the target lost anything, its regen delays restart and it remembers its attacker.
7. Effects end, if the hit killed their holder or emptied a resource that they end with.

`deal_damage` takes steps 1 to 6, and says why each comes where it does. Single calls, batches,
pulses and `explain` all go through it. A single call takes this path:

    hit -> find_plan
        -> resolve_hit -> resolve_by_plan -> deal_damage, and then step 7

All the rules that one hit reads lie together in its *hit plan*, a `HitPlan` record. Most plans are
*plain*: they need only a scale, one layer, flat armour and one regen delay. `deal_damage` is always
given `plain` as a literal, so its plain copy is compiled without any of the other rules.
"""

from tiptap_actors._kernel.arithmetic import (
    bit,
    divide,
    excess,
    loss_empties,
    lowest_bit,
    scale_in_fixed_point,
    without_lowest_bit,
)
from tiptap_actors._kernel.attackers import credit_attacker
from tiptap_actors._kernel.constants import (
    BY_EFFECT,
    BY_SOURCE,
    DEAD,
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
from tiptap_actors._kernel.ids import find_row, living_row, row_of_id, tag_matches
from tiptap_actors._kernel.maximums import drop_spent_carries
from tiptap_actors._kernel.outcomes import high_word, low_word
from tiptap_actors._kernel.products import exact_product
from tiptap_actors._kernel.records import HitPlan, Outcome, address
from tiptap_actors._kernel.rows import Rows, is_alive_at
from tiptap_actors._kernel.stats import stat_at
from tiptap_actors._kernel.teams import acting_team, relation_between, team_at


def hit(
    rows: Rows, source: int, target: int, amount: int, damage_type: int, source_team: int
) -> tuple[int, int]:
    """Apply one hit, and return the low and high words of its outcome (see `outcomes`).

    A `source_team` of NONE is the source's own team.
    """
    row = row_of_id(rows, target)
    # `deal_damage` tests this too. The processor often mispredicts it, which costs least here.
    if not is_alive_at(rows, row):
        return 0, 0

    source_team = acting_team(rows, source, source_team)
    plan_number = find_plan(rows, source, source_team, target, row, damage_type)
    if plan_number < FIRST_OPEN_PLAN:  # the id is stale, or the relation blocks the hit
        return 0, 0

    outcome = resolve_hit(rows, plan_number, source, source, row, amount)
    low = low_word(rows, outcome)
    high = high_word(outcome) if rows.limit > PACKED_MASK else 0
    return low, high


def find_plan(
    rows: Rows, source: int, source_team: int, target: int, row: int, damage_type: int
) -> int:
    """Return the number of a hit's plan, which is BLOCKED if the target's id is stale.

    `row` is the row that the target's id names. This reads only what no hit can change, so a batch
    may find all its plans before any of its hits lands.
    """
    hit_relation = relation_between(rows, source, source_team, target, team_at(rows, row))
    type_and_kind = damage_type * rows.totals.kinds + rows.kind_at(row)
    plan_number = rows.tables.plan_numbers[type_and_kind * RELATIONS + hit_relation]
    # The mask is all ones, or else 0, which is BLOCKED. A batch would mispredict a branch here.
    current_id_mask = -tag_matches(rows.tags[row], target)
    return plan_number & current_id_mask


def resolve_hit(
    rows: Rows, plan_number: int, source: int, credited: int, row: int, amount: int
) -> Outcome:
    """Apply a hit whose plan has been found, and return its outcome.

    The life and the effects of `source` count for the hit, and `credited` joins the target's
    attackers. The two differ only for a pulse, which comes from WORLD but credits its source.
    """
    plan = address(rows.tables.plans[plan_number])
    return resolve_by_plan(rows, plan, plan.is_plain != 0, source, credited, row, amount)


def is_plain_between(rows: Rows, plan: HitPlan, source: int, row: int) -> bool:
    """Return whether a hit can take the plain path, given the effects that the two actors have.

    This looks at one word of each set of effects, so it needs `has_nearly_plain_hits`. For a stale
    source it may return False needlessly, which only sends the hit down the slower path.
    """
    # If no effect of the source matters, the target's row stands in, which spares a cache miss.
    source_row = row_of_id(rows, source) if plan.dealt != NO_EFFECTS else row
    source_effects = running_among(rows, source_row, plan.dealt, 0)
    target_effects = running_among(rows, row, plan.taken, 0)
    return ((source_effects | target_effects) == 0) & (plan.is_plain_but_for_effects != 0)


def resolve_by_plan(
    rows: Rows, plan: HitPlan, plain: bool, source: int, credited: int, row: int, amount: int
) -> Outcome:
    """Apply all the steps of a hit, by the plain path or the full one, and return its outcome."""
    if not plain:
        return _resolve_full_hit(rows, plan, source, credited, row, amount)

    outcome = deal_damage(rows, plan, True, False, source, credited, row, amount)
    _dealt, _absorbed, _overkill, killed = outcome
    if rows.totals.effects and killed:
        end_effects_at_death(rows, row)
    return outcome


def _resolve_full_hit(
    rows: Rows, plan: HitPlan, source: int, credited: int, row: int, amount: int
) -> Outcome:
    """Apply all seven steps of a hit that is not plain, and return its outcome."""
    # These two words have a bit for each resource. `emptied` is worked out before any effect ends,
    # so that it holds only what the damage emptied, and not what the loss of a bonus does.
    resources_before = _resources_above_zero(rows, row) if plan.ends_effects else 0
    outcome = deal_damage(rows, plan, False, False, source, credited, row, amount)
    emptied = resources_before & ~_resources_above_zero(rows, row) if resources_before else 0

    # Step 7. Effects end last, so that a barrier still counts for the whole hit that breaks it.
    _dealt, _absorbed, _overkill, killed = outcome
    if killed:
        end_effects_at_death(rows, row)
    while emptied:
        end_effects(rows, row, rows.tables.resources[lowest_bit(emptied)].ends)
        emptied = without_lowest_bit(emptied)
    return outcome


def _resources_above_zero(rows: Rows, row: int) -> int:
    """Return a word with a bit set for each resource of which the row has any."""
    resources = 0
    for resource in range(rows.totals.resources):
        if rows.levels[rows.cell(resource, row)] != 0:
            resources |= bit(resource)
    return resources


def deal_damage(
    rows: Rows,
    plan: HitPlan,
    plain: bool,
    dry_run: bool,
    source: int,
    credited: int,
    row: int,
    amount: int,
) -> Outcome:
    """Take steps 1 to 6 of a hit, and return its outcome. The caller ends any effects.

    `plain` leaves out every rule that a plain plan does not have. A dry run changes no actor, and
    instead leaves notes in `rows.scratch` for `explain`.
    """
    life = rows.levels[row]
    timer = rows.timers[row]

    # Steps 1 and 2 come first, so that a hit that is stopped leaves no trace: it wears no shield
    # down, holds no regen back, and earns no assist.
    if amount == 0 or stop_reason(rows, plan, plain, source, row) != PASSES:
        return 0, 0, 0, 0

    # Step 3. Multipliers come before layers, so that a resistance spares the shield as well as
    # life. Rounding only once keeps the order of the multipliers from mattering.
    factor_count = 0 if plain else list_hit_factors(rows, plan, source, row)
    damage = amount
    if factor_count or plan.is_scaled:
        damage = _multiply_amount(rows, plan, amount, factor_count)
    damage = min(damage, rows.limit)

    # Step 4. Layers go in the rules' order, and each sees only what the outer ones let through.
    # The plan has its own copy of the first layer, so that a plain hit reads no other table.
    rest = damage
    if plan.layer_resource >= 0:
        share = _layer_share(rows, plan.layers_start, plan.layer_multiplier, plan.layer_bias, rest)
        rest -= _absorb(rows, dry_run, row, plan.layer_resource, share, plan.layer_leak, rest)
    if not plain:
        for layer_number in range(plan.layers_start + 1, plan.layers_stop):
            layer = address(rows.tables.layers[layer_number])
            share = _layer_share(rows, layer_number, layer.multiplier, layer.bias, rest)
            rest -= _absorb(rows, dry_run, row, layer.resource, share, layer.leak, rest)
    absorbed = damage - rest

    # Step 5. Flat armour comes after layers, because it guards the body and not the shield round
    # it. Its leak lets a weak weapon still hurt a heavily armoured target.
    armour = plan.flat
    if not plain and plan.flat_stat >= 0:
        armour = max(stat_at(rows, row, plan.flat_stat), 0)
    leaked = 0 if plain else min(rest, plan.flat_leak)
    rest = max(rest - armour, leaked)

    # The floor comes last, so that no multiplier or leak can make a non-lethal hit kill. Only what
    # the target really loses counts as dealt, so a huge last hit scores no more than was left.
    life_lost = min(rest, life if plain else excess(life, plan.floor))
    dealt = absorbed + life_lost
    overkill = rest - life_lost
    killed = loss_empties(life, life_lost)
    if dry_run:
        rows.scratch[NOTED_DAMAGE] = damage
        rows.scratch[NOTED_FLAT] = damage - absorbed - rest
        return dealt, absorbed, overkill, killed

    # A kill starts the countdown at once, so that no later hit can find a half-dead actor. This is
    # `respawn_ticks if killed else timer`, without a branch that a batch would mispredict.
    rows.levels[row] = life - life_lost
    rows.timers[row] = timer + (plan.respawn_ticks - timer) * killed

    # Step 6 needs a real loss, so a hit that armour stopped entirely does not hold regen back.
    if dealt != 0 and plan.pause_slot >= 0:
        rows.delays[rows.cell(plan.pause_slot, row)] = plan.pause_ticks
    if dealt != 0 and not plain:
        _react_to_loss(rows, plan, credited, row)
    return dealt, absorbed, overkill, killed


def _multiply_amount(rows: Rows, plan: HitPlan, amount: int, factor_count: int) -> int:
    """Return the damage of step 3: the amount times all its multipliers, and at least `plan.least`.

    The multipliers are the relation's scale, which is in the plan, and the first `factor_count`
    entries of `rows.factors`, which `list_hit_factors` has just written. The result may be above
    `rows.limit`.

    The three ways to work it out are all exact. Fixed point is the quickest, as it never divides.
    """
    if factor_count:
        numerator = amount * plan.numerator
        damage = exact_product(rows, numerator, plan.denominator, factor_count, plan.rounds_up)
    elif amount <= FIXED_POINT_LIMIT:
        damage = scale_in_fixed_point(amount, plan.multiplier, plan.bias)
    else:
        damage = divide(amount * plan.numerator, plan.denominator, plan.rounds_up)
    return max(damage, plan.least)


def _layer_share(rows: Rows, layer_number: int, multiplier: int, bias: int, damage: int) -> int:
    """Return a layer's share of the damage that reaches it, whatever its level.

    `multiplier` and `bias` are the share in fixed point. Damage too large for that, which only
    32-bit rules allow, needs the exact ratio from the layer's own record.
    """
    if rows.limit <= FIXED_POINT_LIMIT or damage <= FIXED_POINT_LIMIT:
        return scale_in_fixed_point(damage, multiplier, bias)
    layer = address(rows.tables.layers[layer_number])
    return divide(damage * layer.numerator, layer.denominator, layer.rounds_up)


def _absorb(
    rows: Rows, dry_run: bool, row: int, resource: int, share: int, leak: int, damage: int
) -> int:
    """Take a layer's share of the damage from its level, and return how much it absorbed.

    Of any damage above `leak`, the layer lets at least `leak` through.
    """
    cell = rows.cell(resource, row)
    if leak:
        most_absorbed = damage - leak if damage > leak else damage
        share = min(share, most_absorbed)
    absorbed = min(share, rows.levels[cell])

    if dry_run:
        rows.scratch[NOTED_LAYERS + resource] = absorbed
    else:
        rows.levels[cell] -= absorbed
    return absorbed


def has_no_timer(rows: Rows, row: int) -> bool:
    """Return whether neither protection nor a countdown is running."""
    return rows.timers[row] == 0


def stop_reason(rows: Rows, plan: HitPlan, plain: bool, source: int, row: int) -> int:
    """Return which part of steps 1 and 2 stops a hit on a spawned actor, or PASSES if none does."""
    if not is_alive_at(rows, row):  # so that an actor cannot be killed twice
        return DEAD
    if not has_no_timer(rows, row) and (plain or not plan.ignores_protection):
        return PROTECTED
    if plain:
        return PASSES

    if plan.needs_living_source and source != WORLD and living_row(rows, source) < 0:
        return BY_SOURCE
    if plan.stopped_by != PASSES:
        return plan.stopped_by

    source_row = find_row(rows, source) if plan.blocking_dealt != NO_EFFECTS else NONE
    if source_row >= 0 and first_running(rows, source_row, plan.blocking_dealt) >= 0:
        return BY_EFFECT
    if first_running(rows, row, plan.blocking_taken) >= 0:
        return BY_EFFECT
    return PASSES


def _react_to_loss(rows: Rows, plan: HitPlan, credited: int, row: int) -> None:
    """Take the parts of step 6 that a plain hit lacks: more delays, the attacker, and carries."""
    for pause_number in range(plan.more_pauses_start, plan.more_pauses_stop):
        pause = rows.tables.pauses[pause_number]
        rows.delays[rows.cell(pause.slot, row)] = pause.ticks

    if plan.credits_source:
        credit_attacker(rows, row, credited)

    if rows.totals.carries:
        for resource in range(rows.totals.resources):
            drop_spent_carries(rows, row, resource)
