"""The kernel reads a game's rules as these flat records. The build makes each a C struct.

A *slot* says which of the columns of one sort is meant, such as which regen delay. It is NONE
where the rules need no such column. `roster.tables` fills the records in.
"""

from typing import NamedTuple, TypeAlias, TypeVar

Effects: TypeAlias = int  # where a set of effects starts in `Tables.sets`
Outcome: TypeAlias = tuple[int, int, int, int]  # see `outcomes`
_Record = TypeVar("_Record")


def address(record: _Record) -> _Record:
    """Compiled, this is a pointer to the record, which spares copying a large one."""
    return record


class Totals(NamedTuple):
    resources: int
    kinds: int
    damage_types: int
    effects: int
    effect_words: int  # how many words a set of effects takes
    effect_bits: int  # and how many bits in a row; see `effect_sets`
    plans: int
    limit: int
    most_factors: int  # in one product
    delays: int
    carries: int
    paces: int
    attackers: int
    attacker_ticks: int
    has_alliances: int
    has_varying_maximums: int
    has_only_plain_hits: int
    has_nearly_plain_hits: int  # all are plain but for effects, whose sets take one word
    has_hits_through_protection: int
    has_hits_that_read_sources: int  # whether one lives, or what effects it has
    has_manual_respawns: int
    has_rivals: int  # see `stats`
    remainders: int
    has_wide_carries: int
    has_steps_by_elapsed: int  # some regen or decay has `every_ticks` above 1
    all_effects: Effects
    ended_by_death: Effects
    healed: Effects  # those that multiply a refill of life
    healed_start: int  # and where their factors are


class ResourceRule(NamedTuple):
    keep: int
    reacts_to_use: int  # a drain may start a delay, drop a carry or end an effect
    delay_slot: int
    own_maximum_slot: int
    maximum_slot: int  # NONE: the maximum is the kind's
    changed_by: Effects
    ends: Effects  # when it is emptied
    is_healed: int  # effects multiply its refills


class Bounds(NamedTuple):
    """One resource for one kind."""

    maximum: int
    spawn: int  # NONE: the actor's maximum
    delay_after_use: int  # or NONE


class StatRule(NamedTuple):
    """One stat for one kind."""

    base: int
    least: int
    most: int
    changed_by: Effects


class Modifier(NamedTuple):
    """What one effect does to one maximum or stat. At most one of the first three is not 0."""

    add: int
    percent: int
    per_amount: int  # 1 or -1: it adds or subtracts the application's amount
    rivals: Effects  # of which only the largest counts, this one included; or else NO_EFFECTS


class Drift(NamedTuple):
    """A resource's regen, or its decay."""

    periods_start: int  # in `Tables.periods`: the distinct periods of its kinds
    periods_stop: int
    carry_slot: int
    period_slot: int  # NONE: there is only one period
    pace_slot: int  # NONE: all kinds have the pace below
    amount: int
    numerator: int
    complement: int


class KindRule(NamedTuple):
    respawn_ticks: int  # 0: manual
    protection_ticks: int
    immune: Effects


class Plan(NamedTuple):
    """All that a hit reads, for one damage type, kind of target and relation."""

    is_plain: int  # it has no use for the fields from `layers_stop` down
    is_scaled: int  # if not, the next three change no amount
    multiplier: int  # the scale in fixed point
    bias: int
    least: int
    flat: int
    respawn_ticks: int
    layer_resource: int  # the first layer, or NONE
    layer_multiplier: int
    layer_bias: int
    layer_leak: int
    pause_slot: int  # the first pause, or NONE
    pause_ticks: int
    rounds_up: int
    numerator: int  # the scale again
    denominator: int
    layers_start: int  # all the layers, the first included
    layers_stop: int
    more_pauses_start: int
    more_pauses_stop: int
    flat_leak: int
    floor: int
    ignores_protection: int
    needs_living_source: int
    stopped_by: int  # BY_RELATION, BY_KIND or PASSES
    flat_stat: int  # or NONE
    resist_resource: int  # or NONE
    resist_stat: int  # or NONE
    resist_half_at: int
    kind_factor: int  # where the kind's `taken` is among the factors, or NONE
    factors_start: int  # what each effect does to damage dealt, then to damage taken
    dealt: Effects  # those that multiply or block
    taken: Effects
    blocking_dealt: Effects
    blocking_taken: Effects
    credits_source: int
    ends_effects: int  # it can empty a resource that some effect ends with
    is_plain_but_for_effects: int  # for actors who have none of `dealt` and `taken`


class LayerRule(NamedTuple):
    resource: int
    multiplier: int
    bias: int
    leak: int
    numerator: int  # the share again
    denominator: int
    rounds_up: int


class Pause(NamedTuple):
    """A regen delay that a hit restarts."""

    slot: int
    ticks: int


class Factor(NamedTuple):
    """A multiplier. One that blocks is 0/0."""

    numerator: int
    denominator: int
    group: int  # 0: none


class EffectRule(NamedTuple):
    """Each slot is that of the first instance, and the others follow it."""

    ticks: int
    again: int
    instances: int
    per_source: int
    max_stacks: int
    amount: int  # for an application that gives none
    winner: int  # of two applications with different amounts
    ticks_slot: int
    stack_slot: int
    amount_slot: int
    source_slot: int
    pulse_slot: int
    is_hostile: int
    changes_maximums: int
    max_per_stack: int
    fill: int
    ends: Effects  # those that it cures or replaces
    refused_by: Effects
    pulse_every_ticks: int
    pulse_action: int
    pulse_resource: int
    damage_type: int
    clock: int  # NONE: it counts plain ticks
    expires_by_stack: int
    remainder_slot: int
