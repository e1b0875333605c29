"""A guest is a player or a spectator who joins a host's match. It talks only to the host.

`states` has the table of a guest's states. This module does what each message and each state calls
for. `Guest._frame` is the place to begin: it passes each message to `_handle`, and then has
`_run_state` do one frame's work. The other methods follow in the order of a guest's life: joining,
playing, ending, and timing out.
"""

import time
from collections.abc import Callable, Hashable
from typing import SupportsIndex

from msgspec.structs import replace

from tiptap_actors.net import limits, messages
from tiptap_actors.net.desyncs import Comparison, first_differing_tick
from tiptap_actors.net.guest import loading, states
from tiptap_actors.net.guest.stepping import GuestStepper
from tiptap_actors.net.guest.uplink import ChatSender, Uplink
from tiptap_actors.net.limits import checked_integer, checked_number
from tiptap_actors.net.match import Match, Start
from tiptap_actors.net.messages import Announcement, End, Input, Message, ProtocolError, Welcome
from tiptap_actors.net.peer import Connection, Peer
from tiptap_actors.net.reports import REFUSAL_REASONS, FrameReport, Notice, NoticeKind, Reason
from tiptap_actors.net.snapshot_transfer import Job, run_in_slices
from tiptap_actors.net.transport.channel import Channel, GameProgress
from tiptap_actors.net.transport.handshake import Credentials, GuestHandshake
from tiptap_actors.net.transport.links import Link

# How long one frame spends on a restore. It can be long, as the game draws only a progress bar.
_RESTORE_SLICE_SECONDS = 0.03


class Guest(Peer):
    """A peer that joins the match at the address `host`, to play or to `spectate`.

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

    # Each of these is set by the event that leads to the states which use it.
    _welcome: Welcome
    _loaded_match: Match  # it is also `_match`, which the game can see, once the guest is admitted
    _restore_job: Job[Match | None]
    _stepper: GuestStepper
    _end_message: End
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
        self._reconnect_seconds = checked_number(reconnect, "reconnect", 0)
        if seat is not None:
            seat = checked_integer(seat, "seat", 0, limits.MAX_PLAYERS - 1)
        if spectate and (seat is not None or self._local_players > 1):
            raise ValueError("a spectator has no seat, so it takes neither seat nor local_players")
        self._credentials = Credentials(version, password)

        self.ticket = ticket
        """Text that gets this guest's seats back, from any process. At first, the ticket given."""
        self._start = start
        self._spectates = bool(spectate)
        self._uses_hosts_timeout = timeout is None
        # The checksum is filled in once the game is built.
        self._request = messages.Ready(
            checksum=0,
            local_players=self._local_players,
            seat=seat,
            wants_snapshot=bool(trusts_host),
        )

        self._state: states.GuestState = "connecting"
        self._join_progress = loading.JoinProgress()
        self._announcements_to_skip = 0  # those in the match log from before it was admitted
        self._is_host_interrupted = False  # as the game was last told
        self._reconnect_deadline = 0.0
        # This checks the ticket, and sends the handshake's first packet.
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
        """Queue a chat message, unless this guest is a spectator or is leaving, or has too many."""
        is_leaving = self._state in ("ending", "comparing", "reporting", "ended")
        if self._spectates or is_leaving:
            return False
        seat = self.player if self._is_admitted() else None
        return self._chat.send(data, seat)

    def _connections(self, player: int | None) -> list[Connection]:
        """Return the connection to the host, whichever `player` is asked about, if there is one."""
        channel = self._uplink.channel
        if channel is None or self._match is None:
            return []
        return [Connection(channel, self._stepper.lead)]

    # One frame

    def _frame(self, report: FrameReport) -> None:
        """Receive packets, act on the host's messages, do the state's work, and send."""
        if self._has_ended():
            return

        silent_seconds = self._uplink.receive(self._clock())
        channel = self._uplink.channel
        if channel is None:
            self._finish_if_refused()
        else:
            try:
                self._read_messages(channel)
            except ProtocolError as error:
                self._finish_as_host_left("protocol", error.detail)
            self._run_state(channel, report)

        # The calls above may have ended this guest, and so may `_check_silence`.
        if not self._has_ended():
            self._check_silence(silent_seconds, report)
        if not self._has_ended():
            self._uplink.flush(self._game_progress(), self._clock())

    def _read_messages(self, channel: Channel) -> None:
        """Act on the messages in the channel. Raises ProtocolError at the first bad one.

        A guest that is catching up stops early, when it has inputs for far ahead of its game.
        """
        if self._match and self._stepper.has_read_enough(max(self._match.input_counts)):
            return
        for message in messages.take_messages(channel.inbox, limits.MAX_MESSAGE_BYTES):
            self._change_state(type(message))
            if isinstance(message, Input):
                self._take_input(message)
                if self._stepper.has_read_enough(self._loaded_match.input_counts[message.seat]):
                    return
            else:
                self._handle(message, channel)
                if self._has_ended():
                    return

    def _handle(self, message: Message, channel: Channel) -> None:
        """Act on any message but an input. The guest is already in the state that it leads to."""
        match message:
            case Welcome():
                if self.status == "reconnecting":
                    self._ask_to_resume(message)
                else:
                    self._ask_to_join(message)
                self._restart_timeout(channel)
            case messages.JoinSnapshot():
                job = loading.restore_match(self._loaded_match, message, self._welcome)
                self._restore_job = run_in_slices(job, _RESTORE_SLICE_SECONDS, self._clock)
            case messages.Admitted():
                self._enter_match(message, channel)
            case Announcement():
                self._take_announcement(message)
            case messages.TakeOver():
                pass  # the change of state is all that it calls for
            case messages.Chat(seat, data):
                self._check_seats(seat)
                is_from_host = seat is None or seat < self._host_seats
                self._notices.append(Notice("message", seat, about_host=is_from_host, data=data))
            case messages.Delivered():
                self._chat.note_delivered()
            case End():
                self._take_end(message)
            case messages.Snapshot():
                self._uplink.send(self._comparison.compare(message))
                self._restart_timeout(channel)

    def _run_state(self, channel: Channel, report: FrameReport) -> None:
        """Do one frame's work for the state that the guest is in. Some states only wait."""
        match self._state:
            case "connecting":
                self._join_progress.advance("setup", messages.share_received(channel.inbox))
            case "awaiting a snapshot":
                self._join_progress.advance("snapshot", messages.share_received(channel.inbox))
            case "restoring":
                self._continue_restore(channel)
            case "catching up" | "asking for its seats" | "returning to its seats":
                self._catch_up(channel, report)
            case "playing" if self._spectates:
                self._stepper.watch(report)
            case "playing":
                self._stepper.play(report)
            case "ending":
                self._run_to_end(report)
            case "reporting" if not channel.outbox:  # the host has acknowledged the differences
                self._finish_comparison()

    def _change_state(self, event: states.Event) -> None:
        """Follow the table of states. Raises ProtocolError if the event is not allowed now."""
        self._state = states.next_state(self._state, event)

    def _has_ended(self) -> bool:
        return self.reason is not None

    def _is_admitted(self) -> bool:
        """Return whether the host has let this guest in, through the connection that it has now."""
        return self._match is not None and self.status != "reconnecting"

    def _check_seats(self, *seats: int | None) -> None:
        """Raise ProtocolError if a message from the host names a seat beyond the match's."""
        for seat in seats:
            if seat is not None and seat >= len(self.seats):
                raise ProtocolError(f"a message names seat {seat}, which the match lacks")

    def _game_progress(self) -> GameProgress:
        """Return how far the game has run, for the header of a packet."""
        if self._match is None:
            return GameProgress()
        return self._match.progress(self._stepper.lead.advantage)

    def _notice_about_host(
        self, kind: NoticeKind, reason: Reason | None = None, detail: str = ""
    ) -> Notice:
        """Return a notice that names the host's first seat and this guest's confirmed tick."""
        first_seat = 0 if self._host_seats else None
        tick = self._match.timeline.confirmed_tick if self._match else None
        return Notice(kind, first_seat, tick, reason, about_host=True, detail=detail)

    # Joining

    def _new_handshake(self) -> GuestHandshake:
        return GuestHandshake(self._credentials, self._spectates, self.ticket)

    def _finish_if_refused(self) -> None:
        """End if the host has refused the handshake, or if the link cannot reach the host."""
        refusal = self._uplink.handshake.refusal
        if refusal:
            self._finish(refusal, Notice("refused", reason=refusal))
            return
        failure = self._uplink.failure
        if failure:
            self._finish(failure.reason, failure.notice())

    def _ask_to_join(self, welcome: Welcome) -> None:
        """Take the match's settings from the first Welcome, build the game, and send `Ready`."""
        if welcome.host_seats > welcome.players:
            raise ProtocolError("the host has more seats than the match")
        self._welcome = welcome
        self._host_seats = welcome.host_seats
        self.seats = ["empty"] * welcome.players
        self._loaded_match = self._build_match()

        if self._local_inputs.delay_ticks is None:
            self._local_inputs.delay_ticks = welcome.input_delay
        if self._uses_hosts_timeout:
            self._timeout = welcome.timeout

        self._request = replace(self._request, checksum=self._loaded_match.timeline.checksum(0))
        self._uplink.send(self._request)
        if self._request.wants_snapshot:
            self._change_state("asked for a snapshot")

    def _build_match(self) -> Match:
        """Return the match at tick 0. If the game's `start` raises, the guest closes first."""
        try:
            return loading.build_match(self._start, self._welcome)
        except BaseException:
            self.close()  # no second Welcome will come, so a later frame could not try again
            raise

    def _continue_restore(self, channel: Channel) -> None:
        """Do one frame's share of restoring the host's snapshot, and tell the host at the end."""
        try:
            next(self._restore_job)
        except StopIteration as finished:
            restored_match: Match | None = finished.value
        else:
            return

        self._change_state("restored")
        self._loaded_match = restored_match or self._build_match()
        self._uplink.send(messages.Restored(succeeded=restored_match is not None))
        self._restart_timeout(channel)

    def _enter_match(self, admitted: messages.Admitted, channel: Channel) -> None:
        """Take the seats that the host has given, and let the game see the match."""
        self._check_seats(*admitted.seats, *admitted.present)
        wanted = 0 if self._spectates else self._local_players
        has_repeats = len(set(admitted.seats)) != len(admitted.seats)
        if len(admitted.seats) != wanted or has_repeats:
            raise ProtocolError(f"the guest asked for {wanted} seats, and got {admitted.seats}")

        self._match = self._loaded_match
        self._local_inputs.seats = admitted.seats
        tick_rate = self._welcome.tick_rate
        self._stepper = GuestStepper(
            self._match, channel, self._local_inputs, self._pacer, tick_rate, self._clock
        )
        self._announcements_to_skip = admitted.old_announcements
        self._note_who_is_present(admitted)
        if admitted.seats:
            self.ticket = self._uplink.handshake.ticket_text(admitted.ticket_honoured)
        self._chat.send_waiting(self.player)

        if admitted.late:
            self._change_state("came late")
            self.status = "catching up"
        else:
            self.status = "waiting"
            self._join_progress.complete()

    def _note_who_is_present(self, admitted: messages.Admitted) -> None:
        """Give the game a notice for each seat that is not as the game last heard.

        These stand in for the announcements that the guest has missed. A silent host gets no notice
        here, because `_note_interruption` gives that one.
        """
        for seat, last_heard in enumerate(self.seats):
            if seat in admitted.present:
                if last_heard == "empty":
                    self._notices.append(Notice("joined", seat))
                elif last_heard == "silent" and seat >= self._host_seats:
                    self._notices.append(Notice("resumed", seat))
            elif last_heard != "empty" and seat not in admitted.seats:
                self._notices.append(Notice("left", seat))

    def _catch_up(self, channel: Channel, report: FrameReport) -> None:
        """Run some of the ticks that the guest has missed, and move on if they are done."""
        self._stepper.catch_up(report, channel.remote_progress.confirmed_tick)
        report.new.clear()  # the past's events are confirmed, but are too old to show as new
        self._join_progress.advance("catching up", self._stepper.share_caught_up)
        if not self._stepper.has_caught_up:
            return

        if self._spectates:
            self._begin_playing("caught up")
        elif self._state == "catching up":
            self._change_state("asked for seats")
            self._uplink.send(messages.CaughtUp())
        elif self._state == "returning to its seats":
            self._begin_playing("caught up")
            self._stepper.predict_up_to_host(report)

    # Playing

    def _begin_playing(self, event: states.Event) -> None:
        """Move to "playing" by the event "started" or "caught up", and tell the game."""
        self._change_state(event)
        self.status = "playing"
        self._join_progress.complete()
        self._notices.append(Notice("started", self.player, self._loaded_match.timeline.tick))

    def _take_input(self, message: Input) -> None:
        """Check an input from the host, and add it to the match.

        The host sends the inputs of the guest's own seats too, until it has handed them over.
        """
        seat = message.seat
        if seat >= len(self._loaded_match.input_counts):
            raise ProtocolError(f"an input is for seat {seat}, which the match lacks")
        has_taken_over = self._state in ("returning to its seats", "playing")
        if has_taken_over and seat in self._local_inputs.seats:
            raise ProtocolError(f"an input is for seat {seat}, which is this guest's")
        self._loaded_match.add_input(message)

    def _take_announcement(self, announcement: Announcement) -> None:
        """Pass an announcement on to the game, unless it is from before the guest was admitted."""
        if self._announcements_to_skip > 0:
            self._announcements_to_skip -= 1
        elif announcement.kind == "started":
            self._begin_playing("started")
        else:
            self._check_seats(announcement.seat)
            self._notices.append(announcement.notice())

    # Ending

    def _take_end(self, end: End) -> None:
        """Act on the host's End. An admitted guest only checks it, and goes on in `_run_to_end`."""
        self._end_message = end
        if self._is_admitted():
            if end.first_unchecked < self._loaded_match.first_tick:
                raise ProtocolError("the host's digests begin before this guest's first tick")
        elif end.reason == "state":
            self._begin_comparison(0, Notice("refused", reason="state"))
        elif end.reason in REFUSAL_REASONS:
            self._finish(end.reason, Notice("refused", reason=end.reason))
        else:
            self._finish_as_host_left(end.reason, end.detail)

    def _run_to_end(self, report: FrameReport) -> None:
        """Run towards the last tick that the host has named, and look for a desync on the way."""
        match = self._loaded_match
        end = self._end_message
        # Running on past a difference could push that tick's state out of the timeline.
        if first_differing_tick(match, end) is None:
            self._stepper.catch_up(report, end.tick)
            if self.status == "catching up":
                report.new.clear()

        differing_tick = first_differing_tick(match, end)
        if differing_tick is not None:
            self._begin_comparison(differing_tick, Notice("desync", self.player, differing_tick))
            return

        # Every input came before the End, so the guest cannot wait for any that it lacks.
        last_reachable_tick = min(end.tick, *match.input_counts)
        if match.timeline.confirmed_tick >= last_reachable_tick:
            self._leave_at_last_tick(end, report)

    def _leave_at_last_tick(self, end: End, report: FrameReport) -> None:
        """End for the reason that the host gave, or reconnect if that was a timeout."""
        if end.reason == "closed":
            self._finish_as_host_left("closed")
        elif end.reason == "timeout" and self._reconnect_seconds:
            self._reconnect(report)
        else:
            seats = self._local_inputs.seats or (None,)  # a spectator's notice names no seat
            notices = [
                Notice("left", seat, end.tick, end.reason, detail=end.detail) for seat in seats
            ]
            self._finish(end.reason, *notices)

    def _begin_comparison(self, tick: int, notice: Notice) -> None:
        """Ask for the host's snapshot of a tick that differs. `notice` will get the differences."""
        self._change_state("differs")
        self._comparison = Comparison(self._loaded_match.snapshot(tick), notice)
        self._uplink.send(messages.Compare(tick))

    def _finish_comparison(self) -> None:
        """End with the notice of a desync or of a different first state, as far as it is known."""
        notice = self._comparison.notice
        self._finish(notice.reason or "desync", notice)

    def _finish_as_host_left(self, reason: Reason, detail: str = "") -> None:
        """End, with a notice that the host has left for this reason."""
        self._finish(reason, self._notice_about_host("left", reason, detail))

    def _finish(self, reason: Reason, *notices: Notice) -> None:
        """End for good: give the last notices, say goodbye, and undo what is not final."""
        if self._has_ended():
            return
        self._state = "ended"
        self.status = "ended"
        self.reason = reason
        self._notices += notices
        self._uplink.disconnect(self._game_progress(), self._clock())
        if self._match:
            self._match.end()

    # Timing out and reconnecting

    def _restart_timeout(self, channel: Channel) -> None:
        """Restart the timeout after slow work, during which the guest was not listening."""
        channel.heard_at = self._clock()

    def _check_silence(self, silent_seconds: float, report: FrameReport) -> None:
        """Give up a host that has been silent for too long, or tell the game of a short silence.

        A guest that is still reconnecting at its deadline ends, even if the host is answering.

        A guest that is "connecting" tells the game nothing. On its first connection, it has no
        Welcome to judge a silence by. On a later one, `silent_seconds` begins again at 0, and the
        game would be told that the host had resumed.
        """
        # A guest does not time out while its game still steps, so that it runs every tick it can.
        has_timed_out = silent_seconds > self._timeout and not report.stepped
        if self.status == "reconnecting" and self._clock() > self._reconnect_deadline:
            self._finish_as_host_left("timeout")
        elif has_timed_out:
            self._time_out(report)
        elif self._state != "connecting":
            self._note_interruption(self._welcome.is_interruption(silent_seconds))

    def _note_interruption(self, is_interrupted: bool) -> None:
        """Tell the game that the host has fallen silent or is answering again, if that is news."""
        if is_interrupted == self._is_host_interrupted:
            return
        self._is_host_interrupted = is_interrupted
        kind: NoticeKind = "interrupted" if is_interrupted else "resumed"
        self._notices.append(self._notice_about_host(kind))

    def _time_out(self, report: FrameReport) -> None:
        """End or reconnect, now that the host has been silent for the timeout.

        A guest that has found that its game differs ends with that notice, which tells the game
        more than a timeout would. Any other guest reconnects if the game asked for that, the host
        has ever admitted it, and the host has sent no `End` but for a timeout.
        """
        is_match_over = self._state == "ending" and self._end_message.reason != "timeout"
        was_admitted = self._match is not None  # unlike `_is_admitted`, true while reconnecting too
        if self._state in ("comparing", "reporting"):
            self._finish_comparison()
        elif was_admitted and self._reconnect_seconds and not is_match_over:
            self._reconnect(report)
        else:
            self._finish_as_host_left("timeout")

    def _reconnect(self, report: FrameReport) -> None:
        """Begin a new connection, with this guest's ticket. It may replace an attempt that failed.

        There is no pause before an attempt. An attempt fails when the host has been silent for
        another timeout.

        The first attempt also takes the game back to its latest final tick, and sets one deadline
        for all the attempts.
        """
        if self.status != "reconnecting":
            self.status = "reconnecting"
            self._reconnect_deadline = self._clock() + self._reconnect_seconds
            self._loaded_match.forget_unconfirmed(report)
            self._local_inputs.forget_commands()
            self._chat.forget_sent()
            self._pacer.forget()
            self._join_progress = loading.JoinProgress()

        self._note_interruption(is_interrupted=True)
        self._state = "connecting"
        self._uplink.restart(self._new_handshake())

    def _ask_to_resume(self, welcome: Welcome) -> None:
        """Answer the Welcome of a new connection, by asking to go on from the game's own tick.

        `_reconnect` has put the game back to its latest final tick, so the guest needs only the
        inputs from there on, and no snapshot. Its ticket usually gets its seats back. It names its
        seat as well, because a ticket is void if its guest timed out before the start.
        """
        if welcome != self._welcome:  # the host has begun another match at the same address
            self._finish_as_host_left("closed")
            return
        tick = self._loaded_match.timeline.tick
        request = replace(self._request, seat=self.player, wants_snapshot=False, resumes_at=tick)
        self._uplink.send(request)
