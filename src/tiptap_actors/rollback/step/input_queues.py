"""An input queue holds one player's inputs, which arrive in any order, and predicts the rest.

`add` and `drop` each take effect by one assignment, so Ctrl-C cannot leave either half done.
"""

from array import array
from collections.abc import Iterator
from typing import SupportsIndex

from tiptap_actors import _arguments, _arrays
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.step.commands import Commands, Inputs

_NEVER = 1 << 62
_SETTLED = "give one input a tick, and drop a player with one value, at confirmed_tick or later"


def checked(value: SupportsIndex, name: str) -> int:
    number = _arguments.integer(value, name)
    if _arrays.narrowed(number) < 0 and (number < 0 or number >> 64):  # the first is quicker
        raise ValueError(f"{name} is {short_repr(number)}; it must be 0 to 2**64 - 1")
    return number


class InputQueue:
    def __init__(self, player: int, first_tick: int) -> None:
        self.player, self.first_tick = player, first_tick
        self.leading = array("Q")  # from the first tick, with no gap
        self.early: dict[int, int] = {}  # beyond a gap, or beyond one that has just closed
        self.commands: dict[int, tuple[bytes, ...]] = {}  # unread until their tick has its input
        self.dropped_at, self.dropped_value = _NEVER, 0

    def first_missing(self) -> int:
        """The first tick that has no real input."""
        tick = self.first_tick + len(self.leading)
        while self.early and tick in self.early:
            self.leading.append(self.early.pop(tick))
            tick += 1
        return tick if tick < self.dropped_at else _NEVER

    def at(self, tick: int) -> int:
        """The real input, else the nearest earlier one, else 0."""
        if tick >= self.dropped_at:
            return self.dropped_value
        count = len(self.leading)
        while self.early and tick >= self.first_tick + count:
            if tick in self.early:
                return self.early[tick]
            tick -= 1
        return self.leading[min(tick - self.first_tick, count - 1)] if count else 0

    def commands_at(self, tick: int) -> tuple[bytes, ...]:
        """Those of a real input. A prediction has none."""
        if self.commands and tick < self.dropped_at and self._has_arrived(tick):
            return self.commands.get(tick, ())
        return ()

    def is_new(self, tick: int, value: int, commands: tuple[bytes, ...]) -> bool:
        """False for a repeat, and for an input from after the player was dropped."""
        if tick >= self.dropped_at:
            return False
        if self._has_arrived(tick):
            self._check_unchanged(tick, value, commands)
            return False
        return True

    def add(self, tick: int, value: int, commands: tuple[bytes, ...]) -> None:
        if commands:
            self.commands[tick] = commands
        elif self.commands:
            self.commands.pop(tick, None)  # an interrupted call may have left some
        if tick == self.first_tick + len(self.leading):
            self.leading.append(value)
        else:
            self.early[tick] = value

    def drop(self, tick: int, value: int, confirmed_tick: int) -> None:
        """Overrides unconfirmed inputs, since each peer has heard a different number of them."""
        if self.dropped_at != _NEVER:
            self._check_unchanged(self.dropped_at, value, ())
        for confirmed in range(tick, confirmed_tick):
            self._check_unchanged(confirmed, value, ())
        self.dropped_value = value  # unread until the next line
        self.dropped_at = min(self.dropped_at, tick)

    def values_before(self, tick: int) -> "array[int]":
        """`tick` is at most the confirmed one, here and in `commands_before`."""
        real = self.leading[: min(tick, self.dropped_at) - self.first_tick]
        return real + array("Q", [self.dropped_value]) * (tick - self.first_tick - len(real))

    def commands_before(self, tick: int) -> Iterator[tuple[int, int, bytes]]:
        """Each as `(tick, player, data)`."""
        for at, commands in self.commands.items():
            if at < min(tick, self.dropped_at):
                for data in commands:
                    yield at, self.player, data

    def _has_arrived(self, tick: int) -> bool:
        if tick < self.first_tick + len(self.leading):
            return True
        return bool(self.early) and tick in self.early

    def _check_unchanged(self, tick: int, value: int, commands: tuple[bytes, ...]) -> None:
        if self.at(tick) != value:
            known = f"player {self.player}'s input for tick {tick} is already {self.at(tick)}"
            raise ValueError(f"value is {value}, but {known}; {_SETTLED}")
        if self.commands_at(tick) != commands:
            raise ValueError(
                f"player {self.player}'s input for tick {tick} already has the commands "
                f"{short_repr(self.commands_at(tick))}, not {short_repr(commands)}"
            )


class InputQueues:
    """The queues of all players, which together give each step its `Inputs`."""

    def __init__(self, players: int, first_tick: int) -> None:
        self.queues = [InputQueue(player, first_tick) for player in range(players)]
        self.has_commands = False  # until it is set, nothing looks for any

    def at(self, tick: int) -> Inputs:
        blank = _arrays.blank_tuple(Inputs, len(self.queues))
        for queue in self.queues:
            _arrays.fill_tuple(blank, queue.player, queue.at(tick))
        inputs: Inputs = _arrays.filled_tuple(Inputs, blank)
        if self.has_commands and (commands := self._commands_at(tick)):
            inputs.commands = commands
        return inputs

    def differ(self, tick: int, used: Inputs) -> bool:
        """Whether a step that was given `used` would now be given something else."""
        for queue in self.queues:
            if queue.at(tick) != _arrays.item_of(used, queue.player):
                return True
        return self.has_commands and self._commands_at(tick) != used.commands

    def first_missing(self) -> int:
        """The first tick for which some player has no real input."""
        first = _NEVER
        for queue in self.queues:
            first = min(first, queue.first_missing())
        return first

    def _commands_at(self, tick: int) -> Commands:
        commands = []
        for queue in self.queues:
            for data in queue.commands_at(tick):
                commands.append((queue.player, data))
        return tuple(commands)
