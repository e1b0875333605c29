"""These small classes hold one actor's counters and respawn countdown, with no roster.

Nothing here wraps round, and every call reports what really happened, not what was asked for.
"""

import struct
from collections.abc import Iterator
from typing import Any, SupportsIndex, TypeAlias

from tiptap_actors import _arguments, _arrays, _kernel, _subclasses
from tiptap_actors._container import Bytes, exactly

Team: TypeAlias = int
"""A side, 0 to 255."""

TEAM_NONE = 0
"""Free-for-all. Its members are not each other's allies, so deathmatch needs no mode flag."""

MAX_RESOURCES = 4
"""The slots in one `Resources`. Each costs two bytes a snapshot, used or not."""

SLOT_HEALTH = 0
"""Where games agree to keep health. The library treats it like any other slot."""

_MORE_SLOTS = "; a Roster has up to 16 resources"
_SLOTS = _arguments.Range(0, 3, IndexError, _MORE_SLOTS)
_TICKS = _arguments.Range(0, 255, ValueError, "; a Roster counts up to 65535 ticks")
_wounds: list[Any] = [None] * 4096  # by amount, since making a pair costs more than a hit


def _within(allowed: _arguments.Range, value: object, name: str) -> int:
    """`allowed.number`, with the common case where the compiler can inline it."""
    number = _arrays.narrowed(value)
    return number if allowed.low <= number <= allowed.high else allowed.number(value, name)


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
        checked = [_within(_arguments.AMOUNTS, level, "level") for level in levels]
        self._levels = checked + [0] * (MAX_RESOURCES - len(levels))

    def drain(self, slot: SupportsIndex, amount: SupportsIndex) -> int:
        """Take up to `amount`. Returns what was taken, so a last hit scores only what was left."""
        at, wanted = _within(_SLOTS, slot, "slot"), _within(_arguments.AMOUNTS, amount, "amount")
        return self._drain(at, wanted)

    def refill(self, slot: SupportsIndex, amount: SupportsIndex, ceiling: SupportsIndex) -> int:
        """Add up to `amount`, as far as `ceiling`. Returns the gain: on 0, leave the pickup."""
        at, offered = _within(_SLOTS, slot, "slot"), _within(_arguments.AMOUNTS, amount, "amount")
        return self._refill(at, offered, _within(_arguments.AMOUNTS, ceiling, "ceiling"))

    def spend(self, slot: SupportsIndex, amount: SupportsIndex) -> bool:
        """Take all of `amount` and return True, or take nothing."""
        at, cost = _within(_SLOTS, slot, "slot"), _within(_arguments.AMOUNTS, amount, "amount")
        if not _kernel.affordable(self._levels[at], cost):
            return False
        self._drain(at, cost)
        return True

    def empty(self, slot: SupportsIndex) -> bool:
        """Whether the slot is at 0."""
        return self._levels[_within(_SLOTS, slot, "slot")] == 0

    def snapshot(self) -> bytes:
        """Eight bytes: the levels as little-endian u16."""
        return struct.pack("<4H", *self._levels)

    def restore(self, data: Bytes) -> None:
        """Go back to a snapshot. Raises SnapshotError unless it has eight bytes."""
        self._levels = list(struct.unpack("<4H", exactly(8, data, "Resources")))

    def _drain(self, slot: int, amount: int) -> int:
        taken = _kernel.taken(self._levels[slot], amount)
        self._levels[slot] -= taken
        return taken

    def _refill(self, slot: int, amount: int, ceiling: int) -> int:
        added = _kernel.added(self._levels[slot], amount, ceiling)
        self._levels[slot] += added
        return added

    def __getitem__(self, slot: SupportsIndex) -> int:
        return self._levels[_within(_SLOTS, slot, "slot")]

    def __setitem__(self, slot: SupportsIndex, level: SupportsIndex) -> None:
        at = _within(_SLOTS, slot, "slot")
        self._levels[at] = _within(_arguments.AMOUNTS, level, "level")

    def __delitem__(self, slot: SupportsIndex) -> None:
        raise TypeError("a slot cannot be deleted; set it to 0")

    def __len__(self) -> int:
        return MAX_RESOURCES

    def __iter__(self) -> Iterator[int]:
        return iter(list(self._levels))

    def __eq__(self, other: object) -> bool:
        return tuple(self) == tuple(other) if isinstance(other, Resources) else NotImplemented

    def __repr__(self) -> str:
        return f"{type(self).__name__}{tuple(self)}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _subclasses.reduced(self, Resources, tuple(self))

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Resources.__init__(self, *state[0])
        _subclasses.set_attributes(self, state[1])


class Respawn:
    """Respawn(remaining=0)\n--\n
    A countdown of up to 255 ticks. With none remaining, the actor is alive.
    """

    __slots__ = ("_remaining",)

    def __init__(self, remaining: SupportsIndex = 0) -> None:
        self._remaining = _within(_TICKS, remaining, "remaining")

    def begin(self, ticks: SupportsIndex) -> bool:
        """Start counting, and return whether this call did. 0 ticks acts as 1.

        A running countdown is left alone. Otherwise each late hit on the body would put the
        return off again, and under rollback it might do so on one peer only.
        """
        wanted = _within(_TICKS, ticks, "ticks")
        was_alive = self._remaining == 0
        self._remaining = _kernel.begun(self._remaining, wanted)
        return was_alive

    def tick(self) -> bool:
        """Count one tick. True once: on the tick the actor comes back."""
        back = _kernel.ends_now(self._remaining)
        self._remaining = _kernel.counted_down(self._remaining)
        return back

    @property
    def remaining(self) -> int:
        """Ticks until the actor comes back."""
        return self._remaining

    @property
    def alive(self) -> bool:
        """Whether no countdown is running."""
        return self._remaining == 0

    def snapshot(self) -> bytes:
        """One byte: the ticks remaining."""
        return bytes([self._remaining])

    def restore(self, data: Bytes) -> None:
        """Go back to a snapshot. Raises SnapshotError unless it has one byte."""
        self._remaining = exactly(1, data, "Respawn")[0]

    def __eq__(self, other: object) -> bool:
        return self._remaining == other.remaining if isinstance(other, Respawn) else NotImplemented

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._remaining})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _subclasses.reduced(self, Respawn, self._remaining)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Respawn.__init__(self, state[0])
        _subclasses.set_attributes(self, state[1])


def friendly(a: SupportsIndex, b: SupportsIndex) -> bool:
    """Whether two teams must not hurt each other: they are the same, and not TEAM_NONE."""
    first = _within(_arguments.TEAMS, a, "a")
    return _kernel.friendly(first, _within(_arguments.TEAMS, b, "b"))


def damage(
    resources: Resources,
    slot: SupportsIndex,
    amount: SupportsIndex,
    source: SupportsIndex,
    target: SupportsIndex,
) -> tuple[int, bool]:
    """Drain a slot unless the teams `source` and `target` are friendly.

    Returns `(dealt, killed)`: what was lost, and whether this very call emptied the slot. Hitting
    a body again gives `(0, False)`, never a second kill.
    """
    if not isinstance(resources, Resources):
        raise TypeError(f"resources must be a Resources, not {type(resources).__name__}")
    victim = resources
    at, wanted = _within(_SLOTS, slot, "slot"), _within(_arguments.AMOUNTS, amount, "amount")
    attackers = _within(_arguments.TEAMS, source, "source")
    if _kernel.friendly(attackers, _within(_arguments.TEAMS, target, "target")):
        return 0, False
    level = victim._levels[at]
    dealt = victim._drain(at, wanted)
    killed = _kernel.emptied(level, dealt)
    if killed or dealt >= len(_wounds):
        return dealt, killed
    wound: tuple[int, bool] | None = _wounds[dealt]
    if wound is None:
        wound = _wounds[dealt] = dealt, False
    return wound
