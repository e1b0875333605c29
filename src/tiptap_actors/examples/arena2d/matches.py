"""A match drives a world through time. This module has the two that need no network.

The game's loop calls `Match.frame` with the controls of each person at this machine, and gets a
report of the events. Each kind of match gives `simulation.step` to another part of the library:

    SoloMatch            to a `Timeline`
    ReplayedMatch        to `Replay.play`
    online.OnlineMatch   to a `Host` or a `Guest`
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial

from tiptap_actors.rollback import DesyncError, Replay, Report, Timeline

from .actions import Controls
from .chat import Chat
from .simulation import step
from .world import World


class Match(ABC):
    """One way to play a world, and all that a front end needs to know in order to show it."""

    world: World  # a guest has none until the host admits it, so check `started` first
    timeline: Timeline | None = None  # what a recording is made from; a replayed match has none
    local_players: int = 1  # how many controls `frame` takes, even when there are no local seats
    local_seats: Sequence[int] = ()  # the rows of the fighters that are controlled from here
    real_time: bool = False  # whether another process expects sixty frames a second

    started: bool = True  # false while an online match waits for its players
    finished: bool = False
    failure: str | None = None  # what went wrong, such as a desync or a lost host

    # What to show to the player.
    waiting_for: str | None = None  # what is holding the match up
    news: Sequence[str] = ()  # the latest lines about who came and went
    chat: Chat | None = None  # None if there is nobody to talk to

    # Totals for the summary.
    rollbacks: int = 0
    resimulated: int = 0  # the ticks that those rollbacks ran again
    desyncs: int = 0

    @abstractmethod
    def frame(self, *controls: Controls) -> Report:
        """Play one frame, a sixtieth of a second, with the controls of each local player."""

    def close(self) -> None:
        """Stop, and put the world back to its last confirmed tick, undoing any prediction."""
        if self.timeline:
            confirmed_state = self.timeline.snapshot(self.timeline.confirmed_tick)
            self.world.state.restore(confirmed_state)


class SoloMatch(Match):
    """A match between the people at one keyboard and bots.

    Nothing is predicted. The timeline is here to keep the replay.
    """

    timeline: Timeline

    def __init__(self, world: World) -> None:
        seats = world.settings.seats
        self.world = world
        self.local_players = seats
        self.local_seats = range(seats)
        self.timeline = Timeline(world.state, partial(step, world), seats, window=0)

    def frame(self, *controls: Controls) -> Report:
        for seat, seat_controls in enumerate(controls):
            self.timeline.add_input(seat, self.timeline.tick, seat_controls.pack())
        report = self.timeline.advance()
        self.finished = self.world.over
        return report


class ReplayedMatch(Match):
    """A recording, which is checked against its checksums as it plays. It ignores the controls."""

    def __init__(self, world: World, replay: Replay) -> None:
        self.world = world
        self._playback = replay.play(world.state, partial(step, world))

    def frame(self, *controls: Controls) -> Report:
        timed_events = []
        try:
            tick, events = next(self._playback)
            timed_events = [(tick, event) for event in events]
        except StopIteration:
            self.finished = True
        except DesyncError as error:
            self.finished = True
            self.desyncs = 1
            self.failure = (
                f"desync at tick {error.tick}: the replay's checksum differs, "
                "so it was probably recorded by another version of the game"
            )

        # A replay predicts nothing, so each event is confirmed as soon as it is new.
        return Report(
            stepped=not self.finished,
            resimulated=0,
            new=timed_events,
            cancelled=[],
            confirmed=timed_events,
        )
