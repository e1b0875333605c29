"""These classes give a tick's pulses and endings as arrays. Each read makes a fresh array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors.roster import results


class _Log:
    _FIELDS: int

    def __init__(self, entries: NDArray[np.int64], effects: NDArray[np.str_]) -> None:
        self._entries, self._effects = entries, effects

    def _field(self, field: int) -> NDArray[np.int64]:
        return np.array(self._entries[field :: self._FIELDS], np.int64)  # a pickle may map a file

    def __len__(self) -> int:
        return len(self._entries) // self._FIELDS

    def __repr__(self) -> str:
        names = [name for name, value in vars(type(self)).items() if isinstance(value, property)]
        return f"{type(self).__name__}({', '.join(f'{n}={getattr(self, n)}' for n in names)})"


def arrays_of(log: _Log) -> tuple[NDArray[Any], ...]:
    return log._entries, log._effects


class Pulses(_Log):
    _FIELDS = constants.PULSED_FIELDS

    @property
    def effect(self) -> NDArray[np.str_]:
        return self._effects.take(self._field(constants.PULSED_EFFECT))

    @property
    def source(self) -> NDArray[np.int64]:
        return self._field(constants.PULSED_SOURCE)

    @property
    def target(self) -> NDArray[np.int64]:
        return self._field(constants.PULSED_TARGET)

    @property
    def amount(self) -> NDArray[np.int32]:
        return results.pulse_amounts_of(self._field(constants.PULSED_OUTCOME))

    @property
    def killed(self) -> NDArray[np.bool_]:
        return results.pulse_kills_of(self._field(constants.PULSED_OUTCOME))


class Endings(_Log):
    _FIELDS = constants.ENDED_FIELDS

    @property
    def actor(self) -> NDArray[np.int64]:
        return self._field(constants.ENDED_ACTOR)

    @property
    def effect(self) -> NDArray[np.str_]:
        return self._effects.take(self._field(constants.ENDED_EFFECT))
