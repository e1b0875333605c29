"""Single calls, against Python that checks nothing."""

import numpy as np

from benchmarks.battle import Battle, as_lists, levels
from benchmarks.measuring import Row, check_equal, medians, over_arguments, statement, timed
from benchmarks.peers import Objects
from tiptap_actors import Resources, Respawn, damage, friendly

PEER = "unchecked Python"


class Slots:
    __slots__ = ("levels",)

    def __init__(self, *levels):
        self.levels = list(levels)

    def drain(self, slot, amount):
        level = self.levels[slot]
        if amount > level:
            amount = level
        self.levels[slot] = level - amount
        return amount

    def refill(self, slot, amount, ceiling):
        level = self.levels[slot]
        if level >= ceiling:
            return 0
        if amount > ceiling - level:
            amount = ceiling - level
        self.levels[slot] = level + amount
        return amount

    def spend(self, slot, amount):
        left = self.levels[slot] - amount
        if left < 0:
            return False
        self.levels[slot] = left
        return True

    def empty(self, slot):
        return not self.levels[slot]


def friendly_by_hand(a, b):
    return a == b and a != 0


def damage_by_hand(slots, slot, amount, source, target):
    level = slots.levels[slot]
    if not level or (source and source == target):
        return 0, False
    if amount < level:
        slots.levels[slot] = level - amount
        return amount, False
    slots.levels[slot] = 0
    return level, True


class Countdown:
    __slots__ = ("remaining",)

    def __init__(self, remaining):
        self.remaining = remaining

    def begin(self, ticks):
        if self.remaining:
            return False
        self.remaining = ticks or 1
        return True

    def tick(self):
        if self.remaining:
            self.remaining -= 1
            return not self.remaining
        return False


def _compared(work, code, setup, ours, theirs, loops=200):
    rivals = {
        "ours": statement(code, ours, setup, loops),
        PEER: statement(code, theirs, setup, loops),
    }
    times = medians(rivals, 201)
    return Row(work, times["ours"], PEER, times[PEER], 2)


def _hits(most_damage):
    """The battle's own mix of landed, blocked and fatal hits, with both results read."""
    battle = Battle(1_000, hits=100)
    roster, peer = battle.warm_library()[0], battle.warm_peer(Objects)[0]
    # Levels grow with the amounts, or every hit would kill and few results would differ.
    for actor, soldier in zip(roster, peer.soldiers, strict=True):
        if soldier.health:
            soldier.health *= most_damage // 59
            soldier.shield *= most_damage // 59
            roster.set_level(actor, "health", soldier.health)
            roster.set_level(actor, "shield", soldier.shield)
    timed_battle = Battle(1_000, 100, most_damage)
    ours, theirs = (
        [hit for hit_batch in hit_batches[:20] for hit in zip(*hit_batch, strict=True)]
        for hit_batches in map(as_lists, (timed_battle.for_library()[1], timed_battle.hit_batches))
    )
    saved = roster.snapshot()
    peer.save()

    def by_library(roster=roster):
        for source, target, amount in ours:
            hit = roster.hit(source, target, amount)
            dealt, killed = hit.dealt, hit.killed
        return dealt, killed

    def by_hand(peer=peer):
        for source, target, amount in theirs:
            dealt, killed = peer.hit(source, target, amount)
        return dealt, killed

    rivals = {
        "ours": timed(by_library, lambda: roster.restore(saved)),
        PEER: timed(by_hand, lambda: peer.load(peer.elapsed)),
    }
    times = medians(rivals, 101)
    check_equal("levels", {"ours": levels(roster), PEER: peer.levels()})
    work = f"Roster.hit, amounts to {most_damage:,}, result read"
    return Row(work, times["ours"] / len(ours), PEER, times[PEER] / len(ours), 2)


def _damage():
    """Each target takes four blows of up to 1,000 between random teams, and most die."""
    blows = np.random.default_rng(5).integers([1, 0, 0], [1_001, 5, 5], (1_000, 3)).tolist()

    def rival(new, damage):
        arguments = []

        def fresh_names():
            targets = [new(1_500) for _ in range(250)]
            arguments[:] = [(targets[n % 250], *blow) for n, blow in enumerate(blows)]
            return {"damage": damage}

        code = "dealt, killed = damage(r, 0, amount, source, target)"
        return over_arguments(code, "r, amount, source, target", fresh_names, arguments)

    rivals = {"ours": rival(Resources, damage), PEER: rival(Slots, damage_by_hand)}
    times = medians(rivals, 201)
    return Row("damage, amounts to 1,000", times["ours"], PEER, times[PEER], 2)


def rows():
    ours = {"New": Resources, "friendly": friendly}
    theirs = {"New": Slots, "friendly": friendly_by_hand}
    yield _compared("drain", "r.drain(0, 7)", "r = New(60000)", ours, theirs)
    yield _compared("refill", "r.refill(0, 7, 60000)", "r = New(0)", ours, theirs)
    yield _compared("spend", "r.spend(0, 7)", "r = New(60000)", ours, theirs)
    yield _compared("empty", "r.empty(0)", "r = New(60000)", ours, theirs)
    yield _compared("friendly", "friendly(1, 2)", "pass", ours, theirs)
    yield _damage()
    timers = {"New": Respawn}, {"New": Countdown}
    yield _compared("Respawn.begin", "t.begin(9)", "t = New(0)", *timers)
    yield _compared("Respawn.tick", "t.tick()", "t = New(255)", *timers, loops=25)
    yield _hits(most_damage=59)
    yield _hits(most_damage=1_000)
