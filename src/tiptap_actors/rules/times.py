"""This module checks tick counts and rates. With `ticks_per_second`, they may be in seconds."""

import re
from fractions import Fraction

from tiptap_actors.rules.model import Ratio
from tiptap_actors.rules.values import Check, Path, exact, reduced, refusal, typed_ratio, whole

_TIME = re.compile(r"([^%]{1,100}?)(m?s)\s*")
_A_SECOND = re.compile(r"/\s*s\s*$")


def _needed(per_second: int | None, value: str, path: Path) -> int:
    if per_second is None:
        advice = "to use seconds, put a line like ticks_per_second = 60 above the first table"
        raise refusal(path, value, advice)
    return per_second


def ticks(per_second: int | None, low: int, high: int = 65535, alternative: str = "") -> Check:
    times = ', or a time such as "2.5s" or "300ms"'
    in_ticks = whole(low, high, alternative + (times if per_second else ""))

    def check(value: object, path: Path) -> int:
        time = _TIME.fullmatch(value) if isinstance(value, str) else None
        if not time or (number := typed_ratio(time[1], time[0], path)) is None:
            return int(in_ticks(value, path))
        seconds = number / 1000 if time[2] == "ms" else number
        count = int(seconds * _needed(per_second, time[0], path) + Fraction(1, 2))
        count = max(count, 1) if seconds else 0
        if not low <= count <= high:
            allowed = f"that is {count} ticks, and it must be {low} to {high}{alternative}"
            raise refusal(path, value, allowed)
        return count

    return check


def rate(per_second: int | None) -> Check:
    """Gives points a tick."""

    def check(value: object, path: Path) -> Ratio:
        if not isinstance(value, str):
            number = exact(value)
        elif "%" in value:  # "5%/s" would read as a twentieth of a point
            raise refusal(path, value, "a rate is in points, not in percent of the maximum")
        else:
            text, by_second = _A_SECOND.subn("", value)
            number = typed_ratio(text, value, path)
            if by_second and number is not None:
                number /= _needed(per_second, value, path)
        if number is None or not 0 <= number <= 65535:
            allowed = 'it must be 0 to 65535 points a tick, such as 2, "19/800" or "2.5/s"'
            raise refusal(path, value, allowed)
        return reduced(number, value, path)

    return check
