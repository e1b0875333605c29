"""The host records here which guest has each seat, and keeps the log that all guests are sent.

- Every input and announcement goes into one log, in the order that the host accepts them. Each
  admitted guest is sent the log from its beginning, less the inputs that it gave itself.
- Before the start, a seat that is left is free for anyone. After it, a seat is kept for its ticket.
"""

from collections.abc import Hashable
from typing import Literal

from tiptap_actors.net import messages
from tiptap_actors.net.channel import IN_FLIGHT_BYTES, Channel, Progress
from tiptap_actors.net.desyncs import DesyncCheck
from tiptap_actors.net.handshake import Applicant, new_ticket
from tiptap_actors.net.limits import MAX_SPECTATORS
from tiptap_actors.net.match import Match
from tiptap_actors.net.pacing import Lead
from tiptap_actors.net.reports import Notice


class Member:
    """The host's record of one guest. `members` has the rules of its phases."""

    def __init__(
        self, address: Hashable, applicant: Applicant, channel: Channel, check: DesyncCheck
    ) -> None:
        self.address, self.applicant, self.channel, self.check = address, applicant, channel, check
        self.phase: Literal["loading", "watching", "playing", "leaving"] = "loading"
        self.seat: int | None = None
        self.lead = Lead()
        self.logged_bytes = 0  # how much of the log has gone into its channel
        self.first_tick = 0  # of the inputs that it gives
        self.on_time_at = channel.heard_at  # when the match last was not waiting for it
        self.last_turn_at = channel.heard_at  # when its backlog last had spare packets
        self.interrupted = False
        self.last_progress: Progress | None = None  # all that it is told once it is leaving

    @property
    def admitted(self) -> bool:
        return self.phase in ("watching", "playing")


class Seating:
    def __init__(self, match: Match, host_plays: bool, notices: list[Notice]) -> None:
        self.notices = notices  # the host's own
        self.started = False
        self.guest_seats = range(int(host_plays), len(match.counts))
        self.seated: dict[int, Member] = {}
        self.tickets: dict[bytes, int] = {}  # one for each seat that is not free
        self._spectators: set[Member] = set()
        self._match = match
        self._log = bytearray()
        self._announcement_count = 0

    def has_room(self, applicant: Applicant) -> bool:
        if applicant.spectates:
            return len(self._spectators) < MAX_SPECTATORS
        return applicant.ticket in self.tickets or len(self.tickets) < len(self.guest_seats)

    def admit(self, member: Member, seat: int | None) -> None:
        """Let a guest in, as a spectator, or to the seat of its ticket, or to any that is free."""
        applicant, honoured = member.applicant, seat is not None
        present = [*range(self.guest_seats.start), *sorted(self.players())]
        if applicant.spectates:
            self._spectators.add(member)
        else:
            if seat is None:
                seat = next(each for each in self.guest_seats if each not in self.seated)
            ticket = applicant.ticket if honoured else new_ticket(applicant.key)
            self.seated[seat], self.tickets[ticket] = member, seat
        admitted = messages.Admitted(
            seat, honoured, self.started, present, self._announcement_count
        )
        self.send(member, admitted)
        member.seat = seat
        member.phase = "watching" if seat is None or self.started else "playing"

    def remove(self, member: Member) -> None:
        member.phase = "leaving"
        self._spectators.discard(member)
        if member.seat is not None:
            del self.seated[member.seat]
            if not self.started:
                self.tickets = {key: at for key, at in self.tickets.items() if at != member.seat}

    def players(self) -> dict[int, Member]:
        """The guests whose inputs the match waits for, by seat."""
        return {seat: each for seat, each in self.seated.items() if each.phase == "playing"}

    def add_input(self, seat: int, change: int, giver: Member | None = None) -> None:
        self._match.add(seat, change)
        record = messages.encode_input(seat, change)
        if giver:  # the log up to here, and then it skips its own
            giver.channel.outbox += self._log[giver.logged_bytes :]
            giver.logged_bytes = len(self._log) + len(record)
        self._log += record

    def fill(self, seat: int, ticks: int) -> None:
        """Give a seat that nobody plays the input 0, until it has so many."""
        for _ in range(self._match.counts[seat], ticks):
            self.add_input(seat, self._match.latest[seat])

    def announce(self, announcement: messages.Announcement) -> None:
        self._log += messages.encode(announcement)
        self._announcement_count += 1
        self.notices.append(announcement.notice())

    def send(self, member: Member, message: messages.Message) -> None:
        """Send one guest a message, after all that is in the log so far."""
        self.feed(member, len(self._log))
        member.channel.outbox += messages.encode(message)

    def feed(self, member: Member, most_bytes: int | None = None) -> None:
        """Move the log on into a guest's channel: by default, only what it will soon send."""
        if member.logged_bytes < len(self._log) and member.admitted:
            outbox, start = member.channel.outbox, member.logged_bytes
            if most_bytes is None:
                most_bytes = max(IN_FLIGHT_BYTES - len(outbox), 0)
            unsent = self._log[start : start + most_bytes]
            outbox += unsent
            member.logged_bytes += len(unsent)
