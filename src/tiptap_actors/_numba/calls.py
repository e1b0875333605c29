"""This module lists the methods that a roster has in compiled code, in the table `CALLS`.

To add a method, add a line to the table under the name that the method has in `Roster`, from which
`methods` takes the parameters and their defaults. The line names the kernel's function, and what
each argument may be. If Python's method makes further checks, write a wrapper like those below.

These checks must agree with Python's, which are in `_arguments` and `roster.tables.vocabulary`.
`tests/_numba/test_calls_in_numba.py` compares the two at the edges of every range, for every line.
"""

import enum
from typing import NamedTuple

from tiptap_actors._kernel import (
    constants,
    deaths,
    effects,
    hits,
    ids,
    levels,
    maximums,
    queries,
    spawning,
    stats,
    teams,
    ticks,
    turns,
)
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._numba import compiler
from tiptap_actors._numba.arguments import REFUSED, RULES_LIMIT, TIMES, AllowedValues

# What each sort of argument may be

ID = AllowedValues(is_id=True)
BOOL = AllowedValues(is_bool=True)
AMOUNT = AllowedValues(0, RULES_LIMIT)
DAMAGE = AllowedValues(0, constants.MAX_HIT)
MAXIMUM = AllowedValues(1, RULES_LIMIT).or_none()
TEAM = AllowedValues(0, constants.TEAM_MASK)
ALLIED_TEAM = AllowedValues(1, constants.TEAM_MASK)  # TEAM_NONE has no allies
DURATION = AllowedValues(1, RULES_LIMIT, TIMES).or_none()
TIME_LEFT = AllowedValues(0, RULES_LIMIT, TIMES)
STACKS = AllowedValues(1, constants.MAX_STACKS)
STACKS_TO_REMOVE = AllowedValues(1, constants.MAX_STACKS_TO_REMOVE).or_none()
# NONE is a valid base, so the kernel takes None as the number below all the valid ones.
STAT_BASE = AllowedValues(
    -constants.MAX_STAT - 1, constants.MAX_STAT, number_for_none=-constants.MAX_STAT - 2
)

RESOURCE = AllowedValues(strings="resource_names")
KIND = AllowedValues(strings="kind_names")
EFFECT = AllowedValues(strings="effect_names")
STAT = AllowedValues(strings="stat_names")
DAMAGE_TYPE = AllowedValues(strings="damage_type_names")
CLOCK = AllowedValues(strings="clock_names").or_none()


# Wrappers of the kernel's functions, which Numba compiles as it does the kernel. Each returns
# REFUSED where Python's method raises although every argument is in range.


def _spawn(rows: Rows, team: int, kind: int) -> int:
    """Spawn an actor and return its id, or refuse if the roster is full."""
    return spawning.spawn(rows, team, kind) or REFUSED


def _apply(
    rows: Rows,
    source: int,
    target: int,
    effect: int,
    ticks: int,
    amount: int,
    team: int,
    stacks: int,
) -> int:
    """Apply an effect. Refuse an amount that the effect has no use for, or a missing amount."""
    has_amount = amount >= 0
    takes_amount = rows.tables.effects[effect].amount_slot >= 0
    needs_amount = rows.tables.needs_amount[effect]  # type: ignore[attr-defined]  # see `RuleSet`
    if (has_amount and not takes_amount) or (needs_amount and not has_amount):
        return REFUSED
    return effects.apply(rows, source, target, effect, ticks, amount, team, stacks)


def _remove(rows: Rows, actor: int, effect: int, source: int, stacks: int) -> int:
    """Remove an effect. Refuse a source if the effect does not remember its sources."""
    if source >= 0 and rows.tables.effects[effect].source_slot < 0:
        return REFUSED
    return effects.remove(rows, actor, effect, source, stacks)


def _set_maximum(rows: Rows, actor: int, resource: int, maximum: int) -> int:
    """Set an actor's own maximum, or refuse if the resource does not have `per_actor_max`."""
    if rows.tables.resources[resource].own_maximum_slot < 0:
        return REFUSED
    return maximums.set_maximum(rows, actor, resource, maximum)


def _set_allied(rows: Rows, a: int, b: int, allied: int) -> int:
    """Make or end an alliance. Refuse a team's alliance with itself, or rules with no `[teams]`."""
    if a == b or not rows.totals.has_alliances:
        return REFUSED
    return teams.set_allied(rows, a, b, allied != 0)


@compiler.declare
def can_tick_some(rows: Rows, clock: int) -> bool:
    """Return whether the rules allow a tick of only some of the actors.

    Regen or decay with `every_ticks` above 1 keeps time by `roster.elapsed`, which such a tick does
    not advance. A clock's tick runs no regen or decay, so it is always allowed.
    """
    return clock != constants.NONE or not rows.totals.has_steps_by_elapsed


@compiler.declare
def _tick_actor(rows: Rows, actor: int, clock: int) -> int:
    """Run a tick for one actor and return 0, or refuse if the rules do not allow that."""
    if not can_tick_some(rows, clock):
        return REFUSED
    turns.tick_actor(rows, actor, clock)
    return 0


def _tick_actor_or_all(rows: Rows, actor: int, clock: int) -> int:
    """Run a tick for one actor, or for all if the actor is NONE. Return 0 unless it is refused."""
    if actor != constants.NONE:
        return _tick_actor(rows, actor, clock)
    ticks.tick(rows, clock)
    return 0


# Two calls that have no function of their own in the kernel


def _contains(rows: Rows, actor: int) -> bool:
    return ids.find_row(rows, actor) >= 0


def _column_start(rows: Rows, resource: int) -> int:
    """Return the position in `rows.levels` at which a resource's column starts."""
    return rows.cell(resource, 0)


class Result(enum.Enum):
    """What a method returns. `methods` makes that from what the kernel's function returns."""

    INT = enum.auto()
    BOOL = enum.auto()
    HIT = enum.auto()
    TICK = enum.auto()
    COLUMN = enum.auto()


class Call(NamedTuple):
    """How compiled code carries out one method of a roster."""

    result: Result
    function: compiler.Function
    """The function to call. It takes the rows, and then only integers."""
    arguments: tuple[AllowedValues | int, ...]
    """Those integers. An `AllowedValues` stands for the method's next argument, once that has been
    checked. A plain number is passed as it is."""


def _read(
    field: int, which: AllowedValues | int = 0, result: Result = Result.INT, if_stale: int = 0
) -> Call:
    """Return the `Call` of a method that reads one field of an actor.

    `which` is for a method that also takes a resource, a stat or an effect. `if_stale` is the
    result for an id whose actor is gone.
    """
    return Call(result, queries.read_field, (field, ID, which, if_stale))


CALLS = {
    "spawn": Call(Result.INT, _spawn, (TEAM, KIND)),
    "despawn": Call(Result.BOOL, spawning.despawn, (ID,)),
    "reset": Call(Result.BOOL, spawning.reset, (ID, TEAM.or_none(), KIND.or_none())),
    "kill": Call(Result.BOOL, levels.kill, (ID,)),
    "revive": Call(Result.BOOL, deaths.revive, (ID,)),
    "begin_respawn": Call(Result.BOOL, deaths.begin_respawn, (ID, AMOUNT)),
    "protect": Call(Result.BOOL, deaths.protect, (ID, AMOUNT)),
    "unprotect": Call(Result.BOOL, deaths.unprotect, (ID,)),
    "tick": Call(Result.TICK, _tick_actor_or_all, (ID.or_none(), CLOCK)),
    "hit": Call(Result.HIT, hits.hit, (ID, ID, DAMAGE, DAMAGE_TYPE, TEAM.or_none())),
    "drain": Call(Result.INT, levels.drain, (ID, RESOURCE, AMOUNT)),
    "refill": Call(Result.INT, levels.refill, (ID, RESOURCE, AMOUNT, AMOUNT.or_none())),
    "spend": Call(Result.BOOL, levels.spend, (ID, RESOURCE, AMOUNT)),
    "set_level": Call(Result.BOOL, levels.set_level, (ID, RESOURCE, AMOUNT)),
    "apply": Call(
        Result.BOOL, _apply, (ID, ID, EFFECT, DURATION, AMOUNT.or_none(), TEAM.or_none(), STACKS)
    ),
    "remove": Call(Result.BOOL, _remove, (ID, EFFECT, ID.or_none(), STACKS_TO_REMOVE)),
    "set_remaining": Call(Result.BOOL, effects.set_remaining, (ID, EFFECT, TIME_LEFT)),
    "set_maximum": Call(Result.BOOL, _set_maximum, (ID, RESOURCE, MAXIMUM)),
    "set_stat": Call(Result.BOOL, stats.set_stat, (ID, STAT, STAT_BASE)),
    "set_team": Call(Result.BOOL, teams.set_team, (ID, TEAM)),
    "set_kind": Call(Result.BOOL, maximums.set_kind, (ID, KIND)),
    "set_allied": Call(Result.BOOL, _set_allied, (ALLIED_TEAM, ALLIED_TEAM, BOOL)),
    "level": _read(constants.LEVEL, RESOURCE),
    "maximum": _read(constants.MAXIMUM, RESOURCE),
    "base_maximum": _read(constants.BASE_MAXIMUM, RESOURCE),
    "stat": _read(constants.STAT, STAT),
    "base_stat": _read(constants.BASE_STAT, STAT),
    "is_alive": _read(constants.IS_ALIVE, result=Result.BOOL),
    "team": _read(constants.TEAM),
    "countdown": _read(constants.COUNTDOWN),
    "protection": _read(constants.PROTECTION),
    "remaining": _read(constants.REMAINING, EFFECT),
    "stacks": _read(constants.STACKS, EFFECT),
    "row": _read(constants.ROW, if_stale=REFUSED),
    "kind_number": _read(constants.KIND, if_stale=REFUSED),
    "column": Call(Result.COLUMN, _column_start, (RESOURCE,)),
    "__contains__": Call(Result.BOOL, _contains, (ID,)),
}

# The type of `actors` usually tells which tick is meant. These then compile in half the time.
TICK_OF_ALL = Call(Result.TICK, ticks.tick, (CLOCK,))
TICK_OF_ACTOR = Call(Result.TICK, _tick_actor, (ID, CLOCK))
