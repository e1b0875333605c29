"""These records hold a game's rules, with every override merged and every default filled in.

The fingerprint in stored snapshots hashes these fields. A new field goes last, with a default that
means what the rules meant without it, and no field's name or default ever changes.
"""

from typing import Literal, NamedTuple

MAX_ROSTER_RESOURCES = 16
MAX_KINDS = 4095  # besides "default"
MAX_DAMAGE_TYPES = 255  # besides "default"
MAX_DAMAGE_VARIANTS = 131_072  # each is one damage type, as one kind has changed it
MAX_EFFECTS = 1024
MAX_STATS = 64
MAX_CLOCKS = 255
MAX_INSTANCES = 16
MAX_STACKS = 255
MAX_ATTACKERS = 16
MAX_PERCENT = 65535
MIN_STAT, MAX_STAT = -(2**31), 2**31 - 1
LIMITS = {16: 65535, 32: 2**31 - 1}  # of levels, amounts and tick counts, by their bits

Rounding = Literal["down", "up"]


class Ratio(NamedTuple):
    numerator: int
    denominator: int


UNCHANGED = Ratio(1, 1)
Factors = tuple[Ratio | None, ...]  # by damage type; None is blocked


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
    resource: str | None  # None if a stat resists
    half_at: int
    stat: str | None = None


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
    flat_stat: str | None = None  # in place of `flat`


class Pulse(NamedTuple):
    every_ticks: int
    action: Literal["hit", "refill", "drain", "report"]
    amount: int
    damage_type: str  # "default" unless it hits
    resource: str  # the life resource if it hits


class Modifier(NamedTuple):
    """What an effect does to a resource's maximum or to a stat. Just one number is not 0."""

    name: str
    add: int = 0
    percent: int = 0
    per_amount: int = 0  # 1 or -1: it adds or subtracts the application's amount


class Effect(NamedTuple):
    ticks: int  # the limit is forever
    again: Literal["refresh", "extend", "restart", "ignore"]
    max_stacks: int
    keep: bool
    hostile: bool
    pulse: Pulse | None
    dealt: Factors
    taken: Factors
    max: tuple[int, ...]  # the whole numbers that it adds, by resource
    fill: bool | Literal["share"]
    cures: tuple[str, ...]  # sorted
    scaled_max: tuple[Modifier, ...] = ()  # the maximums that it changes in other ways
    max_per_stack: bool = False
    stats: tuple[Modifier, ...] = ()
    instances: int = 1
    per: Literal["source", "application"] = "source"
    healed: Ratio | None = UNCHANGED
    group: str | None = None
    replaces: tuple[str, ...] = ()  # sorted
    ends_with: str | None = None
    clock: str | None = None  # None: it counts plain ticks
    expires: Literal["all", "stack"] = "all"

    def maximums(self, resources: tuple[str, ...]) -> tuple[Modifier, ...]:
        """All that it does to maximums, given the rules' resources."""
        added = (Modifier(name, n) for name, n in zip(resources, self.max, strict=True) if n)
        return (*added, *self.scaled_max)

    def needs_amount(self) -> bool:
        return any(modifier.per_amount for modifier in (*self.scaled_max, *self.stats))


class Stat(NamedTuple):
    base: int
    min: int = MIN_STAT
    max: int = MAX_STAT


class Attackers(NamedTuple):
    count: int  # type: ignore[assignment]  # hides tuple.count
    ticks: int


class Kind(NamedTuple):
    resources: tuple[Resource, ...]
    respawn: Respawning
    damage: tuple[Damage, ...]
    immune: tuple[str, ...] = ()  # sorted
    stats: tuple[Stat, ...] = ()
    taken: Factors = ()  # empty if all are 1
    group: str | None = None
    game: str = "{}"  # how its `game` differs from the top level's, as a JSON merge patch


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
    bits: int = 16
    stat_names: tuple[str, ...] = ()
    clock_names: tuple[str, ...] = ()

    @property
    def limit(self) -> int:
        return LIMITS[self.bits]
