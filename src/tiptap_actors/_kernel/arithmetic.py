"""This module has the integer arithmetic that counters and rosters share.

Results stop at their limits and never wrap round, and each rounding is explicit.
"""

from tiptap_actors._kernel.constants import FRACTION_BITS, TEAM_NONE, WORD_BITS, WORD_SHIFT


def taken(level: int, amount: int) -> int:
    """What a drain gets. Never more than is there, so no level wraps below zero."""
    return amount if amount < level else level  # uncompiled, `min` is ten times slower


def excess(level: int, limit: int) -> int:
    """How far a level is above a limit; 0 if it is not."""
    return level - taken(level, limit)


def added(level: int, amount: int, ceiling: int) -> int:
    """What a refill gives. A level already past the ceiling is left there."""
    return taken(excess(ceiling, level), amount)


def affordable(level: int, amount: int) -> bool:
    return amount <= level


def emptied(level: int, loss: int) -> bool:
    """Whether this loss is the one that kills. An empty level cannot be emptied again."""
    return (loss == level) & (level != 0)


def friendly(a: int, b: int) -> bool:
    return (a == b) & (a != TEAM_NONE)


def begun(remaining: int, ticks: int) -> int:
    """A countdown after a request to begin. One that is running is never restarted."""
    return remaining if remaining != 0 else max(ticks, 1)


def counted_down(remaining: int) -> int:
    return excess(remaining, 1)


def ends_now(remaining: int) -> bool:
    return remaining == 1


def scaled(amount: int, multiplier: int, bias: int) -> int:
    """An exact ratio of an amount of up to FIXED_POINT_LIMIT; see `roster.plans.fixed_point`."""
    # The product can fill a word, and Numba's words are signed.
    return (amount * multiplier + bias) >> FRACTION_BITS & (bit(FRACTION_BITS) - 1)


def quotient(numerator: int, denominator: int, up: int) -> int:
    return (numerator + (denominator - 1 if up else 0)) // denominator


def percent_of(number: int, percent: int) -> int:
    """Rounded towards 0. The number is not negative."""
    size = quotient(number * abs(percent), 100, False)
    return size if percent >= 0 else -size


def mean_towards(new: int, new_weight: int, old: int, old_weight: int) -> int:
    """The weighted mean of two numbers, rounded towards the new one."""
    pull = quotient(abs(old - new) * old_weight, new_weight + old_weight, False)
    return new + pull if old > new else new - pull


# Sets of up to 64 small numbers, such as effects or a group's rows, as the bits of a word


def bit(number: int) -> int:
    one = 1  # typed, since a literal has only 32 bits on Windows
    return one << number


def lowest(members: int) -> int:
    return _BIT_NUMBERS[_bit_hash(members & -members)]


def without_lowest(members: int) -> int:
    return members & (members - 1)


def _bit_hash(one_bit: int) -> int:
    """Each bit gives another number below 64, as the factor is a de Bruijn sequence."""
    factor = 0x03F79D71B4CB0A89
    return (one_bit * factor >> (WORD_BITS - WORD_SHIFT)) & (WORD_BITS - 1)


def _bit_numbers() -> tuple[int, ...]:
    numbers = [0] * WORD_BITS
    for number in range(WORD_BITS):
        numbers[_bit_hash(bit(number))] = number
    return tuple(numbers)


_BIT_NUMBERS = _bit_numbers()
