"""The bookkeeping of many matches of 8 against 8: hits, cooldowns, a tick, resets and reads.

Each rival is given the attacks by row, and turns them into its own form on its own clock.
"""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.match_peers import (
    ARMOR,
    COOLDOWN,
    HEALTH,
    LONGEST,
    SEATS,
    SHIELD,
    SIDE,
    Numba,
    NumPy,
    finished,
)
from benchmarks.measuring import LIBRARY, Row, check_equal, medians, statement
from tiptap_actors import EVERY_ROW, Roster, Rules

DAMAGE = np.array([[12, 10, 16, 8], [14, 12, 20, 10], [6, 7, 9, 6], [18, 15, 20, 13]])
FULL_CHARGE = 6  # each cooldown divides it
BURST = 40  # steps, enough that waking a thread for them counts for little


def _rules(shared, by_kind=lambda kind: ""):
    tables = [
        f"""resources.health.max = {HEALTH[kind]}
        resources.shield.max = {SHIELD[kind]}
        damage.default.flat = {ARMOR[kind]}
        {by_kind(kind)}
        """
        for kind in range(4)
    ]
    kinds = "".join(f"[kinds.kind{kind}]\n{tables[kind]}" for kind in (1, 2, 3))
    return Rules.loads(f"""
        resources.shield.regen = {{ amount = 1, delay_ticks = 20 }}
        damage.default.absorb = [{{ resource = "shield" }}]
        {shared}
        {tables[0]}
        {kinds}
    """)


class InRoster:
    """A subclass gives the rules, and how a cooldown begins and is read."""

    def __init__(self, kinds, ages):
        self.roster, self.ages = Roster(self.rules, kinds.size), ages
        self.batch = self.roster.batch
        teams = np.resize(np.repeat([1, 2], SIDE), kinds.size)
        self.ids = self.batch.spawn(kinds.size, teams, kinds.ravel())
        self.seats = self.ids.reshape(-1, SEATS)
        self.health, self.shield = self.roster.column("health"), self.roster.column("shield")
        self.ready = self.health > 0

    def step(self, attacks, next_kinds):
        batch = self.batch
        shooters, targets, amounts, kinds = attacks
        sources = self.ids.take(shooters)
        batch.hit(sources, self.ids.take(targets), amounts)
        self.begin_cooldowns(sources, kinds)
        batch.tick()
        over = finished(self.health > 0, self.ages)
        batch.reset(self.seats[over], kind=next_kinds[over])
        self.ready = self.cooled_down() & (self.health > 0)
        return over


class ByEffect(InRoster):
    name = "cooldowns as an effect"
    rules = _rules("effects.cooldown.ticks = 1")
    ticks = COOLDOWN.astype(np.int64)

    def begin_cooldowns(self, shooters, kinds):
        self.batch.apply(shooters, shooters, "cooldown", self.ticks[kinds])

    def cooled_down(self):
        return self.batch.remaining(EVERY_ROW, "cooldown") == 0


class ByResource(InRoster):
    name = "cooldowns as a resource"
    rules = _rules(
        f"resources.charge.max = {FULL_CHARGE}",
        lambda kind: f"resources.charge.regen.amount = {FULL_CHARGE // COOLDOWN[kind]}",
    )

    def begin_cooldowns(self, shooters, kinds):
        self.batch.spend(shooters, "charge", FULL_CHARGE)

    def cooled_down(self):
        return self.roster.column("charge") == FULL_CHARGE


class Players:
    """Choose the actions from what a rival lets them read, off the clock."""

    def __init__(self, style, matches):
        self.rng = np.random.default_rng(matches)
        self.kinds = self.rng.integers(0, 4, (matches, SEATS))
        # Matches begin at mixed ages, so that resets come steadily, as they do in a long run.
        self.game = style(self.kinds, self.rng.integers(0, LONGEST, matches, np.int16))
        self.spare_kinds = self.rng.integers(0, 4, (2 * matches, SEATS))

    def choose(self):
        """The attacks, by row, and the kinds of any match that starts again."""
        game, kinds, matches = self.game, self.kinds.ravel(), len(self.kinds)
        ready = np.flatnonzero(game.ready)
        actions = self.rng.integers(0, SIDE + 1, len(ready))
        shooters = ready[actions < SIDE]
        targets = (shooters ^ SIDE) // SIDE * SIDE + actions[actions < SIDE]
        amounts = DAMAGE[kinds[shooters], kinds[targets]]
        next_kinds = self.spare_kinds[self.rng.integers(matches) :][:matches]
        return (shooters, targets, amounts, kinds[shooters]), next_kinds

    def step(self):
        return self.play(*self.choose())

    def play(self, attacks, next_kinds):
        start = time.perf_counter()
        over = self.game.step(attacks, next_kinds)
        seconds = time.perf_counter() - start
        self.kinds[over] = next_kinds[over]
        return seconds

    def burst(self):
        self.step()  # nobody pays for what the rival before did to the caches
        return sum(self.step() for _ in range(BURST)) / BURST

    def state(self):
        return _state(self.game)


class OnTwoThreads:
    """The same matches as two rosters. Actions are recorded first, to keep them off the clock."""

    name = "two rosters on two threads"

    def __init__(self, style, matches, pool):
        self.pool, self.recorded = pool, Players(style, matches)
        self.halves = slice(0, matches // 2), slice(matches // 2, matches)
        kinds, ages = self.recorded.kinds, self.recorded.game.ages
        self.games = [style(kinds[half], ages[half].copy()) for half in self.halves]

    def burst(self):
        steps = []
        for _ in range(1 + BURST):
            steps.append(self.recorded.choose())
            self.recorded.play(*steps[-1])
        scripts = [[self._share(half, *step) for step in steps] for half in self.halves]
        list(self.pool.map(self._play, self.games, [script[:1] for script in scripts]))
        start = time.perf_counter()
        list(self.pool.map(self._play, self.games, [script[1:] for script in scripts]))
        return (time.perf_counter() - start) / BURST

    @staticmethod
    def _share(half, attacks, next_kinds):
        first = half.start * SEATS
        ours = slice(*attacks[0].searchsorted([first, half.stop * SEATS]))
        shooters, targets, amounts, kinds = (each[ours] for each in attacks)
        return (shooters - first, targets - first, amounts, kinds), next_kinds[half]

    @staticmethod
    def _play(game, script):
        for step in script:
            game.step(*step)

    def state(self):
        return _state(*self.games)


def _state(*games):
    columns = zip(*((game.health, game.shield, game.ready) for game in games), strict=True)
    return [np.concatenate(column).tolist() for column in columns]


def _cloning(game):
    names = {"roster": game.roster, "match": game.seats[0], "spare": game.seats[-1]}
    times = medians({LIBRARY: statement("roster.put(spare, roster.take(match))", names)}, 21)
    return Row(f"take and put of {SEATS} actors, {game.name}", times[LIBRARY], target=2e-6)


def compared(styles, matches, target, target_on_threads=None):
    """Rows for each of the library's styles, and for the first of them on two threads."""
    rivals = {style: Players(style, matches) for style in (*styles, NumPy, Numba)}
    with ThreadPoolExecutor(2) as pool:
        rivals[OnTwoThreads] = OnTwoThreads(styles[0], matches, pool)
        bursts = {style: players.burst for style, players in rivals.items()}
        medians(bursts, LONGEST // BURST)
        times = medians(bursts, 15)
    check_equal("matches", {style.name: players.state() for style, players in rivals.items()})
    for style in styles:
        work = f"step, {matches:,} matches, {style.name}"
        yield Row(work, times[style], NumPy.name, times[NumPy], target)
        yield Row(work, times[style], Numba.name, times[Numba])
    work = f"step, {matches:,} matches, {OnTwoThreads.name}"
    yield Row(work, times[OnTwoThreads], NumPy.name, times[NumPy], target_on_threads)


def rows(sizes=(4_096,)):
    for matches in sizes:
        yield from compared((ByResource, ByEffect), matches, 1.5, 2.5)
    for style in (ByResource, ByEffect):
        players = Players(style, 64)
        players.burst()
        yield _cloning(players.game)
