"""The kernel reads a game's rules as these flat records. The build makes each a C struct.

A *slot* says which of the columns of one sort is meant, such as which regen delay. It is NONE
where the rules need no such column. `roster.tables` fills the records in.
"""

from typing import Annotated, NamedTuple, TypeVar

Effects = Annotated[int, "a set of effects, one bit each"]
_Record = TypeVar("_Record")


def address(record: _Record) -> _Record:
    """Compiled, this is a pointer to the record, which spares copying a large one."""
    return record


class Totals(NamedTuple):
    resources: int
    kinds: int
    damage_types: int
    effects: int
    delays: int
    carries: int
    attackers: int
    attacker_ticks: int
    has_alliances: int
    has_varying_maximums: int
    has_only_plain_hits: int
    has_hits_through_protection: int
    has_hits_that_read_sources: int  # whether one lives, or what effects it has
    has_manual_respawns: int
    kept_effects: Effects


class ResourceRule(NamedTuple):
    keep: int
    reacts_to_use: int  # a drain may start a delay or drop a carry
    delay_slot: int
    own_maximum_slot: int
    maximum_slot: int  # NONE: the maximum is the kind's
    changed_by: Effects


class Bounds(NamedTuple):
    """One resource for one kind."""

    maximum: int
    spawn: int  # NONE: the actor's maximum
    delay_after_use: int  # or NONE


class Drift(NamedTuple):
    """A resource's regen, or its decay."""

    is_used: int
    differs_by_kind: int
    carry_slot: int


class Pace(NamedTuple):
    """A drift for one kind: `amount + numerator / denominator` every so many ticks."""

    amount: int
    numerator: int
    denominator: int
    every_ticks: int


class KindRule(NamedTuple):
    respawn_ticks: int  # 0: manual
    protection_ticks: int
    immune: Effects


class Plan(NamedTuple):
    """All that a hit reads, for one damage type, kind of target and relation."""

    is_plain: int  # it has no use for the fields from `more_layers_start` down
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
    more_layers_start: int
    more_layers_stop: int
    more_pauses_start: int
    more_pauses_stop: int
    flat_leak: int
    floor: int
    ignores_protection: int
    needs_living_source: int
    resist_resource: int  # or NONE
    resist_half_at: int
    factors_start: int  # what each effect does to damage dealt, then to damage taken
    scaling_dealt: Effects
    scaling_taken: Effects
    blocking_dealt: Effects
    blocking_taken: Effects
    credits_source: int


class LayerRule(NamedTuple):
    resource: int
    multiplier: int
    bias: int
    leak: int


class Pause(NamedTuple):
    """A regen delay that a hit restarts."""

    slot: int
    ticks: int


class Factor(NamedTuple):
    numerator: int
    denominator: int


class EffectRule(NamedTuple):
    ticks: int
    again: int
    max_stacks: int
    stack_slot: int
    is_hostile: int
    changes_maximums: int
    fills: int
    cures: Effects
    refused_by: Effects
    pulse_slot: int
    pulse_every_ticks: int
    pulse_action: int
    pulse_amount: int
    pulse_resource: int
    damage_type: int
