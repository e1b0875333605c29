"""`Roster` holds many actors. Each of its methods checks its arguments and calls the kernel."""

import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arguments, _arrays, _kernel, _subclasses
from tiptap_actors._container import Bytes
from tiptap_actors.errors import RosterFullError, short_repr
from tiptap_actors.roster import arguments, cloning, numba_access, results, ticking, turns
from tiptap_actors.roster import batch as batches
from tiptap_actors.roster.batch import Actors, Name
from tiptap_actors.roster.explanation import Explanation
from tiptap_actors.roster.hit import Hit, Instance
from tiptap_actors.roster.memory import growth, storage
from tiptap_actors.roster.memory.layout import MAX_CAPACITY
from tiptap_actors.roster.saves import characters
from tiptap_actors.roster.tables import vocabulary
from tiptap_actors.rules.rules import Rules

WORLD = 0
"""Nobody's id: the source of lava and falls. It acts as a stale id."""

_CAPACITIES = _arguments.Range(1, MAX_CAPACITY)
_ALLIES = _arguments.Range(1, 255, ValueError, ", since TEAM_NONE has no allies")
_ABSENCES = _arguments.Range(0, 2**62)
_RELATIONS = vocabulary.RELATIONS
_Instance = Instance


def _within(allowed: _arguments.Range, value: object, name: str) -> int:
    """`allowed.number`, with the common case where the compiler can inline it."""
    number = _arrays.narrowed(value)
    return number if allowed.low <= number <= allowed.high else allowed.number(value, name)


def _optional(allowed: _arguments.Range, value: object, name: str) -> int:
    return _kernel.NONE if value is None else _within(allowed, value, name)


class Roster:
    """Roster(rules, capacity)\n--\n
    A number of rows, each free or holding one actor.

    An actor is known by the id that `spawn` gives. After `despawn` the id is stale: calls on it
    change nothing and give 0 or False. A resource, kind, damage type, effect, stat or clock is a
    name or its number. Use a roster from one thread at a time.
    """

    __slots__ = ("_ids", "_row_storage", "_rows", "_rules", "_vocabulary")

    def __init__(self, rules: Rules, capacity: SupportsIndex) -> None:
        if not isinstance(rules, Rules):
            raise TypeError(f"rules must be a Rules, not {type(rules).__name__}")
        rows = _CAPACITIES.number(capacity, "capacity")
        # Batches, timelines and calls in progress rely on the rows and the rules staying.
        if getattr(self, "_rules", None) is not None:
            raise TypeError("this Roster is already initialised; make a new one")
        self._row_storage = storage.Storage(rules, rows)
        self._rules, self._rows = rules, self._row_storage.rows
        self._ids = _arguments.Ids(0, rows - 1)
        self._vocabulary = self._row_storage.book.vocabulary

    def _id(self, actor: SupportsIndex) -> int:
        return self._id_as(actor, "actor")

    def _id_as(self, actor: SupportsIndex, name: str) -> int:
        """`Ids.number`, with the common case where the compiler can inline it."""
        number = _arrays.narrowed(actor)
        is_id = number >= _kernel.FIRST_ID and number >> _kernel.ID_BITS == 0
        if (is_id or number == _kernel.WORLD) and number & _kernel.ROW_MASK < self._rows.capacity:
            return number
        return self._ids.number(actor, name)

    def _resource(self, resource: Name) -> int:
        return self._vocabulary.resources.number(resource, "resource")

    def _effect(self, effect: Name) -> int:
        return self._vocabulary.effects.number(effect, "effect")

    def _stat(self, stat: Name) -> int:
        return self._vocabulary.stats.number(stat, "stat")

    def _amount(self, value: object, name: str) -> int:
        number = _arrays.narrowed(value)
        return (
            number
            if 0 <= number <= self._rows.limit
            else self._vocabulary.amounts.number(value, name)
        )

    def _spawned(self, field: int, actor: SupportsIndex) -> int:
        """A field that a stale id lacks."""
        value = _kernel.read(self._rows, field, self._id(actor), 0, _kernel.NONE)
        if value < 0:
            raise IndexError(f"actor is {actor}, a stale id, which has no row or kind")
        return value

    # Coming and going

    def spawn(self, team: SupportsIndex = 0, kind: Name = "default") -> int:
        """Add an actor and return its id. Raises RosterFullError if no row is free."""
        side = _within(_arguments.TEAMS, team, "team")
        actor = _kernel.spawn(self._rows, side, self._vocabulary.kinds.number(kind, "kind"))
        if actor == _kernel.WORLD:
            raise RosterFullError(
                f"all {self._rows.capacity} rows are in use; despawn the dead, or call grow"
            )
        return actor

    def spawn_from(
        self,
        data: dict[str, Any],
        team: SupportsIndex | None = None,
        renamed: Mapping[str, str | None] | None = None,
        away: SupportsIndex = 0,
    ) -> int:
        """Add the actor that `export` gave, under these rules or others, and return its id.

        It first lives through `away` ticks alone, and if it dies in them it arrives dead.
        `renamed` is as in `restore`. Raises SnapshotError if the data is damaged.
        """
        side, ticks = (
            _optional(_arguments.TEAMS_OR_NONE, team, "team"),
            _within(_ABSENCES, away, "away"),
        )
        character = characters.opened(data, self._row_storage.book, side, renamed, ticks)
        with storage.Idle(self._rows):  # no loop may be under way while the cells are written
            actor = Roster.spawn(self, character.team, character.kind)
            characters.write(character, self._row_storage.views(), actor)
            _kernel.derive_row(self._rows, _kernel.row_named(self._rows, actor))
        return actor

    def grow(self, capacity: SupportsIndex) -> None:
        """Add free rows, up to `capacity`. Ids stay valid. Raises RuntimeError under a timeline.

        Earlier snapshots then need `migrate=True`, and the game's own arrays by row must grow too.
        """
        rows = _arguments.Range(self._rows.capacity, MAX_CAPACITY).number(capacity, "capacity")
        if rows > self._rows.capacity:
            growth.check_can_grow(self)
            self._row_storage.grow(rows)
            self._ids.high = self._rows.capacity - 1

    def despawn(self, actor: SupportsIndex) -> bool:
        """Free the actor's row. False if the id was already stale."""
        return _kernel.despawn(self._rows, self._id(actor))

    def reset(
        self, actor: SupportsIndex, team: SupportsIndex | None = None, kind: Name | None = None
    ) -> bool:
        """Make the actor as if newly spawned, with the same id. None keeps its team or kind."""
        who, side = self._id(actor), _optional(_arguments.TEAMS_OR_NONE, team, "team")
        return _kernel.reset(
            self._rows, who, side, self._vocabulary.kinds_or_none.number(kind, "kind")
        )

    def kill(self, actor: SupportsIndex) -> bool:
        """Empty life, protected or not. False unless the actor was alive."""
        return _kernel.kill(self._rows, self._id(actor))

    def revive(self, actor: SupportsIndex) -> bool:
        """Bring the actor back now, ending any countdown. False unless it was down."""
        return _kernel.revive(self._rows, self._id(actor))

    def begin_respawn(self, actor: SupportsIndex, ticks: SupportsIndex) -> bool:
        """Start the countdown of an actor that is down and has none running. 0 acts as 1."""
        who = self._id(actor)
        return _kernel.begin_respawn(self._rows, who, self._amount(ticks, "ticks"))

    def protect(self, actor: SupportsIndex, ticks: SupportsIndex) -> bool:
        """Stop hits on a living actor for `ticks`. Returns whether that lengthened protection."""
        who = self._id(actor)
        return _kernel.protect(self._rows, who, self._amount(ticks, "ticks"))

    def unprotect(self, actor: SupportsIndex) -> bool:
        """End protection. Returns whether there was any."""
        return _kernel.unprotect(self._rows, self._id(actor))

    def tick(self, actors: Actors | None = None, clock: Name | None = None) -> ticking.Tick:
        """Run one tick. Returns a list of who came back, which also has `pulses` and `ended`.

        With `actors`, an id or a sequence of ids, only those are ticked. With a `clock`, only the
        effects on that clock run. With either, `elapsed` does not rise.
        """
        effects = self._vocabulary.effects.names
        if actors is None and clock is None:
            _kernel.tick(self._rows, _kernel.NONE)
        else:
            turns.run(self._rows, self._ids, self._vocabulary, actors, clock)
        return ticking.tick_of(self._rows, effects)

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
        attacker = self._id_as(source, "source")
        victim = self._id_as(target, "target")
        damage = _within(_arguments.HITS, amount, "amount")
        type_number = self._vocabulary.damage_types.number(damage_type, "damage_type")
        team = _optional(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        low, high = _kernel.hit(self._rows, attacker, victim, damage, type_number, team)
        return results.hit_of(low, high)

    def explain(
        self,
        source: SupportsIndex,
        target: SupportsIndex,
        amount: SupportsIndex,
        damage_type: Name = "default",
        source_team: SupportsIndex | None = None,
    ) -> Explanation:
        """What `hit` would do with these arguments, and why. It changes nothing."""
        one, other = self._id_as(source, "source"), self._id_as(target, "target")
        damage = _within(_arguments.HITS, amount, "amount")
        what = self._vocabulary.damage_types.number(damage_type, "damage_type")
        team = _optional(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        numbers = _kernel.explain(self._rows, one, other, damage, what, team)
        return self._row_storage.book.explain(*numbers)

    def drain(self, actor: SupportsIndex, resource: Name, amount: SupportsIndex) -> int:
        """Take up to `amount`, past layers and protection. Returns what was taken."""
        who, what = self._id(actor), self._resource(resource)
        return _kernel.drain(self._rows, who, what, self._amount(amount, "amount"))

    def refill(
        self,
        actor: SupportsIndex,
        resource: Name,
        amount: SupportsIndex,
        ceiling: SupportsIndex | None = None,
    ) -> int:
        """Add up to `amount`, stopping at `ceiling` or else the maximum. Returns what was added."""
        who, what = self._id(actor), self._resource(resource)
        offered = self._amount(amount, "amount")
        limit = _kernel.NONE if ceiling is None else self._amount(ceiling, "ceiling")
        return _kernel.refill(self._rows, who, what, offered, limit)

    def spend(self, actor: SupportsIndex, resource: Name, amount: SupportsIndex) -> bool:
        """Take all of `amount` and return True, or take nothing."""
        who, what = self._id(actor), self._resource(resource)
        return _kernel.spend(self._rows, who, what, self._amount(amount, "amount"))

    def set_level(self, actor: SupportsIndex, resource: Name, level: SupportsIndex) -> bool:
        """Set a level, even above the maximum. False while down, unless the resource is kept."""
        who, what = self._id(actor), self._resource(resource)
        return _kernel.set_level(self._rows, who, what, self._amount(level, "level"))

    # Effects

    def apply(
        self,
        source: SupportsIndex,
        target: SupportsIndex,
        effect: Name,
        ticks: SupportsIndex | str | None = None,
        amount: SupportsIndex | None = None,
        source_team: SupportsIndex | None = None,
        stacks: SupportsIndex = 1,
    ) -> bool:
        """Give a living target an effect. Returns whether it took hold.

        `ticks`, which may be a time such as "800ms", and `amount` stand in for the rule's.
        """
        giver, who = self._id_as(source, "source"), self._id_as(target, "target")
        what = self._effect(effect)
        length = _kernel.NONE if ticks is None else self._length(ticks, what)
        strength = _kernel.NONE if amount is None else self._amount(amount, "amount")
        team = _optional(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        added = 1 if _arrays.narrowed(stacks) == 1 else _arguments.STACKS.number(stacks, "stacks")
        if amount is not None or self._vocabulary.any_needs_amount:
            self._vocabulary.check_amount(what, amount is not None, False)
        return _kernel.apply(self._rows, giver, who, what, length, strength, team, added)

    def _length(self, ticks: object, effect: int) -> int:
        if isinstance(ticks, str):
            return self._vocabulary.ticks_in(ticks, effect, 1)
        return _within(self._vocabulary.positive_or_none, ticks, "ticks")

    def remove(
        self,
        actor: SupportsIndex,
        effect: Name,
        source: SupportsIndex | None = None,
        stacks: SupportsIndex | None = None,
    ) -> bool:
        """End an effect, or take only a source's instances or so many stacks, oldest first.

        Returns whether anything was removed.
        """
        who, what = self._id(actor), self._effect(effect)
        if source is None and stacks is None:
            return _kernel.remove_whole(self._rows, who, what)
        giver = _kernel.NONE if source is None else self._id_as(source, "source")
        count = _optional(_arguments.STACKS_OR_NONE, stacks, "stacks")
        if source is not None:
            self._vocabulary.require_sources(what)
        return _kernel.remove(self._rows, who, what, giver, count)

    def set_remaining(self, actor: SupportsIndex, effect: Name, ticks: SupportsIndex | str) -> bool:
        """Set the time left of each instance of an effect. Returns whether it was running.

        0 ends the effect, and `rules.limit` is forever. `ticks` may be a time such as "800ms".
        """
        who = self._id(actor)
        what = self._effect(effect)
        if isinstance(ticks, str):
            ticks = self._vocabulary.ticks_in(ticks, what, 0)
        return _kernel.set_remaining(self._rows, who, what, self._amount(ticks, "ticks"))

    # Changing the actor: these work while it is dead too

    def set_maximum(
        self, actor: SupportsIndex, resource: Name, maximum: SupportsIndex | None
    ) -> bool:
        """Give the actor its own maximum, or with None its kind's. Needs `per_actor_max`.

        A lower maximum takes the level down with it, and a higher one adds nothing.
        """
        who, what = self._id(actor), self._resource(resource)
        limit = _optional(self._vocabulary.positive_or_none, maximum, "maximum")
        self._vocabulary.require_own_maximums(what)
        return _kernel.set_maximum(self._rows, who, what, limit)

    def set_stat(self, actor: SupportsIndex, stat: Name, base: SupportsIndex | None) -> bool:
        """Give the actor its own base of a stat, or with None its kind's."""
        who, what = self._id(actor), self._stat(stat)
        return _kernel.set_stat(self._rows, who, what, _arguments.BASES.number(base, "base"))

    def set_team(self, actor: SupportsIndex, team: SupportsIndex) -> bool:
        """Move the actor to a team."""
        who = self._id(actor)
        return _kernel.set_team(self._rows, who, _within(_arguments.TEAMS, team, "team"))

    def set_kind(self, actor: SupportsIndex, kind: Name) -> bool:
        """Put the actor under another kind's rules. Its levels and timers stay."""
        who = self._id(actor)
        return _kernel.set_kind(self._rows, who, self._vocabulary.kinds.number(kind, "kind"))

    def set_allied(self, a: SupportsIndex, b: SupportsIndex, allied: bool = True) -> bool:
        """Make or end an alliance of two teams. Returns whether that changed anything."""
        first, second = _within(_ALLIES, a, "a"), _within(_ALLIES, b, "b")
        if not isinstance(allied, (bool, np.bool_)):
            raise TypeError(f"allied is {short_repr(allied)}; it must be True or False")
        if first == second:
            raise ValueError(f"a and b are both {first}; a team is always its own ally")
        if not self._rows.totals.has_alliances:
            raise ValueError("set_allied needs rules with a [teams] table")
        return _kernel.set_allied(self._rows, first, second, allied)

    # Reading

    def level(self, actor: SupportsIndex, resource: Name) -> int:
        """How much of the resource the actor has."""
        who, what = self._id(actor), self._resource(resource)
        return _kernel.read(self._rows, _kernel.LEVEL, who, what, 0)

    def maximum(self, actor: SupportsIndex, resource: Name) -> int:
        """The actor's own maximum if it has one, else its kind's, plus what its effects add."""
        who, what = self._id(actor), self._resource(resource)
        return _kernel.read(self._rows, _kernel.MAXIMUM, who, what, 0)

    def base_maximum(self, actor: SupportsIndex, resource: Name) -> int:
        """The maximum without effects, which is what a level-up should add to."""
        who, what = self._id(actor), self._resource(resource)
        return _kernel.read(self._rows, _kernel.BASE_MAXIMUM, who, what, 0)

    def stat(self, actor: SupportsIndex, stat: Name) -> int:
        """The stat's value, with all that the actor's effects do to it."""
        who = self._id(actor)
        return _kernel.read(self._rows, _kernel.STAT, who, self._stat(stat), 0)

    def base_stat(self, actor: SupportsIndex, stat: Name) -> int:
        """The actor's own base of a stat if it has one, else its kind's."""
        who = self._id(actor)
        return _kernel.read(self._rows, _kernel.BASE_STAT, who, self._stat(stat), 0)

    def is_alive(self, actor: SupportsIndex) -> bool:
        """Whether the actor is spawned and has life."""
        return _kernel.read(self._rows, _kernel.IS_ALIVE, self._id(actor), 0, 0) != 0

    def team(self, actor: SupportsIndex) -> int:
        """The actor's team."""
        return _kernel.read(self._rows, _kernel.TEAM, self._id(actor), 0, 0)

    def countdown(self, actor: SupportsIndex) -> int:
        """Ticks until the actor comes back; 0 if it is alive or no countdown is running."""
        return _kernel.read(self._rows, _kernel.COUNTDOWN, self._id(actor), 0, 0)

    def protection(self, actor: SupportsIndex) -> int:
        """Ticks until hits can land again."""
        return _kernel.read(self._rows, _kernel.PROTECTION, self._id(actor), 0, 0)

    def remaining(self, actor: SupportsIndex, effect: Name) -> int:
        """Ticks until the effect ends: 0 if it is absent, and `rules.limit` for "forever"."""
        who = self._id(actor)
        return _kernel.read(self._rows, _kernel.REMAINING, who, self._effect(effect), 0)

    def stacks(self, actor: SupportsIndex, effect: Name) -> int:
        """How many stacks of the effect are running, over all its instances."""
        who = self._id(actor)
        return _kernel.read(self._rows, _kernel.STACKS, who, self._effect(effect), 0)

    def instances(self, actor: SupportsIndex, effect: Name) -> list[Instance]:
        """The effect's running instances, oldest first."""
        who = self._id(actor)
        return _kernel.instances_of(self._rows, who, self._effect(effect), _Instance)

    def effects(self, actor: SupportsIndex) -> tuple[str, ...]:
        """The names of the actor's effects, sorted."""
        return _kernel.effects_of(self._rows, self._id(actor), self._vocabulary.effects.names)

    def attackers(self, actor: SupportsIndex) -> list[int]:
        """The enemies who lately took something from the actor, latest first."""
        who = self._id(actor)
        if not self._rows.totals.attackers:
            raise ValueError("attackers needs rules with an [attackers] table")
        return _kernel.attackers_of(self._rows, who)

    def relation(
        self, source: SupportsIndex, target: SupportsIndex, source_team: SupportsIndex | None = None
    ) -> str:
        """What the target is to the source: "self", "ally" or "enemy"."""
        one, other = self._id_as(source, "source"), self._id_as(target, "target")
        team = _optional(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        return _RELATIONS[_kernel.relation(self._rows, one, other, team)]

    def kind(self, actor: SupportsIndex) -> str:
        """The name of the actor's kind. Raises IndexError for a stale id."""
        return self._vocabulary.kinds.names[self._spawned(_kernel.KIND, actor)]

    def kind_number(self, actor: SupportsIndex) -> int:
        """The position of the actor's kind in `rules.kinds`. Raises IndexError for a stale id."""
        return self._spawned(_kernel.KIND, actor)

    def row(self, actor: SupportsIndex) -> int:
        """Where the actor lies in the game's own arrays. Raises IndexError for a stale id."""
        return self._spawned(_kernel.ROW, actor)

    def ids(self) -> NDArray[np.int64]:
        """The id in each row; 0 where the row is free."""
        return arguments.every_id(self._row_storage.rows)

    def column(self, resource: Name) -> NDArray[Any]:
        """A read-only view of the resource's level in each row, which follows every change."""
        return self._row_storage.column(self._resource(resource))

    @property
    def elapsed(self) -> int:
        """How many ticks have run."""
        return self._rows.elapsed[0]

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
        """Batch forms of the single calls that take and give arrays."""
        # Made afresh, as a stored one would form a cycle and keep a dropped roster's memory alive.
        return batches.new_batch(self, self._rows, self._ids, self._vocabulary)

    def __len__(self) -> int:
        return self._rows.count[0]

    def __iter__(self) -> Iterator[int]:
        """The ids spawned right now, in row order. It is safe to despawn along the way."""
        return iter(_kernel.spawned_ids(self._row_storage.rows))

    def __contains__(self, actor: SupportsIndex) -> bool:
        return _kernel.find(self._rows, self._id(actor)) >= 0

    def __repr__(self) -> str:
        rows = f"{len(self)} of {self.capacity} rows"
        return f"<{type(self).__name__} with {rows} at tick {self.elapsed}>"

    # What Numba calls when the roster is an argument

    @property
    def _numba_type_(self) -> Any:
        access = self._row_storage.numba
        if access.roster_type is None:
            access.roster_type = numba_access.load_support().type_of_roster(self)
        return access.roster_type

    def _enter_numba(self) -> tuple[Any, int, Callable[[], None]]:
        access = self._row_storage.numba
        return access.enter(access.handle or numba_access.load_support().Handle(self._row_storage))

    # Saving and copying

    def export(self, actor: SupportsIndex) -> dict[str, Any]:
        """The actor as a dictionary for JSON and `spawn_from`. Raises IndexError for a stale id."""
        who, names = self._id(actor), self._vocabulary
        kind = names.kinds.names[self._spawned(_kernel.KIND, who)]
        running = _kernel.effects_of(self._rows, who, names.effects.names)
        return self._row_storage.book.characters.write(
            self._row_storage.views(), who, kind, running
        )

    def take(self, actors: Actors) -> cloning.Taken:
        """A copy of all that these actors have, for `put`. Raises IndexError for a stale id."""
        return cloning.take(self._rows, self._ids, self._rules, actors)

    def put(self, actors: Actors, saved: cloning.Taken) -> None:
        """Give these actors, in order, all that the taken ones had. Their ids stay as they are."""
        cloning.put(self._rows, self._ids, self._rules, actors, saved)

    def snapshot(self) -> bytes:
        """The whole state, as the same bytes on every machine and build."""
        return self._row_storage.write(self._row_storage.live)

    def restore(
        self, data: Bytes, migrate: bool = False, renamed: Mapping[str, str | None] | None = None
    ) -> None:
        """Go back to a snapshot, or raise SnapshotError and change nothing.

        With `migrate`, the snapshot may come from other rules or a smaller capacity. `renamed`
        must map each resource, kind, effect and stat that it uses, and that these rules lack, to a
        new name or to None. Raises ValueError if the rules have both a name and its new name.
        """
        self._row_storage.load(self._row_storage.parse(data, migrate, renamed))

    def checksum(self) -> int:
        """64 bits over the state that `snapshot` holds."""
        return self._row_storage.digest(self._row_storage.live, 0)

    def __copy__(self) -> Self:
        copied = self._clone()
        _subclasses.set_attributes(copied, _subclasses.added_attributes(self, Roster))
        return copied

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        copied = memo[id(self)] = self._clone()
        added = _subclasses.added_attributes(self, Roster)
        _subclasses.set_attributes(copied, copy.deepcopy(added, memo))
        return copied

    def _clone(self) -> Self:
        copied = type(self).__new__(type(self))
        Roster.__init__(copied, self._rules, self._rows.capacity)
        with storage.Idle(self._rows):  # `load` waits only for the rows that it writes
            storage_of(copied).load(self._row_storage.live)
        return copied

    def __reduce__(self) -> tuple[Any, ...]:
        return _subclasses.reduced(
            self, Roster, (self._rules, self.capacity, Roster.snapshot(self))
        )

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        (rules, capacity, data), added = state
        Roster.__init__(self, rules, capacity)
        Roster.restore(self, data)
        _subclasses.set_attributes(self, added)


def storage_of(roster: Roster) -> storage.Storage:
    """For rollback, which saves and loads a roster without making bytes."""
    return roster._row_storage
