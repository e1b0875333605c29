"""This module has the integer arithmetic that counters and rosters share.

Results stop at their limits and never wrap round, and each rounding is explicit. Conditions are
joined with `&` and not `and`, so that the compiled code has no branch.
"""

from tiptap_actors._kernel.constants import FRACTION_BITS, TEAM_NONE, WORD_BITS, WORD_SHIFT

# Levels


def amount_taken(level: int, amount: int) -> int:
    """Return how much a drain takes. That is at most the level, so no level wraps below 0."""
    return amount if amount < level else level  # uncompiled, `min` is ten times slower


def excess(level: int, limit: int) -> int:
    """Return how far a level is above a limit, or 0 if it is not above it."""
    return level - amount_taken(level, limit)


def amount_added(level: int, amount: int, ceiling: int) -> int:
    """Return how much a refill adds. A level that is already past the ceiling is left there."""
    return amount_taken(excess(ceiling, level), amount)


def can_afford(level: int, amount: int) -> bool:
    return amount <= level


def loss_empties(level: int, loss: int) -> bool:
    """Return whether this loss takes the last of a level. An empty one cannot be emptied again."""
    return (loss == level) & (level != 0)


# Teams


def friendly(first_team: int, second_team: int) -> bool:
    """Return whether two teams are the same one, other than the free-for-all TEAM_NONE."""
    return (first_team == second_team) & (first_team != TEAM_NONE)


# Countdowns, which hold the ticks remaining and are 0 when they are not running


def begin_countdown(remaining: int, ticks: int) -> int:
    """Return a countdown after a request to begin it. One that is running is never restarted."""
    return remaining if remaining != 0 else max(ticks, 1)


def count_down(remaining: int) -> int:
    """Return a countdown one tick later."""
    return excess(remaining, 1)


def ends_now(remaining: int) -> bool:
    """Return whether this tick is the one that takes a countdown to 0."""
    return remaining == 1


# Ratios


def scale_in_fixed_point(amount: int, multiplier: int, bias: int) -> int:
    """Return an amount times a ratio, with no division. It is exact up to FIXED_POINT_LIMIT.

    `fixed_point`, in `roster.tables.hit_plans`, turns a ratio and its rounding into the multiplier
    and the bias.
    """
    # The product can fill a word, and Numba's words are signed. The mask drops the copies of the
    # sign that its shift would bring in.
    return (amount * multiplier + bias) >> FRACTION_BITS & (bit(FRACTION_BITS) - 1)


def divide(numerator: int, denominator: int, rounds_up: int) -> int:
    """Return the quotient of two numbers that are not negative, rounded up or down."""
    return (numerator + (denominator - 1 if rounds_up else 0)) // denominator


def percent_of(number: int, percent: int) -> int:
    """Return a percentage of a number, rounded towards 0. Only the percentage may be negative."""
    size = divide(number * abs(percent), 100, False)
    return size if percent >= 0 else -size


def mean_towards(new: int, new_weight: int, old: int, old_weight: int) -> int:
    """Return the weighted mean of two numbers, rounded towards the new one."""
    distance = divide(abs(old - new) * old_weight, new_weight + old_weight, False)
    return new + distance if old > new else new - distance


# Sets of the numbers 0 to 63, such as effects or a group's rows, as the bits of a word


def bit(number: int) -> int:
    """Return a word in which only this bit is set."""
    one = 1  # the .pxd gives this 64 bits, since a literal has only 32 on Windows
    return one << number


def lowest_bit(members: int) -> int:
    """Return the number of the lowest bit that is set. For an empty set the result is arbitrary."""
    only_lowest = members & -members
    return _BIT_NUMBERS[_bit_hash(only_lowest)]


def without_lowest_bit(members: int) -> int:
    return members & (members - 1)


def _bit_hash(one_bit: int) -> int:
    """Return a different number below 64 for each of the 64 words that have one bit set.

    Multiplying by such a word shifts the constant left. The constant is a de Bruijn sequence, which
    means that each shift brings a different pattern into the top six bits.
    """
    de_bruijn = 0x03F79D71B4CB0A89
    return (one_bit * de_bruijn >> (WORD_BITS - WORD_SHIFT)) & (WORD_BITS - 1)


def _make_bit_numbers() -> tuple[int, ...]:
    """Return the table that turns a `_bit_hash` back into the number of its bit."""
    numbers = [0] * WORD_BITS
    for number in range(WORD_BITS):
        numbers[_bit_hash(bit(number))] = number
    return tuple(numbers)


_BIT_NUMBERS = _make_bit_numbers()
