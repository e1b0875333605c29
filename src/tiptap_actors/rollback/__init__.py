"""This package saves, compares, rolls back and replays a whole game. It has no sockets."""

from tiptap_actors.rollback.objects.options import Objects
from tiptap_actors.rollback.parts.differences import DesyncError, Difference, Report, RestoreWarning
from tiptap_actors.rollback.parts.part import Part
from tiptap_actors.rollback.replay.replay import Replay
from tiptap_actors.rollback.state.checkpoint import Checkpoint
from tiptap_actors.rollback.state.comparing import diff
from tiptap_actors.rollback.state.profile import Profile
from tiptap_actors.rollback.state.state import State
from tiptap_actors.rollback.step.commands import Inputs
from tiptap_actors.rollback.step.controls import Controls
from tiptap_actors.rollback.step.events import Step
from tiptap_actors.rollback.sync.sync_test import sync_test
from tiptap_actors.rollback.timeline.timeline import Timeline

__all__ = [
    "Checkpoint",
    "Controls",
    "DesyncError",
    "Difference",
    "Inputs",
    "Objects",
    "Part",
    "Profile",
    "Replay",
    "Report",
    "RestoreWarning",
    "State",
    "Step",
    "Timeline",
    "diff",
    "sync_test",
]
