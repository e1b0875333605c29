"""What a tick does, in order."""

import math
from dataclasses import replace
from typing import NamedTuple

from roster.support.reference.effects import Effects, action_of


class Ticked(NamedTuple):
    returned: list
    pulses: list  # of (effect, source, target, amount, killed)
    ended: list  # of (actor, effect)


class Ticks(Effects):
    def tick(self, actors=None, clock=None):
        """`actors` is None or a list, and `clock` None or a name."""
        if actors is None and clock is None:
            self.elapsed += 1
        ticked = Ticked([], [], [])
        by_row = sorted((n for n in self.actors if actors is None or n in actors), key=self.row)
        for number in by_row if clock is None else ():
            actor = self.actors[number]
            if self.alive(actor):
                self.live(actor)
            elif actor.countdown:
                actor.countdown -= 1
                if not actor.countdown:
                    self.come_back(actor)
                    ticked.returned.append(number)
        for effect, number, actor in self.running(by_row, clock):
            pulse = self.effect_rules[effect].get("pulse")
            for running in actor.effects[effect] if pulse else ():
                running.until_pulse -= 1
                if not running.until_pulse and effect in actor.effects:
                    running.until_pulse = pulse["every_ticks"]
                    amount, killed = self.pulse(pulse, number, running)
                    if amount or not action_of(pulse):
                        ticked.pulses.append((effect, running.source, number, amount, killed))
        for effect, number, actor in self.running(by_row, clock):
            aged = [self.aged(self.effect_rules[effect], each) for each in actor.effects[effect]]
            self.set_effects(actor, {effect: [each for each in aged if each.left]})
            if effect not in actor.effects:
                ticked.ended.append((number, effect))
        return ticked

    def aged(self, rule, running):
        if running.left == 1 and rule.get("expires") == "stack" and running.stacks > 1:
            return replace(running.without(1), left=self.length_of(rule))
        return replace(running, left=running.left - (running.left != self.most))

    def has_steps_by_elapsed(self):
        rules = [rule for by_name in self.resource_rules.values() for rule in by_name.values()]
        rate_rules = [rule.get(key) or {} for rule in rules for key in ("regen", "decay")]
        return any(
            rate_rule.get("every_ticks", 1) > 1 and rate_rule["amount"] for rate_rule in rate_rules
        )

    def running(self, numbers, clock):
        """Lazily, so that it passes over effects that a death has just ended."""
        for effect in sorted({name for actor in self.actors.values() for name in actor.effects}):
            for number in numbers if self.effect_rules[effect].get("clock") == clock else ():
                if effect in self.actors[number].effects:
                    yield effect, number, self.actors[number]

    def live(self, actor):
        actor.protection = max(0, actor.protection - 1)
        actor.attackers = {who: left - 1 for who, left in actor.attackers.items() if left > 1}
        for name in self.resources:
            actor.delays[name] = max(0, actor.delays[name] - 1)
            level, limit = actor.levels[name], self.limit(actor, name)
            if level > limit:
                self.change(actor, name, max(limit, level - self.step(actor, name, "decay")))
            elif level < limit and not actor.delays[name]:
                self.change(actor, name, min(limit, level + self.step(actor, name, "regen")))

    def step(self, actor, name, key):
        rate_rule = self.resource_rules[actor.kind][name].get(key)
        if not rate_rule:
            return 0
        if "rate" not in rate_rule:
            return 0 if self.elapsed % rate_rule.get("every_ticks", 1) else rate_rule["amount"]
        count = actor.counts[name, key] = actor.counts.get((name, key), 0) + 1
        return math.floor(count * rate_rule["rate"]) - math.floor((count - 1) * rate_rule["rate"])

    def pulse(self, rule, target, running):
        """How much it changed a level, and whether it killed."""
        source, amount = running.source, min(self.most, running.total)
        action, was_alive = action_of(rule), self.is_alive(target)
        if action == "hit":
            damage_type = rule.get("damage_type", "default")
            amount = self.hit(source, target, amount, damage_type, running.team, pulse=True)[0]
        elif action:
            amount = getattr(self, action)(target, rule.get("resource", self.life), amount)
            if action == "drain" and amount and was_alive:
                self.credit(source, target, running.team)
        return amount, was_alive and not self.is_alive(target)
