"""A `Layout` says which columns a roster has.

It is also a snapshot's header, so a snapshot can be read without its rules.
"""

from collections.abc import Callable, Iterable
from typing import Annotated, Literal, TypeAlias

import msgspec

from tiptap_actors._kernel import constants as bits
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

MAX_CAPACITY = 1 << bits.ROW_BITS

_Resources: TypeAlias = Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_ROSTER_RESOURCES)]
_Effects: TypeAlias = Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_EFFECTS)]
_Added: TypeAlias = Annotated[int, msgspec.Meta(ge=-LIMITS[32], le=LIMITS[32])]
_Percent: TypeAlias = Annotated[int, msgspec.Meta(ge=-MAX_PERCENT, le=MAX_PERCENT)]
_Sign: TypeAlias = Annotated[int, msgspec.Meta(ge=-1, le=1)]
_Bonus: TypeAlias = tuple[str, str, _Added]
_Instances: TypeAlias = tuple[str, Annotated[int, msgspec.Meta(ge=2, le=MAX_INSTANCES)]]

NEWEST_VERSION = 4

# The most kinds and effects that a header before version 3 can have
_KINDS_IN_A_BYTE, _EFFECTS_IN_A_WORD = 256, 64

# The keys that list some of the resources, and some of the effects.
OF_RESOURCES = "delays", "maximums", "regen_rates", "decay_rates"
OF_EFFECTS = "stacking", "pulsing"


class EffectNote(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a migration must know of the rule that a running effect was saved under."""

    pulse: tuple[Literal["hit", "refill", "drain", "report"], _Added] | None = None
    max: Annotated[
        tuple[tuple[str, _Added, _Percent, _Sign], ...],
        msgspec.Meta(max_length=MAX_ROSTER_RESOURCES),
    ] = ()
    """The fields of a `Modifier`, for each maximum that it changes."""
    max_per_stack: bool = False
    keeps_share: bool = False
    needs_amount: bool = False
    clock: str | None = None

    @classmethod
    def of(cls, effect: Effect, model: Model) -> "EffectNote":
        return cls(
            pulse=effect.pulse and (effect.pulse.action, effect.pulse.amount),
            max=tuple((*each,) for each in effect.maximums(model.resource_names)),
            max_per_stack=effect.max_per_stack,
            keeps_share=effect.fill == "share",
            needs_amount=effect.needs_amount(),
            clock=effect.clock,
        )

    def fits_version_2(self) -> bool:
        """Whether such an effect could be saved before there were notes."""
        is_scaled = any(percent for _, _, percent, _ in self.max)
        has_later_key = self.max_per_stack or self.keeps_share or self.needs_amount or self.clock
        return not (is_scaled or has_later_key)


class Layout(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A new key goes last, with a default under which the rules need no new column."""

    rules: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{16}\Z")]
    capacity: Annotated[int, msgspec.Meta(ge=1, le=MAX_CAPACITY)]
    resources: _Resources
    delays: _Resources
    maximums: _Resources
    kinds: Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_KINDS + 1)]
    regen_rates: _Resources = ()
    decay_rates: _Resources = ()
    effects: _Effects = ()
    stacking: _Effects = ()
    pulsing: _Effects = ()
    # (effect, resource, what it adds), so that migration can take back what a lost effect gave
    bonuses: Annotated[
        tuple[_Bonus, ...], msgspec.Meta(max_length=MAX_EFFECTS * MAX_ROSTER_RESOURCES)
    ] = ()
    attackers: Annotated[int, msgspec.Meta(ge=0, le=MAX_ATTACKERS)] = 0
    alliances: bool = False
    bits: Literal[16, 32] = 16
    stats: Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_STATS)] = ()
    instances: Annotated[tuple[_Instances, ...], msgspec.Meta(max_length=MAX_EFFECTS)] = ()
    ticks_per_second: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 0
    # For each effect of which there is more to say than `bonuses` does
    notes: Annotated[tuple[tuple[str, EffectNote], ...], msgspec.Meta(max_length=MAX_EFFECTS)] = ()
    wide_carries: bool = False
    # Only a stored header has this, where its body has the optional columns
    remainders: bool = False

    @classmethod
    def of(cls, model: Model, fingerprint: int, capacity: int) -> "Layout":
        effects = dict(zip(model.effect_names, model.effects, strict=True))
        notes = {name: EffectNote.of(effect, model) for name, effect in effects.items()}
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
            stacking=tuple(name for name in effects if effects[name].max_stacks > 1),
            pulsing=tuple(name for name in effects if effects[name].pulse),
            bonuses=tuple(
                (name, resource, bonus)
                for name in effects
                for resource, bonus in zip(model.resource_names, effects[name].max, strict=True)
                if bonus
            ),
            attackers=model.attackers.count if model.attackers else 0,
            alliances=model.allied is not None,
            bits=32 if model.bits == 32 else 16,
            stats=model.stat_names,
            instances=tuple((name, e.instances) for name, e in effects.items() if e.instances > 1),
            ticks_per_second=model.ticks_per_second or 0,
            notes=tuple(
                (name, note)
                for name, note in notes.items()
                if note.pulse or not note.fits_version_2()
            ),
            wide_carries=bool(resources_where(model, _needs_wide_carry)),
        )

    @property
    def limit(self) -> int:
        return LIMITS[self.bits]

    def version(self) -> int:
        """The first snapshot format with these keys. A column may need a later one."""
        if (
            self.wide_carries
            or self.remainders
            or any(note.clock is not None for _, note in self.notes)
        ):
            return 4
        is_large = len(self.kinds) > _KINDS_IN_A_BYTE or len(self.effects) > _EFFECTS_IN_A_WORD
        says_more = self.stats or self.instances or self.ticks_per_second or self.notes
        return 3 if is_large or says_more or self.bits != 16 else 1

    def without_notes(self) -> "Layout":
        """The header that these rules had before version 3, if they could be written then."""
        if all(note.fits_version_2() for _, note in self.notes):
            return msgspec.structs.replace(self, ticks_per_second=0, notes=())
        return self

    def all_notes(self) -> dict[str, EffectNote]:
        """By effect, with those that `bonuses` stands for."""
        added: dict[str, list[tuple[str, int, int, int]]] = {}
        for effect, resource, bonus in self.bonuses:
            added.setdefault(effect, []).append((resource, bonus, 0, 0))
        return {name: EffectNote(max=tuple(added[name])) for name in added} | dict(self.notes)

    def kind_bytes(self) -> tuple[str, ...]:
        return ("", "high") if len(self.kinds) > _KINDS_IN_A_BYTE else ("",)

    def instance_slots(self, effects: Iterable[str]) -> list[str]:
        """A name for each instance of these effects. The first has the effect's own."""
        counts = dict(self.instances)
        return [
            f"{name}\t{number + 1}" if number else name  # no effect has a tab in its name
            for name in effects
            for number in range(counts.get(name, 1))
        ]

    def tick_slots(self) -> list[str]:
        return self.instance_slots(self.effects)

    def stack_slots(self) -> list[str]:
        return self.instance_slots(self.stacking)

    def pulse_slots(self) -> list[str]:
        return self.instance_slots(self.pulsing)

    def amount_slots(self) -> list[str]:
        return self._pulsing_and(name for name, note in self.notes if note.needs_amount)

    def remainder_slots(self) -> list[str]:
        with_amounts = {*self.pulsing, *(name for name, note in self.notes if note.needs_amount)}
        return self.instance_slots(name for name in self.stacking if name in with_amounts)

    def source_slots(self) -> list[str]:
        return self._pulsing_and(name for name, _ in self.instances)

    def _pulsing_and(self, others: Iterable[str]) -> list[str]:
        wanted = {*self.pulsing, *others}
        return self.instance_slots(name for name in self.effects if name in wanted)

    def rates(self) -> tuple[str, ...]:
        """A name for each rate, which needs a column for its carry."""
        regens = (f"{name}.regen" for name in self.regen_rates)
        return (*regens, *(f"{name}.decay" for name in self.decay_rates))

    def places(self) -> tuple[str, ...]:
        """A name for each place in an actor's list of attackers."""
        return tuple(str(place) for place in range(self.attackers))


def effect_of(slot: str) -> str:
    """The effect that one of `Layout.instance_slots` belongs to."""
    return slot.partition("\t")[0]


def of_each_kind(model: Model, resource: str) -> list[Resource]:
    at = model.resource_names.index(resource)
    return [kind.resources[at] for kind in model.kinds]


def resources_where(model: Model, holds: Callable[[Resource], object]) -> tuple[str, ...]:
    """The resources of which something holds for any kind."""
    names = model.resource_names
    return tuple(name for name in names if any(map(holds, of_each_kind(model, name))))


def _needs_wide_carry(rule: Resource) -> bool:
    rates = [drift.rate for drift in (rule.regen, rule.decay) if drift and drift.rate]
    return any(rate.denominator > LIMITS[16] for rate in rates)


def slot_of(name: str, slots: tuple[str, ...]) -> int:
    return slots.index(name) if name in slots else bits.NONE
