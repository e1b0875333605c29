"""Relations, hits and who gets the credit."""

import functools
import math
from fractions import Fraction

from roster.support.reference.actors import Actors, on_actor, strongest
from roster.support.reference.rulebook import fraction, named

WORLD, NOTHING = 0, (0, 0, 0, False)


@functools.lru_cache(maxsize=20_000)
def portion(amount, rounding, *ratios):
    """Return the amount times all the ratios, rounded once."""
    exact = amount * math.prod(map(fraction, ratios))
    return math.ceil(exact) if rounding == "up" else math.floor(exact)


class Hits(Actors):
    def set_allied(self, a, b, allied=True):
        before, pair = self.alliances, {frozenset((a, b))}
        self.alliances = before | pair if allied else before - pair
        return self.alliances != before

    def relation(self, source, target, source_team=None):
        teams = self.team(source) if source_team is None else source_team, self.team(target)
        if source == target:
            return "self"
        return "ally" if teams[0] == teams[1] != 0 or set(teams) in self.alliances else "enemy"

    def factors(self, number, key, damage_type):
        """Return each `(name, factor)` that counts for an actor's "dealt" or "taken"."""
        if not (actor := self.actors.get(number)):
            return []
        rules = [(actor.kind, self.kind_rules[actor.kind])]
        rules += [(name, self.effect_rules[name]) for name in sorted(actor.effects)]

        def factor(given):
            table = given if isinstance(given, dict) else {"default": given}
            return next((table[each] for each in self.likes[damage_type][::-1] if each in table), 1)

        return strongest(
            (name, rule.get("group"), factor(rule.get(key, 1))) for name, rule in rules
        )

    def stopped_by(self, source, target, damage_type, team, pulse=False):
        if not self.is_alive(target):
            return "down" if target in self.actors else "stale"
        rule = self.damage_rules[self.kind(target), damage_type]
        if self.protection(target) and not rule.get("ignores_protection"):
            return "protected"
        is_gone = source != WORLD and not self.is_alive(source)
        if is_gone and rule.get("needs_living_source") and not pulse:
            return "source"
        name = self.relation(source, target, team)
        if rule.get(name, "blocked" if name == "ally" else {}) == "blocked":
            return "relation"
        factors = self.factors(target, "taken", damage_type)
        if (self.kind(target), "blocked") in factors:
            return "kind"
        factors += [] if pulse else self.factors(source, "dealt", damage_type)
        return "effect" if any(factor == "blocked" for _, factor in factors) else None

    def all_factors(self, source, target, damage_type, team, pulse=False):
        victim, name = self.actors[target], self.relation(source, target, team)
        rule = self.damage_rules[victim.kind, damage_type]
        factors = [(name, fraction(rule.get(name, {}).get("scale", 1)))]
        factors += self.factors(target, "taken", damage_type)
        factors += [] if pulse else self.factors(source, "dealt", damage_type)
        if resist := rule.get("resist"):
            name, half_at = resist.get("stat") or resist["resource"], resist["half_at"]
            value = self.stat_of(victim, name) if "stat" in resist else victim.levels[name]
            part = Fraction(half_at, half_at + abs(value))
            factors.append((name, part if value >= 0 else 2 - part))
        return [each for each in factors if each[1] != 1]

    def hit(self, source, target, amount, damage_type="default", source_team=None, pulse=False):
        damage_type = named(self.damage_types, damage_type)
        if not amount or self.stopped_by(source, target, damage_type, source_team, pulse):
            return NOTHING
        victim = self.actors[target]
        rule, had = self.damage_rules[victim.kind, damage_type], dict(victim.levels)
        relation = rule.get(self.relation(source, target, source_team), {})
        factors = self.all_factors(source, target, damage_type, source_team, pulse)
        scaled = portion(amount, relation.get("round"), *(factor for _, factor in factors))
        left, absorbed = min(self.most, max(relation.get("min", 0), scaled)), 0
        for layer in rule.get("absorb", []):
            wanted, name = (
                portion(left, layer.get("round"), layer.get("share", 1)),
                layer["resource"],
            )
            if left > layer.get("leak", 0):
                wanted = min(wanted, left - layer.get("leak", 0))
            got = min(wanted, victim.levels[name])
            self.change(victim, name, victim.levels[name] - got)
            left, absorbed = left - got, absorbed + got
        flat = rule.get("flat", 0)
        flat = flat if isinstance(flat, dict) else {"amount": flat}
        armour = max(0, self.stat_of(victim, flat["stat"])) if "stat" in flat else flat["amount"]
        left = max(left - armour, min(left, flat.get("leak", 0)))
        lost = min(left, max(0, victim.levels[self.life] - rule.get("floor", 0)))
        after = victim.levels | {self.life: victim.levels[self.life] - lost}
        self.change(victim, self.life, after[self.life])
        for name in self.resources:
            if had[name] and not after[name]:
                self.after_emptying(victim, name)
        if absorbed + lost:
            self.credit(source, target, source_team)
            for name in self.resources:
                self.restart_delay(victim, name, "hit")
        return absorbed + lost, absorbed, left - lost, not self.alive(victim)

    def credit(self, source, target, team):
        rule, victim = self.attacker_rules, self.actors[target]
        if rule and source != WORLD and self.relation(source, target, team) == "enemy":
            others = [pair for pair in victim.attackers.items() if pair[0] != source]
            victim.attackers = dict([(source, rule["ticks"]), *others][: rule["count"]])

    @on_actor([])
    def attackers(self, actor):
        return list(actor.attackers)
