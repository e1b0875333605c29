"""This module spreads a long job over several frames, so that the game's window keeps moving."""

from collections.abc import Callable, Generator
from typing import TypeVar

Result = TypeVar("Result")


def in_slices(
    job: Generator[None, None, Result], seconds: float, clock: Callable[[], float]
) -> Generator[None, None, Result]:
    """Run a job that yields often and return its result, but yield only after so many seconds."""
    deadline = clock() + seconds
    while True:
        try:
            next(job)
        except StopIteration as finished:
            result: Result = finished.value
            return result
        if clock() >= deadline:
            yield
            deadline = clock() + seconds
