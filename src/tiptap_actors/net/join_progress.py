"""This module works out `guest.progress`, which a game can show as a bar while it joins.

A guest receives the setup, then perhaps a snapshot, and then runs the ticks that it has missed. It
cannot know beforehand how long each stage will take. So each fills a share of what is left of the
bar, and a stage that is over at once fills none of it. The bar never moves back.
"""

from typing import Literal, TypeAlias

Stage: TypeAlias = Literal["setup", "snapshot", "catching up"]

_SHARES: dict[Stage, float] = {"setup": 0.5, "snapshot": 0.9, "catching up": 0.99}


class JoinProgress:
    def __init__(self) -> None:
        self.value = 0.0
        self._stage: Stage = "setup"
        self._value_before_stage = 0.0

    def advance(self, stage: Stage, done: float) -> None:
        """Note that the share `done` of a stage is over."""
        if stage != self._stage:
            self._stage = stage
            self._value_before_stage = self.value
        room = (1 - self._value_before_stage) * _SHARES[stage]
        self.value = max(self.value, self._value_before_stage + room * done)
