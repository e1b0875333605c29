"""The kernel reads a game's rules as these flat records. The build makes each a C struct.

Every field is a 64-bit integer, so a flag is 0 or 1, and a resource, stat, kind or effect is its
number. `rows.Tables` holds the tables of these records. In `roster.tables`, the modules
`hit_plans`, `effects` and `regen` fill in the records of their subjects, and `rulebook` the rest.

A roster may have several columns of one sort, such as a regen delay for each of two resources. A
field named `..._slot` says which of those columns is meant, and is NONE if the rules need none.
A pair of fields named `..._start` and `..._stop` is a range of entries in another table.
"""

from typing import NamedTuple, TypeAlias, TypeVar

Effects: TypeAlias = int  # a set of effects, as the index of its first word in `Tables.sets`
Outcome: TypeAlias = tuple[int, int, int, int]  # dealt, absorbed, overkill, killed
_Record = TypeVar("_Record")


def address(record: _Record) -> _Record:
    """Return the record. Compiled, this takes a pointer to it, which spares copying a large one."""
    return record


class Totals(NamedTuple):
    """Facts about the rules as a whole. The flags let the kernel skip what a game never uses."""

    resources: int  # how many there are, as for the next three
    kinds: int
    damage_types: int
    effects: int
    effect_words: int  # how many words a set of effects takes in `Tables.sets`
    effect_bits: int  # how many bits a row's set of running effects takes; see `effect_sets`
    plans: int  # how many hit plans there are
    limit: int  # the largest value: NARROW_LIMIT or WIDE_LIMIT
    most_factors: int  # the most multipliers that one hit can have
    delays: int  # how many slots the column `delays` has
    carries: int  # how many slots the column `carries` has
    kind_rates: int  # how many slots the column `kind_rates` has
    attackers: int  # how many attackers an actor remembers
    attacker_ticks: int  # for how long it remembers each
    has_alliances: int
    has_varying_maximums: int  # some resource has a slot in the column `maximums`
    has_only_plain_hits: int  # every hit plan that is not blocked is plain
    has_nearly_plain_hits: int  # they are all plain but for effects, whose sets take one word
    has_hits_through_protection: int  # some open hit plan has `ignores_protection`
    has_hits_that_read_sources: int  # some hit depends on its source's life or effects
    has_manual_respawns: int  # some kind stays dead until the game brings it back
    has_rivals: int  # some effects compete for a stat; see `stats`
    remainders: int  # how many slots the column `remainders` has
    has_wide_carries: int  # carries take 32 bits, not 16
    has_steps_by_elapsed: int  # some regen or decay has a period above 1, and so reads `elapsed`
    all_effects: Effects
    ended_by_death: Effects
    healed: Effects  # the effects that multiply a refill of life
    healed_start: int  # where their multipliers start in `Tables.factors`, one for every effect


class ResourceRule(NamedTuple):
    """The rules of one resource that are the same for every kind."""

    keep: int  # the level outlasts death, and can change while the actor is dead
    reacts_to_use: int  # a drain or a spend may start a delay, drop a carry or end an effect
    delay_slot: int  # its regen delay
    own_maximum_slot: int  # the maximum that `set_maximum` gave an actor
    maximum_slot: int  # its maximum with all bonuses; with NONE, the maximum is the kind's
    changed_by: Effects  # the effects that change its maximum
    ends: Effects  # the effects that end when it is emptied
    is_healed: int  # effects multiply its refills


class Bounds(NamedTuple):
    """The rules of one resource for one kind."""

    maximum: int
    spawn: int  # the level at the start of a life; with NONE, the actor's maximum
    # The ticks without regen after a drain or a spend. It is NONE unless the rule file says
    # `delay_after = "use"`. A delay after a hit is a `Pause` instead.
    delay_after_use: int


class StatRule(NamedTuple):
    """The rules of one stat for one kind."""

    base: int
    least: int
    most: int
    changed_by: Effects


class Modifier(NamedTuple):
    """What one effect does to one maximum or stat. At most one of the first three is not 0."""

    add: int
    percent: int
    per_amount: int  # 1 or -1 if the effect adds or subtracts the application's amount
    rivals: Effects  # the effect and its rivals (see `stats`), or NO_EFFECTS if it has none


class RegenRule(NamedTuple):
    """One resource's regen, or its decay, for all kinds. `regen` explains the rate's numbers."""

    periods_start: int  # in `Tables.periods`: the distinct periods that the kinds have
    periods_stop: int
    carry_slot: int  # NONE if every kind moves by whole points
    period_slot: int  # each row's period, in `kind_rates`; NONE if there is only one period
    rate_slot: int  # each row's rate, in `kind_rates`; NONE if all kinds have the rate below
    amount: int
    numerator: int
    complement: int


class KindRule(NamedTuple):
    """The rules of one kind that belong to no resource, stat or damage type."""

    respawn_ticks: int  # 0 if the actor stays dead until the game brings it back
    protection_ticks: int  # at the start of each life
    immune: Effects


class HitPlan(NamedTuple):
    """A hit plan: all the rules that a hit reads, for one damage type, kind of target and relation.

    A *plain* plan needs only a scale, one layer, flat armour and one pause. The fields for those
    come first, so that a plain hit reads little memory. `hits` applies the plan.
    """

    is_plain: int  # it has no use for `layers_stop` or any later field
    is_scaled: int  # if 0, the next three fields change no amount
    multiplier: int  # with `bias`, the relation's scale in fixed point
    bias: int
    least: int  # the least damage after multiplying, which is the relation's `min` in a rule file
    flat: int  # flat armour
    respawn_ticks: int  # the countdown that a kill starts
    layer_resource: int  # with the next three, a copy of the first `LayerRule`; or NONE
    layer_multiplier: int
    layer_bias: int
    layer_leak: int
    pause_slot: int  # with `pause_ticks`, the first `Pause`; or NONE
    pause_ticks: int
    rounds_up: int  # how the multiplied damage is rounded
    numerator: int  # with `denominator`, the relation's scale as an exact ratio
    denominator: int
    layers_start: int  # in `Tables.layers`: all the layers, the first included
    layers_stop: int
    more_pauses_start: int  # in `Tables.pauses`: the pauses after the first
    more_pauses_stop: int
    flat_leak: int  # flat armour lets up to this much through
    floor: int  # the hit takes life no lower than this
    ignores_protection: int
    needs_living_source: int
    stopped_by: int  # BY_RELATION or BY_KIND if one of those blocks the hit, or else PASSES
    flat_stat: int  # the stat that gives flat armour in place of `flat`, or NONE
    resist_resource: int  # the resource whose level resists, or NONE
    resist_stat: int  # the stat that resists, or NONE
    resist_half_at: int  # the resistance that halves the damage; 0 if nothing resists
    kind_factor: int  # where the kind's `taken` multiplier is in `Tables.factors`, or NONE
    factors_start: int  # in `Tables.factors`: every effect's `dealt`, then every effect's `taken`
    dealt: Effects  # the effects that multiply or block the hit when its source has them
    taken: Effects  # the effects that do so when its target has them
    blocking_dealt: Effects  # those of `dealt` that block
    blocking_taken: Effects  # those of `taken` that block
    credits_source: int  # the source joins the target's attackers
    ends_effects: int  # the hit can empty a resource that some effect ends with
    is_plain_but_for_effects: int  # it is plain for actors who have none of `dealt` and `taken`


class LayerRule(NamedTuple):
    """A layer: a resource, such as a shield, that absorbs a share of a hit before life does."""

    resource: int
    multiplier: int  # with `bias`, the share in fixed point
    bias: int
    leak: int  # of any damage above this, the layer lets at least this much through
    numerator: int  # with `denominator`, the share as an exact ratio
    denominator: int
    rounds_up: int


class Pause(NamedTuple):
    """A *pause* is a regen delay that a hit restarts, with the length that it restarts at."""

    slot: int  # in the column `delays`
    ticks: int


class Factor(NamedTuple):
    """A multiplier of a hit or a heal. One that blocks is 0/0."""

    numerator: int
    denominator: int
    group: int  # only the strongest multiplier of a group counts; 0 is no group


class EffectRule(NamedTuple):
    """The rules of one effect. Each slot is that of the first instance, and the others follow."""

    ticks: int  # the length, for an application that gives none
    again: int  # what applying it again does: REFRESH, EXTEND, RESTART or IGNORE
    instances: int  # the most that can run on one actor
    per_source: int  # an application renews its source's instance, if there is one
    max_stacks: int
    amount: int  # for an application that gives none
    winner: int  # which of two applications with different amounts stays; see `effects`
    ticks_slot: int
    stack_slot: int
    amount_slot: int
    source_slot: int
    pulse_slot: int  # in both `pulse_waits` and `pulse_teams`
    is_hostile: int  # it lands only where a hit would
    changes_maximums: int
    max_per_stack: int  # its change to maximums counts for each stack, and not just once
    fill: int  # how levels follow those maximums: NO_FILL, FILL_UP or FILL_SHARE
    ends: Effects  # the effects that it cures or replaces
    refused_by: Effects  # the effects that cure it
    pulse_every_ticks: int
    pulse_action: int  # one of the PULSE_ constants, or NONE if the effect has no pulse
    pulse_resource: int  # what a pulse refills or drains
    damage_type: int  # of a pulse's hit, and of the hit that a hostile effect is tested as
    clock: int  # the clock whose ticks it counts; NONE is the plain tick
    expires_by_stack: int  # running out of time takes one stack, and not all of them
    remainder_slot: int
