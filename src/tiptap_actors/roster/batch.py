"""A roster's calls, an array at a time."""

from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arguments, _kernel
from tiptap_actors.errors import RosterFullError, shown
from tiptap_actors.roster import columns, results

Name: TypeAlias = str | SupportsIndex
Numbers: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | NDArray[np.integer[Any]]
Names: TypeAlias = Name | Sequence[Name] | NDArray[Any]

_empty, _BOOL, _INT32, _INT64 = np.empty, np.dtype(np.bool_), np.dtype(np.int32), np.dtype(np.int64)


class Batch:
    """Twins of a roster's calls, reached as `roster.batch`.

    Every argument but `resource` is a scalar, or a 1-D sequence or integer array; those have one
    length. A twin gives, as an array, what the single calls would give in that order, repeated
    actors included. One bad element raises, naming its position, and nothing is applied.
    """

    __slots__ = ("_damage_types", "_ids", "_kinds", "_resources", "_roster", "_rows")
    _roster: object
    _rows: _kernel.Rows
    _ids: _arguments.Ids
    _resources: _arguments.Names
    _kinds: _arguments.Names
    _damage_types: _arguments.Names

    def __init__(self) -> None:
        raise TypeError("get a Batch as roster.batch")

    def spawn(
        self, count: SupportsIndex, team: Numbers = 0, kind: Names = "default"
    ) -> NDArray[np.int64]:
        """The ids of `count` new actors. Raises RosterFullError unless all of them fit."""
        length = _arguments.integer(count, "count")
        if length < 0:
            raise ValueError(f"count is {shown(length)}; it must be 0 or more")
        teams = columns.checked(_arguments.TEAMS, team, "team")
        kinds = columns.checked(self._kinds, kind, "kind")
        free = self._rows.capacity - self._rows.count()
        if length > free:
            raise RosterFullError(
                f"count is {shown(length)}, but {free} of {self._rows.capacity} rows are free"
            )
        columns.agreed(length, teams, "team")
        columns.agreed(length, kinds, "kind")
        ids = _empty(length, _INT64)
        self._rows.spawn_each(teams, kinds, ids)
        return ids

    def despawn(self, actor: Numbers) -> NDArray[np.bool_]:
        """Free the actors' rows. True where the id was not already stale."""
        actors = self._actors(actor)
        freed = _output(actors.length, _BOOL)
        self._rows.despawn_each(actors, freed)
        return freed

    def hit(
        self,
        source: Numbers,
        target: Numbers,
        amount: Numbers,
        damage_type: Names = "default",
        source_team: Numbers | None = None,
    ) -> results.Hits:
        """Apply the hits in order. Of several on one target, only one can be the kill."""
        sources = columns.checked(self._ids, source, "source")
        targets = columns.checked(self._ids, target, "target")
        amounts = columns.checked(_arguments.AMOUNTS, amount, "amount")
        damage_types = columns.checked(self._damage_types, damage_type, "damage_type")
        teams = columns.checked(_arguments.TEAMS_OR_NONE, source_team, "source_team")
        length = columns.agreed(sources.length, targets, "target")
        length = columns.agreed(length, amounts, "amount")
        length = columns.agreed(length, damage_types, "damage_type")
        length = columns.agreed(length, teams, "source_team")
        hits = results.hits_of(columns.zeros(2 * abs(length)), 0)
        out = hits._outcomes
        hits._kills = self._rows.hit_each(sources, targets, amounts, damage_types, teams, out)
        return hits

    def drain(self, actor: Numbers, resource: Name, amount: Numbers) -> NDArray[np.int32]:
        """Take up to each amount. Returns what was taken."""
        actors, number = self._actors(actor), self._resources.number(resource, "resource")
        amounts = columns.checked(_arguments.AMOUNTS, amount, "amount")
        taken = _output(columns.agreed(actors.length, amounts, "amount"), _INT32)
        self._rows.drain_each(actors, number, amounts, taken)
        return taken

    def refill(
        self, actor: Numbers, resource: Name, amount: Numbers, ceiling: Numbers | None = None
    ) -> NDArray[np.int32]:
        """Add up to each amount, as far as the ceiling or else the maximum. Returns the gains."""
        actors, number = self._actors(actor), self._resources.number(resource, "resource")
        amounts = columns.checked(_arguments.AMOUNTS, amount, "amount")
        ceilings = columns.checked(_arguments.AMOUNTS_OR_NONE, ceiling, "ceiling")
        length = columns.agreed(actors.length, amounts, "amount")
        added = _output(columns.agreed(length, ceilings, "ceiling"), _INT32)
        self._rows.refill_each(actors, number, amounts, ceilings, added)
        return added

    def spend(self, actor: Numbers, resource: Name, amount: Numbers) -> NDArray[np.bool_]:
        """Take all of each amount or none of it. True where it was paid."""
        actors, number = self._actors(actor), self._resources.number(resource, "resource")
        amounts = columns.checked(_arguments.AMOUNTS, amount, "amount")
        paid = _output(columns.agreed(actors.length, amounts, "amount"), _BOOL)
        self._rows.spend_each(actors, number, amounts, paid)
        return paid

    def revive(self, actor: Numbers) -> NDArray[np.bool_]:
        """Bring back those that are down. True for each that was."""
        actors = self._actors(actor)
        revived = _output(actors.length, _BOOL)
        self._rows.revive_each(actors, revived)
        return revived

    # Reading is harmless and an id that is found is valid, so these check only after a miss.

    def level(self, actor: Numbers, resource: Name) -> NDArray[np.int32]:
        """Each actor's level; 0 for a stale id."""
        actors = columns.unchecked(self._ids, actor, "actor")
        number = self._resources.number(resource, "resource")
        levels = _output(actors.length, _INT32)
        if not self._rows.level_each(actors, number, levels):
            columns.check(self._ids, actors, "actor")
        return levels

    def maximum(self, actor: Numbers, resource: Name) -> NDArray[np.int32]:
        """Each actor's maximum; 0 for a stale id."""
        actors = columns.unchecked(self._ids, actor, "actor")
        number = self._resources.number(resource, "resource")
        maximums = _output(actors.length, _INT32)
        if not self._rows.maximum_each(actors, number, maximums):
            columns.check(self._ids, actors, "actor")
        return maximums

    def is_alive(self, actor: Numbers) -> NDArray[np.bool_]:
        """Which actors are spawned and have life."""
        actors = columns.unchecked(self._ids, actor, "actor")
        alive = _output(actors.length, _BOOL)
        if not self._rows.is_alive_each(actors, alive):
            columns.check(self._ids, actors, "actor")
        return alive

    def team(self, actor: Numbers) -> NDArray[np.int32]:
        """Each actor's team; TEAM_NONE for a stale id."""
        actors = columns.unchecked(self._ids, actor, "actor")
        teams = _output(actors.length, _INT32)
        if not self._rows.team_each(actors, teams):
            columns.check(self._ids, actors, "actor")
        return teams

    def row(self, actor: Numbers) -> NDArray[np.int64]:
        """Each actor's row. Raises IndexError for a stale id."""
        actors = columns.unchecked(self._ids, actor, "actor")
        rows = _output(actors.length, _INT64)
        if not self._rows.find_each(actors, rows):
            columns.check(self._ids, actors, "actor")
            position = int(rows.argmin())
            raise IndexError(
                f"actor[{position}] is {actors.at(position)}, a stale id, which has no row"
            )
        return rows

    def _actors(self, actor: Numbers) -> _kernel.Column:
        return columns.checked(self._ids, actor, "actor")

    def __reduce__(self) -> tuple[Any, ...]:
        # A deep copy of a game that keeps `roster.batch` then acts on the copied roster.
        return getattr, (self._roster, "batch")


def new_batch(
    roster: object,
    rows: _kernel.Rows,
    ids: _arguments.Ids,
    resources: _arguments.Names,
    kinds: _arguments.Names,
    damage_types: _arguments.Names,
) -> Batch:
    batch = Batch.__new__(Batch)
    batch._roster, batch._rows, batch._ids = roster, rows, ids
    batch._resources, batch._kinds, batch._damage_types = resources, kinds, damage_types
    return batch


def _output(length: int, dtype: "np.dtype[Any]") -> NDArray[Any]:
    """Scalars alone, of length -1, make a batch of one."""
    return _empty(abs(length), dtype)
