"""This module multiplies an amount by any number of ratios exactly, and rounds the result once.

Rounding after each ratio would make the damage depend on the order of the effects. So all the
numerators are multiplied together, and all the denominators, before one division. The ratios are
the first `count` entries of `rows.factors`, which the module `factors` lists.

Nearly every product fits in a word. One that does not is worked out again in *long numbers*, since
compiled code has no integers of any size. A long number is a run of digits of DIGIT_BITS bits, the
lowest first. The two that are needed lie in `rows.factors` too, after the ratios, and each is known
by the index of its first digit.
"""

from tiptap_actors._kernel.arithmetic import divide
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


def exact_product(rows: Rows, numerator: int, denominator: int, count: int, rounds_up: int) -> int:
    """Return `numerator / denominator` times the listed factors, rounded, and at most the limit."""
    dividend = numerator
    divisor = denominator
    for factor in range(count):
        factor_numerator = rows.factors[factor * FACTOR_FIELDS + NUMERATOR]
        factor_denominator = rows.factors[factor * FACTOR_FIELDS + DENOMINATOR]
        # `(a | b) >> n` is not 0 if either number has more than `n` bits.
        is_long_factor = (factor_numerator | factor_denominator) >> SHORT_FACTOR_BITS
        most_term_bits = SHORT_TERM_BITS if is_long_factor else LONG_TERM_BITS
        if (dividend | divisor) >> most_term_bits:
            return _long_product(rows, numerator, denominator, count, rounds_up, rows.limit)
        dividend *= factor_numerator
        divisor *= factor_denominator

    result = divide(dividend, divisor, rounds_up)
    return min(result, rows.limit)


def _long_product(
    rows: Rows, numerator: int, denominator: int, count: int, rounds_up: int, limit: int
) -> int:
    """Do as `exact_product` does, in long numbers."""
    dividend_start = rows.factor_room
    divisor_start = rows.factor_room + rows.digit_room
    digits = count + SPARE_DIGITS
    _multiply_out(rows, dividend_start, digits, numerator, NUMERATOR, count)
    _multiply_out(rows, divisor_start, digits, denominator, DENOMINATOR, count)

    # In place of long division, bisect for the largest whole number that is not above the quotient.
    low, high = 0, limit
    while low < high:
        middle = (low + high + 1) >> 1
        if _compare_multiple(rows, dividend_start, divisor_start, digits, middle) >= 0:
            low = middle
        else:
            high = middle - 1

    has_fraction = _compare_multiple(rows, dividend_start, divisor_start, digits, low) > 0
    return low + 1 if rounds_up and has_fraction and low < limit else low


def _multiply_out(
    rows: Rows, start: int, digits: int, first_term: int, field: int, count: int
) -> None:
    """Write at `start` a long number: `first_term` times one field of every listed factor."""
    for digit in range(start, start + digits):
        rows.factors[digit] = first_term & DIGIT_MASK
        first_term >>= DIGIT_BITS

    for factor in range(count):
        multiplier = rows.factors[factor * FACTOR_FIELDS + field]
        carry = 0
        for digit in range(start, start + factor + SPARE_DIGITS + 1):  # the higher digits stay 0
            carry += rows.factors[digit] * multiplier
            rows.factors[digit] = carry & DIGIT_MASK
            carry >>= DIGIT_BITS


def _compare_multiple(
    rows: Rows, dividend_start: int, divisor_start: int, digits: int, multiple: int
) -> int:
    """Return the sign (-1, 0 or 1) of `dividend - multiple * divisor`, for two long numbers."""
    carry = 0
    difference_bits = 0  # not 0 if any digit of the difference is not 0
    for digit in range(digits):
        subtracted = rows.factors[divisor_start + digit] * multiple
        carry += rows.factors[dividend_start + digit] - subtracted
        difference_bits |= carry & DIGIT_MASK
        carry >>= DIGIT_BITS

    if carry < 0:
        return -1
    return 1 if carry | difference_bits else 0
