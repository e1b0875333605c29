"""This module reads and writes replay files.

A file has a checksum for each state, the inputs in as few bytes as hold them, and the first state.
Version 2 adds commands and a first tick, and is written only for a replay that needs either.
"""

from array import array
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _container
from tiptap_actors.errors import SnapshotError
from tiptap_actors.rollback.objects.format import graph
from tiptap_actors.rollback.parts import records, rosters
from tiptap_actors.rollback.replay.recorded_commands import RecordedCommands

MAX_PLAYERS = 256
MAX_FIRST_TICK = 2**32 - 1


class Recording(NamedTuple):
    """What a replay holds. Its arrays are shared, so only read them."""

    checksums: NDArray[np.uint64]
    inputs: NDArray[np.unsignedinteger[Any]]  # by tick, then player
    first_state: bytes
    first_tick: int = 0
    commands: RecordedCommands = RecordedCommands.of()


class _Header(msgspec.Struct, forbid_unknown_fields=True):
    players: Annotated[int, msgspec.Meta(ge=1, le=MAX_PLAYERS)]
    ticks: Annotated[int, msgspec.Meta(ge=0, le=1 << 62)]
    input_bytes: Literal[1, 2, 4, 8]


class _HeaderV2(_Header, forbid_unknown_fields=True):
    first_tick: Annotated[int, msgspec.Meta(ge=0, le=MAX_FIRST_TICK)]
    commands: Annotated[int, msgspec.Meta(ge=0, le=1 << 62)]


def of_match(
    checksums: "array[int]",
    by_player: "list[array[int]]",
    first_state: bytes,
    first_tick: int,
    commands: list[tuple[int, int, bytes]],
) -> Recording:
    columns = [np.asarray(values, np.uint64) for values in by_player]
    narrowest = np.min_scalar_type(max(column.max(initial=0) for column in columns))
    inputs = np.stack(columns, axis=1, dtype=narrowest)
    recorded = RecordedCommands.of((tick - first_tick, who, data) for tick, who, data in commands)
    return Recording(np.asarray(checksums, np.uint64), inputs, first_state, first_tick, recorded)


def write(recording: Recording) -> bytes:
    checksums, inputs, first_state, first_tick, commands = recording
    ticks, players = inputs.shape
    version, header = 1, {"players": players, "ticks": ticks, "input_bytes": inputs.itemsize}
    if first_tick or commands:
        version, header = 2, header | {"first_tick": first_tick, "commands": len(commands)}
    body = checksums, inputs, commands.index.tobytes(), commands.data, first_state
    return _container.seal(_container.REPLAY, version, header, *body)


def read(data: bytes) -> Recording:
    """Views of the data, with every check made that needs no game."""
    _, header, body = _container.unseal(_container.REPLAY, data, _Header, _HeaderV2)
    first_tick, count = (
        (header.first_tick, header.commands) if isinstance(header, _HeaderV2) else (0, 0)
    )
    inputs_at = 8 * (header.ticks + 1)
    commands_at = inputs_at + header.ticks * header.players * header.input_bytes
    if commands_at > len(body):
        raise SnapshotError(f"the replay is too short for its {header.ticks} ticks")
    commands = RecordedCommands.read(body[commands_at:], count, header.ticks, header.players)
    first_state = bytes(body[commands_at + commands.size :])
    parts = records.read(first_state)
    rosters.opened(parts)
    graph.of_state(parts)
    inputs = np.ndarray((header.ticks, header.players), f"u{header.input_bytes}", body, inputs_at)
    checksums = np.frombuffer(body[:inputs_at], np.uint64)
    return Recording(checksums, inputs, first_state, first_tick, commands)
