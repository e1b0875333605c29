"""These functions build the check of a table or a list from the checks of what it holds."""

from collections.abc import Mapping
from typing import Any

from tiptap_actors._names import NAME_RULE, choices, is_name
from tiptap_actors.errors import RulesError, short_repr
from tiptap_actors.rules.overriding import UNSET
from tiptap_actors.rules.values import Check, Path, dotted, name, refusal

# TOML puts a key that is typed at the end of a file into the last table.
_TOP_KEYS = ("life", "ticks_per_second", "bits", "clocks")


def table(alternative: str = "", /, **checks: Check) -> Check:
    def check(value: object, path: Path) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise refusal(path, value, f"it must be a table{alternative}")
        for key, item in value.items():
            if key not in checks:
                place = (*path, key if isinstance(key, str) else short_repr(key))
                if key in _TOP_KEYS:
                    raise refusal(place, item, "the key belongs at the top, above the first table")
                raise refusal(place, item, f"the key is unknown: {choices(key, checks)}")
        return {key: checks[key](item, (*path, key)) for key, item in value.items()}

    return check


def named(each: Check, most: int, free: str | None = None) -> Check:
    """A table whose keys are the game's own names. The name `free` is not counted."""

    def check(value: object, path: Path) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise refusal(path, value, "it must be a table of names")
        if (count := len(value) - (free in value)) > most:
            raise RulesError(f"{dotted(path)} has {count} names; the limit is {most}")
        checked = {}
        for key, item in value.items():
            if not is_name(key):
                raise RulesError(f"{dotted(path)} has the name {short_repr(key)}; {NAME_RULE}")
            if (spelling := name(key, path)) in checked:
                raise RulesError(
                    f"{dotted(path)} has {short_repr(key)} twice, in two Unicode spellings"
                )
            checked[spelling] = each(item, (*path, key))
        return checked

    return check


def listed(each: Check, most: int, description: str) -> Check:
    def check(value: object, path: Path) -> tuple[Any, ...]:
        if not isinstance(value, (list, tuple)) or len(value) > most:
            raise refusal(path, value, f"it must be {description}")
        return tuple(each(item, (*path, position)) for position, item in enumerate(value))

    return check


def unless(off: str | bool, otherwise: Check) -> Check:
    """`off` turns the setting off, which the model knows as None."""

    def check(value: object, path: Path) -> Any:
        return None if isinstance(value, type(off)) and value == off else otherwise(value, path)

    return check


def either(keys: Check, first: tuple[str, ...], second: tuple[str, ...]) -> Check:
    """A table that has keys of one group or of the other. Those it has unset the others.

    So in merging, a `rate` replaces an inherited `amount`.
    """

    def check(value: Any, path: Path) -> dict[str, Any]:
        checked: dict[str, Any] = keys(value, path)
        if given := [key for key in second if key in checked]:
            if checked.keys() & first:
                allowed = f"give either {' and '.join(first)}, or {' and '.join(second)}"
                raise refusal((*path, given[0]), value[given[0]], allowed)
            return checked | dict.fromkeys(first, UNSET)
        return checked | dict.fromkeys(second, UNSET) if checked.keys() & first else checked

    return check


def table_or(as_table: Check, otherwise: Check) -> Check:
    def check(value: object, path: Path) -> Any:
        return (as_table if isinstance(value, Mapping) else otherwise)(value, path)

    return check
