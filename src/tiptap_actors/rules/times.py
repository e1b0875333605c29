"""This module checks tick counts and rates. With `ticks_per_second`, they may be in real time."""

import re
from fractions import Fraction
from typing import NamedTuple

from tiptap_actors.rules.model import Effect, Model, Ratio
from tiptap_actors.rules.values import (
    Check,
    Path,
    exact,
    near,
    refusal,
    typed_ratio,
    whole,
    wider,
)

_SECONDS: dict[str, Fraction | int] = {
    "ms": Fraction(1, 1000),
    "s": 1,
    "min": 60,
    "h": 3600,
    "d": 86400,
}
TIME = re.compile(r"([^%]{1,100}?)(ms|s|min|h|d)\s*")
_PER_TIME = re.compile(r"/\s*+(?P<count>[\d.,]{0,61}+)\s*+(?P<unit>ms|s|min|h|d)\s*$")


class Units(NamedTuple):
    """What decides which counts of ticks are allowed. The first two are keys at a file's top."""

    ticks_per_second: int | None
    limit: int
    is_on_clock: bool = False  # whether the count is that of an effect with a `clock`


def units_of(effect: Effect, model: Model) -> Units:
    return Units(model.ticks_per_second, model.limit, effect.clock is not None)


def _ticks_in(unit: str, units: Units, value: str, path: Path) -> Fraction:
    if units.is_on_clock:
        advice = "an effect with a clock counts that clock's ticks, so give a whole number"
        raise refusal(path, value, advice)
    if units.ticks_per_second is None:
        advice = "to use seconds, put a line like ticks_per_second = 60 above the first table"
        raise refusal(path, value, advice)
    return Fraction(_SECONDS[unit] * units.ticks_per_second)


def ticks(units: Units, low: int, alternative: str = "", has_forever: bool = False) -> Check:
    """Where the limit itself means forever, a count must be below it."""
    times, high = ', or a time such as "2.5s" or "300ms"', units.limit - has_forever
    takes_times = units.ticks_per_second and not units.is_on_clock
    in_ticks = whole(low, high, alternative + (times if takes_times else ""), units.limit)

    def check(value: object, path: Path) -> int:
        time = TIME.fullmatch(value) if isinstance(value, str) else None
        if not time or (number := typed_ratio(time[1], time[0], path)) is None:
            return int(in_ticks(value, path))
        count = int(number * _ticks_in(time[2], units, time[0], path) + Fraction(1, 2))
        count = max(count, 1) if number else 0
        if not low <= count <= high:
            allowed = f"that is {count} ticks, and it must be {low} to {high}{alternative}"
            raise refusal(path, value, allowed + wider(count, units.limit))
        return count

    return check


def ticks_in_call(time: str, units: Units, low: int) -> int:
    """Return the ticks in a time that a call gives for an effect. Raises RulesError."""
    return int(ticks(units, low, has_forever=True)(time, ("ticks",)))


def rate(units: Units) -> Check:
    """Gives points a tick."""

    def check(value: object, path: Path) -> Ratio:
        number = _typed_rate(value, units, path) if isinstance(value, str) else exact(value)
        if number is None or not 0 <= number <= units.limit:
            examples = '2, "19/800", "2.5/s" or "3/5s"'
            allowed = f"it must be 0 to {units.limit} points a tick, such as {examples}"
            raise refusal(path, value, allowed + wider(number, units.limit))
        if max(number.numerator, number.denominator) > units.limit:
            raise refusal(path, value, _too_fine(number, units.limit))
        return Ratio(number.numerator, number.denominator)

    return check


def _typed_rate(value: str, units: Units, path: Path) -> Fraction | None:
    """Return the points a tick in text such as "19/800" or "3/5s", or None if it is no rate."""
    if "%" in value:  # "5%/s" would read as a twentieth of a point
        raise refusal(path, value, "a rate is in points, not in percent of the maximum")
    per = _PER_TIME.search(value)
    if per is None:
        return typed_ratio(value, value, path)
    points = typed_ratio(value[: per.start()], value, path)
    count = typed_ratio(per["count"] or "1", value, path)
    if points is None or not count:
        return None
    return points / (count * _ticks_in(per["unit"], units, value, path))


def _too_fine(number: Fraction, limit: int) -> str:
    """Return the advice for a rate whose numerator or denominator is above the limit."""
    advice = f"that is exactly {number} of a point a tick, and each side can be at most {limit}"
    advice += wider(max(number.numerator, number.denominator), limit)
    shorter = near(number)
    if abs(shorter - number) < number / 100:
        advice += f'. A fraction that fits is close, such as "{shorter}"'
    return advice
