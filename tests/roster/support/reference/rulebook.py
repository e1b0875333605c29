"""A rule file's tables, merged for each kind, with every time in ticks."""

import math
from fractions import Fraction

TIMES = ("ticks", "every_ticks", "delay_ticks", "protection_ticks")


def merged(*tables):
    """Return the tables merged in depth. A later key wins, and drops the keys that it excludes."""
    result = {}
    for table in tables:
        if "rate" in table:
            result.pop("amount", None), result.pop("every_ticks", None)
        if "amount" in table or "every_ticks" in table:
            result.pop("rate", None)
        if "stat" in table:
            result.pop("amount", None), result.pop("resource", None)
        if "amount" in table or "resource" in table:
            result.pop("stat", None)
        for key, value in table.items():
            if isinstance(value, dict) and isinstance(result.get(key), dict):
                value = merged(result[key], value)
            result[key] = value
    return result


def fraction(ratio):
    text = str(ratio)
    return Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)


def in_ticks(value, per_second, key=None):
    """Return a copy of a rule file's value with each time in ticks, and each rate per tick."""
    if isinstance(value, dict):
        return {key: in_ticks(item, per_second, key) for key, item in value.items()}
    if key == "rate":
        by_second = str(value).endswith("/s")
        return fraction(value[:-2]) / per_second if by_second else fraction(value)
    if key in TIMES and str(value).endswith("s"):
        seconds = Fraction(value[:-2]) / 1000 if value.endswith("ms") else Fraction(value[:-1])
        return max(1, math.floor(seconds * per_second + Fraction(1, 2))) if seconds else 0
    return value


def numbered(first, names):
    """Return the names in the order of their numbers: `first`, and then the others sorted."""
    return [first, *sorted(name for name in names if name != first)]


def named(names, name_or_number):
    """Return the name that an argument stands for."""
    return name_or_number if isinstance(name_or_number, str) else names[name_or_number]


def chain(tables, name, key):
    """Return the name's ancestors from the furthest, and then the name, without "default"."""
    return (
        [] if name == "default" else [*chain(tables, tables[name].get(key, "default"), key), name]
    )


def with_bases(stats):
    """Return a table of stats with each bare number written as a table with a `base`."""
    return {
        name: each if isinstance(each, dict) else {"base": each} for name, each in stats.items()
    }


class Rulebook:
    def __init__(self, file):
        self.file, self.per_second = file, file.get("ticks_per_second")
        self.most = 2**31 - 1 if file.get("bits") == 32 else 65535  # and forever
        file = in_ticks(file, self.per_second)
        kinds, damage = file.get("kinds", {}), file.get("damage", {})
        self.life = file.get("life", "health")
        self.resources = numbered(self.life, file["resources"])
        self.kinds, self.damage_types = numbered("default", kinds), numbered("default", damage)
        self.likes = {name: ["default", *chain(damage, name, "like")] for name in self.damage_types}
        self.effect_rules = file.get("effects", {})
        self.effect_names, self.stats = sorted(self.effect_rules), sorted(file.get("stats", {}))
        self.attacker_rules = file.get("attackers")
        self.alliances = {frozenset(pair) for pair in file.get("teams", {}).get("allied", [])}
        self.resource_rules, self.respawn_rules, self.damage_rules, self.immune = {}, {}, {}, {}
        self.stat_rules, self.kind_rules = {}, {}
        for kind in self.kinds:
            line = [file, *(kinds[name] for name in chain(kinds, kind, "extends"))]
            can_have = merged(*(each.get("effects", {}) for each in line[1:]))
            self.immune[kind] = {name for name in can_have if not can_have[name]}
            self.resource_rules[kind] = merged(*(each.get("resources", {}) for each in line))
            self.respawn_rules[kind] = merged(*(each.get("respawn", {}) for each in line))
            self.stat_rules[kind] = merged(*(with_bases(each.get("stats", {})) for each in line))
            self.kind_rules[kind] = merged(
                *({key: each[key] for key in ("taken", "group") if key in each} for each in line)
            )
            for name, likes in self.likes.items():
                tables = (each.get("damage", {}).get(like, {}) for like in likes for each in line)
                self.damage_rules[kind, name] = merged(*tables)
