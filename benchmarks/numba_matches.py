"""The step of the section `matches` as one Numba function, with a single call for each action."""

import numba
import numpy as np

from benchmarks import matches
from benchmarks.match_peers import COOLDOWN, SEATS, has_finished
from benchmarks.matches import FULL_CHARGE, Players, compared
from benchmarks.measuring import Row


@numba.njit
def _tick_and_restart(roster, ids, ages, next_kinds):
    roster.tick()
    health, over, count = roster.column("health"), np.empty(len(ages), np.intp), 0
    words = health.view(np.uint64).reshape(-1, 4)
    for match in range(len(ages)):
        if has_finished(words, ages, match):
            ages[match], over[count] = 0, match
            count += 1
            for seat in range(SEATS):
                roster.reset(ids[match * SEATS + seat], kind=next_kinds[match, seat])
    return over[:count]


@numba.njit(nogil=True)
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


@numba.njit(nogil=True)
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


def rows(sizes=(4_096,)):
    for style in (ByResource, ByEffect):
        yield Row(f"first compile, {style.name}", Players(style, 2).step(), target=15)
    for count in sizes:
        yield from compared((ByResource, ByEffect), count, 2)
