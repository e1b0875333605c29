"""A timeline answers each frame with a report, which tells the game what became of its events.

An event is reported as `new` once. Later it is reported as either `confirmed` or `cancelled`.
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
    """The events of the steps that have just become final."""
