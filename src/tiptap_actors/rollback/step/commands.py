"""A command is an order that happens once, such as a purchase. It travels with an input.

A timeline predicts that a player's input stays the same, but it never predicts a command.
"""

from collections.abc import Iterable
from typing import Self, SupportsIndex, TypeAlias

from tiptap_actors._arguments import integer
from tiptap_actors._container import Bytes
from tiptap_actors.errors import short_repr

MAX_COMMANDS = 8  # of one input
MAX_COMMAND_BYTES = 1024  # of one input's commands together

Commands: TypeAlias = tuple[tuple[int, bytes], ...]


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
        for player, data in commands:
            by_player.setdefault(integer(player, "a command's player"), []).append(data)
        for player in sorted(by_player):
            if not 0 <= player < len(inputs):
                limit = f"0 to {len(inputs) - 1}"
                raise ValueError(f"a command's player is {short_repr(player)}; it must be {limit}")
            inputs.commands += tuple((player, data) for data in checked(by_player[player]))
        return inputs

    def __hash__(self) -> int:
        return hash(self[:])  # `_arrays.blank_tuple` says why it is not inherited


def as_bytes(data: object, name: str) -> bytes:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"{name} is {short_repr(data)}; it must be bytes")
    return bytes(data)


def fit_one_input(commands: tuple[bytes, ...]) -> bool:
    return len(commands) <= MAX_COMMANDS and sum(map(len, commands)) <= MAX_COMMAND_BYTES


def checked(commands: Iterable[Bytes]) -> tuple[bytes, ...]:
    """The commands of one input."""
    if isinstance(commands, str | Bytes) or not isinstance(commands, Iterable):
        wanted = "a list of bytes, even for one"
        raise TypeError(f"commands is {short_repr(commands)}; it must be {wanted}")
    frozen = tuple(as_bytes(data, "a command") for data in commands)
    if not fit_one_input(frozen):
        raise ValueError(
            f"an input may have {MAX_COMMANDS} commands of {MAX_COMMAND_BYTES} bytes in all; "
            f"this one has {len(frozen)} of {sum(map(len, frozen))}"
        )
    return frozen
