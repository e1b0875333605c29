"""A guest builds its copy of the game here: from the host's setup, and then perhaps its snapshot.

A snapshot is taken only if the game then has the checksum that the host gave for that tick. After
any failure the game may be half restored, so it is thrown away and built again.
"""

import logging
from collections.abc import Generator

from tiptap_actors.errors import SnapshotError, printable
from tiptap_actors.net.compression import decompressed
from tiptap_actors.net.match import Match, Start, started
from tiptap_actors.net.messages import JoinSnapshot, Welcome
from tiptap_actors.rollback.parts import records
from tiptap_actors.rollback.state import gradual

_logger = logging.getLogger(__package__)


def built(start: Start, welcome: Welcome) -> Match:
    return Match(started(start, welcome.setup), welcome.players, welcome.window)


def restored(
    first: Match, snapshot: JoinSnapshot, welcome: Welcome
) -> Generator[None, None, Match | None]:
    """Return the same game at the snapshot's tick, or None. Either way, `first` is of no more use.

    It yields before it makes each of the snapshot's images, and changes the game only after that.
    """
    try:
        if len(snapshot.previous_inputs) != welcome.players:
            raise SnapshotError("it is for another number of players")
        data = decompressed(snapshot.data)
        images = yield from gradual.make_images(first.started.state, data)
        gradual.restore_with_images(first.started.state, data, images)
        first_state = data if _can_begin_a_replay(data) else None
        match = Match(first.started, welcome.players, welcome.window, snapshot.tick, first_state)
        if match.timeline.checksum(snapshot.tick) != snapshot.checksum:
            raise SnapshotError("the restored game has another checksum than the host's")
    except Exception as error:  # the game's own hooks run too, and may raise anything
        # Only the game's author can mend a restore that never works, and must hear of it.
        cause = printable(f"{type(error).__name__}: {error}"[:400])
        _logger.warning("joining from tick 0, as the host's snapshot cannot be used: %s", cause)
        return None
    match.go_on_from(snapshot.digest, snapshot.previous_inputs)
    return match


def _can_begin_a_replay(snapshot: bytes) -> bool:
    """A replay notes in the origins what play went on to change, and older formats have none."""
    objects = records.read(snapshot).get(records.OBJECTS)
    return objects is None or records.ORIGINS in objects.fields
