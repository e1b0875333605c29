"""This module lists a roster snapshot's actors, effects and attackers as plain data."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors.cli.long_lists import LongList
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.memory.layout import effect_of
from tiptap_actors.roster.saves import snapshots

_Rows: TypeAlias = NDArray[np.intp]
_Fields: TypeAlias = dict[tuple[str, str], NDArray[Any]]

# The columns that have keys of their own. Any other, such as a new one, is among the "fields".
_HEADLINES = "elapsed", "next_row", "tags", "kinds", "levels", "timers"
_OF_EFFECTS = (
    "effect_ticks",
    "stacks",
    "pulse_waits",
    "amounts",
    "remainders",
    "sources",
    "pulse_teams",
)
_KEYED = *_HEADLINES, *_OF_EFFECTS, "attackers", "attacker_ticks"


def of_roster(roster: Columns, limit: int | None) -> dict[str, Any]:
    spawned, fields = np.flatnonzero(roster.spawned()), roster.fields(by_row=True)
    listed = spawned[:limit]
    return {
        "fingerprint": roster.layout.rules,
        "checksum": f"{snapshots.checksum(roster):016x}",
        "elapsed": roster["elapsed"].item(),
        "capacity": roster.layout.capacity,
        "spawned": len(spawned),
        "alive": int(np.count_nonzero(roster.alive())),
        "fields": {
            name: (np.argwhere(values) if values.dtype == np.bool_ else values).tolist()
            for (column, name), values in roster.fields(by_row=False).items()
            if column not in _KEYED
        },
        "actors": _actors(roster, fields, listed),
        "effects": _effects(roster, listed),
        "attackers": _attackers(roster, listed),
    }


def _actors(roster: Columns, fields: _Fields, listed: _Rows) -> LongList:
    layout = roster.layout
    # A field that nobody has would only push the rest off the screen.
    others = [key for key in fields if key[0] not in _KEYED and fields[key][listed].any()]

    def actor(row: int, values: dict[tuple[str, str], Any]) -> dict[str, Any]:
        own_maximums = {n: values["own_maximums", f"{n}.maximum"] or None for n in layout.maximums}
        return {
            "row": row,
            "id": values["tags", "generation"] << constants.ROW_BITS | row,
            "team": values["tags", "team"],
            "kind": values["kinds", "kind"],
            "alive": values["levels", layout.resources[0]] != 0,
            "protection": values["timers", "protection"],
            "countdown": values["timers", "countdown"],
            "levels": {name: values["levels", name] for name in layout.resources},
            "delays": {name: values["delays", f"{name}.delay"] for name in layout.delays},
            "maximums": own_maximums,
            "fields": {key[1]: values[key] for key in others},
        }

    def make(start: int, stop: int) -> list[dict[str, Any]]:
        rows = listed[start:stop]
        columns = [values[rows].tolist() for values in fields.values()]
        return [
            actor(row, dict(zip(fields, values, strict=True)))
            for row, *values in zip(rows.tolist(), *columns, strict=True)
        ]

    return LongList(len(listed), None, make, len(fields))


def _effects(roster: Columns, listed: _Rows) -> LongList:
    slots = list(roster.placement.slot_numbers["effect_ticks"])
    by_slot: dict[str, dict[str, NDArray[Any]]] = {slot: {} for slot in slots}
    blank: dict[str, Any] = {}
    for column in roster.placement.saved:
        is_left_out = column.is_optional and not roster[column.name].any()
        if column.name in _OF_EFFECTS and not is_left_out:
            key = column.label.rpartition(".")[2]
            for slot, values in roster.slots(column).items():
                by_slot[slot][key], blank[key] = values, None

    clocks = {name: note.clock for name, note in roster.layout.notes if note.clock is not None}

    def entry(row: int, number: int) -> dict[str, Any]:
        own = {key: values.item(row) for key, values in by_slot[slots[number]].items()}
        if own["remaining"] == roster.layout.limit:
            own["remaining"] = "forever"
        effect = effect_of(slots[number])
        clock = {"clock": clocks.get(effect)} if clocks else {}
        return {"row": row, "effect": effect} | clock | blank | own

    return _each_running(roster["effect_ticks"], listed, entry)


def _attackers(roster: Columns, listed: _Rows) -> LongList:
    ids, ticks = roster["attackers"], roster["attacker_ticks"]

    def entry(row: int, place: int) -> dict[str, Any]:
        return {"row": row, "attacker": ids.item(place, row), "remaining": ticks.item(place, row)}

    return _each_running(ticks, listed, entry)


def _each_running(
    ticks: NDArray[Any], listed: _Rows, entry: Callable[[int, int], dict[str, Any]]
) -> LongList:
    """An entry for each listed row and each of its slots that has ticks left."""
    positions, slots = np.nonzero(ticks[:, listed].T)

    def make(start: int, stop: int) -> list[dict[str, Any]]:
        rows = listed[positions[start:stop]]
        return list(map(entry, rows.tolist(), slots[start:stop].tolist()))

    return LongList(len(slots), None, make, len(_OF_EFFECTS))
