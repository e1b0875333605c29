"""This module has `Inputs`, which is what a step is given, and the commands that it carries.

A command is an order that must happen once, such as a purchase. It cannot be a bit of an input,
because a timeline predicts that an input stays the same, and so would repeat the order in every
predicted tick. A command travels with an input, but is never predicted.

The limits on commands may rise but never fall, since stored replays must still open. To raise one:

1. Change its constant here. Timelines, replays and the network all check against these constants.
2. Check that the largest input still fits `_MAX_ORDINARY_MESSAGE_BYTES` in `net.host.dispatch`. Its
   message has the commands' bytes, 2 or 3 more for each command, and up to 15 for the rest.
3. Raise `PROTOCOL` in `net.transport.handshake`, since an earlier release refuses a larger input.
4. Correct the numbers in the docstrings of `Timeline.add_input` and `Peer.command`, and in
   docs/rollback.md.
"""

from collections.abc import Iterable
from typing import Self, SupportsIndex, TypeAlias

from tiptap_actors._arguments import check_integer
from tiptap_actors._container import Bytes
from tiptap_actors.errors import short_repr

MAX_COMMANDS = 8
"""How many commands one input may have."""
MAX_COMMAND_BYTES = 1024
"""How many bytes one input's commands may have together."""

Commands: TypeAlias = tuple[tuple[int, bytes], ...]
"""The commands of one tick, each as `(player, data)`."""


class Inputs(tuple[int, ...]):
    """What a step is given: a tuple with one int for each player.

    `commands` has `(player, data)` for each command of the tick, by player and then as sent. It is
    no part of the tuple's value, so it counts in no comparison, and a `State` does not save it.
    """

    commands: Commands = ()

    def __new__(
        cls, values: Iterable[int] = (), commands: Iterable[tuple[SupportsIndex, Bytes]] = ()
    ) -> Self:
        inputs = super().__new__(cls, values)

        by_player: dict[int, list[Bytes]] = {}
        for given_player, data in commands:
            player = check_integer(given_player, "a command's player")
            by_player.setdefault(player, []).append(data)

        for player in sorted(by_player):
            if not 0 <= player < len(inputs):
                limit = f"0 to {len(inputs) - 1}"
                raise ValueError(f"a command's player is {short_repr(player)}; it must be {limit}")
            inputs.commands += tuple((player, data) for data in checked_commands(by_player[player]))
        return inputs

    def __hash__(self) -> int:
        # From Python 3.14 on, a tuple caches its hash in a field that `_arrays.blank_tuple` leaves
        # unset. So the hash is taken from a plain copy.
        return hash(self[:])


def as_bytes(data: object, name: str) -> bytes:
    """Return bytes-like data as bytes, or raise a TypeError that calls the argument `name`."""
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"{name} is {short_repr(data)}; it must be bytes")
    return bytes(data)


def fit_one_input(commands: tuple[bytes, ...]) -> bool:
    """Return whether these commands are few enough and small enough to travel with one input."""
    return len(commands) <= MAX_COMMANDS and sum(map(len, commands)) <= MAX_COMMAND_BYTES


def checked_commands(commands: Iterable[Bytes]) -> tuple[bytes, ...]:
    """Return the commands of one input as a tuple of bytes, or raise TypeError or ValueError."""
    if isinstance(commands, str | Bytes) or not isinstance(commands, Iterable):
        raise TypeError(
            f"commands is {short_repr(commands)}; it must be a list of bytes, even for one"
        )
    frozen = tuple(as_bytes(data, "a command") for data in commands)
    if not fit_one_input(frozen):
        raise ValueError(
            f"an input may have {MAX_COMMANDS} commands of {MAX_COMMAND_BYTES} bytes in all; "
            f"this one has {len(frozen)} of {sum(map(len, frozen))}"
        )
    return frozen
