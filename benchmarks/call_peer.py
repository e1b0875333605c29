"""A roster's single calls, written by hand for one set of rules, with no checks."""

import sys

from benchmarks.peers import RULE_TEXT
from tiptap_actors import Rules

RULES = Rules.loads(f"""{RULE_TEXT}
resources.mana = {{ max = 2000, spawn = 700, per_actor_max = true }}
kinds.tank.resources.health.max = 200
attackers = {{ count = 4, ticks = 20 }}
teams.allied = []
effects.poison = {{ ticks = 30, max_stacks = 5, pulse = {{ every_ticks = 6, hit = 1 }} }}
effects.quad = {{ ticks = 30, dealt = 3 }}
effects.stun = {{ ticks = 10, hostile = true }}
""")
EFFECTS = {"poison": (30, 5, True), "quad": (30, 1, False), "stun": (10, 1, True)}


class Actor:
    __slots__ = (
        *("alive", "attackers", "effects", "guard", "kind"),
        *("levels", "maximums", "row", "team", "wait"),
    )

    def __init__(self, row, team):
        self.row, self.team, self.kind = row, team, "default"
        self.maximums = {"health": 100, "mana": 2000, "shield": 50}
        self.alive, self.wait, self.guard = True, 0, 10
        self.levels = {"health": 100, "mana": 700, "shield": 50}
        self.effects, self.attackers = {}, []


class Unchecked:
    """Takes bare rows, and starts as a copy of a roster."""

    __slots__ = ("actors", "allies", "free")

    def __init__(self, roster):
        self.actors, self.allies = [None] * roster.capacity, set()
        self.free = list(range(len(roster), roster.capacity))
        for row, actor in enumerate(roster):
            self.actors[row] = a = Actor(row, roster.team(actor))
            a.alive, a.wait = roster.is_alive(actor), roster.countdown(actor)
            a.guard = roster.protection(actor)
            a.levels = {name: roster.level(actor, name) for name in a.levels}
            a.attackers = [roster.row(attacker) for attacker in roster.attackers(actor)]
            for name in map(sys.intern, roster.effects(actor)):
                a.effects[name] = roster.remaining(actor, name), roster.stacks(actor, name), row

    def level(self, actor, resource):
        return self.actors[actor].levels[resource]

    def maximum(self, actor, resource):
        return self.actors[actor].maximums[resource]

    def is_alive(self, actor):
        return self.actors[actor].alive

    def team(self, actor):
        return self.actors[actor].team

    def kind(self, actor):
        return self.actors[actor].kind

    def row(self, actor):
        return self.actors[actor].row

    def countdown(self, actor):
        return self.actors[actor].wait

    def protection(self, actor):
        return self.actors[actor].guard

    def drain(self, actor, resource, amount):
        a = self.actors[actor]
        if not a.alive:
            return 0
        level = a.levels[resource]
        if amount >= level:
            amount = level
            if resource == "health":
                self.kill(actor)
        a.levels[resource] = level - amount
        return amount

    def refill(self, actor, resource, amount):
        a = self.actors[actor]
        level = a.levels[resource]
        room = a.maximums[resource] - level
        if not a.alive or room <= 0:
            return 0
        if amount > room:
            amount = room
        a.levels[resource] = level + amount
        return amount

    def spend(self, actor, resource, amount):
        a = self.actors[actor]
        left = a.levels[resource] - amount
        if not a.alive or left < 0:
            return False
        a.levels[resource] = left
        if not left and resource == "health":
            self.kill(actor)
        return True

    def set_level(self, actor, resource, level):
        a = self.actors[actor]
        if not a.alive:
            return False
        a.levels[resource] = level
        if not level and resource == "health":
            self.kill(actor)
        return True

    def set_maximum(self, actor, resource, maximum):
        a = self.actors[actor]
        fall = a.maximums[resource] - maximum
        a.maximums[resource] = maximum
        if fall > 0 and a.alive and a.levels[resource] > maximum:
            a.levels[resource] = max(maximum, a.levels[resource] - fall)
        return True

    def set_team(self, actor, team):
        self.actors[actor].team = team
        return True

    def set_kind(self, actor, kind):
        a = self.actors[actor]
        a.kind, a.maximums["health"] = kind, 200 if kind == "tank" else 100
        return True

    def kill(self, actor):
        a = self.actors[actor]
        if not a.alive:
            return False
        a.alive, a.wait, a.guard, a.levels["health"], a.effects = False, 40, 0, 0, {}
        return True

    def revive(self, actor):
        a = self.actors[actor]
        if a.alive:
            return False
        a.alive, a.wait, a.guard, a.attackers = True, 0, 10, []
        a.levels = {"health": a.maximums["health"], "mana": 700, "shield": 50}
        return True

    def reset(self, actor):
        a = self.actors[actor]
        a.__init__(actor, a.team)
        return True

    def begin_respawn(self, actor, ticks):
        a = self.actors[actor]
        if a.alive or a.wait:
            return False
        a.wait = ticks or 1
        return True

    def protect(self, actor, ticks):
        a = self.actors[actor]
        if not a.alive or ticks <= a.guard:
            return False
        a.guard = ticks
        return True

    def unprotect(self, actor):
        a = self.actors[actor]
        had, a.guard = a.guard > 0, 0
        return had

    def spawn(self, team):
        row = self.free.pop()
        self.actors[row] = Actor(row, team)
        return row

    def despawn(self, actor):
        self.actors[actor] = None
        self.free.append(actor)
        return True

    def apply(self, source, target, effect):
        a = self.actors[target]
        ticks, most_stacks, hostile = EFFECTS[effect]
        if not a.alive or (hostile and (a.guard or self.relation(source, target) == "ally")):
            return False
        stacks = a.effects[effect][1] if effect in a.effects else 0
        a.effects[effect] = ticks, stacks + (stacks < most_stacks), source
        return True

    def remove(self, actor, effect):
        return self.actors[actor].effects.pop(effect, None) is not None

    def remaining(self, actor, effect):
        effects = self.actors[actor].effects
        return effects[effect][0] if effect in effects else 0

    def stacks(self, actor, effect):
        effects = self.actors[actor].effects
        return effects[effect][1] if effect in effects else 0

    def effects(self, actor):
        return tuple(self.actors[actor].effects)

    def attackers(self, actor):
        return self.actors[actor].attackers[:]

    def relation(self, source, target):
        if source == target:
            return "self"
        ours, theirs = self.actors[source].team, self.actors[target].team
        return "ally" if ours and (ours == theirs or (ours, theirs) in self.allies) else "enemy"

    def set_allied(self, a, b):
        if (a, b) in self.allies:
            return False
        self.allies.update(((a, b), (b, a)))
        return True
