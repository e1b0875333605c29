"""This module turns snapshots and replays into plain data.

`limit` is the most entries to give of each long list, and None gives them all.
"""

from itertools import islice
from typing import Any

from numpy.typing import NDArray

from tiptap_actors.cli import stored
from tiptap_actors.cli.actors import of_roster
from tiptap_actors.cli.long_lists import LongList
from tiptap_actors.cli.objects import Listing
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.parts.records import Record
from tiptap_actors.rollback.replay.recording import Recording
from tiptap_actors.roster.memory.columns import Columns


def of_state(parts: stored.Parts, limit: int | None) -> dict[str, Any]:
    return {"parts": {name: _part(part, limit) for name, part in parts.items()}}


def _part(part: Columns | Graph | Record, limit: int | None) -> dict[str, Any]:
    if isinstance(part, Columns):
        return {"type": "roster"} | of_roster(part, limit)
    if isinstance(part, Graph):
        listing = Listing(part)
        return {
            "type": "objects",
            "object_count": len(listing.objects),
            "objects": listing.entries(limit),
            "part_count": len(listing.parts),
        } | of_state(stored.opened(dict(listing.records(limit))), limit)
    fields = {name: _field(array, limit) for name, array in islice(part.fields.items(), limit)}
    return {"type": part.type, "field_count": len(part.fields), "fields": fields}


def _field(array: NDArray[Any], limit: int | None) -> dict[str, Any]:
    values = LongList(array.size, limit, lambda start, stop: array.flat[start:stop].tolist())
    return {"dtype": str(array.dtype), "shape": array.shape, "size": array.size, "values": values}


def of_replay(replay: Recording, limit: int | None) -> dict[str, Any]:
    def steps(start: int, stop: int) -> list[dict[str, Any]]:
        checksums = replay.checksums[start:stop].byteswap().tobytes().hex(" ", 8).split()
        numbers = range(replay.first_tick + start, replay.first_tick + stop)
        rows = zip(numbers, checksums, replay.inputs[start:stop].tolist(), strict=True)
        return [{"tick": tick, "checksum": text, "inputs": inputs} for tick, text, inputs in rows]

    def commands(start: int, stop: int) -> list[dict[str, Any]]:
        return [
            {"tick": replay.first_tick + step, "player": player, "data": data}
            for step, player, data in map(replay.commands.at, range(start, stop))
        ]

    ticks, players = replay.inputs.shape
    return {
        "players": players,
        "ticks": ticks,
        "first_tick": replay.first_tick,
        "final_checksum": f"{replay.checksums[-1]:016x}",
        "steps": LongList(ticks, limit, steps, players + 2),
        "command_count": len(replay.commands),
        "commands": LongList(len(replay.commands), limit, commands, 3),
        "first_state": of_state(stored.parts(replay.first_state), limit),
    }
