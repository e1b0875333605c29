"""`Roster` holds many actors. Each of its methods checks its arguments and calls the kernel.

A single call takes some tens of nanoseconds, so this module is written for the compiler. Arguments
arrive as Python objects, because a C parameter would take 1.5 as 1. A small helper, declared
`inline` in the .pxd, turns each one into a checked C integer. It handles the usual case itself, and
leaves anything else to `_arguments`, which converts it or raises. The kernel knows None as NONE.

The compiler infers the C type of a local from the helper that gives its value. So a checked value
gets a new name, such as `actor_id`. Assigned back to its parameter, it would be a Python object.

A new call also needs its rule in `_kernel`, its batch form in `batch`, and a line in
`_numba/calls.py`. A call that only reads one number, as `level` does, needs no kernel function and
no loop of its own. It needs a new *field*, which is a constant such as LEVEL in
`_kernel/constants.py`, and a case for that field in `_kernel/queries.py`. A public method needs no
line in the .pxd, here or in `batch`.
"""

import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arguments, _arrays, _kernel, _subclasses
from tiptap_actors._container import Bytes
from tiptap_actors.errors import RosterFullError, short_repr
from tiptap_actors.roster import arguments, cloning, numba_access, results, ticking
from tiptap_actors.roster import batch as batches
from tiptap_actors.roster.batch import Actors, Name
from tiptap_actors.roster.explanation import Explanation
from tiptap_actors.roster.hit import Hit, Instance
from tiptap_actors.roster.memory import in_use, storage
from tiptap_actors.roster.memory.layout import MAX_CAPACITY
from tiptap_actors.roster.saves import characters
from tiptap_actors.roster.tables import vocabulary
from tiptap_actors.rules.rules import Rules

WORLD = 0
"""Nobody's id: the source of lava and falls. It acts as a stale id."""

_CAPACITIES = _arguments.Range(1, MAX_CAPACITY)
_ALLIED_TEAMS = _arguments.Range(1, 255, ValueError, ", since TEAM_NONE has no allies")
_OFFLINE_TICKS = _arguments.Range(0, 2**62)  # well within the 64 signed bits of `elapsed`
_RELATIONS = vocabulary.RELATIONS
_Instance = Instance


def _within(allowed: _arguments.Range, value: object, name: str) -> int:
    """Return `allowed.number(value, name)`, with the usual case in code that can be inlined."""
    number = _arrays.as_c_integer(value)  # -1 for anything but an int that fits in 64 bits
    return number if allowed.low <= number <= allowed.high else allowed.number(value, name)


def _within_or_none(allowed: _arguments.Range, value: object, name: str) -> int:
    return _kernel.NONE if value is None else _within(allowed, value, name)


class Roster:
    """Roster(rules, capacity)\n--\n
    Holds up to `capacity` actors under one set of rules, each in a row of its own.

    An actor is known by the id that `spawn` returns. After `despawn` the id is stale: calls on it
    change nothing, and return 0 or False. Give a resource, kind, damage type, effect, stat or clock
    by its name, or by its position in the rules. Use a roster from one thread at a time.
    """

    # _rules        The `Rules`.
    # _row_storage  Owns the memory, and saves and loads it.
    # _rows         The kernel's view of that memory, and of the rules' tables.
    # _ids          Checks an argument that is an id.
    # _vocabulary   Checks the arguments whose range depends on the rules.
    __slots__ = ("_ids", "_row_storage", "_rows", "_rules", "_vocabulary")

    def __init__(self, rules: Rules, capacity: SupportsIndex) -> None:
        if not isinstance(rules, Rules):
            raise TypeError(f"rules must be a Rules, not {type(rules).__name__}")
        row_count = _CAPACITIES.number(capacity, "capacity")
        # Batches, timelines and calls in progress rely on the rows and the rules staying.
        if getattr(self, "_rules", None) is not None:
            raise TypeError("this Roster is already initialised; make a new one")

        self._row_storage = storage.Storage(rules, row_count)
        self._rules = rules
        self._rows = self._row_storage.rows
        self._ids = _arguments.Ids(0, row_count - 1)
        self._vocabulary = self._row_storage.book.vocabulary

    # Checking arguments. Each of these returns the kernel's integer for an argument, or raises.

    def _id(self, actor: SupportsIndex) -> int:
        return self._id_as(actor, "actor")

    def _id_as(self, actor: SupportsIndex, name: str) -> int:
        """Return an id, which may be stale. `name` is what an error calls the argument."""
        number = _arrays.as_c_integer(actor)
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
        """Return a level, an amount or a count of ticks, from 0 to the rules' limit."""
        number = _arrays.as_c_integer(value)
        if 0 <= number <= self._rows.limit:
            return number
        return self._vocabulary.amounts.number(value, name)

    def _duration(self, ticks: object, effect: int) -> int:
        """Return the ticks for which to apply an effect, given a number or a time like "800ms"."""
        if isinstance(ticks, str):
            return self._vocabulary.ticks_in(ticks, effect, 1)
        return _within(self._vocabulary.positive_or_none, ticks, "ticks")

    def _read_spawned(self, field: int, actor: SupportsIndex) -> int:
        """Return the actor's ROW or KIND, or raise IndexError if its id is stale.

        A Numba function gets this error too, because it makes a refused call again in Python.
        Batches, `take` and `put` have their own message, in `batch_queries.rows_of`.
        """
        value = _kernel.read_field(self._rows, field, self._id(actor), 0, _kernel.NONE)
        if value < 0:
            raise IndexError(f"actor is {actor}, a stale id, which has no row or kind")
        return value

    # Spawning, dying and ticking

    def spawn(self, team: SupportsIndex = 0, kind: Name = "default") -> int:
        """Add an actor, and return its id. Raises RosterFullError if no row is free."""
        team_number = _within(_arguments.TEAMS, team, "team")
        kind_number = self._vocabulary.kinds.number(kind, "kind")
        actor_id = _kernel.spawn(self._rows, team_number, kind_number)
        if actor_id == _kernel.WORLD:
            raise RosterFullError(
                f"all {self._rows.capacity} rows are in use; despawn the dead, or call grow"
            )
        return actor_id

    def spawn_from(
        self,
        data: dict[str, Any],
        team: SupportsIndex | None = None,
        renamed: Mapping[str, str | None] | None = None,
        away: SupportsIndex = 0,
    ) -> int:
        """Add an actor from a dictionary that `export` returned, and return its new id.

        The dictionary may come from other rules, and `renamed` is then as in `restore`. With no
        `team`, the actor keeps the one that it had. It first lives through `away` ticks alone, and
        if it dies in them it arrives dead. Raises SnapshotError if the data is damaged.
        """
        team_number = _within_or_none(_arguments.TEAMS_OR_NONE, team, "team")
        offline_ticks = _within(_OFFLINE_TICKS, away, "away")
        book = self._row_storage.book
        character = characters.load_character(data, book, team_number, renamed, offline_ticks)

        with storage.Idle(self._rows):  # no loop may be under way while the cells are written
            actor = Roster.spawn(self, character.team, character.kind)
            characters.write_character(character, self._row_storage.views(), actor)
            _kernel.derive_row(self._rows, _kernel.row_of_id(self._rows, actor))
        return actor

    def grow(self, capacity: SupportsIndex) -> None:
        """Add free rows, until there are `capacity` rows in all. Ids stay valid.

        Earlier snapshots then need `migrate=True`, and the game's own arrays by row must grow too.
        Raises RuntimeError if a timeline could roll the roster back, or while a view from `column`
        exists.
        """
        row_count = _arguments.Range(self._rows.capacity, MAX_CAPACITY).number(capacity, "capacity")
        if row_count > self._rows.capacity:
            in_use.check_can_grow(self)
            self._row_storage.grow(row_count)
            self._ids.high = self._rows.capacity - 1

    def despawn(self, actor: SupportsIndex) -> bool:
        """Remove the actor and free its row. Return False if the id was already stale."""
        return _kernel.despawn(self._rows, self._id(actor))

    def reset(
        self, actor: SupportsIndex, team: SupportsIndex | None = None, kind: Name | None = None
    ) -> bool:
        """Make the actor as if newly spawned, with the same id. Return False if the id is stale.

        A team or kind of None stays as it is.
        """
        actor_id = self._id(actor)
        team_number = _within_or_none(_arguments.TEAMS_OR_NONE, team, "team")
        kind_number = self._vocabulary.kinds_or_none.number(kind, "kind")
        return _kernel.reset(self._rows, actor_id, team_number, kind_number)

    def kill(self, actor: SupportsIndex) -> bool:
        """Kill the actor, even if it is protected. Return whether it was alive."""
        return _kernel.kill(self._rows, self._id(actor))

    def revive(self, actor: SupportsIndex) -> bool:
        """Respawn a dead actor now, ending any countdown. Return whether it was dead."""
        return _kernel.revive(self._rows, self._id(actor))

    def begin_respawn(self, actor: SupportsIndex, ticks: SupportsIndex) -> bool:
        """Start a countdown after which a dead actor respawns. A count of 0 acts as 1.

        Return whether it started, which it does only if the actor is dead and has none running.
        """
        actor_id = self._id(actor)
        return _kernel.begin_respawn(self._rows, actor_id, self._amount(ticks, "ticks"))

    def protect(self, actor: SupportsIndex, ticks: SupportsIndex) -> bool:
        """Protect a living actor from hits for `ticks`. Return whether protection got longer."""
        actor_id = self._id(actor)
        return _kernel.protect(self._rows, actor_id, self._amount(ticks, "ticks"))

    def unprotect(self, actor: SupportsIndex) -> bool:
        """End the actor's protection. Return whether it had any."""
        return _kernel.unprotect(self._rows, self._id(actor))

    def tick(self, actors: Actors | None = None, clock: Name | None = None) -> ticking.Tick:
        """Run one tick of timers, regen, decay and effects.

        Return a `Tick`, which is a list of the ids that respawned, and has `pulses` and `ended`.

        With `actors`, an id or a sequence of ids, only those actors are ticked. With a `clock`,
        only the effects on that clock run, and without one those effects stand still. With either
        argument, `elapsed` does not rise.
        """
        # This comes first so that a roster whose `__init__` has not run raises an error here,
        # before the kernel is given its missing rows.
        effect_names = self._vocabulary.effects.names
        if actors is None and clock is None:
            _kernel.tick(self._rows, _kernel.NONE)
        else:
            ticking.run_partial_tick(self._rows, self._ids, self._vocabulary, actors, clock)
        return ticking.tick_of(self._rows, effect_names)

    # Changing levels

    def hit(
        self,
        source: SupportsIndex,
        target: SupportsIndex,
        amount: SupportsIndex,
        damage_type: Name = "default",
        source_team: SupportsIndex | None = None,
    ) -> Hit:
        """Deal damage to `target`, under the rules of its kind, and return the outcome as a `Hit`.

        `source_team` stands in for the source's team. For a projectile, pass the team that the
        source had when it fired.
        """
        source_id = self._id_as(source, "source")
        target_id = self._id_as(target, "target")
        damage = _within(_arguments.HITS, amount, "amount")
        type_number = self._vocabulary.damage_types.number(damage_type, "damage_type")
        team = _within_or_none(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        low, high = _kernel.hit(self._rows, source_id, target_id, damage, type_number, team)
        return results.hit_of(low, high)

    def explain(
        self,
        source: SupportsIndex,
        target: SupportsIndex,
        amount: SupportsIndex,
        damage_type: Name = "default",
        source_team: SupportsIndex | None = None,
    ) -> Explanation:
        """Return an `Explanation` of what `hit` would do with these arguments. Nothing changes."""
        source_id = self._id_as(source, "source")
        target_id = self._id_as(target, "target")
        damage = _within(_arguments.HITS, amount, "amount")
        type_number = self._vocabulary.damage_types.number(damage_type, "damage_type")
        team = _within_or_none(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        numbers = _kernel.explain(self._rows, source_id, target_id, damage, type_number, team)
        return self._row_storage.book.explain(*numbers)

    def drain(self, actor: SupportsIndex, resource: Name, amount: SupportsIndex) -> int:
        """Take up to `amount`, ignoring layers and protection. Return how much was taken."""
        actor_id = self._id(actor)
        resource_number = self._resource(resource)
        return _kernel.drain(self._rows, actor_id, resource_number, self._amount(amount, "amount"))

    def refill(
        self,
        actor: SupportsIndex,
        resource: Name,
        amount: SupportsIndex,
        ceiling: SupportsIndex | None = None,
    ) -> int:
        """Add up to `amount`, as far as `ceiling` or else the maximum. Return what was added."""
        actor_id = self._id(actor)
        resource_number = self._resource(resource)
        offered = self._amount(amount, "amount")
        limit = _kernel.NONE if ceiling is None else self._amount(ceiling, "ceiling")
        return _kernel.refill(self._rows, actor_id, resource_number, offered, limit)

    def spend(self, actor: SupportsIndex, resource: Name, amount: SupportsIndex) -> bool:
        """Take all of `amount` and return True, or take nothing and return False."""
        actor_id = self._id(actor)
        resource_number = self._resource(resource)
        return _kernel.spend(self._rows, actor_id, resource_number, self._amount(amount, "amount"))

    def set_level(self, actor: SupportsIndex, resource: Name, level: SupportsIndex) -> bool:
        """Set a level, even above the maximum. Return whether it was set.

        A dead actor's level can be set only if the resource has `keep = true`.
        """
        actor_id = self._id(actor)
        resource_number = self._resource(resource)
        new_level = self._amount(level, "level")
        return _kernel.set_level(self._rows, actor_id, resource_number, new_level)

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
        """Give a living target an effect, with so many stacks. Return whether it took hold.

        `ticks` and `amount` stand in for those in the effect's rule. `ticks` may be a time such as
        "800ms", or `rules.limit` for forever. `source_team` is as in `hit`.
        """
        source_id = self._id_as(source, "source")
        target_id = self._id_as(target, "target")
        effect_number = self._effect(effect)
        duration = _kernel.NONE if ticks is None else self._duration(ticks, effect_number)
        strength = _kernel.NONE if amount is None else self._amount(amount, "amount")
        team = _within_or_none(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        added = (
            1 if _arrays.as_c_integer(stacks) == 1 else _arguments.STACKS.number(stacks, "stacks")
        )
        if amount is not None or self._vocabulary.any_needs_amount:
            self._vocabulary.check_amount(effect_number, amount is not None, may_be_unused=False)
        return _kernel.apply(
            self._rows, source_id, target_id, effect_number, duration, strength, team, added
        )

    def remove(
        self,
        actor: SupportsIndex,
        effect: Name,
        source: SupportsIndex | None = None,
        stacks: SupportsIndex | None = None,
    ) -> bool:
        """End an effect, and return whether anything was removed.

        With `source`, remove only the instances that this source applied. With `stacks`, remove
        only so many stacks, from the oldest instance on.
        """
        actor_id = self._id(actor)
        effect_number = self._effect(effect)
        if source is None and stacks is None:
            return _kernel.remove_whole(self._rows, actor_id, effect_number)

        source_id = _kernel.NONE if source is None else self._id_as(source, "source")
        stack_count = _within_or_none(_arguments.STACKS_OR_NONE, stacks, "stacks")
        if source is not None:
            self._vocabulary.require_sources(effect_number)
        return _kernel.remove(self._rows, actor_id, effect_number, source_id, stack_count)

    def set_remaining(self, actor: SupportsIndex, effect: Name, ticks: SupportsIndex | str) -> bool:
        """Set the time left of each instance of an effect. Return whether the effect was running.

        0 ends the effect, and `rules.limit` is forever. `ticks` may be a time such as "800ms".
        """
        actor_id = self._id(actor)
        effect_number = self._effect(effect)
        if isinstance(ticks, str):
            ticks = self._vocabulary.ticks_in(ticks, effect_number, 0)
        ticks_left = self._amount(ticks, "ticks")
        return _kernel.set_remaining(self._rows, actor_id, effect_number, ticks_left)

    # Changing the actor. These work while it is dead too.

    def set_maximum(
        self, actor: SupportsIndex, resource: Name, maximum: SupportsIndex | None
    ) -> bool:
        """Give the actor its own maximum, or with None its kind's again.

        A lower maximum takes the level down with it, and a higher one adds nothing. The resource
        must have `per_actor_max = true`. Return False if the id is stale.
        """
        actor_id = self._id(actor)
        resource_number = self._resource(resource)
        own_maximum = _within_or_none(self._vocabulary.positive_or_none, maximum, "maximum")
        self._vocabulary.require_own_maximums(resource_number)
        return _kernel.set_maximum(self._rows, actor_id, resource_number, own_maximum)

    def set_stat(self, actor: SupportsIndex, stat: Name, base: SupportsIndex | None) -> bool:
        """Give the actor its own base of a stat, or with None its kind's again.

        Return False if the id is stale.
        """
        actor_id = self._id(actor)
        stat_number = self._stat(stat)
        own_base = _arguments.BASES.number(base, "base")
        return _kernel.set_stat(self._rows, actor_id, stat_number, own_base)

    def set_team(self, actor: SupportsIndex, team: SupportsIndex) -> bool:
        """Move the actor to a team. Return False if the id is stale."""
        actor_id = self._id(actor)
        return _kernel.set_team(self._rows, actor_id, _within(_arguments.TEAMS, team, "team"))

    def set_kind(self, actor: SupportsIndex, kind: Name) -> bool:
        """Change the actor's kind, keeping its levels and timers. Return False for a stale id."""
        actor_id = self._id(actor)
        return _kernel.set_kind(self._rows, actor_id, self._vocabulary.kinds.number(kind, "kind"))

    def set_allied(self, a: SupportsIndex, b: SupportsIndex, allied: bool = True) -> bool:
        """Make or end the alliance of teams `a` and `b`. Return whether that changed anything.

        The rules must have a `[teams]` table.
        """
        team_a = _within(_ALLIED_TEAMS, a, "a")
        team_b = _within(_ALLIED_TEAMS, b, "b")
        if not isinstance(allied, (bool, np.bool_)):
            raise TypeError(f"allied is {short_repr(allied)}; it must be True or False")
        if team_a == team_b:
            raise ValueError(f"a and b are both {team_a}; a team is always its own ally")
        if not self._rows.totals.has_alliances:
            raise ValueError("set_allied needs rules with a [teams] table")
        return _kernel.set_allied(self._rows, team_a, team_b, allied)

    # Reading. The last two arguments of `_kernel.read_field` are the resource, stat or effect that
    # the field is about (or 0 if it needs none), and the value to return for a stale id.

    def level(self, actor: SupportsIndex, resource: Name) -> int:
        """Return how much of the resource the actor has."""
        actor_id = self._id(actor)
        return _kernel.read_field(self._rows, _kernel.LEVEL, actor_id, self._resource(resource), 0)

    def maximum(self, actor: SupportsIndex, resource: Name) -> int:
        """Return the actor's own maximum or else its kind's, plus what its effects add."""
        actor_id = self._id(actor)
        return _kernel.read_field(
            self._rows, _kernel.MAXIMUM, actor_id, self._resource(resource), 0
        )

    def base_maximum(self, actor: SupportsIndex, resource: Name) -> int:
        """Return the actor's maximum without effects, which is what a level-up should add to."""
        actor_id = self._id(actor)
        return _kernel.read_field(
            self._rows, _kernel.BASE_MAXIMUM, actor_id, self._resource(resource), 0
        )

    def stat(self, actor: SupportsIndex, stat: Name) -> int:
        """Return the stat's value, with all that the actor's effects do to it."""
        actor_id = self._id(actor)
        return _kernel.read_field(self._rows, _kernel.STAT, actor_id, self._stat(stat), 0)

    def base_stat(self, actor: SupportsIndex, stat: Name) -> int:
        """Return the actor's own base of a stat or else its kind's, without its effects."""
        actor_id = self._id(actor)
        return _kernel.read_field(self._rows, _kernel.BASE_STAT, actor_id, self._stat(stat), 0)

    def is_alive(self, actor: SupportsIndex) -> bool:
        """Return whether the actor is spawned and its life is above 0."""
        return _kernel.read_field(self._rows, _kernel.IS_ALIVE, self._id(actor), 0, 0) != 0

    def team(self, actor: SupportsIndex) -> int:
        """Return the actor's team, or TEAM_NONE for a stale id."""
        return _kernel.read_field(self._rows, _kernel.TEAM, self._id(actor), 0, 0)

    def countdown(self, actor: SupportsIndex) -> int:
        """Return the ticks until the actor respawns, or 0 if it is alive or has no countdown."""
        return _kernel.read_field(self._rows, _kernel.COUNTDOWN, self._id(actor), 0, 0)

    def protection(self, actor: SupportsIndex) -> int:
        """Return the ticks left of the actor's protection from hits, or 0 if it has none."""
        return _kernel.read_field(self._rows, _kernel.PROTECTION, self._id(actor), 0, 0)

    def remaining(self, actor: SupportsIndex, effect: Name) -> int:
        """Return the ticks until the effect ends: 0 if it is absent, or `rules.limit` for forever.

        Of several instances, the one with most time left counts.
        """
        actor_id = self._id(actor)
        return _kernel.read_field(self._rows, _kernel.REMAINING, actor_id, self._effect(effect), 0)

    def stacks(self, actor: SupportsIndex, effect: Name) -> int:
        """Return how many stacks of the effect are running, over all its instances."""
        actor_id = self._id(actor)
        return _kernel.read_field(self._rows, _kernel.STACKS, actor_id, self._effect(effect), 0)

    def instances(self, actor: SupportsIndex, effect: Name) -> list[Instance]:
        """Return an `Instance` for each running instance of the effect, oldest first."""
        actor_id = self._id(actor)
        return _kernel.instances_of(self._rows, actor_id, self._effect(effect), _Instance)

    def effects(self, actor: SupportsIndex) -> tuple[str, ...]:
        """Return the names of the actor's running effects, sorted."""
        return _kernel.effects_of(self._rows, self._id(actor), self._vocabulary.effects.names)

    def attackers(self, actor: SupportsIndex) -> list[int]:
        """Return the ids of the enemies who lately hurt the actor, latest first.

        A game uses these to give credit for kills and assists. An enemy is listed if its hit, or
        its pulse that hits or drains, lowered any of the actor's levels. The list stays as it is
        while the actor is dead, and an id in it may be stale. If `actor` is stale, it is empty.

        The rules must have an `[attackers]` table, which says how many are kept and for how long.
        """
        actor_id = self._id(actor)
        if not self._rows.totals.attackers:
            raise ValueError("attackers needs rules with an [attackers] table")
        return _kernel.attackers_of(self._rows, actor_id)

    def relation(
        self, source: SupportsIndex, target: SupportsIndex, source_team: SupportsIndex | None = None
    ) -> str:
        """Return what the target is to the source, as a hit finds it: "self", "ally" or "enemy"."""
        source_id = self._id_as(source, "source")
        target_id = self._id_as(target, "target")
        team = _within_or_none(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        return _RELATIONS[_kernel.relation(self._rows, source_id, target_id, team)]

    def kind(self, actor: SupportsIndex) -> str:
        """Return the name of the actor's kind. Raises IndexError for a stale id."""
        return self._vocabulary.kinds.names[self._read_spawned(_kernel.KIND, actor)]

    def kind_number(self, actor: SupportsIndex) -> int:
        """Return the position of the actor's kind in `rules.kinds`.

        Raises IndexError for a stale id.
        """
        return self._read_spawned(_kernel.KIND, actor)

    def row(self, actor: SupportsIndex) -> int:
        """Return the actor's row, by which a game can index its own arrays.

        Raises IndexError for a stale id.
        """
        return self._read_spawned(_kernel.ROW, actor)

    def ids(self) -> NDArray[np.int64]:
        """Return a new array with the id in each row, and 0 where the row is free."""
        return arguments.every_id(self._row_storage.rows)

    def column(self, resource: Name) -> NDArray[Any]:
        """Return a read-only view of the resource's level in each row, which follows every change.

        Its type is uint16, or int32 under rules with `bits = 32`.
        """
        return self._row_storage.column(self._resource(resource))

    @property
    def elapsed(self) -> int:
        """How many ticks have run, not counting those for only some actors or for a clock."""
        return self._rows.elapsed[0]

    @property
    def rules(self) -> Rules:
        """The rules that the roster was made with."""
        return self._rules

    @property
    def capacity(self) -> int:
        """The number of rows, which is the most actors that the roster can hold."""
        return self._rows.capacity

    @property
    def batch(self) -> batches.Batch:
        """The batch forms of the calls, which take and return arrays. See `Batch`."""
        # Made afresh, as a stored one would form a cycle and keep a dropped roster's memory alive.
        return batches.new_batch(self, self._rows, self._ids, self._vocabulary)

    def __len__(self) -> int:
        """Return how many actors are spawned, alive or dead."""
        return self._rows.count[0]

    def __iter__(self) -> Iterator[int]:
        """Iterate over the ids spawned right now, in row order. It is safe to despawn meanwhile."""
        return iter(_kernel.spawned_ids(self._row_storage.rows))

    def __contains__(self, actor: SupportsIndex) -> bool:
        """Return whether the actor is spawned, alive or dead."""
        return _kernel.find_row(self._rows, self._id(actor)) >= 0

    def __repr__(self) -> str:
        rows = f"{len(self)} of {self.capacity} rows"
        return f"<{type(self).__name__} with {rows} at tick {self.elapsed}>"

    # What Numba calls when the roster is an argument

    @property
    def _numba_type_(self) -> Any:
        """The type that Numba gives this roster, which depends on its rules."""
        access = self._row_storage.numba
        if access.roster_type is None:
            access.roster_type = numba_access.load_support().type_of_roster(self)
        return access.roster_type

    def _enter_numba(self) -> tuple[Any, int, Callable[[], None]]:
        """Begin a call of a Numba function that has been given this roster.

        The code that `_numba/rosters.py` emits calls this method by name. It returns an object that
        keeps the block alive, the address of the handle's header, and the function that ends the
        call. The handle is made at the first call, and again after the storage has dropped it.
        """
        access = self._row_storage.numba
        handle = access.handle
        if handle is None:
            handle = numba_access.load_support().Handle(self._row_storage)
        return access.enter(handle)

    # Saving and copying

    def export(self, actor: SupportsIndex) -> dict[str, Any]:
        """Return the actor as a dictionary that JSON can store, and that `spawn_from` accepts.

        Raises IndexError for a stale id.
        """
        actor_id = self._id(actor)
        kind = self._vocabulary.kinds.names[self._read_spawned(_kernel.KIND, actor_id)]
        effects = _kernel.effects_of(self._rows, actor_id, self._vocabulary.effects.names)
        character_format = self._row_storage.book.character_format
        return character_format.write(self._row_storage.views(), actor_id, kind, effects)

    def take(self, actors: Actors) -> cloning.Taken:
        """Return a copy of all that these actors have, for `put`. The actors do not change.

        Raises IndexError for a stale id, and ValueError if an actor is given twice.
        """
        return cloning.take(self._rows, self._ids, self._rules, actors)

    def put(self, actors: Actors, saved: cloning.Taken) -> None:
        """Overwrite these actors, in order, with the copies that `take` returned. No id changes.

        `saved` must have as many actors, and come from a roster with equal rules.
        """
        cloning.put(self._rows, self._ids, self._rules, actors, saved)

    def snapshot(self) -> bytes:
        """Return the whole state as bytes for `restore`, the same on every machine and build."""
        return self._row_storage.to_snapshot(self._row_storage.live)

    def restore(
        self, data: Bytes, migrate: bool = False, renamed: Mapping[str, str | None] | None = None
    ) -> None:
        """Replace the whole state with a snapshot's, or raise SnapshotError and change nothing.

        With `migrate`, the snapshot may come from other rules or a smaller capacity. `renamed`
        must map each resource, kind, effect and stat that it uses, and that these rules lack, to a
        new name or to None. Raises ValueError if the rules have both a name and its new name.
        """
        self._row_storage.load(self._row_storage.from_snapshot(data, migrate, renamed))

    def checksum(self) -> int:
        """Return a 64-bit hash of the state that `snapshot` holds."""
        return self._row_storage.checksum(self._row_storage.live, 0)

    # Copies and pickles keep a subclass's type, and the attributes that it has added.

    def __copy__(self) -> Self:
        copied = self._clone()
        _subclasses.set_attributes(copied, _subclasses.added_attributes(self, Roster))
        return copied

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        copied = self._clone()
        memo[id(self)] = copied  # an added attribute may refer back to the roster
        added = _subclasses.added_attributes(self, Roster)
        _subclasses.set_attributes(copied, copy.deepcopy(added, memo))
        return copied

    def _clone(self) -> Self:
        """Return a roster of the same type and state, without running a subclass's `__init__`."""
        copied = type(self).__new__(type(self))
        Roster.__init__(copied, self._rules, self._rows.capacity)
        with storage.Idle(self._rows):  # `load` waits only for the rows that it writes
            storage_of(copied).load(self._row_storage.live)
        return copied

    def __reduce__(self) -> tuple[Any, ...]:
        state = (self._rules, self.capacity, Roster.snapshot(self))
        return _subclasses.reduce_with_attributes(self, Roster, state)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        (rules, capacity, data), added = state
        Roster.__init__(self, rules, capacity)
        Roster.restore(self, data)
        _subclasses.set_attributes(self, added)


def storage_of(roster: Roster) -> storage.Storage:
    """Return the roster's `Storage`, by which rollback saves and loads it with no snapshot."""
    return roster._row_storage
