"""A guest builds its copy of the game here: from the host's setup, and then perhaps its snapshot.

A snapshot is accepted only if the restored game has the checksum that the host gave for that tick.
After any failure the game may be half restored, so the guest throws it away, builds it again, and
runs the match's inputs from tick 0.
"""

import logging
from typing import Literal, TypeAlias

from tiptap_actors.errors import SnapshotError, escape_controls
from tiptap_actors.net.match import Match, Start, build_game
from tiptap_actors.net.messages import JoinSnapshot, Welcome
from tiptap_actors.net.snapshot_transfer import Job, decompress
from tiptap_actors.rollback.parts import records
from tiptap_actors.rollback.state import gradual

JoinStage: TypeAlias = Literal["setup", "snapshot", "catching up"]

# How much of what is left of the progress bar each stage fills.
_STAGE_SHARES: dict[JoinStage, float] = {"setup": 0.5, "snapshot": 0.9, "catching up": 0.99}
_MAX_LOGGED_CHARACTERS = 400

_logger = logging.getLogger("tiptap_actors.net")


def build_match(start: Start, welcome: Welcome) -> Match:
    """Return the match at tick 0, with a game that is newly built from the host's setup."""
    return Match(build_game(start, welcome.setup), welcome.players, welcome.window)


def restore_match(initial: Match, snapshot: JoinSnapshot, welcome: Welcome) -> Job[Match | None]:
    """Restore a snapshot into the game of `initial`, and return a match at the snapshot's tick.

    If that fails, it logs why and returns None. Either way, `initial` is of no more use. This is a
    job that pauses before it makes each of the snapshot's images, and changes the game only after
    the last pause.
    """
    built = initial.built
    try:
        if len(snapshot.previous_inputs) != welcome.players:
            raise SnapshotError("it is for another number of players")
        data = decompress(snapshot.data)
        images = yield from gradual.make_images(built.state, data)
        gradual.restore_with_images(built.state, data, images)

        first_state = data if _can_begin_a_replay(data) else None
        match = Match(built, welcome.players, welcome.window, snapshot.tick, first_state)
        if match.timeline.checksum(snapshot.tick) != snapshot.checksum:
            raise SnapshotError("the restored game has another checksum than the host's")
    except Exception as error:  # the game's own hooks run too, and may raise anything
        # Only the game's author can mend a restore that never works, and must hear of it.
        cause = escape_controls(f"{type(error).__name__}: {error}"[:_MAX_LOGGED_CHARACTERS])
        _logger.warning("joining from tick 0, as the host's snapshot cannot be used: %s", cause)
        return None

    match.set_past(snapshot.digest, snapshot.previous_inputs)
    return match


def _can_begin_a_replay(snapshot: bytes) -> bool:
    """Return whether the host's snapshot can serve as the first state of the guest's replay.

    A replay notes what play went on to change in the snapshot's *origins*, which describe the
    objects that the game began with (see `rollback.objects.identity`). A snapshot in an older
    format has no origins, and the guest must then take a snapshot of its own.
    """
    objects = records.read(snapshot).get(records.OBJECTS)
    return objects is None or records.ORIGINS in objects.fields


class JoinProgress:
    """Works out `guest.progress`, which a game can show as a bar while it joins.

    A guest receives the setup, then perhaps a snapshot, and then runs the ticks that it has missed.
    It cannot know beforehand how long each stage will take. So each fills a share of what is left
    of the bar, and a stage that is over at once fills none of it. `value` never moves back.
    """

    def __init__(self) -> None:
        self.value = 0.0
        self._stage: JoinStage = "setup"
        self._value_before_stage = 0.0

    def advance(self, stage: JoinStage, share_done: float) -> None:
        """Note how much of a stage is done, from 0 to 1."""
        if stage != self._stage:
            self._stage = stage
            self._value_before_stage = self.value
        stage_length = (1 - self._value_before_stage) * _STAGE_SHARES[stage]
        self.value = max(self.value, self._value_before_stage + stage_length * share_done)

    def complete(self) -> None:
        self.value = 1.0
