"""A migration reads a save as separate arrays, with no block of memory behind them.

It can then rename slots and replace whole columns without touching the save. A character becomes
such a save without the work of laying out a block, which would be a large part of a login.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors.roster.memory import schema
from tiptap_actors.roster.memory.columns import Columns, Placement
from tiptap_actors.roster.memory.layout import Layout


class SlotNumbers(Placement):
    """The part of a placement that numbers each saved column's slots. It has no spans."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.slot_numbers = {
            column.name: {slot: number for number, slot in enumerate(column.slots(layout))}
            for column in schema.SAVED
        }


class DetachedColumns(Columns):
    """The saved columns of a roster, each an array of its own."""

    def __init__(self, slots: Placement, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.placement = slots
        self.layout = slots.layout
        self.update({column.name: arrays[column.name] for column in schema.SAVED})


def blank_columns(slots: Placement) -> DetachedColumns:
    """Return columns of these slots that hold only zeros."""
    layout = slots.layout
    arrays = {}
    for column in schema.SAVED:
        length = column.length(layout) if column.length else layout.capacity
        shape = len(slots.slot_numbers[column.name]), length
        arrays[column.name] = np.zeros(shape, column.type_in(layout))
    return DetachedColumns(slots, arrays)
