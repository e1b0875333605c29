"""Mutated snapshots and replays raise SnapshotError and change nothing, or give a sound game."""

import pytest
from core.support.games import GOLDEN
from fuzz.support import cases, invariants, mutations
from rollback.support import museum

from tiptap_actors import Roster, Rules, SnapshotError
from tiptap_actors.rollback import DesyncError, Replay, diff

ROSTER, STATE, REPLAY = (
    (GOLDEN / f"{name}_v1.bin").read_bytes() for name in ("roster", "state", "replay")
)
PATCHED = Rules.loads("""
life = "hull"
[resources]
hull = { max = 9, per_actor_max = true }
shield = { max = 65535, regen = { amount = 65535, delay_ticks = 1 } }
team = { max = 3, keep = true }
[kinds]
medic = { respawn.ticks = 1 }
scout = {}
tank = { resources.team.spawn = 1 }
""")
ENVELOPE_CHECKS = ("checksum does not match", "damaged header")
ROW_CHECKS = ("unknown kind", "no generation", "free but not blank", "impossible tick")


def refused(thing, restore):
    """The refusal, if there is one. It must have changed nothing."""
    before = thing.snapshot()
    try:
        restore()
    except SnapshotError as error:
        assert thing.snapshot() == before
        return cases.refusal(error)
    return None


def play_on(lcg, game):
    game.state.restore(game.state.snapshot())
    game.step((1, 2, 3))
    invariants.play_on(lcg, game.actors)
    # These draws retry until they fit, so they would never end in a generator stuck at zero.
    assert 0 <= game.dice.randrange(3) < 3
    for generator in game.generators.values():
        assert generator.integers(3, size=700).max() < 3


@pytest.mark.parametrize("migrate", [False, True], ids=["exact", "migrate"])
def test_fuzz_roster_snapshots(migrate):
    def case(lcg):
        rules = lcg.pick([museum.RULES, PATCHED]) if migrate else museum.RULES
        roster = Roster(rules, lcg.pick([5, 6, 65]) if migrate else 5)
        roster.spawn(team=9)
        data = mutations.of_roster(lcg, ROSTER)
        if refusal := refused(roster, lambda: roster.restore(data, migrate=migrate)):
            return refusal
        assert migrate or diff(data, roster.snapshot()) == []
        invariants.play_on(lcg, roster)
        return "accepted"

    own_checks = ("no longer have", "kill or revive") if migrate else ("regen delay", "capacity")
    cases.assert_reached(cases.run(600, case), *ENVELOPE_CHECKS, *ROW_CHECKS, *own_checks)


@pytest.mark.parametrize("migrate", [False, True], ids=["exact", "migrate"])
def test_fuzz_state_snapshots(migrate):
    game = museum.Museum(PATCHED, 6) if migrate else museum.Museum()
    blank = game.state.snapshot()

    def case(lcg):
        data = mutations.of_state(lcg, STATE)
        if refusal := refused(game.state, lambda: game.state.restore(data, migrate=migrate)):
            return refusal
        assert migrate or diff(data, game.state.snapshot()) == []
        play_on(lcg, game)
        game.state.restore(blank)
        return "accepted"

    checks = ("no generator can be", "in the game", "part 'actors': row", "unknown type")
    cases.assert_reached(cases.run(200, case), *ENVELOPE_CHECKS, *checks)


@pytest.mark.parametrize(
    ("original", "mutate"),
    [(ROSTER, mutations.of_roster), (STATE, mutations.of_state)],
    ids=["rosters", "states"],
)
def test_fuzz_diff(original, mutate):
    def case(lcg):
        left = mutate(lcg, original)
        right = original if lcg.below(3) else mutate(lcg, original)
        try:
            found = diff(left, right)
        except SnapshotError as error:
            return cases.refusal(error)
        assert diff(left, left) == []
        assert sorted(d.place for d in found) == sorted(d.place for d in diff(right, left))
        assert all(str(each).isprintable() and each.part in repr(each) for each in found[:20])
        return "accepted" if found else "equal"

    cases.assert_reached(cases.run(150, case), *ENVELOPE_CHECKS, "equal")


def test_fuzz_replays(tmp_path):
    game, path = museum.Museum(), tmp_path / "match.replay"

    def case(lcg):
        path.write_bytes(mutations.of_replay(lcg, REPLAY))
        try:
            if refusal := refused(
                game.state, lambda: Replay.load(path).verify(game.state, game.step)
            ):
                return refusal
            outcome = "accepted"
        except DesyncError as error:
            assert 0 <= error.tick <= Replay.load(path).ticks
            outcome = "desync in play" if error.tick else "desync at the start"
        play_on(lcg, game)
        return outcome

    checks = ("too short for", "in the game", "desync in play", "desync at the start")
    cases.assert_reached(cases.run(150, case), *ENVELOPE_CHECKS, *checks)
