"""Finds time to kill by shooting at a real Roster, so that no game rule is written twice.

Hit n, counting from 0, lands after `floor(n * ticks_per_hit)` ticks. A target is shot until it
dies or is caught in a loop: in the same state at two moments from which the same hits, regen and
decay follow. Only a loop counts as "never".
"""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import WORLD, Roster, Rules
from tiptap_actors.roster import snapshots
from tiptap_actors.rules.model import Damage, Resource

_LEAST_HITS_BETWEEN_LOOKS = 16  # a look costs a snapshot, which is many hits' worth of time
_OUT_OF_REACH = 1 << 62  # more hits than any run gets to, and small enough for an int64


class Weapon(NamedTuple):
    amount: int
    ticks_per_hit: Fraction


class Case(NamedTuple):
    kind: str
    damage_type: str


class Outcome(NamedTuple):
    """For a kill, how many hits it took and the ticks from the first to the last."""

    result: Literal["kill", "never", "unknown"]
    hits: int | None = None
    ticks: int | None = None


class _Defence(NamedTuple):
    """All the rules that bear on a case. Cases with equal ones share a target."""

    damage: Damage
    resources: tuple[tuple[str, Resource], ...]  # life and the layers

    def intervals(self) -> list[int]:
        """Each `every_ticks` that could affect a hit. With none, time does not matter."""
        if self.damage.enemy is None:
            return []
        drifts = [drift for _, rule in self.resources for drift in (rule.regen, rule.decay)]
        return [drift.every_ticks for drift in drifts if drift]

    def period_hits(self, weapon: Weapon) -> int:
        """After this many hits, the weapon, regen and decay are in step as they were before."""
        if not (intervals := self.intervals()):
            return 1
        ticks = math.lcm(weapon.ticks_per_hit.numerator, *intervals)
        return int(ticks / weapon.ticks_per_hit)


def outcomes(
    rules: Rules,
    cases: Sequence[Case],
    weapon: Weapon,
    start: Mapping[str, int | None],
    timeout_seconds: float,
) -> list[Outcome]:
    """One for each case; "unknown" where time ran out. A `start` level of None is the maximum."""
    deadline = time.monotonic() + timeout_seconds
    defences = list(_defences(rules, cases))
    distinct = dict(zip(defences, cases, strict=True))
    decided = dict(_Range(rules, distinct, weapon, start).fire_until(deadline))
    rows = {defence: row for row, defence in enumerate(distinct)}
    return [decided.get(rows[defence], Outcome("unknown")) for defence in defences]


def _defences(rules: Rules, cases: Sequence[Case]) -> Iterator[_Defence]:
    kinds = dict(zip(rules.kinds, rules._model.kinds, strict=True))
    resource_numbers = {name: at for at, name in enumerate(rules.resources)}
    type_numbers = {name: at for at, name in enumerate(rules.damage_types)}
    for case in cases:
        kind = kinds[case.kind]
        damage = kind.damage[type_numbers[case.damage_type]]
        names = [rules.resources[0], *(layer.resource for layer in damage.absorb)]
        yield _Defence(damage, tuple((n, kind.resources[resource_numbers[n]]) for n in names))


class _Range:
    """A roster with a target in each row. Targets leave it as they are decided."""

    def __init__(
        self,
        rules: Rules,
        targets: Mapping[_Defence, Case],
        weapon: Weapon,
        start: Mapping[str, int | None],
    ) -> None:
        self.weapon, self.roster = weapon, Roster(rules, len(targets))
        self.ids = np.array([self._spawn(case.kind, start) for case in targets.values()])
        type_numbers = {name: at for at, name in enumerate(rules.damage_types)}
        self.damage_types = np.array([type_numbers[case.damage_type] for case in targets.values()])
        self.feels_time = np.array([bool(defence.intervals()) for defence in targets])
        self.loops = _LoopFinder(self.roster, list(targets), weapon)

    def _spawn(self, kind: str, start: Mapping[str, int | None]) -> int:
        roster = self.roster
        actor = roster.spawn(kind=kind)
        roster.unprotect(actor)
        for name, level in start.items():
            roster.set_level(actor, name, roster.maximum(actor, name) if level is None else level)
        return actor

    def fire_until(self, deadline: float) -> Iterator[tuple[int, Outcome]]:
        """Yields each row with its outcome, as that becomes certain."""
        roster, batch = self.roster, self.roster.batch
        ticks, hits_in_those = self.weapon.ticks_per_hit.as_integer_ratio()
        rows = np.arange(len(self.ids))
        for hits in count(1):
            now = (hits - 1) * ticks // hits_in_those
            if self.feels_time[rows].any():
                while roster.elapsed < now and time.monotonic() < deadline:
                    roster.tick()
            if time.monotonic() >= deadline:
                return
            ids = self.ids[rows]
            killed = batch.hit(WORLD, ids, self.weapon.amount, self.damage_types[rows]).killed
            decided = killed | self.loops.caught(rows, hits)
            if decided.any():
                for row, dead in zip(rows[decided].tolist(), killed[decided], strict=True):
                    yield row, Outcome("kill", hits, now) if dead else Outcome("never")
                batch.despawn(ids[decided])
                rows = rows[~decided]
                if not len(rows):
                    return


class _LoopFinder:
    """Brent's cycle detection, for every row at once.

    A row is looked at a whole number of its periods apart, and compared with how it was at the
    latest of looks 1, 2, 4, 8 and so on. That finds a loop of any length with one saved state.
    """

    def __init__(self, roster: Roster, defences: Sequence[_Defence], weapon: Weapon) -> None:
        self.roster = roster
        periods = np.array([min(each.period_hits(weapon), _OUT_OF_REACH) for each in defences])
        self.strides = periods * -(-_LEAST_HITS_BETWEEN_LOOKS // periods)
        self.next_look = int(self.strides.min())
        # Other resources, such as stamina, may go on changing without affecting any hit.
        layout = snapshots.read(roster.snapshot()).layout
        columns = layout.resources + layout.delays
        relevant = [dict(defence.resources) for defence in defences]
        self.watched = np.array([[name in names for name in columns] for names in relevant])
        self.saved = np.full(self.watched.shape, -1, np.int32)

    def caught(self, rows: NDArray[np.intp], hits: int) -> NDArray[np.bool_] | Literal[False]:
        """Which of the rows have come back to their saved state. Call it after every hit."""
        if hits < self.next_look:
            return False
        looks, since_look = np.divmod(hits, self.strides[rows])
        self.next_look = hits + int((self.strides[rows] - since_look).min())
        columns = snapshots.read(self.roster.snapshot())  # the one way to see regen delays
        states = np.vstack([columns.levels, columns.delays]).T[rows] * self.watched[rows]
        due = since_look == 0
        repeated: NDArray[np.bool_] = due & (states == self.saved[rows]).all(axis=1)
        to_save = due & (looks & (looks - 1) == 0)
        self.saved[rows[to_save]] = states[to_save]
        return repeated
