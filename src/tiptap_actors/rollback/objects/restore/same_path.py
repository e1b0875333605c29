"""Finds the live object that each saved one is restored into: the one at the same path."""

from collections import deque
from collections.abc import Callable
from typing import Any

from tiptap_actors.rollback.objects.stored.graph import Graph, Ref


def same_places(
    saved: Graph, live: Graph, given: dict[int, int], may_pair: Callable[[int, int], bool]
) -> dict[int, int]:
    """For each saved entry that has one, a live entry. `given` are the pairs to start from."""
    pairs, taken, waiting = dict(given), set(given.values()), deque(given)
    while waiting:
        at = waiting.popleft()
        theirs = dict(_steps(live, pairs[at]))
        for step, token in _steps(saved, at):
            other = theirs.get(step)
            if other is None or token in pairs or not may_pair(token, other):
                continue
            # Nothing is written into a value or an asset, so one can stand for several.
            if other not in taken:
                if other < live.first_value and live.entries[other].shape.style != "asset":
                    taken.add(other)
                pairs[token] = other
                waiting.append(token)
    return pairs


def _steps(graph: Graph, at: int) -> list[tuple[Any, Ref]]:
    """Keys that are objects all look alike, so the steps to their values are numbered."""
    met: dict[str, int] = {}
    steps = []
    for step, token in graph.links(at):
        met[step] = met.get(step, 0) + 1
        steps.append(((step, met[step]), token))
    return steps
