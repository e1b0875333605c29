"""A guest is a player or a spectator who joins a host's match. It talks only to the host.

`guest_states` has the table of its states. This module does what each message and state calls for.
"""

import time
from collections.abc import Callable, Hashable
from typing import SupportsIndex

from msgspec.structs import replace

from tiptap_actors.net import desyncs, guest_states, limits, loading, messages
from tiptap_actors.net.channel import Channel, Progress
from tiptap_actors.net.chat import ChatSender
from tiptap_actors.net.differences import Comparison
from tiptap_actors.net.handshake import Credentials, GuestHandshake
from tiptap_actors.net.links import Link
from tiptap_actors.net.match import Match, Start
from tiptap_actors.net.messages import Announcement, End, Input, Message, ProtocolError, Welcome
from tiptap_actors.net.pacing import Lead
from tiptap_actors.net.peer import Peer
from tiptap_actors.net.reports import REFUSALS, FrameReport, Notice, NoticeKind, Reason
from tiptap_actors.net.stepping import GuestStepper
from tiptap_actors.net.uplink import Uplink


class Guest(Peer):
    """Joins the match at the address `host`, to play or to `spectate`.

    `start`, `version` and `password` must be as the host's. It takes `local_players` seats, and the
    first is `seat` if that is free. An earlier guest's `ticket` gets that guest's seats back. If it
    comes late and `trusts_host`, it goes on from the host's snapshot, which can set any attribute
    of the game. `timeout` is in seconds of `clock`, and also limits the wait for an answer.

    Several seats are granted all or none, under one ticket, which needs the same `local_players`
    again. A ticket comes before `seat`, and one that is not for this match counts as none. A guest
    that comes late spends three quarters of each frame on catching up, and nobody waits for it.
    """

    # Each is set by the event that leads to the states which use it.
    _welcome: Welcome
    _loaded: Match  # it becomes `_match`, which the game can see, once the guest is admitted
    _stepper: GuestStepper
    _end: End
    _comparison: Comparison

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
        seat: SupportsIndex | None = None,
        local_players: SupportsIndex = 1,
        trusts_host: bool = False,
        timeout: float = 5.0,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        super().__init__(start, link, local_players, timeout, clock)
        if seat is not None:
            seat = limits.count(seat, "seat", 0, limits.MAX_PLAYERS - 1)
        if spectate and (seat is not None or self._local_players > 1):
            raise ValueError("a spectator has no seat, so it takes neither seat nor local_players")
        self.ticket = ticket
        """Text that gets these seats back, from any process. Until it has seats, the one given."""
        self._start, self._spectates = start, bool(spectate)
        self._request = messages.Ready(0, self._local_players, seat, bool(trusts_host))
        self._state: guest_states.GuestState = "connecting"
        self._old_announcements = 0
        self._interrupted = False
        handshake = GuestHandshake(Credentials(version, password), self._spectates, ticket)
        self._uplink = Uplink(self._traffic, host, handshake)
        self._chat = ChatSender(self._uplink)

    def close(self) -> None:
        """Leave the match, which goes on without this guest. The link stays open."""
        self._finish("closed")

    def _is_playing(self) -> bool:
        return self._state == "playing"

    def _send_chat(self, data: bytes) -> bool:
        is_leaving = self._state in ("ending", "comparing", "reporting", "ended")
        return not self._spectates and not is_leaving and self._chat.send(data, self.player)

    def _move(self, event: guest_states.Event) -> None:
        self._state = guest_states.after(self._state, event)

    def _frame(self, report: FrameReport) -> None:
        if self.reason:
            return
        silence, channel = self._uplink.receive(self._clock()), self._uplink.channel
        if channel:
            try:
                self._listen(channel)
            except ProtocolError as error:
                self._finish("protocol", self._of_host("left", "protocol", error.detail))
            self._run(channel, report)
        elif refusal := self._uplink.handshake.refusal:
            self._finish(refusal, Notice("refused", reason=refusal))
        if not self.reason:
            self._check_silence(silence, report.stepped)
        if not self.reason:
            self._uplink.flush(self._progress(), self._clock())

    def _listen(self, channel: Channel) -> None:
        if self._match and self._stepper.has_read_enough(max(self._match.counts)):
            return
        for message in messages.take(channel.inbox, limits.MAX_MESSAGE_BYTES):
            self._move(type(message))
            if isinstance(message, Input):
                self._take_input(message)
                if self._stepper.has_read_enough(self._loaded.counts[message.seat]):
                    return
            else:
                self._handle(message, channel)
                # Building, restoring and comparing take time, which is not the host's silence.
                if isinstance(message, Welcome | messages.JoinSnapshot | messages.Snapshot):
                    channel.heard_at = self._clock()
                if self.reason:
                    return

    def _take_input(self, given: Input) -> None:
        if given.seat >= len(self._loaded.counts):
            raise ProtocolError(f"an input is for seat {given.seat}, which the match lacks")
        if given.seat in self._local.seats and self._state in ("returning to its seats", "playing"):
            raise ProtocolError(f"an input is for seat {given.seat}, which is this guest's")
        self._loaded.add(given)

    def _handle(self, message: Message, channel: Channel) -> None:
        match message:
            case Welcome():
                self._take_welcome(message)
            case messages.JoinSnapshot():
                restored = loading.restored(self._loaded, message, self._welcome)
                self._loaded = restored or self._built()
                self._uplink.send(messages.Restored(restored is not None))
            case messages.Admitted():
                self._enter(message, channel)
            case Announcement() if self._old_announcements > 0:
                self._old_announcements -= 1
            case Announcement("started"):
                self._begin("started")
            case Announcement(_, seat):
                self._check_seats(seat)
                self._notices.append(message.notice())
            case messages.Chat(seat, data):
                self._check_seats(seat)
                by_host = seat is None or seat < self._host_seats
                self._notices.append(Notice("message", seat, about_host=by_host, data=data))
            case messages.Delivered():
                self._chat.unacknowledged -= 1
            case End():
                self._take_end(message)
            case messages.Snapshot():
                self._uplink.send(self._comparison.compare(message))

    def _check_seats(self, *seats: int | None) -> None:
        for seat in seats:
            if seat is not None and seat >= len(self.seats):
                raise ProtocolError(f"a message names seat {seat}, which the match lacks")

    def _take_welcome(self, welcome: Welcome) -> None:
        if welcome.host_seats > welcome.players:
            raise ProtocolError("the host has more seats than the match")
        self._welcome, self._host_seats = welcome, welcome.host_seats
        self.seats = ["empty"] * welcome.players
        self._loaded = self._built()
        if self._local.delay is None:
            self._local.delay = welcome.input_delay
        self._uplink.send(replace(self._request, checksum=self._loaded.timeline.checksum(0)))
        if self._request.wants_snapshot:
            self._move("asked for a snapshot")

    def _built(self) -> Match:
        try:
            return loading.built(self._start, self._welcome)
        except BaseException:
            self.close()  # the host will not ask again
            raise

    def _enter(self, admitted: messages.Admitted, channel: Channel) -> None:
        self._check_seats(*admitted.seats, *admitted.present)
        wanted = 0 if self._spectates else self._local_players
        if not len(admitted.seats) == len(set(admitted.seats)) == wanted:
            raise ProtocolError(f"the guest asked for {wanted} seats, and got {admitted.seats}")
        self._match, self._local.seats = self._loaded, admitted.seats
        rate, local = self._welcome.tick_rate, self._local
        self._stepper = GuestStepper(self._match, channel, local, self._pacer, rate, self._clock)
        self._old_announcements = admitted.old_announcements
        self._notices += [Notice("joined", seat) for seat in admitted.present]
        if admitted.seats:
            self.ticket = self._uplink.handshake.ticket(admitted.ticket_honoured)
        self._chat.flush(self.player)
        if admitted.late:
            self._move("came late")
            self.status = "catching up"

    def _begin(self, event: guest_states.Event) -> None:
        self._move(event)
        self.status = "playing"
        self._notices.append(Notice("started", self.player, self._loaded.timeline.tick))

    def _take_end(self, end: End) -> None:
        self._end = end
        if self._match:
            if end.first_unchecked < self._match.first_tick:
                raise ProtocolError("the host's digests begin before this guest's first tick")
        elif end.reason == "state":
            self._compare(0, Notice("refused", reason="state"))
        elif end.reason in REFUSALS:
            self._finish(end.reason, Notice("refused", reason=end.reason))
        else:
            self._finish(end.reason, self._of_host("left", end.reason, end.detail))

    def _run(self, channel: Channel, report: FrameReport) -> None:
        match self._state:
            case "playing" if self._local.seats:
                self._stepper.play(report)
            case "playing":
                self._stepper.watch(report)
            case "catching up" | "asking for its seats" | "returning to its seats":
                self._stepper.catch_up(report, channel.progress.confirmed_tick)
                report.new.clear()
                if self._stepper.caught_up:
                    self._have_caught_up(report)
            case "ending":
                self._run_to_end(self._loaded, self._end, report)
            case "reporting" if not channel.outbox:
                self._finish_comparison()

    def _have_caught_up(self, report: FrameReport) -> None:
        if self._spectates:
            self._begin("caught up")
        elif self._state == "catching up":
            self._move("asked for seats")
            self._uplink.send(messages.CaughtUp())
        elif self._state == "returning to its seats":
            self._begin("caught up")
            self._stepper.predict_to_host(report)

    def _run_to_end(self, match: Match, end: End, report: FrameReport) -> None:
        # Running on past a difference could push its state out of the timeline.
        if desyncs.first_difference(match, end) is None:
            self._stepper.catch_up(report, end.tick)
            if self.status == "catching up":
                report.new.clear()
        if (tick := desyncs.first_difference(match, end)) is not None:
            self._compare(tick, Notice("desync", self.player, tick))
        elif match.timeline.confirmed_tick < min(end.tick, *match.counts):
            return
        elif end.reason == "closed":
            self._finish("closed", self._of_host("left", "closed"))
        else:
            left = Notice("left", None, end.tick, end.reason, detail=end.detail)
            each_seat = [replace(left, player=seat) for seat in self._local.seats]
            self._finish(end.reason, *each_seat or [left])

    def _compare(self, tick: int, notice: Notice) -> None:
        self._move("differs")
        self._comparison = Comparison(self._loaded.snapshot(tick), notice)
        self._uplink.send(messages.Compare(tick))

    def _finish_comparison(self) -> None:
        notice = self._comparison.notice
        self._finish(notice.reason or "desync", notice)

    def _check_silence(self, silence: float, stepped: bool) -> None:
        if silence > self._timeout and not stepped:  # what has come is run first
            if self._state in ("comparing", "reporting"):
                self._finish_comparison()
            else:
                self._finish("timeout", self._of_host("left", "timeout"))
        elif self._state != "connecting" and self._interrupted != self._welcome.interrupts(silence):
            self._interrupted = not self._interrupted
            self._notices.append(self._of_host("interrupted" if self._interrupted else "resumed"))

    def _of_host(self, kind: NoticeKind, reason: Reason | None = None, detail: str = "") -> Notice:
        seat = 0 if self._host_seats else None
        tick = self._match.timeline.confirmed_tick if self._match else None
        return Notice(kind, seat, tick, reason, about_host=True, detail=detail)

    def _progress(self) -> Progress:
        return self._match.progress(self._stepper.lead.advantage) if self._match else Progress()

    def _finish(self, reason: Reason, *notices: Notice) -> None:
        if not self.reason:
            self._state, self.status, self.reason = "ended", "ended", reason
            self._notices += notices
            self._uplink.disconnect(self._progress(), self._clock())
            if self._match:
                self._match.end()

    def _connections(self, player: int | None) -> list[tuple[Channel, Lead]]:
        channel = self._uplink.channel
        return [(channel, self._stepper.lead)] if channel and self._match else []
