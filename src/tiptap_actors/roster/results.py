"""This module unpacks the kernel's outcomes: as a `Hit`, as `Hits`, or for a tick's pulses.

The kernel packs the outcome of a hit into two words (`_kernel/outcomes.py`). The *low* word has the
low 16 bits of each amount, and whether the hit killed. The *high* word has the rest of each amount,
so under 16-bit rules it is always 0, and a batch does not store it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arrays, _kernel
from tiptap_actors._compiled import COMPILED
from tiptap_actors.roster.hit import Hit

_arrays.import_numpy()

# The .pxd makes these C variables.
_BOOL = np.dtype(np.bool_)
_INT32 = np.dtype(np.int32)
_Hit = Hit
_IS_COMPILED = COMPILED

# Games deal the same amounts over and over, and finding a Hit is far quicker than making one. So
# these two tables are a cache, in which `_recent_hits[slot]` is the Hit of `_recent_lows[slot]`.
# All rosters share it, and only compiled code can use both tables with no other thread in between.
_recent_lows = [0 for _ in range(_kernel.RECENT_HITS)]
_recent_hits: list[Hit] = [Hit(0, 0, 0, False)] * _kernel.RECENT_HITS


def hit_of(low: int, high: int) -> Hit:
    """Return the `Hit` of an outcome's two words, from the cache if possible."""
    if high or not _IS_COMPILED:
        return _new_hit(low, high)
    slot = low % _kernel.RECENT_HITS
    if _recent_lows[slot] != low:
        hit = _new_hit(low, 0)  # before either write, so that the two tables always agree
        _recent_lows[slot] = low
        _recent_hits[slot] = hit
    return _recent_hits[slot]


def _new_hit(low: int, high: int) -> Hit:
    return _Hit(
        _kernel.amount_in(low, high, _kernel.DEALT_SHIFT),
        _kernel.amount_in(low, high, _kernel.ABSORBED_SHIFT),
        _kernel.amount_in(low, high, _kernel.OVERKILL_SHIFT),
        _kernel.killed_in(low),
    )


class Hits:
    """The outcomes of `roster.batch.hit`, with an array for each field of `Hit`.

    Each array has the shape of the call's arguments. It is made when it is first read, so the
    fields that a game ignores cost nothing.
    """

    __slots__ = ("_absorbed", "_dealt", "_highs", "_killed", "_lows", "_overkill", "_shape")
    # The outcomes' words. NumPy arrays of them would take three times as long to make.
    _lows: bytearray
    _highs: bytearray | None  # None under 16-bit rules
    _shape: tuple[int, ...] | None  # None for one dimension
    # Each of these is None until it is first read.
    _dealt: NDArray[np.int32] | None
    _absorbed: NDArray[np.int32] | None
    _overkill: NDArray[np.int32] | None
    _killed: NDArray[np.bool_] | None

    def __init__(self) -> None:
        raise TypeError("Hits come from roster.batch.hit")

    @property
    def dealt(self) -> NDArray[np.int32]:
        """All that each target lost, from layers such as armour and from life."""
        if self._dealt is None:
            self._dealt = self._unpack_amounts(_kernel.DEALT_SHIFT)
        return self._dealt

    @property
    def absorbed(self) -> NDArray[np.int32]:
        """The part of `dealt` that the layers lost."""
        if self._absorbed is None:
            self._absorbed = self._unpack_amounts(_kernel.ABSORBED_SHIFT)
        return self._absorbed

    @property
    def overkill(self) -> NDArray[np.int32]:
        """The damage left over once life was empty, or had reached the floor."""
        if self._overkill is None:
            self._overkill = self._unpack_amounts(_kernel.OVERKILL_SHIFT)
        return self._overkill

    @property
    def killed(self) -> NDArray[np.bool_]:
        """Which hits emptied life."""
        if self._killed is None:
            count = len(self._lows) // _kernel.WORD_BYTES
            killed = _arrays.new_flat(count, _BOOL)
            _kernel.unpack_killed(_arrays.words(self._lows), count, _arrays.u8s(killed))
            self._killed = self._reshape(killed)
        return self._killed

    def _unpack_amounts(self, shift: int) -> NDArray[np.int32]:
        """Return one amount of every outcome: the one that lies `shift` bits up in the words."""
        count = len(self._lows) // _kernel.WORD_BYTES
        amounts = _arrays.new_flat(count, _INT32)
        lows = _arrays.words(self._lows)
        out = _arrays.i32s(amounts)
        if self._highs is None:
            _kernel.unpack_amounts(lows, count, shift, out)
        else:
            _kernel.unpack_wide_amounts(lows, _arrays.words(self._highs), count, shift, out)
        return self._reshape(amounts)

    def _reshape(self, flat: NDArray[Any]) -> NDArray[Any]:
        return flat if self._shape is None else flat.reshape(self._shape)

    def __len__(self) -> int:
        return len(self._lows) // _kernel.WORD_BYTES if self._shape is None else self._shape[0]

    def __repr__(self) -> str:
        amounts = f"dealt={self.dealt}, absorbed={self.absorbed}, overkill={self.overkill}"
        return f"Hits({amounts}, killed={self.killed})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, arrays_of(self)


def new_hits(lows: bytearray, highs: bytearray | None, template: NDArray[Any]) -> Hits:
    """Return the `Hits` of these words, with the shape of the array `template`."""
    hits = Hits.__new__(Hits)
    hits._lows = lows
    hits._highs = highs
    hits._shape = None if _arrays.dimensions(template) == 1 else template.shape
    hits._dealt = hits._absorbed = hits._overkill = hits._killed = None
    return hits


# The stored form of `Hits`, for pickles and for rollback


def arrays_of(hits: Hits) -> tuple[NDArray[Any], ...]:
    """Return the arguments from which `hits_from_array` makes the `Hits` again: one new array.

    It is in a tuple because `__reduce__` and `stored_results` both take a tuple of arguments.

    Under 16-bit rules the array has the low words, as int64. Under 32-bit rules it has the low
    words stacked on the high words, as uint64. The type is what tells the two forms apart, since
    the low words alone may also have two rows.
    """
    lows = hits._reshape(np.frombuffer(hits._lows, np.int64))
    if hits._highs is None:
        return (lows.copy(),)
    highs = hits._reshape(np.frombuffer(hits._highs, np.int64))
    return (np.array([lows, highs], np.uint64),)


def hits_from_array(stored: NDArray[Any]) -> Hits:
    """Return the `Hits` for which `arrays_of` gave this array."""
    words = np.array(stored, ndmin=1).astype(np.int64, casting="same_kind")
    has_highs = stored.dtype.kind == "u" and stored.ndim > 1 and len(stored) == 2
    if not has_highs:
        return new_hits(bytearray(words.tobytes()), None, words)
    lows, highs = words
    return new_hits(bytearray(lows.tobytes()), bytearray(highs.tobytes()), lows)


def _unpickled(stored: NDArray[Any]) -> Hits:
    """Return the `Hits` in a pickle. Users' pickles name this function, so its name must stay."""
    return hits_from_array(stored)


# A pulse's outcome is one word, which has its amount and whether it killed.


def pulse_amounts_of(words: NDArray[np.int64]) -> NDArray[np.int32]:
    """Return the amount of each pulse, given the pulses' outcomes."""
    amounts = _new_array_for(words, _INT32)
    _kernel.unpack_pulse_amounts(_arrays.i64s(words), _arrays.size(amounts), _arrays.i32s(amounts))
    return amounts


def pulse_kills_of(words: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Return which pulses killed, given the pulses' outcomes."""
    killed = _new_array_for(words, _BOOL)
    _kernel.unpack_killed(_arrays.i64s(words), _arrays.size(killed), _arrays.u8s(killed))
    return killed


def _new_array_for(words: NDArray[np.int64], dtype: "np.dtype[Any]") -> NDArray[Any]:
    """Return an array to unpack the words into, after checking that the kernel can read them."""
    if not (_arrays.is_plain(words) and _arrays.is_int64(words)):
        raise TypeError("pulses come from roster.batch.tick")
    return _arrays.new_like(words, dtype)
