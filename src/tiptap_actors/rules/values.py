"""Each check here takes one value of a rule file, and converts it or raises RulesError."""

import operator
import re
from collections.abc import Callable, Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from tiptap_actors._names import NAME_RULE, choices, composed, is_name
from tiptap_actors.errors import RulesError, short_repr
from tiptap_actors.rules.model import LIMITS, Ratio

Path: TypeAlias = tuple[str | int, ...]
Table: TypeAlias = dict[str, Any]
Check: TypeAlias = Callable[[Any, Path], Any]

_NUMBER = r"\s*(\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})\s*"
_RATIO = re.compile(rf"{_NUMBER}(?:(%)\s*|/{_NUMBER})?")


def dotted(path: Path) -> str:
    """A key's path as it could be typed."""
    text = ""
    for key in path:
        if isinstance(key, int):
            text += f"[{key}]"
        else:
            text += "." + (key if re.fullmatch(r"[\w-]{1,80}", key) else short_repr(key))
    return text.removeprefix(".") or "the top level"


def refusal(path: Path, value: object, allowed: str) -> RulesError:
    if isinstance(value, bool):
        quoted = str(value).lower()
    else:
        quoted = str(value)[:80] if isinstance(value, Decimal) else short_repr(value)
    return RulesError(f"{dotted(path)} is {quoted}; {allowed}")


def require(keys: Table, path: Path, key: str, allowed: str) -> None:
    if key not in keys:
        raise RulesError(f"{dotted((*path, key))} is missing; {allowed}")


def require_known(given: str, known: Collection[str], path: Path, verb: str = "is") -> None:
    if given not in known:
        allowed = choices(given, known) if known else "the rules have none"
        raise RulesError(f"{dotted(path)} {verb} {short_repr(given)}; {allowed}")


def exact(value: Any) -> Fraction | None:
    """A number as it was typed, or None for anything else."""
    if isinstance(value, (float, np.floating)):
        value = Decimal(str(value))
    if isinstance(value, Decimal):
        # 1e999999999 is short to type and takes hours to expand.
        tame = (
            value.is_finite() and abs(value.adjusted()) < 60 and len(value.as_tuple().digits) < 60
        )
        return Fraction(value) if tame else None
    if isinstance(value, Fraction):
        return value
    try:
        return None if isinstance(value, (bool, np.bool_)) else Fraction(operator.index(value))
    except TypeError:
        return None


def wider(number: int | Fraction | None, limit: int) -> str:
    """The end of a message about a level, an amount or a time that 32 bits would hold."""
    fits = number is not None and limit < max(number, -number) <= LIMITS[32]
    return "; for larger numbers, put bits = 32 above the first table" if fits else ""


def whole(low: int, high: int, alternative: str = "", limit: int = LIMITS[32]) -> Check:
    """`limit` is the rules' own, if `high` follows from it."""

    def check(value: object, path: Path) -> int:
        number = value if type(value) is int else exact(value)
        if number is None or number.denominator != 1 or not low <= number <= high:
            quoted = isinstance(value, str) and re.fullmatch(_NUMBER, value.strip())
            quotes = ", without quotes" if quoted else ""
            allowed = f"it must be a whole number, {low} to {high}{quotes}{alternative}"
            raise refusal(path, value, allowed + wider(number, limit))
        return int(number)

    return check


def typed_ratio(text: str, value: str, path: Path) -> Fraction | None:
    """Reads `text`, which is `value` without any unit."""
    if typed := _RATIO.fullmatch(text):
        divisor = Fraction(100) if typed[2] else Fraction(Decimal(typed[3] or 1))
        return Fraction(Decimal(typed[1])) / divisor if divisor else None
    if _RATIO.fullmatch(text.replace(",", ".")):
        pointed = value.replace(",", ".")
        raise refusal(path, value, f"write a decimal with a point, as in {short_repr(pointed)}")
    return None


def ratio(most: int, alternative: str = "") -> Check:
    def check(value: object, path: Path) -> Ratio:
        number = typed_ratio(value, value, path) if isinstance(value, str) else exact(value)
        if number is None or not 0 <= number <= most:
            allowed = f'it must be a ratio, 0 to {most}, such as 0.66, "2/3" or "66%"{alternative}'
            raise refusal(path, value, allowed)
        return _reduced(number, value, path)

    return check


def _reduced(number: Fraction, value: object, path: Path) -> Ratio:
    if number.numerator > 65535 or number.denominator > 65535:
        limit = "a ratio is exact, and its reduced terms go up to 65535"
        raise refusal(path, value, f'{limit}. Write a fraction, such as "{near(number)}"')
    return Ratio(number.numerator, number.denominator)


def near(number: Fraction) -> Fraction:
    """A short fraction that a ratio can be, and never 0: that would turn the setting off."""
    short = number.limit_denominator(max(1, min(1000, 65535 // (int(number) + 1))))
    return short if 100 * number > 1 else Fraction(1, min(65535, round(1 / number)))


def flag(value: object, path: Path) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise refusal(path, value, "it must be true or false")
    return bool(value)


def word(*known: str) -> Check:
    def check(value: object, path: Path) -> str:
        if not isinstance(value, str) or value not in known:
            raise refusal(path, value, choices(value, known))
        return known[known.index(value)]

    return check


def name(value: Any, path: Path) -> str:
    if not is_name(value) or not is_name(text := composed(str.__str__(value))):
        raise refusal(path, value, NAME_RULE)
    return text
