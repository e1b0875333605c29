"""`Peer` is the base class of `Host` and `Guest`. It has the calls that a game makes on either."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from itertools import islice
from typing import Any, Literal, Self, SupportsIndex

from tiptap_actors.net import limits
from tiptap_actors.net.channel import Channel
from tiptap_actors.net.links import Link
from tiptap_actors.net.match import Match, Start
from tiptap_actors.net.pacing import Lead
from tiptap_actors.net.reports import FrameReport, Notice, NoticeKind, Presence, Reason, Stats
from tiptap_actors.rollback import Replay, Timeline, inputs

_PRESENCE: dict[NoticeKind, Presence] = {
    "joined": "taken",
    "interrupted": "silent",
    "resumed": "taken",
    "left": "empty",
}


class Traffic:
    """A link, with a bound on what is read from it and a count of the bytes."""

    def __init__(self, link: Link) -> None:
        if not (hasattr(link, "send") and hasattr(link, "receive")):
            kind = type(link).__name__
            raise TypeError(f"link must have send and receive, as Udp() has; it is a {kind}")
        self.link = link
        self.bytes_sent = self.bytes_received = 0

    def packets(self) -> Iterator[tuple[bytes, Hashable]]:
        for packet, sender in islice(self.link.receive(), limits.MAX_PACKETS_A_FRAME):
            if len(packet) <= limits.MAX_PACKET_BYTES:
                yield bytes(packet), sender

    def deliver(self, packet: bytes, channel: Channel, now: float) -> None:
        if channel.receive(packet, now):
            self.bytes_received += len(packet)

    def send(self, to: Hashable, packet: bytes) -> None:
        self.link.send(packet, to)
        self.bytes_sent += len(packet)


class Peer(ABC):
    """A Host or a Guest. As a context manager, it closes at the end."""

    __rollback_skip__ = True

    def __init__(
        self, start: Start, link: Link, timeout: float, clock: Callable[[], float]
    ) -> None:
        for name, function in ("start", start), ("clock", clock):
            if not callable(function):
                raise TypeError(f"{name} must be callable, not {type(function).__name__}")
        self.link, self._traffic = link, Traffic(link)
        self.status: Literal["waiting", "catching up", "playing", "ended"] = "waiting"
        self.reason: Reason | None = None
        """Why it has ended."""
        self.player: int | None = None
        """This peer's seat, if it has one."""
        self.seats: list[Presence] = []
        """Who is there, for the screen. Empty until the game is built."""
        self._timeout, self._clock = limits.number(timeout, "timeout", 0.001), clock
        self._match: Match | None = None
        self._input_delay: int | None = None
        self._notices: list[Notice] = []
        self._rollbacks = self._resimulated = self._waits = 0

    @property
    def timeline(self) -> Timeline | None:
        """For reading only. None until the game is built."""
        return self._match.timeline if self._match else None

    @property
    def game(self) -> Any:
        """The third thing that `start` returned. None until the game is built."""
        return self._match.game if self._match else None

    @property
    def input_delay(self) -> int:
        """Ticks until this player's input takes effect. A guest's is the host's, unless set."""
        return self._input_delay or 0

    @input_delay.setter
    def input_delay(self, ticks: SupportsIndex) -> None:
        self._input_delay = limits.count(ticks, "input_delay", 0, limits.MAX_DELAY_TICKS)

    def frame(self, value: SupportsIndex = 0) -> FrameReport:
        """Receive, run the game for about one tick, and send. Call it once a tick; it never waits.

        `value` is this player's input, 0 to 2**64 - 1. Errors from `start` and `step` pass through.
        """
        checked = inputs.checked(value, "value")
        report = FrameReport(False, 0, [], [], [], [])
        self._frame(checked, report)
        self._rollbacks += report.resimulated > 0
        self._resimulated += report.resimulated
        self._waits += self.status == "playing" and not report.stepped
        for notice in self._notices:
            if notice.kind in _PRESENCE and notice.player is not None:
                self.seats[notice.player] = _PRESENCE[notice.kind]
        report.notices += self._notices
        self._notices.clear()
        return report

    def stats(self, player: int | None = None) -> Stats:
        """Figures on the connection. A host gives the worst among its players, or one player's."""
        if player is not None and self.seats:
            player = limits.count(player, "player", 0, len(self.seats) - 1)
        connections = self._connections(player)
        return Stats(
            max((channel.round_trip for channel, _ in connections), default=0.0),
            max((channel.loss for channel, _ in connections), default=0.0),
            max((lead.ticks for _, lead in connections), default=0.0),
            self._rollbacks,
            self._resimulated,
            self._waits,
            self._traffic.bytes_sent,
            self._traffic.bytes_received,
        )

    def replay(self) -> Replay:
        """The confirmed part of the match. Raises RuntimeError until the game is built."""
        if self._match is None:
            raise RuntimeError("there is no replay, since no host has told this guest the setup")
        return self._match.timeline.replay()

    @abstractmethod
    def close(self) -> None:
        """Say goodbye, and end. The link stays open."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        seat = "" if self.player is None else f" in seat {self.player}"
        return f"<{type(self).__name__}{seat}, {self.status}>"

    @abstractmethod
    def _frame(self, value: int, report: FrameReport) -> None: ...

    @abstractmethod
    def _connections(self, player: int | None) -> list[tuple[Channel, Lead]]: ...
