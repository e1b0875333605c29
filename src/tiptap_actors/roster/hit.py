"""These small values tell a game what a hit or a pulse did, and what is running.

The module is not compiled, because Python reads a plain slot faster than a C field.
"""

from typing import Any, NamedTuple

import msgspec

from tiptap_actors.roster import numba_access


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

    @property
    def _numba_type_(self) -> Any:
        """Numba reads this when a hit is an argument."""
        return numba_access.load_support().HIT


class Pulse(NamedTuple):
    """A pulse of an effect that changed a level, or that has no action."""

    effect: str
    source: int
    target: int
    amount: int
    """What was dealt, added or taken. With no action, the total of the effect's stacks."""
    killed: bool


class Instance(msgspec.Struct, frozen=True, gc=False):
    """One running instance of an effect."""

    source: int
    """WORLD, unless the effect has a pulse or several instances."""
    remaining: int
    stacks: int
    amount: int
    """The stacks' mean, rounded down; 0 if the effect has no use for an amount."""
