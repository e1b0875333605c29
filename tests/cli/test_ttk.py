"""`ttk` beside a naive simulation that shares no code with the library."""

import json
import math
from collections import Counter
from fractions import Fraction
from itertools import count
from pathlib import Path

import pytest
from roster.support.games import HEALTH
from roster.support.lcg import Lcg
from roster.support.reference import Reference

from tiptap_actors.examples import RULE_FILES

PERIODS = (1, 2, 3, 4, 6, 12)


def close_contest(pick):
    """Rules with numbers small enough that regen and damage each often win narrowly."""

    def drift(**more):
        steps = {"amount": pick((1, 2, 5)), "every_ticks": pick(PERIODS)} | more
        return pick((False, steps, steps, {"rate": pick(("1/2", "2/3", "1/12", "7/4"))} | more))

    def resource():
        return {
            "max": pick((3, 12, 30)),
            "spawn": pick((2, 12, 40)),
            "decay": drift(),
            "regen": drift(
                delay_ticks=pick((0, 1, 3, 7, 20)), delay_after=pick(("hit", "hit", "use"))
            ),
        }

    def damage():
        layers = pick(([], ["shield"], ["shield", "armor"], ["armor", "shield"]))
        scaled = {"scale": pick((1, "1/2", "3/2")), "round": pick(("up", "down"))}
        return {
            "absorb": [
                {"resource": name, "share": pick((1, 1, "2/3")), "leak": pick((0, 0, 1))}
                for name in layers
            ],
            "flat": pick((0, 0, 1, 3, {"amount": 3, "leak": 1})),
            "resist": pick((False, False, {"resource": "armor", "half_at": 5})),
            "floor": pick((*[0] * 19, 1)),
            "enemy": pick(("blocked", *[scaled] * 9)),
        }

    return {
        "resources": {name: resource() for name in ("health", "shield", "armor")},
        "respawn": {"ticks": 1, "protection_ticks": pick((0, 5))},
        "damage": {"default": damage(), "fire": damage()},
        "kinds": {"tank": {"resources": {"health": resource(), "shield": resource()}}},
    }


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def simulated(tables, kind, damage_type, amount, ticks_per_hit):
    """Remembers every whole state, and stops at a death or a repeat."""
    model, seen = Reference(tables, 1), set()
    target = model.spawn(kind=kind)
    model.unprotect(target)
    actor = model.actors[target]
    for shot in count():
        due = shot * ticks_per_hit
        while model.elapsed < math.floor(due):
            model.tick()
        model.hit(0, target, amount, damage_type)
        if not model.is_alive(target):
            return "kill", shot + 1, model.elapsed
        counts = frozenset((key, count % 12) for key, count in actor.counts.items() if count % 12)
        state = due % math.lcm(*PERIODS), *actor.levels.values(), *actor.delays.values(), counts
        if state in seen:
            return "never", None, None
        seen.add(state)


def outcome(case):
    return case["result"], case["hits"], case["ticks"]


def test_it_agrees_with_a_naive_simulation_on_random_rules(cli):
    results = Counter()
    for seed in range(100):
        pick = Lcg(seed).pick
        tables, amount = close_contest(pick), pick((1, 2, 3, 5, 9))
        fire_rate, tick_rate = pick(("1", "3", "2.5", "20/3", "25")), pick(("10", "12", "7.5"))
        Path("game.toml").write_text("\n".join(f"{k} = {toml(v)}" for k, v in tables.items()))
        rates = "--fire-rate", fire_rate, "--tick-rate", tick_rate
        for case in cli.json("ttk", "game.toml", "--amount", amount, *rates)["cases"]:
            ticks_per_hit = Fraction(tick_rate) / Fraction(fire_rate)
            expected = simulated(tables, case["kind"], case["damage_type"], amount, ticks_per_hit)
            assert outcome(case) == expected, (seed, case)
            if case["result"] == "kill":
                assert case["seconds"] == pytest.approx(case["ticks"] / float(tick_rate))
            results[case["result"]] += 1
    assert results.total() == 400
    assert min(results["kill"], results["never"]) > 100


def one_a_tick(cli, text, amount):
    Path("game.toml").write_text(text)
    (case,) = cli.json("ttk", "game.toml", "--amount", amount, "--fire-rate", 60)["cases"]
    return outcome(case)


def test_one_point_of_regen_divides_a_slow_kill_from_never(cli):
    text = "[resources.health]\nmax = 150\nregen = {{ amount = {}, every_ticks = 100 }}"
    assert one_a_tick(cli, text.format(99), 1) == ("kill", 5100, 5099)
    assert one_a_tick(cli, text.format(100), 1) == ("never", None, None)


def test_a_long_calm_before_an_overheal_decays_is_not_never(cli):
    text = HEALTH + (
        "regen.amount = 5\n"
        "[resources.shield]\nmax = 0\nspawn = 5000\ndecay = { amount = 5000, every_ticks = 500 }\n"
        '[damage.default]\nabsorb = [{ resource = "shield", share = "1/2" }]'
    )
    assert one_a_tick(cli, text, 10) == ("kill", 519, 518)


def test_levels_that_repeat_while_a_fraction_falls_behind_are_not_never(cli):
    assert one_a_tick(cli, HEALTH + 'regen.rate = "49/50"', 1) == ("kill", 4902, 4901)


def test_resistance_that_decays_is_not_never(cli):
    text = HEALTH + (
        "[resources.armor]\nmax = 0\nspawn = 50\ndecay.amount = 1\n"
        '[damage.default]\nresist = { resource = "armor", half_at = 1 }'
    )
    assert one_a_tick(cli, text, 1) == ("kill", 150, 149)


def test_running_out_of_time_is_unknown_and_never_never(cli):
    arguments = "--amount", 200, "--fire-rate", "1/999999999", "--timeout", "0.05", "--json"
    result = cli(
        "ttk", RULE_FILES["quake3"], "--start", "armor=max", "--start", "health=999", *arguments
    )
    assert result.status == 2
    assert "1 case still unknown" in result.err
    assert [outcome(case) for case in json.loads(result.out)["cases"]] == [("unknown", None, None)]


def test_the_tick_rate_is_the_rule_files_unless_one_is_given(cli):
    def ticks(name, *rate):
        return cli.json("ttk", RULE_FILES[name], "--amount", 100, *rate)["cases"][0]["ticks"]

    assert (ticks("quake3_powerups"), ticks("quake3")) == (20, 60)
    assert ticks("quake3_powerups", "--tick-rate", 125) == 125


def test_start_sets_levels_for_each_kind(cli):
    def hits(*start):
        found = cli.json("ttk", RULE_FILES["sauerbraten"], "--amount", 20, *start)
        return {case["kind"]: case["hits"] for case in found["cases"]}

    assert hits("--start", "armor=0") == {"default": 5, "green": 5, "yellow": 5}
    assert hits("--start", "armor=max") == {"default": 7, "green": 10, "yellow": 15}


def test_an_effect_may_have_a_name_that_looks_like_an_amount(cli):
    Path("tiers.toml").write_text(
        'resources.health.max = 100\neffects."tier=2" = { ticks = 5, taken = "1/2" }\n'
    )
    result = cli.json("ttk", "tiers.toml", "--amount", "10", "--effect", "tier=2")
    assert result["cases"][0]["hits"] == 20


def test_an_effect_with_an_amount_is_not_taken_for_another_effects_name(cli):
    Path("tiers.toml").write_text(
        "resources.health.max = 100\n"
        "stats.power = 0\n"
        'effects.tier = { ticks = 5, stats.power = "amount" }\n'
        'effects."tier=2" = { ticks = 5, taken = "1/2" }\n'
    )
    result = cli.json("ttk", "tiers.toml", "--amount", "10", "--effect", "tier=2")
    assert result["cases"][0]["hits"] == 10
