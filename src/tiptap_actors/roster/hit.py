"""The outcome of one hit. Not compiled: Python reads a plain slot faster than a C field."""

import msgspec


class Hit(msgspec.Struct, frozen=True, gc=False):
    """The outcome of one hit. True if the target lost anything."""

    dealt: int
    """All that the target lost, from layers and life."""
    absorbed: int
    """The layers' part of `dealt`."""
    overkill: int
    """Damage left over once life was empty. It is no part of `dealt`."""
    killed: bool
    """Whether this hit emptied life."""

    def __bool__(self) -> bool:
        return self.dealt > 0
