"""A game may keep what a roster's calls return, so rollback has to store those results too.

This module gives each result as arrays or bytes, and makes it again from them. Snapshots and
checksums hold exactly these arrays, so their order and meaning are a stored format.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tiptap_actors.roster import cloning, logs, results, ticking


class ArrayResult(NamedTuple):
    """How a type of result is taken apart into arrays, one for each label, and made from them."""

    cls: type
    labels: tuple[str, ...]
    arrays_of: Callable[[Any], Sequence[NDArray[Any]]]
    make: Callable[..., object]


ARRAY_RESULTS = (
    ArrayResult(
        ticking.BatchTick,
        ("returned", "pulses", "ended", "effects"),
        ticking.arrays_of,
        ticking.new_batch_tick,
    ),
    ArrayResult(logs.Endings, ("entries", "effects"), logs.arrays_of, logs.Endings),
    ArrayResult(logs.Pulses, ("entries", "effects"), logs.arrays_of, logs.Pulses),
    ArrayResult(results.Hits, ("outcomes",), results.arrays_of, results.hits_of),
)


def taken_contents(taken: cloning.Taken) -> tuple[int, bytes]:
    """The fingerprint of its rules, and its numbers in the form that `checked_taken` opens."""
    return cloning.rules_of(taken).fingerprint, cloning.numbers_of(taken).astype("<i8").tobytes()
