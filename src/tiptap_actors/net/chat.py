"""A guest sends each chat message to the host, which passes it on to all the other guests.

Chat shares each channel with the inputs, so it must not be sent faster than the players take it
in. A message therefore counts as acknowledged only when every player has it, and a sender may have
only so many that are not. Nobody waits for a guest that is not playing.
"""

from collections import deque
from collections.abc import Iterable

from tiptap_actors.net.limits import MAX_UNACKNOWLEDGED_CHATS
from tiptap_actors.net.log import Log
from tiptap_actors.net.member import Member
from tiptap_actors.net.messages import Chat, Delivered
from tiptap_actors.net.uplink import Uplink

_MAX_BACKLOG_CHATS = 4096  # for one guest that is not playing


class ChatSender:
    """A guest's side. Its messages wait here until it has a seat to speak from."""

    def __init__(self, uplink: Uplink) -> None:
        self.unacknowledged = 0
        self._uplink = uplink
        self._waiting: list[bytes] = []

    def send(self, data: bytes, seat: int | None) -> bool:
        if self.unacknowledged >= MAX_UNACKNOWLEDGED_CHATS:
            return False
        self.unacknowledged += 1
        self._waiting.append(data)
        self.flush(seat)
        return True

    def forget_sent(self) -> None:
        """Stop waiting for the messages that went into a connection which is now lost."""
        self.unacknowledged = len(self._waiting)

    def flush(self, seat: int | None) -> None:
        while self._waiting and seat is not None:
            self._uplink.send(Chat(seat, self._waiting.pop(0)))


class ChatRelay:
    """The host's side. A sender of None is the host."""

    def __init__(self, log: Log) -> None:
        self._log = log
        # Each message's sender, and where the message ends in each player's stream.
        self._unacknowledged: deque[tuple[Member | None, dict[Member, int]]] = deque()

    def has_room(self, sender: Member | None) -> bool:
        return sum(each is sender for each, _ in self._unacknowledged) < MAX_UNACKNOWLEDGED_CHATS

    def pass_on(self, chat: Chat, sender: Member | None, members: Iterable[Member]) -> None:
        ends = {}
        for member in members:
            if member is not sender and member.phase != "leaving":
                self._log.send(member, chat)
                member.chat_ends.append(member.channel.written_bytes)
                if member.phase == "playing":
                    ends[member] = member.channel.written_bytes
        self._unacknowledged.append((sender, ends))

    def acknowledge(self) -> None:
        """Call once a frame."""
        while self._unacknowledged:
            sender, ends = self._unacknowledged[0]
            for member, end in ends.items():
                if member.phase == "playing" and member.channel.acknowledged_bytes < end:
                    return
            self._unacknowledged.popleft()
            if sender and sender.phase != "leaving":
                self._log.send(sender, Delivered())


def is_too_far_behind(member: Member) -> bool:
    """Whether a guest has left more chat unread than the host will hold for it."""
    while member.chat_ends and member.chat_ends[0] <= member.channel.acknowledged_bytes:
        member.chat_ends.popleft()
    return len(member.chat_ends) > _MAX_BACKLOG_CHATS
