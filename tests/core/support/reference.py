"""A slow, plain roster that follows the manual and shares no code with the library.

It does its own merging of a rule file's tables, and takes valid arguments only.
"""

import functools
import math
from dataclasses import dataclass, field, replace
from fractions import Fraction

NOTHING = (0, 0, 0, False)


def merged(*tables):
    result = {}
    for table in tables:
        for key, value in table.items():
            if isinstance(value, dict) and isinstance(result.get(key), dict):
                value = merged(result[key], value)
            result[key] = value
    return result


@functools.lru_cache(maxsize=20_000)
def portion(amount, ratio, rounding):
    text = str(ratio)
    exact = amount * (Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text))
    return math.ceil(exact) if rounding == "up" else math.floor(exact)


def numbered(first, names):
    return [first, *sorted(name for name in names if name != first)]


def named(names, name_or_number):
    return name_or_number if isinstance(name_or_number, str) else names[name_or_number]


@dataclass
class Actor:
    team: int
    kind: str
    levels: dict = field(default_factory=dict)
    delays: dict = field(default_factory=dict)
    maximums: dict = field(default_factory=dict)
    countdown: int = 0
    protection: int = 0

    def copy(self):
        tables = {name: dict(getattr(self, name)) for name in ("levels", "delays", "maximums")}
        return replace(self, **tables)


def on_actor(if_stale):
    """Turns the id into its Actor, and a resource's number into its name."""

    def decorate(method):
        takes_resource = "resource" in method.__code__.co_varnames[2:3]

        def call(self, actor, *rest):
            if takes_resource:
                rest = (named(self.resources, rest[0]), *rest[1:])
            return method(self, self.actors[actor], *rest) if actor in self.actors else if_stale

        return call

    return decorate


class Reference:
    def __init__(self, file, capacity):
        self.life = file.get("life", "health")
        self.resources = numbered(self.life, file["resources"])
        self.kinds = numbered("default", file.get("kinds", {}))
        self.damage_types = numbered("default", file.get("damage", {}))
        self.resource_rules, self.respawn_rules, self.damage_rules = {}, {}, {}
        for kind in self.kinds:
            own = file.get("kinds", {}).get(kind, {})
            self.resource_rules[kind] = merged(file["resources"], own.get("resources", {}))
            self.respawn_rules[kind] = merged(file.get("respawn", {}), own.get("respawn", {}))
            shared, own = file.get("damage", {}), own.get("damage", {})
            for name in self.damage_types:
                defaults = merged(shared.get("default", {}), own.get("default", {}))
                tables = defaults, shared.get(name, {}), own.get(name, {})
                self.damage_rules[kind, name] = defaults if name == "default" else merged(*tables)
        self.capacity, self.elapsed, self.last_row = capacity, 0, -1
        self.generations, self.actors = [0] * capacity, {}

    def copy(self):
        twin = object.__new__(Reference)
        vars(twin).update(vars(self), generations=list(self.generations))
        twin.actors = {actor: state.copy() for actor, state in self.actors.items()}
        return twin

    def spawn(self, team=0, kind="default"):
        for step in range(1, self.capacity + 1):
            row = (self.last_row + step) % self.capacity
            if self.generations[row] * 2**24 + row not in self.actors:
                self.last_row = row
                self.generations[row] += 1
                actor = self.generations[row] * 2**24 + row
                self.actors[actor] = Actor(team, named(self.kinds, kind))
                self.come_back(self.actors[actor])
                return actor
        raise AssertionError("the test spawned into a full roster")

    def despawn(self, actor):
        return self.actors.pop(actor, None) is not None

    def row(self, actor):
        return actor % 2**24

    def come_back(self, actor):
        for name, rule in self.resource_rules[actor.kind].items():
            if not rule.get("keep") or name not in actor.levels:
                actor.levels[name] = rule.get("spawn", self.limit(actor, name))
        actor.delays, actor.countdown = dict.fromkeys(self.resources, 0), 0
        actor.protection = self.respawn_rules[actor.kind].get("protection_ticks", 0)

    def limit(self, actor, name):
        return actor.maximums.get(name, self.resource_rules[actor.kind][name]["max"])

    def alive(self, actor):
        return actor.levels[self.life] > 0

    def change(self, actor, name, level):
        if not self.alive(actor) and not self.resource_rules[actor.kind][name].get("keep"):
            return False
        actor.levels[name] = level
        if name == self.life and level == 0:
            ticks = self.respawn_rules[actor.kind].get("ticks", "manual")
            actor.protection, actor.countdown = 0, 0 if ticks == "manual" else max(ticks, 1)
        return True

    def restart_delay(self, actor, name, cause):
        regen = self.resource_rules[actor.kind][name].get("regen")
        if regen and regen.get("delay_after", "hit") == cause:
            actor.delays[name] = regen.get("delay_ticks", 0)

    def use(self, actor, name, amount):
        paid = amount <= actor.levels[name] and self.change(
            actor, name, actor.levels[name] - amount
        )
        if paid and amount:
            self.restart_delay(actor, name, "use")
        return paid

    def hit(self, source, target, amount, damage_type="default", source_team=None):
        victim = self.actors.get(target)
        if not amount or not victim or not self.alive(victim) or victim.protection:
            return NOTHING
        rule = self.damage_rules[victim.kind, named(self.damage_types, damage_type)]
        team = self.team(source) if source_team is None else source_team
        if source == target:
            relation = rule.get("self", {})
        elif team == victim.team != 0:
            relation = rule.get("ally", "blocked")
        else:
            relation = rule.get("enemy", {})
        if relation == "blocked":
            return NOTHING
        scaled = portion(amount, relation.get("scale", 1), relation.get("round"))
        left, absorbed = min(65535, max(relation.get("min", 0), scaled)), 0
        for layer in rule.get("absorb", []):
            wanted = portion(left, layer.get("share", 1), layer.get("round"))
            if left > layer.get("leak", 0):
                wanted = min(wanted, left - layer.get("leak", 0))
            got = min(wanted, victim.levels[layer["resource"]])
            victim.levels[layer["resource"]] -= got
            left, absorbed = left - got, absorbed + got
        left = max(0, left - rule.get("flat", 0))
        lost = min(left, victim.levels[self.life])
        self.change(victim, self.life, victim.levels[self.life] - lost)
        if absorbed + lost:
            for name in self.resources:
                self.restart_delay(victim, name, "hit")
        return absorbed + lost, absorbed, left - lost, not self.alive(victim)

    def tick(self):
        self.elapsed += 1
        returned = []
        for number, actor in self.actors.items():
            if self.alive(actor):
                actor.protection = max(0, actor.protection - 1)
                for name, rule in self.resource_rules[actor.kind].items():
                    if actor.delays[name]:
                        actor.delays[name] -= 1
                    level, limit = actor.levels[name], self.limit(actor, name)
                    if level > limit:
                        actor.levels[name] = max(limit, level - self.due(rule.get("decay")))
                    elif level < limit and not actor.delays[name]:
                        actor.levels[name] = min(limit, level + self.due(rule.get("regen")))
            elif actor.countdown:
                actor.countdown -= 1
                if not actor.countdown:
                    self.come_back(actor)
                    returned.append(number)
        return sorted(returned, key=self.row)

    def due(self, rate):
        return rate["amount"] if rate and self.elapsed % rate.get("every_ticks", 1) == 0 else 0

    @on_actor(0)
    def drain(self, actor, resource, amount):
        amount = min(amount, actor.levels[resource])
        return amount if self.use(actor, resource, amount) else 0

    @on_actor(False)
    def spend(self, actor, resource, amount):
        return self.use(actor, resource, amount)

    @on_actor(0)
    def refill(self, actor, resource, amount, ceiling=None):
        level = actor.levels[resource]
        gain = min(amount, (self.limit(actor, resource) if ceiling is None else ceiling) - level)
        return gain if gain > 0 and self.change(actor, resource, level + gain) else 0

    @on_actor(False)
    def set_level(self, actor, resource, level):
        return self.change(actor, resource, level)

    @on_actor(False)
    def set_maximum(self, actor, resource, maximum):
        actor.maximums[resource] = maximum
        return True

    @on_actor(False)
    def set_team(self, actor, team):
        actor.team = team
        return True

    @on_actor(False)
    def set_kind(self, actor, kind):
        actor.kind = named(self.kinds, kind)
        return True

    @on_actor(False)
    def kill(self, actor):
        return self.change(actor, self.life, 0)

    @on_actor(False)
    def revive(self, actor):
        if down := not self.alive(actor):
            self.come_back(actor)
        return down

    @on_actor(False)
    def begin_respawn(self, actor, ticks):
        if idle := not self.alive(actor) and not actor.countdown:
            actor.countdown = max(ticks, 1)
        return idle

    @on_actor(False)
    def protect(self, actor, ticks):
        if longer := self.alive(actor) and ticks > actor.protection:
            actor.protection = ticks
        return longer

    @on_actor(False)
    def unprotect(self, actor):
        had, actor.protection = actor.protection, 0
        return had > 0

    level = on_actor(0)(lambda self, actor, resource: actor.levels[resource])
    maximum = on_actor(0)(lambda self, actor, resource: self.limit(actor, resource))
    is_alive = on_actor(False)(alive)
    team = on_actor(0)(lambda self, actor: actor.team)
    countdown = on_actor(0)(lambda self, actor: actor.countdown)
    protection = on_actor(0)(lambda self, actor: actor.protection)
