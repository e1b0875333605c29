"""The host sends a snapshot to a guest that trusts it and comes late, or whose game differs.

The other players must not wait for that. So sending a snapshot is a job (see `snapshot_transfer`),
which is kept in the guest's record. A frame does one piece of one guest's job: it takes a snapshot,
reads some of the images for it, or compresses a part of it.
"""

import logging
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from tiptap_actors.errors import SnapshotError
from tiptap_actors.net.host.guest_record import GuestRecord, LogPosition
from tiptap_actors.net.host.match_log import MatchLog
from tiptap_actors.net.match import Match
from tiptap_actors.net.messages import JoinSnapshot, Snapshot
from tiptap_actors.net.snapshot_transfer import Job, compress, run_in_slices, wrap_uncompressed
from tiptap_actors.rollback.state import gradual

_REUSE_TICKS = 60  # guests that come within this many ticks of each other share a snapshot
_SLICE_SECONDS = 0.01  # how much of a frame may go on reading images
# Pixels are compressed already, so a snapshot with more than this share of them is sent as it is.
_MAX_PIXEL_SHARE_TO_COMPRESS = 0.75

_logger = logging.getLogger("tiptap_actors.net")


class _JoinPoint(NamedTuple):
    """A snapshot for guests that come late, and the position in the match log that goes with it."""

    message: JoinSnapshot
    position: LogPosition


class SnapshotSender:
    """Makes the jobs that send snapshots, and advances them."""

    def __init__(self, match: Match, log: MatchLog, clock: Callable[[], float]) -> None:
        self._match = match
        self._log = log
        self._clock = clock
        self._latest_join_point: _JoinPoint | None = None

    def advance(self, guests: Collection[GuestRecord]) -> None:
        """Do at most one piece of work on snapshots. Call it once a frame.

        Saving a state that a desynced guest may ask for comes first, since that cannot wait.
        """
        for guest in guests:
            if guest.phase == "leaving" and guest.desync_check.save_expiring_state():
                return

        for guest in guests:
            if guest.snapshot_job:
                try:
                    next(guest.snapshot_job)
                except StopIteration:
                    guest.snapshot_job = None
                return

    def send_for_joining(self, guest: GuestRecord) -> Job[None]:
        """Send a guest a recent confirmed state to go on from. This is a job."""
        join_point = self._latest_join_point
        confirmed_tick = self._match.timeline.confirmed_tick
        if join_point is None or confirmed_tick > join_point.position.tick + _REUSE_TICKS:
            join_point = yield from self._make_join_point()
            self._latest_join_point = join_point
        guest.snapshot_position = join_point.position
        self._log.send(guest, join_point.message)

    def send_for_comparing(self, guest: GuestRecord, tick: int) -> Job[None]:
        """Send a guest the state of the first tick at which its game differs. This is a job."""
        data = yield from self._take_and_compress(partial(guest.desync_check.take_snapshot, tick))
        self._log.send(guest, Snapshot(data))

    def _make_join_point(self) -> Job[_JoinPoint]:
        """Make a join point for the tick that is confirmed when the job begins."""
        # Read everything before the first pause, because the match and its timeline then move on.
        match = self._match
        position = self._log.confirmed_position()
        tick = position.tick
        checksum = match.timeline.checksum(tick)
        digest = match.digest(tick)
        previous_inputs = match.inputs_before(tick)

        data = yield from self._take_and_compress(partial(match.snapshot, tick))
        return _JoinPoint(JoinSnapshot(tick, checksum, digest, previous_inputs, data), position)

    def _take_and_compress(self, take_snapshot: Callable[[], bytes]) -> Job[bytes]:
        """Take a snapshot and return it as it is sent, which is as no bytes if there is none."""
        job = gradual.take_snapshot(take_snapshot)
        try:
            snapshot = yield from run_in_slices(job, _SLICE_SECONDS, self._clock)
        except SnapshotError as error:  # the match must go on for the others
            _logger.warning("a guest is sent no snapshot: %s", error)
            return b""

        if snapshot.picture_bytes > _MAX_PIXEL_SHARE_TO_COMPRESS * len(snapshot.data):
            return wrap_uncompressed(snapshot.data)
        return (yield from compress(snapshot.data))
