"""What goes into a tick, which is controls, and what comes out of it, which is events."""

import struct
from dataclasses import dataclass
from typing import NamedTuple, Self

from .arena import with_length

# A timeline's input is one 64-bit integer. Controls fill it with four signed bytes for the two
# vectors, a byte for each trigger, and two bytes of padding. Recordings hold this layout.
_INPUT_LAYOUT = struct.Struct("<4b2?2x")
DIRECTION_LENGTH = 127  # the longest vector that fits in signed bytes


class Controls(NamedTuple):
    """What one player asks for in one tick: where to run, where to aim and which weapons to fire.

    Only the direction of each vector counts. An aim of (0, 0) keeps the fighter's last aim.
    """

    move_x: int = 0
    move_y: int = 0
    aim_x: int = 0
    aim_y: int = 0
    bullet: bool = False
    rocket: bool = False

    def pack(self) -> int:
        """Return the controls as one input for a timeline or a peer."""
        move = with_length(self.move_x, self.move_y, DIRECTION_LENGTH)
        aim = with_length(self.aim_x, self.aim_y, DIRECTION_LENGTH)
        data = _INPUT_LAYOUT.pack(*move, *aim, self.bullet, self.rocket)
        return int.from_bytes(data, "little")

    @classmethod
    def unpack(cls, value: int) -> Self:
        """Return the controls that an input holds.

        Every 64-bit value is a legal move, so a peer or a replay cannot send a bad one.
        """
        data = value.to_bytes(_INPUT_LAYOUT.size, "little")
        return cls(*_INPUT_LAYOUT.unpack(data))


# After a rollback the timeline compares a tick's new events with its old ones, so events are
# frozen and equal by value. An event names a fighter by its row in `World.fighters`.


@dataclass(frozen=True)
class Hurt:
    """A fighter took `dealt` damage, of which its shield or other layers took `absorbed`."""

    victim: int
    dealt: int
    absorbed: int


@dataclass(frozen=True)
class Killed:
    """A fighter died. `weapon` is the name of the weapon or the effect that killed it."""

    killer: int
    victim: int
    weapon: str
    out: bool  # whether this was the victim's last life


@dataclass(frozen=True)
class Exploded:
    """A rocket blew up at this position."""

    x: int
    y: int


@dataclass(frozen=True)
class PickedUp:
    """A fighter took a supply or a power-up."""

    fighter: int
    item: str
    added: int  # how much a supply added to its resource; 0 for a power-up


@dataclass(frozen=True)
class Ended:
    """The match is over. `World.result` has the winner."""


Event = Hurt | Killed | Exploded | PickedUp | Ended
