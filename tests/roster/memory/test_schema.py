"""The table of columns is the only place that has to know of one."""

import json

import pytest
from roster.support.games import duel, refused, rules_with

from tiptap_actors import WORLD, Roster, Rules, SnapshotError
from tiptap_actors.cli import main
from tiptap_actors.rollback import State, Timeline, diff
from tiptap_actors.roster.memory import schema
from tiptap_actors.roster.memory.columns import Column, Columns
from tiptap_actors.roster.roster import storage_of
from tiptap_actors.roster.saves import snapshots


def cells(roster):
    storage = storage_of(roster)
    return Columns(storage.placement, storage.live.block.data)["luck"]


@pytest.fixture(params=["B", "H"])
def lucky(request, monkeypatch):
    """Two actors, under a schema with one more column. The second has 7 of it."""
    luck = Column(
        "luck",
        request.param,
        lambda layout: layout.resources,
        "{}.luck",
        most=lambda model, resource: model.kinds[0].resources[0].max // 10,
        noun="more luck",
    )
    monkeypatch.setattr(schema, "SAVED", (*schema.SAVED, luck))
    caches = schema.placement_of, snapshots._checked_placement
    for cache in caches:
        cache.cache_clear()
    roster, a, b = duel("[resources.ammo]\nmax = 5", capacity=5000)
    cells(roster)[1, 1] = 7
    yield roster, a, b
    for cache in caches:
        cache.cache_clear()


def test_it_is_saved_hashed_and_restored(lucky):
    roster, _, _ = lucky
    saved, checksum = roster.snapshot(), roster.checksum()
    cells(roster)[1, 1] = 8
    assert roster.checksum() != checksum
    roster.restore(saved)
    assert cells(roster)[1, 1] == 7


@pytest.mark.parametrize(
    ("row", "value", "problem"), [(1, 11, "has more luck than"), (2, 1, "is free but not blank")]
)
def test_it_is_checked(lucky, row, value, problem):
    roster, _, _ = lucky
    cells(roster)[0, row] = value
    with refused(roster, SnapshotError, f"row {row} of the snapshot {problem}"):
        roster.restore(roster.snapshot())


def test_it_migrates_by_name_within_the_new_limit(lucky):
    text = "[resources.air]\nmax = 5\n[resources.shells]\nmax = 5"
    for health, luck in ((100, 7), (50, 5)):
        rules = rules_with(text).resolved()
        rules["resources"]["health"]["max"] = health
        new = Roster(Rules.from_dict(rules), 6000)
        new.restore(lucky[0].snapshot(), migrate=True, renamed={"ammo": "shells"})
        assert cells(new)[:, 1].tolist() == [0, 0, luck]


def test_diff_names_it(lucky):
    roster, _, _ = lucky
    before = roster.snapshot()
    cells(roster)[1, 1] = 8
    (difference,) = diff(before, roster.snapshot())
    assert str(difference) == "roster.ammo.luck[1] is 7 here and 8 there"


def test_inspect_shows_it(lucky, tmp_path, capsys):
    path = tmp_path / "roster.bin"
    path.write_bytes(lucky[0].snapshot())
    assert main(["inspect", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["actors"][1]["fields"]["ammo.luck"] == 7
    assert main(["inspect", str(path)]) == 0
    assert "ammo.luck" in capsys.readouterr().out


def test_a_timeline_rolls_it_back(lucky):
    roster, _, _ = lucky

    def step(inputs):
        cells(roster)[1, 1] += 1 - inputs[0]

    timeline = Timeline(State(actors=roster), step, players=1, window=1, keep=0)
    for tick in range(6):
        timeline.advance()
        timeline.add_input(0, tick, 1 - tick % 2)
    timeline.settle()
    assert cells(roster)[1, 1] == 7 + 3


def test_it_is_cloned_and_cleared_with_its_actor(lucky):
    roster, a, b = lucky
    roster.put([a], roster.take([b]))
    assert cells(roster)[1, :2].tolist() == [7, 7]
    roster.reset(a)
    roster.despawn(b)
    assert not cells(roster).any()


@pytest.mark.parametrize(
    "change",
    [
        lambda roster, actor: roster.spawn(),
        lambda roster, actor: roster.despawn(actor),
        lambda roster, actor: roster.reset(actor),
        lambda roster, actor: roster.set_team(actor, 9),
        lambda roster, actor: roster.set_kind(actor, "tank"),
        lambda roster, actor: roster.set_maximum(actor, "health", 5),
        lambda roster, actor: roster.set_allied(1, 2),
        lambda roster, actor: roster.apply(WORLD, actor, "buff"),
        lambda roster, actor: roster.put([actor], roster.take(list(roster)[1:])),
    ],
)
def test_a_copy_notices_each_change_to_a_column_that_it_would_skip(change):
    text = "per_actor_max = true\n[kinds.tank]\n[teams]\n[effects.buff]\nticks = 9\nmax.health = 5"
    roster, actor, _ = duel(text, capacity=9000)
    roster.set_maximum(actor, "health", 50)
    storage = storage_of(roster)
    copy = storage.save(None)
    change(roster, actor)
    assert not storage.matches(copy)
    storage.load(copy)
    assert storage.live.block.tobytes() == copy.block.tobytes()
