"""Clocks, expiring stacks, exact totals and wide carries in saves, patches and time away."""

import json

import pytest
from roster.support.games import GOLDEN, HEALTH, refused, run

from tiptap_actors import WORLD, Roster, Rules, SnapshotError

TEXT = (GOLDEN / "every_turn_key.toml").read_text("utf-8")


def played():
    """The roster from which the golden files were written."""
    roster = Roster(Rules.loads(TEXT), 2)
    hero = roster.spawn(1)
    roster.batch.apply(hero, hero, "might", amount=[5, 2, 1, 1])
    roster.apply(hero, hero, "focus")
    roster.apply(WORLD, hero, "poison", stacks=3)
    character = roster.export(hero)
    roster.despawn(hero)
    hero = roster.spawn_from(character, away=70_000)
    roster.tick(hero, "turn_start")
    return roster, hero


def patched(old, new):
    """Yields the hero under patched rules, from a snapshot and then from a character."""
    assert old in TEXT
    roster, hero = played()
    after = Roster(Rules.loads(TEXT.replace(old, new)), 2)
    after.restore(roster.snapshot(), migrate=True)
    yield after, hero
    yield after, after.spawn_from(roster.export(hero))


def test_the_golden_snapshot_and_character_are_still_written_and_read():
    roster, hero = played()
    snapshot = (GOLDEN / "roster_v4.bin").read_bytes()
    character = json.loads((GOLDEN / "character_v2.json").read_text("utf-8"))
    assert (roster.snapshot(), roster.export(hero)) == (snapshot, character)
    opened = Roster(roster.rules, 2)
    opened.restore(snapshot)
    both = [hero, opened.spawn_from(character)]
    assert opened.batch.stat(both, "power").tolist() == [9, 9]
    assert opened.batch.tick(both, "turn_start").pulses.amount.tolist() == [3, 3]
    run(opened, 2000)
    assert opened.batch.level(both, "health").tolist() == [45, 45]


def test_a_new_tick_rate_scales_no_count_on_a_clock():
    for roster, hero in patched("ticks_per_second = 20", "ticks_per_second = 60"):
        left = roster.batch.remaining(hero, ["focus", "might", "poison"]).tolist()
        assert left == [2, 90_000, 1]


@pytest.mark.parametrize(
    ("old", "new", "effect", "left"),
    [
        ("ticks = 100_000", 'ticks = 3, clock = "attack"', "might", 3),
        ("ticks = 100_000", "ticks = 3", "might", 30_000),
        ('clock = "attack", ticks = 2', 'clock = "turn_start", ticks = 1', "focus", 1),
        ('clock = "attack", ticks = 2', 'clock = "attack", ticks = 1', "focus", 2),
        ('clock = "attack", ticks = 2', "ticks = 1", "focus", 1),
        ('clock = "attack", ticks = 2', 'ticks = "1min"', "focus", 2),
    ],
)
def test_only_a_move_to_another_clock_cuts_the_count(old, new, effect, left):
    for roster, hero in patched(old, new):
        assert roster.remaining(hero, effect) == left


@pytest.mark.parametrize(("most", "power"), [(1, 3), (2, 5), (3, 7), (200, 9)])
def test_fewer_stacks_keep_their_share_of_the_total(most, power):
    for roster, hero in patched("max_stacks = 9, stats", f"max_stacks = {most}, stats"):
        assert roster.stat(hero, "power") == power


def test_a_mean_above_16_bits_does_not_fit():
    effect = 'might = { ticks = 1, max_stacks = 2, stats.power = "amount" }'
    text = f"{HEALTH}[stats]\npower = 0\n[effects]\n{effect}"
    wide = Roster(Rules.loads("bits = 32\n" + text), 1)
    wide.batch.apply(WORLD, wide.spawn(), "might", amount=[65535, 65536])
    narrow = Roster(Rules.loads(text), 1)
    with refused(narrow, SnapshotError, "does not fit in 16 bits"):
        narrow.restore(wide.snapshot(), migrate=True)


def test_a_year_away_pays_a_slow_rate_and_leaves_clocks_alone():
    roster, hero = played()
    elsewhere = Roster(Rules.loads(TEXT), 2)
    later = elsewhere.spawn_from(roster.export(hero), away=10 * 72_000)
    assert (elsewhere.level(later, "health"), elsewhere.effects(later)) == (57, ("focus", "poison"))
    much_later = elsewhere.spawn_from(roster.export(hero), away=365 * 24 * 72_000)
    assert elsewhere.instances(much_later, "poison") == roster.instances(hero, "poison")


@pytest.mark.parametrize("away", [7, 300, 700, 1500, 4000])
@pytest.mark.parametrize("ticks", [1, 3, 6, 300])
def test_time_away_lets_stacks_run_out_as_ticking_does(ticks, away):
    rules = Rules.loads(f"""
        clocks = ["attack"]
        resources.health = {{ max = 100, regen.rate = 100 }}
        stats.power = 0
        [effects]
        aura = {{ ticks = "forever", pulse = {{ every_ticks = 3, drain = 1 }} }}
        ache = {{ clock = "attack", ticks = 2, pulse = {{ every_ticks = 2, hit = 1 }} }}
        might = {{ ticks = {ticks}, max_stacks = 255, expires = "stack", stats.power = "amount" }}
    """)
    roster = Roster(rules, 2)
    hero = roster.spawn()
    roster.batch.apply(hero, hero, ["aura", "ache"])
    roster.batch.apply(hero, hero, "might", amount=[7, 2], stacks=[100, 155])
    character = roster.export(hero)
    run(roster, away)
    assert roster.export(roster.spawn_from(character, away=away)) == roster.export(hero)
