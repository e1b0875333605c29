"""The host sends a snapshot to a guest that trusts it and comes late, or whose game differs.

The other players must not wait for that. So each such job is a generator that yields after a piece
of its work, and a frame does one piece of one job: it takes a snapshot, or compresses a part of it.
"""

from collections.abc import Collection, Iterator

from tiptap_actors.net.compression import compressed
from tiptap_actors.net.log import Log
from tiptap_actors.net.match import Match
from tiptap_actors.net.member import LogPosition, Member
from tiptap_actors.net.messages import JoinSnapshot, Snapshot

_REUSED_TICKS = 60  # guests that come together share a snapshot


class SnapshotSender:
    def __init__(self, match: Match, log: Log) -> None:
        self._match, self._log = match, log
        self._latest: tuple[LogPosition, JoinSnapshot] | None = None

    def work(self, members: Collection[Member]) -> None:
        """Call once a frame."""
        for member in members:
            if member.phase == "leaving" and member.check.save_expiring():
                return
        for member in members:
            if member.snapshot_job:
                try:
                    next(member.snapshot_job)
                except StopIteration:
                    member.snapshot_job = None
                return

    def to_join(self, member: Member) -> Iterator[None]:
        match, timeline = self._match, self._match.timeline
        if not self._latest or timeline.confirmed_tick > self._latest[0].tick + _REUSED_TICKS:
            position = self._log.confirmed_position()
            tick = position.tick
            fields = tick, timeline.checksum(tick), match.digest(tick), match.inputs_before(tick)
            data = yield from compressed(match.snapshot(tick))
            self._latest = position, JoinSnapshot(*fields, data)
        member.offered, message = self._latest
        self._log.send(member, message)

    def to_compare(self, member: Member, tick: int) -> Iterator[None]:
        data = yield from compressed(member.check.take_snapshot(tick))
        self._log.send(member, Snapshot(data))
