"""A timeline answers each frame with a report, which tells the game what became of its events.

An event is reported as `new` once. Later it is reported as either `confirmed` or `cancelled`.

`Timeline._run_steps` makes each report. A new field must also be given a value in these places:

- `net.reports.FrameReport` is a subclass. `Peer.frame` makes one for each frame, and `Match.run`
  adds the timeline's reports to it, field by field.
- `examples.arena2d.matches` makes reports of its own while it plays a replay.
- An example in docs/rollback.md prints every field.

A default cannot stand in for those, since `FrameReport.notices` comes later and has none. A figure
for the whole match belongs in `Peer`, as its count of rollbacks does. Some frames do not run the
timeline, and a guest that reconnects gets a new one.
"""

from typing import Any

import msgspec


class Report(msgspec.Struct):
    """What one `advance` or `settle` did. Each list holds `(tick, event)` in tick order."""

    __rollback_skip__ = True

    stepped: bool
    """Whether a new step ran."""
    resimulated: int
    """How many steps were rolled back and run again."""
    new: list[tuple[int, Any]]
    """The events that have just appeared, in a new step or in one that ran again."""
    cancelled: list[tuple[int, Any]]
    """The events that were reported as new before, and that a rollback has removed."""
    confirmed: list[tuple[int, Any]]
    """The events of the steps that have just been confirmed."""
