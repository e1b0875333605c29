"""Ways to drive a world: alone and from a replay here, and with others in `online`.

A front, `Headless` here or `Window`, gives each `frame` of a match the controls of each person at
this machine.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest

from tiptap_actors.rollback import DesyncError, Replay, Report, Timeline

from .actions import Controls
from .bots import Autopilot
from .chat import Chat
from .settings import TICKS_PER_SECOND
from .simulation import step
from .world import World

MAX_BACKLOG_SECONDS = 0.1  # after a longer hitch, carry on instead of racing to catch up


class Match(ABC):
    world: World  # once it has `started`
    seats: Sequence[int] = ()  # the rows that this machine's players control
    people = 1  # how many controls a frame takes, also while there are no seats
    timeline: Timeline | None = None
    started, finished = True, False
    real_time = False  # whether another process expects sixty frames a second
    rollbacks = resimulated = desyncs = 0
    waiting_for: str | None = None  # what holds it up
    news: Sequence[str] = ()  # of who came and went
    chat: Chat | None = None  # if there is anyone to talk to
    failure: str | None = None

    @abstractmethod
    def frame(self, *controls: Controls) -> Report:
        """Play a sixtieth of a second."""

    def close(self) -> None:
        """Stop, and take back whatever was only predicted."""
        if self.timeline:
            self.world.state.restore(self.timeline.snapshot(self.timeline.confirmed_tick))


class SoloMatch(Match):
    """One keyboard and bots. Nothing is predicted; the timeline is here to keep the replay."""

    timeline: Timeline

    def __init__(self, world: World) -> None:
        self.world, self.people = world, world.settings.seats
        self.seats = range(self.people)
        self.timeline = Timeline(world.state, partial(step, world), self.people, window=0)

    def frame(self, *controls: Controls) -> Report:
        for seat, each in enumerate(controls):
            self.timeline.add_input(seat, self.timeline.tick, each.pack())
        report = self.timeline.advance()
        self.finished = self.world.over
        return report


class ReplayedMatch(Match):
    """A recording, checked against its checksums as it plays."""

    def __init__(self, world: World, replay: Replay) -> None:
        self.world = world
        self._steps = replay.play(world.state, partial(step, world))

    def frame(self, *controls: Controls) -> Report:
        events = []
        try:
            tick, happened = next(self._steps)
            events = [(tick, event) for event in happened]
        except StopIteration:
            self.finished = True
        except DesyncError as error:
            self.finished, self.desyncs = True, 1
            self.failure = (
                f"desync at tick {error.tick}: the replay's checksum differs, "
                "so it was probably recorded by another version of the game"
            )
        return Report(not self.finished, 0, new=events, cancelled=[], confirmed=events)


class Pacer:
    """Keeps play to real time."""

    def __init__(self, speed: float = 1) -> None:
        self._period = 1 / (TICKS_PER_SECOND * speed)
        self._next = time.perf_counter()  # `monotonic` steps by 16 ms on Windows before Python 3.13

    def wait(self) -> int:
        """Sleep until a frame is due. Returns how many are, which is more after a slow one."""
        time.sleep(max(self._next - time.perf_counter(), 0))
        now = time.perf_counter()
        self._next = max(self._next, now - MAX_BACKLOG_SECONDS)
        due = 1 + int((now - self._next) / self._period)
        self._next += due * self._period
        return due


class Headless:
    """Stands in for the window: bots have the controls, and nothing is drawn."""

    def __init__(self, speed: float = 1) -> None:
        self._pacer = Pacer(speed)

    def controls(self, match: Match) -> Iterator[list[Controls]]:
        bots = [Autopilot() for _ in range(match.people)]
        while not match.finished:
            for _ in range(self._pacer.wait() if match.real_time else 1):
                if not match.finished:
                    seated = zip_longest(bots, match.seats)
                    yield [bot.controls(match.world, seat) for bot, seat in seated]

    def note(self, report: Report) -> None:
        """There is nothing to show."""

    def linger(self, match: Match) -> None:
        """There is nothing to leave on the screen."""
