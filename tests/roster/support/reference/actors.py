"""Ids, levels, maximums, life and death."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction

from roster.support.reference.rulebook import Rulebook, fraction, named


@dataclass
class Actor:
    team: int
    kind: str
    levels: dict = field(default_factory=dict)
    delays: dict = field(default_factory=dict)
    maximums: dict = field(default_factory=dict)
    counts: dict = field(default_factory=dict)  # (resource, "regen" or "decay"): ticks of its rate
    effects: dict = field(default_factory=dict)  # name: a list of Running, the oldest first
    bases: dict = field(default_factory=dict)
    attackers: dict = field(default_factory=dict)  # id: ticks left, the latest first
    countdown: int = 0
    protection: int = 0

    def copy(self):
        tables = {key: dict(value) for key, value in vars(self).items() if isinstance(value, dict)}
        tables["effects"] = {name: list(map(replace, each)) for name, each in self.effects.items()}
        return replace(self, **tables)


def strongest(named_factors):
    """Given each `(name, group, factor)`, return the `(name, factor)` that count.

    Only the strongest of a group counts. A factor may be "blocked".
    """

    def weakness(entry):
        if entry[1] == "blocked":
            return 0, 0, 0
        return (2, -max(entry[1], 1 / entry[1]), entry[1]) if entry[1] else (1, 0, 0)

    groups = {}
    for at, (name, group, factor) in enumerate(named_factors):
        factor = factor if factor == "blocked" else fraction(factor)
        groups.setdefault(group or at, []).append((name, factor))
    return [min(each, key=weakness) for each in groups.values()]


def on_actor(if_stale):
    """Decorate a method to get an `Actor` for an id, and a resource's name for its number.

    For a stale id, the method is not run and the result is `if_stale`.
    """

    def decorate(method):
        takes_resource = "resource" in method.__code__.co_varnames[2:3]

        def call(self, actor, *rest):
            if takes_resource:
                rest = (named(self.resources, rest[0]), *rest[1:])
            return method(self, self.actors[actor], *rest) if actor in self.actors else if_stale

        return call

    return decorate


class Actors(Rulebook):
    def __init__(self, file, capacity):
        super().__init__(file)
        self.capacity, self.elapsed, self.last_row = capacity, 0, -1
        self.generations, self.actors = [0] * capacity, {}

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

    def reset(self, actor, team=None, kind=None):
        if old := self.actors.get(actor):
            kind = old.kind if kind is None else named(self.kinds, kind)
            self.actors[actor] = Actor(old.team if team is None else team, kind)
            self.come_back(self.actors[actor])
        return old is not None

    def come_back(self, actor):
        for name, rule in self.resource_rules[actor.kind].items():
            if not rule.get("keep") or name not in actor.levels:
                actor.levels[name] = rule.get("spawn", self.limit(actor, name))
        actor.delays, actor.countdown = dict.fromkeys(self.resources, 0), 0
        actor.counts, actor.attackers = {}, {}
        actor.protection = self.respawn_rules[actor.kind].get("protection_ticks", 0)

    def base_limit(self, actor, name):
        return actor.maximums.get(name, self.resource_rules[actor.kind][name]["max"])

    def bonus(self, actor, effect, instances, name):
        rule = self.effect_rules[effect]
        given, per_stack = rule.get("max", {}).get(name, 0), rule.get("max_per_stack")
        if given in ("amount", "-amount"):
            size = instances[0].total if per_stack else instances[0].amount
            return size if given == "amount" else -size
        if not isinstance(given, int):
            given = int(self.base_limit(actor, name) * fraction(given))
        return given * (sum(each.stacks for each in instances) if per_stack else 1)

    def limit(self, actor, name, most=None):
        total = self.base_limit(actor, name)
        for effect, instances in actor.effects.items():
            total += self.bonus(actor, effect, instances, name)
        return min(most or self.most, max(1 if name == self.life else 0, total))

    def stat_of(self, actor, name):
        rule = self.stat_rules[actor.kind][name]
        total, share = actor.bases.get(name, rule["base"]), Fraction(1)
        changes = {}  # by group, whether a percentage and whether a gain
        for effect, instances in actor.effects.items():
            given = self.effect_rules[effect].get("stats", {}).get(name, 0)
            if given in ("amount", "-amount"):
                change = sum(each.total for each in instances) * (1 if given == "amount" else -1)
            else:
                change = fraction(given) * sum(each.stacks for each in instances)
            group = self.effect_rules[effect].get("group", ("alone", effect))
            changes.setdefault((group, "%" in str(given), change > 0), []).append(change)
        for (_, is_percentage, _), rivals in changes.items():
            if is_percentage:
                share += max(rivals, key=abs)
            else:
                total += max(rivals, key=abs)
        value = math.floor(total * max(0, share))
        return min(max(value, rule.get("min", -(2**31))), rule.get("max", 2**31 - 1))

    def alive(self, actor):
        return actor.levels[self.life] > 0

    def change(self, actor, name, level):
        if not self.alive(actor) and not self.resource_rules[actor.kind][name].get("keep"):
            return False
        actor.levels[name] = level
        self.stop_counts(actor, name)
        if name == self.life and level == 0:
            ticks = self.respawn_rules[actor.kind].get("ticks", "manual")
            actor.protection, actor.countdown = 0, 0 if ticks == "manual" else max(ticks, 1)
            for effect in sorted(actor.effects):
                if not self.effect_rules[effect].get("keep"):
                    self.set_effects(actor, {effect: None})
        return True

    def stop_counts(self, actor, name):
        if actor.counts and actor.levels[name] >= self.limit(actor, name):
            actor.counts.pop((name, "regen"), None)
        if actor.counts and actor.levels[name] <= self.limit(actor, name):
            actor.counts.pop((name, "decay"), None)

    def set_effects(self, actor, changes):
        """Gives one effect these instances, or with none ends it. Levels follow their maximums."""
        ((effect, instances),) = changes.items()
        before = {name: self.limit(actor, name) for name in self.resources}
        begins, fill = effect not in actor.effects, self.effect_rules[effect].get("fill")
        actor.effects = {name: each for name, each in (actor.effects | changes).items() if each}
        for name in self.resources:
            shares = fill == "share" and (begins or not instances)
            self.follow(actor, name, before[name], shares, fill is True and begins)

    def follow(self, actor, name, before, shares, fills=False):
        level, limit = actor.levels[name], self.limit(actor, name)
        if shares and limit != before:
            level = (
                math.floor(Fraction(level * limit, before) + Fraction(1, 2)) if before else limit
            )
            self.change(actor, name, min(self.most, max(level, int(name == self.life))))
        elif limit < before and level > limit:
            self.change(actor, name, max(limit, level - (before - limit)))
        elif limit > before and fills:
            self.change(actor, name, min(self.most, level + limit - before))
        self.stop_counts(actor, name)

    def after_emptying(self, actor, name):
        for effect in sorted(actor.effects):
            if self.effect_rules[effect].get("ends_with") == name:
                self.set_effects(actor, {effect: None})

    def restart_delay(self, actor, name, cause):
        regen = self.resource_rules[actor.kind][name].get("regen")
        if regen and regen.get("delay_after", "hit") == cause:
            actor.delays[name] = regen.get("delay_ticks", 0)

    def use(self, actor, name, amount):
        empties = 0 < amount == actor.levels[name]
        paid = amount <= actor.levels[name] and self.change(
            actor, name, actor.levels[name] - amount
        )
        if paid and amount:
            self.restart_delay(actor, name, "use")
        if paid and empties:
            self.after_emptying(actor, name)
        return paid

    @on_actor(0)
    def drain(self, actor, resource, amount):
        amount = min(amount, actor.levels[resource])
        return amount if self.use(actor, resource, amount) else 0

    @on_actor(False)
    def spend(self, actor, resource, amount):
        return self.use(actor, resource, amount)

    @on_actor(0)
    def refill(self, actor, resource, amount, ceiling=None):
        rules = [(name, self.effect_rules[name]) for name in actor.effects if resource == self.life]
        factors = [
            n for _, n in strongest((name, r.get("group"), r.get("healed", 1)) for name, r in rules)
        ]
        amount = 0 if "blocked" in factors else math.floor(amount * math.prod(factors))
        return self.add(actor, resource, amount, ceiling)

    def add(self, actor, resource, amount, ceiling=None):
        level = actor.levels[resource]
        gain = min(amount, (self.limit(actor, resource) if ceiling is None else ceiling) - level)
        return gain if gain > 0 and self.change(actor, resource, level + gain) else 0

    @on_actor(False)
    def set_level(self, actor, resource, level):
        had = actor.levels[resource]
        if (changed := self.change(actor, resource, level)) and had and not level:
            self.after_emptying(actor, resource)
        return changed

    @on_actor(False)
    def set_stat(self, actor, stat, base):
        actor.bases[named(self.stats, stat)] = base
        actor.bases = {name: base for name, base in actor.bases.items() if base is not None}
        return True

    @on_actor(0)
    def base_stat(self, actor, stat):
        name = named(self.stats, stat)
        return actor.bases.get(name, self.stat_rules[actor.kind][name]["base"])

    @on_actor(False)
    def set_maximum(self, actor, resource, maximum):
        before = self.limit(actor, resource)
        actor.maximums[resource] = maximum
        if maximum is None:
            del actor.maximums[resource]
        self.follow(actor, resource, before, shares=False)
        return True

    @on_actor(False)
    def set_team(self, actor, team):
        actor.team = team
        return True

    @on_actor(False)
    def set_kind(self, actor, kind):
        actor.kind, actor.counts = named(self.kinds, kind), {}
        return True

    def kill(self, actor):
        return self.set_level(actor, self.life, 0)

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
    base_maximum = on_actor(0)(lambda self, actor, resource: self.base_limit(actor, resource))
    stat = on_actor(0)(lambda self, actor, stat: self.stat_of(actor, named(self.stats, stat)))
    is_alive = on_actor(False)(alive)
    team = on_actor(0)(lambda self, actor: actor.team)
    countdown = on_actor(0)(lambda self, actor: actor.countdown)
    protection = on_actor(0)(lambda self, actor: actor.protection)
    kind = on_actor(None)(lambda self, actor: actor.kind)
