"""Files of format version 1, which every machine, build and release must read and write alike."""

import os
import struct
import subprocess
import sys

import numpy as np
import pytest
from rollback.support import every_part, formats
from rollback.support.games import straight
from roster.support.games import GOLDEN
from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback import Replay

STATE, REPLAY = GOLDEN / "state_v1.bin", GOLDEN / "replay_v1.bin"
FIRST_CHECKSUM, LAST_CHECKSUM = 0x00030E85E88D720C, 0x3DA284D2BA64FBA5


def test_a_version_1_state_opens_whole():
    game, expected = every_part.Museum(), every_part.furnished()
    game.state.restore(STATE.read_bytes())
    assert (game.state.snapshot(), game.state.checksum()) == (STATE.read_bytes(), FIRST_CHECKSUM)
    assert [game.actors.kind(actor) for actor in game.actors] == ["default", "scout", "tank"]
    assert game.bodies.tobytes() == expected.bodies.tobytes()
    assert (game.bodies["at"].tolist()[1], game.bodies["label"][1]) == ((-2, 3), "é火")
    assert (game.grid.tolist(), game.zoom) == ([[1, 2, 3], [4, 5, 65535]], -np.inf)
    assert (game.note.data, game.tally.data) == (b"\0\xff", {"": b"xy", "b": b"", "é": b"\7"})
    assert game.dice.getstate() == expected.dice.getstate()
    for name, generator in game.generators.items():
        original = expected.generators[name]
        np.testing.assert_equal(generator.bit_generator.state, original.bit_generator.state)


def test_a_version_1_replay_opens_whole(tmp_path):
    game, replay = every_part.Museum(), Replay.load(REPLAY)
    assert (replay.players, replay.ticks, replay.first_state) == (3, 24, STATE.read_bytes())
    played = {tick: events for tick, events in replay.play(game.state, game.step) if events}
    assert played == {4: (-0x1000002,), 9: (-0x1000000,), 12: (0x1000000,)}
    assert game.state.checksum() == LAST_CHECKSUM
    replay.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == REPLAY.read_bytes()


@pytest.mark.parametrize("hash_seed", ["1", "4242"])
def test_another_process_writes_the_same_bytes(hash_seed, tmp_path):
    subprocess.run(
        [sys.executable, "-m", every_part.__name__, tmp_path],
        env=os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)},
        check=True,
        timeout=120,
    )
    for golden in (STATE, REPLAY):
        assert (tmp_path / golden.name).read_bytes() == golden.read_bytes()


def test_the_manual_describes_the_replay():
    checksums, _ = straight(every_part.furnished(), every_part.INPUTS)
    inputs = [value for row in every_part.INPUTS for value in row]
    body = struct.pack("<25Q72H", *checksums, *inputs) + STATE.read_bytes()
    header = {"players": 3, "ticks": 24, "input_bytes": 2}
    assert formats.sealed(formats.REPLAY, header, body) == REPLAY.read_bytes()


def test_the_manual_describes_the_state_and_its_checksum():
    header, fields = formats.split(STATE.read_bytes())
    assert formats.sealed(formats.STATE, header, b"".join(fields.values())) == STATE.read_bytes()
    assert {part["type"] for part in header} == {"roster", "array", "random", "generator", "custom"}

    checksum = xxh3_64_intdigest("\n".join(part["name"] for part in header).encode())
    for part in header:
        own = {name: fields[part["name"], name] for name, _, _ in part["fields"]}
        if part["type"] == "roster":
            layout, body = formats.opened(own[""])
            checksum = xxh3_64_intdigest(body, checksum ^ int(layout["rules"], 16))
        elif part["type"] == "array":
            elements = 4 if part["name"] == "bodies" else 1
            columns = [np.frombuffer(data, "u1").reshape(elements, -1) for data in own.values()]
            checksum = xxh3_64_intdigest(np.hstack(columns).tobytes(), checksum)
        else:
            for name, data in own.items():
                checksum = xxh3_64_intdigest(data, xxh3_64_intdigest(name.encode(), checksum))
    assert checksum == FIRST_CHECKSUM
