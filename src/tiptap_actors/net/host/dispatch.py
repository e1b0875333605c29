"""The host reads each guest's messages here, and acts on those that the guest's phase allows.

Any other message is a protocol error, which ends that guest's match and harms no other. A guest has
the channel's key, but it is not trusted: every seat, tick and length that it gives is checked.
"""

from collections.abc import Callable
from itertools import islice

from tiptap_actors.net import limits, messages
from tiptap_actors.net.host.chat import ChatRelay
from tiptap_actors.net.host.guest_list import GuestList
from tiptap_actors.net.host.guest_record import GuestRecord, LogPosition
from tiptap_actors.net.host.match_log import MatchLog
from tiptap_actors.net.host.snapshots import SnapshotSender
from tiptap_actors.net.match import Match
from tiptap_actors.net.messages import Chat, Input, Message, ProtocolError, Ready
from tiptap_actors.net.reports import Notice

_MAX_EARLY_TICKS = 512  # no honest guest's input is further ahead of the host
_MAX_MESSAGES_A_FRAME = 256  # from one guest
# This is for every message from a guest but `Differences`. An input with all its commands must fit,
# and so must a `Chat` with `limits.MAX_CHAT_BYTES` of data.
_MAX_ORDINARY_MESSAGE_BYTES = 1200


class Dispatcher:
    """Reads the guests' channels, and passes each message to the right part of the host."""

    def __init__(
        self,
        match: Match,
        log: MatchLog,
        guests: GuestList,
        chat: ChatRelay,
        clock: Callable[[], float],
    ) -> None:
        self._match = match
        self._log = log
        self._guests = guests
        self._chat = chat
        self._snapshots = SnapshotSender(match, log, clock)

    def serve_guests(self, now: float) -> None:
        """Do one frame's work for the guests: act on all that each has sent, or failed to send."""
        for guest in list(self._guests.by_address.values()):  # a copy, since guests may go
            self._serve(guest, now)
        self._chat.acknowledge_delivered()
        self._snapshots.advance(self._guests.by_address.values())

    def _serve(self, guest: GuestRecord, now: float) -> None:
        """Read one guest's messages, and dismiss the guest if there is any reason to."""
        try:
            self._read_messages(guest)
        except ProtocolError as error:
            self._guests.dismiss(guest, "protocol", error.detail)
            guest.channel.inbox.clear()

        progress = guest.channel.remote_progress
        if guest.is_admitted and not guest.desync_check.passes(progress, guest.player):
            self._guests.dismiss(guest, "desync")
        if guest.chat_end_offsets and self._chat.is_too_far_behind(guest):
            self._guests.dismiss(guest, "timeout")
        self._guests.check_silence(guest, now)

    def _read_messages(self, guest: GuestRecord) -> None:
        """Act on the messages in a guest's inbox. Raises ProtocolError at the first bad one."""
        is_comparing = guest.desync_check.stage == "comparing"
        max_bytes = limits.MAX_REPORT_BYTES if is_comparing else _MAX_ORDINARY_MESSAGE_BYTES
        incoming = messages.take_messages(guest.channel.inbox, max_bytes)
        for message in islice(incoming, _MAX_MESSAGES_A_FRAME):
            if isinstance(message, Input) and guest.phase == "playing":
                self._take_input(guest, message)
            elif isinstance(message, messages.Leave):
                self._guests.disconnect(guest, "closed")
                return
            else:
                self._handle(guest, message)

    def _handle(self, guest: GuestRecord, message: Message) -> None:
        """Act on any message but `Leave` or a player's input, if the guest's phase allows it."""
        check = guest.desync_check
        match guest.phase, message:
            case "loading", Ready() as ready:
                self._take_ready(guest, ready)
            case "restoring", messages.Restored(succeeded) if guest.snapshot_position:
                position = guest.snapshot_position if succeeded else LogPosition()
                self._guests.admit(guest, position)
            case "watching", messages.CaughtUp() if guest.seats:
                self._guests.hand_over(guest)
            case (("watching" | "playing"), Chat() as chat) if guest.seats:
                self._take_chat(guest, chat)
            case "leaving", messages.Compare(tick):
                if check.begin_comparison(tick, guest.player):
                    guest.snapshot_job = self._snapshots.send_for_comparing(guest, tick)
            case "leaving", messages.Differences() as differences if check.stage == "comparing":
                self._log.host_notices.append(check.end_comparison(differences))
            case "leaving", _:  # the guest sent this before it learnt of its end
                pass
            case phase, _:
                who = "a spectator" if guest.applicant.spectates else "a guest"
                name = type(message).__name__
                raise ProtocolError(f"{who} that is {phase} may not send {name!r}")

    def _take_ready(self, guest: GuestRecord, ready: Ready) -> None:
        """Answer the `Ready` with which a guest says that it has built the game.

        The guest is refused if its first state differs from the host's. If it wants a snapshot, it
        is sent one, and is admitted when it answers `Restored`. Otherwise `admit` decides now, and
        it is sent the log from `resumes_at`, which is 0 unless it is reconnecting.
        """
        timeline = self._match.timeline
        guest.request = ready
        if ready.checksum != timeline.checksum(0):
            self._guests.refuse(guest, "state")
            return
        if ready.resumes_at > timeline.confirmed_tick:
            raise ProtocolError(f"a guest resumes at tick {ready.resumes_at}, which is yet to come")

        # A snapshot of tick 0 is of no use, and a guest that `admit` will refuse must not get one.
        needs_snapshot = ready.wants_snapshot and timeline.confirmed_tick > 0
        if needs_snapshot and self._guests.seating.why_refuse(guest) is None:
            guest.phase = "restoring"
            guest.snapshot_job = self._snapshots.send_for_joining(guest)
        else:
            self._guests.admit(guest, self._log.position_at(ready.resumes_at))

    def _take_input(self, guest: GuestRecord, message: Input) -> None:
        """Check a player's input, and add it to the match log."""
        if message.seat not in guest.seats:
            raise ProtocolError(f"an input is for seat {message.seat}, which is not the sender's")
        if not self._guests.seating.has_started:
            raise ProtocolError("an input came before the start")
        input_tick = self._match.input_counts[message.seat]
        if input_tick > self._match.timeline.tick + _MAX_EARLY_TICKS:
            raise ProtocolError(f"an input is more than {_MAX_EARLY_TICKS} ticks early")
        self._log.add_input(message, sender=guest)

    def _take_chat(self, guest: GuestRecord, chat: Chat) -> None:
        """Check a player's chat, and pass it on to the other guests and to the host's game."""
        if chat.seat != guest.player:
            raise ProtocolError(f"a message is from seat {chat.seat}, which is not the sender's")
        if not self._chat.has_room(guest):
            limit = limits.MAX_UNACKNOWLEDGED_CHATS
            raise ProtocolError(f"more than {limit} messages are not yet acknowledged")
        self._chat.pass_on(chat, guest, self._guests.by_address.values())
        self._log.host_notices.append(Notice("message", chat.seat, data=chat.data))
