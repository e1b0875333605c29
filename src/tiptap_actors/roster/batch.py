"""`roster.batch` has a form of each call that acts on a whole array of actors at once.

Every method here has the same steps. It adds its arguments to an `arguments.Call`, which checks
them and gives them one shape. It makes an array for the results. Then it calls the kernel's
function of the same name with `_each` on the end, which runs the single call's rule for each
element. The methods that only read share `batch_queries.read` instead.

Arguments are added in the order of the signature, so that an error is about the first bad one.
"""

from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arguments, _arrays, _kernel
from tiptap_actors.errors import RosterFullError, short_repr
from tiptap_actors.roster import arguments, batch_queries, results, ticking
from tiptap_actors.roster.tables import vocabulary as vocabularies

_arrays.import_numpy()

Name: TypeAlias = str | SupportsIndex
Numbers: TypeAlias = SupportsIndex | Sequence[Any] | NDArray[np.integer[Any]]
Names: TypeAlias = Name | Sequence[Any] | NDArray[Any]
Actors: TypeAlias = Numbers | arguments.EveryRow
Flags: TypeAlias = NDArray[np.bool_]
Amounts: TypeAlias = NDArray[np.int32]
Out: TypeAlias = NDArray[Any] | None

_BOOL = np.dtype(np.bool_)
_INT32 = np.dtype(np.int32)
_INT64 = np.dtype(np.int64)
_RELATIONS = np.array(vocabularies.RELATIONS)


class Batch:
    """The batch forms of a roster's calls, which take and return arrays. Use it as `roster.batch`.

    A batch does what the single calls would do one after another, in C order, even if an actor
    appears twice. Its result has the shape of its arguments.

    Every argument but `resource`, `stat` and `clock` may be a scalar, a sequence or an array, and
    ids may be EVERY_ROW. Arrays of one dimension must have the same length, and arrays of more
    dimensions broadcast. If any element is bad, the error gives its position and nothing changes.

    The calls that only read take `out`, an array to fill in place of a new one. It must have the
    result's shape, and either the result's type or float32.
    """

    __slots__ = ("_ids", "_roster", "_rows", "_vocabulary")
    _roster: object
    _rows: _kernel.Rows
    _ids: _arguments.Ids
    _vocabulary: vocabularies.Vocabulary

    def __init__(self) -> None:
        raise TypeError("get a Batch as roster.batch")

    # Spawning, dying and ticking

    def spawn(
        self, count: SupportsIndex, team: Numbers = 0, kind: Names = "default"
    ) -> NDArray[np.int64]:
        """Add `count` actors, and return their ids. Raises RosterFullError unless all fit."""
        length = _arguments.check_integer(count, "count")
        if length < 0:
            raise ValueError(f"count is {short_repr(length)}; it must be 0 or more")
        call = arguments.new_call(self._rows)
        teams = call.add(_arguments.TEAMS, team, "team")
        kinds = call.add(self._vocabulary.kinds, kind, "kind")

        _kernel.wait_for(self._rows)  # another thread's batch may be spawning
        free = self._rows.capacity - self._rows.count[0]
        if length > free:
            raise RosterFullError(
                f"count is {short_repr(length)}, but {free} of {self._rows.capacity} rows are free"
                "; despawn the dead, or call grow"
            )
        if call.template is None:  # the team and the kind are scalars, so `count` gives the shape
            call.template = _arrays.new_int64(length)
        elif _arrays.size(call.template) != length:
            name = "kind" if teams.is_number() else "team"
            raise ValueError(
                f"{name} has length {call.template.size}; it must be {length}, as count"
            )

        ids = call.new_result(_INT64)
        _kernel.spawn_each(self._rows, call.count, teams, kinds, _arrays.i64s(ids))
        return ids

    def despawn(self, actor: Actors) -> Flags:
        """Remove the actors and free their rows. Return True where the id was not already stale."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        done = call.new_result(_BOOL)
        _kernel.despawn_each(self._rows, call.count, actors, _arrays.flags(done))
        return done

    def reset(self, actor: Actors, team: Numbers | None = None, kind: Names | None = None) -> Flags:
        """Make the actors as if newly spawned, with the same ids. Return False for a stale id.

        A team or kind of None stays as it is.
        """
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        teams = call.add(_arguments.TEAMS_OR_NONE, team, "team")
        kinds = call.add(self._vocabulary.kinds_or_none, kind, "kind")
        done = call.new_result(_BOOL)
        _kernel.reset_each(self._rows, call.count, actors, teams, kinds, _arrays.flags(done))
        return done

    def kill(self, actor: Actors) -> Flags:
        """Kill the actors, even protected ones. Return True for each that was alive."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        done = call.new_result(_BOOL)
        _kernel.kill_each(self._rows, call.count, actors, _arrays.flags(done))
        return done

    def revive(self, actor: Actors) -> Flags:
        """Respawn the dead among the actors now. Return True for each that was dead."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        done = call.new_result(_BOOL)
        _kernel.revive_each(self._rows, call.count, actors, _arrays.flags(done))
        return done

    def begin_respawn(self, actor: Actors, ticks: Numbers) -> Flags:
        """Start a countdown for each dead actor that has none. Return True where one started."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        lengths = call.add(self._vocabulary.amounts, ticks, "ticks")
        done = call.new_result(_BOOL)
        _kernel.begin_respawn_each(self._rows, call.count, actors, lengths, _arrays.flags(done))
        return done

    def protect(self, actor: Actors, ticks: Numbers) -> Flags:
        """Protect the living from hits for `ticks`. Return True where protection got longer."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        lengths = call.add(self._vocabulary.amounts, ticks, "ticks")
        done = call.new_result(_BOOL)
        _kernel.protect_each(self._rows, call.count, actors, lengths, _arrays.flags(done))
        return done

    def unprotect(self, actor: Actors) -> Flags:
        """End the actors' protection. Return True for each that had any."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        done = call.new_result(_BOOL)
        _kernel.unprotect_each(self._rows, call.count, actors, _arrays.flags(done))
        return done

    def tick(self, actors: Actors | None = None, clock: Name | None = None) -> ticking.BatchTick:
        """Run one tick as `roster.tick` does, and return what happened in it as arrays."""
        effect_names = self._vocabulary.effect_names  # read first, for the reason in `Roster.tick`
        if actors is None and clock is None:
            _kernel.tick(self._rows, _kernel.NONE)
        else:
            ticking.run_partial_tick(self._rows, self._ids, self._vocabulary, actors, clock)
        return ticking.batch_tick_of(self._rows, effect_names)

    # Changing levels

    def hit(
        self,
        source: Actors,
        target: Actors,
        amount: Numbers,
        damage_type: Names = "default",
        source_team: Numbers | None = None,
    ) -> results.Hits:
        """Deal the hits in order, and return their outcomes as `Hits`.

        Of several hits on one target, only one can be the kill.
        """
        call = arguments.new_call(self._rows)
        sources = call.add_unchecked(self._ids, source, "source")
        targets = call.add_unchecked(self._ids, target, "target")
        amounts = call.add_unchecked(_arguments.HITS, amount, "amount")
        # One pass over all three arrays usually shows them to be sound, and spares the next three.
        _kernel.quick_check_hits(self._rows, sources, targets, amounts)
        arguments.check(self._ids, sources)
        arguments.check(self._ids, targets)
        arguments.check(_arguments.HITS, amounts)
        types = call.add(self._vocabulary.damage_types, damage_type, "damage_type")
        teams = call.add(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        call.broadcast()

        # Under 16-bit rules the kernel writes no high words, so they need no memory of their own.
        lows = _arrays.new_words(call.count)
        highs = lows if self._rows.limit == _kernel.NARROW_LIMIT else _arrays.new_words(call.count)

        # The kernel works through the hits in chunks, and lists each chunk's hits in `listed`. If
        # the roster is too large for the processor's cache, it gets long chunks and a second list,
        # with which it may sort the hits by where their targets lie.
        chunk_length = _kernel.CHUNK
        listed = spare = self._rows.long_scratch
        if self._rows.capacity > _kernel.CACHED_ROWS and call.count > _kernel.CHUNK:
            chunk_length = min(call.count, _kernel.LONG_CHUNK)
            listed_array = np.empty(chunk_length, np.uint64)
            spare_array = np.empty(chunk_length, np.uint64)
            listed = _arrays.u64s(listed_array)
            spare = _arrays.u64s(spare_array)

        _kernel.hit_each(
            self._rows,
            call.count,
            sources,
            targets,
            amounts,
            types,
            teams,
            _arrays.words(lows),
            _arrays.words(highs),
            chunk_length,
            listed,
            spare,
        )
        return results.new_hits(lows, None if highs is lows else highs, call.template)

    def drain(self, actor: Actors, resource: Name, amount: Numbers) -> Amounts:
        """Take up to each amount, ignoring layers and protection. Return what was taken."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        resource_number = self._resource(resource)
        amounts = call.add(self._vocabulary.amounts, amount, "amount")
        taken = call.new_result(_INT32)
        _kernel.drain_each(
            self._rows, call.count, actors, resource_number, amounts, _arrays.i32s(taken)
        )
        return taken

    def refill(
        self, actor: Actors, resource: Name, amount: Numbers, ceiling: Numbers | None = None
    ) -> Amounts:
        """Add up to each amount, as far as `ceiling` or else the maximum. Return what was added."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        resource_number = self._resource(resource)
        amounts = call.add(self._vocabulary.amounts, amount, "amount")
        ceilings = call.add(self._vocabulary.amounts_or_none, ceiling, "ceiling")
        added = call.new_result(_INT32)
        _kernel.refill_each(
            self._rows, call.count, actors, resource_number, amounts, ceilings, _arrays.i32s(added)
        )
        return added

    def spend(self, actor: Actors, resource: Name, amount: Numbers) -> Flags:
        """Take all of each amount or none of it. Return True where it was paid."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        resource_number = self._resource(resource)
        amounts = call.add(self._vocabulary.amounts, amount, "amount")
        paid = call.new_result(_BOOL)
        _kernel.spend_each(
            self._rows, call.count, actors, resource_number, amounts, _arrays.flags(paid)
        )
        return paid

    def set_level(self, actor: Actors, resource: Name, level: Numbers) -> Flags:
        """Set the levels, even above the maximum. Return True where the level was set.

        A dead actor's level can be set only if the resource has `keep = true`.
        """
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        resource_number = self._resource(resource)
        levels = call.add(self._vocabulary.amounts, level, "level")
        done = call.new_result(_BOOL)
        _kernel.set_level_each(
            self._rows, call.count, actors, resource_number, levels, _arrays.flags(done)
        )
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
        """Apply the effects in order. Return True where one took hold.

        If `effect` is an array, the effects that have no use for an amount ignore theirs.
        """
        rows = self._rows
        call = arguments.new_call(rows)
        sources = call.add(self._ids, source, "source")
        targets = call.add(self._ids, target, "target")
        effects = call.add(self._vocabulary.effects, effect, "effect")
        lengths = call.add(self._vocabulary.positive_or_none, ticks, "ticks")
        amounts = call.add(self._vocabulary.amounts_or_none, amount, "amount")
        teams = call.add(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        stack_counts = call.add(_arguments.STACKS, stacks, "stacks")
        done = call.new_result(_BOOL)

        # Refuse a missing amount if the effect needs one. If the batch has only one effect, also
        # refuse an amount that it has no use for. Each effect's number is clamped to its range,
        # because another thread could have changed the caller's array since it was checked.
        is_one_effect = effects.is_number()
        if self._vocabulary.any_needs_amount or (amount is not None and is_one_effect):
            distinct_cases = 1 if is_one_effect and amounts.is_number() else call.count
            for position in range(distinct_cases):
                effect_number = _kernel.clamped_index(effects.at(position), rows.totals.effects)
                self._vocabulary.check_amount(
                    effect_number,
                    is_given=amounts.at(position) >= 0,
                    may_be_unused=not is_one_effect,
                )

        _kernel.apply_each(
            rows,
            call.count,
            sources,
            targets,
            effects,
            lengths,
            amounts,
            teams,
            stack_counts,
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
        """End the effects, or remove only one source's instances, or only so many stacks.

        Return True where anything was removed.
        """
        rows = self._rows
        call = arguments.new_call(rows)
        actors = call.add(self._ids, actor, "actor")
        effects = call.add(self._vocabulary.effects, effect, "effect")
        if source is None:
            sources = arguments.of_number(_kernel.NONE)
        else:
            sources = call.add(_arguments.IdsOrNone(0, rows.capacity - 1), source, "source")
        stack_counts = call.add(_arguments.STACKS_OR_NONE, stacks, "stacks")
        done = call.new_result(_BOOL)

        if source is not None:
            for position in range(call.count):
                if sources.at(position) >= 0:  # an element may be None
                    effect_number = _kernel.clamped_index(effects.at(position), rows.totals.effects)
                    self._vocabulary.require_sources(effect_number)

        _kernel.remove_each(
            rows, call.count, actors, effects, sources, stack_counts, _arrays.flags(done)
        )
        return done

    def set_remaining(self, actor: Actors, effect: Names, ticks: Numbers) -> Flags:
        """Set the effects' time left, or with 0 end them. Return True where one was running."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        effects = call.add(self._vocabulary.effects, effect, "effect")
        lengths = call.add(self._vocabulary.amounts, ticks, "ticks")
        done = call.new_result(_BOOL)
        _kernel.set_remaining_each(
            self._rows, call.count, actors, effects, lengths, _arrays.flags(done)
        )
        return done

    # Changing the actors

    def set_maximum(self, actor: Actors, resource: Name, maximum: Numbers | None) -> Flags:
        """Give the actors their own maximums, or with None their kinds' again.

        A lower maximum takes the level down with it, and a higher one adds nothing. The resource
        must have `per_actor_max = true`. Return False for a stale id.
        """
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        resource_number = self._resource(resource)
        maximums = call.add(self._vocabulary.positive_or_none, maximum, "maximum")
        self._vocabulary.require_own_maximums(resource_number)
        done = call.new_result(_BOOL)
        _kernel.set_maximum_each(
            self._rows, call.count, actors, resource_number, maximums, _arrays.flags(done)
        )
        return done

    def set_stat(self, actor: Actors, stat: Name, base: Numbers | None) -> Flags:
        """Give the actors their own bases of a stat, or with None their kinds' again.

        Return False for a stale id.
        """
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        stat_number = self._vocabulary.stats.number(stat, "stat")
        bases = call.add(_arguments.BASES, base, "base")
        done = call.new_result(_BOOL)
        _kernel.set_stat_each(
            self._rows, call.count, actors, stat_number, bases, _arrays.flags(done)
        )
        return done

    def set_team(self, actor: Actors, team: Numbers) -> Flags:
        """Move the actors to teams. Return False for a stale id."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        teams = call.add(_arguments.TEAMS, team, "team")
        done = call.new_result(_BOOL)
        _kernel.set_team_each(self._rows, call.count, actors, teams, _arrays.flags(done))
        return done

    def set_kind(self, actor: Actors, kind: Names) -> Flags:
        """Change the actors' kinds, keeping levels and timers. Return False for a stale id."""
        call = arguments.new_call(self._rows)
        actors = call.add(self._ids, actor, "actor")
        kinds = call.add(self._vocabulary.kinds, kind, "kind")
        done = call.new_result(_BOOL)
        _kernel.set_kind_each(self._rows, call.count, actors, kinds, _arrays.flags(done))
        return done

    # Reading

    def level(self, actor: Actors, resource: Name, out: Out = None) -> NDArray[Any]:
        """Return each actor's level of the resource, or 0 for a stale id."""
        return self._read(_kernel.LEVEL, actor, self._resource(resource), _INT32, out)

    def maximum(self, actor: Actors, resource: Name, out: Out = None) -> NDArray[Any]:
        """Return each actor's maximum with what its effects add, or 0 for a stale id."""
        return self._read(_kernel.MAXIMUM, actor, self._resource(resource), _INT32, out)

    def base_maximum(self, actor: Actors, resource: Name, out: Out = None) -> NDArray[Any]:
        """Return each actor's maximum without its effects, or 0 for a stale id."""
        return self._read(_kernel.BASE_MAXIMUM, actor, self._resource(resource), _INT32, out)

    def stat(self, actor: Actors, stat: Name, out: Out = None) -> NDArray[Any]:
        """Return each actor's stat with what its effects do to it, or 0 for a stale id."""
        stat_number = self._vocabulary.stats.number(stat, "stat")
        return self._read(_kernel.STAT, actor, stat_number, _INT32, out)

    def base_stat(self, actor: Actors, stat: Name, out: Out = None) -> NDArray[Any]:
        """Return each actor's own base of a stat or else its kind's, or 0 for a stale id."""
        stat_number = self._vocabulary.stats.number(stat, "stat")
        return self._read(_kernel.BASE_STAT, actor, stat_number, _INT32, out)

    def is_alive(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """Return True for each actor that is spawned and whose life is above 0."""
        return self._read(_kernel.IS_ALIVE, actor, 0, _BOOL, out)

    def team(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """Return each actor's team, or TEAM_NONE for a stale id."""
        return self._read(_kernel.TEAM, actor, 0, _INT32, out)

    def countdown(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """Return the ticks until each actor respawns, or 0 if it has no countdown running."""
        return self._read(_kernel.COUNTDOWN, actor, 0, _INT32, out)

    def protection(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """Return the ticks left of each actor's protection from hits, or 0."""
        return self._read(_kernel.PROTECTION, actor, 0, _INT32, out)

    def remaining(self, actor: Actors, effect: Names, out: Out = None) -> NDArray[Any]:
        """Return the ticks left of each effect: 0 if it is absent, or `rules.limit` for forever."""
        return self._read_effect(_kernel.REMAINING, actor, effect, out)

    def stacks(self, actor: Actors, effect: Names, out: Out = None) -> NDArray[Any]:
        """Return how many stacks of each effect are running, over all its instances."""
        return self._read_effect(_kernel.STACKS, actor, effect, out)

    def row(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """Return each actor's row. Raises IndexError for a stale id."""
        call = arguments.new_call(self._rows)
        actors = call.add_unchecked(self._ids, actor, "actor")
        rows = batch_queries.rows_of(call, self._ids, actors, "actor", "row")
        if out is None:
            return rows
        batch_queries.result_array(rows, _INT64, out)[...] = rows
        return out

    def kind(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """Return the name of each actor's kind. Raises IndexError for a stale id.

        An `out` of float32 gets the kinds' numbers instead.
        """
        kinds = self._kind_numbers(actor)
        return batch_queries.look_up_names(kinds, self._vocabulary.kind_names, out)

    def kind_number(self, actor: Actors, out: Out = None) -> NDArray[Any]:
        """Return the position of each actor's kind in `rules.kinds`.

        Raises IndexError for a stale id.
        """
        kinds = self._kind_numbers(actor)
        result = batch_queries.result_array(kinds, _INT32, out)
        result[...] = kinds
        return result

    def relation(
        self, source: Actors, target: Actors, source_team: Numbers | None = None, out: Out = None
    ) -> NDArray[Any]:
        """Return what each target is to its source: "enemy", "ally" or "self".

        `source_team` stands in for the source's team, as in `Roster.hit`. An `out` of float32 gets
        numbers in place of the names: 0 for "enemy", 1 for "ally" and 2 for "self".
        """
        call = arguments.new_call(self._rows)
        sources = call.add(self._ids, source, "source")
        targets = call.add(self._ids, target, "target")
        teams = call.add(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        relations = call.new_result(_INT32)
        _kernel.relation_each(
            self._rows, call.count, sources, targets, teams, _arrays.i32s(relations)
        )
        return batch_queries.look_up_names(relations, _RELATIONS, out)

    def _kind_numbers(self, actor: Actors) -> NDArray[np.int64]:
        """Return each actor's kind as a number, or raise IndexError for a stale id."""
        call = arguments.new_call(self._rows)
        actors = call.add_unchecked(self._ids, actor, "actor")
        numbers = batch_queries.rows_of(call, self._ids, actors, "actor", "kind")
        # This replaces each row in the array with that row's kind.
        _kernel.kinds_of_rows(self._rows, _arrays.i64s(numbers), call.count)
        return numbers

    def _resource(self, resource: Name) -> int:
        return self._vocabulary.resources.number(resource, "resource")

    def _read(
        self, field: int, actor: Actors, number: int, dtype: "np.dtype[Any]", out: Out
    ) -> NDArray[Any]:
        """Return a field of each actor. `number` is its resource or stat, or else 0."""
        call = arguments.new_call(self._rows)
        actors = batch_queries.add_actors(call, self._ids, actor)
        which = arguments.of_number(number)
        return batch_queries.read(call, self._ids, field, actors, which, dtype, out)

    def _read_effect(self, field: int, actor: Actors, effect: Names, out: Out) -> NDArray[Any]:
        """Return a field of an effect, which may be another effect for each actor."""
        call = arguments.new_call(self._rows)
        actors = batch_queries.add_actors(call, self._ids, actor)
        effects = call.add(self._vocabulary.effects, effect, "effect")
        return batch_queries.read(call, self._ids, field, actors, effects, _INT32, out)

    def __reduce__(self) -> tuple[Any, ...]:
        # A deep copy of a game that keeps `roster.batch` then acts on the copied roster.
        return getattr, (self._roster, "batch")


def new_batch(
    roster: object, rows: _kernel.Rows, ids: _arguments.Ids, vocabulary: vocabularies.Vocabulary
) -> Batch:
    """Return the `Batch` of a roster, which shares that roster's rows, ids and vocabulary."""
    batch = Batch.__new__(Batch)
    batch._roster = roster
    batch._rows = rows
    batch._ids = ids
    batch._vocabulary = vocabulary
    return batch


def roster_of(batch: Batch) -> object:
    """Return the roster on which a batch acts. Compiled, that attribute is a private C field."""
    return batch._roster
