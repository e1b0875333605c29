"""These records hold a game's rules, with every override merged and every default filled in.

The fingerprint in stored snapshots hashes these fields. A new field goes last, with a default that
means what the rules meant without it, and no field's name or default ever changes.
"""

from typing import Literal, NamedTuple

MAX_ROSTER_RESOURCES = 16
MAX_KINDS = 255  # besides "default", so that a kind fits in a byte
MAX_DAMAGE_TYPES = 255  # besides "default"
MAX_EFFECTS = 64
MAX_STACKS = 255
MAX_ATTACKERS = 16
FOREVER = 65535  # as an effect's length

Rounding = Literal["down", "up"]


class Ratio(NamedTuple):
    numerator: int
    denominator: int


class Decay(NamedTuple):
    amount: int
    every_ticks: int = 1
    rate: Ratio | None = None  # a tick; with it, amount is 0 and every_ticks is 1


class Regen(NamedTuple):
    amount: int
    every_ticks: int = 1
    delay_ticks: int = 0
    delay_after: Literal["hit", "use"] = "hit"
    rate: Ratio | None = None  # as in Decay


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


class Resist(NamedTuple):
    resource: str
    half_at: int


class Damage(NamedTuple):
    """A relation of None is blocked."""

    absorb: tuple[Layer, ...] = ()
    flat: int = 0
    enemy: Relation | None = Relation()
    ally: Relation | None = None
    self: Relation | None = Relation()
    flat_leak: int = 0
    floor: int = 0
    resist: Resist | None = None
    ignores_protection: bool = False
    needs_living_source: bool = False


class Pulse(NamedTuple):
    every_ticks: int
    action: Literal["hit", "refill", "drain"]
    amount: int
    damage_type: str  # "default" unless it hits
    resource: str  # the life resource if it hits


class Effect(NamedTuple):
    ticks: int
    again: Literal["refresh", "extend", "restart", "ignore"]
    max_stacks: int
    keep: bool
    hostile: bool
    pulse: Pulse | None
    dealt: tuple[Ratio | None, ...]  # by damage type; None is blocked
    taken: tuple[Ratio | None, ...]
    max: tuple[int, ...]  # by resource
    fill: bool
    cures: tuple[str, ...]  # sorted


class Attackers(NamedTuple):
    count: int  # type: ignore[assignment]  # hides tuple.count
    ticks: int


class Kind(NamedTuple):
    resources: tuple[Resource, ...]
    respawn: Respawning
    damage: tuple[Damage, ...]
    immune: tuple[str, ...] = ()  # sorted


class Model(NamedTuple):
    resource_names: tuple[str, ...]
    kind_names: tuple[str, ...]
    damage_type_names: tuple[str, ...]
    kinds: tuple[Kind, ...]
    effect_names: tuple[str, ...] = ()
    effects: tuple[Effect, ...] = ()
    attackers: Attackers | None = None
    allied: tuple[tuple[int, int], ...] | None = None  # sorted, low team first; None: no [teams]
    ticks_per_second: int | None = None
    game: str = "{}"  # JSON with sorted keys, which is hashable and tells 1 from 1.0 and true
