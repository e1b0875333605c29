"""Applying, removing and reading effects."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from roster.support.reference.actors import on_actor
from roster.support.reference.hits import Hits
from roster.support.reference.rulebook import named


@dataclass
class Running:
    """One running instance of an effect."""

    left: int = 0
    stacks: int = 0
    until_pulse: int = 0
    source: int = 0
    team: int = 0
    total: int = 0  # of the amounts of its stacks

    @property
    def amount(self):
        return self.total // self.stacks

    @property
    def remainder(self):
        return self.total % self.stacks

    def without(self, stacks, rounding=math.floor):
        share = rounding(Fraction(self.total * stacks, self.stacks))
        return replace(self, stacks=self.stacks - stacks, total=self.total - share)


def action_of(pulse):
    return next((action for action in ("hit", "refill", "drain") if action in pulse), None)


def own_amount(rule):
    """Return the amount that an effect has if `apply` gives none."""
    pulse = rule.get("pulse")
    return pulse.get(action_of(pulse), 1) if pulse else 0


def scales(rule, *keys):
    """Return whether an effect has "amount" under these keys, by default `max` and `stats`."""
    return any(
        "amount" in str(n) for key in keys or ("max", "stats") for n in rule.get(key, {}).values()
    )


def has_sources(rule):
    return bool(rule.get("pulse")) or rule.get("instances", 1) > 1


def mean(old, old_weight, new, new_weight):
    """Return the weighted mean of two amounts, rounded towards the new one."""
    exact = Fraction(old * old_weight + new * new_weight, old_weight + new_weight)
    return math.floor(exact) if new < old else math.ceil(exact)


class Effects(Hits):
    def accepts(self, source, target, effect, team):
        if not self.is_alive(target):
            return False
        actor, rule = self.actors[target], self.effect_rules[effect]
        pulse = rule.get("pulse", {})
        if rule.get("hostile", "hit" in pulse) and self.stopped_by(
            source, target, pulse.get("damage_type", "default"), team
        ):
            return False
        return not (
            effect in self.immune[actor.kind]
            or any(effect in self.effect_rules[other].get("cures", []) for other in actor.effects)
        )

    def length_of(self, rule):
        return self.most if rule["ticks"] == "forever" else rule["ticks"]

    def strength(self, rule, running):
        if not rule.get("pulse"):
            return running.amount if scales(rule, "stats") else 0
        is_forever = running.left == self.most
        return is_forever, running.amount * (1 if is_forever else running.left)

    def renewed(self, rule, old, new):
        """What an application makes of the instance that it finds, or None if it is refused."""
        again, most_stacks = rule.get("again", "refresh"), rule.get("max_stacks", 1)
        if again == "ignore":
            return None
        if again != "restart":
            new.until_pulse = old.until_pulse
        if again == "refresh" and most_stacks == 1 and old.amount != new.amount:
            return new if self.strength(rule, new) >= self.strength(rule, old) else None
        extends = again == "extend" and self.most not in (old.left, new.left)
        if most_stacks > 1:
            is_weaker = new.amount < Fraction(old.total, old.stacks)
            too_many = max(0, old.stacks + new.stacks - most_stacks)
            kept = old.without(too_many, math.ceil if is_weaker else math.floor)
            new.stacks += kept.stacks
            new.total += kept.total
        elif extends:
            new.total = mean(old.amount, old.left, new.amount, new.left)
        if again != "restart":
            new.left = (
                min(self.most - 1, old.left + new.left) if extends else max(old.left, new.left)
            )
        return new

    def apply(self, source, target, effect, ticks=None, amount=None, source_team=None, stacks=1):
        effect = named(self.effect_names, effect)
        if not self.accepts(source, target, effect, source_team):
            return False
        actor, rule = self.actors[target], self.effect_rules[effect]
        pulse, stacks = rule.get("pulse"), min(stacks, rule.get("max_stacks", 1))
        new = Running(ticks or self.length_of(rule), stacks)
        amount = own_amount(rule) if amount is None or not (pulse or scales(rule)) else amount
        new.total = amount * stacks
        new.source = source if has_sources(rule) else 0
        if pulse:
            new.until_pulse = pulse["every_ticks"]
            new.team = self.team(source) if source_team is None else source_team
        instances, room = list(actor.effects.get(effect, [])), rule.get("instances", 1)
        begins = not instances
        found = [at for at, each in enumerate(instances) if room == 1 or each.source == source]
        if found and rule.get("per") != "application":
            instances[found[0]] = self.renewed(rule, instances[found[0]], new)
            if instances[found[0]] is None:
                return False
        else:
            if len(instances) == room:
                del instances[min(range(room), key=lambda at: instances[at].left)]
            instances.append(new)
        for other in sorted({*rule.get("cures", []), *rule.get("replaces", [])}):
            self.remove(target, other)
        self.set_effects(actor, {effect: instances})
        for name in self.resources if rule.get("fill") is True and not begins else ():
            counted = [Running(stacks=stacks, total=amount * stacks)]
            counted = counted if rule.get("max_per_stack") else instances
            self.add(actor, name, self.bonus(actor, effect, counted, name))
        return True

    @on_actor(False)
    def remove(self, actor, effect, source=None, stacks=None):
        effect, kept, wanted = named(self.effect_names, effect), [], stacks or math.inf
        instances = actor.effects.get(effect, [])
        for each in instances:
            lost = min(wanted, each.stacks) if source in (None, each.source) else 0
            wanted -= lost
            kept += [each.without(lost)] if lost < each.stacks else []
        if kept != instances:
            self.set_effects(actor, {effect: kept})
        return kept != instances

    @on_actor(False)
    def set_remaining(self, actor, effect, ticks):
        effect = named(self.effect_names, effect)
        if instances := actor.effects.get(effect):
            self.set_effects(
                actor, {effect: [replace(each, left=ticks) for each in instances if ticks]}
            )
        return bool(instances)

    @on_actor([])
    def instances(self, actor, effect):
        running = actor.effects.get(named(self.effect_names, effect), [])
        return [(each.source, each.left, each.stacks, each.amount) for each in running]

    def remaining(self, actor, effect):
        return max((each[1] for each in self.instances(actor, effect)), default=0)

    def stacks(self, actor, effect):
        return sum(each[2] for each in self.instances(actor, effect))

    @on_actor(())
    def effects(self, actor):
        return tuple(sorted(actor.effects))
