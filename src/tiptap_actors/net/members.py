"""This module moves the host's guests through their phases, which `member` lists.

- A returning player watches until it has caught up. Only then is it given a tick to play from.
- A guest is dismissed when it leaves, is kicked, desyncs or breaks the protocol, when its ticket or
  address is used again, or when it has been silent or kept the match waiting for the timeout.
- A dismissed guest is told its last tick, and is served until it leaves or is silent, or for a
  minute at most.
"""

from collections.abc import Hashable

from tiptap_actors.net import messages
from tiptap_actors.net.channel import Channel, Progress
from tiptap_actors.net.desyncs import DesyncCheck
from tiptap_actors.net.handshake import Applicant
from tiptap_actors.net.log import Log
from tiptap_actors.net.match import Match
from tiptap_actors.net.member import LogPosition, Member
from tiptap_actors.net.messages import Announcement, Welcome
from tiptap_actors.net.reports import Departure, Notice, Refusal
from tiptap_actors.net.seating import Seating

_MAX_MEMBERS = 128  # every player and spectator, and some who are loading or leaving
_MAX_HANDOVER_TICKS = 60
# For a guest that loads assets or compares snapshots in silence, or has far to run to its end.
_LONG_WAIT_SECONDS = 60


class Members:
    def __init__(self, match: Match, log: Log, welcome: Welcome, timeout: float) -> None:
        self.by_address: dict[Hashable, Member] = {}
        self.seating = Seating(welcome.players, welcome.host_seats)
        self._match, self._log, self._welcome, self._timeout = match, log, welcome, timeout

    def with_key(self, key: bytes) -> Member | None:
        return next((each for each in self.by_address.values() if each.applicant.key == key), None)

    def connect(self, address: Hashable, applicant: Applicant, channel: Channel) -> None:
        if earlier := self.by_address.get(address):
            self.disconnect(earlier, "replaced")
        if len(self.by_address) >= _MAX_MEMBERS:
            idle = (each for each in self.by_address.values() if not each.admitted)
            self.disconnect(next(idle), "timeout")
        member = Member(address, applicant, channel, DesyncCheck(self._match))
        self.by_address[address] = member
        self._log.send(member, self._welcome)

    def admit(self, member: Member, position: LogPosition) -> None:
        """Give a guest that has loaded what it asked for, and the log from `position`."""
        seating, log = self.seating, self._log
        if refusal := seating.refusal(member):  # as when others were quicker to load
            return self.refuse(member, refusal)
        kept = seating.kept_for(member.applicant)
        if kept and kept[0] in seating.seated:
            self.dismiss(seating.seated[kept[0]], "replaced")
        present = (*range(seating.guest_seats.start), *sorted(seating.players()))
        seating.add(member, kept)
        old = log.announcements - position.announcements
        log.send(member, messages.Admitted(member.seats, bool(kept), seating.started, present, old))
        member.channel.outbox += position.earlier_inputs
        member.logged_bytes, member.check.agreed_tick = position.offset, position.tick
        member.phase = "playing" if member.seats and not seating.started else "watching"
        if not member.seats:
            log.notices.append(Notice("joined", None, self._match.timeline.tick))
        elif member.phase == "playing":
            for seat in member.seats:
                log.announce(Announcement("joined", seat, 0))

    def hand_over(self, member: Member) -> None:
        """Its seats stay at 0 for as long as the guest's first inputs will take to come."""
        on_the_way = min(member.channel.round_trip * self._welcome.tick_rate, _MAX_HANDOVER_TICKS)
        tick = max(self._match.counts[seat] for seat in member.seats) + round(on_the_way)
        for seat in member.seats:
            self._log.fill(seat, tick)
        member.lead.advantage = round(on_the_way / 2)  # or the guest would think itself in front
        member.phase, member.first_tick = "playing", tick
        self._log.send(member, messages.TakeOver())
        for seat in member.seats:
            self._log.announce(Announcement("joined", seat, tick))

    def refuse(self, member: Member, reason: Refusal) -> None:
        if reason == "state":
            member.check.first_state_differs()
        else:
            self._log.notices.append(Notice("refused", reason=reason))
        self.send_end(member, reason)

    def kick(self, seat: int) -> None:
        """Also of a player who is away, so that it cannot come back."""
        seats = self.seating.void_ticket(seat)
        if member := self.seating.seated.get(seat):
            member.kicked = True
            self.send_end(member, "kicked")
        self._announce_left(seats, "kicked")

    def reopen(self, seat: int) -> bool:
        """Free a seat, and the others of its ticket. Returns False if its guest is answering."""
        seating = self.seating
        if not seating.is_away(seat):
            return False
        seats = seating.void_ticket(seat)
        if silent := seating.seated.get(seat):
            self.dismiss(silent, "timeout")
        seating.reopened |= {seat, *seats}
        return True

    def limit_spectators(self, most: int) -> None:
        """Remove the newest spectators until there are no more than `most`."""
        seating = self.seating
        seating.max_spectators = most
        for member in seating.spectators[most:]:
            member.kicked = True
            self.dismiss(member, "kicked")
        # One that is still loading is already sent the chat, and may take as long as it likes.
        for member in self.by_address.values():
            is_loading = member.phase in ("loading", "restoring")
            if is_loading and member.applicant.spectates and len(seating.spectators) >= most:
                self.refuse(member, "full")

    def dismiss(self, member: Member, reason: Departure, detail: str = "") -> None:
        phase = member.phase
        self.send_end(member, reason, detail)
        if phase == "playing":
            self._announce_left(member.seats, reason, detail)
        elif phase == "watching" and not member.seats:
            tick = self._match.timeline.tick
            self._log.notices.append(Notice("left", None, tick, reason, detail=detail))

    def disconnect(self, member: Member, reason: Departure) -> None:
        self.dismiss(member, reason)
        if self.by_address.pop(member.address, None) and member.check.notice:
            self._log.notices.append(member.check.notice)

    def send_end(self, member: Member, reason: Refusal | Departure, detail: str = "") -> None:
        """Tell a guest that its match is over, unless it has been told."""
        if member.phase != "leaving":
            end = messages.End(reason, detail=detail)
            if member.kicked:  # it gets no digests, and so no snapshot
                last = self._match.timeline.confirmed_tick
                end = messages.End(reason, last, last)
            elif member.admitted:
                end = member.check.ending(reason, detail)
            self._log.send(member, end)
            self.seating.remove(member)
            member.phase, member.snapshot_job = "leaving", None
            member.last_progress = Progress(end.tick)

    def check_silence(self, member: Member, now: float) -> None:
        if member.phase == "leaving":
            silence = 0 if member.check.stage == "comparing" else now - member.channel.heard_at
            if max(silence, now - member.on_time_at - _LONG_WAIT_SECONDS) > self._timeout:
                self.disconnect(member, "timeout")
            return
        if not self._is_awaited(member):
            member.on_time_at = now
        silence = now - min(member.channel.heard_at, member.on_time_at)
        if not member.admitted:
            if silence > self._timeout + _LONG_WAIT_SECONDS:
                self.disconnect(member, "timeout")
        elif silence > self._timeout:
            self.dismiss(member, "timeout")
            member.channel.heard_at = now  # it may yet wake, and should then learn of its end
        elif member.phase == "playing" and member.interrupted != self._welcome.interrupts(silence):
            member.interrupted, tick = not member.interrupted, self._match.timeline.tick
            for seat in member.seats:
                self._log.announce(
                    Announcement("interrupted" if member.interrupted else "resumed", seat, tick)
                )

    def _is_awaited(self, member: Member) -> bool:
        """Packets alone are not enough: a guest that sent no inputs would hold everyone up."""
        if member.phase != "playing" or not self.seating.started:
            return False
        fewest = min(map(self._match.counts.__getitem__, member.seats))
        return fewest <= self._match.checksummed_tick

    def _announce_left(self, seats: tuple[int, ...], reason: Departure, detail: str = "") -> None:
        for seat in seats:
            self._log.announce(Announcement("left", seat, self._match.counts[seat], reason, detail))
