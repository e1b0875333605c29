"""What a hit did, and what a batch of hits did."""

from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _kernel
from tiptap_actors.roster.hit import Hit

_empty, _zeros, _BOOL, _INT32 = np.empty, np.zeros, np.dtype(np.bool_), np.dtype(np.int32)


class _Made:
    __slots__ = ("hit", "outcome")
    hit: Hit
    outcome: int


# Games deal the same few amounts over and over, and finding a Hit is far quicker than making one.
_recent: list[Any] = [None] * 1021
_NOTHING = Hit(0, 0, 0, False)


def hit_of(outcome: int) -> Hit:
    if outcome == 0:
        return _NOTHING
    slot = outcome % 1021
    made: _Made | None = _recent[slot]
    if made is None or made.outcome != outcome:
        made = _Made.__new__(_Made)
        made.outcome = outcome
        made.hit = Hit(
            _kernel.amount_in(outcome, 0),
            _kernel.amount_in(outcome, 16),
            _kernel.amount_in(outcome, 32),
            _kernel.killed_in(outcome),
        )
        _recent[slot] = made
    return made.hit


class Hits:
    """The outcomes of a batch, with an array for each field of `Hit`.

    An array is made when it is first read, so the fields that a game ignores cost nothing.
    """

    __slots__ = ("_absorbed", "_dealt", "_killed", "_kills", "_length", "_outcomes", "_overkill")
    _outcomes: "array[int]"  # as `Rows.hit_each` leaves them
    _length: int
    _kills: int
    _dealt: NDArray[np.int32] | None
    _absorbed: NDArray[np.int32] | None
    _overkill: NDArray[np.int32] | None
    _killed: NDArray[np.bool_] | None

    def __init__(self) -> None:
        raise TypeError("Hits come from roster.batch.hit")

    @property
    def dealt(self) -> NDArray[np.int32]:
        """All that each target lost, from layers and life."""
        if self._dealt is None:
            self._dealt = self._amounts(0)
        return self._dealt

    @property
    def absorbed(self) -> NDArray[np.int32]:
        """The layers' part of `dealt`."""
        if self._absorbed is None:
            self._absorbed = self._amounts(16)
        return self._absorbed

    @property
    def overkill(self) -> NDArray[np.int32]:
        """Damage left over once life was empty."""
        if self._overkill is None:
            self._overkill = self._amounts(32)
        return self._overkill

    @property
    def killed(self) -> NDArray[np.bool_]:
        """Which hits emptied life."""
        if self._killed is None:
            killed = _zeros(self._length, _BOOL)
            _kernel.unpack_killed(self._outcomes, self._kills, killed)
            self._killed = killed
        return self._killed

    def _amounts(self, shift: int) -> NDArray[np.int32]:
        amounts = _empty(self._length, _INT32)
        _kernel.unpack_amounts(self._outcomes, shift, amounts)
        return amounts

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        amounts = f"dealt={self.dealt}, absorbed={self.absorbed}, overkill={self.overkill}"
        return f"Hits({amounts}, killed={self.killed})"

    def __reduce__(self) -> tuple[Any, ...]:
        return hits_of, (array("q", self._outcomes), self._kills)


def hits_of(outcomes: "array[int]", kills: int) -> Hits:
    hits = Hits.__new__(Hits)
    hits._outcomes, hits._length, hits._kills = outcomes, len(outcomes) // 2, kills
    hits._dealt = hits._absorbed = hits._overkill = hits._killed = None
    return hits
