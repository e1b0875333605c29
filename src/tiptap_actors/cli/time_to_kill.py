"""This module finds time to kill by hitting a real actor, so that no rule is written twice.

Hit n, counting from 0, lands after `floor(n * ticks_per_hit)` ticks. "Never" has two proofs:

- A hit deals nothing. No layer softened it and still it cost no life, so no later one can, unless
  a resource that resists it decays or the target has effects.
- The target's whole state repeats after two hits from which the same hits, regen and decay follow.
"""

import math
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count, islice
from typing import Any, Literal, NamedTuple

from tiptap_actors import WORLD, Roster, Rules
from tiptap_actors.rules.rules import model_of
from tiptap_actors.rules.writing import of_kind

_STEPS_PER_TURN = 4096


class Trial(NamedTuple):
    """What every case shares. A `start` level of None is the kind's maximum."""

    rules: Rules
    amount: int
    ticks_per_hit: Fraction
    start: Mapping[str, int | None]
    stats: Mapping[str, int]
    effects: Sequence[tuple[str, int | None]]
    """Each is applied for ever, with this amount."""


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
    model, wanted = model_of(trial.rules), {case.kind for case in cases}
    resolved = {
        kind: of_kind(model, at) for at, kind in enumerate(model.kind_names) if kind in wanted
    }
    deadline = time.monotonic() + timeout_seconds
    waiting = deque((case, _simulate(trial, case, resolved[case.kind])) for case in cases)
    decided = {}
    while waiting and time.monotonic() < deadline:
        case, steps = waiting.popleft()
        if outcome := next(filter(None, islice(steps, _STEPS_PER_TURN)), None):
            decided[case] = outcome
        else:
            waiting.append((case, steps))
    return [decided.get(case, Outcome("unknown")) for case in cases]


def _simulate(trial: Trial, case: Case, kind: dict[str, Any]) -> Iterator[Outcome | None]:
    """Yields None after each tick and hit, until it has the outcome."""
    damage = kind["damage"][case.damage_type]
    resisting = (damage["resist"] or {}).get("resource")
    watched = [
        kind["life"],
        *(layer["resource"] for layer in damage["absorb"]),
        *filter(None, [resisting]),
    ]
    if trial.effects:  # which may pulse on any resource, or end with it
        watched = list(trial.rules.resources)
    roster, target = _target(trial, case.kind, watched)
    may_weaken = trial.effects or (resisting and kind["resources"][resisting]["decay"])
    drifts = [kind["resources"][name][key] for name in watched for key in ("regen", "decay")]
    intervals = [drift.get("every_ticks", 1) for drift in drifts if drift]
    ticks, hits_in_those = trial.ticks_per_hit.as_integer_ratio()
    # After this many hits, the weapon, regen and decay are in step as they were before.
    period = math.lcm(ticks, *intervals) // ticks * hits_in_those

    saved_levels, saved_state = None, None
    for hits in count(1):
        now = (hits - 1) * ticks // hits_in_those
        while (intervals or trial.effects) and roster.elapsed < now:
            if any(pulse.killed for pulse in roster.tick().pulses):
                yield Outcome("kill", hits - 1, roster.elapsed)
                return
            yield None
        hit = roster.hit(WORLD, target, trial.amount, case.damage_type)
        if hit.killed or not (hit.dealt or may_weaken):
            yield Outcome("kill", hits, now) if hit.killed else Outcome("never")
            return
        if hits % period == 0:
            levels = [roster.level(target, name) for name in watched]
            if levels == saved_levels and _state(roster, target) == saved_state:
                yield Outcome("never")
                return
            # Brent's method: saving at periods 1, 2, 4, 8... finds a loop of any length.
            if (hits // period).bit_count() == 1:
                saved_levels, saved_state = levels, _state(roster, target)
        yield None


def _state(roster: Roster, actor: int) -> bytes:
    """All that the actor has, such as the fractions that rates still owe, without the clock."""
    fresh = Roster(roster.rules, 1)
    fresh.put([fresh.spawn()], roster.take([actor]))
    return fresh.snapshot()


def _target(trial: Trial, kind: str, watched: Sequence[str]) -> tuple[Roster, int]:
    roster = Roster(trial.rules, 1)
    actor = roster.spawn(kind=kind)
    roster.unprotect(actor)
    for name, base in trial.stats.items():
        roster.set_stat(actor, name, base)
    for name, amount in trial.effects:
        roster.apply(WORLD, actor, name, trial.rules.limit, amount)
    # Other resources, such as stamina, affect no hit. At their maximum they stay as they are.
    resting = {name: None for name in trial.rules.resources if name not in watched}
    for name, level in (dict(trial.start) | resting).items():
        roster.set_level(actor, name, roster.maximum(actor, name) if level is None else level)
    return roster, actor
