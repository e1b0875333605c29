"""These classes give the pulses and endings of `roster.batch.tick` as arrays.

The kernel reports each pulse or ending as an *entry* of a few integers, and puts the entries one
after another in a flat array. These classes keep that array, and pick out one field of every entry
when it is asked for. Each read makes a fresh array.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors.roster import results


class _Entries:
    """A flat array of entries, with the rules' names of effects. Pickles name both attributes."""

    _FIELD_COUNT: int

    def __init__(self, entries: NDArray[np.int64], effects: NDArray[np.str_]) -> None:
        self._entries = entries
        self._effects = effects

    def _field(self, field: int) -> NDArray[np.int64]:
        """Return one field of every entry, as a plain array even if a pickle mapped a file."""
        return np.array(self._entries[field :: self._FIELD_COUNT], np.int64)

    def __len__(self) -> int:
        return len(self._entries) // self._FIELD_COUNT

    def __repr__(self) -> str:
        names = [name for name, value in vars(type(self)).items() if isinstance(value, property)]
        fields = ", ".join(f"{name}={getattr(self, name)}" for name in names)
        return f"{type(self).__name__}({fields})"


def arrays_of(entries: _Entries) -> tuple[NDArray[Any], ...]:
    """Return the arguments from which the `Pulses` or `Endings` can be made again."""
    return entries._entries, entries._effects


class Pulses(_Entries):
    """The pulses of one tick, with an array for each field of `Pulse`. `len` counts them."""

    _FIELD_COUNT = constants.PULSED_FIELDS

    @property
    def effect(self) -> NDArray[np.str_]:
        """The name of each pulse's effect."""
        return self._effects.take(self._field(constants.PULSED_EFFECT))

    @property
    def source(self) -> NDArray[np.int64]:
        """The id of the actor that applied each effect."""
        return self._field(constants.PULSED_SOURCE)

    @property
    def target(self) -> NDArray[np.int64]:
        """The id of the actor that has each effect."""
        return self._field(constants.PULSED_TARGET)

    @property
    def amount(self) -> NDArray[np.int32]:
        """What each pulse dealt, added or took. With no action, the total of its stacks."""
        return results.pulse_amounts_of(self._field(constants.PULSED_OUTCOME))

    @property
    def killed(self) -> NDArray[np.bool_]:
        """Which pulses emptied life."""
        return results.pulse_kills_of(self._field(constants.PULSED_OUTCOME))


class Endings(_Entries):
    """The effects that ran out of time in one tick, as two arrays. `len` counts them."""

    _FIELD_COUNT = constants.ENDED_FIELDS

    @property
    def actor(self) -> NDArray[np.int64]:
        """The id of the actor that had each effect."""
        return self._field(constants.ENDED_ACTOR)

    @property
    def effect(self) -> NDArray[np.str_]:
        """The name of each effect."""
        return self._effects.take(self._field(constants.ENDED_EFFECT))
