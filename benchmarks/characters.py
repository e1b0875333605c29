"""Logging a stored character in: after a patch to large rules, and after a long time away."""

import random
import statistics
import time

from benchmarks.measuring import Row, check_equal
from tiptap_actors import WORLD, Roster, Rules

EFFECTS, KINDS, CHARACTERS = 300, 500, 200
TICKS_PER_SECOND = 20
DAY = 86_400 * TICKS_PER_SECOND
EFFECT_RULES = (
    'ticks = "forever"\nkeep = true\nstats.power = "amount"',
    'ticks = "8h"\nmax.health = "+10%"',
    'ticks = "1min"\nmax_stacks = 5\npulse = { every_ticks = "1s", hit = 4 }',
    'ticks = "10s"\ndealt = "150%"',
    'ticks = "1h"\ninstances = 3\npulse = { every_ticks = "5s", refill = 9 }',
)
IDLE_RULES = f"""
bits = 32
ticks_per_second = {TICKS_PER_SECOND}
respawn.ticks = "30s"
resources.health = {{ max = 1000, regen = {{ rate = "1/s", delay_ticks = "5s" }} }}
resources.gold = {{ max = 2_000_000_000, spawn = 0, keep = true }}
[effects]
daily_reward = {{ ticks = "forever", pulse.every_ticks = "1d" }}
heartbeat = {{ ticks = "forever", pulse.every_ticks = 7 }}
rested = {{ ticks = "8h", max.health = "+10%" }}
poison = {{ ticks = "3s", pulse = {{ every_ticks = "1s", hit = 40 }} }}
aura = {{ ticks = "forever", pulse = {{ every_ticks = "2s", refill = 5 }} }}
wages = {{ ticks = "forever", pulse = {{ every_ticks = "1d", refill = 100, resource = "gold" }} }}
[kinds.miner]
resources.gold.regen.rate = "1/min"
"""
# What the character has: its kind, its effects, and the target for a year away.
ABSENCES = {
    "an income of 1 a minute": ("miner", (), 0.02),
    "a daily pulse with no action": ("default", ("daily_reward",), 0.02),
    "an income, two such pulses, a buff and a poison": (
        "miner",
        ("daily_reward", "heartbeat", "rested", "poison"),
        0.02,
    ),
    "a healing aura": ("default", ("aura",), None),
    "an income and a healing aura": ("miner", ("aura",), None),
    "a daily pulse that pays gold": ("default", ("wages",), None),
}


def _large_rules(money, ticks_per_second):
    lines = [
        f"bits = 32\nticks_per_second = {ticks_per_second}\nstats = {{ power = 100, armor = 0 }}",
        'resources.health = { max = 1000, per_actor_max = true, regen.rate = "1/s" }',
        'resources.mana = { max = 100, regen = { rate = "2/s", delay_ticks = "1s" } }',
        f"resources.{money} = {{ max = 2_000_000_000, spawn = 0, keep = true }}",
    ]
    lines += [f"[effects.e{n}]\n{EFFECT_RULES[n % len(EFFECT_RULES)]}" for n in range(EFFECTS)]
    lines += [f"[kinds.k{n}]\nresources.health.max = {1000 + n}" for n in range(KINDS)]
    return Rules.loads("\n".join(lines))


def _characters(rules, effect_count):
    """Each has its own kind and effects, so that none gains from the one before it."""
    roster = Roster(rules, CHARACTERS)
    dice = random.Random(effect_count)
    for _ in range(CHARACTERS):
        actor = roster.spawn(kind=dice.choice(rules.kinds))
        roster.refill(actor, "gold", 125_000)
        roster.set_stat(actor, "power", 120)
        for number in dice.sample(range(EFFECTS), effect_count):
            needs_amount = number % len(EFFECT_RULES) == 0
            roster.apply(actor, actor, f"e{number}", amount=60 if needs_amount else None)
        yield roster.export(actor)


def _time_login(roster, character, **options):
    """Return the seconds that `spawn_from` took, and the new actor."""
    start = time.process_time()
    actor = roster.spawn_from(character, **options)
    return time.process_time() - start, actor


def _logins_after_a_patch(effect_count):
    old_rules = _large_rules("gold", TICKS_PER_SECOND)
    roster = Roster(_large_rules("coins", TICKS_PER_SECOND // 2), CHARACTERS)
    times = []
    for character in _characters(old_rules, effect_count):
        seconds, actor = _time_login(roster, character, renamed={"gold": "coins"})
        check_equal("coins", {"stored": 125_000, "opened": roster.level(actor, "coins")})
        times.append(seconds)
    work = f"first login under {EFFECTS} effects and {KINDS} kinds, {effect_count} running"
    return Row(work, statistics.median(times), target=0.0005)


def _login_after_days(days, kind, effects):
    roster = Roster(Rules.loads(IDLE_RULES), 4)
    actor = roster.spawn(kind=kind)
    roster.hit(WORLD, actor, 500)
    for effect in effects:
        roster.apply(WORLD, actor, effect)
    character = roster.export(actor)
    return min(_time_login(roster, character, away=days * DAY)[0] for _ in range(3))


def rows(sizes=(365,)):
    """`sizes` are days away."""
    for effect_count in (0, 5, 10, 20):
        yield _logins_after_a_patch(effect_count)
    for days in sizes:
        for work, (kind, effects, target) in ABSENCES.items():
            seconds = _login_after_days(days, kind, effects)
            yield Row(f"{days} days away with {work}", seconds, target=target)
