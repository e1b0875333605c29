"""A `LongList` makes its entries only as they are printed.

As Python objects, a file's values take a hundred times their room in the file.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

VALUES_AT_ONCE = 4096

_Entry = TypeVar("_Entry")


class LongList:
    """The first `limit` of `length` entries, each of about `width` values. It can be read again.

    `make(start, stop)` gives the entries between two positions.
    """

    def __init__(
        self, length: int, limit: int | None, make: Callable[[int, int], list[Any]], width: int = 1
    ) -> None:
        self._length = length if limit is None else min(length, limit)
        self._make, self._width = make, width

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self.pieces())

    def pieces(self) -> Iterator[list[Any]]:
        step = VALUES_AT_ONCE // self._width + 1
        for start in range(0, self._length, step):
            yield self._make(start, min(start + step, self._length))

    def mapped(self, change: Callable[[Any], Any]) -> "LongList":
        def make(start: int, stop: int) -> list[Any]:
            return list(map(change, self._make(start, stop)))

        return LongList(self._length, None, make, self._width)


def batches(entries: Iterable[_Entry], size: int) -> Iterator[list[_Entry]]:
    remaining = iter(entries)
    while batch := list(islice(remaining, size)):
        yield batch
