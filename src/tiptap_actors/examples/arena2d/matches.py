"""Four ways to drive a world: alone, over a simulated link, over UDP, and from a replay.

A front, `Headless` here or `Window`, calls `frame` until the match is `finished`.
"""

import secrets
import time
from abc import ABC, abstractmethod
from functools import partial

from tiptap_actors.rollback import DesyncError, Replay, Report, Timeline

from .actions import Controls
from .bots import Autopilot
from .links import Connection, Lag
from .peer import Peer, save_desync
from .settings import TICKS_PER_SECOND
from .simulation import step
from .world import World

FAREWELL_PACKETS = 5
MAX_BACKLOG_SECONDS = 0.1  # after a longer hitch, carry on instead of racing to catch up


class Match(ABC):
    world: World
    seat: int | None = 0  # the row that this machine's player controls
    timeline: Timeline | None = None
    peers: tuple[Peer, ...] = ()
    finished = False
    desynced = False
    silent_seconds = 0.0  # since the other process last made progress
    failure: str | None = None  # why it finished early

    @abstractmethod
    def frame(self, controls: Controls) -> Report:
        """Play a sixtieth of a second."""

    def close(self) -> None:
        """Stop, and take back whatever was only predicted."""
        if self.timeline:
            self.world.state.restore(self.timeline.snapshot(self.timeline.confirmed_tick))


class SoloMatch(Match):
    """One player and bots. Nothing is predicted; the timeline is here to keep the replay."""

    timeline: Timeline

    def __init__(self, world: World) -> None:
        self.world = world
        self.timeline = Timeline(world.state, partial(step, world), players=1, window=0)

    def frame(self, controls: Controls) -> Report:
        self.timeline.add_input(0, self.timeline.tick, controls.pack())
        report = self.timeline.advance()
        self.finished = self.world.over
        return report


class SimulatedMatch(Match):
    """Two peers in one process, each with a world of its own. A bot has the second seat."""

    def __init__(self, world: World, latency_ms: int, loss: float) -> None:
        self.peers = Peer(world, 0), Peer(World(world.roster.rules, world.settings), 1)
        self.world, self.timeline = world, self.peers[0].timeline
        self._bot = Autopilot(self.peers[1].world, 1)
        self._lags = [Lag(latency_ms, loss, 2 * world.settings.seed + seat) for seat in (0, 1)]

    def frame(self, controls: Controls) -> Report:
        host, guest = self.peers
        report = host.frame(controls)
        guest.frame(self._bot.controls())
        for sender, lag, receiver in zip((host, guest), self._lags, (guest, host), strict=True):
            for packet in lag.carry(sender.packet()):
                receiver.receive(packet)
        self.finished = host.done and guest.done
        if self.finished and host.desync_tick is not None:
            self.desynced, self.failure = True, save_desync(secrets.randbits(32), self.peers)
        return report


class NetworkMatch(Match):
    """One of two processes. It stays after its own end, until the other has all that it needs."""

    def __init__(
        self, world: World, connection: Connection, latency_ms: int, loss: float, timeout: float
    ) -> None:
        self.seat = seat = 0 if connection.hosting else 1
        self.peers = (Peer(world, seat),)
        self.world, self.timeline = world, self.peers[0].timeline
        self._connection, self.timeout_seconds = connection, timeout
        self._lag = Lag(latency_ms, loss, 2 * world.settings.seed + seat)
        self._progress_at = time.monotonic()

    def frame(self, controls: Controls) -> Report:
        (peer,) = self.peers
        for packet in self._connection.receive():
            peer.receive(packet)
        agreed = peer.checksums_agreed
        report = peer.frame(controls)
        for packet in self._lag.carry(peer.packet()):
            self._connection.send(packet)
        # Only progress counts as a sign of life, so useless packets cannot hold us here.
        if peer.checksums_agreed > agreed:
            self._progress_at = time.monotonic()
        self.silent_seconds = time.monotonic() - self._progress_at
        timed_out = self.silent_seconds > self.timeout_seconds
        if (peer.done and peer.other_is_done) or peer.other_has_left or timed_out:
            self._leave()
            if not self.desynced and peer.final_tick is None:
                silent = f"has not answered for {self.timeout_seconds:g} s"
                what = "left" if peer.other_has_left else silent
                self.failure = f"disconnected at tick {peer.timeline.confirmed_tick}: "
                self.failure += f"the other player {what}"
        return report

    def close(self) -> None:
        if not self.finished:
            self._leave()
        super().close()

    def _leave(self) -> None:
        (peer,) = self.peers
        self.finished = True
        for _ in range(FAREWELL_PACKETS):  # nothing will acknowledge them
            self._connection.send(peer.packet(leaving=True))
        if peer.desync_tick is not None:
            self.desynced, self.failure = True, save_desync(self._connection.match_id, self.peers)


class ReplayedMatch(Match):
    """A recording, checked against its checksums as it plays."""

    seat = None

    def __init__(self, world: World, replay: Replay) -> None:
        self.world = world
        self._steps = replay.play(world.state, partial(step, world))

    def frame(self, controls: Controls) -> Report:
        events = []
        try:
            tick, happened = next(self._steps)
            events = [(tick, event) for event in happened]
        except StopIteration:
            self.finished = True
        except DesyncError as error:
            self.finished = self.desynced = True
            self.failure = (
                f"desync at tick {error.tick}: the replay's checksum differs, "
                "so it was probably recorded by another version of the game"
            )
        return Report(not self.finished, 0, new=events, cancelled=[], confirmed=events)


class Pacer:
    """Keeps play to real time."""

    def __init__(self, speed: float = 1) -> None:
        self._period = 1 / (TICKS_PER_SECOND * speed)
        self._next = time.monotonic()

    def wait(self) -> int:
        """Sleep until a frame is due. Returns how many are, which is more after a slow one."""
        time.sleep(max(self._next - time.monotonic(), 0))
        now = time.monotonic()
        self._next = max(self._next, now - MAX_BACKLOG_SECONDS)
        due = 1 + int((now - self._next) / self._period)
        self._next += due * self._period
        return due


class Headless:
    """Stands in for the window: a bot has the controls, and nothing is drawn."""

    def __init__(self, speed: float = 1) -> None:
        self._pacer = Pacer(speed)

    def wait(self, notice: str) -> None:
        self._pacer.wait()

    def play(self, match: Match) -> None:
        bot = None if match.seat is None else Autopilot(match.world, match.seat)
        due = 0
        while not match.finished:
            if isinstance(match, NetworkMatch):  # only another process needs real time
                due = (due or self._pacer.wait()) - 1
            match.frame(bot.controls() if bot else Controls())

    def linger(self, match: Match) -> None:
        """There is nothing to leave on the screen."""
