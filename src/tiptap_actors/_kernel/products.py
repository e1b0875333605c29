"""This module multiplies an amount by any number of ratios exactly, and rounds the result once.

The ratios are the first `count` entries of `Rows.factors`. Nearly every product fits in a word. One
that does not is worked out again in long numbers, whose digits lie after the factors, lowest first.
"""

from tiptap_actors._kernel.arithmetic import quotient
from tiptap_actors._kernel.constants import (
    DENOMINATOR,
    DIGIT_BITS,
    DIGIT_MASK,
    FACTOR_FIELDS,
    LONG_TERM_BITS,
    NUMERATOR,
    SHORT_FACTOR_BITS,
    SHORT_TERM_BITS,
    SPARE_DIGITS,
)
from tiptap_actors._kernel.rows import Rows


def product(rows: Rows, numerator: int, denominator: int, count: int, up: int) -> int:
    """`numerator / denominator` times the factors, as a whole number of at most the limit."""
    above, below = numerator, denominator
    for factor in range(count):
        times = rows.factors[factor * FACTOR_FIELDS + NUMERATOR]
        over = rows.factors[factor * FACTOR_FIELDS + DENOMINATOR]
        room = SHORT_TERM_BITS if (times | over) >> SHORT_FACTOR_BITS else LONG_TERM_BITS
        if (above | below) >> room:
            return _long_product(rows, numerator, denominator, count, up, rows.limit)
        above *= times
        below *= over
    whole = quotient(above, below, up)
    return min(whole, rows.limit)


def _long_product(
    rows: Rows, numerator: int, denominator: int, count: int, up: int, limit: int
) -> int:
    above, below = rows.factor_room, rows.factor_room + rows.digit_room
    digits = count + SPARE_DIGITS
    _multiply_out(rows, above, digits, numerator, NUMERATOR, count)
    _multiply_out(rows, below, digits, denominator, DENOMINATOR, count)
    low, high = 0, limit  # bisects for the largest whole number that is not above the product
    while low < high:
        middle = (low + high + 1) >> 1
        if _compare_multiple(rows, above, below, digits, middle) >= 0:
            low = middle
        else:
            high = middle - 1
    has_rest = _compare_multiple(rows, above, below, digits, low) > 0
    return low + 1 if up and has_rest and low < limit else low


def _multiply_out(rows: Rows, start: int, digits: int, first: int, field: int, count: int) -> None:
    """Writes `first` times one field of every factor, as a long number."""
    for digit in range(start, start + digits):
        rows.factors[digit] = first & DIGIT_MASK
        first >>= DIGIT_BITS
    for factor in range(count):
        times, carry = rows.factors[factor * FACTOR_FIELDS + field], 0
        for digit in range(start, start + factor + SPARE_DIGITS + 1):
            carry += rows.factors[digit] * times
            rows.factors[digit] = carry & DIGIT_MASK
            carry >>= DIGIT_BITS


def _compare_multiple(rows: Rows, above: int, below: int, digits: int, times: int) -> int:
    """The sign of one long number less `times` another."""
    carry = rest = 0
    for digit in range(digits):
        carry += rows.factors[above + digit] - rows.factors[below + digit] * times
        rest |= carry & DIGIT_MASK
        carry >>= DIGIT_BITS
    return -1 if carry < 0 else 1 if carry | rest else 0
