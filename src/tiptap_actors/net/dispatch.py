"""The host reads each guest's messages here, and acts on those that the guest's phase allows.

Any other message is a protocol error, which ends that guest's match and harms no other.
"""

from collections.abc import Callable
from itertools import islice

from tiptap_actors.net import chat, limits, messages
from tiptap_actors.net.log import Log
from tiptap_actors.net.match import Match
from tiptap_actors.net.member import LogPosition, Member
from tiptap_actors.net.members import Members
from tiptap_actors.net.messages import Chat, Input, Message, ProtocolError, Ready
from tiptap_actors.net.reports import Notice
from tiptap_actors.net.snapshots import SnapshotSender

_MAX_EARLY_TICKS = 512  # no honest guest's input is further ahead of the host
_MAX_MESSAGES_A_FRAME = 256
_SHORT_MESSAGE_BYTES = 1200  # all but a report of differences


class Dispatcher:
    def __init__(
        self,
        match: Match,
        log: Log,
        members: Members,
        relay: chat.ChatRelay,
        clock: Callable[[], float],
    ) -> None:
        self._match, self._log, self._members, self._relay = match, log, members, relay
        self._snapshots = SnapshotSender(match, log, clock)

    def poll(self, now: float) -> None:
        """Act on all that each guest has sent, or failed to send."""
        members = self._members
        for member in list(members.by_address.values()):
            try:
                self._listen(member)
            except ProtocolError as error:
                members.dismiss(member, "protocol", error.detail)
                member.channel.inbox.clear()
            if member.admitted and not member.check.passes(member.channel.progress, member.player):
                members.dismiss(member, "desync")
            if member.chat_ends and chat.is_too_far_behind(member):
                members.dismiss(member, "timeout")
            members.check_silence(member, now)
        self._relay.acknowledge()
        self._snapshots.work(members.by_address.values())

    def _listen(self, member: Member) -> None:
        is_comparing = member.check.stage == "comparing"
        longest = limits.MAX_REPORT_BYTES if is_comparing else _SHORT_MESSAGE_BYTES
        for message in islice(messages.take(member.channel.inbox, longest), _MAX_MESSAGES_A_FRAME):
            if isinstance(message, Input) and member.phase == "playing":
                self._take_input(member, message)
            elif isinstance(message, messages.Leave):
                return self._members.disconnect(member, "closed")
            else:
                self._handle(member, message)

    def _handle(self, member: Member, message: Message) -> None:
        match member.phase, message:
            case "loading", Ready() as ready:
                self._take_request(member, ready)
            case "restoring", messages.Restored(succeeded) if member.offered:
                self._members.admit(member, member.offered if succeeded else LogPosition())
            case "watching", messages.CaughtUp() if member.seats:
                self._members.hand_over(member)
            case (("watching" | "playing"), Chat() as said) if member.seats:
                self._take_chat(member, said)
            case "leaving", messages.Compare(tick):
                if member.check.begin_comparison(tick, member.player):
                    member.snapshot_job = self._snapshots.to_compare(member, tick)
            case "leaving", messages.Differences() as report if member.check.stage == "comparing":
                self._log.notices.append(member.check.end_comparison(report))
            case "leaving", _:  # sent before it knew
                pass
            case phase, _:
                who = "a spectator" if member.applicant.spectates else "a guest"
                raise ProtocolError(
                    f"{who} that is {phase} may not send {type(message).__name__!r}"
                )

    def _take_request(self, member: Member, ready: Ready) -> None:
        members, timeline = self._members, self._match.timeline
        member.request = ready
        if ready.checksum != timeline.checksum(0):
            members.refuse(member, "state")
        elif ready.resumes_at > timeline.confirmed_tick:
            raise ProtocolError(f"a guest resumes at tick {ready.resumes_at}, which is yet to come")
        elif (
            ready.wants_snapshot and timeline.confirmed_tick and not members.seating.refusal(member)
        ):
            member.phase, member.snapshot_job = "restoring", self._snapshots.to_join(member)
        else:
            members.admit(member, self._log.position_at(ready.resumes_at))

    def _take_input(self, member: Member, given: Input) -> None:
        if given.seat not in member.seats:
            raise ProtocolError(f"an input is for seat {given.seat}, which is not the sender's")
        if not self._members.seating.started:
            raise ProtocolError("an input came before the start")
        if self._match.counts[given.seat] > self._match.timeline.tick + _MAX_EARLY_TICKS:
            raise ProtocolError(f"an input is more than {_MAX_EARLY_TICKS} ticks early")
        self._log.add_input(given, member)

    def _take_chat(self, member: Member, said: Chat) -> None:
        if said.seat != member.player:
            raise ProtocolError(f"a message is from seat {said.seat}, which is not the sender's")
        if not self._relay.has_room(member):
            limit = limits.MAX_UNACKNOWLEDGED_CHATS
            raise ProtocolError(f"more than {limit} messages are not yet acknowledged")
        self._relay.pass_on(said, member, self._members.by_address.values())
        self._log.notices.append(Notice("message", said.seat, data=said.data))
