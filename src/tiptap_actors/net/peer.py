"""`Peer` is the base class of `Host` and `Guest`. It has the calls that a game makes on either."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Literal, Self, SupportsIndex, TypeAlias

from tiptap_actors._arguments import integer
from tiptap_actors._container import Bytes
from tiptap_actors.errors import short_repr
from tiptap_actors.net import limits
from tiptap_actors.net.channel import Channel
from tiptap_actors.net.links import Link
from tiptap_actors.net.local_inputs import LocalInputs
from tiptap_actors.net.match import Match, Start
from tiptap_actors.net.pacing import Lead, Pacer
from tiptap_actors.net.reports import FrameReport, Notice, NoticeKind, Presence, Reason, Stats
from tiptap_actors.net.traffic import Traffic
from tiptap_actors.rollback import Replay, Timeline
from tiptap_actors.rollback.step import input_queues
from tiptap_actors.rollback.step.commands import as_bytes

Status: TypeAlias = Literal["waiting", "catching up", "playing", "reconnecting", "ended"]

_PRESENCE: dict[NoticeKind, Presence] = {
    "joined": "taken",
    "interrupted": "silent",
    "resumed": "taken",
    "left": "empty",
}


class _Default(int):
    """Tells `frame()`, which gives every seat 0, from `frame(0)`, which has a value for one."""


_ZEROS = _Default(0)


class Peer(ABC):
    """A Host or a Guest. As a context manager, it closes at the end."""

    __rollback_skip__ = True

    def __init__(
        self,
        start: Start,
        link: Link,
        local_players: SupportsIndex,
        timeout: float,
        clock: Callable[[], float],
    ) -> None:
        for name, function in ("start", start), ("clock", clock):
            if not callable(function):
                raise TypeError(f"{name} must be callable, not {type(function).__name__}")
        self.link, self._traffic = link, Traffic(link)
        self.status: Status = "waiting"
        self.reason: Reason | None = None
        """Why it has ended."""
        self.seats: list[Presence] = []
        """Who is there, for the screen. Empty until the game is built."""
        self._timeout = limits.number(timeout, "timeout", limits.MIN_TIMEOUT_SECONDS)
        self._clock = clock
        self._match: Match | None = None
        self._local_players = limits.count(local_players, "local_players", 1, limits.MAX_PLAYERS)
        self._local, self._pacer = LocalInputs(), Pacer()
        self._host_seats = 0
        self._notices: list[Notice] = []
        self._rollbacks = self._resimulated = self._waits = 0

    @property
    def local_seats(self) -> list[int]:
        """This peer's seats, in the order of the values that `frame` takes."""
        return list(self._local.seats)

    @property
    def player(self) -> int | None:
        """This peer's first seat, if it has one."""
        return self._local.seats[0] if self._local.seats else None

    @property
    def timeline(self) -> Timeline | None:
        """For reading only. A guest's is None until the host has admitted it."""
        return self._match.timeline if self._match else None

    @property
    def game(self) -> Any:
        """The third thing that `start` returned. A guest gets it together with `player`."""
        return self._match.game if self._match else None

    @property
    def input_delay(self) -> int:
        """Ticks until this peer's input takes effect. A guest's is the host's, unless set."""
        return self._local.delay or 0

    @input_delay.setter
    def input_delay(self, ticks: SupportsIndex) -> None:
        self._local.delay = limits.count(ticks, "input_delay", 0, limits.MAX_DELAY_TICKS)

    def frame(self, value: SupportsIndex = _ZEROS, *more: SupportsIndex) -> FrameReport:
        """Receive, run the game for about one tick, and send. Call it once a tick; it never waits.

        Give one input, 0 to 2**64 - 1, for each local player, or none to give them all 0. Errors
        from `start` and `step` pass through, and leave the game as it is; `close` and `replay`
        still work. A tick counts as confirmed only once the host has confirmed it too.
        """
        if value is _ZEROS:
            self._local.values = (0,) * self._local_players
        elif 1 + len(more) == self._local_players:
            self._local.values = tuple(
                [input_queues.checked(each, "value") for each in (value, *more)]
            )
        else:
            wanted = f"one value for each local player, which is {self._local_players}"
            raise TypeError(f"frame takes {wanted}, and got {1 + len(more)}")
        report = FrameReport(False, 0, [], [], [], [])
        self._frame(report)
        self._rollbacks += report.resimulated > 0
        self._resimulated += report.resimulated
        self._waits += self.status == "playing" and not report.stepped
        for notice in self._notices:
            self._note_presence(notice)
        report.notices += self._notices
        self._notices.clear()
        return report

    def command(self, data: Bytes, player: SupportsIndex | None = None) -> bool:
        """Give an order that happens once, with the next input of `player`, or of the first seat.

        Every peer's step gets it in `inputs.commands`, in the same tick. Returns False, and does
        nothing, if this peer is not playing or that input would pass 8 commands or 1,024 bytes.
        """
        command, seats = as_bytes(data, "data"), self._local.seats
        seat = self.player if player is None else integer(player, "player")
        if seat is None or not seats:
            return False
        if seat not in seats:
            raise ValueError(f"player is {short_repr(seat)}; it must be one of {list(seats)}")
        return self._is_playing() and self._local.add_command(seat, command)

    def send(self, data: Bytes) -> bool:
        """Send each other peer a message that is no part of the game, such as a line of chat.

        They get it once and in order, as a notice. Returns False, and does nothing, for more than
        1,024 bytes, while 16 are not yet acknowledged, for a spectator, and after the end.
        """
        message = as_bytes(data, "data")
        return len(message) <= limits.MAX_CHAT_BYTES and self._send_chat(message)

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
        """The confirmed part of the match. Raises RuntimeError while `timeline` is None."""
        if self._match is None:
            raise RuntimeError("there is no replay, since no host has admitted this guest")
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

    def _note_presence(self, notice: Notice) -> None:
        if notice.kind in _PRESENCE and notice.player is not None:
            for seat in range(self._host_seats) if notice.about_host else [notice.player]:
                self.seats[seat] = _PRESENCE[notice.kind]
            if notice.kind == "left":
                self._pacer.forget()

    @abstractmethod
    def _frame(self, report: FrameReport) -> None: ...

    @abstractmethod
    def _is_playing(self) -> bool: ...

    @abstractmethod
    def _send_chat(self, data: bytes) -> bool: ...

    @abstractmethod
    def _connections(self, player: int | None) -> list[tuple[Channel, Lead]]: ...
