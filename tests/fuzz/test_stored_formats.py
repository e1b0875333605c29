"""Mutated snapshots and replays raise SnapshotError and change nothing, or give a sound game."""

import pytest
from fuzz.support import cases, invariants, mutations
from rollback.support import every_part
from rollback.support.shop import Shop
from roster.support import heroes
from roster.support.games import GOLDEN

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
COMBAT = (GOLDEN / "roster_v2.bin").read_bytes()
COMBAT_RULES = Rules.load(GOLDEN / "every_combat_key.toml")
PATCHED_COMBAT = Rules.loads("""
attackers = { count = 1, ticks = 2 }
kinds = { boss = {}, undead = { effects.poison = false } }
[resources]
health = { max = 9, regen.rate = "1/2" }
barrier = { max = 5, keep = true }
[effects]
poison = { ticks = 2, max_stacks = 2, pulse = { every_ticks = 1, drain = 65535 } }
quad = { ticks = 1, max_stacks = 9, pulse = { every_ticks = 3, hit = 1 }, keep = true }
relic = { ticks = 5, max = { health = -65535, barrier = 65535 } }
""")
# A name that the patched rules still have is kept, and any other is dropped.
DROPPED = {
    name: None
    for rules in (every_part.RULES, COMBAT_RULES)
    for name in (*rules.resources, *rules.effects)
}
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


def options(migrate):
    return {"migrate": True, "renamed": DROPPED} if migrate else {}


def play_on(lcg, game):
    game.state.restore(game.state.snapshot())
    game.step((1, 2, 3))
    invariants.play_on(lcg, game.actors)
    # These draws retry until they fit, so they would never end in a generator stuck at zero.
    assert 0 <= game.dice.randrange(3) < 3
    for generator in game.generators.values():
        assert generator.integers(3, size=700).max() < 3


def fuzz_rosters(count, original, own_rules, patched_rules, migrate, capacity=5):
    def case(lcg):
        rules = lcg.pick([own_rules, patched_rules]) if migrate else own_rules
        roster = Roster(rules, lcg.pick([5, 6, 65]) if migrate else capacity)
        roster.spawn(team=9)
        data = mutations.of_roster(lcg, original)
        if refusal := refused(roster, lambda: roster.restore(data, **options(migrate))):
            return refusal
        assert migrate or diff(data, roster.snapshot()) == []
        invariants.play_on(lcg, roster)
        return "accepted"

    return cases.run(count, case)


@pytest.mark.parametrize("migrate", [False, True], ids=["exact", "migrate"])
def test_fuzz_roster_snapshots(migrate):
    outcomes = fuzz_rosters(600, ROSTER, every_part.RULES, PATCHED, migrate)
    own_checks = ("these rules lack", "kill or revive") if migrate else ("regen delay", "capacity")
    cases.assert_reached(outcomes, *ENVELOPE_CHECKS, *ROW_CHECKS, *own_checks)


@pytest.mark.parametrize("migrate", [False, True], ids=["exact", "migrate"])
def test_fuzz_combat_snapshots(migrate):
    outcomes = fuzz_rosters(200 if migrate else 700, COMBAT, COMBAT_RULES, PATCHED_COMBAT, migrate)
    checks = ["cannot be an id", "matches no effect", "attackers that do not match", "an alliance"]
    if not migrate:
        checks += ["carries more", "ends at death", "stacks", "than the rules allow"]
    cases.assert_reached(outcomes, *ENVELOPE_CHECKS, "free but not blank", *checks)


@pytest.mark.parametrize("migrate", [False, True], ids=["exact", "migrate"])
def test_fuzz_rpg_snapshots(migrate):
    original = (GOLDEN / "roster_v3.bin").read_bytes()
    outcomes = fuzz_rosters(300, original, heroes.RULES, heroes.PATCHED, migrate, capacity=4)
    cases.assert_reached(outcomes, "a negative level", "base of a stat", "matches no effect")


@pytest.mark.parametrize("migrate", [False, True], ids=["exact", "migrate"])
def test_fuzz_turn_snapshots(migrate):
    text = (GOLDEN / "every_turn_key.toml").read_text("utf-8")
    patch = text.replace("max_stacks = 9", "max_stacks = 2").replace('clock = "attack", ', "")
    original = (GOLDEN / "roster_v4.bin").read_bytes()
    outcomes = fuzz_rosters(300, original, Rules.loads(text), Rules.loads(patch), migrate, 2)
    cases.assert_reached(outcomes, "impossible total")


@pytest.mark.parametrize("migrate", [False, True], ids=["exact", "migrate"])
def test_fuzz_state_snapshots(migrate):
    game = every_part.Museum(PATCHED, 6) if migrate else every_part.Museum()
    blank = game.state.snapshot()

    def case(lcg):
        data = mutations.of_state(lcg, STATE)
        if refusal := refused(game.state, lambda: game.state.restore(data, **options(migrate))):
            return refusal
        assert migrate or diff(data, game.state.snapshot()) == []
        play_on(lcg, game)
        game.state.restore(blank)
        return "accepted"

    checks = ("no generator can be", "in the game", "part 'actors': row", "unknown type")
    cases.assert_reached(cases.run(200, case), *ENVELOPE_CHECKS, *checks)


@pytest.mark.parametrize(
    ("original", "mutate"),
    [(ROSTER, mutations.of_roster), (COMBAT, mutations.of_roster), (STATE, mutations.of_state)],
    ids=["rosters", "combat", "states"],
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
    game, path = every_part.Museum(), tmp_path / "match.replay"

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


def test_fuzz_replays_with_commands(tmp_path):
    game, path, original = (
        Shop(),
        tmp_path / "match.replay",
        (GOLDEN / "replay_v2.bin").read_bytes(),
    )

    def case(lcg):
        header, body = mutations.opened(original)
        commands = slice(56, body.index(b"TTASTATE"))
        body = (
            body[: commands.start]
            + mutations.overwritten(lcg, body[commands])
            + body[commands.stop :]
        )
        changed = mutations.sealed(original[:8], header, body, version=2)
        path.write_bytes(changed if lcg.below(3) else mutations.of_any_format(lcg, original))
        try:
            refusal = refused(game.state, lambda: Replay.load(path).verify(game.state, game.step))
        except DesyncError:
            return "desync"
        return refusal or "accepted"

    cases.assert_reached(cases.run(300, case), "too short for", "that it lacks", "desync")
