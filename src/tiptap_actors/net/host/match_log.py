"""The match log holds every input and announcement, in the order in which the host accepted them.

The log is one array of encoded messages, which only grows. Each admitted guest has an offset in it,
and every frame copies some more from that offset into the guest's channel. So all guests learn the
same things in the same order, and a guest that comes late simply begins further behind.

A guest is sent the whole log, with two exceptions. It is not sent the inputs that it gave itself.
And if it begins from a snapshot or reconnects, it starts at a `LogPosition` for its tick.

A message for one guest alone, such as `End`, is not in the log, but it goes through `MatchLog.send`
so that it keeps its place after everything that is.
"""

from bisect import bisect_left
from operator import attrgetter

from tiptap_actors.net import messages
from tiptap_actors.net.host.guest_record import GuestRecord, LogPosition
from tiptap_actors.net.match import Match
from tiptap_actors.net.messages import Announcement, Input, Message
from tiptap_actors.net.reports import Notice
from tiptap_actors.net.transport.channel import MAX_IN_FLIGHT_BYTES

# A bookmark is a `LogPosition` that the log remembers. It makes one after every so many ticks.
_BOOKMARK_TICKS = 128


class MatchLog:
    """The host's match log. What is added to it also reaches the host's own game.

    `host_notices` is the list of notices for the host's next report, to which the log adds each
    announcement. `announcement_count` is how many announcements the log has.
    """

    def __init__(self, match: Match, host_notices: list[Notice]) -> None:
        self.host_notices = host_notices
        self.announcement_count = 0
        self._match = match
        self._encoded = bytearray()
        self._bookmarks = [LogPosition()]  # in the order of their ticks

    def add_input(self, message: Input, sender: GuestRecord | None = None) -> None:
        """Add a seat's next input to the log and to the host's game.

        `sender` is the guest that gave the input, if one did, and is not sent it back.
        """
        self._match.add_input(message)
        encoded = messages.encode(message)
        if sender:
            # Feed the sender the log up to here, so that its offset can jump over its own input.
            sender.channel.outbox += self._encoded[sender.log_offset :]
            sender.log_offset = len(self._encoded) + len(encoded)
        self._encoded += encoded

    def fill_with_zeros(self, seat: int, stop_tick: int) -> None:
        """Give an unplayed seat the input 0 for each tick that it lacks below `stop_tick`."""
        for _ in range(self._match.input_counts[seat], stop_tick):
            change_to_zero = self._match.latest_inputs[seat]  # a value XOR itself is 0
            self.add_input(Input(seat, change_to_zero))

    def announce(self, announcement: Announcement) -> None:
        """Add a notice for every peer's game, the host's own included."""
        self._encoded += messages.encode(announcement)
        self.announcement_count += 1
        self.host_notices.append(announcement.notice())

    def confirmed_position(self) -> LogPosition:
        """Return the position for a guest that has the state of the tick that is confirmed now."""
        tick = self._match.timeline.confirmed_tick
        unconfirmed_inputs = self._encode_inputs(tick, max(self._match.input_counts))
        return LogPosition(tick, len(self._encoded), self.announcement_count, unconfirmed_inputs)

    def add_bookmark_if_due(self) -> None:
        """Remember the confirmed position now and then, so that `position_at` is always quick."""
        if self._match.checksummed_tick >= self._bookmarks[-1].tick + _BOOKMARK_TICKS:
            self._bookmarks.append(self.confirmed_position())

    def position_at(self, tick: int) -> LogPosition:
        """Return the position for a guest that has the state of any confirmed tick.

        It is the next position that is known, with the inputs up to that one encoded afresh.
        """
        index = bisect_left(self._bookmarks, tick, key=attrgetter("tick"))
        is_bookmarked = index < len(self._bookmarks)
        later = self._bookmarks[index] if is_bookmarked else self.confirmed_position()
        inputs = self._encode_inputs(tick, later.tick) + later.earlier_inputs
        return later._replace(tick=tick, earlier_inputs=inputs)

    def send(self, guest: GuestRecord, message: Message) -> None:
        """Send one guest a message. An admitted guest gets it after all that is in the log now."""
        self.feed(guest, max_bytes=len(self._encoded))
        guest.channel.outbox += messages.encode(message)

    def feed(self, guest: GuestRecord, max_bytes: int | None = None) -> None:
        """Copy more of the log into a guest's channel, if the guest is admitted.

        By default this copies only as much as the channel can soon send, so that a guest which is
        far behind does not hold a second copy of the log.
        """
        if guest.log_offset >= len(self._encoded) or not guest.is_admitted:
            return
        if max_bytes is None:
            max_bytes = max(MAX_IN_FLIGHT_BYTES - len(guest.channel.outbox), 0)
        unsent = self._encoded[guest.log_offset : guest.log_offset + max_bytes]
        guest.channel.outbox += unsent
        guest.log_offset += len(unsent)

    def _encode_inputs(self, start: int, stop: int) -> bytes:
        """Return the encoded inputs that the host has for the ticks in `range(start, stop)`."""
        return b"".join(map(messages.encode, self._match.inputs_between(start, stop)))
