"""This module knows which arrays view a roster's memory, having come from `roster.column`.

Rollback must not save one as an ordinary array: a restore would put a copy in its place.
"""

import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

bases: "weakref.WeakValueDictionary[int, NDArray[Any]]" = weakref.WeakValueDictionary()
"""The levels of each roster that has lent a column, or that Numba has used. By `id`."""


def is_column(array: NDArray[Any]) -> bool:
    if array.flags.writeable or array.base is None:
        return False
    return any(np.may_share_memory(array, levels) for levels in list(bases.values()))
