"""`roster.batch` has a form of each call that acts on a whole array of actors at once."""

from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arguments, _arrays, _kernel
from tiptap_actors.errors import RosterFullError, short_repr
from tiptap_actors.roster import arguments, batch_queries, results, ticking, turns
from tiptap_actors.roster.tables import vocabulary

_arrays.import_numpy()

Name: TypeAlias = str | SupportsIndex
Numbers: TypeAlias = SupportsIndex | Sequence[Any] | NDArray[np.integer[Any]]
Names: TypeAlias = Name | Sequence[Any] | NDArray[Any]
Actors: TypeAlias = Numbers | arguments.EveryRow
Flags: TypeAlias = NDArray[np.bool_]
Amounts: TypeAlias = NDArray[np.int32]
Out: TypeAlias = NDArray[Any] | None

_BOOL, _INT32, _INT64 = np.dtype(np.bool_), np.dtype(np.int32), np.dtype(np.int64)
_RELATIONS = np.array(vocabulary.RELATIONS)


class Batch:
    """Batch forms of a roster's calls, reached as `roster.batch`.

    Every argument but `resource`, `stat` and `clock` is a scalar, a sequence or an array, and ids
    may be EVERY_ROW. Arrays have one length, or from two dimensions up they broadcast. A call
    gives, in that shape, what the single calls would give in C order, repeated actors included.
    One bad element raises, naming its position, and nothing is applied.
    """

    __slots__ = ("_ids", "_names", "_roster", "_rows")
    _roster: object
    _rows: _kernel.Rows
    _ids: _arguments.Ids
    _names: vocabulary.Vocabulary

    def __init__(self) -> None:
        raise TypeError("get a Batch as roster.batch")

    # Coming and going

    def spawn(
        self, count: SupportsIndex, team: Numbers = 0, kind: Names = "default"
    ) -> NDArray[np.int64]:
        """The ids of `count` new actors. Raises RosterFullError unless all of them fit."""
        length = _arguments.integer(count, "count")
        if length < 0:
            raise ValueError(f"count is {short_repr(length)}; it must be 0 or more")
        call = arguments.new_call(self._rows)
        teams = call.add(_arguments.TEAMS, team, "team")
        kinds = call.add(self._names.kinds, kind, "kind")
        _kernel.wait_for(self._rows)
        free = self._rows.capacity - self._rows.count[0]
        if length > free:
            raise RosterFullError(
                f"count is {short_repr(length)}, but {free} of {self._rows.capacity} rows are free"
                "; despawn the dead, or call grow"
            )
        if call.shaped is None:
            call.shaped = _arrays.new_int64(length)
        elif _arrays.size(call.shaped) != length:
            name = "kind" if teams.is_number() else "team"
            raise ValueError(f"{name} has length {call.shaped.size}; it must be {length}, as count")
        ids = call.new_result(_INT64)
        _kernel.spawn_each(self._rows, call.count, teams, kinds, _arrays.i64s(ids))
        return ids

    def despawn(self, actor: Actors) -> Flags:
        """Free the actors' rows. True where the id was not already stale."""
        call = arguments.new_call(self._rows)
        actors, done = call.add(self._ids, actor, "actor"), call.new_result(_BOOL)
        _kernel.despawn_each(self._rows, call.count, actors, _arrays.flags(done))
        return done

    def reset(self, actor: Actors, team: Numbers | None = None, kind: Names | None = None) -> Flags:
        """Make the actors as if newly spawned, with the same ids. None keeps a team or kind."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        teams = call.add(_arguments.TEAMS_OR_NONE, team, "team")
        kinds, done = call.add(self._names.kinds_or_none, kind, "kind"), call.new_result(_BOOL)
        _kernel.reset_each(self._rows, call.count, actors, teams, kinds, _arrays.flags(done))
        return done

    def kill(self, actor: Actors) -> Flags:
        """Empty life, protected or not. True for each that was alive."""
        call = arguments.new_call(self._rows)
        actors, done = call.add(self._ids, actor, "actor"), call.new_result(_BOOL)
        _kernel.kill_each(self._rows, call.count, actors, _arrays.flags(done))
        return done

    def revive(self, actor: Actors) -> Flags:
        """Bring back those that are down. True for each that was."""
        call = arguments.new_call(self._rows)
        actors, done = call.add(self._ids, actor, "actor"), call.new_result(_BOOL)
        _kernel.revive_each(self._rows, call.count, actors, _arrays.flags(done))
        return done

    def begin_respawn(self, actor: Actors, ticks: Numbers) -> Flags:
        """Start the countdowns of those that are down and have none. True where it did."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        lengths, done = call.add(self._names.amounts, ticks, "ticks"), call.new_result(_BOOL)
        _kernel.begin_respawn_each(self._rows, call.count, actors, lengths, _arrays.flags(done))
        return done

    def protect(self, actor: Actors, ticks: Numbers) -> Flags:
        """Stop hits on the living for `ticks`. True where that lengthened protection."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        lengths, done = call.add(self._names.amounts, ticks, "ticks"), call.new_result(_BOOL)
        _kernel.protect_each(self._rows, call.count, actors, lengths, _arrays.flags(done))
        return done

    def unprotect(self, actor: Actors) -> Flags:
        """End protection. True where there was any."""
        call = arguments.new_call(self._rows)
        actors, done = call.add(self._ids, actor, "actor"), call.new_result(_BOOL)
        _kernel.unprotect_each(self._rows, call.count, actors, _arrays.flags(done))
        return done

    def tick(self, actors: Actors | None = None, clock: Name | None = None) -> ticking.BatchTick:
        """Run one tick as `roster.tick` does, and give what happened in it as arrays."""
        names = self._names.effect_names
        if actors is None and clock is None:
            _kernel.tick(self._rows, _kernel.NONE)
        else:
            turns.run(self._rows, self._ids, self._names, actors, clock)
        return ticking.batch_tick_of(self._rows, names)

    # Changing levels

    def hit(
        self,
        source: Actors,
        target: Actors,
        amount: Numbers,
        damage_type: Names = "default",
        source_team: Numbers | None = None,
    ) -> results.Hits:
        """Apply the hits in order. Of several on one target, only one can be the kill."""
        call = arguments.new_call(self._rows)
        sources = call.add_unchecked(self._ids, source, "source")
        targets = call.add_unchecked(self._ids, target, "target")
        amounts = call.add_unchecked(_arguments.HITS, amount, "amount")
        _kernel.quick_check(self._rows, sources, targets, amounts)
        arguments.check(self._ids, sources)
        arguments.check(self._ids, targets)
        arguments.check(_arguments.HITS, amounts)
        types = call.add(self._names.damage_types, damage_type, "damage_type")
        teams = call.add(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        call.settle()
        out = _arrays.new_words(call.count)
        highs = out if self._rows.limit == _kernel.NARROW_LIMIT else _arrays.new_words(call.count)
        length = _kernel.CHUNK
        listed = spare = self._rows.long_scratch
        if self._rows.capacity > _kernel.CACHED_ROWS and call.count > _kernel.CHUNK:
            length = min(call.count, _kernel.LONG_CHUNK)
            spares = np.empty(length, np.uint64), np.empty(length, np.uint64)
            listed, spare = _arrays.u64s(spares[0]), _arrays.u64s(spares[1])
        _kernel.hit_each(
            self._rows,
            call.count,
            sources,
            targets,
            amounts,
            types,
            teams,
            _arrays.words(out),
            _arrays.words(highs),
            length,
            listed,
            spare,
        )
        return results.new_hits(out, None if highs is out else highs, call.shaped)

    def drain(self, actor: Actors, resource: Name, amount: Numbers) -> Amounts:
        """Take up to each amount. Returns what was taken."""
        call = arguments.new_call(self._rows)
        actors, what = call.add(self._ids, actor, "actor"), self._resource(resource)
        amounts, taken = call.add(self._names.amounts, amount, "amount"), call.new_result(_INT32)
        _kernel.drain_each(self._rows, call.count, actors, what, amounts, _arrays.i32s(taken))
        return taken

    def refill(
        self, actor: Actors, resource: Name, amount: Numbers, ceiling: Numbers | None = None
    ) -> Amounts:
        """Add up to each amount, as far as the ceiling or else the maximum. Returns the gains."""
        call = arguments.new_call(self._rows)
        actors, what = call.add(self._ids, actor, "actor"), self._resource(resource)
        amounts = call.add(self._names.amounts, amount, "amount")
        ceilings = call.add(self._names.amounts_or_none, ceiling, "ceiling")
        added = call.new_result(_INT32)
        _kernel.refill_each(
            self._rows, call.count, actors, what, amounts, ceilings, _arrays.i32s(added)
        )
        return added

    def spend(self, actor: Actors, resource: Name, amount: Numbers) -> Flags:
        """Take all of each amount or none of it. True where it was paid."""
        call = arguments.new_call(self._rows)
        actors, what = call.add(self._ids, actor, "actor"), self._resource(resource)
        amounts, paid = call.add(self._names.amounts, amount, "amount"), call.new_result(_BOOL)
        _kernel.spend_each(self._rows, call.count, actors, what, amounts, _arrays.flags(paid))
        return paid

    def set_level(self, actor: Actors, resource: Name, level: Numbers) -> Flags:
        """Set the levels, even above the maximum. False while down, unless the resource is kept."""
        call = arguments.new_call(self._rows)
        actors, what = call.add(self._ids, actor, "actor"), self._resource(resource)
        levels, done = call.add(self._names.amounts, level, "level"), call.new_result(_BOOL)
        _kernel.set_level_each(self._rows, call.count, actors, what, levels, _arrays.flags(done))
        return done

    # Effects

    def apply(
        self,
        source: Actors,
        target: Actors,
        effect: Names,
        ticks: Numbers | None = None,
        amount: Numbers | None = None,
        source_team: Numbers | None = None,
        stacks: Numbers = 1,
    ) -> Flags:
        """Apply the effects in order. True where one took hold.

        With an array of effects, those that have no use for an amount pass over it.
        """
        call = arguments.new_call(self._rows)
        sources = call.add(self._ids, source, "source")
        targets = call.add(self._ids, target, "target")
        effects = call.add(self._names.effects, effect, "effect")
        lengths = call.add(self._names.positive_or_none, ticks, "ticks")
        amounts = call.add(self._names.amounts_or_none, amount, "amount")
        teams = call.add(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        added = call.add(_arguments.STACKS, stacks, "stacks")
        done, rows = call.new_result(_BOOL), self._rows
        if self._names.any_needs_amount or (amount is not None and effects.is_number()):
            for i in range(1 if effects.is_number() and amounts.is_number() else call.count):
                number = _kernel.clamped_index(effects.at(i), rows.totals.effects)
                self._names.check_amount(number, amounts.at(i) >= 0, not effects.is_number())
        _kernel.apply_each(
            rows,
            call.count,
            sources,
            targets,
            effects,
            lengths,
            amounts,
            teams,
            added,
            _arrays.flags(done),
        )
        return done

    def remove(
        self,
        actor: Actors,
        effect: Names,
        source: Actors | None = None,
        stacks: Numbers | None = None,
    ) -> Flags:
        """End the effects, or only a source's instances or so many stacks. True where any went."""
        call, rows = arguments.new_call(self._rows), self._rows
        actors = call.add(self._ids, actor, "actor")
        effects = call.add(self._names.effects, effect, "effect")
        if source is None:
            sources = arguments.of_number(_kernel.NONE)
        else:
            sources = call.add(_arguments.IdsOrNone(0, rows.capacity - 1), source, "source")
        counts, done = call.add(_arguments.STACKS_OR_NONE, stacks, "stacks"), call.new_result(_BOOL)
        for i in range(0 if source is None else call.count):
            if sources.at(i) >= 0:
                self._names.require_sources(
                    _kernel.clamped_index(effects.at(i), rows.totals.effects)
                )
        _kernel.remove_each(rows, call.count, actors, effects, sources, counts, _arrays.flags(done))
        return done

    def set_remaining(self, actor: Actors, effect: Names, ticks: Numbers) -> Flags:
        """Set the time left of the effects, or with 0 end them. True where one was running."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        effects = call.add(self._names.effects, effect, "effect")
        lengths = call.add(self._names.amounts, ticks, "ticks")
        done = call.new_result(_BOOL)
        _kernel.set_remaining_each(
            self._rows, call.count, actors, effects, lengths, _arrays.flags(done)
        )
        return done

    # Changing the actors

    def set_maximum(self, actor: Actors, resource: Name, maximum: Numbers | None) -> Flags:
        """Give the actors their own maximums, or with None their kinds' again.

        A lower maximum takes the level down with it, and a higher one adds nothing.
        """
        call = arguments.new_call(self._rows)
        actors, what = call.add(self._ids, actor, "actor"), self._resource(resource)
        limits = call.add(self._names.positive_or_none, maximum, "maximum")
        self._names.require_own_maximums(what)
        done = call.new_result(_BOOL)
        _kernel.set_maximum_each(self._rows, call.count, actors, what, limits, _arrays.flags(done))
        return done

    def set_stat(self, actor: Actors, stat: Name, base: Numbers | None) -> Flags:
        """Give the actors their own bases of a stat, or with None their kinds' again."""
        call = arguments.new_call(self._rows)
        actors, what = call.add(self._ids, actor, "actor"), self._names.stats.number(stat, "stat")
        bases, done = call.add(_arguments.BASES, base, "base"), call.new_result(_BOOL)
        _kernel.set_stat_each(self._rows, call.count, actors, what, bases, _arrays.flags(done))
        return done

    def set_team(self, actor: Actors, team: Numbers) -> Flags:
        """Move the actors to teams."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        teams, done = call.add(_arguments.TEAMS, team, "team"), call.new_result(_BOOL)
        _kernel.set_team_each(self._rows, call.count, actors, teams, _arrays.flags(done))
        return done

    def set_kind(self, actor: Actors, kind: Names) -> Flags:
        """Put the actors under other kinds' rules. Their levels and timers stay."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        kinds, done = call.add(self._names.kinds, kind, "kind"), call.new_result(_BOOL)
        _kernel.set_kind_each(self._rows, call.count, actors, kinds, _arrays.flags(done))
        return done

    # Reading. `out` is an array to fill, of the result's shape and its usual type or float32.

    def level(self, actor: Actors, resource: Name, out: Out = None) -> NDArray[Any]:
        """Each actor's level; 0 for a stale id."""
        return self._read(_kernel.LEVEL, actor, self._resource(resource), _INT32, out)

    def maximum(self, actor: Actors, resource: Name, out: Out = None) -> NDArray[Any]:
        """Each actor's maximum; 0 for a stale id."""
        return self._read(_kernel.MAXIMUM, actor, self._resource(resource), _INT32, out)

    def base_maximum(self, actor: Actors, resource: Name, out: Out = None) -> NDArray[Any]:
        """Each actor's maximum without its effects; 0 for a stale id."""
        return self._read(_kernel.BASE_MAXIMUM, actor, self._resource(resource), _INT32, out)

    def stat(self, actor: Actors, stat: Name, out: Out = None) -> NDArray[Any]:
        """Each actor's stat, with its effects; 0 for a stale id."""
        return self._read(_kernel.STAT, actor, self._names.stats.number(stat, "stat"), _INT32, out)

    def base_stat(self, actor: Actors, stat: Name, out: Out = None) -> NDArray[Any]:
        """Each actor's own base of a stat, or else its kind's; 0 for a stale id."""
        what = self._names.stats.number(stat, "stat")
        return self._read(_kernel.BASE_STAT, actor, what, _INT32, out)

    def is_alive(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """Which actors are spawned and have life."""
        return self._read(_kernel.IS_ALIVE, actor, 0, _BOOL, out)

    def team(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """Each actor's team; TEAM_NONE for a stale id."""
        return self._read(_kernel.TEAM, actor, 0, _INT32, out)

    def countdown(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """Ticks until each actor comes back, or 0."""
        return self._read(_kernel.COUNTDOWN, actor, 0, _INT32, out)

    def protection(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """Ticks until hits can land on each actor again."""
        return self._read(_kernel.PROTECTION, actor, 0, _INT32, out)

    def remaining(self, actor: Actors, effect: Names, out: Out = None) -> NDArray[Any]:
        """Ticks left of each effect: 0 if it is absent, and `rules.limit` for "forever"."""
        return self._read_effect(_kernel.REMAINING, actor, effect, out)

    def stacks(self, actor: Actors, effect: Names, out: Out = None) -> NDArray[Any]:
        """How many stacks of each effect are running."""
        return self._read_effect(_kernel.STACKS, actor, effect, out)

    def row(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """Each actor's row. Raises IndexError for a stale id."""
        call = arguments.new_call(self._rows)
        actors = call.add_unchecked(self._ids, actor, "actor")
        rows = batch_queries.rows_of(call, self._ids, actors, "actor", "row")
        if out is None:
            return rows
        batch_queries.output(rows, _INT64, out)[...] = rows
        return out

    def kind(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """The name of each actor's kind, or in float32 its number. Raises for a stale id."""
        return batch_queries.named(self._kind_numbers(actor), self._names.kind_names, out)

    def kind_number(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """The position of each actor's kind in `rules.kinds`. Raises IndexError for a stale id."""
        kinds = self._kind_numbers(actor)
        result = batch_queries.output(kinds, _INT32, out)
        result[...] = kinds
        return result

    def relation(
        self, source: Actors, target: Actors, source_team: Numbers | None = None, out: Out = None
    ) -> NDArray[Any]:
        """Each pair's relation: "enemy", "ally" or "self", or in float32 0, 1 or 2."""
        call = arguments.new_call(self._rows)
        sources = call.add(self._ids, source, "source")
        targets = call.add(self._ids, target, "target")
        teams = call.add(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        found = call.new_result(_INT32)
        _kernel.relation_each(self._rows, call.count, sources, targets, teams, _arrays.i32s(found))
        return batch_queries.named(found, _RELATIONS, out)

    def _kind_numbers(self, actor: Actors) -> NDArray[np.int64]:
        call = arguments.new_call(self._rows)
        actors = call.add_unchecked(self._ids, actor, "actor")
        kinds = batch_queries.rows_of(call, self._ids, actors, "actor", "kind")
        _kernel.kinds_of_rows(self._rows, _arrays.i64s(kinds), call.count)
        return kinds

    def _resource(self, resource: Name) -> int:
        return self._names.resources.number(resource, "resource")

    def _read(
        self, field: int, actor: Actors, resource: int, dtype: "np.dtype[Any]", out: Out
    ) -> NDArray[Any]:
        call = arguments.new_call(self._rows)
        actors = batch_queries.actors_to_read(call, self._ids, actor)
        which = arguments.of_number(resource)
        return batch_queries.read(call, self._ids, field, actors, which, dtype, out)

    def _read_effect(self, field: int, actor: Actors, effect: Names, out: Out) -> NDArray[Any]:
        call = arguments.new_call(self._rows)
        actors = batch_queries.actors_to_read(call, self._ids, actor)
        effects = call.add(self._names.effects, effect, "effect")
        return batch_queries.read(call, self._ids, field, actors, effects, _INT32, out)

    def __reduce__(self) -> tuple[Any, ...]:
        # A deep copy of a game that keeps `roster.batch` then acts on the copied roster.
        return getattr, (self._roster, "batch")


def new_batch(
    roster: object, rows: _kernel.Rows, ids: _arguments.Ids, names: vocabulary.Vocabulary
) -> Batch:
    batch = Batch.__new__(Batch)
    batch._roster, batch._rows, batch._ids, batch._names = roster, rows, ids, names
    return batch


def roster_of(batch: Batch) -> object:
    return batch._roster
