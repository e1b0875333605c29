"""A `Layout` says which columns a roster has.

It is also a snapshot's header, so a snapshot can be read without its rules.
"""

from collections.abc import Callable
from typing import Annotated, TypeAlias

import msgspec

from tiptap_actors._kernel import bits
from tiptap_actors.rules.model import (
    MAX_ATTACKERS,
    MAX_EFFECTS,
    MAX_KINDS,
    MAX_ROSTER_RESOURCES,
    Model,
    Resource,
)

MAX_CAPACITY = 1 << bits.ROW_BITS

_Resources: TypeAlias = Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_ROSTER_RESOURCES)]
_Effects: TypeAlias = Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_EFFECTS)]
_Bonus: TypeAlias = tuple[str, str, Annotated[int, msgspec.Meta(ge=-65535, le=65535)]]

# The keys that list some of the resources, and some of the effects.
OF_RESOURCES = "delays", "maximums", "regen_rates", "decay_rates"
OF_EFFECTS = "stacking", "pulsing"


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

    @classmethod
    def of(cls, model: Model, fingerprint: int, capacity: int) -> "Layout":
        effects = dict(zip(model.effect_names, model.effects, strict=True))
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
        )

    def rates(self) -> tuple[str, ...]:
        """A name for each rate, which needs a column for its carry."""
        regens = (f"{name}.regen" for name in self.regen_rates)
        return (*regens, *(f"{name}.decay" for name in self.decay_rates))

    def places(self) -> tuple[str, ...]:
        """A name for each place in an actor's list of attackers."""
        return tuple(str(place) for place in range(self.attackers))


def of_each_kind(model: Model, resource: str) -> list[Resource]:
    at = model.resource_names.index(resource)
    return [kind.resources[at] for kind in model.kinds]


def resources_where(model: Model, holds: Callable[[Resource], object]) -> tuple[str, ...]:
    """The resources of which something holds for any kind."""
    names = model.resource_names
    return tuple(name for name in names if any(map(holds, of_each_kind(model, name))))
