"""This package saves, compares, rolls back and replays a whole game. It has no sockets.

In an online game, the other players' inputs arrive late. Rather than wait for them, a `Timeline`
predicts them and runs the game anyway, saving its state after every step. When a real input differs
from its prediction, the timeline loads the state from before that input and runs the steps again.
That is a *rollback*. It works only if the game is deterministic, and if everything that a step
changes is saved.

The terms used throughout are these:

- A *step* is the game's function that advances it by one *tick*, given one input for each player.
  State `t` is the state before step `t`.
- A *part* saves and loads one piece of the game, such as a roster or an array. A `State` is a set
  of named parts.
- A part's *value* is its piece of the game at one tick, in memory. `save` takes a value and `load`
  puts it back, and both are fast enough to run many times a frame.
- A *snapshot* is a whole state as bytes, which can go to a file or another machine. `restore`
  opens one, and trusts nothing in it.
- A *desync* is two runs of the same inputs that reach different states.

The subpackages are listed in reading order. Each imports only from those above it.

- `parts` has the `Part` interface, the library's own parts, and the format of a snapshot.
- `step` has what goes into a step, which is inputs and commands, and the events that come out.
- `objects` has the one part that saves all of a game's ordinary Python objects.
- `state` has `State`, and restores, compares and profiles states.
- `replay` records a match, and plays it again.
- `timeline` predicts inputs, and rolls back.
- `sync` has `sync_test`, which finds the causes of desyncs on one machine.
"""

from tiptap_actors.rollback.objects.options import Objects
from tiptap_actors.rollback.parts.differences import DesyncError, Difference
from tiptap_actors.rollback.parts.part import Part
from tiptap_actors.rollback.replay.replay import Replay
from tiptap_actors.rollback.state.diff import diff
from tiptap_actors.rollback.state.profile import Profile
from tiptap_actors.rollback.state.restoring import RestoreWarning
from tiptap_actors.rollback.state.state import Checkpoint, State
from tiptap_actors.rollback.step.commands import Inputs
from tiptap_actors.rollback.step.controls import Controls
from tiptap_actors.rollback.step.events import Step
from tiptap_actors.rollback.sync.sync_test import sync_test
from tiptap_actors.rollback.timeline.report import Report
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
