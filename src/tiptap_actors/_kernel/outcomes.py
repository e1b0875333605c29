"""The outcome of a hit is four numbers: dealt, absorbed, overkill, and 1 if it killed.

Results keep an outcome packed. Its low word has the low 16 bits of each amount, and the kill. Its
high word has the rest of each amount in the same places, so 16-bit rules need no high word. A game
can save its results, which makes these layouts a stored format.
"""

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.arithmetic import bit
from tiptap_actors._kernel.constants import (
    ABSORBED_SHIFT,
    DEALT_SHIFT,
    KILLED_SHIFT,
    LARGE_PULSE_SHIFT,
    OVERKILL_SHIFT,
    PACKED_BITS,
    PACKED_MASK,
    WIDE_LIMIT,
)
from tiptap_actors._kernel.records import Outcome
from tiptap_actors._kernel.rows import Rows


def low_word(rows: Rows, outcome: Outcome) -> int:
    dealt, absorbed, overkill, killed = outcome
    if rows.limit > PACKED_MASK:
        dealt, absorbed = dealt & PACKED_MASK, absorbed & PACKED_MASK
        overkill &= PACKED_MASK
    return _word_of(dealt, absorbed, overkill) | killed << KILLED_SHIFT


def high_word(outcome: Outcome) -> int:
    dealt, absorbed, overkill, _killed = outcome
    return _word_of(dealt >> PACKED_BITS, absorbed >> PACKED_BITS, overkill >> PACKED_BITS)


def _word_of(dealt: int, absorbed: int, overkill: int) -> int:
    return dealt << DEALT_SHIFT | absorbed << ABSORBED_SHIFT | overkill << OVERKILL_SHIFT


def store_outcome(rows: Rows, lows: Cells, highs: Cells, at: int, outcome: Outcome) -> None:
    lows[at] = low_word(rows, outcome)
    if rows.limit > PACKED_MASK:
        highs[at] = high_word(outcome)


def amount_in(low: int, high: int, shift: int) -> int:
    return (low >> shift) & PACKED_MASK | ((high >> shift) & PACKED_MASK) << PACKED_BITS


def killed_in(low: int) -> bool:
    return (low >> KILLED_SHIFT) & 1 != 0


def pulse_word(rows: Rows, outcome: Outcome) -> int:
    """A pulse reports only what it dealt and the kill, so even a large one fits in one word."""
    dealt, _absorbed, _overkill, killed = outcome
    if dealt <= PACKED_MASK:
        return low_word(rows, outcome)
    return dealt | killed << KILLED_SHIFT | bit(LARGE_PULSE_SHIFT)


def pulse_amount_in(word: int) -> int:
    return word & (WIDE_LIMIT if word >> LARGE_PULSE_SHIFT else PACKED_MASK)


def unpack_amounts(lows: Cells, count: int, shift: int, out: Cells) -> None:
    for i in range(count):
        out[i] = amount_in(lows[i], 0, shift)


def unpack_wide_amounts(lows: Cells, highs: Cells, count: int, shift: int, out: Cells) -> None:
    for i in range(count):
        out[i] = amount_in(lows[i], highs[i], shift)


def unpack_pulse_amounts(words: Cells, count: int, out: Cells) -> None:
    for i in range(count):
        out[i] = pulse_amount_in(words[i])


def unpack_killed(lows: Cells, count: int, out: Cells) -> None:
    for i in range(count):
        out[i] = killed_in(lows[i])
