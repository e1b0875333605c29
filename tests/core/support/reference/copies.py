"""Copies of a roster, of some of its actors, and of a roster under earlier rules."""

import copy

from core.support.reference.hits import WORLD
from core.support.reference.ticks import Ticks


class Copies(Ticks):
    def copy(self):
        copied = copy.copy(self)
        copied.generations = list(self.generations)
        copied.actors = {number: actor.copy() for number, actor in self.actors.items()}
        return copied

    def take(self, numbers):
        return self, {number: self.actors[number].copy() for number in numbers}

    def put(self, numbers, taken):
        origin, group = taken
        moved = dict(zip(group, numbers, strict=True))

        def follow(number):
            return moved.get(number, number if origin is self else WORLD)

        for old, new in moved.items():
            actor = self.actors[new] = group[old].copy()
            for running in actor.effects.values():
                running.source = follow(running.source)
            attackers, actor.attackers = actor.attackers, {}
            for attacker, left in attackers.items():
                if follow(attacker) not in (WORLD, new):
                    actor.attackers.setdefault(follow(attacker), left)

    def migrate(self, old, renamed, rules_differ):
        """Takes over from rules that differ only in their effects and attackers."""
        old = old.copy()
        self.elapsed, self.last_row, self.actors = old.elapsed, old.last_row, old.actors
        self.generations[: old.capacity], self.alliances = old.generations, old.alliances
        for actor in self.actors.values():
            gone = [
                name for name in actor.effects if renamed.get(name, name) not in self.effect_rules
            ]
            old.set_effects(actor, dict.fromkeys(gone))
            actor.effects = {renamed.get(name, name): each for name, each in actor.effects.items()}
            for effect, running in actor.effects.items():
                rule = self.effect_rules[effect]
                running.stacks = min(running.stacks, rule.get("max_stacks", 1))
                if "pulse" in rule:
                    running.until_pulse = min(running.until_pulse, rule["pulse"]["every_ticks"])
            actor.counts = {} if rules_differ else actor.counts
            rule = self.attacker_rules or {"count": 0}
            latest = list(actor.attackers.items())[: rule["count"]]
            actor.attackers = {attacker: min(left, rule["ticks"]) for attacker, left in latest}
