"""A checkpoint is a state kept in memory, as a timeline keeps one for each tick."""

from tiptap_actors.rollback.parts.part import PartList
from tiptap_actors.rollback.parts.rosters import saved_in


class Checkpoint:
    """What `State.save` gives, for that state's `load`. It may be loaded any number of times."""

    __rollback_skip__ = True

    def __init__(self, parts: PartList) -> None:
        self._parts, self._values = parts, [part.save(None) for part in parts.parts]
        saved = map(saved_in, parts.parts, self._values)
        self._capacities = [(roster, roster.capacity) for each in saved for roster in each]

    def __repr__(self) -> str:
        return f"<Checkpoint of {len(self._values)} parts>"


def load_checkpoint(checkpoint: Checkpoint, parts: PartList) -> None:
    if not isinstance(checkpoint, Checkpoint):
        raise TypeError(
            f"checkpoint must be what state.save() gave, not {type(checkpoint).__name__}; "
            "restore opens bytes"
        )
    if checkpoint._parts is not parts:
        raise ValueError("the checkpoint is of another State; use snapshot and restore between two")
    if any(roster.capacity != capacity for roster, capacity in checkpoint._capacities):
        raise ValueError(
            "a roster has grown since the checkpoint; a snapshot would open with migrate=True"
        )
    for part, value in zip(parts.parts, checkpoint._values, strict=True):
        part.load(value)
    parts.after_load()
