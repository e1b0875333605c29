"""An RPG's single calls, written by hand for one set of rules, with no checks."""

from fractions import Fraction

from msgspec.structs import astuple

from tiptap_actors import Rules

RULES = Rules.loads("""
bits = 32
resources.health = { max = 100_000, per_actor_max = true }
stats.armor = 40
damage.default.resist = { stat = "armor", half_at = 100 }
effects.bleed = { ticks = 90, instances = 4, max_stacks = 5, pulse = {every_ticks = 9, drain = 3} }
effects.guard = { ticks = 90, stats.armor = "+30%" }
effects.sunder = { ticks = 90, max_stacks = 5, stats.armor = -4 }
""")


class Actor:
    __slots__ = ("adds", "bases", "effects", "health", "maximums", "percents")


class Unchecked:
    """Starts as a copy of a roster. It keeps each stat's sums, so that a read need not loop."""

    __slots__ = ("actors",)

    def __init__(self, roster):
        self.actors = {}
        for number in roster:
            self.actors[number] = a = Actor()
            a.health, a.maximums, a.bases = 100_000, {"health": 100_000}, {"armor": 40}
            a.adds = {"armor": -4 * roster.stacks(number, "sunder")}
            a.percents = {"armor": 100 + 30 * roster.stacks(number, "guard")}
            a.effects = {
                "bleed": [list(astuple(each)) for each in roster.instances(number, "bleed")]
            }

    def stat(self, actor, stat):
        a = self.actors[actor]
        return (a.bases[stat] + a.adds[stat]) * a.percents[stat] // 100

    def base_stat(self, actor, stat):
        return self.actors[actor].bases[stat]

    def set_stat(self, actor, stat, base):
        self.actors[actor].bases[stat] = base
        return True

    def base_maximum(self, actor, resource):
        return self.actors[actor].maximums[resource]

    def apply(self, source, target, effect, ticks, amount, source_team, stacks):
        running = self.actors[target].effects[effect]
        for each in running:
            if each[0] == source:
                each[1], each[2] = 90, min(5, each[2] + stacks)
                return True
        running.append([source, 90, stacks, 3])
        return True

    def remove(self, actor, effect, source, stacks):
        running = self.actors[actor].effects[effect]
        for each in running:
            if each[0] == source:
                each[2] -= stacks
                if each[2] <= 0:
                    running.remove(each)
                return True
        return False

    def instances(self, actor, effect):
        return [tuple(each) for each in self.actors[actor].effects[effect]]

    def explain(self, source, target, amount):
        over, health = 100 + self.stat(target, "armor"), self.actors[target].health
        damage = amount * 100 // over
        hit = min(damage, health), 0, max(0, damage - health), damage >= health
        return hit, None, (("armor", Fraction(100, over)),), (), 0
