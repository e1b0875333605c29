"""Rules with every override merged and every default filled in.

The fingerprint in stored snapshots hashes these fields in this order. A field added later must
leave the encoding of rules that do not use it unchanged.
"""

from typing import Literal, NamedTuple

MAX_RESOURCES = 16
MAX_KINDS = 255  # besides "default", so that a kind fits in a byte
MAX_DAMAGE_TYPES = 255  # besides "default"

Rounding = Literal["down", "up"]


class Ratio(NamedTuple):
    numerator: int
    denominator: int


class Decay(NamedTuple):
    amount: int
    every_ticks: int = 1


class Regen(NamedTuple):
    amount: int
    every_ticks: int = 1
    delay_ticks: int = 0
    delay_after: Literal["hit", "use"] = "hit"


class Resource(NamedTuple):
    max: int
    spawn: int | None  # None: the actor's own maximum
    keep: bool = False
    per_actor_max: bool = False
    regen: Regen | None = None
    decay: Decay | None = None


class Respawning(NamedTuple):
    ticks: int | None = None  # None: manual
    protection_ticks: int = 0


class Layer(NamedTuple):
    resource: str
    share: Ratio = Ratio(1, 1)
    round: Rounding = "down"
    leak: int = 0


class Relation(NamedTuple):
    scale: Ratio = Ratio(1, 1)
    round: Rounding = "down"
    min: int = 0


class Damage(NamedTuple):
    """A relation of None is blocked."""

    absorb: tuple[Layer, ...] = ()
    flat: int = 0
    enemy: Relation | None = Relation()
    ally: Relation | None = None
    self: Relation | None = Relation()


class Kind(NamedTuple):
    resources: tuple[Resource, ...]
    respawn: Respawning
    damage: tuple[Damage, ...]


class Model(NamedTuple):
    resource_names: tuple[str, ...]
    kind_names: tuple[str, ...]
    damage_type_names: tuple[str, ...]
    kinds: tuple[Kind, ...]

    def longest_delay(self, resource: int) -> int:
        regens = [kind.resources[resource].regen for kind in self.kinds]
        return max(regen.delay_ticks if regen else 0 for regen in regens)

    def delayed(self) -> tuple[str, ...]:
        """The resources that need a column for their regen delay."""
        return tuple(name for at, name in enumerate(self.resource_names) if self.longest_delay(at))

    def per_actor(self) -> tuple[str, ...]:
        """The resources that need a column for each actor's own maximum."""
        resources = zip(self.resource_names, self.kinds[0].resources, strict=True)
        return tuple(name for name, resource in resources if resource.per_actor_max)
