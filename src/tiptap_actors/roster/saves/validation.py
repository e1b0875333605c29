"""This module finds invalid values in a snapshot's columns.

Each column's entry in `memory.schema` names the functions here that apply to it:

- Its `most` returns the largest value that the rules allow in one slot.
- Its `check` needs only the snapshot, and its `check_against` needs the rules too.

A check yields `Faults`: an array that is true for each faulty row, with the words that follow
"row 5 of the snapshot" in the error. A check of a column that is not by row raises SnapshotError
itself.

For arrays of booleans, `a > b` means "a and not b", in one pass and with no temporary array.
"""

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster.memory import fields
from tiptap_actors.roster.memory.columns import Columns, Faults
from tiptap_actors.roster.memory.layout import effect_rule, rules_by_kind
from tiptap_actors.rules.model import Model

MAX_ELAPSED = 1 << 62  # far enough from 2**63 that no game can tick its way there

# These are arrays because NumPy is slow to convert an int.
_TEAM_BITS = np.array(constants.TEAM_BITS, np.uint32)
_SPAWNED = np.array(constants.SPAWNED, np.uint32)


# The limits that rules put on a slot


def longest_delay(model: Model, resource: str) -> int:
    """Return the longest regen delay that any kind has for the resource."""
    return max(rule.regen.delay_ticks for rule in rules_by_kind(model, resource) if rule.regen)


def most_stacks(model: Model, slot: str) -> int:
    return effect_rule(model, slot).max_stacks


def longest_pulse_wait(model: Model, slot: str) -> int:
    """Return the ticks between the effect's pulses, or 0 if it has no pulse."""
    pulse = effect_rule(model, slot).pulse
    return pulse.every_ticks if pulse else 0


def longest_attacker_memory(model: Model, slot: str) -> int:
    """Return for how many ticks an attacker is remembered, which is the same in every slot."""
    return model.attackers.ticks if model.attackers else 0


# Checks that need no rules


def could_be_ids(numbers: NDArray[np.int64], capacity: int) -> NDArray[np.bool_]:
    """Return which numbers a roster of this capacity could have given as ids. WORLD is not one."""
    has_generation = (numbers >> constants.ROW_BITS) > 0
    fits = (numbers >> constants.ID_BITS) == 0
    has_row = (numbers & constants.ROW_MASK) < capacity
    could_be: NDArray[np.bool_] = has_generation & fits & has_row
    return could_be


def check_ids_and_free_rows(saved: Columns) -> Faults:
    """Check that every stored id is possible, and that a free row holds only its generation.

    This goes through the cells by type (`ACTOR_CELLS`), so a new column is covered too.
    """
    teams = saved["tags"][0].astype(np.uint8)  # a tag's low byte is the team
    # The OR of a row's cells is 0 only if all of them are.
    short_bits = np.bitwise_or.reduce(saved["short_cells"])
    byte_bits = np.bitwise_or.reduce(saved["byte_cells"]) | teams
    has_data = np.logical_or(short_bits, byte_bits)
    if saved.placement.spans["int_cells"].slots:
        has_data |= saved["int_cells"].any(axis=0)
    if saved.placement.spans["id_cells"].slots:
        ids = saved["id_cells"]
        has_data |= ids.any(axis=0)
        is_impossible = ~could_be_ids(ids, saved.layout.capacity) & (ids != constants.WORLD)
        yield is_impossible, "holds a number that cannot be an id"
    yield has_data > saved.spawned(), "is free but not blank"


def check_elapsed_and_next_row(saved: Columns) -> Faults:
    """Raise SnapshotError if the count of ticks, or the row that `spawn` tries first, is invalid.

    The kernel indexes memory with `next_row`. It equals the capacity after a spawn into the last
    row, so that value is valid. Neither column is by row, so there are no faulty rows to return.
    """
    elapsed = saved["elapsed"].item()
    next_row = saved["next_row"].item()
    if not 0 <= elapsed <= MAX_ELAPSED or not 0 <= next_row <= saved.layout.capacity:
        raise SnapshotError(
            f"the snapshot has an impossible tick ({elapsed}) or next row ({next_row})"
        )
    return ()


def check_tags(saved: Columns) -> Faults:
    without_team = saved["tags"][0] >> _TEAM_BITS  # this leaves `SPAWNED | generation`
    yield without_team == _SPAWNED, "is spawned but has no generation"


def check_kinds(saved: Columns) -> Faults:
    yield saved.kind_numbers() >= len(saved.layout.kinds), "has an unknown kind"


def check_carries(saved: Columns) -> Faults:
    if saved.layout.wide_carries:  # only those have a sign
        yield saved["carries"] < 0, "carries a negative fraction"


def check_instances(saved: Columns) -> Faults:
    """Check that the running instances of each effect come before its empty ones."""
    for effect, count in saved.layout.instances:
        first = saved.placement.slot_numbers["effect_ticks"][effect]
        is_running = saved["effect_ticks"][first : first + count] != 0
        yield is_running[1:] > is_running[:-1], "has a gap among the instances of an effect"


def check_stacks(saved: Columns) -> Faults:
    """Check that an instance has stacks if and only if it is running."""
    has_stacks = saved["stacks"] != 0
    yield has_stacks != saved.running_in("stacks"), "has stacks that do not match its effects"


def check_pulses(saved: Columns) -> Faults:
    """Check that each running instance awaits a pulse, and that no other has a wait or a team."""
    problem = "has a pulse that matches no effect"
    is_running = saved.running_in("pulse_waits")
    yield (saved["pulse_waits"] != 0) != is_running, problem
    yield (saved["pulse_teams"] != 0) > is_running, problem


def check_amounts(saved: Columns) -> Faults:
    has_amount = saved["amounts"] != 0
    yield has_amount > saved.running_in("amounts"), "has an amount that matches no effect"


def check_remainders(saved: Columns) -> Faults:
    """Check that each remainder is below its stacks, and is 0 if the amount is at the limit."""
    if len(saved.memory) == saved.placement.short_body_size:
        return  # the snapshot has left the column out
    for slot in saved.placement.slot_numbers["remainders"]:
        remainders = saved.slot("remainders", slot)
        is_too_large = remainders >= saved.slot("stacks", slot)
        is_at_limit = saved.slot("amounts", slot) == saved.layout.limit
        yield (remainders != 0) & (is_too_large | is_at_limit), "has an impossible total of stacks"


def check_sources(saved: Columns) -> Faults:
    has_source = saved["sources"] != 0
    yield has_source > saved.running_in("sources"), "has a source that matches no effect"


def check_own_stats(saved: Columns) -> Faults:
    """Check that each flag in `has_own_stats` is 0 or 1, and that a base without its flag is 0."""
    flags = saved["has_own_stats"]
    has_base = saved["own_stats"] != 0
    yield (flags > 1) | (has_base > flags), "has a damaged base of a stat"


def check_attackers(saved: Columns) -> Faults:
    """Check that an actor's attackers are distinct other actors, with the latest first."""
    ids = saved["attackers"]
    ticks = saved["attacker_ticks"]
    is_used = ids != constants.WORLD
    yield is_used != (ticks != 0), "has attackers that do not match their ticks"
    yield ticks[1:] > ticks[:-1], "has attackers out of order"

    tags = saved["tags"].astype(np.int64)
    generations = (tags >> constants.TEAM_BITS) & constants.GENERATION_MASK
    own_ids = (generations << constants.ROW_BITS) | np.arange(saved.layout.capacity)
    yield (ids == own_ids) & is_used, "is its own attacker"

    for slot in range(1, len(ids)):
        yield (ids[:slot] == ids[slot]) & is_used[slot], "has an attacker twice"


def check_alliances(saved: Columns) -> Faults:
    """Check that alliances are mutual, and that none is with the team itself or with TEAM_NONE."""
    allied = fields.alliance_matrix(saved)
    is_one_sided = (allied != allied.T).any()
    if is_one_sided or allied.diagonal().any() or allied[constants.TEAM_NONE].any():
        raise SnapshotError("the snapshot has an alliance that no roster can have")
    return ()


# Checks against the rules


def check_carries_against_rates(saved: Columns, model: Model) -> Faults:
    """Check that each carry, which is a fraction of a point, is below its rate's denominator."""
    for slot, carries in zip(saved.layout.carry_slots(), saved["carries"], strict=True):
        resource, _, direction = slot.rpartition(".")
        rules = [getattr(rule, direction) for rule in rules_by_kind(model, resource)]
        denominators = [rule.rate.denominator if rule and rule.rate else 1 for rule in rules]
        denominator_by_row = np.array(denominators)[saved.kind_numbers()]
        yield carries >= denominator_by_row, "carries more than its rate allows"


def check_effects_of_the_dead(saved: Columns, model: Model) -> Faults:
    """Check that a dead actor has only effects with `keep = true`."""
    effects = zip(model.effect_names, model.effects, strict=True)
    ended_by_death = [name for name, effect in effects if not effect.keep]
    is_faulty = saved.running(ended_by_death) & ~saved.alive()
    yield is_faulty, "is down but has an effect that ends at death"
