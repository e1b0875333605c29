"""Many actors under one game's rules. Each method checks its arguments and calls the kernel."""

import copy
from collections.abc import Iterator
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arguments, _kernel, _subclasses
from tiptap_actors._container import Bytes
from tiptap_actors.errors import RosterFullError
from tiptap_actors.roster import batch as batches
from tiptap_actors.roster import results, snapshots
from tiptap_actors.roster.batch import Name
from tiptap_actors.roster.hit import Hit
from tiptap_actors.roster.layout import MAX_CAPACITY, Block, Layout
from tiptap_actors.rules.rules import Rules

WORLD = 0
"""Nobody's id: the source of lava and falls. It acts as a stale id."""

_CAPACITIES = _arguments.Range(1, MAX_CAPACITY)


class Roster:
    """Roster(rules, capacity)\n--\n
    A fixed number of rows, each free or holding one actor.

    An actor is known by the id that `spawn` gives. After `despawn` the id is stale: calls on it
    change nothing and give 0 or False. A resource, kind or damage type is a name or its number.
    Use a roster from one thread at a time.
    """

    __slots__ = (
        "_block",
        "_damage_types",
        "_ids",
        "_kinds",
        "_layout",
        "_resources",
        "_rows",
        "_rules",
    )

    def __init__(self, rules: Rules, capacity: SupportsIndex) -> None:
        if not isinstance(rules, Rules):
            raise TypeError(f"rules must be a Rules, not {type(rules).__name__}")
        rows = _CAPACITIES.number(capacity, "capacity")
        # Batches, timelines and calls in progress rely on the block never being replaced.
        if getattr(self, "_rules", None) is not None:
            raise TypeError("this Roster is already initialised; make a new one")
        layout = Layout.of(rules, rows)
        block = layout.new_block()
        self._rows = _kernel.Rows(rules._tables, layout.views(block))
        self._ids = _arguments.Ids(0, rows - 1)
        self._resources, self._kinds, self._damage_types = rules._names
        self._rules, self._layout, self._block = rules, layout, block

    def _id(self, actor: SupportsIndex) -> int:
        return self._ids.number(actor, "actor")

    def _resource(self, resource: Name) -> int:
        return self._resources.number(resource, "resource")

    def _row(self, actor: SupportsIndex) -> int:
        row = self._rows.find(self._id(actor))
        if row < 0:
            raise IndexError(f"actor is {actor}, a stale id, which has no row or kind")
        return row

    # Coming and going

    def spawn(self, team: SupportsIndex = 0, kind: Name = "default") -> int:
        """Add an actor and return its id. Raises RosterFullError if no row is free."""
        side = _arguments.TEAMS.number(team, "team")
        actor = self._rows.spawn(side, self._kinds.number(kind, "kind"))
        if actor == 0:
            raise RosterFullError(f"all {self._rows.capacity} rows are in use")
        return actor

    def despawn(self, actor: SupportsIndex) -> bool:
        """Free the actor's row. False if the id was already stale."""
        return self._rows.despawn(self._id(actor))

    def kill(self, actor: SupportsIndex) -> bool:
        """Empty life, protected or not. False unless the actor was alive."""
        return self._rows.kill(self._id(actor))

    def revive(self, actor: SupportsIndex) -> bool:
        """Bring the actor back now, ending any countdown. False unless it was down."""
        return self._rows.revive(self._id(actor))

    def begin_respawn(self, actor: SupportsIndex, ticks: SupportsIndex) -> bool:
        """Start the countdown of an actor that is down and has none running. 0 acts as 1."""
        who = self._id(actor)
        return self._rows.begin_respawn(who, _arguments.AMOUNTS.number(ticks, "ticks"))

    def protect(self, actor: SupportsIndex, ticks: SupportsIndex) -> bool:
        """Stop hits on a living actor for `ticks`. Returns whether that lengthened protection."""
        who = self._id(actor)
        return self._rows.protect(who, _arguments.AMOUNTS.number(ticks, "ticks"))

    def unprotect(self, actor: SupportsIndex) -> bool:
        """End protection. Returns whether there was any."""
        return self._rows.unprotect(self._id(actor))

    def tick(self) -> list[int]:
        """Run one tick of timers, regen and decay. Returns who came back, in row order."""
        return self._rows.tick()

    # Changing levels

    def hit(
        self,
        source: SupportsIndex,
        target: SupportsIndex,
        amount: SupportsIndex,
        damage_type: Name = "default",
        source_team: SupportsIndex | None = None,
    ) -> Hit:
        """Hit `target` under the rules of its kind.

        `source_team` stands in for the source's team: pass the one it had when it fired.
        """
        attacker = self._ids.number(source, "source")
        victim = self._ids.number(target, "target")
        damage = _arguments.AMOUNTS.number(amount, "amount")
        type_number = self._damage_types.number(damage_type, "damage_type")
        team = _arguments.TEAMS_OR_NONE.number(source_team, "source_team")
        return results.hit_of(self._rows.hit(attacker, victim, damage, type_number, team))

    def drain(self, actor: SupportsIndex, resource: Name, amount: SupportsIndex) -> int:
        """Take up to `amount`, past layers and protection. Returns what was taken."""
        who, what = self._id(actor), self._resource(resource)
        return self._rows.drain(who, what, _arguments.AMOUNTS.number(amount, "amount"))

    def refill(
        self,
        actor: SupportsIndex,
        resource: Name,
        amount: SupportsIndex,
        ceiling: SupportsIndex | None = None,
    ) -> int:
        """Add up to `amount`, stopping at `ceiling` or else the maximum. Returns what was added."""
        who, what = self._id(actor), self._resource(resource)
        offered = _arguments.AMOUNTS.number(amount, "amount")
        limit = _arguments.AMOUNTS_OR_NONE.number(ceiling, "ceiling")
        return self._rows.refill(who, what, offered, limit)

    def spend(self, actor: SupportsIndex, resource: Name, amount: SupportsIndex) -> bool:
        """Take all of `amount` and return True, or take nothing."""
        who, what = self._id(actor), self._resource(resource)
        return self._rows.spend(who, what, _arguments.AMOUNTS.number(amount, "amount"))

    def set_level(self, actor: SupportsIndex, resource: Name, level: SupportsIndex) -> bool:
        """Set a level, even above the maximum. False while down, unless the resource is kept."""
        who, what = self._id(actor), self._resource(resource)
        return self._rows.set_level(who, what, _arguments.AMOUNTS.number(level, "level"))

    # Changing the actor: these work while down, and change no level

    def set_maximum(self, actor: SupportsIndex, resource: Name, maximum: SupportsIndex) -> bool:
        """Give the actor its own maximum. Raises ValueError unless `per_actor_max` is set."""
        who, what = self._id(actor), self._resource(resource)
        limit = _arguments.MAXIMUMS.number(maximum, "maximum")
        if not self._rows.has_own_maximums(what):
            name = self._rules.resources[what]
            raise ValueError(
                f"resource is {name!r}; set_maximum needs one with per_actor_max = true"
            )
        return self._rows.set_maximum(who, what, limit)

    def set_team(self, actor: SupportsIndex, team: SupportsIndex) -> bool:
        """Move the actor to a team."""
        who = self._id(actor)
        return self._rows.set_team(who, _arguments.TEAMS.number(team, "team"))

    def set_kind(self, actor: SupportsIndex, kind: Name) -> bool:
        """Put the actor under another kind's rules. Its levels and timers stay."""
        who = self._id(actor)
        return self._rows.set_kind(who, self._kinds.number(kind, "kind"))

    # Reading

    def level(self, actor: SupportsIndex, resource: Name) -> int:
        """How much of the resource the actor has."""
        who, what = self._id(actor), self._resource(resource)
        return self._rows.level(who, what)

    def maximum(self, actor: SupportsIndex, resource: Name) -> int:
        """The actor's own maximum if it has one, else its kind's."""
        who, what = self._id(actor), self._resource(resource)
        return self._rows.maximum(who, what)

    def is_alive(self, actor: SupportsIndex) -> bool:
        """Whether the actor is spawned and has life."""
        return self._rows.is_alive(self._id(actor))

    def team(self, actor: SupportsIndex) -> int:
        """The actor's team."""
        return self._rows.team(self._id(actor))

    def countdown(self, actor: SupportsIndex) -> int:
        """Ticks until the actor comes back; 0 if it is alive or no countdown is running."""
        return self._rows.countdown(self._id(actor))

    def protection(self, actor: SupportsIndex) -> int:
        """Ticks until hits can land again."""
        return self._rows.protection(self._id(actor))

    def kind(self, actor: SupportsIndex) -> str:
        """The name of the actor's kind. Raises IndexError for a stale id."""
        return self._kinds.names[self._rows.kind_at(self._row(actor))]

    def row(self, actor: SupportsIndex) -> int:
        """Where the actor lies in the game's own arrays. Raises IndexError for a stale id."""
        return self._row(actor)

    def ids(self) -> NDArray[np.int64]:
        """The id in each row; 0 where the row is free."""
        ids = np.empty(self._rows.capacity, np.int64)
        self._rows.id_of_each_row(ids)
        return ids

    @property
    def elapsed(self) -> int:
        """How many ticks have run."""
        return self._rows.elapsed()

    @property
    def rules(self) -> Rules:
        """The rules that the roster was made with."""
        return self._rules

    @property
    def capacity(self) -> int:
        """The number of rows."""
        return self._rows.capacity

    @property
    def batch(self) -> batches.Batch:
        """Twins of the single calls that take and give arrays."""
        # Made afresh, as a stored one would form a cycle and keep a dropped roster's memory alive.
        return batches.new_batch(
            self, self._rows, self._ids, self._resources, self._kinds, self._damage_types
        )

    def __len__(self) -> int:
        return self._rows.count()

    def __iter__(self) -> Iterator[int]:
        """The ids spawned right now, in row order. It is safe to despawn along the way."""
        return iter(self._rows.spawned_ids())

    def __contains__(self, actor: SupportsIndex) -> bool:
        return self._rows.find(self._id(actor)) >= 0

    def __repr__(self) -> str:
        rows = f"{len(self)} of {self.capacity} rows"
        return f"<{type(self).__name__} with {rows} at tick {self.elapsed}>"

    # Saving and copying

    def snapshot(self) -> bytes:
        """The whole state, as the same bytes on every machine and build."""
        return snapshots.write(self._layout, self._block)

    def restore(self, data: Bytes, migrate: bool = False) -> None:
        """Go back to a snapshot, or raise SnapshotError and change nothing.

        With `migrate`, the snapshot may come from other rules or a smaller capacity.
        """
        self._load(snapshots.to_block(data, self._rules, self._layout, migrate))

    def _load(self, block: Block) -> None:
        self._block[...] = block
        self._rows.edits += 1

    def checksum(self) -> int:
        """64 bits over the state that `snapshot` holds."""
        return snapshots.checksum(self._rules.fingerprint, self._layout, self._block.data)

    def __copy__(self) -> Self:
        twin = self._clone()
        _subclasses.set_attributes(twin, _subclasses.added_attributes(self, Roster))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = self._clone()
        added = _subclasses.added_attributes(self, Roster)
        _subclasses.set_attributes(twin, copy.deepcopy(added, memo))
        return twin

    def _clone(self) -> Self:
        twin = type(self).__new__(type(self))
        Roster.__init__(twin, self._rules, self._rows.capacity)
        twin._load(self._block)
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return _subclasses.reduced(
            self, Roster, (self._rules, self.capacity, Roster.snapshot(self))
        )

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        (rules, capacity, data), added = state
        Roster.__init__(self, rules, capacity)
        Roster.restore(self, data)
        _subclasses.set_attributes(self, added)
