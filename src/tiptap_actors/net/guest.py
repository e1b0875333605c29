"""A guest is a player or a spectator who joins a host's match. It talks only to the host.

`guest_states` has the table of its states. This module does what each message and state calls for.
"""

import time
from collections.abc import Callable, Generator, Hashable
from typing import SupportsIndex

from msgspec.structs import replace

from tiptap_actors.net import desyncs, guest_states, limits, loading, messages
from tiptap_actors.net.channel import Channel, Progress
from tiptap_actors.net.chat import ChatSender
from tiptap_actors.net.differences import Comparison
from tiptap_actors.net.handshake import Credentials, GuestHandshake
from tiptap_actors.net.join_progress import JoinProgress
from tiptap_actors.net.links import Link
from tiptap_actors.net.match import Match, Start
from tiptap_actors.net.messages import Announcement, End, Input, Message, ProtocolError, Welcome
from tiptap_actors.net.pacing import Lead
from tiptap_actors.net.peer import Peer
from tiptap_actors.net.reports import REFUSALS, FrameReport, Notice, NoticeKind, Reason
from tiptap_actors.net.slices import in_slices
from tiptap_actors.net.stepping import GuestStepper
from tiptap_actors.net.uplink import Uplink

_RESTORING_SLICE_SECONDS = 0.03  # the game has only a bar to draw meanwhile


class Guest(Peer):
    """Joins the match at the address `host`, to play or to `spectate`.

    With an `InternetLink`, the address is the code of the host's invitation.

    `start`, `version` and `password` must be as the host's. It takes `local_players` seats, and the
    first is `seat` if that is free. An earlier guest's `ticket` gets that guest's seats back. If it
    comes late and `trusts_host`, it goes on from the host's snapshot, which can set any attribute
    of the game.

    `timeout` is in seconds of `clock`. By default it is the host's, and 5 until the host answers.
    After a timeout, a guest that had been admitted tries to get back in for `reconnect` seconds.

    Several seats are granted all or none, under one ticket, which needs the same `local_players`
    again. A ticket comes before `seat`, and one that is not for this match counts as none. A guest
    that comes late spends three quarters of each frame on catching up, and nobody waits for it.
    """

    # Each is set by the event that leads to the states which use it.
    _welcome: Welcome
    _loaded: Match  # it becomes `_match`, which the game can see, once the guest is admitted
    _restoring: Generator[None, None, Match | None]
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
        timeout: float | None = None,
        reconnect: float = 0,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        first_timeout = limits.DEFAULT_TIMEOUT_SECONDS if timeout is None else timeout
        super().__init__(start, link, local_players, first_timeout, clock)
        self._uses_hosts_timeout = timeout is None
        self._reconnect_seconds = limits.number(reconnect, "reconnect", 0)
        self._reconnects_until = 0.0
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
        self._join_progress = JoinProgress()
        self._credentials = Credentials(version, password)
        self._uplink = Uplink(self._traffic, host, self._new_handshake())
        self._chat = ChatSender(self._uplink)

    @property
    def progress(self) -> float:
        """How far joining has got, from 0 to 1. It is 1 once there is nothing left to load or run.

        It only rises, except that it begins again at 0 when the guest reconnects.
        """
        return self._join_progress.value

    def close(self) -> None:
        """Leave the match, which goes on without this guest. The link stays open."""
        self._finish("closed")

    def _is_playing(self) -> bool:
        return self._state == "playing"

    def _send_chat(self, data: bytes) -> bool:
        is_leaving = self._state in ("ending", "comparing", "reporting", "ended")
        seat = self.player if self._is_admitted() else None
        return not self._spectates and not is_leaving and self._chat.send(data, seat)

    def _is_admitted(self) -> bool:
        """Whether the host has let this guest in, through the connection that it has now."""
        return self._match is not None and self.status != "reconnecting"

    def _new_handshake(self) -> GuestHandshake:
        return GuestHandshake(self._credentials, self._spectates, self.ticket)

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
        elif failure := self._uplink.failure:
            self._finish(failure.reason, failure.notice())
        if not self.reason:
            self._check_silence(silence, report)
        if not self.reason:
            self._uplink.flush(self._game_progress(), self._clock())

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
                # Building and comparing take time, which is not the host's silence.
                if isinstance(message, Welcome | messages.Snapshot):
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
            case Welcome() if self.status == "reconnecting":
                self._ask_to_resume(message)
            case Welcome():
                self._take_welcome(message)
            case messages.JoinSnapshot():
                job = loading.restored(self._loaded, message, self._welcome)
                self._restoring = in_slices(job, _RESTORING_SLICE_SECONDS, self._clock)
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
        if self._uses_hosts_timeout:
            self._timeout = welcome.timeout
        self._request = replace(self._request, checksum=self._loaded.timeline.checksum(0))
        self._uplink.send(self._request)
        if self._request.wants_snapshot:
            self._move("asked for a snapshot")

    def _ask_to_resume(self, welcome: Welcome) -> None:
        if welcome != self._welcome:  # the host has begun another match at the same address
            return self._finish("closed", self._of_host("left", "closed"))
        tick = self._loaded.timeline.tick
        self._uplink.send(
            replace(self._request, seat=self.player, wants_snapshot=False, resumes_at=tick)
        )

    def _built(self) -> Match:
        try:
            return loading.built(self._start, self._welcome)
        except BaseException:
            self.close()  # the host will not ask again
            raise

    def _restore_further(self, channel: Channel) -> None:
        """Do one frame's share of the restore, and tell the host once it is over."""
        try:
            next(self._restoring)
        except StopIteration as finished:
            restored: Match | None = finished.value
        else:
            return
        self._move("restored")
        self._loaded = restored or self._built()
        self._uplink.send(messages.Restored(restored is not None))
        channel.heard_at = self._clock()  # the time that this took is not the host's silence

    def _enter(self, admitted: messages.Admitted, channel: Channel) -> None:
        self._check_seats(*admitted.seats, *admitted.present)
        wanted = 0 if self._spectates else self._local_players
        if not len(admitted.seats) == len(set(admitted.seats)) == wanted:
            raise ProtocolError(f"the guest asked for {wanted} seats, and got {admitted.seats}")
        self._match, self._local.seats = self._loaded, admitted.seats
        rate, local = self._welcome.tick_rate, self._local
        self._stepper = GuestStepper(self._match, channel, local, self._pacer, rate, self._clock)
        self._old_announcements = admitted.old_announcements
        self._note_who_is_present(admitted)
        if admitted.seats:
            self.ticket = self._uplink.handshake.ticket(admitted.ticket_honoured)
        self._chat.flush(self.player)
        if admitted.late:
            self._move("came late")
            self.status = "catching up"
        else:
            self.status = "waiting"
            self._join_progress.value = 1.0

    def _note_who_is_present(self, admitted: messages.Admitted) -> None:
        """Tell the game of each seat that is not as it last heard."""
        for seat, presence in enumerate(self.seats):
            is_present = seat in admitted.present
            if is_present and presence == "empty":
                self._notices.append(Notice("joined", seat))
            elif is_present and presence == "silent" and seat >= self._host_seats:
                self._notices.append(Notice("resumed", seat))
            elif not is_present and presence != "empty" and seat not in admitted.seats:
                self._notices.append(Notice("left", seat))

    def _begin(self, event: guest_states.Event) -> None:
        self._move(event)
        self.status = "playing"
        self._join_progress.value = 1.0
        self._notices.append(Notice("started", self.player, self._loaded.timeline.tick))

    def _take_end(self, end: End) -> None:
        self._end = end
        if self._is_admitted():
            if end.first_unchecked < self._loaded.first_tick:
                raise ProtocolError("the host's digests begin before this guest's first tick")
        elif end.reason == "state":
            self._compare(0, Notice("refused", reason="state"))
        elif end.reason in REFUSALS:
            self._finish(end.reason, Notice("refused", reason=end.reason))
        else:
            self._finish(end.reason, self._of_host("left", end.reason, end.detail))

    def _run(self, channel: Channel, report: FrameReport) -> None:
        match self._state:
            case "connecting":
                self._join_progress.advance("setup", messages.share_received(channel.inbox))
            case "awaiting a snapshot":
                self._join_progress.advance("snapshot", messages.share_received(channel.inbox))
            case "restoring":
                self._restore_further(channel)
            case "playing" if self._local.seats:
                self._stepper.play(report)
            case "playing":
                self._stepper.watch(report)
            case "catching up" | "asking for its seats" | "returning to its seats":
                self._stepper.catch_up(report, channel.progress.confirmed_tick)
                report.new.clear()
                self._join_progress.advance("catching up", self._stepper.share_caught_up)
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
        elif end.reason == "timeout" and self._reconnect_seconds:
            self._reconnect(report)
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

    def _check_silence(self, silence: float, report: FrameReport) -> None:
        if self.status == "reconnecting" and self._clock() > self._reconnects_until:
            self._finish("timeout", self._of_host("left", "timeout"))
        elif silence > self._timeout and not report.stepped:  # what has come is run first
            self._time_out(report)
        elif self._state != "connecting":
            self._note_interruption(self._welcome.interrupts(silence))

    def _note_interruption(self, is_interrupted: bool) -> None:
        if is_interrupted != self._interrupted:
            self._interrupted = is_interrupted
            self._notices.append(self._of_host("interrupted" if is_interrupted else "resumed"))

    def _time_out(self, report: FrameReport) -> None:
        is_over = self._state == "ending" and self._end.reason != "timeout"
        if self._state in ("comparing", "reporting"):
            self._finish_comparison()
        elif self._match and self._reconnect_seconds and not is_over:
            self._reconnect(report)
        else:
            self._finish("timeout", self._of_host("left", "timeout"))

    def _reconnect(self, report: FrameReport) -> None:
        """Begin a new connection, from the last confirmed tick. It may replace a failed attempt."""
        if self.status != "reconnecting":
            self.status = "reconnecting"
            self._reconnects_until = self._clock() + self._reconnect_seconds
            self._loaded.forget_unconfirmed(report)
            self._local.forget_commands()
            self._chat.forget_sent()
            self._pacer.forget()
            self._join_progress = JoinProgress()
        self._note_interruption(True)
        self._state = "connecting"
        self._uplink.restart(self._new_handshake())

    def _of_host(self, kind: NoticeKind, reason: Reason | None = None, detail: str = "") -> Notice:
        seat = 0 if self._host_seats else None
        tick = self._match.timeline.confirmed_tick if self._match else None
        return Notice(kind, seat, tick, reason, about_host=True, detail=detail)

    def _game_progress(self) -> Progress:
        return self._match.progress(self._stepper.lead.advantage) if self._match else Progress()

    def _finish(self, reason: Reason, *notices: Notice) -> None:
        if not self.reason:
            self._state, self.status, self.reason = "ended", "ended", reason
            self._notices += notices
            self._uplink.disconnect(self._game_progress(), self._clock())
            if self._match:
                self._match.end()

    def _connections(self, player: int | None) -> list[tuple[Channel, Lead]]:
        channel = self._uplink.channel
        return [(channel, self._stepper.lead)] if channel and self._match else []
