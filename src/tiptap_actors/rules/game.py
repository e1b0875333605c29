"""A rule file's `[game]` table holds the game's own values. This module checks and freezes it.

The library gives those values no meaning. The model keeps them as JSON text, which can be hashed
and tells 1 from 1.0 and from true. For a kind, it keeps only a *patch*, with what differs from the
top level's table, so that a thousand kinds do not repeat the whole table. A game reads the values
through a `GameTable`.
"""

import json
import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from tiptap_actors._names import normalize_name
from tiptap_actors.errors import RulesError
from tiptap_actors.rules.model import Model
from tiptap_actors.rules.shapes import list_of, table_of_names
from tiptap_actors.rules.values import KeyPath, Table, bad_value, format_path

MAX_DEPTH = 16
MAX_ITEMS = 65535  # in one table or list


def _check_value(value: object, path: KeyPath) -> object:
    """Return a value from a `game` table in a form that JSON can hold. Raises RulesError."""
    _check_depth(path)
    if isinstance(value, np.generic):
        value = value.item()
    match value:
        case Mapping():
            return check_table(value, path)
        case list() | tuple():
            return _check_list(value, path)
        case str():
            return normalize_name(value)
        case int() if -(2**63) <= value < 2**63:  # which includes a bool
            return value
        case float() | Decimal() if _fits_in_float(value):
            return float(value)
    advice = "it must be a 64-bit number, true, false, text in quotes, a list or a table"
    raise bad_value(path, value, advice)


check_table = table_of_names(_check_value, MAX_ITEMS)
_check_list = list_of(_check_value, MAX_ITEMS, f"a list of at most {MAX_ITEMS} values")


def _check_depth(path: KeyPath) -> None:
    """Raise RulesError if a value lies too deep in its `game` table."""
    game_position = 2 if path[0] == "kinds" else 0  # a kind's path starts with kinds.NAME.game
    if len(path) - game_position > MAX_DEPTH:
        outermost_key = format_path(path[: game_position + 2])
        raise RulesError(f"{outermost_key} is nested more than {MAX_DEPTH} deep")


def _fits_in_float(number: float | Decimal) -> bool:
    """Return whether a number is not NaN, and would become infinite only if it was typed as inf."""
    as_decimal = Decimal(number)
    if as_decimal.is_nan():
        return False
    return math.isfinite(number) or as_decimal.is_infinite()


def as_json(value: object) -> str:
    """Return the text that stands for a value in the model. Equal values give the same text."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def patch_between(old: Table, new: Table) -> Table:
    """Return the patch that turns one table into another, as a JSON merge patch (RFC 7386).

    The patch has the keys whose values differ, and None for each key that the new table lacks.
    """
    patch: Table = dict.fromkeys(old.keys() - new.keys())
    for key, new_value in new.items():
        old_value = old.get(key)
        if new_value is old_value:  # merging shares whatever a kind leaves alone
            continue
        if isinstance(new_value, dict) and isinstance(old_value, dict):
            inner_patch = patch_between(old_value, new_value)
            if inner_patch:
                patch[key] = inner_patch
        elif as_json(new_value) != as_json(old_value):
            patch[key] = new_value
    return patch


def table_of_kind(model: Model, kind_number: int) -> Table:
    """Return a new copy of the top level's `game` table, with a kind's patch applied."""
    return _apply_patch(json.loads(model.game), json.loads(model.kinds[kind_number].game))


def _apply_patch(table: Table, patch: Table) -> Table:
    """Return the patched table with its keys sorted. This also changes the table that is given."""
    for key, value in patch.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            table[key] = _apply_patch(table[key], value)
        elif value is None:
            del table[key]
        else:
            table[key] = value
    return dict(sorted(table.items()))


class GameTable(Mapping[str, Any]):
    """A read-only table. Unlike a mapping proxy, it lets whatever holds it be copied or pickled."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = {key: _read_only(value) for key, value in values.items()}

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


def _read_only(value: object) -> object:
    """Return the value with each list as a tuple and each table as a `GameTable`, at any depth."""
    if isinstance(value, list):
        return tuple(map(_read_only, value))
    if isinstance(value, dict):
        return GameTable(value)
    return value
