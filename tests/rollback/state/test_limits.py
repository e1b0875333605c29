"""Past a limit, or where a size is only declared, a file is refused within a memory cap."""

import json
import os
import re
import subprocess
import sys
import zlib

import msgspec
import numpy as np
import pytest
from rollback.support.formats import REPLAY, ROSTER, STATE, one_field, sealed, with_objects
from rollback.support.games import Box, Recorder, feed
from roster.support.saved import envelope, with_checksum

from tiptap_actors import SnapshotError
from tiptap_actors.rollback import Replay, State
from tiptap_actors.rollback.objects.format import writer

HEALTH = b"[resources.health]\nmax = 1\n"
MOST_HEADER_BYTES, MOST_FIELDS = 16 << 20, 65536
LARGEST_ROSTER = {
    "rules": "0" * 16,
    "capacity": 2**24,
    **dict.fromkeys(("resources", "delays", "maximums"), tuple("abcdefghijklmnop")),
    "kinds": ["default"],
}


def roster(**changes):
    return sealed(ROSTER, LARGEST_ROSTER | changes)


def replay(first_state=b"", **changes):
    header = {"players": 256, "ticks": 0, "input_bytes": 8} | changes
    return sealed(REPLAY, header, bytes(8) + first_state)


def crammed(start, item, end):
    """A state snapshot whose header is as long as it may be."""
    count = (MOST_HEADER_BYTES - len(start + item + end)) // (len(item) + 1)
    return envelope(start + (item + b",") * count + item + end, b"", STATE)


def declaring_header(magic, size):
    return with_checksum(magic + b"\1\0\0\0" + size.to_bytes(4, "little"))


def lists(count):
    """So many empty lists."""
    shapes = [["list", "builtins", "list", [], []]]
    index = msgspec.msgpack.encode({"roots": {"game": 0}, "shapes": shapes, "names": {}})
    objects = b"\xdd" + (2 * count).to_bytes(4) + bytes(2 * count)
    return with_objects(
        State(game=[]).snapshot(), index=index, objects=objects, marks=bytes(8 * count)
    )


def pictures(count, side):
    """A list of black images."""
    shapes = [["list", "builtins", "list", [], []], ["asset", "pygame", "Surface", [], []]]
    layout, size = [side, side, 8, 0, 0, 0, 0, -1, -1], side * side
    index = {"roots": {"game": 0}, "shapes": shapes, "names": {}}
    index["assets"] = {at + 1: [0, 0, 0] for at in range(count)}
    index["pictures"] = [[layout, size, zlib.compress(bytes(size), 1)]]
    links = [msgspec.msgpack.Ext(0, (at + 1).to_bytes(4, "little")) for at in range(count)]
    fields = {"index": index, "objects": [0, count, *links, *[1, 0] * count]}
    fields = {name: msgspec.msgpack.encode(content) for name, content in fields.items()}
    return with_objects(State(game=[]).snapshot(), **fields, marks=bytes(8 + 8 * count))


PART = b'[{"name":"a","type":"array","fields":['
FILES = {
    "long.toml": (lambda: HEALTH + b"#" * 8_388_608, "limit of 8388608 characters"),
    "brackets.toml": (lambda: b"a = " + b"[" * 500_000, "nested too deeply|not valid TOML"),
    "braces.toml": (lambda: b"a = " + b"{a=" * 150_000, "nested too deeply|not valid TOML"),
    "dotted.toml": (lambda: b"a." * 250_000 + b"a = 1", "more than 16 parts"),
    "exponent.toml": (lambda: HEALTH + b"spawn = 1e999999999", "0 to 65535|1 to 65535"),
    "name.toml": (lambda: HEALTH + b"[kinds.%s]" % (b"k" * 500_000), "1 to 64 characters"),
    "kinds.toml": (
        lambda: HEALTH + b"".join(b"[kinds.k%d]\n" % n for n in range(5000)),
        "5000 names; the limit is 4095",
    ),
    "rows.roster": (roster, "has 0 bytes of rows"),
    "capacity.roster": (lambda: roster(capacity=2**24 + 1), "<= 16777216"),
    "resources.roster": (lambda: roster(resources=["a"] * 17), "length <= 16"),
    "name.roster": (lambda: roster(kinds=["k" * 65]), "invalid names"),
    "nested.roster": (lambda: envelope(b'{"kinds":' + b"[" * 10**6, b""), "damaged header"),
    "header.state": (lambda: declaring_header(STATE, 2**32 - 1), "the limit is 16777216"),
    "absent_header.state": (lambda: declaring_header(STATE, 2**24), "runs past its end"),
    "nested.state": (lambda: envelope(PART + b"[" * 10**6, b"", STATE), "damaged header"),
    "nested_unknown.state": (
        lambda: envelope(b'[{"other":' + b"[" * 10**6, b"", STATE),
        "damaged header",
    ),
    "name.state": (
        lambda: sealed(STATE, [{"name": "a" * 65, "type": "array", "fields": []}]),
        "invalid part",
    ),
    "fields.state": (lambda: crammed(PART, b'["","|u1",[0]]', b"]}]"), "the limit is 65536"),
    "parts.state": (
        lambda: crammed(b"[", b'{"name":"a","type":"custom","fields":[]}', b"]"),
        "the limit is 65536",
    ),
    "dimensions.state": (lambda: one_field("|u1", [1] * 33, b"x"), "length <= 32"),
    "length.state": (lambda: one_field("|u1", [2**40 + 1, 0]), "<= 1099511627776"),
    "elements.state": (lambda: one_field("<u8", [2**30]), "larger than the snapshot"),
    "wrapping.state": (lambda: one_field("|u1", [2**32, 2**32]), "larger than the snapshot"),
    "hollow.state": (lambda: one_field("|u1", [2**40, 2**40, 0]), "larger than the snapshot"),
    "element.state": (lambda: one_field("<U99999999", [1]), "larger than the snapshot"),
    "wide_element.state": (lambda: one_field("|V100000000", [0]), "unknown type"),
    "objects.state": (lambda: one_field("|O", [1], bytes(8)), "unknown type"),
    "entries.objects": (lambda: lists(2**22 + 1), "more than 4,194,304 objects"),
    "memory.objects": (lambda: lists(2**22), "too little memory"),
    "pixels.objects": (lambda: pictures(65, 4096), "more than 1 GiB of pixels"),
    "pixel_memory.objects": (lambda: pictures(60, 4096), "memory|unknown class"),
    "ticks.replay": (lambda: replay(ticks=2**62), "too short for its 4611686018427387904 ticks"),
    "players.replay": (lambda: replay(players=257), "<= 256"),
    "first_state.replay": (lambda: replay(one_field("<u8", [2**30])), "larger than the snapshot"),
}
SPARSE_FILES = {
    "huge.toml": (HEALTH, "limit of 8388608 characters"),
    "huge.replay": (REPLAY, "has 4294967297 bytes; the limit is 4294967296"),
    "huge_other.replay": (b"RIFF", "expected a replay"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("needs RLIMIT_AS and sparse files")
    folder = tmp_path_factory.mktemp("limits")
    for name, (content, _) in FILES.items():
        (folder / name).write_bytes(content())
    for name, (start, _) in SPARSE_FILES.items():
        (folder / name).write_bytes(start)
        os.truncate(folder / name, 2**32 + 1)
    (folder / "empty.state").write_bytes(one_field("<U99999999", [2**30, 0]))
    (folder / "control.greedy").touch()
    result = subprocess.run(
        [sys.executable, "-m", "rollback.support.capped", folder],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    for path in folder.iterdir():
        path.unlink()
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("name", FILES | SPARSE_FILES)
def test_a_file_past_a_limit_is_refused_briefly(name, outcomes):
    error = "RulesError" if name.endswith(".toml") else "SnapshotError"
    for outcome in outcomes[name]:
        assert re.match(f"{error}: .*({(FILES | SPARSE_FILES)[name][1]})", outcome)
        assert len(outcome) < 600


def test_the_memory_cap_is_in_force(outcomes):
    assert outcomes["control.greedy"][0].startswith("MemoryError")


def test_an_empty_array_of_vast_shape_costs_nothing(outcomes):
    restored, compared = outcomes["empty.state"]
    assert restored.endswith("in the snapshot and uint8[2] in the game")
    assert compared == "accepted"


def test_a_state_at_the_limits_is_restored():
    many = {str(number): b"" for number in range(MOST_FIELDS - 1)}
    box, deep = Box({}), np.zeros((1,) * 32)
    saved = State(box=Box(many), **{"é" * 64: np.ones_like(deep)}).snapshot()
    State(box=box, **{"é" * 64: deep}).restore(saved)
    assert (box.data == many, deep.item()) == (True, 1)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (lambda: map(str, range(MOST_FIELDS + 1)), "65537 fields; the limit is 65536"),
        (lambda: ["k" * MOST_HEADER_BYTES], "the limit is 16777216"),
    ],
    ids=["fields", "header"],
)
def test_a_snapshot_that_could_not_be_read_is_not_written(keys, message):
    with pytest.raises(SnapshotError, match=message):
        State(box=Box(dict.fromkeys(keys(), b""))).snapshot()


def test_a_replay_of_the_most_players_is_loaded(tmp_path):
    inputs, viewer = [tuple(range(256))], Recorder()
    feed(Recorder(players=256).timeline, inputs).replay().save(tmp_path / "crowd")
    Replay.load(tmp_path / "crowd").verify(viewer.state, viewer.step)
    assert viewer.calls == inputs


def test_a_game_of_too_many_objects_rolls_back_but_has_no_snapshot(monkeypatch):
    monkeypatch.setattr(writer, "MAX_ENTRIES", 10)
    state = State(game=(game := [[] for _ in range(10)]))
    checkpoint = state.save()
    with pytest.raises(SnapshotError, match="objects, which is the limit"):
        state.snapshot()
    game.pop()
    state.restore(state.snapshot())
    state.load(checkpoint)
    assert len(game) == 10
