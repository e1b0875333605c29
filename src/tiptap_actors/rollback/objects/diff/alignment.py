"""This module lines up two sequences, so that one entry more or less does not shift the rest."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TypeAlias

Pair: TypeAlias = tuple[int | None, int | None]


def aligned(
    left: Sequence[Hashable], right: Sequence[Hashable], likeness: Callable[[int, int], int]
) -> Iterator[Pair]:
    """Each place of both, in order, with its partner or None. It takes time near their length.

    Entries that occur once on each side anchor the rest. Between two anchors, whatever one side
    has too much of is taken to lie together, at the place that leaves the others most alike.
    """
    anchors = [(-1, -1), *_anchors(left, right), (len(left), len(right))]
    for (a, b), (next_a, next_b) in pairwise(anchors):
        if a >= 0:
            yield a, b
        yield from _between(range(a + 1, next_a), range(b + 1, next_b), likeness)


def _anchors(left: Sequence[Hashable], right: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The longest run of such entries that both sides have in the same order."""
    ours, theirs = Counter(left), Counter(right)
    places = {each: at for at, each in enumerate(right) if ours[each] == theirs[each] == 1}
    ends: list[int] = []
    runs: list[tuple[int, int, object] | None] = [None]
    for a, each in enumerate(left):
        if (b := places.get(each)) is not None:
            length = bisect_left(ends, b)
            ends[length : length + 1] = [b]
            runs[length + 1 : length + 2] = [(a, b, runs[length])]
    found, run = [], runs[-1]
    while run is not None:
        a, b, run = run  # type: ignore[assignment]
        found.append((a, b))
    return found[::-1]


def _between(left: range, right: range, likeness: Callable[[int, int], int]) -> Iterator[Pair]:
    shared = split = min(len(left), len(right))
    extra_left, extra_right = len(left) - shared, len(right) - shared
    if extra_left or extra_right:
        gains = (
            likeness(left[at], right[at]) - likeness(left[at + extra_left], right[at + extra_right])
            for at in range(shared)
        )
        _, split = max(zip(accumulate(gains, initial=0), range(shared + 1), strict=True))
    yield from zip(left[:split], right[:split], strict=True)
    yield from ((at, None) for at in left[split : split + extra_left])
    yield from ((None, at) for at in right[split : split + extra_right])
    yield from zip(left[split + extra_left :], right[split + extra_right :], strict=True)
