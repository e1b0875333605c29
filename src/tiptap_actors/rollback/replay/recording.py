"""This module holds the data of a replay, and reads and writes its file.

The file's body has, in order: a checksum for each state, the inputs in as few bytes each as will
hold the largest, the commands, and the snapshot of the first state. docs/formats.md has the bytes.

Version 2 adds commands and a first tick to the header. It is written only for a replay that needs
either, and `_read_header` turns a header of version 1 into one of version 2.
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
_MAX_COUNT = 1 << 62  # a loose bound on a header's counts, which `read` checks against the body
_CHECKSUM_BYTES = 8


class Recording(NamedTuple):
    """What a replay holds. Its arrays are shared, so only read them."""

    checksums: NDArray[np.uint64]
    """The checksum of the first state, and of the state after each step."""
    inputs: NDArray[np.unsignedinteger[Any]]
    """A row for each step, with a column for each player."""
    first_state: bytes
    first_tick: int = 0
    commands: RecordedCommands = RecordedCommands.from_commands([])


class _HeaderV1(msgspec.Struct, forbid_unknown_fields=True):
    """The file's header. The attributes' names are the stored keys, in the stored order."""

    players: Annotated[int, msgspec.Meta(ge=1, le=MAX_PLAYERS)]
    ticks: Annotated[int, msgspec.Meta(ge=0, le=_MAX_COUNT)]
    input_bytes: Literal[1, 2, 4, 8]


class _HeaderV2(_HeaderV1, forbid_unknown_fields=True):
    first_tick: Annotated[int, msgspec.Meta(ge=0, le=MAX_FIRST_TICK)]
    commands: Annotated[int, msgspec.Meta(ge=0, le=_MAX_COUNT)]


def build_recording(
    checksums: "array[int]",
    inputs_by_player: "list[array[int]]",
    first_state: bytes,
    first_tick: int,
    commands: list[tuple[int, int, bytes]],
) -> Recording:
    """Return a recording of what a timeline has kept. Each command is `(tick, player, data)`."""
    columns = [np.asarray(values, np.uint64) for values in inputs_by_player]
    largest_input = max(column.max(initial=0) for column in columns)
    inputs = np.stack(columns, axis=1, dtype=np.min_scalar_type(largest_input))

    recorded_commands = RecordedCommands.from_commands(
        (tick - first_tick, player, data) for tick, player, data in commands
    )
    return Recording(
        np.asarray(checksums, np.uint64), inputs, first_state, first_tick, recorded_commands
    )


def write(recording: Recording) -> bytes:
    """Return the bytes of a replay file, in the lowest version that can hold the recording."""
    ticks, players = recording.inputs.shape
    commands = recording.commands

    version = 1
    header = {"players": players, "ticks": ticks, "input_bytes": recording.inputs.itemsize}
    if recording.first_tick or commands:
        version = 2
        header |= {"first_tick": recording.first_tick, "commands": len(commands)}

    body = [
        recording.checksums,
        recording.inputs,
        commands.index.tobytes(),
        commands.data,
        recording.first_state,
    ]
    return _container.seal(_container.REPLAY, version, header, *body)


def read(data: bytes) -> Recording:
    """Return the recording in a replay file. Its arrays are views of the data.

    It makes every check that needs no game, and raises SnapshotError if one fails.
    """
    header, body = _read_header(data)

    inputs_start = _CHECKSUM_BYTES * (header.ticks + 1)
    commands_start = inputs_start + header.ticks * header.players * header.input_bytes
    if commands_start > len(body):
        raise SnapshotError(f"the replay is too short for its {header.ticks} ticks")

    checksums = np.frombuffer(body[:inputs_start], np.uint64)
    inputs_shape = header.ticks, header.players
    inputs = np.ndarray(inputs_shape, f"u{header.input_bytes}", body, inputs_start)
    commands = RecordedCommands.read(
        body[commands_start:], header.commands, header.ticks, header.players
    )
    first_state = bytes(body[commands_start + commands.stored_size :])
    _check_first_state(first_state)
    return Recording(checksums, inputs, first_state, header.first_tick, commands)


def _read_header(data: bytes) -> tuple[_HeaderV2, memoryview]:
    """Return a file's header as the latest version has it, and the file's body."""
    _, header, body = _container.unseal(_container.REPLAY, data, _HeaderV1, _HeaderV2)
    if isinstance(header, _HeaderV2):
        return header, body
    return _HeaderV2(**msgspec.structs.asdict(header), first_tick=0, commands=0), body


def _check_first_state(snapshot: bytes) -> None:
    """Read a snapshot with its rosters and its objects, only to raise if any is damaged."""
    saved = records.read(snapshot)
    rosters.read_rosters(saved)
    graph.read_from_state(saved)
