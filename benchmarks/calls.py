"""Single calls, against Python that checks nothing."""

import numpy as np

from benchmarks.battle import Battle, as_lists, levels
from benchmarks.measuring import Row, check_equal, medians, statement, timed
from benchmarks.peers import RULES, Objects
from tiptap_actors import Resources, Respawn, Roster, damage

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

    def tick(self):
        if self.remaining:
            self.remaining -= 1
            return not self.remaining
        return False


class Readable(Objects):
    def level(self, actor, resource):
        return getattr(self.soldiers[actor], resource)


def _compared(work, code, setup, ours, theirs, loops=200):
    rivals = {
        "ours": statement(code, ours, setup, loops),
        PEER: statement(code, theirs, setup, loops),
    }
    times = medians(rivals, 201)
    return Row(work, times["ours"], PEER, times[PEER], 2)


def _hits():
    """The battle's own mix of landed, blocked and fatal hits, with both results read."""
    battle = Battle(1_000, hits=100)
    roster, our_volleys = battle.warm_library()
    peer, their_volleys = battle.warm_peer(Objects)
    ours, theirs = (
        [hit for volley in volleys[:20] for hit in zip(*volley, strict=True)]
        for volleys in (as_lists(our_volleys), their_volleys)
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
    return Row(
        "Roster.hit, result read", times["ours"] / len(ours), PEER, times[PEER] / len(ours), 2
    )


def rows():
    ours, theirs = {"New": Resources, "damage": damage}, {"New": Slots, "damage": damage_by_hand}
    yield _compared("drain", "r.drain(0, 7)", "r = New(60000)", ours, theirs)
    yield _compared("refill", "r.refill(0, 7, 60000)", "r = New(0)", ours, theirs)
    code = "dealt, killed = damage(r, 0, 7, 1, 2)"
    yield _compared("damage", code, "r = New(60000)", ours, theirs)
    timers = {"New": Respawn}, {"New": Countdown}
    yield _compared("Respawn.tick", "t.tick()", "t = New(255)", *timers, loops=25)
    yield _hits()
    roster = Roster(RULES, 8)
    ours = {"roster": roster, "actor": roster.spawn()}
    theirs = {"roster": Readable(np.zeros(8, int)), "actor": 0}
    yield _compared("Roster.level", "roster.level(actor, 'shield')", "pass", ours, theirs)
