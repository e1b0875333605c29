"""Find the time to kill by hitting a real actor, so that no rule has to be written twice.

Each *case*, which is a kind and a damage type, gets a roster with one actor, the target. Hit n,
counting from 0, lands after `floor(n * ticks_per_hit)` ticks. The hits go on until the target dies,
or until one of two things proves that it never will:

- A hit deals nothing. No layer absorbed any of it and it still cost no life, so no later hit can.
  This proof does not hold if the target has effects, or if a resource that resists the hit decays.
- The target's whole state after a hit is what it was after an earlier hit, at the same point in the
  rhythm of hits, regen and decay. From there the same things must happen again for ever.

A repeat can take very long to come, so there is a time limit. A case that is not decided by then is
"unknown". Each case is a generator, and they take turns, so that a slow one cannot use up the time
of the others.
"""

import math
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count, islice
from typing import Any, Literal, NamedTuple

from tiptap_actors import WORLD, Roster, Rules
from tiptap_actors.rules import writing
from tiptap_actors.rules.rules import model_of

_STEPS_PER_TURN = 4096  # A step is one tick or one hit.


class Scenario(NamedTuple):
    """The weapon and the setup of the target, which are the same in every case."""

    rules: Rules
    amount: int
    """The damage of one hit, before the rules apply."""
    ticks_per_hit: Fraction
    start_levels: Mapping[str, int | None]
    """The levels that the target starts with, by resource. None means its maximum."""
    stats: Mapping[str, int]
    """The target's own bases, by stat."""
    effects: Sequence[tuple[str, int | None]]
    """The name and amount of each effect that is applied to the target for ever."""


class Case(NamedTuple):
    """The kind of the target, and the type of damage that hits it."""

    kind: str
    damage_type: str


class Outcome(NamedTuple):
    """How a case ended. A kill has its number of hits, and the ticks from first hit to death."""

    result: Literal["kill", "never", "unknown"]
    hits: int | None = None
    ticks: int | None = None


def find_outcomes(
    scenario: Scenario, cases: Sequence[Case], timeout_seconds: float
) -> list[Outcome]:
    """Return the outcome of each case, in order. It is "unknown" if the time ran out first."""
    model = model_of(scenario.rules)
    wanted_kinds = {case.kind for case in cases}
    resolved_kinds = {
        name: writing.write_kind(model, number)
        for number, name in enumerate(model.kind_names)
        if name in wanted_kinds
    }

    deadline = time.monotonic() + timeout_seconds
    waiting = deque((case, _simulate(scenario, case, resolved_kinds[case.kind])) for case in cases)
    decided = {}
    while waiting and time.monotonic() < deadline:
        case, simulation = waiting.popleft()
        outcome = _run_one_turn(simulation)
        if outcome is None:
            waiting.append((case, simulation))
        else:
            decided[case] = outcome
    return [decided.get(case, Outcome("unknown")) for case in cases]


def _run_one_turn(simulation: Iterator[Outcome | None]) -> Outcome | None:
    """Advance a simulation by up to `_STEPS_PER_TURN`, and return its outcome if it reaches one."""
    for outcome in islice(simulation, _STEPS_PER_TURN):
        if outcome is not None:
            return outcome
    return None


def _simulate(
    scenario: Scenario, case: Case, resolved_kind: dict[str, Any]
) -> Iterator[Outcome | None]:
    """Play one case. Yield None after each tick and each hit, and finally the outcome.

    `resolved_kind` is the target's rules, shaped as `Rules.resolved` gives them.
    """
    damage_rule = resolved_kind["damage"][case.damage_type]
    resources = _relevant_resources(scenario, resolved_kind["life"], damage_rule)
    roster, target = _spawn_target(scenario, case.kind, resources)

    resisting = _resisting_resource(damage_rule)
    resistance_decays = resisting is not None and resolved_kind["resources"][resisting]["decay"]
    defence_may_weaken = bool(scenario.effects or resistance_decays)

    intervals = _regen_and_decay_intervals(resolved_kind, resources)
    ticks_matter = bool(intervals or scenario.effects)

    # The weapon fires `cycle_hits` times in every `cycle_ticks` ticks. After `hits_per_period`
    # hits, the weapon, regen and decay are all in step with each other as they were before.
    cycle_ticks, cycle_hits = scenario.ticks_per_hit.as_integer_ratio()
    ticks_per_period = math.lcm(cycle_ticks, *intervals)
    hits_per_period = ticks_per_period // cycle_ticks * cycle_hits

    saved_levels = None
    saved_state = None
    for hit_number in count(1):
        earlier_hits = hit_number - 1
        tick_of_hit = earlier_hits * cycle_ticks // cycle_hits
        while ticks_matter and roster.elapsed < tick_of_hit:
            if any(pulse.killed for pulse in roster.tick().pulses):
                yield Outcome("kill", earlier_hits, roster.elapsed)
                return
            yield None

        hit = roster.hit(WORLD, target, scenario.amount, case.damage_type)
        if hit.killed:
            yield Outcome("kill", hit_number, tick_of_hit)
            return
        if not hit.dealt and not defence_may_weaken:
            yield Outcome("never")
            return

        if hit_number % hits_per_period == 0:
            # The levels are compared first because they are far cheaper to get than the state.
            levels = [roster.level(target, name) for name in resources]
            if levels == saved_levels and _whole_state(roster, target) == saved_state:
                yield Outcome("never")
                return
            # This is Brent's method: saving after periods 1, 2, 4, 8 and so on finds a loop of any
            # length, while keeping only one state.
            periods = hit_number // hits_per_period
            is_power_of_two = periods.bit_count() == 1
            if is_power_of_two:
                saved_levels = levels
                saved_state = _whole_state(roster, target)
        yield None


def _resisting_resource(damage_rule: dict[str, Any]) -> str | None:
    """Return the resource whose level resists the damage, or None if a stat or nothing does."""
    resist = damage_rule["resist"]
    return resist.get("resource") if resist else None


def _relevant_resources(scenario: Scenario, life: str, damage_rule: dict[str, Any]) -> list[str]:
    """Return the resources whose levels can affect when the target dies."""
    if scenario.effects:  # An effect may pulse on any resource, or end with it.
        return list(scenario.rules.resources)

    resources = [life]
    resources += [layer["resource"] for layer in damage_rule["absorb"]]
    resisting = _resisting_resource(damage_rule)
    if resisting is not None:
        resources.append(resisting)
    return resources


def _regen_and_decay_intervals(resolved_kind: dict[str, Any], resources: list[str]) -> list[int]:
    """Return the ticks between the steps of each regen and each decay that these resources have."""
    intervals = []
    for name in resources:
        for key in ("regen", "decay"):
            rule = resolved_kind["resources"][name][key]
            if rule:
                intervals.append(rule.get("every_ticks", 1))
    return intervals


def _spawn_target(
    scenario: Scenario, kind: str, relevant_resources: Sequence[str]
) -> tuple[Roster, int]:
    """Return a new roster and the id of its one actor, unprotected and set up for the scenario."""
    rules = scenario.rules
    roster = Roster(rules, 1)
    target = roster.spawn(kind=kind)
    roster.unprotect(target)

    for name, base in scenario.stats.items():
        roster.set_stat(target, name, base)
    forever = rules.limit
    for name, amount in scenario.effects:
        roster.apply(WORLD, target, name, forever, amount)

    # Other resources, such as stamina, affect no hit. They start at their maximum, where they stay
    # as they are, so that they do not put off the repeat that proves "never".
    start_levels = dict(scenario.start_levels)
    for name in rules.resources:
        if name not in relevant_resources:
            start_levels[name] = None
    for name, level in start_levels.items():
        roster.set_level(target, name, roster.maximum(target, name) if level is None else level)
    return roster, target


def _whole_state(roster: Roster, actor: int) -> bytes:
    """Return the actor's state as bytes, including the fractions of a point that rates carry over.

    The actor is copied into a new roster, so that the bytes leave out the count of elapsed ticks.
    """
    scratch = Roster(roster.rules, 1)
    scratch.put([scratch.spawn()], roster.take([actor]))
    return scratch.snapshot()
