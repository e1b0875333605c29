"""A whole RL step in Numba: two teams move, shoot and tick for 8 substeps, and then observe.

The rival is the same step on plain arrays, written for these rules alone. Both play one match at a
time, so the library ticks each match by itself, with `tick(actors)`. The other way to
use the library is plain Numba between batch calls, which plays each substep of all matches at once.
"""

import copy

import numba
import numpy as np

from benchmarks.measuring import LIBRARY, Row, check_equal, medians, timed
from tiptap_actors import Roster, Rules

HEALTH = 100
SHIELD = 40
SHIELD_DELAY = 12
CHARGE = 6
RULES = Rules.loads(f"""
resources.health.max = {HEALTH}
resources.shield = {{ max = {SHIELD}, regen = {{ amount = 1, delay_ticks = {SHIELD_DELAY} }} }}
resources.charge = {{ max = {CHARGE}, regen.amount = 1 }}
damage.default.absorb = [{{ resource = "shield" }}]
""")
SUBSTEPS = 8
DAMAGE = 9
RANGE = 6.0
SPEED = 0.4
SIGHT = 12.0
FEATURES = 5
PLAIN = "plain arrays"
BATCHES = "batches"


@numba.njit(error_model="numpy")
def _move(places, targets, health, charge, match, shooters):
    """Move one match's fighters towards their targets. List who can shoot, and return how many."""
    count = 0
    for seat in range(health.shape[1]):
        target = targets[match, seat]
        if health[match, seat] == 0 or health[match, target] == 0:
            continue
        across = places[match, target, 0] - places[match, seat, 0]
        down = places[match, target, 1] - places[match, seat, 1]
        distance = np.sqrt(across * across + down * down)
        if distance > RANGE:
            places[match, seat, 0] += SPEED * across / distance
            places[match, seat, 1] += SPEED * down / distance
        elif charge[match, seat] == CHARGE:
            shooters[count] = seat
            count += 1
    return count


@numba.njit
def _observe(seen, places, health, shield, charge):
    """Write what each fighter of one match sees of each."""
    for seat in range(len(places)):
        for other in range(len(places)):
            across = places[other, 0] - places[seat, 0]
            down = places[other, 1] - places[seat, 1]
            is_near = across * across + down * down < SIGHT * SIGHT
            shown = np.float32(is_near & (health[seat] > 0) & (health[other] > 0))
            seen[seat, other, 0] = shown * across
            seen[seat, other, 1] = shown * down
            seen[seat, other, 2] = shown * np.float32(health[other])
            seen[seat, other, 3] = shown * np.float32(shield[other])
            seen[seat, other, 4] = shown * np.float32(charge[other])


@numba.njit
def _is_over(health):
    side = len(health) // 2
    return not (health[:side].any() and health[side:].any())


@numba.njit
def _step_with_roster(roster, ids, starts, places, targets, rewards, seen):
    health = roster.column("health").reshape(ids.shape)
    shield = roster.column("shield").reshape(ids.shape)
    charge = roster.column("charge").reshape(ids.shape)
    shooters = np.empty(ids.shape[1], np.int64)
    for match in range(len(ids)):
        fighters = ids[match]
        for _ in range(SUBSTEPS):
            for shot in range(_move(places, targets, health, charge, match, shooters)):
                seat = shooters[shot]
                roster.spend(fighters[seat], "charge", CHARGE)
                hit = roster.hit(fighters[seat], fighters[targets[match, seat]], DAMAGE)
                rewards[match, seat] += hit.dealt
            roster.tick(fighters)
        if _is_over(health[match]):
            places[match] = starts[match]
            for fighter in fighters:
                roster.reset(fighter)
        _observe(seen[match], places[match], health[match], shield[match], charge[match])


@numba.njit
def _step_with_arrays(health, shield, charge, delay, starts, places, targets, rewards, seen):
    seats = health.shape[1]
    shooters = np.empty(seats, np.int64)
    for match in range(len(health)):
        for _ in range(SUBSTEPS):
            for shot in range(_move(places, targets, health, charge, match, shooters)):
                seat = shooters[shot]
                target = targets[match, seat]
                charge[match, seat] = 0
                absorbed = min(shield[match, target], DAMAGE)
                lost = min(health[match, target], DAMAGE - absorbed)
                shield[match, target] -= absorbed
                health[match, target] -= lost
                delay[match, target] = SHIELD_DELAY
                rewards[match, seat] += absorbed + lost
            for seat in range(seats):
                is_alive = health[match, seat] > 0
                delay[match, seat] -= delay[match, seat] > 0
                may_regenerate = is_alive & (delay[match, seat] == 0)
                shield[match, seat] += may_regenerate & (shield[match, seat] < SHIELD)
                charge[match, seat] += is_alive & (charge[match, seat] < CHARGE)
        if _is_over(health[match]):
            places[match] = starts[match]
            health[match] = HEALTH
            shield[match] = SHIELD
            charge[match] = CHARGE
            delay[match] = 0
        _observe(seen[match], places[match], health[match], shield[match], charge[match])


@numba.njit
def _move_all(places, targets, health, charge):
    """Move everyone. Return the rows of those who can shoot, and those of their targets."""
    seats = health.shape[1]
    shooters = np.empty(seats, np.int64)
    shooter_rows = np.empty(health.size, np.int64)
    target_rows = np.empty(health.size, np.int64)
    count = 0
    for match in range(len(health)):
        for shot in range(_move(places, targets, health, charge, match, shooters)):
            shooter_rows[count] = match * seats + shooters[shot]
            target_rows[count] = match * seats + targets[match, shooters[shot]]
            count += 1
    return shooter_rows[:count], target_rows[:count]


@numba.njit
def _find_over(health):
    return np.array([_is_over(health[match]) for match in range(len(health))])


@numba.njit
def _observe_all(seen, places, health, shield, charge):
    for match in range(len(health)):
        _observe(seen[match], places[match], health[match], shield[match], charge[match])


def _step_with_batches(roster, ids, starts, places, targets, rewards, seen):
    health = roster.column("health").reshape(ids.shape)
    shield = roster.column("shield").reshape(ids.shape)
    charge = roster.column("charge").reshape(ids.shape)
    for _ in range(SUBSTEPS):
        shooter_rows, target_rows = _move_all(places, targets, health, charge)
        shooters = ids.take(shooter_rows)
        roster.batch.spend(shooters, "charge", CHARGE)
        hits = roster.batch.hit(shooters, ids.take(target_rows), DAMAGE)
        rewards.ravel()[shooter_rows] += hits.dealt
        roster.batch.tick()
    is_over = _find_over(health)
    places[is_over] = starts[is_over]
    roster.batch.reset(ids[is_over])
    _observe_all(seen, places, health, shield, charge)


class Matches:
    """One rival's matches. Each draws the same places and the same actions."""

    def __init__(self, step_function, state, shape):
        self.step_function = step_function
        self.state = state
        self.random = np.random.default_rng(7)
        self.starts = self.random.uniform(0, 32, (*shape, 2)).astype(np.float32)
        self.places = self.starts.copy()
        self.rewards = np.zeros(shape, np.int64)
        self.seen = np.zeros((*shape, shape[1], FEATURES), np.float32)

    def choose_targets(self):
        side = self.rewards.shape[1] // 2
        first_enemy = np.repeat([side, 0], side)
        self.targets = first_enemy + self.random.integers(0, side, self.rewards.shape)

    def step(self):
        arrays = self.starts, self.places, self.targets, self.rewards, self.seen
        self.step_function(*self.state, *arrays)


def make_rivals(count, side):
    shape = count, 2 * side
    roster = Roster(RULES, count * 2 * side)
    ids = roster.batch.spawn(roster.capacity).reshape(shape)
    arrays = [np.full(shape, level, np.uint16) for level in (HEALTH, SHIELD, CHARGE, 0)]
    return {
        LIBRARY: Matches(_step_with_roster, (roster, ids), shape),
        BATCHES: Matches(_step_with_batches, (copy.copy(roster), ids), shape),
        PLAIN: Matches(_step_with_arrays, arrays, shape),
    }


def rows(sizes=(64, 1_024, 4_096)):
    for count in sizes:
        for side in (5, 8, 20):
            rivals = make_rivals(count, side)
            steps = {name: timed(each.step, each.choose_targets) for name, each in rivals.items()}
            times = medians(steps, 61)
            ends = {name: (m.rewards.tobytes(), m.seen.tobytes()) for name, m in rivals.items()}
            check_equal("rewards and observations", ends)
            work = f"a step of {count:,} matches of {side} against {side}"
            yield Row(work, times[LIBRARY], PLAIN, times[PLAIN], 0.91)  # 1.1 times their time
            yield Row("the same between batch calls", times[BATCHES], PLAIN, times[PLAIN])
