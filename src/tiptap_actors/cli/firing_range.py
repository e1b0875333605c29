"""Finds time to kill by shooting at a real Roster, so that no game rule is written twice.

Hit n, counting from 0, lands after `floor(n * ticks_per_hit)` ticks. A target is shot until it
dies or is caught in a loop: in the same state at two moments from which the same hits, regen and
decay follow. Only a loop, or a blocked hit, counts as "never".
"""

import math
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count, islice
from typing import Any, Literal, NamedTuple

from tiptap_actors import WORLD, Roster, Rules

_STEPS_PER_TURN = 4096


class Trial(NamedTuple):
    """What every case shares. A `start` level of None is the kind's maximum."""

    rules: Rules
    amount: int
    ticks_per_hit: Fraction
    start: Mapping[str, int | None]


class Case(NamedTuple):
    kind: str
    damage_type: str


class Outcome(NamedTuple):
    """For a kill, how many hits it took and the ticks from the first to the last."""

    result: Literal["kill", "never", "unknown"]
    hits: int | None = None
    ticks: int | None = None


def outcomes(trial: Trial, cases: Sequence[Case], timeout_seconds: float) -> list[Outcome]:
    """One for each case, "unknown" if time ran out. They take turns, so none starves the rest."""
    resolved = {kind: trial.rules.resolved(kind) for kind in {case.kind for case in cases}}
    deadline = time.monotonic() + timeout_seconds
    waiting = deque((case, _shoot(trial, case, resolved[case.kind])) for case in cases)
    decided = {}
    while waiting and time.monotonic() < deadline:
        case, steps = waiting.popleft()
        if outcome := next(filter(None, islice(steps, _STEPS_PER_TURN)), None):
            decided[case] = outcome
        else:
            waiting.append((case, steps))
    return [decided.get(case, Outcome("unknown")) for case in cases]


def _shoot(trial: Trial, case: Case, kind: dict[str, Any]) -> Iterator[Outcome | None]:
    """Yields None after each tick and hit, until it has the outcome."""
    damage = kind["damage"][case.damage_type]
    if damage["enemy"] == "blocked":
        yield Outcome("never")
        return
    roster, target = _target(trial, case.kind)
    # Other resources, such as stamina, may go on changing without affecting any hit.
    watched = [kind["life"], *(layer["resource"] for layer in damage["absorb"])]
    drifts = [kind["resources"][name][key] for name in watched for key in ("regen", "decay")]
    drifts = [drift for drift in drifts if drift]
    longest_delay = max((drift.get("delay_ticks", 0) for drift in drifts), default=0)
    ticks, hits_in_those = trial.ticks_per_hit.as_integer_ratio()
    # After this many hits, the weapon, regen and decay are in step as they were before.
    period = math.lcm(ticks, *(drift["every_ticks"] for drift in drifts)) // ticks * hits_in_those
    period = period if drifts else 1

    last_hurt, saved = -longest_delay, None
    for hits in count(1):
        now = (hits - 1) * ticks // hits_in_those
        for _ in range(now - roster.elapsed if drifts else 0):
            roster.tick()
            yield None
        hit = roster.hit(WORLD, target, trial.amount, case.damage_type)
        if hit.killed:
            yield Outcome("kill", hits, now)
            return
        last_hurt = now if hit else last_hurt
        if hits % period == 0:
            # The time since the last wound stands for every regen delay, as each began then.
            levels = [roster.level(target, name) for name in watched]
            state = levels, min(now - last_hurt, longest_delay)
            if state == saved:
                yield Outcome("never")
                return
            # Brent's method: saving at periods 1, 2, 4, 8... finds a loop of any length.
            if (hits // period).bit_count() == 1:
                saved = state
        yield None


def _target(trial: Trial, kind: str) -> tuple[Roster, int]:
    roster = Roster(trial.rules, 1)
    actor = roster.spawn(kind=kind)
    roster.unprotect(actor)
    for name, level in trial.start.items():
        roster.set_level(actor, name, roster.maximum(actor, name) if level is None else level)
    return roster, actor
