"""This package saves, compares, rolls back and replays a whole game. It has no sockets."""

from tiptap_actors.rollback.checkpoint import Checkpoint
from tiptap_actors.rollback.commands import Inputs
from tiptap_actors.rollback.comparing import diff
from tiptap_actors.rollback.controls import Controls
from tiptap_actors.rollback.events import Step
from tiptap_actors.rollback.objects.options import Objects
from tiptap_actors.rollback.parts import Part
from tiptap_actors.rollback.profile import Profile
from tiptap_actors.rollback.replay import Replay
from tiptap_actors.rollback.results import DesyncError, Difference, Report, RestoreWarning
from tiptap_actors.rollback.state import State
from tiptap_actors.rollback.sync import sync_test
from tiptap_actors.rollback.timeline import Timeline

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
