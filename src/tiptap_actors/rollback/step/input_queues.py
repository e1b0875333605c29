"""An input queue holds one player's inputs, which arrive in any order, and predicts the rest.

Suppose that the inputs for ticks 0, 1 and 4 have arrived, with the values 7, 8 and 9. The first two
are in the array `contiguous`, and the third waits in the dictionary `out_of_order`. The first
missing tick is 2. Ticks 2 and 3 are predicted to be 8, and the ticks after 4 to be 9. Once 2 and 3
have arrived, the 9 moves to the array too. Nothing is ever forgotten, since a replay needs it all.

`InputQueue.value_at` makes the predictions. Two other places rely on its rule, and must change with
it: `_run_mispredicted` in `sync.sync_test`, and `Match.forget_unconfirmed` in `net.match`.

A player who leaves is *dropped*: from some tick on, their input is a fixed value that counts as
real, so that nobody waits for them.

`add` and `drop` each take effect by one assignment, so Ctrl-C cannot leave either half done.
"""

from array import array
from collections.abc import Iterator
from typing import SupportsIndex

from tiptap_actors import _arguments, _arrays
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.step.commands import Commands, Inputs

_NEVER = 1 << 62  # a tick that no match reaches
_CONFLICT_ADVICE = (
    "give one input a tick, and drop a player with one value, at confirmed_tick or later"
)


def checked_input(value: SupportsIndex, name: str) -> int:
    """Return an input as an int, or raise a TypeError or ValueError that calls it `name`."""
    number = _arguments.check_integer(value, name)
    if _arrays.as_c_integer(number) >= 0:  # it fits a signed C integer, which is quick to tell
        return number
    if number < 0 or number >> 64:
        raise ValueError(f"{name} is {short_repr(number)}; it must be 0 to 2**64 - 1")
    return number


class InputQueue:
    """One player's inputs and commands, from `first_tick` on."""

    def __init__(self, player: int, first_tick: int) -> None:
        self.player = player
        self.first_tick = first_tick
        # The real inputs from the first tick on, up to the first gap.
        self.contiguous = array("Q")
        # The other real inputs, by tick. When a gap closes, `first_missing_tick` moves them over.
        self.out_of_order: dict[int, int] = {}
        # The commands by tick. An entry counts only once its tick has a real input.
        self.commands: dict[int, tuple[bytes, ...]] = {}
        # From this tick on the input is `dropped_value`, whatever has arrived.
        self.dropped_from = _NEVER
        self.dropped_value = 0

    def first_missing_tick(self) -> int:
        """Return the first tick that has no real input, or `_NEVER` if a drop covers that tick.

        On the way, it moves the inputs that no longer follow a gap into `contiguous`.
        """
        tick = self.first_tick + len(self.contiguous)
        while self.out_of_order and tick in self.out_of_order:
            self.contiguous.append(self.out_of_order.pop(tick))
            tick += 1
        return tick if tick < self.dropped_from else _NEVER

    def value_at(self, tick: int) -> int:
        """Return a tick's real input, or else predict it: the nearest earlier one, or else 0."""
        if tick >= self.dropped_from:
            return self.dropped_value

        # Past the end of `contiguous`, search backwards for the nearest input that has arrived.
        count = len(self.contiguous)
        while self.out_of_order and tick >= self.first_tick + count:
            if tick in self.out_of_order:
                return self.out_of_order[tick]
            tick -= 1

        if count == 0:
            return 0
        return self.contiguous[min(tick - self.first_tick, count - 1)]

    def commands_at(self, tick: int) -> tuple[bytes, ...]:
        """Return the commands of a tick's real input. A predicted or dropped input has none."""
        if self.commands and tick < self.dropped_from and self._has_arrived(tick):
            return self.commands.get(tick, ())
        return ()

    def is_new(self, tick: int, value: int, commands: tuple[bytes, ...]) -> bool:
        """Return whether an input should be added: it is no repeat, and no drop covers its tick.

        Raises ValueError for a repeat that differs from the input that arrived first.
        """
        if tick >= self.dropped_from:
            return False
        if self._has_arrived(tick):
            self._check_unchanged(tick, value, commands)
            return False
        return True

    def add(self, tick: int, value: int, commands: tuple[bytes, ...]) -> None:
        """Store a real input that `is_new` has accepted."""
        if commands:
            self.commands[tick] = commands
        elif self.commands:
            self.commands.pop(tick, None)  # an interrupted call may have left some

        if tick == self.first_tick + len(self.contiguous):
            self.contiguous.append(value)
        else:
            self.out_of_order[tick] = value

    def drop(self, tick: int, value: int, confirmed_tick: int) -> None:
        """Make `value` the input from `tick` on. Of two drops, the earlier tick holds.

        It overrides even real inputs if they are unconfirmed, since each peer has received a
        different number of those. Raises ValueError if a confirmed input would change, or if an
        earlier call gave another value.
        """
        if self.dropped_from != _NEVER:
            self._check_unchanged(self.dropped_from, value, ())
        for confirmed in range(tick, confirmed_tick):
            self._check_unchanged(confirmed, value, ())

        self.dropped_value = value  # which has no effect until the next line has run
        self.dropped_from = min(self.dropped_from, tick)

    def values_before(self, tick: int) -> "array[int]":
        """Return the inputs of all ticks before one, which must not be past the confirmed tick."""
        count = tick - self.first_tick
        arrived = self.contiguous[: min(tick, self.dropped_from) - self.first_tick]
        after_drop = array("Q", [self.dropped_value]) * (count - len(arrived))
        return arrived + after_drop

    def commands_before(self, tick: int) -> Iterator[tuple[int, int, bytes]]:
        """Yield `(tick, player, data)` for each command of the inputs in `values_before(tick)`."""
        for command_tick, commands in self.commands.items():
            if command_tick < min(tick, self.dropped_from):
                for data in commands:
                    yield command_tick, self.player, data

    def _has_arrived(self, tick: int) -> bool:
        if tick < self.first_tick + len(self.contiguous):
            return True
        return bool(self.out_of_order) and tick in self.out_of_order

    def _check_unchanged(self, tick: int, value: int, commands: tuple[bytes, ...]) -> None:
        """Raise ValueError unless the tick already has this value and these commands."""
        known_value = self.value_at(tick)
        if known_value != value:
            raise ValueError(
                f"value is {value}, but player {self.player}'s input for tick {tick} is already "
                f"{known_value}; {_CONFLICT_ADVICE}"
            )
        if self.commands_at(tick) != commands:
            raise ValueError(
                f"player {self.player}'s input for tick {tick} already has the commands "
                f"{short_repr(self.commands_at(tick))}, not {short_repr(commands)}"
            )


class InputQueues:
    """The queues of all players, which together give each step its `Inputs`.

    Whoever adds a command to a queue must set `has_commands`. Until then no time is spent looking
    for any.
    """

    def __init__(self, players: int, first_tick: int) -> None:
        self.queues = [InputQueue(player, first_tick) for player in range(players)]
        self.has_commands = False

    def inputs_at(self, tick: int) -> Inputs:
        """Return what a tick's step should be given, with predictions for the missing inputs."""
        # This runs for every step, so it fills the tuple in place and skips `Inputs.__new__`.
        blank = _arrays.blank_tuple(Inputs, len(self.queues))
        for queue in self.queues:
            _arrays.fill_tuple(blank, queue.player, queue.value_at(tick))
        inputs: Inputs = _arrays.filled_tuple(Inputs, blank)

        if self.has_commands:
            commands = self._commands_at(tick)
            if commands:
                inputs.commands = commands
        return inputs

    def differ_from(self, tick: int, used: Inputs) -> bool:
        """Return whether a tick's inputs or commands are no longer those that its step used."""
        for queue in self.queues:
            if queue.value_at(tick) != _arrays.item_of(used, queue.player):
                return True
        return self.has_commands and self._commands_at(tick) != used.commands

    def first_missing_tick(self) -> int:
        """Return the first tick for which some player has no real input."""
        earliest = _NEVER
        for queue in self.queues:
            earliest = min(earliest, queue.first_missing_tick())
        return earliest

    def _commands_at(self, tick: int) -> Commands:
        """Return the commands of all players for a tick, as `Inputs.commands` holds them."""
        commands = []
        for queue in self.queues:
            for data in queue.commands_at(tick):
                commands.append((queue.player, data))
        return tuple(commands)
