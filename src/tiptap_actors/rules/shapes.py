"""These functions build the check of a table or a list from the checks of what it holds.

For example, `table_of_names(table(max=whole_number(0, 9)), 16)` checks up to 16 entries such as
`health = { max = 5 }`. `values` says what a check is.
"""

from collections.abc import Mapping
from typing import Any

from tiptap_actors._names import NAME_RULE, describe_choices, is_name
from tiptap_actors.errors import RulesError, short_repr
from tiptap_actors.rules.overriding import UNSET
from tiptap_actors.rules.values import Check, KeyPath, Table, bad_value, check_name, format_path

# TOML puts a key that is typed at the end of a file into the last table, so these get a hint.
_TOP_LEVEL_KEYS = ("life", "ticks_per_second", "bits", "clocks")


def table(alternative: str = "", /, **checks: Check) -> Check:
    """Return the check of a table with fixed keys, given the check of each key.

    Any key may be missing, since a kind's table holds only what it overrides. `alternative` ends
    the error for a value that is not a table, with an example or with what else the key takes.
    """

    def check(value: object, path: KeyPath) -> Table:
        if not isinstance(value, Mapping):
            raise bad_value(path, value, f"it must be a table{alternative}")
        for key, item in value.items():
            if key not in checks:
                raise _unknown_key(path, key, item, checks)
        return {key: checks[key](item, (*path, key)) for key, item in value.items()}

    return check


def _unknown_key(path: KeyPath, key: object, item: object, checks: dict[str, Check]) -> RulesError:
    """Return the error for a key that the table at `path` does not take."""
    key_path = (*path, key if isinstance(key, str) else short_repr(key))
    if key in _TOP_LEVEL_KEYS:
        return bad_value(key_path, item, "the key belongs at the top, above the first table")
    return bad_value(key_path, item, f"the key is unknown: {describe_choices(key, checks)}")


def table_of_names(check_item: Check, max_names: int, uncounted: str | None = None) -> Check:
    """Return the check of a table whose keys are the game's own names, such as `[resources]`.

    The name `uncounted` does not count towards `max_names`.
    """

    def check(value: object, path: KeyPath) -> Table:
        if not isinstance(value, Mapping):
            raise bad_value(path, value, "it must be a table of names")
        count = len(value) - 1 if uncounted in value else len(value)
        if count > max_names:
            raise RulesError(f"{format_path(path)} has {count} names; the limit is {max_names}")

        checked = {}
        for key, item in value.items():
            if not is_name(key):
                raise RulesError(f"{format_path(path)} has the name {short_repr(key)}; {NAME_RULE}")
            name = check_name(key, path)
            if name in checked:
                raise RulesError(
                    f"{format_path(path)} has {short_repr(key)} twice, in two Unicode spellings"
                )
            checked[name] = check_item(item, (*path, key))
        return checked

    return check


def list_of(check_item: Check, max_items: int, description: str) -> Check:
    """Return the check of a list, which gives a tuple. Its error says "it must be DESCRIPTION"."""

    def check(value: object, path: KeyPath) -> tuple[Any, ...]:
        if not isinstance(value, (list, tuple)) or len(value) > max_items:
            raise bad_value(path, value, f"it must be {description}")
        return tuple(check_item(item, (*path, position)) for position, item in enumerate(value))

    return check


def off_or(off: str | bool, check_other: Check) -> Check:
    """Return the check of a setting that the value `off`, such as "blocked" or false, turns off.

    The check gives None for that value, and passes any other to `check_other`.
    """

    def check(value: object, path: KeyPath) -> Any:
        is_off = isinstance(value, type(off)) and value == off  # by type too, since 0 == False
        return None if is_off else check_other(value, path)

    return check


def table_or(check_table: Check, check_other: Check) -> Check:
    """Return a check that passes a table to `check_table`, and any other value to `check_other`."""

    def check(value: object, path: KeyPath) -> Any:
        if isinstance(value, Mapping):
            return check_table(value, path)
        return check_other(value, path)

    return check


def exclusive_keys(check_table: Check, first: tuple[str, ...], second: tuple[str, ...]) -> Check:
    """Return the check of a table that may have keys of one group or of the other, but not both.

    If the table uses one group, the check sets each key of the other group to UNSET. So when tables
    are merged, a kind's `rate` replaces the `amount` that it would have inherited.
    """

    def check(value: Any, path: KeyPath) -> Table:
        checked: Table = check_table(value, path)
        given_of_first = [key for key in first if key in checked]
        given_of_second = [key for key in second if key in checked]
        if given_of_first and given_of_second:
            key = given_of_second[0]
            advice = f"give either {' and '.join(first)}, or {' and '.join(second)}"
            raise bad_value((*path, key), value[key], advice)
        if given_of_first:
            return checked | dict.fromkeys(second, UNSET)
        if given_of_second:
            return checked | dict.fromkeys(first, UNSET)
        return checked

    return check
