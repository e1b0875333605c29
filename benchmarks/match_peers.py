"""Many small matches, kept by hand in `int16` columns that are read without copying."""

import itertools

import numba
import numpy as np

from benchmarks.peers import count_down

SIDE, SEATS, LONGEST = 8, 16, 120
# By kind.
HEALTH, SHIELD, ARMOR, COOLDOWN = BY_KIND = np.array(
    [[100, 80, 45, 125], [50, 80, 0, 0], [1, 1, 0, 1], [2, 3, 1, 2]], np.int16
)


def finished(alive, ages):
    """Ages the matches, and gives those that must start again. A side's 8 bools are one word."""
    ages += 1
    sides = alive.view(np.uint64)
    over = np.flatnonzero((sides[::2] == 0) | (sides[1::2] == 0) | (ages >= LONGEST))
    ages[over] = 0
    return over


class NumPy:
    """Hits take eight passes, one shooter of each side at a time, so that no target repeats."""

    name = "NumPy"

    def __init__(self, kinds, ages):
        self.table, self.ages = np.zeros((7, kinds.size), np.int16), ages
        self.health, self.shield, self.armor, self.period = self.table[:4]
        self.full_shield, self.delay, self.cooldown = self.table[4:]
        self.starts = np.vstack([BY_KIND, SHIELD, np.zeros((2, 4), np.int16)])
        self.reset(slice(None), kinds)
        self.ready = self.health > 0

    def reset(self, matches, kinds):
        self.table.reshape(7, -1, SEATS)[:, matches] = self.starts.take(kinds, axis=1)

    def passes(self, shooters, targets, amounts):
        """The rows and amounts of each pass. A stable sort of bytes is a radix sort."""
        seats = shooters.astype(np.uint8) & (SIDE - 1)
        order = seats.argsort(kind="stable")
        bounds = seats.searchsorted(np.arange(SIDE + 1, dtype=np.uint8), sorter=order).tolist()
        targets, amounts = targets.take(order), amounts.astype(np.int16).take(order)
        return [(targets[a:b], amounts[a:b]) for a, b in itertools.pairwise(bounds)]

    def step(self, attacks, next_kinds):
        shooters, targets, amounts, _ = attacks
        passes = self.passes(shooters, targets, amounts)
        health, shield, delay, cooldown = self.health, self.shield, self.delay, self.cooldown
        for rows, amounts in passes:
            left = shield.take(rows) - amounts
            shield[rows] = np.maximum(left, 0)
            health[rows] = health.take(rows) + np.minimum(left + self.armor.take(rows), 0)
        health *= health > 0
        delay[targets] = 20
        cooldown[shooters] = self.period.take(shooters)
        cooldown -= cooldown > 0
        delay -= delay > 0
        alive = health > 0
        shield += (delay == 0) & (shield < self.full_shield) & alive
        over = finished(alive, self.ages)
        self.reset(over, next_kinds[over])
        self.ready = (cooldown == 0) & (health > 0)
        return over


@numba.njit(inline="always")
def has_finished(words, ages, match):
    """As `finished`, for one match. A side's 8 levels of health are two of its 4 words."""
    ages[match] += 1
    red, blue = words[match, 0] | words[match, 1], words[match, 2] | words[match, 3]
    return not red or not blue or ages[match] >= LONGEST


@numba.njit(cache=True)
def _step(table, starts, ages, ready, shooters, targets, amounts, next_kinds):
    health, shield, armor, period = table[0], table[1], table[2], table[3]
    full_shield, delay, cooldown = table[4], table[5], table[6]
    for at in range(len(targets)):
        shooter, row = shooters[at], targets[at]
        left = shield[row] - amounts[at]
        shield[row] = max(left, 0)
        health[row] = max(health[row] + min(left + armor[row], 0), 0)
        delay[row], cooldown[shooter] = 20, period[shooter]
    count_down(delay)
    count_down(cooldown)
    for row in range(len(shield)):
        shield[row] += (delay[row] == 0) & (shield[row] < full_shield[row]) & (health[row] > 0)
    over, count, words = np.empty(len(ages), np.intp), 0, health.view(np.uint64).reshape(-1, 4)
    for match in range(len(ages)):
        if has_finished(words, ages, match):
            ages[match], over[count] = 0, match
            count += 1
            for column in range(len(table)):
                for seat in range(SEATS):
                    table[column, match * SEATS + seat] = starts[column, next_kinds[match, seat]]
    for row in range(len(ready)):
        ready[row] = (cooldown[row] == 0) & (health[row] > 0)
    return over[:count]


class Numba(NumPy):
    name = "Numba"

    def step(self, attacks, next_kinds):
        shooters, targets, amounts, _ = attacks
        hits = shooters.view(np.uintp), targets.view(np.uintp), amounts
        return _step(self.table, self.starts, self.ages, self.ready, *hits, next_kinds)
