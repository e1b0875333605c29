"""These records hold a game's rules, with every override merged and every default filled in.

Most fields are the key of the same name in a rule file, which `docs/rules.md` and `docs/combat.md`
describe. The comments here are for what differs. All times are in ticks.

These records are stored data. The fingerprint in a snapshot hashes their fields, and a pickle of
`Rules` names their classes. So no class or field is ever renamed, and no default ever changes. A
new field goes last, with a default that means what the rules meant without it.
"""

from typing import Literal, NamedTuple

# These are the limits on a file, which `docs/rules.md` lists. `roster/memory/layout.py` checks a
# snapshot's header against several of them, so lowering one can refuse existing saves. The
# limit on a name's length is in `_names.py`, and those on the text itself are in `parsing.py`.
MAX_ROSTER_RESOURCES = 16
# MAX_KINDS does not count "default". A row holds its kind in two bytes, so this cannot pass 65535.
# Each kind also takes memory: `roster/tables/hit_plans.py` has entries for it in every damage type.
MAX_KINDS = 4095
MAX_DAMAGE_TYPES = 255  # besides "default"
MAX_DAMAGE_VARIANTS = 131_072  # each is one damage type, as one kind has changed it
MAX_EFFECTS = 1024
MAX_STATS = 64
MAX_CLOCKS = 255
MAX_INSTANCES = 16
MAX_STACKS = 255
MAX_ATTACKERS = 16
MAX_PERCENT = 65535
MAX_RATIO_TERM = 65535  # the largest numerator or denominator of a ratio that is not a rate
MIN_STAT = -(2**31)
MAX_STAT = 2**31 - 1
DEFAULT_BITS = 16
LIMITS = {16: 65535, 32: 2**31 - 1}  # of levels, amounts and tick counts, by their bits

Rounding = Literal["down", "up"]


class Ratio(NamedTuple):
    """An exact fraction, in its lowest terms."""

    numerator: int
    denominator: int


UNCHANGED = Ratio(1, 1)
Factors = tuple[Ratio | None, ...]
"""A multiplier for each damage type, by the type's number. None blocks the type."""


class Decay(NamedTuple):
    """How a level that is above its maximum falls."""

    amount: int
    every_ticks: int = 1
    rate: Ratio | None = None  # points a tick; with it, `amount` is 0 and `every_ticks` is 1


class Regen(NamedTuple):
    """How a level that is below its maximum rises, and what pauses that."""

    amount: int
    every_ticks: int = 1
    delay_ticks: int = 0
    delay_after: Literal["hit", "use"] = "hit"
    rate: Ratio | None = None  # as in Decay


class Resource(NamedTuple):
    """One resource, as one kind has it."""

    max: int
    spawn: int | None  # None: the actor's own maximum
    keep: bool = False
    per_actor_max: bool = False
    regen: Regen | None = None
    decay: Decay | None = None


class Respawning(NamedTuple):
    """One kind's `[respawn]` table."""

    ticks: int | None = None  # None: manual
    protection_ticks: int = 0


class Layer(NamedTuple):
    """One entry of a damage type's `absorb`: a resource that takes damage before life does."""

    resource: str
    share: Ratio = Ratio(1, 1)
    round: Rounding = "down"
    leak: int = 0


class Relation(NamedTuple):
    """How a damage type scales a hit on an enemy, on an ally, or on the source itself."""

    scale: Ratio = Ratio(1, 1)
    round: Rounding = "down"
    min: int = 0


class Resist(NamedTuple):
    """A damage type's `resist`: a resource or a stat that reduces damage without wearing down."""

    resource: str | None  # None if a stat resists
    half_at: int
    stat: str | None = None


class Damage(NamedTuple):
    """One damage type, as one kind of target takes it. A relation of None is blocked.

    The key `flat` is held in three fields: `flat` for its amount, `flat_leak` and `flat_stat`.
    """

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
    """An effect's `pulse`: what the effect does to its holder every few ticks.

    This is the rule. The public `Pulse`, in `roster/hit.py`, is the result of one such event. A
    table with only `every_ticks` has the action "report", which changes nothing.
    """

    every_ticks: int
    action: Literal["hit", "refill", "drain", "report"]
    amount: int
    damage_type: str  # "default" unless it hits
    resource: str  # the life resource if it hits


class Modifier(NamedTuple):
    """What an effect does to a resource's maximum or to a stat. Just one number is not 0."""

    name: str  # of the resource or the stat
    add: int = 0
    percent: int = 0
    per_amount: int = 0  # 1 or -1: it adds or subtracts the `amount` that is given to `apply`


class Effect(NamedTuple):
    """One effect, which is the same for every kind.

    The key `max` is held in two fields, `max` and `scaled_max`, which `maximums` puts together.
    The field `max` can hold only whole numbers, and its form is fixed by stored fingerprints.
    """

    ticks: int  # the rules' limit stands for forever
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
    scaled_max: tuple[Modifier, ...] = ()  # its changes to maximums by a percentage or an amount
    max_per_stack: bool = False
    stats: tuple[Modifier, ...] = ()
    instances: int = 1
    per: Literal["source", "application"] = "source"
    healed: Ratio | None = UNCHANGED  # None: blocked
    group: str | None = None
    replaces: tuple[str, ...] = ()  # sorted
    ends_with: str | None = None
    clock: str | None = None  # None: it counts plain ticks
    expires: Literal["all", "stack"] = "all"

    def maximums(self, resources: tuple[str, ...]) -> tuple[Modifier, ...]:
        """Return all of the effect's changes to maximums, given the names of the resources."""
        amounts = zip(resources, self.max, strict=True)
        added = [Modifier(name, add=amount) for name, amount in amounts if amount]
        return (*added, *self.scaled_max)

    def needs_amount(self) -> bool:
        """Return whether `apply` must give an amount, because a maximum or a stat follows it."""
        return any(modifier.per_amount for modifier in (*self.scaled_max, *self.stats))


class Stat(NamedTuple):
    """One stat, as one kind has it."""

    base: int
    min: int = MIN_STAT
    max: int = MAX_STAT


class Attackers(NamedTuple):
    """The `[attackers]` table: how many attackers each actor remembers, and for how long."""

    count: int  # type: ignore[assignment]  # hides tuple.count
    ticks: int


class Kind(NamedTuple):
    """All the rules that can differ by kind.

    `resources`, `damage` and `stats` are in the order of their names in the `Model`.
    """

    resources: tuple[Resource, ...]
    respawn: Respawning
    damage: tuple[Damage, ...]
    immune: tuple[str, ...] = ()  # the effects that it cannot have, sorted
    stats: tuple[Stat, ...] = ()
    taken: Factors = ()  # empty if all are 1
    group: str | None = None
    game: str = "{}"  # how its `game` differs from the top level's, as a JSON merge patch


class Model(NamedTuple):
    """A game's whole rules. A name's position in one of the `..._names` fields is its number."""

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
        """The largest level, amount or tick count."""
        return LIMITS[self.bits]
