"""This table lists a roster's calls in compiled code, and the kernel's function for each."""

from typing import Literal, NamedTuple, TypeAlias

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
from tiptap_actors._numba.arguments import LIMIT, REFUSED, Allowed

Gives: TypeAlias = Literal["int", "bool", "hit", "tick", "column"]

ID, BOOL = Allowed(is_id=True), Allowed(is_bool=True)
AMOUNT, DAMAGE = Allowed(0, LIMIT), Allowed(0, constants.MAX_HIT)
TEAM, ALLY = Allowed(0, constants.TEAM_MASK), Allowed(1, constants.TEAM_MASK)
MAXIMUM, LENGTH = Allowed(1, LIMIT).or_none(), Allowed(1, LIMIT, "time").or_none()
STACKS, STACKS_TO_REMOVE = Allowed(1, 255), Allowed(1, 65535).or_none()
BASE = Allowed(-constants.MAX_STAT - 1, constants.MAX_STAT, none=-constants.MAX_STAT - 2)
RESOURCE, KIND = Allowed(text="resource_names"), Allowed(text="kind_names")
EFFECT, STAT = Allowed(text="effect_names"), Allowed(text="stat_names")
DAMAGE_TYPE = Allowed(text="damage_type_names")
CLOCK = Allowed(text="clock_names").or_none()
TIME_LEFT = Allowed(0, LIMIT, "time")


# These calls can still be refused once each argument is in range.


def _spawn(rows: Rows, team: int, kind: int) -> int:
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
    takes_amount = rows.tables.effects[effect].amount_slot >= 0
    needs_amount = rows.tables.needs_amount[effect]  # type: ignore[attr-defined]  # see `Game`
    if (amount >= 0 and not takes_amount) or (amount < 0 and needs_amount):
        return REFUSED
    return effects.apply(rows, source, target, effect, ticks, amount, team, stacks)


def _remove(rows: Rows, actor: int, effect: int, source: int, stacks: int) -> int:
    if source >= 0 and rows.tables.effects[effect].source_slot < 0:
        return REFUSED
    return effects.remove(rows, actor, effect, source, stacks)


def _set_maximum(rows: Rows, actor: int, resource: int, maximum: int) -> int:
    if rows.tables.resources[resource].own_maximum_slot < 0:
        return REFUSED
    return maximums.set_maximum(rows, actor, resource, maximum)


def _set_allied(rows: Rows, a: int, b: int, allied: int) -> int:
    if a == b or not rows.totals.has_alliances:
        return REFUSED
    return teams.set_allied(rows, a, b, allied != 0)


@compiler.declare
def can_tick_some(rows: Rows, clock: int) -> bool:
    return clock != constants.NONE or not rows.totals.has_steps_by_elapsed


@compiler.declare
def _tick_actor(rows: Rows, actor: int, clock: int) -> int:
    if not can_tick_some(rows, clock):
        return REFUSED
    turns.tick_actor(rows, actor, clock)
    return 0


def _tick(rows: Rows, actor: int, clock: int) -> int:
    """Run a tick for one actor, or for all if the actor is NONE."""
    if actor != constants.NONE:
        return _tick_actor(rows, actor, clock)
    ticks.tick(rows, clock)
    return 0


# And these have no function of their own in the kernel.


def _contains(rows: Rows, actor: int) -> bool:
    return ids.find(rows, actor) >= 0


def _column(rows: Rows, resource: int) -> int:
    return rows.cell(resource, 0)


class Call(NamedTuple):
    gives: Gives
    function: compiler.Function
    takes: tuple[Allowed | int, ...]
    """The function's arguments after the rows: each is the caller's next one, or a constant."""


def _read(field: int, which: Allowed | int = 0, gives: Gives = "int", if_stale: int = 0) -> Call:
    return Call(gives, queries.read, (field, ID, which, if_stale))


CALLS = {
    "spawn": Call("int", _spawn, (TEAM, KIND)),
    "despawn": Call("bool", spawning.despawn, (ID,)),
    "reset": Call("bool", spawning.reset, (ID, TEAM.or_none(), KIND.or_none())),
    "kill": Call("bool", levels.kill, (ID,)),
    "revive": Call("bool", deaths.revive, (ID,)),
    "begin_respawn": Call("bool", deaths.begin_respawn, (ID, AMOUNT)),
    "protect": Call("bool", deaths.protect, (ID, AMOUNT)),
    "unprotect": Call("bool", deaths.unprotect, (ID,)),
    "tick": Call("tick", _tick, (ID.or_none(), CLOCK)),
    "hit": Call("hit", hits.hit, (ID, ID, DAMAGE, DAMAGE_TYPE, TEAM.or_none())),
    "drain": Call("int", levels.drain, (ID, RESOURCE, AMOUNT)),
    "refill": Call("int", levels.refill, (ID, RESOURCE, AMOUNT, AMOUNT.or_none())),
    "spend": Call("bool", levels.spend, (ID, RESOURCE, AMOUNT)),
    "set_level": Call("bool", levels.set_level, (ID, RESOURCE, AMOUNT)),
    "apply": Call(
        "bool", _apply, (ID, ID, EFFECT, LENGTH, AMOUNT.or_none(), TEAM.or_none(), STACKS)
    ),
    "remove": Call("bool", _remove, (ID, EFFECT, ID.or_none(), STACKS_TO_REMOVE)),
    "set_remaining": Call("bool", effects.set_remaining, (ID, EFFECT, TIME_LEFT)),
    "set_maximum": Call("bool", _set_maximum, (ID, RESOURCE, MAXIMUM)),
    "set_stat": Call("bool", stats.set_stat, (ID, STAT, BASE)),
    "set_team": Call("bool", teams.set_team, (ID, TEAM)),
    "set_kind": Call("bool", maximums.set_kind, (ID, KIND)),
    "set_allied": Call("bool", _set_allied, (ALLY, ALLY, BOOL)),
    "level": _read(constants.LEVEL, RESOURCE),
    "maximum": _read(constants.MAXIMUM, RESOURCE),
    "base_maximum": _read(constants.BASE_MAXIMUM, RESOURCE),
    "stat": _read(constants.STAT, STAT),
    "base_stat": _read(constants.BASE_STAT, STAT),
    "is_alive": _read(constants.IS_ALIVE, gives="bool"),
    "team": _read(constants.TEAM),
    "countdown": _read(constants.COUNTDOWN),
    "protection": _read(constants.PROTECTION),
    "remaining": _read(constants.REMAINING, EFFECT),
    "stacks": _read(constants.STACKS, EFFECT),
    "row": _read(constants.ROW, if_stale=REFUSED),
    "kind_number": _read(constants.KIND, if_stale=REFUSED),
    "column": Call("column", _column, (RESOURCE,)),
    "__contains__": Call("bool", _contains, (ID,)),
}
# Where the types of its arguments tell which tick is meant, these compile in half the time.
TICK_OF_ALL = Call("tick", ticks.tick, (CLOCK,))
TICK_OF_ACTOR = Call("tick", _tick_actor, (ID, CLOCK))
