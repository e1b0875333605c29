"""The replays of earlier releases must still verify, although their checksums followed other rules.

There have been three ways to compute a state's checksum. They differ only in ordinary objects:

- Release 0.1 had no objects part. It left out the attributes that a subclass of a roster or a
  counter adds.
- Release 0.2 counted objects, by the rules in `objects.older_formats.checksums`.
- Every later release counts as `PartList.checksum` does.

A replay does not name its release, but its first state narrows that down. A state snapshot of
format version 3 or later can only come from a release with today's rules, so such a replay must
match today's checksum. Any release may have written a snapshot with no objects, and release 0.2
wrote format version 2. The states of those replays may match in any of the three ways.
"""

from tiptap_actors.rollback.parts import records
from tiptap_actors.rollback.state.part_list import PartList

_FIRST_STATE_VERSION_WITH_CURRENT_RULES = 3


def may_have_older_checksums(first_state: bytes) -> bool:
    """Return whether a replay that begins with this snapshot may be from release 0.1 or 0.2."""
    version = records.version_of(records.read(first_state))
    return version < _FIRST_STATE_VERSION_WITH_CURRENT_RULES


def matches_older_checksum(parts: PartList, recorded: int) -> bool:
    """Return whether the live game has the recorded checksum by the rules of 0.2 or of 0.1."""
    return recorded in (_v0_2_checksum(parts), _v0_1_checksum(parts))


def _v0_2_checksum(parts: PartList) -> int:
    """Return the live game's checksum with its objects counted as release 0.2 counted them."""
    checksum = parts.seed
    for part in parts.parts:
        checksum = part.v0_2_digest(checksum)
    return checksum


def _v0_1_checksum(parts: PartList) -> int:
    """Return the live game's checksum without the objects part."""
    checksum = parts.seed
    for part in parts.plain.values():
        checksum = part.v0_2_digest(checksum)
    return checksum
