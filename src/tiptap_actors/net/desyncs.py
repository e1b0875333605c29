"""This module finds the first tick at which a guest's game differs from the host's, and how.

1. A tick's *digest* is the sum of the checksums up to that tick. Each packet from a guest has the
   guest's latest digest, so any one packet that arrives covers every tick before it. The host
   compares the digest with its own (`DesyncCheck.passes`).
2. When a digest is wrong, the host ends that guest's match. Its `End` message has the host's digest
   of each tick since the last that was right. Those are sent when a match ends for another reason
   too, unless the guest is kicked, so that a desync in the last few ticks is not missed.
3. The guest finds the first digest that differs (`first_differing_tick`), and sends `Compare` to
   ask for the host's snapshot of that tick.
4. The guest compares the two snapshots (`Comparison`), and sends the host `Differences`. The guest
   does this work because it has nothing else to do by then, while the host has a match to run.

A guest that is refused for its first state takes steps 3 and 4 for tick 0.

Neither side need trust the other. The guest gives the host's snapshot only to `diff`, and never
restores it. The guest's differences have a bounded size, hold only plain values, and are only
shown.
"""

import contextlib
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from tiptap_actors.errors import SnapshotError, escape_controls, short_repr
from tiptap_actors.net import limits
from tiptap_actors.net.match import DIGEST_BYTES, Match
from tiptap_actors.net.messages import (
    Description,
    Differences,
    End,
    SentDifference,
    SentValue,
    Snapshot,
)
from tiptap_actors.net.reports import DepartureReason, Notice, RefusalReason
from tiptap_actors.net.snapshot_transfer import decompress
from tiptap_actors.net.transport.channel import GameProgress
from tiptap_actors.rollback import Difference, diff
from tiptap_actors.rollback.parts.differences import DescribedValue, first_unequal_byte

_MAX_DIGESTS = limits.MAX_SNAPSHOT_BYTES // DIGEST_BYTES  # as many as fit in one message
_MAX_VALUE_LENGTH = limits.MAX_REPORT_BYTES // 16  # longer bytes or text are only described
_MAX_DESCRIPTION_CHARACTERS = 400
_REPORT_OVERHEAD_BYTES = 64  # room for what a `Differences` message has besides its entries


class DesyncCheck:
    """The host's side of the search, for one guest.

    `agreed_tick` is the latest tick at which the two games are known to agree. `stage` is
    "checking" until the guest asks for a snapshot, "comparing" until it sends its differences, and
    then "reported". `notice` is the notice of a desync or of a different first state. It waits here
    until the guest has sent its differences or has gone.
    """

    def __init__(self, match: Match) -> None:
        self.agreed_tick = 0
        self.stage: Literal["checking", "comparing", "reported"] = "checking"
        self.notice: Notice | None = None
        self._match = match
        self._progress_to_check = GameProgress()
        self._suspect_ticks = range(0)  # the first tick that differs is one of these
        # The guest may be slow to ask for a snapshot. So before the timeline drops the state of a
        # suspect tick, the tick moves from the first of these to the second.
        self._ticks_to_save = range(0)
        self._saved_snapshots: dict[int, bytes] = {}

    def passes(self, progress: GameProgress, player: int | None) -> bool:
        """Check the digest in a guest's progress. Returns False if it proves a desync.

        A digest for a tick that the host has not confirmed must wait. Later digests do not replace
        it, or a guest that is always ahead of the host would never be checked.
        """
        if self._progress_to_check.confirmed_tick <= self.agreed_tick:
            self._progress_to_check = progress

        match = self._match
        tick = self._progress_to_check.confirmed_tick
        if not self.agreed_tick < tick <= match.checksummed_tick:
            return True
        if self._progress_to_check.digest == match.digest(tick):
            self.agreed_tick = tick
            return True

        self.notice = Notice("desync", player, tick)
        oldest_kept_tick = match.checksummed_tick + 1 - match.kept_ticks
        self._ticks_to_save = range(max(self.agreed_tick + 1, oldest_kept_tick), tick + 1)
        return False

    def note_first_state_differs(self) -> None:
        """Prepare for a guest that is refused for its first state to ask for tick 0."""
        self.notice = Notice("refused", reason="state")
        self._suspect_ticks = range(1)

    def make_end_message(self, reason: RefusalReason | DepartureReason, detail: str) -> End:
        """Return the `End` for an admitted guest, with the digests that it has yet to agree to.

        From then on, the guest may ask for a snapshot of one of those ticks.
        """
        end_tick = self._match.timeline.confirmed_tick
        first_suspect = self.agreed_tick + 1
        last_suspect = end_tick
        if self.notice and self.notice.tick:  # the games are known to differ by that tick
            last_suspect = self.notice.tick

        self._suspect_ticks = range(first_suspect, last_suspect + 1)[:_MAX_DIGESTS]
        digests = self._match.packed_digests(first_suspect, self._suspect_ticks.stop)
        return End(reason, end_tick, first_suspect, digests, detail)

    def save_expiring_state(self) -> bool:
        """Take a snapshot of a suspect tick whose state the timeline is about to drop.

        Returns whether there was such a tick.
        """
        if not self._ticks_to_save:
            return False
        tick = self._ticks_to_save[0]
        if not self._match.is_expiring(tick):
            return False
        self._saved_snapshots[tick] = self._match.snapshot(tick)
        self._ticks_to_save = self._ticks_to_save[1:]
        return True

    def begin_comparison(self, tick: int, player: int | None) -> bool:
        """Take a guest's request for a snapshot, and return whether the host should send it.

        A guest may ask only once, and only for a suspect tick.
        """
        if self.stage != "checking" or tick not in self._suspect_ticks:
            return False
        self.stage = "comparing"
        self._ticks_to_save = range(tick, tick + 1) if tick in self._ticks_to_save else range(0)
        if tick > 0:  # for tick 0, the notice is already that of the refusal
            self.notice = Notice("desync", player, tick)
        return True

    def take_snapshot(self, tick: int) -> bytes:
        """Return the snapshot that the guest asked for, or no bytes, and drop all the others."""
        snapshot = self._saved_snapshots.get(tick) or self._match.snapshot(tick)
        self._saved_snapshots = {}
        self._ticks_to_save = range(0)
        return snapshot

    def end_comparison(self, message: Differences) -> Notice:
        """Return the notice that has been waiting, with the differences that the guest has sent."""
        notice = self.notice
        assert notice is not None
        self.notice = None
        self.stage = "reported"

        differences = [
            Difference(part, field, index, _decode_value(host_value), _decode_value(guest_value))
            for part, field, index, host_value, guest_value in message.first
        ]
        detail = ""
        if message.total > len(differences):
            detail = f"these are the first {len(differences)} of {message.total} differences"
        return replace(notice, differences=differences, detail=detail)


def first_differing_tick(match: Match, end: End) -> int | None:
    """Return the first tick at which a guest's digest differs from the host's in `end`.

    Returns None if they agree at every tick that the guest has reached so far.
    """
    own_digests = match.packed_digests(end.first_unchecked, match.checksummed_tick + 1)
    equal_bytes = first_unequal_byte(own_digests, end.digests)
    if equal_bytes == min(len(own_digests), len(end.digests)):
        return None
    return end.first_unchecked + equal_bytes // DIGEST_BYTES


class Comparison:
    """The guest's side of the search, once it knows the first tick that differs.

    `notice` is the last that the guest will give its game. `compare` adds the differences to it,
    unless a snapshot is missing or damaged.
    """

    def __init__(self, own_snapshot: bytes, notice: Notice) -> None:
        self.notice = notice
        self._own_snapshot = own_snapshot

    def compare(self, host_snapshot: Snapshot) -> Differences:
        """Compare the host's snapshot with the guest's, and return the message for the host."""
        with contextlib.suppress(SnapshotError):
            differences = diff(self._own_snapshot, decompress(host_snapshot.data))
            self.notice = replace(self.notice, differences=differences)
        return _make_differences_message(self.notice.differences)


def _make_differences_message(differences: list[Difference]) -> Differences:
    """Return a message with as many of the guest's differences as fit."""
    entries: list[SentDifference] = []
    bytes_left = limits.MAX_REPORT_BYTES - _REPORT_OVERHEAD_BYTES
    for difference in differences[: limits.MAX_REPORTED_DIFFERENCES]:
        # Each peer shows its own value on the left, so the sides are swapped for the host.
        entry = (
            escape_controls(difference.part),
            escape_controls(difference.field),
            difference.index,
            _encode_value(difference.right),
            _encode_value(difference.left),
        )
        bytes_left -= len(msgspec.msgpack.encode(entry))
        if bytes_left < 0:
            break
        entries.append(entry)
    return Differences(entries, len(differences))


def _encode_value(value: Any) -> SentValue:
    """Return one side of a difference as it is sent: as itself if plain, or else described."""
    kind = type(value)
    if kind is bytes and len(value) <= _MAX_VALUE_LENGTH:
        return (value,)

    is_plain = (
        kind in (type(None), bool, float)
        or (kind is int and -(2**63) <= value < 2**64)
        or (kind is str and len(value) <= _MAX_VALUE_LENGTH and value.isprintable())
    )
    if not is_plain:
        return Description(escape_controls(short_repr(value)))
    plain_value: SentValue = value
    return plain_value


def _decode_value(value: SentValue) -> object:
    """Return one side of a difference as the host's notice has it. This undoes `_encode_value`."""
    if isinstance(value, Description):
        return DescribedValue(escape_controls(value.text[:_MAX_DESCRIPTION_CHARACTERS]))
    if isinstance(value, tuple):
        (data,) = value
        return data
    return value
