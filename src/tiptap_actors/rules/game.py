"""A rule file's `[game]` table holds the game's own values. This module checks and freezes it."""

import json
import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from tiptap_actors._names import composed
from tiptap_actors.errors import RulesError
from tiptap_actors.rules.model import Model
from tiptap_actors.rules.shapes import listed, named
from tiptap_actors.rules.values import Path, Table, dotted, refusal

MAX_DEPTH = 16
MAX_ITEMS = 65535  # in one table or list


def _value(value: object, path: Path) -> object:
    start = 2 if path[0] == "kinds" else 0  # where "game" is
    if len(path) - start > MAX_DEPTH:
        raise RulesError(f"{dotted(path[: start + 2])} is nested more than {MAX_DEPTH} deep")
    if isinstance(value, np.generic):
        value = value.item()
    match value:
        case Mapping():
            return checked(value, path)
        case list() | tuple():
            return _LIST(value, path)
        case str():
            return composed(value)
        case int() if -(2**63) <= value < 2**63:
            return value
        case float() | Decimal() if not Decimal(value).is_nan():
            if math.isfinite(value) or Decimal(value).is_infinite():
                return float(value)
    allowed = "it must be a 64-bit number, true, false, text in quotes, a list or a table"
    raise refusal(path, value, allowed)


checked = named(_value, MAX_ITEMS)
_LIST = listed(_value, MAX_ITEMS, f"a list of at most {MAX_ITEMS} values")


def as_json(value: object) -> str:
    """The one text that stands for a value in the model."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def patch_between(old: Table, new: Table) -> Table:
    """What differs, as a JSON merge patch (RFC 7386). So a kind does not repeat the whole table."""
    patch: Table = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if value is old.get(key):
            continue
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            if inner := patch_between(old[key], value):
                patch[key] = inner
        elif as_json(value) != as_json(old.get(key)):
            patch[key] = value
    return patch


def of_kind(model: Model, kind: int) -> Table:
    return _patched(json.loads(model.game), json.loads(model.kinds[kind].game))


def _patched(old: Table, patch: Table) -> Table:
    for key, value in patch.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            old[key] = _patched(old[key], value)
        elif value is None:
            del old[key]
        else:
            old[key] = value
    return dict(sorted(old.items()))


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
    if isinstance(value, list):
        return tuple(map(_read_only, value))
    return GameTable(value) if isinstance(value, dict) else value
