"""These small classes hold one actor's counters and respawn countdown, with no roster.

Nothing here wraps round, and every call reports what really happened, not what was asked for. The
arithmetic is the kernel's, so it is the same as a roster's.
"""

import struct
from collections.abc import Iterator
from typing import Any, SupportsIndex, TypeAlias

from tiptap_actors import _arguments, _arrays, _kernel, _subclasses
from tiptap_actors._container import Bytes, freeze_exactly

Team: TypeAlias = int
"""A side, 0 to 255."""

TEAM_NONE = 0
"""Free-for-all. Actors on it are not each other's allies, so deathmatch needs no mode flag."""

MAX_RESOURCES = 4
"""The slots in one `Resources`. Each costs two bytes a snapshot, used or not."""

SLOT_HEALTH = 0
"""Where games agree to keep health. The library treats it like any other slot."""

_MORE_SLOTS = "; a Roster has up to 16 resources"
_SLOTS = _arguments.Range(0, 3, IndexError, _MORE_SLOTS)
_TICKS = _arguments.Range(0, 255, ValueError, "; a Roster counts up to 65535 ticks")
_FOUR_LEVELS = "<4H"  # the format of a snapshot of `Resources`

# `damage` keeps each pair `(dealt, False)` that it returns, at the index `dealt`. Making a new pair
# costs more than the hit itself. A hit that deals more than the list has room for gets a new pair.
_cached_results: list[Any] = [None] * 4096


def _check(allowed: _arguments.Range, value: object, name: str) -> int:
    """Return an argument as an int, or raise as `allowed` does.

    The usual case, an int in range, is tested here so that the compiler can inline it.
    """
    number = _arrays.as_c_integer(value)
    if allowed.low <= number <= allowed.high:
        return number
    return allowed.number(value, name)


class Resources:
    """Resources(*levels)\n--\n
    Four levels of 0 to 65535, which mean whatever the game says: `Resources(100, 30)`.
    """

    __slots__ = ("_levels",)

    def __init__(self, *levels: SupportsIndex) -> None:
        if len(levels) > MAX_RESOURCES:
            raise ValueError(
                f"{len(levels)} levels given; the most is {MAX_RESOURCES}{_MORE_SLOTS}"
            )
        checked = [_check(_arguments.AMOUNTS, level, "level") for level in levels]
        self._levels = checked + [0] * (MAX_RESOURCES - len(levels))

    def drain(self, slot: SupportsIndex, amount: SupportsIndex) -> int:
        """Take up to `amount`, and return what was taken, so a last hit scores what was left."""
        index = _check(_SLOTS, slot, "slot")
        wanted = _check(_arguments.AMOUNTS, amount, "amount")
        return self._drain(index, wanted)

    def refill(self, slot: SupportsIndex, amount: SupportsIndex, ceiling: SupportsIndex) -> int:
        """Add up to `amount`, as far as `ceiling`, and return the gain.

        A gain of 0 tells the game to leave the pickup where it is.
        """
        index = _check(_SLOTS, slot, "slot")
        offered = _check(_arguments.AMOUNTS, amount, "amount")
        highest = _check(_arguments.AMOUNTS, ceiling, "ceiling")
        return self._refill(index, offered, highest)

    def spend(self, slot: SupportsIndex, amount: SupportsIndex) -> bool:
        """Take all of `amount` and return True, or take nothing and return False."""
        index = _check(_SLOTS, slot, "slot")
        cost = _check(_arguments.AMOUNTS, amount, "amount")
        if not _kernel.can_afford(self._levels[index], cost):
            return False
        self._drain(index, cost)
        return True

    def empty(self, slot: SupportsIndex) -> bool:
        """Return whether the slot is at 0."""
        return self._levels[_check(_SLOTS, slot, "slot")] == 0

    def snapshot(self) -> bytes:
        """Return the levels as eight bytes, each level a little-endian u16."""
        return struct.pack(_FOUR_LEVELS, *self._levels)

    def restore(self, data: Bytes) -> None:
        """Go back to a snapshot. Raise SnapshotError unless it has eight bytes."""
        snapshot = freeze_exactly(8, data, "Resources")
        self._levels = list(struct.unpack(_FOUR_LEVELS, snapshot))

    def _drain(self, slot: int, amount: int) -> int:
        """Do as `drain` does, with arguments that have been checked."""
        taken = _kernel.amount_taken(self._levels[slot], amount)
        self._levels[slot] -= taken
        return taken

    def _refill(self, slot: int, amount: int, ceiling: int) -> int:
        """Do as `refill` does, with arguments that have been checked."""
        added = _kernel.amount_added(self._levels[slot], amount, ceiling)
        self._levels[slot] += added
        return added

    def __getitem__(self, slot: SupportsIndex) -> int:
        return self._levels[_check(_SLOTS, slot, "slot")]

    def __setitem__(self, slot: SupportsIndex, level: SupportsIndex) -> None:
        index = _check(_SLOTS, slot, "slot")
        self._levels[index] = _check(_arguments.AMOUNTS, level, "level")

    def __delitem__(self, slot: SupportsIndex) -> None:
        raise TypeError("a slot cannot be deleted; set it to 0")

    def __len__(self) -> int:
        return MAX_RESOURCES

    def __iter__(self) -> Iterator[int]:
        return iter(list(self._levels))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Resources):
            return NotImplemented
        return tuple(self) == tuple(other)

    def __repr__(self) -> str:
        return f"{type(self).__name__}{tuple(self)}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _subclasses.reduce_with_attributes(self, Resources, tuple(self))

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        levels, added_attributes = state
        Resources.__init__(self, *levels)
        _subclasses.set_attributes(self, added_attributes)


class Respawn:
    """Respawn(remaining=0)\n--\n
    A countdown of up to 255 ticks. With none remaining, the actor is alive.
    """

    __slots__ = ("_remaining",)

    def __init__(self, remaining: SupportsIndex = 0) -> None:
        self._remaining = _check(_TICKS, remaining, "remaining")

    def begin(self, ticks: SupportsIndex) -> bool:
        """Start the countdown, and return whether this call started it. 0 ticks acts as 1.

        A running countdown is left alone. If it were restarted, each late hit on the body would
        delay the respawn, and under rollback it might do so on one peer only.
        """
        wanted = _check(_TICKS, ticks, "ticks")
        was_alive = self._remaining == 0
        self._remaining = _kernel.begin_countdown(self._remaining, wanted)
        return was_alive

    def tick(self) -> bool:
        """Count one tick, and return whether this is the tick on which the actor comes back."""
        comes_back = _kernel.ends_now(self._remaining)
        self._remaining = _kernel.count_down(self._remaining)
        return comes_back

    @property
    def remaining(self) -> int:
        """The ticks until the actor comes back."""
        return self._remaining

    @property
    def alive(self) -> bool:
        """Whether no countdown is running."""
        return self._remaining == 0

    def snapshot(self) -> bytes:
        """Return the ticks remaining, as one byte."""
        return bytes([self._remaining])

    def restore(self, data: Bytes) -> None:
        """Go back to a snapshot. Raise SnapshotError unless it has one byte."""
        self._remaining = freeze_exactly(1, data, "Respawn")[0]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Respawn):
            return NotImplemented
        return self._remaining == other.remaining

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._remaining})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _subclasses.reduce_with_attributes(self, Respawn, self._remaining)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        remaining, added_attributes = state
        Respawn.__init__(self, remaining)
        _subclasses.set_attributes(self, added_attributes)


def friendly(a: SupportsIndex, b: SupportsIndex) -> bool:
    """Return whether two teams must not hurt each other: they are the same, and not TEAM_NONE."""
    first_team = _check(_arguments.TEAMS, a, "a")
    second_team = _check(_arguments.TEAMS, b, "b")
    return _kernel.friendly(first_team, second_team)


def damage(
    resources: Resources,
    slot: SupportsIndex,
    amount: SupportsIndex,
    source: SupportsIndex,
    target: SupportsIndex,
) -> tuple[int, bool]:
    """Drain a slot unless the teams `source` and `target` are friendly.

    Return `(dealt, killed)`: what was lost, and whether this very call emptied the slot. Hitting
    a body again gives `(0, False)`, never a second kill.
    """
    if not isinstance(resources, Resources):
        raise TypeError(f"resources must be a Resources, not {type(resources).__name__}")
    victim = resources  # the .pxd gives this name the C type, now that the check has passed
    index = _check(_SLOTS, slot, "slot")
    wanted = _check(_arguments.AMOUNTS, amount, "amount")
    source_team = _check(_arguments.TEAMS, source, "source")
    target_team = _check(_arguments.TEAMS, target, "target")
    if _kernel.friendly(source_team, target_team):
        return 0, False

    level = victim._levels[index]
    dealt = victim._drain(index, wanted)
    killed = _kernel.loss_empties(level, dealt)
    if killed or dealt >= len(_cached_results):
        return dealt, killed

    result: tuple[int, bool] | None = _cached_results[dealt]
    if result is None:
        result = dealt, False
        _cached_results[dealt] = result
    return result
