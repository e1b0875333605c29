"""A stat is a number, such as speed, that effects raise and lower while they run.

Only an actor's own base is stored. The value is worked out at each read, so it cannot be left
wrong when an effect ends. It is `floor((base + adds) * max(0, 100 + percents) / 100)`, held between
the kind's limits. Each stack of each instance counts.

Effects are *rivals* for a stat if they are in one group, and change it in the same direction and
in the same way: both by a percentage, or both by a whole number. Only the largest rival counts, so
slows of 45% and 65% in one group make a slow of 65%.
"""

from tiptap_actors._kernel.arithmetic import bit, divide
from tiptap_actors._kernel.constants import MAX_STAT, NO_EFFECTS, SATURATED_BITS
from tiptap_actors._kernel.effect_sets import first_running, next_running
from tiptap_actors._kernel.ids import find_row
from tiptap_actors._kernel.instances import instance_stacks, instance_ticks, instance_total
from tiptap_actors._kernel.records import Modifier, address
from tiptap_actors._kernel.rows import Rows


def base_stat_at(rows: Rows, row: int, stat: int) -> int:
    """Return a stat before any effects: the actor's own base, or else its kind's."""
    cell = rows.cell(stat, row)
    if rows.has_own_stats[cell]:
        return rows.own_stats[cell]
    return rows.tables.stats[stat * rows.totals.kinds + rows.kind_at(row)].base


def stat_at(rows: Rows, row: int, stat: int) -> int:
    """Return a stat's value, with all the row's running effects."""
    # The literal False drops the code for rivals, which spares most games 5 ns a read.
    if rows.totals.has_rivals:
        return _stat_among_rivals(rows, row, stat)
    return _work_out_stat(rows, row, stat, False)


def _stat_among_rivals(rows: Rows, row: int, stat: int) -> int:
    """Return a stat's value under rules with rivals.

    This is a function of its own so that the longer code for rivals is not inlined in `stat_at`.
    """
    return _work_out_stat(rows, row, stat, True)


def _work_out_stat(rows: Rows, row: int, stat: int, may_have_rivals: bool) -> int:
    """Return a stat's value by the formula at the top of this module."""
    rule = address(rows.tables.stats[stat * rows.totals.kinds + rows.kind_at(row)])
    total = base_stat_at(rows, row, stat)
    percent = 100

    effect = first_running(rows, row, rule.changed_by)
    while effect >= 0:
        modifier = modifier_of(rows, effect, rows.totals.resources + stat)
        if may_have_rivals and modifier.rivals != NO_EFFECTS:
            change = _change_by_rivals(rows, row, effect, stat)
        else:
            change = _change_by_effect(rows, row, effect, modifier)
        if modifier.percent:
            percent += change
        else:
            total += change
        effect = next_running(rows, row, rule.changed_by, effect)

    if percent != 100:
        total = _floor_of_percent(total, max(percent, 0))
    return min(max(total, rule.least), rule.most)


def _change_by_effect(rows: Rows, row: int, effect: int, modifier: Modifier) -> int:
    """Return the points or the percentage that all of an effect's instances and stacks add."""
    rule = address(rows.tables.effects[effect])
    change_per_stack = modifier.add + modifier.percent  # at least one of the two is 0
    change = 0
    instance = 0
    while instance < rule.instances and instance_ticks(rows, row, rule, instance) != 0:
        change += change_per_stack * instance_stacks(rows, row, rule, instance)
        if modifier.per_amount:
            change += modifier.per_amount * instance_total(rows, row, rule, instance)
        instance += 1
    return change


def _change_by_rivals(rows: Rows, row: int, effect: int, stat: int) -> int:
    """Return the largest change by an effect or any of its rivals, or 0 if it is already counted.

    The caller visits every rival that is running, and the first of them stands for them all.
    """
    target = rows.totals.resources + stat
    rivals = modifier_of(rows, effect, target).rivals
    rival = first_running(rows, row, rivals)
    if rival != effect:
        return 0

    largest = 0
    while rival >= 0:
        change = _change_by_effect(rows, row, rival, modifier_of(rows, rival, target))
        if abs(change) > abs(largest):
            largest = change
        rival = next_running(rows, row, rivals, rival)
    return largest


def modifier_of(rows: Rows, effect: int, target: int) -> Modifier:
    """Return what an effect does to one maximum or stat.

    For a maximum, `target` is the resource. For a stat, it is `rows.totals.resources + stat`.
    """
    return rows.tables.modifiers[target * rows.totals.effects + effect]


def _floor_of_percent(number: int, percent: int) -> int:
    """Return `floor(number * percent / 100)`, for a percentage that is not negative.

    The result is exact wherever it could be a stat. Beyond that it is only sure to be out of range,
    because the number is cut down to keep the product within a word.
    """
    size = abs(number)
    could_overflow = (size | percent) > MAX_STAT  # one of the two has more than 31 bits
    if could_overflow and percent != 0:
        largest_size = divide(bit(SATURATED_BITS), percent, True)
        size = min(size, largest_size)
    size = divide(size * percent, 100, number < 0)  # flooring a negative rounds its size up
    return -size if number < 0 else size


def set_stat(rows: Rows, actor: int, stat: int, base: int) -> bool:
    """Give an actor its own base for a stat. Return False if the id is stale.

    A base outside the range of a stat stands for None, and goes back to the kind's base.
    """
    row = find_row(rows, actor)
    if row >= 0:
        is_own = base + 1 >= -MAX_STAT and base <= MAX_STAT  # the least is `-MAX_STAT - 1`
        rows.own_stats[rows.cell(stat, row)] = base if is_own else 0
        rows.has_own_stats[rows.cell(stat, row)] = is_own
        rows.edits += 1
    return row >= 0
