"""The `check` command on a large rule file, from the start of its process to the end."""

import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measuring import Row, medians, timed

EFFECTS = 300
KINDS = 500
RESOURCES = ("health", "shield", "mana", "stamina")
STATS = ("armour", "speed", "strength", "luck")
DAMAGE_TYPES = ("slash", "pierce", "blunt", "fire", "ice", "poison", "shock", "holy")


def effect_lines(chance, number):
    damage_type = chance.choice(DAMAGE_TYPES)
    amount = chance.randint(1, 9)
    optional = [
        f'pulse = {{ every_ticks = 30, hit = {amount}, damage_type = "{damage_type}" }}',
        f'taken = {{ {damage_type} = "{amount}/4" }}',
        f'dealt = "{amount}/5"',
        f"max = {{ {chance.choice(RESOURCES)} = {amount} }}",
        f"stats = {{ {chance.choice(STATS)} = {amount} }}",
    ]
    return [f"[effects.e{number}]", f"ticks = {60 + number}", *chance.sample(optional, 2)]


def kind_lines(chance, number):
    lines = [
        f"[kinds.k{number}]",
        f"resources.health.max = {chance.randint(10, 5000)}",
        f"stats.{chance.choice(STATS)}.base = {chance.randint(1, 50)}",
        f"damage.{chance.choice(DAMAGE_TYPES)}.flat = {chance.randint(1, 9)}",
    ]
    immunities = chance.sample(range(EFFECTS), 3)
    return lines + [f"effects.e{effect} = false" for effect in immunities]


def rule_text():
    """Return a rule file in which every effect and every kind is different."""
    chance = random.Random(1)
    lines = ['life = "health"']
    lines += [f"resources.{name}.max = 100" for name in RESOURCES]
    lines += [f"stats.{name}.base = 10" for name in STATS]
    lines += [f"damage.{name}.flat = 0" for name in DAMAGE_TYPES]
    for number in range(EFFECTS):
        lines += effect_lines(chance, number)
    for number in range(KINDS):
        lines += kind_lines(chance, number)
    return "\n".join(lines)


def check(*arguments):
    command = [sys.executable, "-m", "tiptap_actors", "check", *arguments]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rules.toml")
        path.write_text(rule_text(), "utf-8")
        rivals = {
            "text": timed(partial(check, path)),
            "json": timed(partial(check, path, "--json")),
        }
        seconds = medians(rivals, 3)
    size = f"{EFFECTS} effects and {KINDS} kinds"
    yield Row(f"check, {size}", seconds["text"])
    yield Row(f"check --json, {size}", seconds["json"], target=5)
