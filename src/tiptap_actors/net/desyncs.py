"""This module finds the first tick at which a guest's game differs from the host's.

1. A tick's digest is the sum of the checksums up to it. Each packet from a guest has its latest,
   so any one that arrives covers every tick before it.
2. When a digest is wrong, the host ends that guest's match, and sends its own digests since the
   last that was right. It sends them at any other ending too, for the last few ticks.
3. The guest finds the first that differs, and asks for the host's snapshot of that tick.
4. The guest compares the two snapshots, and reports the differences (see `differences`). It has
   nothing else to do by then, while the host has a match to run.

A guest that is refused for its first state takes steps 3 and 4 for tick 0.
"""

from typing import Literal

from msgspec.structs import replace

from tiptap_actors.net import differences
from tiptap_actors.net.channel import Progress
from tiptap_actors.net.limits import MAX_SNAPSHOT_BYTES
from tiptap_actors.net.match import DIGEST_BYTES, Match
from tiptap_actors.net.messages import Differences, End
from tiptap_actors.net.reports import Departure, Notice, Refusal
from tiptap_actors.rollback.parts.differences import first_unequal

_MAX_DIGESTS = MAX_SNAPSHOT_BYTES // DIGEST_BYTES  # as many as fit in one message


class DesyncCheck:
    """The host's check of one guest."""

    def __init__(self, match: Match) -> None:
        self.agreed_tick = 0
        self.notice: Notice | None = None  # held back until the guest reports its differences
        self.stage: Literal["checking", "comparing", "reported"] = "checking"
        self._match = match
        self._claim = Progress()
        self._candidates = range(0)  # for the first tick that differs
        self._unsaved = range(0)  # those whose states must not be lost while the guest is silent
        self._saved: dict[int, bytes] = {}

    def passes(self, progress: Progress, player: int | None) -> bool:
        """Check a digest. One from ahead of the host waits, and is not displaced by later ones."""
        if self._claim.confirmed_tick <= self.agreed_tick:
            self._claim = progress
        match, tick = self._match, self._claim.confirmed_tick
        if not self.agreed_tick < tick <= match.checksummed_tick:
            return True
        if self._claim.digest == match.digest(tick):
            self.agreed_tick = tick
            return True
        self.notice = Notice("desync", player, tick)
        oldest_kept = match.checksummed_tick + 1 - match.kept_ticks
        self._unsaved = range(max(self.agreed_tick + 1, oldest_kept), tick + 1)
        return False

    def first_state_differs(self) -> None:
        self.notice, self._candidates = Notice("refused", reason="state"), range(1)

    def ending(self, reason: Refusal | Departure, detail: str) -> End:
        first, last = self.agreed_tick + 1, self._match.timeline.confirmed_tick
        wrong_tick = self.notice and self.notice.tick
        self._candidates = range(first, (wrong_tick or last) + 1)[:_MAX_DIGESTS]
        return End(reason, last, first, self._match.digests(first, self._candidates.stop), detail)

    def save_expiring(self) -> bool:
        """Save a candidate's state if the timeline is about to drop it. Returns whether it did."""
        if not self._unsaved or not self._match.is_expiring(self._unsaved[0]):
            return False
        self._saved[self._unsaved[0]] = self._match.snapshot(self._unsaved[0])
        self._unsaved = self._unsaved[1:]
        return True

    def begin_comparison(self, tick: int, player: int | None) -> bool:
        """Returns whether the guest may ask for that tick's snapshot. It may do so once."""
        if self.stage != "checking" or tick not in self._candidates:
            return False
        self.stage = "comparing"
        self._unsaved = range(tick, tick + 1) if tick in self._unsaved else range(0)
        if tick:  # tick 0 has its refusal already
            self.notice = Notice("desync", player, tick)
        return True

    def take_snapshot(self, tick: int) -> bytes:
        snapshot = self._saved.get(tick) or self._match.snapshot(tick)
        self._saved, self._unsaved = {}, range(0)
        return snapshot

    def end_comparison(self, report: Differences) -> Notice:
        assert self.notice is not None
        notice, self.notice, self.stage = self.notice, None, "reported"
        found = differences.of_report(report)
        is_cut = report.total > len(found)
        detail = f"these are the first {len(found)} of {report.total} differences" * is_cut
        return replace(notice, differences=found, detail=detail)


def first_difference(match: Match, end: End) -> int | None:
    """A guest's first tick whose state differs from the host's, among those that it has reached."""
    ours = match.digests(end.first_unchecked, match.checksummed_tick + 1)
    at = first_unequal(ours, end.digests)
    if at == min(len(ours), len(end.digests)):
        return None
    return end.first_unchecked + at // DIGEST_BYTES
