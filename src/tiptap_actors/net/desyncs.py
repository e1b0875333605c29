"""This module finds the first tick at which a guest's game differs from the host's, and how.

1. A tick's digest is the sum of the checksums up to it. Each packet from a guest has its latest,
   so any one that arrives covers every tick before it.
2. When a digest is wrong, the host ends that guest's match, and sends its own digests since the
   last that was right. It sends them at any other ending too, for the last few ticks.
3. The guest finds the first that differs, and sends its snapshot of that tick.
4. The host answers with its own, which it saved at step 2 while the match went on.

A snapshot from the network is only ever given to `diff`.
"""

import contextlib

from tiptap_actors.errors import SnapshotError
from tiptap_actors.net.channel import Progress
from tiptap_actors.net.limits import MAX_SNAPSHOT_BYTES
from tiptap_actors.net.match import Match
from tiptap_actors.net.messages import End, Snapshot
from tiptap_actors.net.reports import Notice, Reason
from tiptap_actors.rollback import diff
from tiptap_actors.rollback.results import first_unequal

_DIGEST_BYTES = 4
_MAX_DIGESTS = MAX_SNAPSHOT_BYTES // _DIGEST_BYTES  # as many as fit in one message


class DesyncCheck:
    """The host's check of one guest."""

    def __init__(self, match: Match) -> None:
        self.unexplained_tick = 0  # if not 0, the games differ there or earlier
        self._match = match
        self._agreed_tick = 0
        self._claim = Progress()
        self._candidates = range(0)
        self._saved: dict[int, Snapshot] = {}

    def passes(self, progress: Progress) -> bool:
        """Check a digest. One from ahead of the host waits, and is not displaced by later ones."""
        if self._claim.confirmed_tick <= self._agreed_tick:
            self._claim = progress
        tick, digests = self._claim.confirmed_tick, self._match.digests
        if not self._agreed_tick < tick < len(digests):
            return True
        if self._claim.digest == digests[tick]:
            self._agreed_tick = tick
            return True
        self.unexplained_tick = tick
        oldest = max(self._agreed_tick + 1, len(digests) - self._match.kept_ticks)
        self._saved = {at: _snapshot_at(self._match, at) for at in range(oldest, tick + 1)}
        return False

    def ending(self, reason: Reason) -> End:
        first, last = self._agreed_tick + 1, self._match.timeline.confirmed_tick
        self._candidates = range(first, (self.unexplained_tick or last) + 1)[:_MAX_DIGESTS]
        return End(
            reason, last, first, self._match.digests[first : self._candidates.stop].tobytes()
        )

    def is_candidate(self, tick: int) -> bool:
        """Whether the guest may name this as the first tick that differs."""
        return tick in self._candidates

    def snapshot(self, tick: int) -> Snapshot:
        """The host's answer, which a guest gets once."""
        answer = self._saved.get(tick) or _snapshot_at(self._match, tick)
        self.unexplained_tick, self._candidates, self._saved = 0, range(0), {}
        return answer


def find(match: Match, end: End) -> Snapshot | None:
    """A guest's first state that differs from the host's, among those that it has reached."""
    ours = match.digests[end.first_unchecked :].tobytes()
    at = first_unequal(ours, end.digests)
    if at == min(len(ours), len(end.digests)):
        return None
    return _snapshot_at(match, end.first_unchecked + at // _DIGEST_BYTES)


def notice(seat: int | None, ours: Snapshot, theirs: bytes = b"") -> Notice:
    """It lists no differences if a snapshot is missing or damaged."""
    differences = []
    with contextlib.suppress(SnapshotError):
        differences = diff(ours.snapshot, theirs)
    return Notice("desync", seat, ours.tick, differences=differences)


def _snapshot_at(match: Match, tick: int) -> Snapshot:
    try:
        snapshot = match.timeline.snapshot(tick)
    except IndexError:  # as for a guest that is catching up, which nobody waits for
        snapshot = b""
    return Snapshot(tick, snapshot if len(snapshot) <= MAX_SNAPSHOT_BYTES else b"")
