"""These functions find invalid values in a snapshot's columns.

Each column's entry in `schema` names the checks that apply to it.
"""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster.memory import fields
from tiptap_actors.roster.memory.columns import Columns, Faults
from tiptap_actors.roster.memory.layout import effect_of, of_each_kind
from tiptap_actors.rules.model import Effect, Model

MAX_ELAPSED = 1 << 62  # far enough from 2**63 that no game can tick its way there
# NumPy is slow to convert an int.
_TEAM_BITS, _SPAWNED = (
    np.array(constants.TEAM_BITS, np.uint32),
    np.array(constants.SPAWNED, np.uint32),
)


def effect_named(model: Model, slot: str) -> Effect:
    return model.effects[bisect_left(model.effect_names, effect_of(slot))]


def longest_delay(model: Model, resource: str) -> int:
    return max(rule.regen.delay_ticks for rule in of_each_kind(model, resource) if rule.regen)


def most_stacks(model: Model, effect: str) -> int:
    return effect_named(model, effect).max_stacks


def longest_wait(model: Model, effect: str) -> int:
    pulse = effect_named(model, effect).pulse
    return pulse.every_ticks if pulse else 0


def attacker_ticks(model: Model, place: str) -> int:
    return model.attackers.ticks if model.attackers else 0


def could_be_ids(numbers: NDArray[np.int64], capacity: int) -> NDArray[np.bool_]:
    """Which of them a roster of this capacity could have given. WORLD is not one."""
    has_generation = (numbers >> constants.ROW_BITS > 0) & (numbers >> constants.ID_BITS == 0)
    could_be: NDArray[np.bool_] = has_generation & (numbers & constants.ROW_MASK < capacity)
    return could_be


def blanks_and_ids(saved: Columns) -> Faults:
    """What holds of every column that an actor has."""
    filled = np.logical_or(
        np.bitwise_or.reduce(saved["short_cells"]),
        np.bitwise_or.reduce(saved["byte_cells"]) | saved["tags"][0].astype(np.uint8),
    )
    if saved.placement.spans["int_cells"].slots:
        filled |= saved["int_cells"].any(axis=0)
    if saved.placement.spans["id_cells"].slots:
        ids = saved["id_cells"]
        filled |= ids.any(axis=0)
        faulty = ~could_be_ids(ids, saved.layout.capacity) & (ids != constants.WORLD)
        yield faulty, "holds a number that cannot be an id"
    yield filled > saved.spawned(), "is free but not blank"


def clock(saved: Columns) -> Faults:
    elapsed, next_row = saved["elapsed"].item(), saved["next_row"].item()
    if not 0 <= elapsed <= MAX_ELAPSED or not 0 <= next_row <= saved.layout.capacity:
        raise SnapshotError(
            f"the snapshot has an impossible tick ({elapsed}) or next row ({next_row})"
        )
    return iter(())


def tags(saved: Columns) -> Faults:
    yield saved["tags"][0] >> _TEAM_BITS == _SPAWNED, "is spawned but has no generation"


def kinds(saved: Columns) -> Faults:
    yield saved.kind_numbers() >= len(saved.layout.kinds), "has an unknown kind"


def carries_are_positive(saved: Columns) -> Faults:
    if saved.layout.wide_carries:
        yield saved["carries"] < 0, "carries a negative fraction"


def carries(saved: Columns, model: Model) -> Faults:
    for name, carried in zip(saved.layout.rates(), saved["carries"], strict=True):
        resource, _, direction = name.rpartition(".")
        drifts = [getattr(rule, direction) for rule in of_each_kind(model, resource)]
        whole = np.array(
            [drift.rate.denominator if drift and drift.rate else 1 for drift in drifts]
        )
        yield carried >= whole[saved.kind_numbers()], "carries more than its rate allows"


def effects(saved: Columns, model: Model) -> Faults:
    mortal = [name for name in model.effect_names if not effect_named(model, name).keep]
    yield saved.running(mortal) & ~saved.alive(), "is down but has an effect that ends at death"


def instances(saved: Columns) -> Faults:
    for name, count in saved.layout.instances:
        first = saved.placement.slot_numbers["effect_ticks"][name]
        running = saved["effect_ticks"][first : first + count] != 0
        yield running[1:] > running[:-1], "has a gap among the instances of an effect"


def stacks(saved: Columns) -> Faults:
    running = saved.running_in("stacks")
    yield (saved["stacks"] != 0) != running, "has stacks that do not match its effects"


def pulses(saved: Columns) -> Faults:
    running, problem = saved.running_in("pulse_waits"), "has a pulse that matches no effect"
    yield (saved["pulse_waits"] != 0) != running, problem
    yield (saved["pulse_teams"] != 0) > running, problem


def amounts(saved: Columns) -> Faults:
    yield (
        (saved["amounts"] != 0) > saved.running_in("amounts"),
        "has an amount that matches no effect",
    )


def remainders(saved: Columns) -> Faults:
    if len(saved.memory) == saved.placement.short_body_size:
        return
    slots = saved.placement.slot_numbers
    for slot, number in slots["remainders"].items():
        remainder = saved["remainders"][number]
        is_too_large = remainder >= saved["stacks"][slots["stacks"][slot]]
        is_past_limit = saved["amounts"][slots["amounts"][slot]] == saved.layout.limit
        yield (remainder != 0) & (is_too_large | is_past_limit), "has an impossible total of stacks"


def sources(saved: Columns) -> Faults:
    yield (
        (saved["sources"] != 0) > saved.running_in("sources"),
        "has a source that matches no effect",
    )


def own_stats(saved: Columns) -> Faults:
    has_own = saved["has_own_stats"]
    yield (has_own > 1) | ((saved["own_stats"] != 0) > has_own), "has a damaged base of a stat"


def attackers(saved: Columns) -> Faults:
    ids, ticks = saved["attackers"], saved["attacker_ticks"]
    yield (ids != constants.WORLD) != (ticks != 0), "has attackers that do not match their ticks"
    yield ticks[1:] > ticks[:-1], "has attackers out of order"
    generations = (
        saved["tags"].astype(np.int64) >> constants.TEAM_BITS
    ) & constants.GENERATION_MASK
    own_ids = generations << constants.ROW_BITS | np.arange(saved.layout.capacity)
    yield (ids == own_ids) & (ids != constants.WORLD), "is its own attacker"
    for place in range(1, len(ids)):
        yield (ids[:place] == ids[place]) & (ids[place] != constants.WORLD), "has an attacker twice"


def alliances(saved: Columns) -> Faults:
    allied = fields.allied(saved)
    if (allied != allied.T).any() or allied.diagonal().any() or allied[0].any():
        raise SnapshotError("the snapshot has an alliance that no roster can have")
    return iter(())
