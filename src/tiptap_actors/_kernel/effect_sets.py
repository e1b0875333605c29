"""A set of effects has one bit for each effect of the rules, in as many words as that takes.

The rules' own sets, such as the effects that block fire, lie in `Tables.sets`, and a record names
one by the index of its first word. Each row also has the set of its running effects, in the column
`effects`. Most functions here find the effects that are in both. To visit them in rising order:

    effect = first_running(rows, row, effect_set)
    while effect >= 0:
        ...
        effect = next_running(rows, row, effect_set, effect)

Hits and ticks read that column all over, so it is kept small. Each row takes `effect_bits` bits of
it. That is a power of two, so small sets share a word and never straddle two.
"""

from tiptap_actors._kernel.arithmetic import bit, lowest_bit
from tiptap_actors._kernel.constants import NO_EFFECTS, NONE, WORD_BITS, WORD_SHIFT
from tiptap_actors._kernel.rows import Rows


def running_among(rows: Rows, row: int, effect_set: int, word: int) -> int:
    """Return one word of the set of effects that are in `effect_set` and running in the row."""
    first_bit = row * rows.totals.effect_bits
    running = rows.effects[(first_bit >> WORD_SHIFT) + word] >> (first_bit & (WORD_BITS - 1))
    # The rules' set has no bits above the last effect, so it also masks off any later rows.
    return running & rows.tables.sets[effect_set + word]


def has_effect(rows: Rows, row: int, effect: int) -> bool:
    bit_number = row * rows.totals.effect_bits + effect
    return rows.effects[bit_number >> WORD_SHIFT] & _bit_in_word(bit_number) != 0


def flip_effect(rows: Rows, row: int, effect: int) -> None:
    """Add an effect to the row's set of running effects, or take it out if it is there."""
    bit_number = row * rows.totals.effect_bits + effect
    rows.effects[bit_number >> WORD_SHIFT] ^= _bit_in_word(bit_number)


def is_in_set(rows: Rows, effect_set: int, effect: int) -> bool:
    return rows.tables.sets[effect_set + (effect >> WORD_SHIFT)] & _bit_in_word(effect) != 0


def _bit_in_word(bit_number: int) -> int:
    """Return the mask of one bit of a long set, within the word that holds that bit."""
    return bit(bit_number & (WORD_BITS - 1))


def first_running(rows: Rows, row: int, effect_set: int) -> int:
    """Return the lowest effect of a set that is running in the row, or NONE."""
    if effect_set == NO_EFFECTS:
        return NONE
    members = running_among(rows, row, effect_set, 0)
    return lowest_bit(members) if members else _running_from_word(rows, row, effect_set, 1)


def next_running(rows: Rows, row: int, effect_set: int, effect: int) -> int:
    """Return the lowest effect of a set that is above `effect` and running in the row, or NONE."""
    word = effect >> WORD_SHIFT
    members = running_among(rows, row, effect_set, word)
    already_visited = _bit_in_word(effect) | (_bit_in_word(effect) - 1)
    members &= ~already_visited
    if members:
        return word * WORD_BITS + lowest_bit(members)
    return _running_from_word(rows, row, effect_set, word + 1)


def _running_from_word(rows: Rows, row: int, effect_set: int, first_word: int) -> int:
    """Return the lowest running effect in the set's words from `first_word` on, or NONE."""
    for word in range(first_word, rows.totals.effect_words):
        members = running_among(rows, row, effect_set, word)
        if members:
            return word * WORD_BITS + lowest_bit(members)
    return NONE
