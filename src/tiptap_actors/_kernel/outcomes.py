"""The outcome of a hit is four numbers: dealt, absorbed, overkill, and 1 if it killed.

Results keep an outcome packed into one or two words. The *low word* has the low 16 bits of each
amount, and the kill. The *high word* has the rest of each amount in the same places, so 16-bit
rules need no high word:

    bits         0-15     16-31       32-47       48
    low word     dealt    absorbed    overkill    killed
    high word    dealt    absorbed    overkill

A pulse reports only what it dealt and the kill, and always takes one word; see `pulse_word`.

A game can save its results, which makes these layouts a stored format.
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
    """Return the low word of a packed outcome."""
    dealt, absorbed, overkill, killed = outcome
    if rows.limit > PACKED_MASK:
        dealt &= PACKED_MASK
        absorbed &= PACKED_MASK
        overkill &= PACKED_MASK
    return _pack_amounts(dealt, absorbed, overkill) | killed << KILLED_SHIFT


def high_word(outcome: Outcome) -> int:
    """Return the high word of a packed outcome."""
    dealt, absorbed, overkill, _killed = outcome
    return _pack_amounts(dealt >> PACKED_BITS, absorbed >> PACKED_BITS, overkill >> PACKED_BITS)


def _pack_amounts(dealt: int, absorbed: int, overkill: int) -> int:
    return dealt << DEALT_SHIFT | absorbed << ABSORBED_SHIFT | overkill << OVERKILL_SHIFT


def store_outcome(rows: Rows, lows: Cells, highs: Cells, position: int, outcome: Outcome) -> None:
    """Pack an outcome into a batch's results. Under 16-bit rules this leaves `highs` alone."""
    lows[position] = low_word(rows, outcome)
    if rows.limit > PACKED_MASK:
        highs[position] = high_word(outcome)


def amount_in(low: int, high: int, shift: int) -> int:
    """Return one amount of a packed outcome. `shift`, such as DEALT_SHIFT, says which."""
    low_bits = (low >> shift) & PACKED_MASK
    high_bits = (high >> shift) & PACKED_MASK
    return low_bits | high_bits << PACKED_BITS


def killed_in(low: int) -> bool:
    """Return whether a low word, or a pulse's word, records a kill."""
    return (low >> KILLED_SHIFT) & 1 != 0


def pulse_word(rows: Rows, outcome: Outcome) -> int:
    """Return a pulse's outcome as one word.

    That is the low word if `dealt` fits in 16 bits. Otherwise `dealt` spreads over the place of
    `absorbed`, and the bit at LARGE_PULSE_SHIFT says so.
    """
    dealt, _absorbed, _overkill, killed = outcome
    if dealt <= PACKED_MASK:
        return low_word(rows, outcome)
    return dealt | killed << KILLED_SHIFT | bit(LARGE_PULSE_SHIFT)


def pulse_amount_in(word: int) -> int:
    """Return what a pulse dealt, given its `pulse_word`."""
    is_large = word >> LARGE_PULSE_SHIFT
    return word & (WIDE_LIMIT if is_large else PACKED_MASK)


# These loops fill `out` with one field of `count` packed outcomes.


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
