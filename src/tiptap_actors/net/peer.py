"""`Peer` is the base class of `Host` and `Guest`, and has the calls that a game makes on either.

`Peer.frame` checks the players' values and keeps them in `LocalInputs`. It then calls the
subclass's `_frame`, which does the frame's real work, and lastly updates the statistics and hands
over the notices that have gathered.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Self, SupportsIndex, TypeAlias

from tiptap_actors._arguments import check_integer
from tiptap_actors._container import Bytes
from tiptap_actors.errors import short_repr
from tiptap_actors.net import limits
from tiptap_actors.net.limits import checked_integer, checked_number
from tiptap_actors.net.match import Match, Start
from tiptap_actors.net.messages import Input
from tiptap_actors.net.pacing import Lead, Pacer
from tiptap_actors.net.reports import FrameReport, Notice, NoticeKind, Presence, Reason, Stats
from tiptap_actors.net.transport.channel import Channel
from tiptap_actors.net.transport.links import Link, Traffic
from tiptap_actors.rollback import Replay, Timeline
from tiptap_actors.rollback.step import input_queues
from tiptap_actors.rollback.step.commands import as_bytes, fit_one_input

Status: TypeAlias = Literal["waiting", "catching up", "playing", "reconnecting", "ended"]

_PRESENCE_AFTER_NOTICE: dict[NoticeKind, Presence] = {
    "joined": "taken",
    "interrupted": "silent",
    "resumed": "taken",
    "left": "empty",
}


class _Omitted(int):
    """A 0 that can be told from any other, so that `frame()` can differ from `frame(0)`.

    `frame()` gives every local player 0, while `frame(0)` has a value for only one.
    """


_NO_VALUES = _Omitted(0)


class Connection(NamedTuple):
    """The parts of a connection to another peer that `Peer.stats` reads."""

    channel: Channel
    lead: Lead


class LocalInputs:
    """Turns the values and commands of the players at this machine into their seats' inputs."""

    def __init__(self) -> None:
        self.seats: tuple[int, ...] = ()
        self.values: tuple[int, ...] = ()  # this frame's value for each of the seats
        self.delay_ticks: int | None = None  # a guest has none until its game or the host sets one
        self._commands: dict[int, tuple[bytes, ...]] = {}  # those for each seat's next input

    def add_command(self, seat: int, data: bytes) -> bool:
        """Add a command to a seat's next input. Returns False if that input has no room for it."""
        commands = (*self._commands.get(seat, ()), data)
        if not fit_one_input(commands):
            return False
        self._commands[seat] = commands
        return True

    def forget_commands(self) -> None:
        self._commands.clear()

    def take_due(self, match: Match, report: FrameReport) -> list[Input]:
        """Return the inputs that the local seats must give before the next step.

        A frame's value is the input for the tick that lies `delay_ticks` ahead, so there is usually
        one input for each seat. If the delay has grown, the seat's last value is repeated to fill
        the gap. If it has shrunk, or if the last frame ran no step, that tick already has an input
        and the frame's value is dropped. `report.input_taken` is set if the value is used.
        """
        target_tick = match.timeline.tick + (self.delay_ticks or 0)
        inputs = []
        for position, seat in enumerate(self.seats):
            gap_ticks = target_tick - match.input_counts[seat]
            if gap_ticks < 0:
                continue
            if gap_ticks > 0:
                inputs += [Input(seat, change=0)] * gap_ticks
            change = self.values[position] ^ match.latest_inputs[seat]
            inputs.append(Input(seat, change, self._commands.pop(seat, ())))
            report.input_taken = True
        return inputs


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
        _check_callable(start, "start")
        _check_callable(clock, "clock")
        self._traffic = Traffic(link)
        self._timeout = checked_number(timeout, "timeout", limits.MIN_TIMEOUT_SECONDS)
        self._local_players = checked_integer(local_players, "local_players", 1, limits.MAX_PLAYERS)
        self._clock = clock

        self.link = link
        self.status: Status = "waiting"
        self.reason: Reason | None = None
        """Why this peer has ended, or None while it has not."""
        self.seats: list[Presence] = []
        """Whether each seat is "empty", "taken" or "silent". Empty until the game is built."""

        self._match: Match | None = None  # a guest has none until it is admitted
        self._local_inputs = LocalInputs()
        self._pacer = Pacer()
        self._host_seats = 0  # how many of the first seats are the host's
        self._notices: list[Notice] = []  # those for the next report

        # Totals for `stats`.
        self._rollbacks = 0
        self._resimulated = 0
        self._waits = 0

    @property
    def local_seats(self) -> list[int]:
        """This peer's seats, in the order of the values that `frame` takes."""
        return list(self._local_inputs.seats)

    @property
    def player(self) -> int | None:
        """This peer's first seat, if it has one."""
        seats = self._local_inputs.seats
        return seats[0] if seats else None

    @property
    def timeline(self) -> Timeline | None:
        """The game's timeline, for reading only. A guest's is None until the host admits it."""
        return self._match.timeline if self._match else None

    @property
    def game(self) -> Any:
        """The third thing that `start` returned. A guest's is None until the host admits it."""
        return self._match.built.game if self._match else None

    @property
    def input_delay(self) -> int:
        """Ticks until this peer's input takes effect. A guest uses the host's, unless it is set."""
        return self._local_inputs.delay_ticks or 0

    @input_delay.setter
    def input_delay(self, ticks: SupportsIndex) -> None:
        delay_ticks = checked_integer(ticks, "input_delay", 0, limits.MAX_DELAY_TICKS)
        self._local_inputs.delay_ticks = delay_ticks

    def frame(self, value: SupportsIndex = _NO_VALUES, *more: SupportsIndex) -> FrameReport:
        """Receive, run the game for about one tick, and send. Call it once a tick; it never waits.

        Give one input, 0 to 2**64 - 1, for each local player, or none to give them all 0. Errors
        from `start` and `step` pass through, and leave the game as it is; `close` and `replay`
        still work. A tick counts as confirmed only once the host has confirmed it too.
        """
        self._local_inputs.values = self._checked_values(value, more)

        report = FrameReport(
            stepped=False, resimulated=0, new=[], cancelled=[], confirmed=[], notices=[]
        )
        self._frame(report)

        if report.resimulated > 0:
            self._rollbacks += 1
            self._resimulated += report.resimulated
        if self.status == "playing" and not report.stepped:
            self._waits += 1

        for notice in self._notices:
            self._note_presence(notice)
        report.notices += self._notices
        self._notices.clear()
        return report

    def command(self, data: Bytes, player: SupportsIndex | None = None) -> bool:
        """Give an order that happens once, with the next input of `player`, or of the first seat.

        Every peer's step gets it in `inputs.commands`, in the same tick. Returns False, and does
        nothing, if this peer is not playing or that input would pass 8 commands or 1,024 bytes.
        Raises ValueError if this peer has seats and `player` is not one of them.
        """
        command = as_bytes(data, "data")
        seat = self.player if player is None else check_integer(player, "player")
        seats = self._local_inputs.seats
        if seat is None or not seats:
            return False
        if seat not in seats:
            raise ValueError(f"player is {short_repr(seat)}; it must be one of {list(seats)}")
        if not self._is_playing():
            return False
        return self._local_inputs.add_command(seat, command)

    def send(self, data: Bytes) -> bool:
        """Send each other peer a message that is no part of the game, such as a line of chat.

        They get it once and in order, as a notice. Returns False, and does nothing, for more than
        1,024 bytes, while 16 are not yet acknowledged, for a spectator, and after the end.
        """
        message = as_bytes(data, "data")
        if len(message) > limits.MAX_CHAT_BYTES:
            return False
        return self._send_chat(message)

    def stats(self, player: int | None = None) -> Stats:
        """Return figures on the connection.

        A host gives the worst round trip, loss and lead among its players, or those of `player`.
        """
        if player is not None and self.seats:
            player = checked_integer(player, "player", 0, len(self.seats) - 1)
        connections = self._connections(player)
        return Stats(
            round_trip=max((channel.round_trip for channel, _ in connections), default=0.0),
            loss=max((channel.loss for channel, _ in connections), default=0.0),
            ticks_ahead=max((lead.ticks for _, lead in connections), default=0.0),
            rollbacks=self._rollbacks,
            resimulated=self._resimulated,
            waits=self._waits,
            bytes_sent=self._traffic.bytes_sent,
            bytes_received=self._traffic.bytes_received,
        )

    def replay(self) -> Replay:
        """Return the confirmed part of the match. Raises RuntimeError while `timeline` is None."""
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

    def _checked_values(
        self, first: SupportsIndex, more: tuple[SupportsIndex, ...]
    ) -> tuple[int, ...]:
        """Return the arguments of `frame` as one input value for each local player."""
        if first is _NO_VALUES:
            return (0,) * self._local_players
        values = (first, *more)
        if len(values) != self._local_players:
            wanted = f"one value for each local player, which is {self._local_players}"
            raise TypeError(f"frame takes {wanted}, and got {len(values)}")
        return tuple([input_queues.checked_input(value, "value") for value in values])

    def _note_presence(self, notice: Notice) -> None:
        """Bring `seats` up to date with a notice, if the notice says that a player came or went."""
        presence = _PRESENCE_AFTER_NOTICE.get(notice.kind)
        if presence is None or notice.player is None:
            return
        if notice.about_host:
            for seat in range(self._host_seats):
                self.seats[seat] = presence
        else:
            self.seats[notice.player] = presence
        if notice.kind == "left":
            self._pacer.forget()

    @abstractmethod
    def _frame(self, report: FrameReport) -> None:
        """Receive, run the game and send, and add what the game did to the report."""

    @abstractmethod
    def _is_playing(self) -> bool:
        """Return whether this peer is giving inputs, so that a command can go with the next."""

    @abstractmethod
    def _send_chat(self, data: bytes) -> bool:
        """Queue a chat message of a valid length. Returns False if it cannot be taken now."""

    @abstractmethod
    def _connections(self, player: int | None) -> list[Connection]:
        """Return the connections that `stats(player)` describes."""


def _check_callable(function: object, name: str) -> None:
    if not callable(function):
        raise TypeError(f"{name} must be callable, not {type(function).__name__}")
