"""Line up two sequences, so that one element more or less does not shift all the rest.

This is patience diff. An *anchor* is an element that occurs exactly once on each side. The longest
series of anchors that both sides have in the same order is paired first. Between two anchors, the
elements are paired in order, and whatever one side has too many of is taken to lie together.

For `a b c d` and `a c x`, the anchors are `a` and `c`. Then `b` has no partner, and `d` pairs with
`x`. The time is close to proportional to the lengths.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

Pair: TypeAlias = tuple[int | None, int | None]
"""A position on the left and one on the right. None means that the other has no partner."""

Likeness: TypeAlias = Callable[[int, int], int]
"""Given a position on the left and one on the right, returns more the more alike they are."""


def align(
    left: Sequence[Hashable], right: Sequence[Hashable], likeness: Likeness
) -> Iterator[Pair]:
    """Yield every position of both sequences, in order, each with its partner or None."""
    before_start = (-1, -1)
    after_end = (len(left), len(right))
    anchors = [before_start, *_find_anchors(left, right), after_end]
    for (left_anchor, right_anchor), (next_left, next_right) in pairwise(anchors):
        if left_anchor >= 0:
            yield left_anchor, right_anchor
        left_gap = range(left_anchor + 1, next_left)
        right_gap = range(right_anchor + 1, next_right)
        yield from _align_gap(left_gap, right_gap, likeness)


def _find_anchors(left: Sequence[Hashable], right: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return the positions of the longest series of anchors that both sides have in one order."""
    left_counts = Counter(left)
    right_counts = Counter(right)
    right_positions = {
        element: position
        for position, element in enumerate(right)
        if left_counts[element] == right_counts[element] == 1
    }
    left_by_right = {
        right_positions[element]: position
        for position, element in enumerate(left)
        if element in right_positions
    }
    in_order = _longest_increasing(list(left_by_right))
    return [(left_by_right[position], position) for position in in_order]


def _longest_increasing(numbers: list[int]) -> list[int]:
    """Return a longest increasing subsequence of distinct numbers."""
    lowest_ends: list[int] = []  # at n, the lowest number that ends a subsequence of length n + 1
    predecessors: dict[int, int | None] = {}
    for number in numbers:
        length = bisect_left(lowest_ends, number)  # of the longest that this number can extend
        predecessors[number] = lowest_ends[length - 1] if length else None
        if length == len(lowest_ends):
            lowest_ends.append(number)
        else:
            lowest_ends[length] = number

    backwards = []
    last = lowest_ends[-1] if lowest_ends else None
    while last is not None:
        backwards.append(last)
        last = predecessors[last]
    return backwards[::-1]


def _align_gap(left: range, right: range, likeness: Likeness) -> Iterator[Pair]:
    """Pair the positions between two anchors, leaving out one run on the side that is longer."""
    pair_count = min(len(left), len(right))
    extra_left = len(left) - pair_count
    extra_right = len(right) - pair_count
    split = pair_count
    if extra_left or extra_right:
        split = _best_split(left, right, likeness)

    yield from zip(left[:split], right[:split], strict=True)
    for position in left[split : split + extra_left]:
        yield position, None
    for position in right[split : split + extra_right]:
        yield None, position
    yield from zip(left[split + extra_left :], right[split + extra_right :], strict=True)


def _best_split(left: range, right: range, likeness: Likeness) -> int:
    """Return how many pairs should come before the extra run, to make the pairs most alike.

    A pair before the run is counted from the start of each side, and one after it from the end. If
    several answers are equally good, this returns the highest.
    """
    pair_count = min(len(left), len(right))
    pairs_from_start = zip(left, right, strict=False)
    pairs_from_end = zip(
        left[len(left) - pair_count :], right[len(right) - pair_count :], strict=True
    )

    best_split = 0
    best_gain = 0
    gain = 0  # over having the run at the very start
    for split, (before, after) in enumerate(zip(pairs_from_start, pairs_from_end, strict=True), 1):
        gain += likeness(*before) - likeness(*after)
        if gain >= best_gain:
            best_split = split
            best_gain = gain
    return best_split
