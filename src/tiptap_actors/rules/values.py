"""This module has the checks of single values in a rule file, and builds their error messages.

A *check* is a function `check(value, path)`. It returns the value in the form that the model holds,
or raises RulesError. Here, `check_bool` and `check_name` are checks themselves. `whole_number`,
`ratio` and `one_of` return a check, as in `whole_number(1, 255)`.
"""

import operator
import re
from collections.abc import Callable, Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from tiptap_actors._names import NAME_RULE, describe_choices, is_name, normalize_name
from tiptap_actors.errors import RulesError, short_repr
from tiptap_actors.rules.model import LIMITS, MAX_RATIO_TERM, Ratio

KeyPath: TypeAlias = tuple[str | int, ...]
"""The keys and list positions that lead to a value, as in `("damage", "fire", "absorb", 0)`."""
Table: TypeAlias = dict[str, Any]
Check: TypeAlias = Callable[[Any, KeyPath], Any]

_MAX_QUOTED_CHARACTERS = 80
_MAX_DECIMAL_DIGITS = 60
_MAX_SUGGESTED_DENOMINATOR = 1000

_BARE_KEY = re.compile(rf"[\w-]{{1,{_MAX_QUOTED_CHARACTERS}}}")
# This matches 2, 2.5 or .5. The bound of 30 digits on each side keeps a number quick to convert.
_NUMBER = r"(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})"
# This matches "0.66", "66%" or "2/3", whether as a ratio or as the number in a time or a rate. One
# of `parsing._HINTS` spots the same forms without their quotes. The command line's options have a
# pattern of their own, in `cli/shared/options.py`.
_RATIO = re.compile(
    rf"\s*(?P<number>{_NUMBER})\s*(?:(?P<percent>%)\s*|/\s*(?P<divisor>{_NUMBER})\s*)?"
)


# Error messages


def format_path(path: KeyPath) -> str:
    """Return a path as it could be typed, such as `damage.fire.absorb[0]`."""
    text = ""
    for key in path:
        if isinstance(key, int):
            text += f"[{key}]"
        elif _BARE_KEY.fullmatch(key):
            text += f".{key}"
        else:
            text += f".{short_repr(key)}"
    return text.removeprefix(".") or "the top level"


def bad_value(path: KeyPath, value: object, advice: str) -> RulesError:
    """Return the error "PATH is VALUE; ADVICE", with the value spelt as a rule file spells it."""
    if isinstance(value, bool):
        quoted = str(value).lower()
    elif isinstance(value, Decimal):
        quoted = str(value)[:_MAX_QUOTED_CHARACTERS]
    else:
        quoted = short_repr(value)
    return RulesError(f"{format_path(path)} is {quoted}; {advice}")


def require_key(table: Table, path: KeyPath, key: str, advice: str) -> None:
    """Raise RulesError unless the table, which lies at `path`, has the key."""
    if key not in table:
        raise RulesError(f"{format_path((*path, key))} is missing; {advice}")


def require_known(name: str, known_names: Collection[str], path: KeyPath, verb: str = "is") -> None:
    """Raise RulesError unless a name is known. `verb` joins the path to the name in the message."""
    if name not in known_names:
        advice = describe_choices(name, known_names) if known_names else "the rules have none"
        raise RulesError(f"{format_path(path)} {verb} {short_repr(name)}; {advice}")


def advice_on_32_bits(number: int | Fraction | None, limit: int) -> str:
    """Return advice to use `bits = 32` if only that would hold the number, and otherwise ""."""
    if number is not None and limit < max(number, -number) <= LIMITS[32]:
        return "; for larger numbers, put bits = 32 above the first table"
    return ""


# Numbers


def exact_number(value: Any) -> Fraction | None:
    """Return a number as the exact fraction that was typed, so that 0.66 is 33/50.

    Return None for anything else, including a bool, text, and a decimal that is absurdly long.
    """
    if isinstance(value, (float, np.floating)):
        value = Decimal(str(value))
    if isinstance(value, Decimal):
        return Fraction(value) if _has_reasonable_size(value) else None
    if isinstance(value, Fraction):
        return value
    if isinstance(value, (bool, np.bool_)):
        return None
    try:
        return Fraction(operator.index(value))
    except TypeError:
        return None


def _has_reasonable_size(number: Decimal) -> bool:
    """Return whether a decimal is short enough to turn into a fraction.

    1e999999999 is quick to type, but working out all of its digits would take hours.
    """
    return (
        number.is_finite()
        and abs(number.adjusted()) < _MAX_DECIMAL_DIGITS
        and len(number.as_tuple().digits) < _MAX_DECIMAL_DIGITS
    )


def whole_number(low: int, high: int, alternative: str = "", limit: int = LIMITS[32]) -> Check:
    """Return the check of a whole number from `low` to `high`.

    `alternative` is added to the error, to say what else the key takes. If `high` follows from the
    rules' limit, give that as `limit`, so that the error can suggest 32 bits.
    """

    def check(value: object, path: KeyPath) -> int:
        number = value if type(value) is int else exact_number(value)
        if number is not None and number.denominator == 1 and low <= number <= high:
            return int(number)

        advice = f"it must be a whole number, {low} to {high}"
        if isinstance(value, str) and re.fullmatch(_NUMBER, value.strip()):
            advice += ", without quotes"
        raise bad_value(path, value, advice + alternative + advice_on_32_bits(number, limit))

    return check


def parse_ratio(text: str, whole_value: str, path: KeyPath) -> Fraction | None:
    """Return the number in text such as "0.66", "66%" or "2/3", or None if it is not one of those.

    `text` may be only a part of `whole_value`, such as the "2.5" of "2.5s". Raises RulesError,
    which quotes the whole value, if the text has a comma in place of a decimal point.
    """
    match = _RATIO.fullmatch(text)
    if match is None:
        if _RATIO.fullmatch(text.replace(",", ".")):
            corrected = short_repr(whole_value.replace(",", "."))
            raise bad_value(path, whole_value, f"write a decimal with a point, as in {corrected}")
        return None

    divisor_text = "100" if match["percent"] else match["divisor"] or "1"
    divisor = Fraction(Decimal(divisor_text))
    if divisor == 0:
        return None
    return Fraction(Decimal(match["number"])) / divisor


def ratio(high: int, alternative: str = "") -> Check:
    """Return the check of a ratio from 0 to `high`. `alternative` is as for `whole_number`."""

    def check(value: object, path: KeyPath) -> Ratio:
        number = parse_ratio(value, value, path) if isinstance(value, str) else exact_number(value)
        if number is None or not 0 <= number <= high:
            advice = f'it must be a ratio, 0 to {high}, such as 0.66, "2/3" or "66%"{alternative}'
            raise bad_value(path, value, advice)
        if max(number.numerator, number.denominator) > MAX_RATIO_TERM:
            problem = f"a ratio is exact, and its reduced terms go up to {MAX_RATIO_TERM}"
            advice = f'Write a fraction, such as "{nearby_fraction(number)}"'
            raise bad_value(path, value, f"{problem}. {advice}")
        return Ratio(number.numerator, number.denominator)

    return check


def nearby_fraction(number: Fraction) -> Fraction:
    """Return a short fraction close to a positive number, for an error to suggest.

    It is never 0, which would turn the setting off.
    """
    if number <= Fraction(1, 100):  # for so small a number, the nearest 1/N is close enough
        return Fraction(1, min(MAX_RATIO_TERM, round(1 / number)))
    # A larger denominator could take the numerator past its limit.
    largest_denominator = MAX_RATIO_TERM // (int(number) + 1)
    return number.limit_denominator(max(1, min(_MAX_SUGGESTED_DENOMINATOR, largest_denominator)))


# Bools, words and names


def check_bool(value: object, path: KeyPath) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise bad_value(path, value, "it must be true or false")
    return bool(value)


def one_of(*words: str) -> Check:
    """Return the check of a value that must be one of these words."""

    def check(value: object, path: KeyPath) -> str:
        if not isinstance(value, str) or value not in words:
            raise bad_value(path, value, describe_choices(value, words))
        return words[words.index(value)]  # a plain str, even if the value is of a subclass

    return check


def check_name(value: Any, path: KeyPath) -> str:
    """Return a name that the game has chosen, as a plain str in Unicode's composed form."""
    if is_name(value):
        plain_text = str.__str__(value)  # a subclass, such as an enum, may have its own __str__
        name = normalize_name(plain_text)
        if is_name(name):  # normalizing splits a few characters, so the name may now be too long
            return name
    raise bad_value(path, value, NAME_RULE)
