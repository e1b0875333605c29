"""This module admits the host's guests, handles their messages and dismisses them.

- A guest is "loading" until it has built the game. Then it is "playing" if its seat's inputs are
  its to give, and else "watching". Once told of its end it is "leaving".
- A returning player watches until it has caught up. Only then is it given a tick to play from.
- A guest is dismissed when it leaves, desyncs or breaks the protocol, when its ticket or address is
  used again, or when it has been silent or kept the match waiting for the timeout.
- A dismissed guest is told its last tick, and is served until it leaves or is silent, or for a
  minute at most.
"""

from collections.abc import Hashable
from itertools import islice

from tiptap_actors.net import desyncs, limits, messages
from tiptap_actors.net.channel import Channel, Progress
from tiptap_actors.net.handshake import Applicant
from tiptap_actors.net.match import Match
from tiptap_actors.net.messages import Announcement, Message, ProtocolError, Welcome
from tiptap_actors.net.reports import Departure, Notice, Reason, Refusal
from tiptap_actors.net.seating import Member, Seating

_MAX_MEMBERS = 128  # every player and spectator, and some who are loading or leaving
_MAX_EARLY_TICKS = 512  # no honest guest's input is further ahead of the host
_MAX_HANDOVER_TICKS = 60
_MAX_MESSAGES_A_FRAME = 256
_SHORT_MESSAGE_BYTES = 64  # all but a snapshot
_LONG_WAIT_SECONDS = 60  # for a guest that loads assets in silence, or has far to run to its end


class Members:
    def __init__(self, match: Match, seating: Seating, welcome: Welcome, timeout: float) -> None:
        self.by_address: dict[Hashable, Member] = {}
        self._match, self._seating, self._welcome, self._timeout = match, seating, welcome, timeout

    def connect(self, address: Hashable, applicant: Applicant, channel: Channel) -> None:
        if earlier := self.by_address.get(address):
            if earlier.applicant.key == applicant.key:  # it answered two challenges
                return
            self._disconnect(earlier, "replaced")
        if len(self.by_address) >= _MAX_MEMBERS:
            idle = (each for each in self.by_address.values() if not each.admitted)
            self._disconnect(next(idle), "timeout")
        member = Member(address, applicant, channel, desyncs.DesyncCheck(self._match))
        self.by_address[address] = member
        self._seating.send(member, self._welcome)

    def poll(self, now: float) -> None:
        """Act on all that each guest has sent, or failed to send."""
        for member in list(self.by_address.values()):
            try:
                self._listen(member)
            except ProtocolError:
                self._dismiss(member, "protocol")
                member.channel.inbox.clear()
            if member.admitted and not member.check.passes(member.channel.progress):
                self._dismiss(member, "desync")
            self._time(member, now)

    def send_end(self, member: Member, reason: Reason) -> None:
        """Tell a guest that its match is over, unless it has been told."""
        if member.phase != "leaving":
            end = member.check.ending(reason) if member.admitted else messages.End(reason)
            self._seating.send(member, end)
            self._seating.remove(member)
            member.last_progress = Progress(end.tick)

    def _listen(self, member: Member) -> None:
        longest = limits.MAX_MESSAGE_BYTES if member.phase == "leaving" else _SHORT_MESSAGE_BYTES
        for message in islice(messages.take(member.channel.inbox, longest), _MAX_MESSAGES_A_FRAME):
            if isinstance(message, tuple):
                self._take_input(member, *message)
            elif isinstance(message, messages.Leave):
                return self._disconnect(member, "closed")
            else:
                self._handle(member, message)

    def _take_input(self, member: Member, seat: int, change: int) -> None:
        if member.phase == "leaving":  # sent before it knew
            return
        if member.phase != "playing" or seat != member.seat or not self._seating.started:
            raise ProtocolError
        if self._match.counts[seat] > self._match.timeline.tick + _MAX_EARLY_TICKS:
            raise ProtocolError
        self._seating.add_input(seat, change, member)

    def _handle(self, member: Member, message: Message) -> None:
        match member.phase, message:
            case "loading", messages.Ready(checksum):
                self._admit(member, checksum)
            case "watching", messages.CaughtUp() if member.seat is not None:
                self._hand_over(member, member.seat)
            case "leaving", messages.Snapshot(tick, snapshot) if member.check.is_candidate(tick):
                ours = member.check.snapshot(tick)
                self._seating.send(member, ours)
                self._seating.notices.append(desyncs.notice(member.seat, ours, snapshot))
            case "leaving", _:
                pass
            case _:
                raise ProtocolError

    def _admit(self, member: Member, checksum: int) -> None:
        seating, applicant, timeline = self._seating, member.applicant, self._match.timeline
        if checksum != timeline.checksum(0):
            return self._refuse(member, "state")
        if not seating.has_room(applicant):  # others were quicker to load
            return self._refuse(member, "full")
        seat = None if applicant.spectates else seating.tickets.get(applicant.ticket)
        if seat is not None and seat in seating.seated:
            self._dismiss(seating.seated[seat], "replaced")
        seating.admit(member, seat)
        if member.seat is None:
            seating.notices.append(Notice("joined", None, timeline.tick))
        elif member.phase == "playing":
            seating.announce(Announcement("joined", member.seat, 0))

    def _hand_over(self, member: Member, seat: int) -> None:
        """The seat stays at 0 for as long as the guest's first input will take to come."""
        on_the_way = min(member.channel.round_trip * self._welcome.tick_rate, _MAX_HANDOVER_TICKS)
        self._seating.fill(seat, self._match.counts[seat] + round(on_the_way))
        member.lead.advantage = round(on_the_way / 2)  # or the guest would think itself in front
        member.phase, member.first_tick = "playing", self._match.counts[seat]
        self._seating.send(member, messages.TakeOver())
        self._seating.announce(Announcement("joined", seat, member.first_tick))

    def _time(self, member: Member, now: float) -> None:
        if member.phase == "leaving":
            silence, closing = now - member.channel.heard_at, now - member.on_time_at
            if silence > self._timeout or closing > self._timeout + _LONG_WAIT_SECONDS:
                self._disconnect(member, "timeout")
            return
        if not self._is_awaited(member):
            member.on_time_at = now
        silence = now - min(member.channel.heard_at, member.on_time_at)
        if member.phase == "loading":
            if silence > self._timeout + _LONG_WAIT_SECONDS:
                self._disconnect(member, "timeout")
        elif silence > self._timeout:
            self._dismiss(member, "timeout")
            member.channel.heard_at = now  # it may yet wake, and should then learn of its end
        elif member.phase == "playing" and member.interrupted != self._welcome.interrupts(silence):
            member.interrupted = not member.interrupted
            seat, tick = member.seat, self._match.timeline.tick
            self._seating.announce(
                Announcement("interrupted" if member.interrupted else "resumed", seat, tick)
            )

    def _is_awaited(self, member: Member) -> bool:
        """Packets alone are not enough: a guest that sent no inputs would hold everyone up."""
        if member.phase != "playing" or member.seat is None or not self._seating.started:
            return False
        return self._match.counts[member.seat] <= self._match.timeline.confirmed_tick

    def _refuse(self, member: Member, reason: Refusal) -> None:
        self._seating.notices.append(Notice("refused", reason=reason))
        self.send_end(member, reason)

    def _dismiss(self, member: Member, reason: Departure) -> None:
        phase, seat = member.phase, member.seat
        self.send_end(member, reason)
        if phase == "playing" and seat is not None:
            self._seating.announce(Announcement("left", seat, self._match.counts[seat], reason))
        elif phase == "watching" and seat is None:
            self._seating.notices.append(Notice("left", None, self._match.timeline.tick, reason))

    def _disconnect(self, member: Member, reason: Departure) -> None:
        self._dismiss(member, reason)
        if self.by_address.pop(member.address, None) and (tick := member.check.unexplained_tick):
            self._seating.notices.append(Notice("desync", member.seat, tick))
