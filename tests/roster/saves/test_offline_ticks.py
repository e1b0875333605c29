"""`spawn_from(..., away=...)` gives what ticking would, except that a death stays to be seen."""

import re

import pytest
from fuzz.support.cases import SCALE
from roster.support.games import levels, refused, run
from roster.support.heroes import RULES
from roster.support.lcg import Lcg
from roster.support.random_rpg import random_rpg_rules

from tiptap_actors import COMPILED, WORLD, Roster, Rules, _kernel

YEAR = 365 * 86_400 * 20
POISONED = """
ticks_per_second = 20
respawn.ticks = {respawn}
resources.health.max = 100
resources.loot = {{ max = 500, spawn = 0 }}
resources.bank = {{ max = 500, spawn = 0, keep = true }}
[effects]
poison = {{ ticks = "forever", pulse = {{ every_ticks = 10, hit = 50 }} }}
bleed = {{ ticks = "forever", pulse = {{ every_ticks = 10, drain = 50 }} }}
curse = {{ ticks = "forever", keep = true, pulse = {{ every_ticks = 10, hit = 50 }} }}
cooldown = {{ ticks = 1000, keep = true }}
interest = {{ ticks = 1000, keep = true, pulse = {{ every_ticks = 9, refill = 1, resource = "bank" }} }}
"""  # noqa: E501


def carrying_loot(*effects, respawn=30):
    roster = Roster(Rules.loads(POISONED.format(respawn=respawn)), 3)
    actor = roster.spawn()
    roster.refill(actor, "loot", 77)
    for effect in effects:
        roster.apply(WORLD, actor, effect)
    return roster, actor


@pytest.mark.parametrize("effect", ["poison", "bleed", "curse"])
@pytest.mark.parametrize(
    ("respawn", "away", "countdown"),
    [(30, 20, 30), (30, 25, 25), (30, 49, 1), (30, 50, 1), (30, YEAR, 1), (1, 500, 1)],
)
def test_one_who_dies_while_away_arrives_dead(effect, respawn, away, countdown):
    roster, actor = carrying_loot(effect, respawn=respawn)
    back = roster.spawn_from(roster.export(actor), away=away)
    roster.despawn(actor)
    assert levels(roster, back) == {"health": 0, "bank": 0, "loot": 77}
    assert roster.countdown(back) == countdown
    assert run(roster, countdown)[-1] == [back]


def test_a_manual_respawn_gets_no_countdown():
    roster, actor = carrying_loot("poison", respawn='"manual"')
    back = roster.spawn_from(roster.export(actor), away=YEAR)
    assert not roster.is_alive(back)
    assert roster.countdown(back) == 0


def test_kept_effects_run_on_after_a_death():
    roster, actor = carrying_loot("poison", "cooldown", "interest")
    back = roster.spawn_from(roster.export(actor), away=900)
    assert not roster.is_alive(back)
    assert roster.remaining(back, "cooldown") == 100
    assert roster.level(back, "bank") == 100


def test_one_who_left_dead_respawns():
    roster, actor = carrying_loot()
    roster.kill(actor)
    assert roster.countdown(roster.spawn_from(roster.export(actor), away=29)) == 1
    back = roster.spawn_from(roster.export(actor), away=YEAR)
    assert levels(roster, back) == {"health": 100, "bank": 0, "loot": 0}


def test_one_who_left_dead_respawns_only_once():
    roster, actor = carrying_loot("curse")
    roster.kill(actor)
    back = roster.spawn_from(roster.export(actor), away=45)  # back at 30, and dead again at 40
    assert not roster.is_alive(back)
    assert roster.countdown(back) == 25


def stepping(top, key, step):
    text = f"bits = 32\n{top}\nresources.health.max = 100\n"
    return Roster(Rules.loads(f"{text}resources.mana = {{ max = 99, {key} = {{ {step} }} }}"), 2)


@pytest.mark.parametrize("key", ["regen", "decay"])
@pytest.mark.parametrize(
    ("top", "step", "rate"),
    [
        ("ticks_per_second = 10", 'amount = 1, every_ticks = "1h"', "1/h"),
        ("ticks_per_second = 20", 'amount = 3, every_ticks = "5s"', "36/min"),
        ("ticks_per_second = 20", "amount = 1, every_ticks = 21", "1/21"),
        ("", "amount = 2, every_ticks = 61", "2/61"),
    ],
)
def test_steps_of_over_a_second_are_refused_with_the_rate_to_write(key, top, step, rate):
    roster = stepping(top, key, step)
    character = roster.export(roster.spawn())
    with refused(roster, ValueError, f'resources.mana.{key}.*write rate = "{rate}"'):
        roster.spawn_from(character, away=1)
    assert roster.spawn_from(character, away=0) in roster

    stepped = roster.rules.resolved()["resources"]["mana"][key]
    mended = stepping(top, key, f'rate = "{rate}"')
    actor = mended.spawn()
    mended.set_level(actor, "mana", 50 if key == "regen" else 150)
    before = mended.level(actor, "mana")
    actor = mended.spawn_from(mended.export(actor), away=stepped["every_ticks"])
    assert abs(mended.level(actor, "mana") - before) == stepped["amount"]


@pytest.mark.parametrize(("top", "ticks"), [("ticks_per_second = 100", 100), ("", 60)])
def test_steps_of_up_to_a_second_are_allowed(top, ticks):
    roster = stepping(top, "regen", f"amount = 1, every_ticks = {ticks}")
    actor = roster.spawn()
    roster.set_level(actor, "mana", 0)
    assert roster.level(roster.spawn_from(roster.export(actor), away=7 * ticks), "mana") == 7


def test_only_the_characters_own_kind_must_have_short_steps():
    text = "resources.health.max = 9\n"
    text += "kinds.troll.resources.health.regen = { amount = 1, every_ticks = 100 }"
    roster = Roster(Rules.loads(text), 4)
    assert roster.spawn_from(roster.export(roster.spawn()), away=5) in roster
    troll = roster.export(roster.spawn(kind="troll"))
    with refused(roster, ValueError, re.escape("kinds.troll.resources.health.regen")):
        roster.spawn_from(troll, away=5)


def test_a_slow_rate_adds_up_over_many_absences():
    roster = stepping("ticks_per_second = 10", "regen", 'rate = "1/h"')
    actor = roster.spawn()
    roster.set_level(actor, "mana", 0)
    for _ in range(24):
        character = roster.export(actor)
        roster.despawn(actor)
        actor = roster.spawn_from(character, away=50 * 60 * 10)
    assert roster.level(actor, "mana") == 20


@pytest.fixture
def ticks_run(monkeypatch):
    """The number of ticks in each run that the kernel is asked for."""
    counts = []
    run_ticks = _kernel.run_ticks

    def counting(rows, count):
        counts.append(count)
        assert sum(counts) < 20_000
        run_ticks(rows, count)

    monkeypatch.setattr(_kernel, "run_ticks", counting)
    return counts


@pytest.mark.parametrize("effects", [(), ("daily", "heartbeat"), ("daily", "aura", "rested")])
def test_a_year_of_income_and_pulses_runs_few_ticks(effects, ticks_run):
    text = """
    bits = 32
    ticks_per_second = 20
    resources.health = { max = 1000, regen.rate = "1/s" }
    resources.gold = { max = 2_000_000_000, spawn = 0, regen.rate = "1/min" }
    effects.daily = { ticks = "forever", pulse.every_ticks = "1d" }
    effects.heartbeat = { ticks = "forever", pulse.every_ticks = 11 }
    effects.aura = { ticks = "forever", pulse = { every_ticks = "2s", refill = 5 } }
    effects.rested = { ticks = "8h", max.health = "+10%" }
    """
    roster = Roster(Rules.loads(text), 2)
    actor = roster.spawn()
    for effect in effects:
        roster.apply(actor, actor, effect)
    back = roster.export(roster.spawn_from(roster.export(actor), away=YEAR + 7))
    assert back["levels"] == {"health": 1000, "gold": 365 * 24 * 60}
    assert back["carries"] == {"gold.regen": 7}
    if "daily" in effects:
        assert back["effects"]["daily"]["instances"][0]["next_pulse"] == 86_400 * 20 - 7


def test_years_away_take_no_time():
    roster = Roster(RULES, 2)
    hero = roster.spawn()
    roster.set_level(hero, "health", 99_000)
    roster.apply(hero, hero, "curse", ticks=2**31 - 1)
    roster.apply(hero, hero, "ward", ticks=2_000_000_000)
    back = roster.spawn_from(roster.export(hero), away=1_999_999_000)
    assert (roster.level(back, "health"), roster.remaining(back, "ward")) == (100_000, 1_000)
    roster.despawn(back)
    assert roster.effects(roster.spawn_from(roster.export(hero), away=2**62)) == ("curse",)


def after_ticking(rules, character, ticks):
    """The character after every tick has been run, with no respawn after a death in them."""
    roster = Roster(rules, 1)
    actor = roster.spawn_from(character)
    died_at = countdown = None
    for tick in range(1, ticks + 1):
        if any(pulse.killed for pulse in roster.tick().pulses):
            died_at = tick
            dead = roster.export(actor)
            countdown = dead.pop("countdown", None)
            roster = Roster(rules, 1)
            actor = roster.spawn_from(dead)
    expected = roster.export(actor)
    if countdown:
        expected["countdown"] = max(countdown - (ticks - died_at), 1)
    return expected


def with_short_steps(table):
    """The rule file, with each regen and decay in steps that `away` allows."""
    for key, value in table.items():
        if isinstance(value, dict):
            with_short_steps(value)
            if key in ("regen", "decay") and "every_ticks" in value:
                value["every_ticks"] = 1 + len(str(value)) % 7
    return table


def test_time_away_is_exactly_what_ticks_would_give():
    longest = 6000 if COMPILED else 500  # the compiled build skips only longer stretches
    for seed in range((150 if COMPILED else 40) * SCALE):
        random = Lcg(seed)
        rules = Rules.from_dict(with_short_steps(random_rpg_rules(random.pick)))
        roster = Roster(rules, 2)
        actor = roster.spawn(kind=random.pick(rules.kinds))
        away = 1 + random.below(longest)
        for effect in rules.effects:
            ticks = random.pick((None, 1 + random.below(longest), rules.limit))
            if random.below(3):
                roster.batch.apply(actor, actor, [effect], ticks, random.pick((0, 1, 3)))
        for resource in rules.resources:
            roster.set_level(actor, resource, random.pick((1, 40, 5000, rules.limit)))
        roster.hit(WORLD, actor, random.below(30))
        character = roster.export(actor)
        back = roster.export(roster.spawn_from(character, away=away))
        assert back == after_ticking(rules, character, away), seed
