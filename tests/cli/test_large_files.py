"""Long lists are printed in pieces: the same text, in little more memory than the file's."""

import contextlib
import io
import os
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from tiptap_actors import WORLD, Roster, Rules
from tiptap_actors.cli.shared import long_lists, text
from tiptap_actors.rollback import Replay, State
from tiptap_actors.rollback.replay.recording import Recording


def save_replay(path, inputs):
    checksums = np.arange(len(inputs) + 1, dtype=np.uint64)
    Replay(Recording(checksums, inputs, State().snapshot())).save(path)


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(long_lists, "VALUES_PER_BATCH", 16)
    monkeypatch.setattr(text, "_CELLS_PER_BATCH", 64)


def peak_bytes(cli, *arguments):
    """Beyond what it takes to get as far as finding a file missing, and a file's buffer."""
    peaks = []
    for each in (("inspect", "missing"), arguments):
        with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
            tracemalloc.start()
            status = cli(*each).status
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    assert status == 0
    return peaks[1] - peaks[0] - io.DEFAULT_BUFFER_SIZE


def test_pieces_join_into_one_table_and_one_list(cli, small_pieces):
    inputs = np.arange(400, dtype=np.uint32).reshape(200, 2)
    inputs[-1, 0] = 10**9
    save_replay("long", inputs)
    steps = cli.json("inspect", "long", "--limit", "all")["steps"]
    assert steps == [
        {"tick": tick, "checksum": f"{tick:016x}", "inputs": row}
        for tick, row in enumerate(inputs.tolist())
    ]
    assert cli("inspect", "long", "--limit", 200).out.splitlines()[5:205] == [
        f"{tick:4}  {tick:016x}  {a:10}  {b:7}" for tick, (a, b) in enumerate(inputs.tolist())
    ]


def test_diff_finds_an_input_late_in_a_long_replay(cli):
    inputs = np.zeros((5000, 3), np.uint8)
    save_replay("a", inputs)
    inputs[4321, 2] = 7
    save_replay("b", inputs)
    assert cli("diff", "a", "b").out.split()[-4:] == ["replay.input[4321,", "2]", "0", "7"]


@pytest.mark.parametrize("arguments", [("inspect", "wide"), ("diff", "wide", "wide")])
def test_inputs_are_not_widened(cli, arguments):
    save_replay("wide", np.zeros((16_000, 250), np.uint8))
    assert peak_bytes(cli, *arguments) < 1.6 * os.path.getsize("wide") * (len(arguments) - 1)


@pytest.mark.parametrize("form", [(), ("--json",)])
@pytest.mark.parametrize("file", ["replay", "state", "roster"])
def test_every_entry_is_listed_without_holding_them_all(cli, small_pieces, file, form):
    save_replay("replay", np.zeros((3000, 2), np.uint8))
    Path("state").write_bytes(State(cells=np.arange(15_000, dtype=np.uint16)).snapshot())
    roster = Roster(Rules.loads("resources.health.max = 9\neffects.stun.ticks = 5"), 1000)
    roster.batch.apply(WORLD, roster.batch.spawn(1000), "stun")
    Path("roster").write_bytes(roster.snapshot())
    assert peak_bytes(cli, "inspect", file, "--limit", "all", *form) < 200_000
