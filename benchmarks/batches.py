"""Batches that write, 10,000 random actors at a time, against NumPy with the same answers."""

import copy
import itertools
import operator

import numpy as np

from benchmarks.battle import Battle, levels
from benchmarks.measuring import Row, check_equal, medians, statement, timed
from benchmarks.peers import NumPy

PEER = "exact NumPy"
ELEMENTS = 10_000


class BatchForms(NumPy):
    """The other batch forms. They take the same ids, and give 0 or False for a stale one."""

    def __init__(self, teams):
        super().__init__(teams)
        self.ids = np.arange(len(teams)) | 1 << 24  # negative while the row is free

    def find(self, actors):
        rows = actors & 0xFFFFFF
        return rows, self.ids[rows] == actors

    def living_passes(self, actors):
        rows, found = self.find(actors)
        for group in self.passes(rows, np.flatnonzero(found & (self.health[rows] > 0))):
            yield group, rows[group]

    def drain(self, actors, _, amounts):
        taken = np.zeros(len(actors), np.int32)
        for group, rows in self.living_passes(actors):
            shield = self.shield[rows]
            taken[group] = loss = np.minimum(shield, amounts[group])
            self.shield[rows] = shield - loss
        return taken

    def refill(self, actors, _, amounts):
        added = np.zeros(len(actors), np.int32)
        for group, rows in self.living_passes(actors):
            shield = self.shield[rows]
            added[group] = gain = np.minimum(50 - shield, amounts[group])
            self.shield[rows] = shield + gain
        return added

    def spend(self, actors, _, amounts):
        paid = np.zeros(len(actors), bool)
        for group, rows in self.living_passes(actors):
            shield, cost = self.shield[rows], amounts[group]
            paid[group] = enough = shield >= cost
            self.shield[rows] = shield - cost * enough
        return paid

    def first_of_each(self, rows, wanted):
        group = next(self.passes(rows, np.flatnonzero(wanted)))
        done = np.zeros(len(rows), bool)
        done[group] = True
        return rows[group], done

    def revive(self, actors):
        rows, found = self.find(actors)
        rows, revived = self.first_of_each(rows, found & (self.health[rows] == 0))
        self.health[rows], self.shield[rows], self.guard[rows] = 100, 50, 10
        self.wait[rows] = self.delay[rows] = 0
        return revived

    def despawn(self, actors):
        rows, freed = self.first_of_each(*self.find(actors))
        self.ids[rows] *= -1
        for column in self.table:
            column[rows] = 0
        return freed

    def spawn(self, count, teams):
        rows = np.flatnonzero(self.ids < 0)[:count]
        self.ids[rows] = ids = (1 << 24) - self.ids[rows]
        self.team[rows], self.health[rows], self.shield[rows], self.guard[rows] = teams, 100, 50, 10
        return ids


class _Bout:
    """A roster and its NumPy rival in mid-battle, put back before each timed call."""

    def __init__(self, actors):
        battle = Battle(actors)
        self.roster, self.peer = battle.warm_library()[0], battle.warm_peer(BatchForms)[0]
        self.keep()

    def keep(self):
        self.saved = self.peer.table.copy(), self.peer.ids.copy()

    def reset_ours(self):
        self.copy = copy.copy(self.roster)  # restore() would also flush the cache

    def reset_theirs(self):
        self.peer.table[:], self.peer.ids[:] = self.saved

    def compare(self, name, ours, theirs):
        rivals = {"ours": timed(ours, self.reset_ours), PEER: timed(theirs, self.reset_theirs)}
        times = medians(rivals, 101)
        self.reset_ours()
        self.reset_theirs()
        check_equal(name, {"ours": np.array(ours()).tolist(), PEER: np.array(theirs()).tolist()})
        check_equal(name, {"ours": levels(self.copy), PEER: self.peer.levels()})
        work = f"batch.{name}, {self.roster.capacity:,} actors"
        return Row(work, times["ours"], PEER, times[PEER], 5)

    def batch_form(self, name, *arguments):
        call = operator.methodcaller(name, *arguments)
        return self.compare(name, lambda: call(self.copy.batch), lambda: call(self.peer))


def _read_hits(batch, hit_batch):
    hits = batch.hit(*hit_batch)
    return hits.dealt, hits.killed


def _batch_forms(capacity):
    bout = _Bout(capacity)
    ids = bout.roster.ids()
    sources, targets, amounts = by_row = Battle(capacity, ELEMENTS).hit_batches[-1]
    by_id = ids[sources], (actors := ids[targets]), amounts
    yield bout.compare(
        "hit", lambda: _read_hits(bout.copy.batch, by_id), lambda: bout.peer.hits(*by_row)
    )
    for name in ("drain", "refill", "spend"):
        yield bout.batch_form(name, actors, "shield", amounts)
    for name in ("revive", "despawn"):
        yield bout.batch_form(name, actors)
    leaving = np.random.default_rng(capacity).permutation(ids)[:ELEMENTS]
    bout.reset_theirs()
    for side in (bout.roster.batch, bout.peer):
        side.despawn(leaving)
    bout.keep()
    yield bout.batch_form("spawn", len(leaving), amounts[: len(leaving)] % 5)


def _small_batch():
    roster, hit_batches = Battle(160).warm_library()
    names = {
        "roster": roster,
        "hit_batches": itertools.cycle(hit_batches),
        "saved": roster.snapshot(),
    }
    code = "hits = roster.batch.hit(*next(hit_batches)); hits.dealt; hits.killed"
    times = medians({"ours": statement(code, names, "roster.restore(saved)", 3)}, 501)
    return Row("batch.hit of 16, with two results read", times["ours"], target=0.8e-6)


def rows(sizes=(10_000, 100_000)):
    yield _small_batch()
    for capacity in sizes:
        yield from _batch_forms(capacity)
