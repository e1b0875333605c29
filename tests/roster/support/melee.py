"""A small roster with every kind of state in it, and a call of each batch form.

Every batch form but `spawn` and `tick` is in `READERS` or `WRITERS`. There, a word in capitals is a
sort of argument to pick at random, and any other word is passed as it is.
"""

import numpy as np
from roster.support.pair import HIT_FIELDS

from tiptap_actors import WORLD, Roster, Rules

RULE_TEXT = """
respawn = { ticks = 6, protection_ticks = 2 }
attackers = { count = 3, ticks = 9 }
teams.allied = []
stats = { armor = 5, speed = 100 }
kinds.tank.resources.health.max = 200
kinds.undead.effects.poison = false

[resources]
health.max = 100
shield = { max = 30, regen = { amount = 2, delay_ticks = 3 } }
mana = { max = 80, spawn = 40, per_actor_max = true, regen = { rate = "2/7" } }
gold = { max = 500, spawn = 10, keep = true }

[damage]
default.absorb = [{ resource = "shield", share = "1/2" }]
sword.needs_living_source = true

[effects]
cooldown = { ticks = 12, again = "ignore", keep = true, pulse.every_ticks = 9 }
mending = { ticks = 7, pulse = { every_ticks = 2, refill = 4 } }
poison = { ticks = 9, max_stacks = 3, pulse = { every_ticks = 3, hit = 9 } }
quad = { ticks = 5, dealt = 3, instances = 2, pulse.every_ticks = 4, stats.speed = "+30%" }
vigor = { ticks = 8, max = { health = 50 }, fill = true, pulse.every_ticks = 7 }
"""
RULES = Rules.loads(RULE_TEXT)

# Each call's arguments in order. A name in capitals stands for random values; see `arguments`.
READERS = {
    "level": ("ACTOR", "shield"),
    "maximum": ("ACTOR", "health"),
    "base_maximum": ("ACTOR", "mana"),
    "stat": ("ACTOR", "speed"),
    "base_stat": ("ACTOR", "armor"),
    "is_alive": ("ACTOR",),
    "team": ("ACTOR",),
    "countdown": ("ACTOR",),
    "protection": ("ACTOR",),
    "remaining": ("ACTOR", "EFFECT"),
    "stacks": ("ACTOR", "EFFECT"),
    "kind": ("PRESENT",),
    "kind_number": ("PRESENT",),
    "row": ("PRESENT",),
    "relation": ("ACTOR", "ACTOR", "TEAM"),
}
WRITERS = {
    "despawn": ("ACTOR",),
    "kill": ("ACTOR",),
    "revive": ("ACTOR",),
    "reset": ("ACTOR", "TEAM", "KIND"),
    "begin_respawn": ("ACTOR", "AMOUNT"),
    "protect": ("ACTOR", "AMOUNT"),
    "unprotect": ("ACTOR",),
    "hit": ("ACTOR", "ACTOR", "AMOUNT", "TYPE", "TEAM"),
    "drain": ("ACTOR", "health", "AMOUNT"),
    "refill": ("ACTOR", "mana", "AMOUNT", "AMOUNT"),
    "spend": ("ACTOR", "mana", "AMOUNT"),
    "set_level": ("ACTOR", "gold", "AMOUNT"),
    "set_maximum": ("ACTOR", "mana", "AMOUNT"),
    "set_team": ("ACTOR", "TEAM"),
    "set_kind": ("ACTOR", "KIND"),
    "apply": ("ACTOR", "ACTOR", "EFFECT", "AMOUNT", "AMOUNT", "TEAM", "AMOUNT"),
    "remove": ("ACTOR", "EFFECT", "ACTOR", "AMOUNT"),
    "set_stat": ("ACTOR", "armor", "BASE"),
    "set_remaining": ("ACTOR", "EFFECT", "AMOUNT"),
}
BATCH_FORMS = READERS | WRITERS


def brawl(roster, actors, ticks, seed=0):
    """Play seeded hits and effects among `actors`, and return all that happened.

    The history names actors by their positions in `actors`, so that two groups can be compared.
    """
    rng, actors, history = np.random.default_rng(seed), np.ravel(actors), []
    for _ in range(ticks):
        sources, targets = actors[rng.integers(0, len(actors), (2, 3))]
        landed = roster.batch.apply(targets, sources, rng.integers(0, len(RULES.effects), 3))
        hits = roster.batch.hit(sources, targets, rng.integers(1, 50, 3))
        roster.batch.drain(sources, "mana", 5)
        place = {actor: at for at, actor in enumerate(actors.tolist())}
        pulses = sorted(
            (p.effect, place[p.target], place.get(p.source, -1), p.amount, p.killed)
            for p in roster.tick().pulses
            if p.target in place
        )
        history.append((listed(landed), listed(hits), pulses, portrait(roster, actors)))
    return history


def portrait(roster, actors):
    """Return all that can be read of `actors`. An attacker among them is given by its position."""
    actors = np.ravel(actors).tolist()
    reads = roster.is_alive, roster.team, roster.kind, roster.countdown, roster.protection
    return [
        (
            [read(actor) for read in reads],
            [(roster.level(actor, r), roster.maximum(actor, r)) for r in RULES.resources],
            [(roster.remaining(actor, e), roster.stacks(actor, e)) for e in RULES.effects],
            [actors.index(a) if a in actors else a for a in roster.attackers(actor)],
        )
        for actor in actors
    ]


def melee(free_rows=True):
    """Return a roster of twelve rows in mid-fight, and ids to try on it.

    With `free_rows`, those include stale ids and WORLD.
    """
    roster = Roster(RULES, 12)
    ids = roster.batch.spawn(12, np.arange(12) % 3, np.arange(12) // 4)
    brawl(roster, ids, 9)
    roster.batch.kill(ids[:2])
    roster.revive(ids[0])
    roster.set_maximum(ids[2], "mana", 300)
    if not free_rows:
        return roster, ids
    roster.batch.despawn(ids[[5, 9]])
    return roster, np.append(ids, WORLD)


def arguments(name, roster, ids, shapes):
    """Return random arguments for a batch. They take `shapes` in turn, and None gives a scalar."""
    rng, given, arrays = np.random.default_rng(1), [], 0
    choices = {
        "ACTOR": ids,
        "PRESENT": list(roster),
        "AMOUNT": range(1, 90),
        "BASE": range(-90, 90),
        "TEAM": range(3),
        "KIND": RULES.kinds,
        "TYPE": RULES.damage_types,
        "EFFECT": RULES.effects,
    }
    for role in BATCH_FORMS[name]:
        if role in choices:
            given.append(rng.choice(choices[role], shapes[arrays % len(shapes)]))
            arrays += 1
        else:
            given.append(role)
    return [value.item() if isinstance(value, np.generic) else value for value in given]


def listed(result):
    """Return a batch form's result as nested lists, or for `Hits` a list of those."""
    if isinstance(result, np.ndarray):
        return result.tolist()
    return [getattr(result, field).tolist() for field in HIT_FIELDS]


def one_by_one(roster, name, given):
    """Make a batch's single calls in C order, and return their results as `listed` would."""
    columns = np.broadcast_arrays(*map(np.atleast_1d, given))
    calls = zip(*(column.ravel().tolist() for column in columns), strict=True)
    results = [getattr(roster, name)(*call) for call in calls]
    if name == "hit":
        fields = [[getattr(hit, field) for hit in results] for field in HIT_FIELDS]
        return [np.reshape(field, columns[0].shape).tolist() for field in fields]
    return np.reshape(results, columns[0].shape).tolist()
