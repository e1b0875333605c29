"""A set of effects has one bit for each effect of the rules, in as many words as that takes.

The rules' sets, such as the effects that block fire, lie in `Tables.sets`. Each row has the set of
its running effects in the column `effects`. These functions compare the two.

Hits and ticks read that column all over, so it is kept small. Each row takes `effect_bits`
bits, a power of two, so small sets share a word and never straddle two.
"""

from tiptap_actors._kernel.arithmetic import bit, lowest
from tiptap_actors._kernel.constants import NO_EFFECTS, NONE, WORD_BITS, WORD_SHIFT
from tiptap_actors._kernel.rows import Rows


def running_among(rows: Rows, row: int, effects: int, word: int) -> int:
    """One word of those effects of a set that are running in the row."""
    start = row * rows.totals.effect_bits
    running = rows.effects[(start >> WORD_SHIFT) + word] >> (start & (WORD_BITS - 1))
    return running & rows.tables.sets[effects + word]  # which also masks later rows off


def has_effect(rows: Rows, row: int, effect: int) -> bool:
    place = row * rows.totals.effect_bits + effect
    return rows.effects[place >> WORD_SHIFT] & effect_bit(place) != 0


def flip_effect(rows: Rows, row: int, effect: int) -> None:
    place = row * rows.totals.effect_bits + effect
    rows.effects[place >> WORD_SHIFT] ^= effect_bit(place)


def is_in_set(rows: Rows, effects: int, effect: int) -> bool:
    return rows.tables.sets[effects + (effect >> WORD_SHIFT)] & effect_bit(effect) != 0


def effect_bit(effect: int) -> int:
    return bit(effect & (WORD_BITS - 1))


def first_running(rows: Rows, row: int, effects: int) -> int:
    """The lowest effect of a set that is running in the row, or NONE."""
    if effects == NO_EFFECTS:
        return NONE
    members = running_among(rows, row, effects, 0)
    return lowest(members) if members else _running_from_word(rows, row, effects, 1)


def next_running(rows: Rows, row: int, effects: int, effect: int) -> int:
    """The same, among those above `effect`."""
    word = effect >> WORD_SHIFT
    members = running_among(rows, row, effects, word)
    members &= ~(effect_bit(effect) | (effect_bit(effect) - 1))
    if members:
        return word * WORD_BITS + lowest(members)
    return _running_from_word(rows, row, effects, word + 1)


def _running_from_word(rows: Rows, row: int, effects: int, first_word: int) -> int:
    for word in range(first_word, rows.totals.effect_words):
        members = running_among(rows, row, effects, word)
        if members:
            return word * WORD_BITS + lowest(members)
    return NONE
