"""The step of the section `matches` as one Numba function, with a single call for each action."""

import time

import numba
import numpy as np

from benchmarks import matches
from benchmarks.match_peers import COOLDOWN, LONGEST, SEATS, SIDE, Numba, NumPy
from benchmarks.matches import BURST, FULL_CHARGE, Players
from benchmarks.measuring import Row, check_equal, medians


@numba.njit
def _tick_and_restart(roster, ids, ages, next_kinds):
    roster.tick()
    health, over, count = roster.column("health"), np.empty(len(ages), np.intp), 0
    words = health.view(np.uint64).reshape(-1, 4)  # a side's 8 levels are two words
    for match in range(len(ages)):
        ages[match] += 1
        red, blue = words[match, 0] | words[match, 1], words[match, 2] | words[match, 3]
        if not red or not blue or ages[match] >= LONGEST:
            ages[match], over[count] = 0, match
            count += 1
            for seat in range(SEATS):
                roster.reset(ids[match * SEATS + seat], 1 + seat // SIDE, next_kinds[match, seat])
    return over[:count]


@numba.njit
def _step_by_resource(roster, ids, ages, ready, shooters, targets, amounts, kinds, next_kinds):
    for at in range(len(targets)):
        shooter = ids[shooters[at]]
        roster.hit(shooter, ids[targets[at]], amounts[at])
        roster.spend(shooter, "charge", FULL_CHARGE)
    over = _tick_and_restart(roster, ids, ages, next_kinds)
    health, charge = roster.column("health"), roster.column("charge")
    for row in range(len(ready)):
        ready[row] = (charge[row] == FULL_CHARGE) & (health[row] > 0)
    return over


@numba.njit
def _step_by_effect(roster, ids, ages, ready, shooters, targets, amounts, kinds, next_kinds):
    for at in range(len(targets)):
        shooter = ids[shooters[at]]
        roster.hit(shooter, ids[targets[at]], amounts[at])
        roster.apply(shooter, shooter, "cooldown", COOLDOWN[kinds[at]])
    over = _tick_and_restart(roster, ids, ages, next_kinds)
    health = roster.column("health")
    for row in range(len(ready)):
        ready[row] = (roster.remaining(ids[row], "cooldown") == 0) & (health[row] > 0)
    return over


class InNumba:
    """Takes the place of a roster's batches."""

    def step(self, attacks, next_kinds):
        shooters, targets, *rest = attacks
        attacks = shooters.view(np.uintp), targets.view(np.uintp), *rest
        return self.compiled(self.roster, self.ids, self.ages, self.ready, *attacks, next_kinds)


class ByResource(InNumba, matches.ByResource):
    compiled = staticmethod(_step_by_resource)


class ByEffect(InNumba, matches.ByEffect):
    compiled = staticmethod(_step_by_effect)


def _first_compile(players):
    start = time.perf_counter()
    players.step()
    return time.perf_counter() - start


def rows(sizes=(4_096,)):
    for count in sizes:
        rivals = {style: Players(style, count) for style in (ByResource, ByEffect, NumPy, Numba)}
        firsts = {style: _first_compile(players) for style, players in rivals.items()}
        bursts = {style: players.burst for style, players in rivals.items()}
        medians(bursts, LONGEST // BURST)
        times = medians(bursts, 15)
        check_equal("matches", {style.name: players.state() for style, players in rivals.items()})
        for style in (ByResource, ByEffect):
            work = f"step, {count:,} matches, {style.name}"
            yield Row(work, times[style], NumPy.name, times[NumPy], 2)
            yield Row(work, times[style], Numba.name, times[Numba])
            if count == sizes[0]:
                yield Row(f"first compile, {style.name}", firsts[style], target=15)
