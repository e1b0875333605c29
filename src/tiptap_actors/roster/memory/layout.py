"""A `Layout` says how many rows a roster has, and which slots each of its columns has.

A layout is a summary of the rules: their names, and which of those names need which columns. It is
also the header of a snapshot, so a snapshot can be read without its rules. That makes the fields of
`Layout` and `EffectNote` stored keys, which `docs/formats.md` specifies. Their names, order and
defaults never change.

The format has had four versions. Each added keys with defaults, and a header leaves out a key that
has its default. So one class reads every version, and a snapshot has the lowest version that can
hold it.

    1  Resources and kinds.
    2  Effects, rates, attackers and alliances.
    3  32 bits, stats, instances, more kinds and effects, the tick rate, and notes of effects.
    4  Clocks, wide carries and remainders.

The section "Versions" of `Layout` has the code that depends on these differences.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import Annotated, Literal, TypeAlias

import msgspec

from tiptap_actors._kernel import constants
from tiptap_actors.rules.model import (
    LIMITS,
    MAX_ATTACKERS,
    MAX_EFFECTS,
    MAX_INSTANCES,
    MAX_KINDS,
    MAX_PERCENT,
    MAX_ROSTER_RESOURCES,
    MAX_STATS,
    Effect,
    Model,
    Resource,
)

MAX_CAPACITY = 1 << constants.ROW_BITS
MAX_TICKS_PER_SECOND = 65535
NEWEST_HEADER_VERSION = 4

# The keys of a layout that list some of its resources, and those that list some of its effects
RESOURCE_LIST_KEYS = "delays", "maximums", "regen_rates", "decay_rates"
EFFECT_LIST_KEYS = "stacking", "pulsing"

# These are also the most kinds and effects that a header before version 3 can have.
_KINDS_IN_A_BYTE = 256
_EFFECTS_IN_A_WORD = 64

# msgspec enforces these limits as it decodes a header.
_Resources: TypeAlias = Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_ROSTER_RESOURCES)]
_Effects: TypeAlias = Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_EFFECTS)]
_Added: TypeAlias = Annotated[int, msgspec.Meta(ge=-LIMITS[32], le=LIMITS[32])]
_Percent: TypeAlias = Annotated[int, msgspec.Meta(ge=-MAX_PERCENT, le=MAX_PERCENT)]
_Sign: TypeAlias = Annotated[int, msgspec.Meta(ge=-1, le=1)]
_Bonus: TypeAlias = tuple[str, str, _Added]
_Instances: TypeAlias = tuple[str, Annotated[int, msgspec.Meta(ge=2, le=MAX_INSTANCES)]]


class EffectNote(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a migration must know of the rule under which a running effect was saved.

    A note is stored in a snapshot's header, and as an effect's `rule` in a character. A save under
    today's rules is refused if its notes differ from today's, by `Layout.matches_header` for a
    snapshot and by `CharacterFormat._read_effect` for a character. So if existing rules would set a
    new field, both of those checks must also accept the note without that field.

    A new field also needs a new version of both formats, because older releases refuse an unknown
    field. `fits_version_2` must return False when it is set, or `Layout.from_rules` may leave the
    note out.
    """

    pulse: tuple[Literal["hit", "refill", "drain", "report"], _Added] | None = None
    """The pulse's action and its amount."""
    max: Annotated[
        tuple[tuple[str, _Added, _Percent, _Sign], ...],
        msgspec.Meta(max_length=MAX_ROSTER_RESOURCES),
    ] = ()
    """`(resource, add, percent, per_amount)` for each maximum that it changes, as in `Modifier`."""
    max_per_stack: bool = False
    keeps_share: bool = False
    """Whether the rule has `fill = "share"`."""
    needs_amount: bool = False
    """Whether the rule has "amount" in its `max` or its `stats`."""
    clock: str | None = None

    @classmethod
    def from_rule(cls, effect: Effect, model: Model) -> "EffectNote":
        modifiers = effect.maximums(model.resource_names)
        return cls(
            pulse=(effect.pulse.action, effect.pulse.amount) if effect.pulse else None,
            max=tuple(
                (modifier.name, modifier.add, modifier.percent, modifier.per_amount)
                for modifier in modifiers
            ),
            max_per_stack=effect.max_per_stack,
            keeps_share=effect.fill == "share",
            needs_amount=effect.needs_amount(),
            clock=effect.clock,
        )

    def fits_version_2(self) -> bool:
        """Return whether such an effect could be saved in version 2, which had no notes."""
        has_percentage = any(percent for _resource, _add, percent, _per_amount in self.max)
        has_later_key = self.max_per_stack or self.keeps_share or self.needs_amount or self.clock
        return not (has_percentage or has_later_key)


Notes: TypeAlias = dict[str, EffectNote]
"""Notes by the effect's name."""


class Layout(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The capacity of a roster, and all that decides which columns it has.

    A new key goes last, with a default under which the rules need no new column.
    """

    rules: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{16}\Z")]
    """The rules' fingerprint, in hex."""
    capacity: Annotated[int, msgspec.Meta(ge=1, le=MAX_CAPACITY)]
    resources: _Resources
    delays: _Resources
    """The resources for which some kind has a regen delay."""
    maximums: _Resources
    """The resources with `per_actor_max`."""
    kinds: Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_KINDS + 1)]

    # Since version 2
    regen_rates: _Resources = ()
    """The resources for which some kind has regen by `rate`."""
    decay_rates: _Resources = ()
    effects: _Effects = ()
    stacking: _Effects = ()
    """The effects with `max_stacks` above 1."""
    pulsing: _Effects = ()
    bonuses: Annotated[
        tuple[_Bonus, ...], msgspec.Meta(max_length=MAX_EFFECTS * MAX_ROSTER_RESOURCES)
    ] = ()
    """`(effect, resource, number)` for each whole number that an effect adds to a maximum."""
    attackers: Annotated[int, msgspec.Meta(ge=0, le=MAX_ATTACKERS)] = 0
    """How many attackers an actor remembers."""
    alliances: bool = False
    """Whether the rules have a `[teams]` table."""

    # Since version 3
    bits: Literal[16, 32] = 16
    stats: Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_STATS)] = ()
    instances: Annotated[tuple[_Instances, ...], msgspec.Meta(max_length=MAX_EFFECTS)] = ()
    """`(effect, count)` for each effect that may have several instances."""
    ticks_per_second: Annotated[int, msgspec.Meta(ge=0, le=MAX_TICKS_PER_SECOND)] = 0
    """0 if the rules have none."""
    notes: Annotated[tuple[tuple[str, EffectNote], ...], msgspec.Meta(max_length=MAX_EFFECTS)] = ()
    """`(effect, note)` for each effect of which there is more to say than `bonuses` does."""

    # Since version 4
    wide_carries: bool = False
    """Whether some rate has a denominator too large for 16 bits."""
    remainders: bool = False
    """Whether a snapshot's body has the optional column. Only a stored header ever sets this."""

    @classmethod
    def from_rules(cls, model: Model, fingerprint: int, capacity: int) -> "Layout":
        """Return the layout of a roster with these rules and this many rows."""
        effects = list(zip(model.effect_names, model.effects, strict=True))
        bonuses = []
        notes = []
        for name, effect in effects:
            for resource, bonus in zip(model.resource_names, effect.max, strict=True):
                if bonus:
                    bonuses.append((name, resource, bonus))
            note = EffectNote.from_rule(effect, model)
            # A note is left out if `all_notes` can rebuild it from `bonuses`. Version 2 could save
            # an effect with a pulse, but only a note records the pulse's action and amount.
            if note.pulse or not note.fits_version_2():
                notes.append((name, note))

        return cls(
            rules=f"{fingerprint:016x}",
            capacity=capacity,
            resources=model.resource_names,
            delays=resources_where(model, lambda rule: rule.regen and rule.regen.delay_ticks),
            maximums=resources_where(model, lambda rule: rule.per_actor_max),
            kinds=model.kind_names,
            regen_rates=resources_where(model, lambda rule: rule.regen and rule.regen.rate),
            decay_rates=resources_where(model, lambda rule: rule.decay and rule.decay.rate),
            effects=model.effect_names,
            stacking=tuple(name for name, effect in effects if effect.max_stacks > 1),
            pulsing=tuple(name for name, effect in effects if effect.pulse),
            bonuses=tuple(bonuses),
            attackers=model.attackers.count if model.attackers else 0,
            alliances=model.allied is not None,
            bits=32 if model.bits == 32 else 16,  # the type checker needs a literal, not an int
            stats=model.stat_names,
            instances=tuple(
                (name, effect.instances) for name, effect in effects if effect.instances > 1
            ),
            ticks_per_second=model.ticks_per_second or 0,
            notes=tuple(notes),
            wide_carries=bool(resources_where(model, _needs_wide_carry)),
        )

    @property
    def limit(self) -> int:
        """The largest level, amount or count of ticks."""
        return LIMITS[self.bits]

    # Versions

    def version(self) -> int:
        """Return the first version of the format that can hold this header.

        The keys of version 2 all come with columns, so this returns 1 for them.
        `Placement.version` takes the columns into account too.
        """
        has_clocks = any(note.clock is not None for _, note in self.notes)
        if self.wide_carries or self.remainders or has_clocks:
            return 4
        is_large = len(self.kinds) > _KINDS_IN_A_BYTE or len(self.effects) > _EFFECTS_IN_A_WORD
        has_key_of_version_3 = self.stats or self.instances or self.ticks_per_second or self.notes
        if is_large or has_key_of_version_3 or self.bits != 16:
            return 3
        return 1

    def matches_header(self, header: "Layout") -> bool:
        """Return whether a snapshot's header is this layout, as any release would write it."""
        return header == self or header == self.without_notes()

    def without_notes(self) -> "Layout":
        """Return the header that these rules had before version 3, with no notes or tick rate.

        If the rules have an effect that could not be saved then, return the layout as it is.
        """
        if all(note.fits_version_2() for _, note in self.notes):
            return msgspec.structs.replace(self, ticks_per_second=0, notes=())
        return self

    def all_notes(self) -> Notes:
        """Return the notes by effect, with the `bonuses` of version 2 turned into notes too.

        A migration reads these, so it needs no code for `bonuses`.
        """
        modifiers: dict[str, list[tuple[str, int, int, int]]] = {}
        for effect, resource, bonus in self.bonuses:
            modifiers.setdefault(effect, []).append((resource, bonus, 0, 0))
        notes = {effect: EffectNote(max=tuple(modifiers[effect])) for effect in modifiers}
        notes.update(self.notes)  # a full note includes the effect's bonuses
        return notes

    # The names of the columns' slots, for the table in `schema`

    def kind_slots(self) -> tuple[str, ...]:
        """Return a name for each byte of a kind's number, low byte first."""
        return ("", "high") if len(self.kinds) > _KINDS_IN_A_BYTE else ("",)

    def carry_slots(self) -> tuple[str, ...]:
        """Return a name for each rate, such as "mana.regen"."""
        regen_slots = [f"{name}.regen" for name in self.regen_rates]
        decay_slots = [f"{name}.decay" for name in self.decay_rates]
        return (*regen_slots, *decay_slots)

    def attacker_slots(self) -> tuple[str, ...]:
        """Return a name for each position in an actor's list of attackers."""
        return tuple(str(position) for position in range(self.attackers))

    def instance_slots(self, effects: Iterable[str]) -> list[str]:
        """Return a name for each instance of these effects.

        The first instance has the effect's own name. The others add a tab, which no effect has in
        its name, and their number from 2 up.
        """
        counts = dict(self.instances)
        slots = []
        for effect in effects:
            slots.append(effect)
            if effect in counts:
                slots += [f"{effect}\t{number}" for number in range(2, counts[effect] + 1)]
        return slots

    def tick_slots(self) -> list[str]:
        return self.instance_slots(self.effects)

    def stack_slots(self) -> list[str]:
        return self.instance_slots(self.stacking)

    def pulse_slots(self) -> list[str]:
        return self.instance_slots(self.pulsing)

    def amount_slots(self) -> list[str]:
        """Return the instances that store an amount."""
        with_amounts = self._effects_with_amounts()
        return self.instance_slots(name for name in self.effects if name in with_amounts)

    def remainder_slots(self) -> list[str]:
        """Return the instances that store both an amount and stacks."""
        with_amounts = self._effects_with_amounts()
        return self.instance_slots(name for name in self.stacking if name in with_amounts)

    def source_slots(self) -> list[str]:
        """Return the instances that store a source: of effects that pulse or have several."""
        with_sources = {*self.pulsing, *(name for name, _ in self.instances)}
        return self.instance_slots(name for name in self.effects if name in with_sources)

    def _effects_with_amounts(self) -> set[str]:
        """Return the effects that have a pulse, or an "amount" in their rule."""
        return {*self.pulsing, *(name for name, note in self.notes if note.needs_amount)}


def _needs_wide_carry(resource: Resource) -> bool:
    rates = [rule.rate for rule in (resource.regen, resource.decay) if rule and rule.rate]
    return any(rate.denominator > LIMITS[16] for rate in rates)


# Looking up slots, and the rules that they belong to


def effect_of(slot: str) -> str:
    """Return the name of the effect that one of `Layout.instance_slots` belongs to."""
    return slot.partition("\t")[0]


def effect_rule(model: Model, slot: str) -> Effect:
    """Return an effect's rule, given its name or the slot of one of its instances."""
    return model.effects[bisect_left(model.effect_names, effect_of(slot))]  # the names are sorted


def rules_by_kind(model: Model, resource: str) -> list[Resource]:
    """Return the resource's rule for each kind."""
    number = model.resource_names.index(resource)
    return [kind.resources[number] for kind in model.kinds]


def resources_where(model: Model, test: Callable[[Resource], object]) -> tuple[str, ...]:
    """Return the resources whose rule passes the test for at least one kind."""
    return tuple(
        name for name in model.resource_names if any(map(test, rules_by_kind(model, name)))
    )


def slot_number(name: str, slots: tuple[str, ...]) -> int:
    """Return the position of a name among some slots, or NONE if it has no slot."""
    return slots.index(name) if name in slots else constants.NONE


def divide_rounding_up(dividend: int, divisor: int) -> int:
    return (dividend + divisor - 1) // divisor
