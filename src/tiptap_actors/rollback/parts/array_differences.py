"""This module lists the elements on which two arrays of one type and shape disagree."""

from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors.rollback.parts.differences import MAX_DIFFERENCES, Difference, told_apart


def _bits_differ(a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.bool_]:
    """By bits, so that NaN equals itself and -0.0 is not 0.0."""
    bits = f"u{a.itemsize}" if a.itemsize in (1, 2, 4, 8) else f"V{a.itemsize}"
    return np.asarray(a.view(bits) != b.view(bits))


def list_differences(
    part: str, field: str, a: NDArray[Any], b: NDArray[Any], found: list[Difference]
) -> None:
    differs = a != b if a.dtype == object else _bits_differ(a, b)
    # A Difference is hundreds of times the size of the byte it tells of.
    places = np.flatnonzero(differs)[: max(MAX_DIFFERENCES - len(found), 1)]
    if not len(places):
        return
    indices: list[Any] = places.tolist() if a.ndim else [None]
    if a.ndim > 1:
        axes = [axis.tolist() for axis in np.unravel_index(places, a.shape)]
        indices = list(zip(*axes, strict=True))
    # As a Python value NaT would be None, which means absent.
    ours, theirs = a.flat[places], b.flat[places]
    values = [list(v) if v.dtype.kind in "mM" else v.tolist() for v in (ours, theirs)]
    if a.dtype.kind in "fc":
        for at in np.flatnonzero(np.isnan(ours) & np.isnan(theirs)).tolist():
            bits = ours[at : at + 1].tobytes(), theirs[at : at + 1].tobytes()
            values[0][at], values[1][at] = told_apart(values[0][at], values[1][at], bits)
    found += map(Difference, repeat(part), repeat(field), indices, *values)
