"""Turn a snapshot or replay into dictionaries and lists, for the `inspect` subcommand.

What these functions return is exactly what `inspect --json` prints, and `inspect.py` makes the text
from it. The three sorts of file nest: a replay holds its first state, a state holds parts, and a
part may be a roster, the game's ordinary objects, or a record of arrays.

Throughout, `limit` is the most entries to give of each long list, and None gives them all. Such a
list is a `LongList`, whose entries are made only as they are printed. Its full count has a key
beside it, so that a reader can tell how much was left out.

A roster is stored in *columns*, and each column is shown as one or more named *fields*. The column
"tags" has the fields "team" and "generation", for example, and "levels" has one for each resource.
"""

from collections.abc import Callable
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors.cli.shared import saved_files
from tiptap_actors.cli.shared.long_lists import LongList
from tiptap_actors.rollback.objects.capture.nodes import MISSING
from tiptap_actors.rollback.objects.capture.paths import extend_path
from tiptap_actors.rollback.objects.diff.comparison import record_of
from tiptap_actors.rollback.objects.format.entries import Ref
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.parts.differences import DescribedValue
from tiptap_actors.rollback.parts.records import Record
from tiptap_actors.rollback.replay.recording import Recording
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.memory.layout import effect_of
from tiptap_actors.roster.saves import snapshots

_Data: TypeAlias = dict[str, Any]
_Rows: TypeAlias = NDArray[np.intp]  # The numbers of some of a roster's rows.

# The roster's columns that have keys of their own in the data. Any other column, such as a new one,
# appears under "fields" with no change here.
_BASIC_COLUMNS = ("elapsed", "next_row", "tags", "kinds", "levels", "timers")
_EFFECT_COLUMNS = (
    "effect_ticks",
    "stacks",
    "pulse_waits",
    "amounts",
    "remainders",
    "sources",
    "pulse_teams",
)
_ATTACKER_COLUMNS = ("attackers", "attacker_ticks")
_COLUMNS_WITH_OWN_KEYS = _BASIC_COLUMNS + _EFFECT_COLUMNS + _ATTACKER_COLUMNS

# The style of an entry in a `Graph` says how the object is stored.
_PART_STYLES = ("part", "array")  # Rosters, arrays and random generators, shown as parts.
_CONTAINER_STYLES = ("list", "set", "dict")
_INLINE_STYLES = ("name", "asset")  # Enums, functions and assets, shown where they are used.
_VALUES_PER_OBJECT = 64  # A guess, which only sets the size of a batch.


# Rosters


def roster_data(roster: Columns, limit: int | None) -> _Data:
    """Return a roster's totals, its first `limit` actors, and their effects and attackers."""
    spawned_rows = np.flatnonzero(roster.spawned())
    listed_rows = spawned_rows[:limit]
    return {
        "fingerprint": roster.layout.rules,
        "checksum": f"{snapshots.checksum(roster):016x}",
        "elapsed": roster["elapsed"].item(),
        "capacity": roster.layout.capacity,
        "spawned": len(spawned_rows),
        "alive": int(np.count_nonzero(roster.alive())),
        "fields": _roster_wide_fields(roster),
        "actors": _list_actors(roster, listed_rows),
        "effects": _list_effects(roster, listed_rows),
        "attackers": _list_attackers(roster, listed_rows),
    }


def _roster_wide_fields(roster: Columns) -> _Data:
    """Return the fields that belong to no one actor and have no key of their own.

    An array of flags, such as which teams are allied, is given as the indices of the true ones.
    """
    fields = {}
    for (column_name, field_name), values in roster.fields(by_row=False).items():
        if column_name in _COLUMNS_WITH_OWN_KEYS:
            continue
        shown = np.argwhere(values) if values.dtype == np.bool_ else values
        fields[field_name] = shown.tolist()
    return fields


def _list_actors(roster: Columns, listed_rows: _Rows) -> LongList:
    """Return a dictionary for the actor in each of the rows."""
    layout = roster.layout
    life = layout.resources[0]
    arrays = roster.fields(by_row=True)  # The keys are a column's name and a field's name.

    # A field that is 0 for every listed actor would only push the rest off the screen.
    extra_fields = [
        (column_name, field_name)
        for (column_name, field_name), array in arrays.items()
        if column_name not in _COLUMNS_WITH_OWN_KEYS and array[listed_rows].any()
    ]

    def actor_data(row: int, values: dict[tuple[str, str], Any]) -> _Data:
        return {
            "row": row,
            "id": (values["tags", "generation"] << constants.ROW_BITS) | row,
            "team": values["tags", "team"],
            "kind": values["kinds", "kind"],
            "alive": values["levels", life] != 0,
            "protection": values["timers", "protection"],
            "countdown": values["timers", "countdown"],
            "levels": {name: values["levels", name] for name in layout.resources},
            "delays": {name: values["delays", f"{name}.delay"] for name in layout.delays},
            # A stored 0 means that the actor has no maximum of its own.
            "maximums": {
                name: values["own_maximums", f"{name}.maximum"] or None for name in layout.maximums
            },
            "fields": {name: values[column_name, name] for column_name, name in extra_fields},
        }

    def make_actors(start: int, stop: int) -> list[_Data]:
        rows = listed_rows[start:stop]
        values_by_field = [array[rows].tolist() for array in arrays.values()]
        actors = []
        for row, *row_values in zip(rows.tolist(), *values_by_field, strict=True):
            values = dict(zip(arrays, row_values, strict=True))
            actors.append(actor_data(row, values))
        return actors

    return LongList(make_actors, len(listed_rows), values_per_entry=len(arrays))


def _list_effects(roster: Columns, listed_rows: _Rows) -> LongList:
    """Return a dictionary for each running instance of an effect on the actors in the rows.

    A roster has one *slot* for each instance that an effect can have. Not every slot has every
    column: only an effect that stacks has "stacks", for example. All the dictionaries have the same
    keys, with None for what a slot lacks.
    """
    slot_names = list(roster.placement.slot_numbers["effect_ticks"])
    arrays_by_slot: dict[str, dict[str, NDArray[Any]]] = {name: {} for name in slot_names}
    blank_entry: _Data = {}
    for column in roster.placement.saved:
        if column.name not in _EFFECT_COLUMNS:
            continue
        if column.is_optional and not roster[column.name].any():
            continue
        key = column.label.rpartition(".")[2]  # The label's last word, such as "remaining".
        for slot_name, array in roster.slots(column).items():
            arrays_by_slot[slot_name][key] = array
            blank_entry[key] = None

    clocks = {name: note.clock for name, note in roster.layout.notes if note.clock is not None}

    def effect_data(row: int, slot: int) -> _Data:
        slot_name = slot_names[slot]
        effect = effect_of(slot_name)
        entry: _Data = {"row": row, "effect": effect}
        if clocks:
            entry["clock"] = clocks.get(effect)
        entry.update(blank_entry)
        for key, array in arrays_by_slot[slot_name].items():
            entry[key] = array.item(row)
        if entry["remaining"] == roster.layout.limit:
            entry["remaining"] = "forever"
        return entry

    return _list_running_slots(roster["effect_ticks"], listed_rows, effect_data)


def _list_attackers(roster: Columns, listed_rows: _Rows) -> LongList:
    """Return a dictionary for each attacker that the actors in the rows still remember."""
    attacker_ids = roster["attackers"]
    ticks_left = roster["attacker_ticks"]

    def attacker_data(row: int, slot: int) -> _Data:
        return {
            "row": row,
            "attacker": attacker_ids.item(slot, row),
            "remaining": ticks_left.item(slot, row),
        }

    return _list_running_slots(ticks_left, listed_rows, attacker_data)


def _list_running_slots(
    ticks_left: NDArray[Any], listed_rows: _Rows, make_entry: Callable[[int, int], _Data]
) -> LongList:
    """Return `make_entry(row, slot)` for each slot of the listed rows that has ticks left.

    A *slot* is a place in a row for one instance of an effect, or for one remembered attacker.
    `ticks_left` is indexed by slot and then by row. The entries are in order of row and then slot.
    """
    # `nonzero` gives its results in order of the first axis, so the transpose puts the rows first.
    ticks_by_listed_row = ticks_left[:, listed_rows].T
    positions_in_list, slots = np.nonzero(ticks_by_listed_row)

    def make_entries(start: int, stop: int) -> list[_Data]:
        rows = listed_rows[positions_in_list[start:stop]]
        return list(map(make_entry, rows.tolist(), slots[start:stop].tolist()))

    # `values_per_entry` only sets the size of a batch, so an effect's size does for attackers too.
    return LongList(make_entries, len(slots), values_per_entry=len(_EFFECT_COLUMNS))


# States


def state_data(parts: saved_files.Parts, limit: int | None) -> _Data:
    """Return the data of each of a state's parts, by name under the key "parts"."""
    return {"parts": {name: _part_data(part, limit) for name, part in parts.items()}}


def _part_data(part: Columns | Graph | Record, limit: int | None) -> _Data:
    """Return one part's data, whose "type" tells a reader which other keys it has.

    A part that is neither a roster nor the game's objects, such as an array or a random generator,
    is given as the arrays in which the file stores it. Those are its *fields*.
    """
    if isinstance(part, Columns):
        return {"type": "roster"} | roster_data(part, limit)
    if isinstance(part, Graph):
        return {"type": "objects"} | _objects_data(part, limit)

    listed_fields = islice(part.fields.items(), limit)
    return {
        "type": part.type,
        "field_count": len(part.fields),
        "fields": {name: _array_data(array, limit) for name, array in listed_fields},
    }


def _array_data(array: NDArray[Any], limit: int | None) -> _Data:
    """Return an array's type, shape and size, and its first `limit` values as a flat list."""

    def make_values(start: int, stop: int) -> list[Any]:
        values: list[Any] = array.flat[start:stop].tolist()
        return values

    return {
        "dtype": str(array.dtype),
        "shape": array.shape,
        "size": array.size,
        "values": LongList(make_values, array.size, limit=limit),
    }


# A state's ordinary objects
#
# A `Graph` has a numbered entry for each saved object, and then, from `first_value` on, one for
# each immutable value. What an entry holds are *tokens*: plain values, or a `Ref` to another entry.
# A *path*, such as `game.heroes[0]`, is the first way found from a root to an entry. It is made of
# *steps*, such as `.heroes` and `[0]`. A *root* is an object that the game gave to its `State`.


def _objects_data(graph: Graph, limit: int | None) -> _Data:
    """Return the game's objects, nearest the roots first and each under its path.

    The rosters, arrays and generators among them go under "parts", in the form of a state's parts.
    """
    paths = graph.paths()
    object_numbers = [number for number in paths if _is_listed_as_object(graph, number)]
    part_numbers = [number for number in paths if _is_listed_as_part(graph, number)]

    def make_objects(start: int, stop: int) -> list[_Data]:
        return [_object_data(graph, paths, number, limit) for number in object_numbers[start:stop]]

    objects = LongList(
        make_objects, len(object_numbers), limit=limit, values_per_entry=_VALUES_PER_OBJECT
    )
    records = {paths[number]: record_of(graph.entries[number]) for number in part_numbers[:limit]}
    return {
        "object_count": len(object_numbers),
        "objects": objects,
        "part_count": len(part_numbers),
        **state_data(saved_files.decode_records(records), limit),
    }


def _is_listed_as_object(graph: Graph, number: int) -> bool:
    """Return whether an entry is in the list of objects.

    An entry that is shown as a part is in that list as well only if it has attributes to show.
    """
    entry = graph.entries[number]
    if entry.shape.style in _PART_STYLES:
        return bool(entry.attributes)
    return entry.shape.style not in _INLINE_STYLES


def _is_listed_as_part(graph: Graph, number: int) -> bool:
    """Return whether an entry is a roster, an array or a generator.

    NumPy's numbers are stored as arrays too, but among the values. They are shown where they are
    used.
    """
    is_object = number < graph.first_value
    return is_object and graph.entries[number].shape.style in _PART_STYLES


def _object_data(graph: Graph, paths: dict[int, str], number: int, limit: int | None) -> _Data:
    """Return one object's path, class and attributes, and its first members if it has any."""
    entry = graph.entries[number]
    path = paths[number]

    # `children` yields the attributes first, and then the members.
    children = graph.children(number)
    attributes = {}
    for step, token in islice(children, len(entry.named_tokens())):
        if token is not MISSING:
            attributes[step.removeprefix(".")] = _token_data(graph, paths, token, path, step)

    # A dictionary's key that is an object is a child too, but its value's step already shows it.
    members = ((step, token) for step, token in children if not step.startswith(".keys()"))
    items = [
        [step, _token_data(graph, paths, token, path, step)]
        for step, token in islice(members, limit)
    ]
    return {
        "path": path,
        "class": entry.shape.name,
        "attributes": attributes,
        "size": len(entry.keys) if entry.shape.style in _CONTAINER_STYLES else 0,
        "items": items,
    }


def _token_data(
    graph: Graph, paths: dict[int, str], token: Any, holder_path: str, step: str
) -> Any:
    """Return what to show for the token that is one `step` from the object at `holder_path`.

    A plain value is shown as it is, and a reference as a description such as `<Hero>`. If the
    object is listed under some other path, the description says which: `<Hero at game.heroes[0]>`.
    """
    if type(token) is not Ref:
        return token

    description = graph.describe(token)
    listed_path = paths[token]
    is_listed = token < graph.first_value and graph.entries[token].shape.style != "asset"
    if is_listed and listed_path != extend_path(holder_path, step):
        description = f"{description.removesuffix('>')} at {listed_path}>"
    return DescribedValue(description)


# Replays


def replay_data(replay: Recording, limit: int | None) -> _Data:
    """Return a replay's totals, its first ticks and commands, and the state that it starts from.

    All times are in ticks, because a replay has no tick rate of its own. A roster in its first
    state may have one, as `layout.ticks_per_second`, which is 0 if no rate was saved.
    """
    tick_count, player_count = replay.inputs.shape
    return {
        "players": player_count,
        "ticks": tick_count,
        "first_tick": replay.first_tick,
        "final_checksum": f"{replay.checksums[-1]:016x}",
        "steps": _list_ticks(replay, limit),
        "command_count": len(replay.commands),
        "commands": _list_commands(replay, limit),
        "first_state": state_data(saved_files.read_parts(replay.first_state), limit),
    }


def _list_ticks(replay: Recording, limit: int | None) -> LongList:
    """Return each tick's number and inputs, with the checksum of the state before those inputs."""
    tick_count, player_count = replay.inputs.shape

    def make_ticks(start: int, stop: int) -> list[_Data]:
        ticks = range(replay.first_tick + start, replay.first_tick + stop)
        checksums = replay.checksums[start:stop].tolist()
        inputs_by_tick = replay.inputs[start:stop].tolist()
        return [
            {"tick": tick, "checksum": f"{checksum:016x}", "inputs": inputs}
            for tick, checksum, inputs in zip(ticks, checksums, inputs_by_tick, strict=True)
        ]

    values_per_tick = player_count + 2  # These are the inputs, the tick's number and its checksum.
    return LongList(make_ticks, tick_count, limit=limit, values_per_entry=values_per_tick)


def _list_commands(replay: Recording, limit: int | None) -> LongList:
    """Return each command that a player sent, with its tick and its bytes."""

    def make_commands(start: int, stop: int) -> list[_Data]:
        commands = []
        for number in range(start, stop):
            offset, player, data = replay.commands.command_at(number)
            commands.append({"tick": replay.first_tick + offset, "player": player, "data": data})
        return commands

    values_per_command = 3  # These are its tick, its player and its bytes.
    return LongList(
        make_commands, len(replay.commands), limit=limit, values_per_entry=values_per_command
    )
