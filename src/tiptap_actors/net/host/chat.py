"""A guest sends each chat message to the host, which passes it on to all the other guests.

Chat shares each channel with the inputs, so it must not be sent faster than the players take it in.
A message therefore counts as acknowledged only when every player has it, and a sender may have only
`MAX_UNACKNOWLEDGED_CHATS` that are not. The host tells a guest of each acknowledgement by sending
it `Delivered`. The guest's side of this is `ChatSender` in `guest.uplink`. No clock limits the rate
of chat, so a sender may send that many messages in the time that an acknowledgement takes.

To know who has a message, the host notes the offset at which the message ends in each guest's
stream, and watches for that guest's channel to acknowledge so many bytes.

Nobody waits for a guest that is not playing. Such a guest is dismissed if it falls too far behind.
"""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from tiptap_actors.net.host.guest_record import GuestRecord
from tiptap_actors.net.host.match_log import MatchLog
from tiptap_actors.net.limits import MAX_UNACKNOWLEDGED_CHATS
from tiptap_actors.net.messages import Chat, Delivered

_MAX_BACKLOG_CHATS = 4096  # for one guest that is not playing


class _PendingChat(NamedTuple):
    """A message that has been passed on, and is not yet acknowledged."""

    sender: GuestRecord | None
    end_offsets: dict[GuestRecord, int]  # where the message ends in each player's stream

    def is_delivered(self) -> bool:
        """Return whether the message has reached each of its players who is still playing."""
        for guest, end_offset in self.end_offsets.items():
            if guest.phase == "playing" and guest.channel.acknowledged_bytes < end_offset:
                return False
        return True


class ChatRelay:
    """The host's side of chat. Wherever there is a `sender`, None means the host itself."""

    def __init__(self, log: MatchLog) -> None:
        self._log = log
        self._pending: deque[_PendingChat] = deque()  # the oldest first

    def has_room(self, sender: GuestRecord | None) -> bool:
        """Return whether a sender may have another message that is not acknowledged."""
        unacknowledged = [chat for chat in self._pending if chat.sender is sender]
        return len(unacknowledged) < MAX_UNACKNOWLEDGED_CHATS

    def pass_on(
        self, chat: Chat, sender: GuestRecord | None, guests: Iterable[GuestRecord]
    ) -> None:
        """Send a message to each of the guests, except its sender and those that are leaving."""
        end_offsets = {}
        for guest in guests:
            if guest is sender or guest.phase == "leaving":
                continue
            self._log.send(guest, chat)
            guest.chat_end_offsets.append(guest.channel.written_bytes)
            if guest.phase == "playing":
                end_offsets[guest] = guest.channel.written_bytes
        self._pending.append(_PendingChat(sender, end_offsets))

    def acknowledge_delivered(self) -> None:
        """Acknowledge, in order, the messages that every player now has. Call it once a frame."""
        while self._pending and self._pending[0].is_delivered():
            sender = self._pending.popleft().sender
            if sender and sender.phase != "leaving":
                self._log.send(sender, Delivered())

    def is_too_far_behind(self, guest: GuestRecord) -> bool:
        """Return whether a guest has left more chat unread than the host will hold for it.

        This first forgets the messages that the guest's channel has acknowledged.
        """
        end_offsets = guest.chat_end_offsets
        while end_offsets and end_offsets[0] <= guest.channel.acknowledged_bytes:
            end_offsets.popleft()
        return len(end_offsets) > _MAX_BACKLOG_CHATS
