"""This module reads and writes replay files.

A file has a checksum for each state, the inputs in as few bytes as hold them, and the first state.
"""

from array import array
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _container
from tiptap_actors.errors import SnapshotError
from tiptap_actors.rollback import records, rosters
from tiptap_actors.rollback.objects.stored import graph

MAX_PLAYERS = 256


class Recording(NamedTuple):
    """What a replay holds. Its arrays are shared, so only read them."""

    checksums: NDArray[np.uint64]
    inputs: NDArray[np.unsignedinteger[Any]]  # by tick, then player
    first_state: bytes


class _Header(msgspec.Struct, forbid_unknown_fields=True):
    players: Annotated[int, msgspec.Meta(ge=1, le=MAX_PLAYERS)]
    ticks: Annotated[int, msgspec.Meta(ge=0, le=1 << 62)]
    input_bytes: Literal[1, 2, 4, 8]


def of_match(
    checksums: "array[int]", by_player: "list[array[int]]", first_state: bytes
) -> Recording:
    columns = [np.asarray(values, np.uint64) for values in by_player]
    narrowest = np.min_scalar_type(max(column.max(initial=0) for column in columns))
    inputs = np.stack(columns, axis=1, dtype=narrowest)
    return Recording(np.asarray(checksums, np.uint64), inputs, first_state)


def write(recording: Recording) -> bytes:
    ticks, players = recording.inputs.shape
    header = {"players": players, "ticks": ticks, "input_bytes": recording.inputs.itemsize}
    return _container.seal(_container.REPLAY, 1, header, *recording)


def read(data: bytes) -> Recording:
    """Views of the data, with every check made that needs no game."""
    _, header, body = _container.unseal(_container.REPLAY, data, _Header)
    inputs_at = 8 * (header.ticks + 1)
    state_at = inputs_at + header.ticks * header.players * header.input_bytes
    if state_at > len(body):
        raise SnapshotError(f"the replay is too short for its {header.ticks} ticks")
    first_state = bytes(body[state_at:])
    parts = records.read(first_state)
    rosters.opened(parts)
    graph.of_state(parts)
    inputs = np.ndarray((header.ticks, header.players), f"u{header.input_bytes}", body, inputs_at)
    return Recording(np.frombuffer(body[:inputs_at], np.uint64), inputs, first_state)
