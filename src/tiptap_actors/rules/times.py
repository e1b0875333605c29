"""This module has the checks of tick counts and of rates.

With `ticks_per_second` in the rules, either may be given in real time, as "2.5s" or "3/5s". The
checks convert that to ticks, so the model holds no seconds. A roster's calls read their times here
too.
"""

import re
from fractions import Fraction
from typing import NamedTuple

from tiptap_actors.rules.model import Effect, Model, Ratio
from tiptap_actors.rules.values import (
    Check,
    KeyPath,
    advice_on_32_bits,
    bad_value,
    exact_number,
    nearby_fraction,
    parse_ratio,
    whole_number,
)

# To add a unit, list it here and in the patterns `TIME` and `_PER_TIME`. List it in `docs/rules.md`
# too, and in the pattern of `parsing._HINTS` that spots a time without its quotes.
# `roster/tables/regen.py` has its own list, of the units in which its messages may spell a rate.
_SECONDS_IN_UNIT: dict[str, Fraction | int] = {
    "ms": Fraction(1, 1000),
    "s": 1,
    "min": 60,
    "h": 3600,
    "d": 86400,
}
TIME = re.compile(r"(?P<number>[^%]{1,100}?)(?P<unit>ms|s|min|h|d)\s*")
"""Matches text that ends in a unit of time. Whether the rest is a number is checked afterwards."""
_PER_TIME = re.compile(r"/\s*+(?P<count>[\d.,]{0,61}+)\s*+(?P<unit>ms|s|min|h|d)\s*$")
"""Finds the end of a rate, such as "/s" or "/10min".

The 61 is the longest number that `values` reads, which has 30 digits on each side of its point.
"""


class Units(NamedTuple):
    """What decides how a number or a time is read, and how large it may be."""

    ticks_per_second: int | None
    limit: int  # the largest level, amount or tick count, which follows from `bits`
    is_on_clock: bool = False  # whether the count is that of an effect with a `clock`


def units_of(effect: Effect, model: Model) -> Units:
    """Return the units in which an effect's times are read."""
    return Units(model.ticks_per_second, model.limit, is_on_clock=effect.clock is not None)


def _ticks_in_unit(unit: str, units: Units, value: str, path: KeyPath) -> Fraction:
    """Return the ticks in a unit such as "min". Raises RulesError if real time is not allowed."""
    if units.is_on_clock:
        advice = "an effect with a clock counts that clock's ticks, so give a whole number"
        raise bad_value(path, value, advice)
    if units.ticks_per_second is None:
        advice = "to use seconds, put a line like ticks_per_second = 60 above the first table"
        raise bad_value(path, value, advice)
    return Fraction(_SECONDS_IN_UNIT[unit] * units.ticks_per_second)


# Tick counts


def tick_count(units: Units, low: int, alternative: str = "", has_forever: bool = False) -> Check:
    """Return the check of a count of at least `low` ticks, given as a number or as a time.

    With `has_forever`, the rules' limit itself stands for forever, so a count must be below it.
    `alternative` is added to the error, to say what else the key takes.
    """
    high = units.limit - 1 if has_forever else units.limit
    alternatives = alternative
    if units.ticks_per_second and not units.is_on_clock:
        alternatives += ', or a time such as "2.5s" or "300ms"'
    check_number = whole_number(low, high, alternatives, units.limit)

    def check(value: object, path: KeyPath) -> int:
        count = _parse_time(value, units, path) if isinstance(value, str) else None
        if count is None:
            return int(check_number(value, path))
        if not low <= count <= high:
            advice = f"that is {count} ticks, and it must be {low} to {high}{alternative}"
            raise bad_value(path, value, advice + advice_on_32_bits(count, units.limit))
        return count

    return check


def _parse_time(text: str, units: Units, path: KeyPath) -> int | None:
    """Return the ticks in text such as "2.5s", or None if the text is not a time.

    The result is the nearest tick, with halves going up. Only a time of zero becomes 0.
    """
    match = TIME.fullmatch(text)
    if match is None:
        return None
    time = match.group()  # a plain str, even if the text is of a subclass
    number = parse_ratio(match["number"], time, path)
    if number is None:
        return None

    exact_ticks = number * _ticks_in_unit(match["unit"], units, time, path)
    if exact_ticks == 0:
        return 0
    return max(int(exact_ticks + Fraction(1, 2)), 1)


def ticks_in_call(time: str, units: Units, low: int) -> int:
    """Return the ticks in a time that a call gives for an effect. Raises RulesError."""
    check = tick_count(units, low, has_forever=True)
    return int(check(time, ("ticks",)))


# Rates


def rate(units: Units) -> Check:
    """Return the check of a rate of regen or decay, which gives the points in each tick."""

    def check(value: object, path: KeyPath) -> Ratio:
        number = _parse_rate(value, units, path) if isinstance(value, str) else exact_number(value)
        if number is None or not 0 <= number <= units.limit:
            examples = '2, "19/800", "2.5/s" or "3/5s"'
            advice = f"it must be 0 to {units.limit} points a tick, such as {examples}"
            raise bad_value(path, value, advice + advice_on_32_bits(number, units.limit))
        if max(number.numerator, number.denominator) > units.limit:
            raise bad_value(path, value, _advice_on_large_terms(number, units.limit))
        return Ratio(number.numerator, number.denominator)

    return check


def _parse_rate(text: str, units: Units, path: KeyPath) -> Fraction | None:
    """Return the points a tick in text such as "19/800" or "3/5s", or None if it is no rate."""
    if "%" in text:  # "5%/s" would read as a twentieth of a point
        raise bad_value(path, text, "a rate is in points, not in percent of the maximum")
    per_time = _PER_TIME.search(text)
    if per_time is None:
        return parse_ratio(text, text, path)

    points = parse_ratio(text[: per_time.start()], text, path)
    unit_count = parse_ratio(per_time["count"] or "1", text, path)
    if points is None or not unit_count:
        return None
    return points / (unit_count * _ticks_in_unit(per_time["unit"], units, text, path))


def _advice_on_large_terms(number: Fraction, limit: int) -> str:
    """Return the advice for a rate whose numerator or denominator is above the limit."""
    advice = f"that is exactly {number} of a point a tick, and each side can be at most {limit}"
    advice += advice_on_32_bits(max(number.numerator, number.denominator), limit)
    suggestion = nearby_fraction(number)
    is_within_one_percent = abs(suggestion - number) < number / 100
    if is_within_one_percent:
        advice += f'. A fraction that fits is close, such as "{suggestion}"'
    return advice
