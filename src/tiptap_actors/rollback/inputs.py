"""An input queue holds one player's inputs, which arrive in any order, and predicts the rest.

`add` and `drop` each take effect by one assignment, so Ctrl-C cannot leave either half done.
"""

from array import array
from typing import SupportsIndex

from tiptap_actors import _arguments
from tiptap_actors.errors import short_repr

_NEVER = 1 << 62


def checked(value: SupportsIndex, name: str) -> int:
    number = _arguments.integer(value, name)
    if number < 0 or number >> 64:
        raise ValueError(f"{name} is {short_repr(number)}; it must be 0 to 2**64 - 1")
    return number


class InputQueue:
    def __init__(self, player: int) -> None:
        self.player = player
        self.leading = array("Q")  # from tick 0, with no gap
        self.early: dict[int, int] = {}  # beyond a gap, or beyond one that has just closed
        self.dropped_at, self.dropped_value = _NEVER, 0

    def real_ticks(self) -> int:
        """How many leading ticks have a real input."""
        while self.early and len(self.leading) in self.early:
            self.leading.append(self.early.pop(len(self.leading)))
        count = len(self.leading)
        return count if count < self.dropped_at else _NEVER

    def at(self, tick: int) -> int:
        """The real input, else the nearest earlier one, else 0."""
        if tick >= self.dropped_at:
            return self.dropped_value
        count = len(self.leading)
        while self.early and tick >= count:
            if tick in self.early:
                return self.early[tick]
            tick -= 1
        return self.leading[min(tick, count - 1)] if count else 0

    def is_new(self, tick: int, value: int) -> bool:
        """False for a repeat, and for an input from after the player was dropped."""
        if tick >= self.dropped_at:
            return False
        if tick < len(self.leading) or (self.early and tick in self.early):
            self._check_unchanged(tick, value)
            return False
        return True

    def add(self, tick: int, value: int) -> None:
        if tick == len(self.leading):
            self.leading.append(value)
        else:
            self.early[tick] = value

    def drop(self, tick: int, value: int, confirmed_tick: int) -> None:
        """Overrides unconfirmed inputs, since each peer has heard a different number of them."""
        if self.dropped_at != _NEVER:
            self._check_unchanged(self.dropped_at, value)
        for confirmed in range(tick, confirmed_tick):
            self._check_unchanged(confirmed, value)
        self.dropped_value = value  # unread until the next line
        self.dropped_at = min(self.dropped_at, tick)

    def confirmed(self, ticks: int) -> "array[int]":
        real = self.leading[: min(ticks, self.dropped_at)]
        return real + array("Q", [self.dropped_value]) * (ticks - len(real))

    def _check_unchanged(self, tick: int, value: int) -> None:
        if self.at(tick) != value:
            known = f"player {self.player}'s input for tick {tick} is already {self.at(tick)}"
            raise ValueError(f"value is {value}, but {known}")


def row_at(players: list[InputQueue], tick: int) -> tuple[int, ...]:
    row = []
    for player in players:
        row.append(player.at(tick))
    return tuple(row)


def fewest_real_ticks(players: list[InputQueue]) -> int:
    """How many leading ticks have a real input from everyone."""
    fewest = _NEVER
    for player in players:
        fewest = min(fewest, player.real_ticks())
    return fewest
