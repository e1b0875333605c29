"""The host sends a snapshot to a guest that trusts it and comes late, or whose game differs.

The other players must not wait for that. So each such job is a generator that yields after a piece
of its work, and a frame does one piece of one job: it takes a snapshot, reads some of the images
for it, or compresses a part of it.
"""

import logging
from collections.abc import Callable, Collection, Generator, Iterator
from functools import partial

from tiptap_actors.errors import SnapshotError
from tiptap_actors.net.compression import compressed, uncompressed
from tiptap_actors.net.log import Log
from tiptap_actors.net.match import Match
from tiptap_actors.net.member import LogPosition, Member
from tiptap_actors.net.messages import JoinSnapshot, Snapshot
from tiptap_actors.net.slices import in_slices
from tiptap_actors.rollback.state import gradual

_REUSED_TICKS = 60  # guests that come together share a snapshot
_SLICE_SECONDS = 0.01  # of a frame, for reading images
_MOSTLY = 0.75
_logger = logging.getLogger(__package__)


class SnapshotSender:
    def __init__(self, match: Match, log: Log, clock: Callable[[], float]) -> None:
        self._match, self._log = match, log
        self._clock = clock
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
            data = yield from self._packed(partial(match.snapshot, tick))
            self._latest = position, JoinSnapshot(*fields, data)
        member.offered, message = self._latest
        self._log.send(member, message)

    def to_compare(self, member: Member, tick: int) -> Iterator[None]:
        data = yield from self._packed(partial(member.check.take_snapshot, tick))
        self._log.send(member, Snapshot(data))

    def _packed(self, take: Callable[[], bytes]) -> Generator[None, None, bytes]:
        """Take a snapshot and return it as it is sent, which is as no bytes if there is none."""
        try:
            taken = yield from in_slices(gradual.take_snapshot(take), _SLICE_SECONDS, self._clock)
        except SnapshotError as error:  # the match must go on for the others
            _logger.warning("a guest is sent no snapshot: %s", error)
            return b""
        if taken.picture_bytes > _MOSTLY * len(taken.data):  # compressing would only take time
            return uncompressed(taken.data)
        return (yield from compressed(taken.data))
