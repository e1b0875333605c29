"""These small values tell a game what a hit or a pulse did, and which effects are running.

The module is not compiled, because Python reads a plain slot faster than a C field.
"""

from typing import Any, NamedTuple

import msgspec

from tiptap_actors.roster import numba_access


class Hit(msgspec.Struct, frozen=True, gc=False):
    """The outcome of `roster.hit`. As a bool, it is True if the target lost anything.

    dealt     All that the target lost, from layers such as armour and from life.
    absorbed  The part of `dealt` that the layers lost.
    overkill  The damage left over once life was empty or at the floor. It is no part of `dealt`.
    killed    Whether this hit emptied life.
    """

    dealt: int
    absorbed: int
    overkill: int
    killed: bool

    def __bool__(self) -> bool:
        return self.dealt > 0

    @property
    def _numba_type_(self) -> Any:
        """The type that Numba gives a hit when it is passed as an argument."""
        return numba_access.load_support().HIT


class Pulse(NamedTuple):
    """One pulse of an effect, as a tick reports it. It changed a level, or it has no action.

    effect  The effect's name.
    source  The id of the actor that applied the effect.
    target  The id of the actor that has the effect.
    amount  What was dealt, added or taken. With no action, the total of the effect's stacks.
    killed  Whether this pulse emptied life.
    """

    effect: str
    source: int
    target: int
    amount: int
    killed: bool


class Instance(msgspec.Struct, frozen=True, gc=False):
    """One running instance of an effect, as `roster.instances` lists it.

    source     The id of the actor that applied it. Only an effect with a pulse or with several
               instances remembers that, and any other has WORLD.
    remaining  The ticks left, or `rules.limit` for forever.
    stacks     How many stacks it has.
    amount     The mean of its stacks' amounts, rounded down; 0 if it has no use for an amount.
    """

    source: int
    remaining: int
    stacks: int
    amount: int
