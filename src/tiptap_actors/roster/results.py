"""This module turns the kernel's packed outcomes into a `Hit`, or `Hits` for a batch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arrays, _kernel
from tiptap_actors._compiled import COMPILED
from tiptap_actors.roster.hit import Hit

_arrays.import_numpy()

_BOOL, _INT32 = np.dtype(np.bool_), np.dtype(np.int32)
_Hit, _NOTHING = Hit, Hit(0, 0, 0, False)

# Games deal the same amounts over and over, and finding a Hit is far quicker than making one.
# All rosters share these, and only compiled code can use both with no other thread in between.
_recent_outcomes = [0 for _ in range(_kernel.RECENT_HITS)]
_recent: list[Hit] = [_NOTHING] * _kernel.RECENT_HITS
_IS_COMPILED = COMPILED  # as a C variable


def hit_of(outcome: int, high: int) -> Hit:
    """Given the outcome's two words."""
    if high or not _IS_COMPILED:
        return _new_hit(outcome, high)
    slot = outcome % _kernel.RECENT_HITS
    if _recent_outcomes[slot] != outcome:
        made = _new_hit(outcome, 0)
        _recent_outcomes[slot], _recent[slot] = outcome, made
    return _recent[slot]


def _new_hit(outcome: int, high: int) -> Hit:
    return _Hit(
        _kernel.amount_in(outcome, high, _kernel.DEALT_SHIFT),
        _kernel.amount_in(outcome, high, _kernel.ABSORBED_SHIFT),
        _kernel.amount_in(outcome, high, _kernel.OVERKILL_SHIFT),
        _kernel.killed_in(outcome),
    )


class Hits:
    """The outcomes of a batch, with an array for each field of `Hit`.

    An array is made when it is first read, so the fields that a game ignores cost nothing.
    """

    __slots__ = ("_absorbed", "_dealt", "_highs", "_killed", "_outcomes", "_overkill")
    _outcomes: NDArray[np.int64]
    _highs: NDArray[np.int64] | None  # the high words, under 32-bit rules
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
            self._dealt = _amounts(self._outcomes, self._highs, _kernel.DEALT_SHIFT)
        return self._dealt

    @property
    def absorbed(self) -> NDArray[np.int32]:
        """The layers' part of `dealt`."""
        if self._absorbed is None:
            self._absorbed = _amounts(self._outcomes, self._highs, _kernel.ABSORBED_SHIFT)
        return self._absorbed

    @property
    def overkill(self) -> NDArray[np.int32]:
        """Damage left over once life was empty, or had reached the floor."""
        if self._overkill is None:
            self._overkill = _amounts(self._outcomes, self._highs, _kernel.OVERKILL_SHIFT)
        return self._overkill

    @property
    def killed(self) -> NDArray[np.bool_]:
        """Which hits emptied life."""
        if self._killed is None:
            self._killed = kills_of(self._outcomes)
        return self._killed

    def __len__(self) -> int:
        return len(self._outcomes)

    def __repr__(self) -> str:
        amounts = f"dealt={self.dealt}, absorbed={self.absorbed}, overkill={self.overkill}"
        return f"Hits({amounts}, killed={self.killed})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, arrays_of(self)


def _unpickled(stored: NDArray[Any]) -> Hits:
    """A pickle may give its arrays back as mapped files, or unaligned."""
    return hits_of(np.array(stored, np.uint64 if stored.dtype.kind == "u" else np.int64, order="C"))


def new_hits(outcomes: NDArray[np.int64], highs: NDArray[np.int64] | None) -> Hits:
    hits = Hits.__new__(Hits)
    hits._outcomes, hits._highs = outcomes, highs
    hits._dealt = hits._absorbed = hits._overkill = hits._killed = None
    return hits


def hits_of(stored: NDArray[Any]) -> Hits:
    """From what `arrays_of` gave."""
    if stored.dtype == np.uint64 and stored.ndim > 1 and len(stored) == 2:
        outcomes, highs = stored.astype(np.int64, order="C")
        return new_hits(outcomes, highs)
    return new_hits(stored, None)


def arrays_of(hits: Hits) -> tuple[NDArray[Any], ...]:
    """The low words as int64 or, with high words, the two stacked as uint64."""
    if hits._highs is None:
        return (hits._outcomes,)
    return (np.array([hits._outcomes, hits._highs], np.uint64),)


def _unfilled(outcomes: NDArray[np.int64], dtype: "np.dtype[Any]") -> NDArray[Any]:
    if not (_arrays.is_plain(outcomes) and _arrays.is_int64(outcomes)):
        raise TypeError("Hits come from roster.batch.hit")
    return _arrays.new_like(outcomes, dtype)


def _amounts(
    outcomes: NDArray[np.int64], highs: NDArray[np.int64] | None, shift: int
) -> NDArray[np.int32]:
    amounts = _unfilled(outcomes, _INT32)
    count = _arrays.size(amounts)
    lows, out = _arrays.i64s(outcomes), _arrays.i32s(amounts)
    if highs is None:
        _kernel.unpack_amounts(lows, count, shift, out)
    else:
        _kernel.unpack_wide_amounts(lows, _arrays.i64s(highs), count, shift, out)
    return amounts


def pulse_amounts_of(words: NDArray[np.int64]) -> NDArray[np.int32]:
    amounts = _unfilled(words, _INT32)
    _kernel.unpack_pulse_amounts(_arrays.i64s(words), _arrays.size(amounts), _arrays.i32s(amounts))
    return amounts


def kills_of(outcomes: NDArray[np.int64]) -> NDArray[np.bool_]:
    killed = _unfilled(outcomes, _BOOL)
    _kernel.unpack_killed(_arrays.i64s(outcomes), _arrays.size(killed), _arrays.u8s(killed))
    return killed
