"""A set of effects has one bit for each effect of the rules, in as many words as that takes.

The rules' sets, such as the effects that block fire, lie in `Tables.sets`. Each row has the set of
its running effects in the columns `effects`. These functions compare the two.
"""

from tiptap_actors._kernel.arithmetic import bit, lowest
from tiptap_actors._kernel.bits import NO_EFFECTS, NONE, WORD_BITS, WORD_SHIFT
from tiptap_actors._kernel.rows import Rows


def has_effect(rows: Rows, row: int, effect: int) -> bool:
    return rows.effects[rows.cell(effect >> WORD_SHIFT, row)] & effect_bit(effect) != 0


def is_in_set(rows: Rows, effects: int, effect: int) -> bool:
    return rows.tables.sets[effects + (effect >> WORD_SHIFT)] & effect_bit(effect) != 0


def effect_bit(effect: int) -> int:
    return bit(effect & (WORD_BITS - 1))


def first_running(rows: Rows, row: int, effects: int) -> int:
    """The lowest effect of a set that is running in the row, or NONE."""
    if effects == NO_EFFECTS:
        return NONE
    members = rows.effects[row] & rows.tables.sets[effects]
    return lowest(members) if members else _running_from_word(rows, row, effects, 1)


def next_running(rows: Rows, row: int, effects: int, effect: int) -> int:
    """The same, among those above `effect`."""
    word = effect >> WORD_SHIFT
    members = rows.effects[rows.cell(word, row)] & rows.tables.sets[effects + word]
    members &= ~(effect_bit(effect) | (effect_bit(effect) - 1))
    if members:
        return word * WORD_BITS + lowest(members)
    return _running_from_word(rows, row, effects, word + 1)


def _running_from_word(rows: Rows, row: int, effects: int, first_word: int) -> int:
    for word in range(first_word, rows.totals.effect_words):
        members = rows.effects[rows.cell(word, row)] & rows.tables.sets[effects + word]
        if members:
            return word * WORD_BITS + lowest(members)
    return NONE
