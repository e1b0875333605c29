"""On random games, a restore changes nothing but the game, which plays on as the saved one."""

import json
import os
import subprocess
import sys
import warnings

from fuzz.support import cases
from rollback.support import patched_game, random_links
from rollback.support.graphs import TYPES, World, picture
from rollback.support.random_links import Realm
from roster.support.lcg import Lcg

from tiptap_actors.rollback import Objects, State


def test_fuzz_a_restore_changes_no_object_of_another_game():
    """These graphs have every type."""

    def case(lcg):
        source, game, bystander = World(lcg), World(lcg), World(lcg)
        game.root.things += bystander.pool  # it only looks at them, as at constants
        state = State(game=Objects(game.root, types=TYPES))
        before = picture(bystander.pool)[1]
        state.restore(State(game=source.root).snapshot())
        assert state.checksum() == State(game=source.root).checksum()
        assert picture(bystander.pool)[1] == before

    cases.run(20, case)


def saved_realm(lcg):
    """A save, and how that game went on. Its State may have been made only to save."""
    realm = Realm(lcg.below(3))
    state = realm.state() if lcg.below(3) else None
    realm.play(lcg.below(40))
    data = (state or realm.state()).snapshot()
    return realm, state, data, realm.play(30)


def test_fuzz_nothing_passes_between_entities_and_the_game_plays_on():
    def case(lcg):
        realm, state, data, future = saved_realm(lcg)
        other = Realm(lcg.below(3))
        if is_same := state is not None and lcg.below(2):
            other.play(9)
        else:
            realm, other = other, realm
            state = realm.state()
            realm.play(lcg.below(20))
        outside = [random_links.shared(), other]
        before, names = picture(outside)[1], {unit: unit.name for unit in realm.everyone}
        state.restore(data)
        assert picture(outside)[1] == before
        assert all(unit.name == name for unit, name in names.items())
        assert all(vars(unit).get("sprite", unit.name) == unit.name for unit in realm.units)
        kept = sum(unit in names for unit in realm.units)
        assert realm.play(30) == future
        return is_same, kept > 0

    assert len(cases.run(60, case)) >= 3


def test_fuzz_a_game_plays_on_after_another_start_and_a_patch(monkeypatch):
    def case(lcg):
        saved_seed, seed = lcg.below(4), lcg.below(4)
        saved = patched_game.launch(monkeypatch, saved_seed)
        saved.play(1 + lcg.below(30))
        data = saved.state.snapshot()
        patches = [patch for patch in patched_game.PATCHES if not lcg.below(4)]
        if "new attribute" in patches:
            patches.append("new default")
        script = patched_game.launch(monkeypatch, seed, patches)
        script.play(lcg.below(2) * lcg.below(20))
        shared, roles = script.shared(), {unit: unit.role for unit in script.party}
        vars(script.game).get("diary", []).append("written after the start")
        options = {"migrate": True, "renamed": patched_game.RENAMED} if patches else {}
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            script.state.restore(data, **options)
        assert script.shared() == shared and getattr(script.game, "diary", []) == []
        assert all(unit.role == role for unit, role in roles.items())
        assert script.play(30) == saved.play(30)
        return saved_seed == seed, bool(patches)

    assert len(cases.run(60, case)) >= 3


def test_the_game_plays_on_in_another_process(tmp_path):
    futures = {}
    for seed in range(20):
        _, _, data, futures[str(seed)] = saved_realm(Lcg(seed))
        (tmp_path / str(seed)).write_bytes(data)
    printed = subprocess.run(
        [sys.executable, "-m", random_links.__name__, tmp_path],
        env=os.environ | {"PYTHONHASHSEED": "77", "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        check=True,
        timeout=120,
    )
    assert json.loads(printed.stdout.splitlines()[-1]) == futures
