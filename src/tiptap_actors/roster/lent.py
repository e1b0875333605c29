"""This module knows which arrays view a roster's memory, having come from `roster.column`.

Rollback must not save one as an ordinary array: a restore would put a copy in its place.
"""

import weakref
from typing import Any

from numpy.typing import NDArray

bases: "weakref.WeakValueDictionary[int, NDArray[Any]]" = weakref.WeakValueDictionary()
"""By `id`. NumPy gives a view of a view the same base."""


def is_column(array: NDArray[Any]) -> bool:
    return array.base is not None and id(array.base) in bases
