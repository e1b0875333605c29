"""Saving, restoring and copying, and what a restore refuses."""

import copy
import json
import pickle
import tracemalloc

import pytest
import xxhash
from roster.support.games import ARMOR, duel, refused, rules_with, unchanged
from roster.support.saved import SPAWNED, Saved, envelope, tag, with_checksum

from tiptap_actors import COMPILED, WORLD, Roster, SnapshotError

RULES = f"per_actor_max = true\nregen = {{ amount = 1, delay_ticks = 9 }}\n{ARMOR}[kinds.tank]\n"
RULES += "[respawn]\nticks = 5"


@pytest.fixture
def roster():
    """Row 0 is alive, row 1 is down, row 2 has been freed and row 3 was never used."""
    roster, alive, down = duel(RULES)
    roster.despawn(roster.spawn())
    roster.set_kind(alive, "tank")
    roster.set_maximum(alive, "health", 300)
    roster.hit(WORLD, alive, 30)
    roster.protect(alive, 7)
    roster.kill(down)
    roster.tick()
    return roster


def test_a_snapshot_is_what_the_manual_describes(roster):
    saved = Saved(
        header={
            "rules": f"{roster.rules.fingerprint:016x}",
            "capacity": 4,
            "resources": ["health", "armor"],
            "delays": ["health"],
            "maximums": ["health"],
            "kinds": ["default", "tank"],
        },
        elapsed=1,
        next_row=3,
        tags=[0x80000101, 0x80000102, 0x00000100, 0],
        levels={"health": [70, 0, 0, 0], "armor": [50, 50, 0, 0]},
        timers=[6, 4, 0, 0],
        delays={"health": [8, 0, 0, 0]},
        maximums={"health": [300, 0, 0, 0]},
        kinds=[1, 0, 0, 0],
    )
    assert Saved.parse(roster.snapshot()) == saved
    assert roster.snapshot() == saved.to_bytes()
    assert roster.checksum() == xxhash.xxh3_64_intdigest(saved.body(), roster.rules.fingerprint)


@pytest.mark.parametrize(("text", "row_size"), [("", 2 + 7), (RULES, 2 * 4 + 7)])
def test_a_row_costs_two_bytes_a_column_and_seven_more(text, row_size):
    small, large = (len(Roster(rules_with(text), rows).snapshot()) for rows in (100, 900))
    assert large - small == 800 * row_size


@pytest.mark.parametrize("form", [bytes, bytearray, memoryview, lambda b: memoryview(b"x" + b)[1:]])
def test_restore_undoes_everything(roster, form):
    data, checksum, ids, batch = roster.snapshot(), roster.checksum(), list(roster), roster.batch
    batch.despawn(ids)
    batch.spawn(3, team=9)
    roster.tick()
    assert roster.checksum() != checksum
    roster.restore(form(data))
    assert (roster.snapshot(), roster.checksum(), roster.elapsed) == (data, checksum, 1)
    assert (list(roster), len(roster), batch.level(ids, 0).tolist()) == (ids, 2, [70, 0])


def test_a_restored_roster_does_not_share_the_callers_buffer(roster):
    data = bytearray(roster.snapshot())
    roster.restore(data)
    with unchanged(roster):
        data[:] = bytes(len(data))


@pytest.mark.parametrize(
    "clone",
    [copy.copy, copy.deepcopy]
    + [lambda r, p=p: pickle.loads(pickle.dumps(r, p)) for p in (0, pickle.HIGHEST_PROTOCOL)],
)
def test_a_copy_is_exact_and_independent(roster, clone):
    copied = clone(roster)
    assert (copied.snapshot(), copied.rules, len(copied)) == (roster.snapshot(), roster.rules, 2)
    with unchanged(roster):
        new = copied.spawn()
        copied.tick()
    with unchanged(copied):
        assert roster.spawn() == new
        roster.tick()
    assert copied.checksum() == roster.checksum()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])
def test_a_stored_batch_follows_its_roster_into_a_deep_copy(roster, clone):
    batch, copied = clone((roster.batch, roster))
    with unchanged(roster):
        batch.spawn(1)
    assert len(copied) == 3


def test_a_stored_method_stays_with_the_original_on_the_compiled_build(roster):
    copied, tick = copy.deepcopy((roster, roster.tick))
    tick()
    assert (roster.elapsed, copied.elapsed) == ((2, 1) if COMPILED else (1, 2))


def test_any_damaged_byte_and_any_other_length_is_refused(roster):
    data = roster.snapshot()
    for at in range(len(data)):
        for bad in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]):
            with refused(roster, SnapshotError):
                roster.restore(bad, migrate=at % 2 == 0)
    with refused(roster, SnapshotError, "checksum does not match"):
        roster.restore(data + b"\0")
    with refused(roster, TypeError, "data must be bytes, not str"):
        roster.restore("save.bin")


def test_other_rules_and_other_capacities_are_refused(roster):
    patched = Roster(rules_with(RULES + "\nprotection_ticks = 1"), 4)
    with refused(patched, SnapshotError, "other rules.*migrate=True"):
        patched.restore(roster.snapshot())
    for capacity in (3, 5):
        other = Roster(roster.rules, capacity)
        with refused(other, SnapshotError, f"capacity 4 and the roster {capacity}"):
            other.restore(roster.snapshot())


@pytest.mark.parametrize("migrate", [False, True])
@pytest.mark.parametrize(
    ("column", "row", "value", "problem"),
    [
        (lambda saved: saved.kinds, 0, 2, "has an unknown kind"),
        (lambda saved: saved.kinds, 1, 255, "has an unknown kind"),
        (lambda saved: saved.tags, 1, SPAWNED | 2, "is spawned but has no generation"),
        (lambda saved: saved.delays["health"], 0, 10, "has a regen delay longer than"),
        (lambda saved: saved.tags, 2, tag(1, team=1, spawned=False), "is free but not blank"),
        (lambda saved: saved.kinds, 2, 1, "is free but not blank"),
        (lambda saved: saved.levels["health"], 2, 1, "is free but not blank"),
        (lambda saved: saved.levels["armor"], 3, 256, "is free but not blank"),
        (lambda saved: saved.timers, 3, 1, "is free but not blank"),
        (lambda saved: saved.delays["health"], 2, 1, "is free but not blank"),
        (lambda saved: saved.maximums["health"], 3, 1, "is free but not blank"),
    ],
)
def test_an_impossible_row_is_refused_despite_a_good_checksum(
    roster, column, row, value, problem, migrate
):
    saved = Saved.parse(roster.snapshot())
    column(saved)[row] = value
    with refused(roster, SnapshotError, f"row {row} of the snapshot {problem}"):
        roster.restore(saved.to_bytes(), migrate=migrate)


@pytest.mark.parametrize("row", [63, 64, 4095, 4096, 8999])
def test_every_row_of_a_large_snapshot_is_checked(row):
    roster = Roster(rules_with(), 9000)
    saved = Saved.parse(roster.snapshot())
    saved.timers[row] = 1
    with refused(roster, SnapshotError, f"row {row} "):
        roster.restore(saved.to_bytes())


@pytest.mark.parametrize(("elapsed", "next_row"), [(-1, 0), (2**62 + 1, 0), (0, -1), (0, 5)])
def test_an_impossible_clock_is_refused(roster, elapsed, next_row):
    saved = Saved.parse(roster.snapshot())
    saved.elapsed, saved.next_row = elapsed, next_row
    with refused(roster, SnapshotError, "impossible tick"):
        roster.restore(saved.to_bytes())


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        *[({"capacity": n}, "damaged header") for n in (0, 2**24 + 1, "4")],
        *[(change, "damaged header") for change in ({"rules": "F" * 16}, {"more": 1})],
        *[({"kinds": names}, "invalid names") for names in ([], ["a", "a"], ["default", "\n"])],
        ({"delays": ["mana"]}, "match no resource"),
        ({"maximums": ["health", "health"]}, "match no resource"),
        ({"kinds": ["default", "tank", "boss"]}, "not those of the rules it claims"),
        ({"delays": ["armor"]}, "not those of the rules it claims"),
        ({"capacity": 2**24}, "76 bytes of rows"),
    ],
)
def test_a_false_header_is_refused_before_it_costs_memory(roster, change, problem):
    saved = Saved.parse(roster.snapshot())
    saved.header |= change
    tracemalloc.start()
    try:
        with refused(roster, SnapshotError, problem):
            roster.restore(saved.to_bytes(), migrate=True)
        assert tracemalloc.get_traced_memory()[1] < 4 << 20
    finally:
        tracemalloc.stop()


def test_a_false_envelope_is_refused(roster):
    data, saved = roster.snapshot(), Saved.parse(roster.snapshot())
    header, body = json.dumps(saved.header).encode(), saved.body()
    for bad, problem in [
        (envelope(header, body, version=5), "version 5, and this release reads versions 1 to 4"),
        (envelope(header, body, version=2), "damaged header: it is not of version 2"),
        (envelope(header, body, magic=b"TTASTATE"), "the data is a state snapshot"),
        (envelope(header, body, magic=b"GIF89a.."), "the data is something else"),
        (envelope(header, body + b"\0"), "77 bytes of rows, not 76"),
        (envelope(b"[" * 100_000, body), "damaged header"),
        (envelope(header.replace(b"tank", b"t\xffnk"), body), "damaged header"),
        (with_checksum(data[:12] + b"\0\0\1\0" + data[16:-8]), "runs past its end"),
        (with_checksum(data[:12] + b"\xff" * 4 + data[16:-8]), "the limit is 16777216"),
    ]:
        with refused(roster, SnapshotError, problem):
            roster.restore(bad)
