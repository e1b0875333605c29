"""This module unpacks the kernel's outcomes: as a `Hit`, as `Hits`, or for a tick's pulses."""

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

    __slots__ = ("_absorbed", "_dealt", "_highs", "_killed", "_lows", "_overkill", "_shape")
    # The outcomes' words. An array of them would take three times as long to make.
    _lows: bytearray
    _highs: bytearray | None  # under 32-bit rules
    _shape: tuple[int, ...] | None  # None: one dimension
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
            self._dealt = self._amounts(_kernel.DEALT_SHIFT)
        return self._dealt

    @property
    def absorbed(self) -> NDArray[np.int32]:
        """The layers' part of `dealt`."""
        if self._absorbed is None:
            self._absorbed = self._amounts(_kernel.ABSORBED_SHIFT)
        return self._absorbed

    @property
    def overkill(self) -> NDArray[np.int32]:
        """Damage left over once life was empty, or had reached the floor."""
        if self._overkill is None:
            self._overkill = self._amounts(_kernel.OVERKILL_SHIFT)
        return self._overkill

    @property
    def killed(self) -> NDArray[np.bool_]:
        """Which hits emptied life."""
        if self._killed is None:
            count = len(self._lows) // _kernel.WORD_BYTES
            killed = _arrays.new_flat(count, _BOOL)
            _kernel.unpack_killed(_arrays.words(self._lows), count, _arrays.u8s(killed))
            self._killed = self._shaped(killed)
        return self._killed

    def _amounts(self, shift: int) -> NDArray[np.int32]:
        count = len(self._lows) // _kernel.WORD_BYTES
        amounts = _arrays.new_flat(count, _INT32)
        lows, out = _arrays.words(self._lows), _arrays.i32s(amounts)
        if self._highs is None:
            _kernel.unpack_amounts(lows, count, shift, out)
        else:
            _kernel.unpack_wide_amounts(lows, _arrays.words(self._highs), count, shift, out)
        return self._shaped(amounts)

    def _shaped(self, flat: NDArray[Any]) -> NDArray[Any]:
        return flat if self._shape is None else flat.reshape(self._shape)

    def __len__(self) -> int:
        return len(self._lows) // _kernel.WORD_BYTES if self._shape is None else self._shape[0]

    def __repr__(self) -> str:
        amounts = f"dealt={self.dealt}, absorbed={self.absorbed}, overkill={self.overkill}"
        return f"Hits({amounts}, killed={self.killed})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, arrays_of(self)


def _unpickled(stored: NDArray[Any]) -> Hits:
    """Pickles that users have stored name this function, so its name must stay."""
    return hits_of(stored)


def new_hits(lows: bytearray, highs: bytearray | None, shaped: NDArray[Any]) -> Hits:
    hits = Hits.__new__(Hits)
    hits._lows, hits._highs = lows, highs
    hits._shape = None if _arrays.dimensions(shaped) == 1 else shaped.shape
    hits._dealt = hits._absorbed = hits._overkill = hits._killed = None
    return hits


def hits_of(stored: NDArray[Any]) -> Hits:
    """From what `arrays_of` gave."""
    words = np.array(stored, ndmin=1).astype(np.int64, casting="same_kind")
    if stored.dtype.kind == "u" and stored.ndim > 1 and len(stored) == 2:
        return new_hits(bytearray(words[0].tobytes()), bytearray(words[1].tobytes()), words[0])
    return new_hits(bytearray(words.tobytes()), None, words)


def arrays_of(hits: Hits) -> tuple[NDArray[Any], ...]:
    """The low words as int64 or, with high words, the two stacked as uint64."""
    lows = hits._shaped(np.frombuffer(hits._lows, np.int64))
    if hits._highs is None:
        return (lows.copy(),)
    return (np.array([lows, hits._shaped(np.frombuffer(hits._highs, np.int64))], np.uint64),)


def pulse_amounts_of(words: NDArray[np.int64]) -> NDArray[np.int32]:
    amounts = _unfilled(words, _INT32)
    _kernel.unpack_pulse_amounts(_arrays.i64s(words), _arrays.size(amounts), _arrays.i32s(amounts))
    return amounts


def pulse_kills_of(words: NDArray[np.int64]) -> NDArray[np.bool_]:
    killed = _unfilled(words, _BOOL)
    _kernel.unpack_killed(_arrays.i64s(words), _arrays.size(killed), _arrays.u8s(killed))
    return killed


def _unfilled(words: NDArray[np.int64], dtype: "np.dtype[Any]") -> NDArray[Any]:
    if not (_arrays.is_plain(words) and _arrays.is_int64(words)):
        raise TypeError("pulses come from roster.batch.tick")
    return _arrays.new_like(words, dtype)
