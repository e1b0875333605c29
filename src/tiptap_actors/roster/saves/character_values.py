"""This module checks single values of a stored character, and words the errors.

Each error names the value by its *path*, the keys that lead to it from the top of the character:

    the character's levels.health is -1; it must be a whole number, 0 to 65535

msgspec cannot make these checks. The allowed keys and ranges depend on the rules, a whole number
may arrive as a float or a `Decimal`, and msgspec's errors do not say which key of a table is wrong.
"""

from collections.abc import Collection, Mapping
from typing import Any

from tiptap_actors._names import describe_choices
from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.rules.values import KeyPath, exact_number, format_path


def error_at(path: KeyPath, problem: str) -> SnapshotError:
    """Return an error which says that the value at the path has this problem."""
    return SnapshotError(f"the character's {format_path(path)} {problem}")


def wrong_value(table: Mapping[str, Any], path: KeyPath, key: str, allowed: str) -> SnapshotError:
    """Return an error that shows `table[key]`, and says what is allowed. `path` is the table's."""
    shown = short_repr(table[key]) if key in table else "missing"
    return error_at((*path, key), f"is {shown}; {allowed}")


def int_if_whole(value: object) -> object:
    """Return a whole number of any type, such as 5.0, as an `int`, and anything else as it is."""
    if isinstance(value, (int, str)):
        return value
    number = exact_number(value)
    if number is not None and number.denominator == 1:
        return int(number)
    return value


def read_int(table: Mapping[str, Any], path: KeyPath, key: str, low: int, high: int) -> int:
    """Return `table[key]`, or raise SnapshotError unless it is a whole number in the range."""
    value = table.get(key)
    if type(value) is not int:
        value = int_if_whole(value)
    if type(value) is not int or not low <= value <= high:
        raise wrong_value(table, path, key, f"it must be a whole number, {low} to {high}")
    return value


def checked_table(
    value: object, path: KeyPath, known_keys: Collection[str] | None = None
) -> dict[str, Any]:
    """Return the value, or raise SnapshotError unless it is a dictionary.

    If `known_keys` is given, any other key is refused too.
    """
    if not isinstance(value, dict):
        raise error_at(path, f"is {short_repr(value)}; it must be a dictionary")
    if known_keys is None:
        return value
    for key in value:
        if key not in known_keys:
            allowed = describe_choices(key, known_keys) if known_keys else "these rules have none"
            shown_key = key if isinstance(key, str) else short_repr(key)
            raise error_at((*path, shown_key), f"is unknown; {allowed}")
    return value
