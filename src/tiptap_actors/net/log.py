"""The host's log holds every input and announcement, in the order that the host accepted them.

Each admitted guest is sent the log, less the inputs that it gave itself. It gets all of it, unless
it begins from a snapshot or reconnects. So all guests learn the same things in the same order.
"""

from bisect import bisect_left
from operator import attrgetter

from tiptap_actors.net import messages
from tiptap_actors.net.channel import IN_FLIGHT_BYTES
from tiptap_actors.net.match import Match
from tiptap_actors.net.member import LogPosition, Member
from tiptap_actors.net.messages import Announcement, Input, Message
from tiptap_actors.net.reports import Notice

_BOOKMARK_TICKS = 128


class Log:
    def __init__(self, match: Match, notices: list[Notice]) -> None:
        self.notices = notices  # the host's own
        self.announcements = 0
        self._match = match
        self._bytes = bytearray()
        self._bookmarks = [LogPosition()]

    def add_input(self, given: Input, giver: Member | None = None) -> None:
        self._match.add(given)
        record = messages.encode(given)
        if giver:  # the log up to here, and then it skips its own
            giver.channel.outbox += self._bytes[giver.logged_bytes :]
            giver.logged_bytes = len(self._bytes) + len(record)
        self._bytes += record

    def fill(self, seat: int, ticks: int) -> None:
        """Give a seat that nobody plays the input 0, until it has so many."""
        for _ in range(self._match.counts[seat], ticks):
            self.add_input(Input(seat, self._match.latest[seat]))

    def announce(self, announcement: Announcement) -> None:
        self._bytes += messages.encode(announcement)
        self.announcements += 1
        self.notices.append(announcement.notice())

    def confirmed_position(self) -> LogPosition:
        """Where a guest goes on from, if it has the state of the tick that is confirmed now."""
        tick = self._match.timeline.confirmed_tick
        inputs = self._encoded_inputs(tick, max(self._match.counts))
        return LogPosition(tick, len(self._bytes), self.announcements, inputs)

    def bookmark(self) -> None:
        """Note the confirmed position now and then, so that `position_at` is always quick."""
        if self._match.checksummed_tick >= self._bookmarks[-1].tick + _BOOKMARK_TICKS:
            self._bookmarks.append(self.confirmed_position())

    def position_at(self, tick: int) -> LogPosition:
        """Return where a guest goes on from, if it has the state of this confirmed tick."""
        index = bisect_left(self._bookmarks, tick, key=attrgetter("tick"))
        is_bookmarked = index < len(self._bookmarks)
        later = self._bookmarks[index] if is_bookmarked else self.confirmed_position()
        inputs = self._encoded_inputs(tick, later.tick) + later.earlier_inputs
        return later._replace(tick=tick, earlier_inputs=inputs)

    def send(self, member: Member, message: Message) -> None:
        """Send one guest a message, after all that is in the log so far."""
        self.feed(member, len(self._bytes))
        member.channel.outbox += messages.encode(message)

    def feed(self, member: Member, most_bytes: int | None = None) -> None:
        """Move the log on into a guest's channel: by default, only what it will soon send."""
        if member.logged_bytes < len(self._bytes) and member.admitted:
            outbox, start = member.channel.outbox, member.logged_bytes
            if most_bytes is None:
                most_bytes = max(IN_FLIGHT_BYTES - len(outbox), 0)
            unsent = self._bytes[start : start + most_bytes]
            outbox += unsent
            member.logged_bytes += len(unsent)

    def _encoded_inputs(self, start: int, stop: int) -> bytes:
        return b"".join(map(messages.encode, self._match.inputs_between(start, stop)))
