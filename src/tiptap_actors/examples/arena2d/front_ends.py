"""A front end is the player's side of the game's loop: it supplies controls and shows the match.

There are two. `Headless` is here, and `window.Window` has its own module because it needs pygame.
Both keep to real time with a `Pacer`.
"""

import time
from collections.abc import Iterator
from itertools import zip_longest
from typing import Protocol

from tiptap_actors.rollback import Report

from .actions import Controls
from .bots import Autopilot
from .matches import Match
from .settings import TICKS_PER_SECOND

MAX_BACKLOG_SECONDS = 0.1  # after a longer hitch, carry on instead of racing to catch up


class FrontEnd(Protocol):
    """What the game's loop needs from a front end."""

    def controls(self, match: Match) -> Iterator[list[Controls]]:
        """Yield the local players' controls as each frame falls due, until it is time to stop."""

    def handle_report(self, report: Report) -> None:
        """Take note of what happened in the frame that has just been played."""

    def show_result(self, match: Match) -> None:
        """Show the end of the match, and return when the player has seen enough."""


class Pacer:
    """A clock that says when frames are due, at `speed` times sixty a second."""

    def __init__(self, speed: float = 1) -> None:
        self._frame_seconds = 1 / (TICKS_PER_SECOND * speed)
        # `time.monotonic` will not do: it steps by 16 ms on Windows before Python 3.13.
        self._next_frame_at = time.perf_counter()

    def wait(self) -> int:
        """Sleep until a frame is due, and return how many are. After a slow frame, several are."""
        time.sleep(max(self._next_frame_at - time.perf_counter(), 0))

        now = time.perf_counter()
        self._next_frame_at = max(self._next_frame_at, now - MAX_BACKLOG_SECONDS)
        seconds_late = now - self._next_frame_at
        frames_due = 1 + int(seconds_late / self._frame_seconds)
        self._next_frame_at += frames_due * self._frame_seconds
        return frames_due


class Headless:
    """A front end without a window: bots have the controls, and nothing is drawn."""

    def __init__(self, speed: float = 1) -> None:
        self._pacer = Pacer(speed)

    def controls(self, match: Match) -> Iterator[list[Controls]]:
        """Yield the bots' controls as fast as they are taken, or in real time if that is needed."""
        autopilots = [Autopilot() for _ in range(match.local_players)]
        while not match.finished:
            frames_due = self._pacer.wait() if match.real_time else 1
            for _ in range(frames_due):
                if match.finished:
                    return
                # The seat is None for a spectator, and for a guest that is not yet admitted.
                seated = zip_longest(autopilots, match.local_seats)
                yield [autopilot.controls(match.world, seat) for autopilot, seat in seated]

    def handle_report(self, report: Report) -> None:
        """Do nothing, since there is nothing to show."""

    def show_result(self, match: Match) -> None:
        """Do nothing, since there is no screen to leave the result on."""
