"""The workload that every rival gets: actors on five teams, and random hits among them."""

import numpy as np

from benchmarks.peers import RULES, Objects
from tiptap_actors import Roster

WARM_UP_TICKS = 64
HIT_BATCHES = 61  # prime, so that no period of the rules lines up with it


class Battle:
    def __init__(self, actors, hits=None, most_damage=59):
        rng = np.random.default_rng(actors)
        count = hits or max(actors // 10, 2)
        self.teams = rng.integers(0, 5, actors)
        self.hit_batches = [
            (*rng.integers(0, actors, (2, count)), rng.integers(1, most_damage + 1, count))
            for _ in range(HIT_BATCHES)
        ]

    def for_peer(self, style):
        """A peer, and the batches of hits in the form it takes best."""
        if style is Objects:
            return style(self.teams), as_lists(self.hit_batches)
        return style(self.teams), self.hit_batches

    def for_library(self, rules=RULES):
        roster = Roster(rules, len(self.teams))
        ids = roster.batch.spawn(len(self.teams), self.teams)
        return roster, [(ids[s], ids[t], amounts) for s, t, amounts in self.hit_batches]

    def warm_peer(self, style):
        peer, hit_batches = self.for_peer(style)
        for tick in range(WARM_UP_TICKS):
            peer.hits(*hit_batches[tick % HIT_BATCHES])
            peer.tick()
        return peer, hit_batches

    def warm_library(self, rules=RULES):
        roster, hit_batches = self.for_library(rules)
        for tick in range(WARM_UP_TICKS):
            roster.batch.hit(*hit_batches[tick % HIT_BATCHES])
            roster.tick()
        return roster, hit_batches


def as_lists(hit_batches):
    return [[column.tolist() for column in hit_batch] for hit_batch in hit_batches]


def levels(roster):
    ids = roster.ids()
    return tuple(roster.batch.level(ids, name).tolist() for name in ("health", "shield"))
