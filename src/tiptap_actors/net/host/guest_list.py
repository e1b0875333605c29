"""This module moves the host's guests through their phases, which `guest_record` lists.

A guest comes in by these steps:

1. `connect` makes its record when it has passed the handshake, and sends it `Welcome`.
2. `admit` gives it seats when it has built the game. Before the start, it is then playing.
3. A player who comes after the start only watches at first, while its seats go on getting the input
   0. When it has caught up, `hand_over` gives it a tick to play from. So nobody waits for it.

It goes out by these:

1. `send_end` tells it its last tick, takes its seats away and makes it "leaving". `dismiss` does
   that and also tells the others, and `refuse` does it for a guest that was never admitted. A guest
   is dismissed when it leaves, desyncs or breaks the protocol, when its ticket or address is used
   again, or when it has been silent or has kept the match waiting for the timeout.
2. The host goes on serving it, so that it can run up to its last tick and look for a desync.
3. `disconnect` drops its record when it sends `Leave` or falls silent, or after about a minute.
"""

from collections.abc import Hashable

from tiptap_actors.net.desyncs import DesyncCheck
from tiptap_actors.net.host.guest_record import GuestRecord, LogPosition
from tiptap_actors.net.host.match_log import MatchLog
from tiptap_actors.net.host.seating import Seating
from tiptap_actors.net.match import Match
from tiptap_actors.net.messages import Admitted, Announcement, End, TakeOver, Welcome
from tiptap_actors.net.reports import DepartureReason, Notice, RefusalReason
from tiptap_actors.net.transport.channel import Channel, GameProgress
from tiptap_actors.net.transport.handshake import Applicant

_MAX_GUESTS = 128  # every player and spectator, and some who are loading or leaving
_MAX_HANDOVER_TICKS = 60  # the longest round trip that `hand_over` allows for
# The time beyond the timeout that a guest gets for loading its assets, for comparing snapshots, or
# for running a long way to its last tick.
_LONG_WAIT_SECONDS = 60


class GuestList:
    """All the guests that are connected to a host, in `by_address`, and their `seating`."""

    def __init__(self, match: Match, log: MatchLog, welcome: Welcome) -> None:
        self.by_address: dict[Hashable, GuestRecord] = {}
        self.seating = Seating(welcome.players, welcome.host_seats)
        self._match = match
        self._log = log
        self._welcome = welcome
        self._timeout = welcome.timeout

    def find_by_session_key(self, session_key: bytes) -> GuestRecord | None:
        for guest in self.by_address.values():
            if guest.applicant.session_key == session_key:
                return guest
        return None

    def connect(self, address: Hashable, applicant: Applicant, channel: Channel) -> None:
        """Make the record of a guest that has passed the handshake, and send it `Welcome`.

        It replaces any guest at the same address. If the list is full, a guest that is not admitted
        makes room for it.
        """
        earlier_guest = self.by_address.get(address)
        if earlier_guest:
            self.disconnect(earlier_guest, "replaced")
        if len(self.by_address) >= _MAX_GUESTS:
            unadmitted = (guest for guest in self.by_address.values() if not guest.is_admitted)
            self.disconnect(next(unadmitted), "timeout")

        guest = GuestRecord(address, applicant, channel, DesyncCheck(self._match))
        self.by_address[address] = guest
        self._log.send(guest, self._welcome)

    def admit(self, guest: GuestRecord, position: LogPosition) -> None:
        """Let in a guest that has built the game, and start sending it the log from `position`.

        The guest is refused instead if there is no room, as when others were quicker to load.
        """
        seating = self.seating
        refusal = seating.why_refuse(guest)
        if refusal:
            self.refuse(guest, refusal)
            return

        ticket_seats = seating.ticket_seats(guest.applicant)
        if ticket_seats and ticket_seats[0] in seating.guest_by_seat:
            self.dismiss(seating.guest_by_seat[ticket_seats[0]], "replaced")

        present_seats = (*range(self._welcome.host_seats), *sorted(seating.playing_guests()))
        seating.add(guest, ticket_seats)
        admitted = Admitted(
            seats=guest.seats,
            ticket_honoured=bool(ticket_seats),
            late=seating.has_started,
            present=present_seats,
            old_announcements=self._log.announcement_count - position.announcements,
        )
        self._log.send(guest, admitted)
        guest.channel.outbox += position.earlier_inputs
        guest.log_offset = position.offset
        guest.desync_check.agreed_tick = position.tick

        if not guest.seats:  # only the host hears of a spectator
            guest.phase = "watching"
            self._log.host_notices.append(Notice("joined", None, self._match.timeline.tick))
        elif seating.has_started:  # it is announced when it has caught up
            guest.phase = "watching"
        else:
            guest.phase = "playing"
            self._announce_joined(guest.seats, tick=0)

    def hand_over(self, guest: GuestRecord) -> None:
        """Let a player who came late, and has caught up, give its seats' inputs.

        The guest's first inputs will take a round trip to come. The host fills that many more ticks
        with 0, so that the match does not wait for them.
        """
        round_trip_ticks = guest.channel.round_trip * self._welcome.tick_rate
        round_trip_ticks = min(round_trip_ticks, _MAX_HANDOVER_TICKS)
        next_tick = max(self._match.input_counts[seat] for seat in guest.seats)
        first_input_tick = next_tick + round(round_trip_ticks)
        for seat in guest.seats:
            self._log.fill_with_zeros(seat, first_input_tick)

        # The host has not measured its advantage yet, and at 0 the guest would think itself ahead.
        guest.lead.advantage = round(round_trip_ticks / 2)
        guest.phase = "playing"
        guest.first_input_tick = first_input_tick
        self._log.send(guest, TakeOver())
        self._announce_joined(guest.seats, first_input_tick)

    def refuse(self, guest: GuestRecord, reason: RefusalReason) -> None:
        """Turn away a guest that has connected but is not admitted, and tell the host's game."""
        if reason == "state":  # this notice waits for the guest to report the differences
            guest.desync_check.note_first_state_differs()
        else:
            self._log.host_notices.append(Notice("refused", reason=reason))
        self.send_end(guest, reason)

    def kick(self, seat: int) -> None:
        """Remove a seat's guest, and void its ticket so that even one that is away stays out."""
        ticket_seats = self.seating.void_ticket(seat)
        guest = self.seating.guest_by_seat.get(seat)
        if guest:
            guest.is_kicked = True
            self.send_end(guest, "kicked")
        self._announce_left(ticket_seats, "kicked")

    def reopen(self, seat: int) -> bool:
        """Free a seat, and the others of its ticket. Returns False if its guest is answering."""
        seating = self.seating
        if not seating.is_away(seat):
            return False
        ticket_seats = seating.void_ticket(seat)
        silent_guest = seating.guest_by_seat.get(seat)
        if silent_guest:
            self.dismiss(silent_guest, "timeout")
        seating.reopened_seats |= {seat, *ticket_seats}
        return True

    def limit_spectators(self, limit: int) -> None:
        """Set the most spectators that there may be, and kick the newest ones beyond it."""
        seating = self.seating
        seating.max_spectators = limit
        for spectator in seating.spectators[limit:]:
            spectator.is_kicked = True
            self.dismiss(spectator, "kicked")

        # A spectator that is still loading is already sent the chat, and may load for as long as it
        # likes. So it is refused now, and not when it is ready.
        if len(seating.spectators) >= limit:
            for guest in self.by_address.values():
                if guest.applicant.spectates and guest.phase in ("loading", "restoring"):
                    self.refuse(guest, "full")

    def dismiss(self, guest: GuestRecord, reason: DepartureReason, detail: str = "") -> None:
        """End a guest's match, and tell those who had heard that it joined."""
        was_playing = guest.phase == "playing"
        was_spectating = guest.phase == "watching" and not guest.seats
        self.send_end(guest, reason, detail)
        if was_playing:
            self._announce_left(guest.seats, reason, detail)
        elif was_spectating:
            tick = self._match.timeline.tick
            self._log.host_notices.append(Notice("left", None, tick, reason, detail=detail))

    def disconnect(self, guest: GuestRecord, reason: DepartureReason) -> None:
        """Dismiss a guest if that has not been done, and drop its record.

        A notice that was waiting for the guest's differences goes to the host's game without them.
        """
        self.dismiss(guest, reason)
        was_connected = self.by_address.pop(guest.address, None) is not None
        if was_connected and guest.desync_check.notice:
            self._log.host_notices.append(guest.desync_check.notice)

    def send_end(
        self, guest: GuestRecord, reason: RefusalReason | DepartureReason, detail: str = ""
    ) -> None:
        """Tell a guest that its match is over, and unseat it, unless it is already leaving.

        This tells nobody else. The guest keeps its record, so that the host can go on sending it
        the `End` and the inputs before it, and can answer its search for a desync.
        """
        if guest.phase == "leaving":
            return

        if guest.is_kicked:
            # It gets no digests, and so cannot ask for a snapshot. `first_unchecked` is still set,
            # because a guest that began from a snapshot rejects a tick before its own first.
            last_tick = self._match.timeline.confirmed_tick
            end = End(reason, tick=last_tick, first_unchecked=last_tick)
        elif guest.is_admitted:
            end = guest.desync_check.make_end_message(reason, detail)
        else:
            end = End(reason, detail=detail)
        self._log.send(guest, end)  # while it is still admitted, so that the log goes first

        self.seating.remove(guest)
        guest.phase = "leaving"
        guest.snapshot_job = None
        guest.progress_at_end = GameProgress(end.tick)

    def check_silence(self, guest: GuestRecord, now: float) -> None:
        """Give up a guest that has been silent for too long, or announce a shorter silence.

        Keeping the match waiting counts as silence too, or a guest that sent packets but no inputs
        would hold everyone up for ever.
        """
        if guest.phase == "leaving":
            self._check_leaving_guest(guest, now)
            return

        if not self._is_match_waiting_for(guest):
            guest.on_time_at = now
        silent_seconds = now - min(guest.channel.heard_at, guest.on_time_at)

        if not guest.is_admitted:
            if silent_seconds > self._timeout + _LONG_WAIT_SECONDS:
                self.disconnect(guest, "timeout")
        elif silent_seconds > self._timeout:
            self.dismiss(guest, "timeout")
            # Keep the record for another timeout. The guest may yet wake, and should get its End.
            guest.channel.heard_at = now
        elif guest.phase == "playing":
            self._note_interruption(guest, self._welcome.is_interruption(silent_seconds))

    def _check_leaving_guest(self, guest: GuestRecord, now: float) -> None:
        """Disconnect a guest that is leaving, if it is silent or has taken too long about it."""
        is_comparing = guest.desync_check.stage == "comparing"  # it may be too busy to send
        is_silent = not is_comparing and now - guest.channel.heard_at > self._timeout
        is_overdue = now - guest.on_time_at - _LONG_WAIT_SECONDS > self._timeout
        if is_silent or is_overdue:
            self.disconnect(guest, "timeout")

    def _is_match_waiting_for(self, guest: GuestRecord) -> bool:
        """Return whether the host needs an input from a guest to confirm another tick."""
        if guest.phase != "playing" or not self.seating.has_started:
            return False
        first_missing_tick = min(self._match.input_counts[seat] for seat in guest.seats)
        return first_missing_tick <= self._match.checksummed_tick

    def _note_interruption(self, guest: GuestRecord, is_interrupted: bool) -> None:
        """Announce that a player has fallen silent or is answering again, if that is news."""
        if is_interrupted == guest.is_interrupted:
            return
        guest.is_interrupted = is_interrupted
        tick = self._match.timeline.tick
        for seat in guest.seats:
            self._log.announce(
                Announcement("interrupted" if is_interrupted else "resumed", seat, tick)
            )

    def _announce_joined(self, seats: tuple[int, ...], tick: int) -> None:
        for seat in seats:
            self._log.announce(Announcement("joined", seat, tick))

    def _announce_left(
        self, seats: tuple[int, ...], reason: DepartureReason, detail: str = ""
    ) -> None:
        """Announce that each seat's input is 0 from the first tick for which it has none."""
        for seat in seats:
            first_missing_tick = self._match.input_counts[seat]
            self._log.announce(Announcement("left", seat, first_missing_tick, reason, detail))
