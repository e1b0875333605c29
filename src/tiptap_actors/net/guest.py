"""A guest is a player or a spectator who joins a host's match. It talks only to the host.

- "waiting": it connects, builds the game from the host's setup, and waits for the other seats.
- "catching up": it came after the start, and runs the past, whose events are confirmed but never
  new. A spectator then goes on watching; a player first asks for its seat.
- "playing": it keeps pace with the host.
- "ended": the host refused it, fell silent, or named its last tick. It runs up to that tick first,
  and if its game differs it exchanges snapshots.
"""

import time
from collections.abc import Callable, Hashable

from tiptap_actors.net import desyncs, limits, messages
from tiptap_actors.net.channel import Channel, Progress
from tiptap_actors.net.handshake import Credentials, GuestHandshake
from tiptap_actors.net.links import Link
from tiptap_actors.net.match import Match, Start
from tiptap_actors.net.messages import End, Message, ProtocolError, Snapshot, Welcome
from tiptap_actors.net.pacing import Lead
from tiptap_actors.net.peer import Peer
from tiptap_actors.net.reports import REFUSALS, FrameReport, Notice, NoticeKind, Reason
from tiptap_actors.net.stepping import GuestStepper
from tiptap_actors.net.uplink import Uplink


class Guest(Peer):
    """Joins the match at the address `host`, to play or to `spectate`.

    `start`, `version` and `password` must be as the host's. An earlier guest's `ticket` gets that
    guest's seat back. `timeout` is in seconds of `clock`, and also limits the wait for an answer.
    """

    _stepper: GuestStepper  # once there is a match

    def __init__(
        self,
        start: Start,
        link: Link,
        host: Hashable,
        *,
        version: str = "",
        password: str | None = None,
        spectate: bool = False,
        ticket: str | None = None,
        timeout: float = 5.0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__(start, link, timeout, clock)
        self.ticket = ticket
        """Text that gets this seat back, from any process. Until there is a seat, the one given."""
        self._start = start
        self._welcome: Welcome | None = None
        self._old_announcements = 0
        self._admitted = self._asked_for_seat = self._interrupted = False
        self._own_seat: int | None = None  # once its inputs are this guest's to give
        self._end: End | None = None
        self._differing: Snapshot | None = None
        handshake = GuestHandshake(Credentials(version, password), bool(spectate), ticket)
        self._uplink = Uplink(self._traffic, host, handshake)

    def close(self) -> None:
        """Leave the match, which goes on without this guest. The link stays open."""
        self._finish("closed")

    def _frame(self, value: int, report: FrameReport) -> None:
        if self.status == "ended":
            return
        silence, channel = self._uplink.receive(self._clock()), self._uplink.channel
        try:
            if channel:
                self._listen(channel)
            elif refusal := self._uplink.handshake.refusal:
                self._finish(refusal, Notice("refused", reason=refusal))
        except ProtocolError:
            self._finish("protocol", self._of_host("left", "protocol"))
        if self._match and channel and self._admitted and not self.reason:
            self._run(self._match, channel, value, report)
        if not self.reason:
            self._time(silence, report.stepped)
        if not self.reason:
            self._uplink.flush(self._progress(), self._clock())

    def _listen(self, channel: Channel) -> None:
        if self._match and self._stepper.has_read_enough(max(self._match.counts)):
            return
        for message in messages.take(channel.inbox, limits.MAX_MESSAGE_BYTES):
            if not isinstance(message, tuple):
                self._handle(message, channel)
                if self.reason:
                    return
                continue
            (seat, change), match = message, self._match
            if not match or seat >= len(match.counts) or seat == self._own_seat:
                raise ProtocolError
            match.add(seat, change)
            if self._stepper.has_read_enough(match.counts[seat]):
                return

    def _handle(self, message: Message, channel: Channel) -> None:
        match message:
            case Welcome() if not self._match:
                self._build(message, channel)
            case messages.Admitted(seat) if self._match and not self._admitted:
                self._check_seats(seat, *message.present)
                self._enter(message)
            case messages.Announcement() if self._old_announcements > 0:
                self._old_announcements -= 1
            case messages.Announcement("started") if self.status == "waiting":
                self._begin(0)
            case messages.Announcement(_, seat):
                self._check_seats(seat)
                self._notices.append(message.notice())
            case messages.TakeOver() if self._asked_for_seat:
                self._own_seat = self.player
            case End(reason) if reason in REFUSALS:
                self._finish(reason, Notice("refused", reason=reason))
            case End(reason) if not self._admitted:
                self._finish(reason, self._of_host("left", reason))
            case End() if not self._end:
                self._end = message
            case Snapshot(_, snapshot) if self._differing:
                self._finish("desync", desyncs.notice(self.player, self._differing, snapshot))
            case _:
                raise ProtocolError

    def _check_seats(self, *seats: int | None) -> None:
        if any(seat is not None and seat >= len(self.seats) for seat in seats):
            raise ProtocolError

    def _build(self, welcome: Welcome, channel: Channel) -> None:
        try:
            match = Match(self._start, welcome.setup, welcome.players, welcome.window)
        except BaseException:
            self.close()  # there will be no second Welcome
            raise
        self._stepper = GuestStepper(match, channel, welcome.tick_rate, self._clock)
        self._match, self._welcome, self.seats = match, welcome, ["empty"] * welcome.players
        if self._input_delay is None:
            self._input_delay = welcome.input_delay
        self._uplink.send(messages.Ready(match.timeline.checksum(0)))
        channel.heard_at = self._clock()  # the time that `start` took was not the host's silence

    def _enter(self, admitted: messages.Admitted) -> None:
        self._admitted, self._old_announcements, self.player = (
            True,
            admitted.old_announcements,
            admitted.seat,
        )
        self._notices += [Notice("joined", seat) for seat in admitted.present]
        if self.player is not None:
            self.ticket = self._uplink.handshake.ticket(admitted.ticket_honoured)
        if admitted.late:
            self.status = "catching up"
        else:
            self._own_seat = self.player

    def _begin(self, tick: int) -> None:
        self.status = "playing"
        self._notices.append(Notice("started", self.player, tick))

    def _run(self, match: Match, channel: Channel, value: int, report: FrameReport) -> None:
        stepper, timeline, seat = self._stepper, match.timeline, self._own_seat
        announced = self._end.tick if self._end else channel.progress.confirmed_tick
        timeline.final_tick = max(timeline.final_tick, announced)
        if self._end:
            self._run_to_end(match, self._end, report)
        elif self.status == "playing" and seat is not None:
            stepper.play(seat, self.input_delay, value, report)
        elif self.status == "playing":
            stepper.watch(report)
        elif self.status == "catching up":
            self._catch_up(report)
            if not stepper.caught_up:
                return
            if self.player == seat:  # it is a spectator, or has been given its seat
                self._begin(timeline.tick)
                if seat is not None:
                    stepper.predict_to_host(seat, self.input_delay, value, report)
            elif not self._asked_for_seat:
                self._asked_for_seat = True
                self._uplink.send(messages.CaughtUp())

    def _catch_up(self, report: FrameReport) -> None:
        self._stepper.catch_up(report)
        if self.status == "catching up":
            report.new.clear()

    def _run_to_end(self, match: Match, end: End, report: FrameReport) -> None:
        if self._differing:
            return
        if not desyncs.find(match, end):  # else running on could push that state out
            self._catch_up(report)
        if differing := desyncs.find(match, end):
            self._differing = differing
            self._uplink.send(differing)
        elif match.timeline.confirmed_tick >= min(end.tick, *match.counts):
            dismissal = Notice("left", self.player, end.tick, end.reason)
            closed = end.reason == "closed"
            self._finish(end.reason, self._of_host("left", "closed") if closed else dismissal)

    def _time(self, silence: float, stepped: bool) -> None:
        if silence > self._timeout and not stepped:  # what has come is run first
            if self._differing:
                self._finish("desync", desyncs.notice(self.player, self._differing))
            else:
                self._finish("timeout", self._of_host("left", "timeout"))
        elif self._welcome and self._interrupted != self._welcome.interrupts(silence):
            self._interrupted = not self._interrupted
            self._notices.append(self._of_host("interrupted" if self._interrupted else "resumed"))

    def _of_host(self, kind: NoticeKind, reason: Reason | None = None) -> Notice:
        seat = 0 if self._welcome and self._welcome.host_plays else None
        tick = self._match.timeline.confirmed_tick if self._match else None
        return Notice(kind, seat, tick, reason, about_host=True)

    def _progress(self) -> Progress:
        return self._match.progress(self._stepper.lead.advantage) if self._match else Progress()

    def _finish(self, reason: Reason, *notices: Notice) -> None:
        if self.status != "ended":
            self.status, self.reason = "ended", reason
            self._notices += notices
            self._uplink.disconnect(self._progress(), self._clock())
            if self._match:
                self._match.end()

    def _connections(self, player: int | None) -> list[tuple[Channel, Lead]]:
        channel = self._uplink.channel
        return [(channel, self._stepper.lead)] if channel and self._match else []
