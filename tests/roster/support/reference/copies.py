"""Copies of a roster, of some of its actors, and of a roster under earlier rules."""

import copy
import math
from fractions import Fraction

from roster.support.reference.effects import action_of, has_sources, own_amount, scales
from roster.support.reference.hits import WORLD
from roster.support.reference.ticks import Ticks


class DoesNotFit(Exception):
    pass


class StepsTooLong(Exception):
    pass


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
            for running in (each for instances in actor.effects.values() for each in instances):
                running.source = follow(running.source)
            attackers, actor.attackers = actor.attackers, {}
            for attacker, left in attackers.items():
                if follow(attacker) not in (WORLD, new):
                    actor.attackers.setdefault(follow(attacker), left)

    def spawn_from(self, origin, number, team, renamed, away, rules_differ):
        """An actor of `origin`, by way of a roster of its own."""
        before, alone = Copies(origin.file, 1), Copies(self.file, 1)
        before.put([actor := before.spawn()], origin.take([number]))
        alone.migrate(before, renamed, rules_differ)
        if team is not None:
            alone.set_team(actor, team)
        alone.live_through(actor, away)
        self.put([new := self.spawn()], alone.take([actor]))
        return new

    def live_through(self, number, ticks):
        """Runs the ticks, but holds at 1 the countdown of an actor who dies in them."""
        actor = self.actors[number]
        for rules in self.resource_rules[actor.kind].values() if ticks else ():
            for step in filter(None, (rules.get("regen"), rules.get("decay"))):
                is_long = step.get("every_ticks", 1) > (self.file.get("ticks_per_second") or 60)
                if is_long and step.get("amount"):
                    raise StepsTooLong
        has_died = False
        for _ in range(ticks):
            if has_died and actor.countdown == 1:
                actor.countdown = 2
            was_alive = self.alive(actor) or actor.countdown == 1
            self.tick()
            has_died |= was_alive and not self.alive(actor)

    def migrate(self, old, renamed, rules_differ):
        """Takes over from rules that differ only in effects, attackers, width and tick rate."""
        old = old.copy()
        self.elapsed, self.last_row, self.actors = old.elapsed, old.last_row, old.actors
        self.generations[: old.capacity], self.alliances = old.generations, old.alliances

        def fitted(value):
            if value > self.most:
                raise DoesNotFit
            return value

        def timed(ticks, longest=math.inf, spare=0, is_on_clock=False):
            if ticks and old.per_second != self.per_second and not is_on_clock:
                nearest = math.floor(
                    Fraction(ticks * self.per_second, old.per_second) + Fraction(1, 2)
                )
                ticks = max(nearest, 1)
            return fitted(min(ticks, longest) + spare) - spare

        def carried(was, rule, instances):
            room = rule.get("instances", 1)
            by_time = sorted(range(len(instances)), key=lambda at: instances[at].left)
            for at in sorted(by_time[-room:]):
                each = instances[at]
                is_on_clock = "clock" in was or "clock" in rule
                is_cut = was.get("clock") != rule.get("clock") and rule["ticks"] != "forever"
                longest = rule["ticks"] if is_cut else math.inf
                if each.left == old.most:
                    each.left = min(self.most, longest)
                else:
                    each.left = timed(each.left, longest, 1, is_on_clock)
                each.source *= has_sources(rule)
                if pulse := rule.get("pulse"):
                    each.until_pulse = timed(each.until_pulse, pulse["every_ticks"], 0, is_on_clock)
                    if is_new := action_of(pulse) != action_of(was["pulse"]):
                        each.until_pulse = pulse["every_ticks"]
                    if not scales(rule) and (is_new or each.total == own_amount(was) * each.stacks):
                        each.total = own_amount(rule) * each.stacks
                each = each.without(max(0, each.stacks - rule.get("max_stacks", 1)))
                fitted(Fraction(each.total, each.stacks))
                yield each

        for actor in self.actors.values():
            before = {name: old.limit(actor, name, self.most) for name in self.resources}
            running, actor.effects, shared = actor.effects, {}, set()
            for name, instances in running.items():
                was, new = old.effect_rules[name], renamed.get(name, name)
                if new in self.effect_rules:
                    actor.effects[new] = list(carried(was, self.effect_rules[new], instances))
                elif was.get("fill") == "share":
                    shared |= {key for key, n in was.get("max", {}).items() if n not in (0, "+0%")}
            actor.counts = {} if rules_differ else actor.counts
            list(map(fitted, [*actor.levels.values(), *actor.maximums.values()]))
            for name in self.resources:
                self.follow(actor, name, before[name], name in shared)
                regens = (rules[name].get("regen") or {} for rules in self.resource_rules.values())
                longest = max(regen.get("delay_ticks", 0) for regen in regens)
                actor.delays[name] = timed(actor.delays[name], longest)
            actor.countdown, actor.protection = timed(actor.countdown), timed(actor.protection)
            rule = self.attacker_rules or {"count": 0}
            latest = list(actor.attackers.items())[: rule["count"]]
            actor.attackers = {attacker: timed(left, rule["ticks"]) for attacker, left in latest}
