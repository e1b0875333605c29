"""Finds what a game forgets to save, on one machine and without a network."""

from collections import deque
from collections.abc import Iterable
from typing import SupportsIndex

from tiptap_actors._arguments import integer
from tiptap_actors.errors import shown
from tiptap_actors.rollback.comparing import diff
from tiptap_actors.rollback.events import Events, Step, run
from tiptap_actors.rollback.inputs import checked
from tiptap_actors.rollback.results import DesyncError, Difference
from tiptap_actors.rollback.ring import Ring
from tiptap_actors.rollback.state import State, checked_state

MAX_DEPTH = 1024


def sync_test(
    state: State, step: Step, inputs: Iterable[Iterable[SupportsIndex]], depth: SupportsIndex = 8
) -> None:
    """After each step of `inputs`, roll back `depth` ticks, run them again and compare.

    Raises DesyncError at the first state that differs, or the first step whose events do. "Here"
    is the first run and "there" the second. The state is left at the end of the inputs.
    """
    depth = integer(depth, "depth")
    if not 1 <= depth <= MAX_DEPTH:
        raise ValueError(f"depth is {shown(depth)}; it must be 1 to {MAX_DEPTH}")
    ring = Ring(checked_state(state), depth + 1)
    ring.save(0)
    recent: deque[tuple[tuple[int, ...], Events]] = deque(maxlen=depth)

    def compare(tick: int) -> None:
        if state.checksum() != ring.checksum(tick):
            raise DesyncError(tick, diff(ring.snapshot(tick), state.snapshot()))

    for steps_run, given in enumerate(inputs, 1):
        if not isinstance(given, Iterable):
            raise TypeError(
                f"inputs[{steps_run - 1}] is {shown(given)}; it must be a tuple, one input a player"
            )
        values = tuple([checked(value, f"an input of tick {steps_run - 1}") for value in given])
        recent.append((values, run(step, values)))
        ring.save(steps_run)
        start = steps_run - len(recent)
        ring.load(start)
        compare(start)  # a part's restore() may forget something
        for tick, (values, events) in enumerate(recent, start):
            again = run(step, values)
            compare(tick + 1)
            if again != events:
                raise DesyncError(tick, [Difference("events", "", None, events, again)])
