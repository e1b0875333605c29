"""Lists whose entries are made only while they are being printed.

As Python objects, a file's values take a hundred times the room that they take in the file. So
`inspect --limit all` never builds a whole list of actors or of ticks. Its data holds a `LongList`
instead, which knows how to make any range of the entries from the file's arrays. The code that
prints a table or JSON asks for one batch of entries, prints it, and drops it before the next. A
*batch* in this package is only such a run of entries. It is unrelated to a roster's batches.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

VALUES_PER_BATCH = 4096

_Entry = TypeVar("_Entry")


class LongList:
    """A list that is made a batch at a time, and made again each time that it is read.

    `make_entries(start, stop)` must return the entries from `start` up to `stop`. The list has
    `length` entries, or only the first `limit` if that is fewer. `values_per_entry` is a rough size
    of one entry, by which a batch is kept to about `VALUES_PER_BATCH` values.
    """

    def __init__(
        self,
        make_entries: Callable[[int, int], list[Any]],
        length: int,
        *,
        limit: int | None = None,
        values_per_entry: int = 1,
    ) -> None:
        self._make_entries = make_entries
        self._length = length if limit is None else min(length, limit)
        self._values_per_entry = values_per_entry

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[Any]]:
        """Yield the entries in order, as lists that are never empty."""
        batch_size = VALUES_PER_BATCH // self._values_per_entry + 1  # The 1 keeps it above 0.
        for start in range(0, self._length, batch_size):
            stop = min(start + batch_size, self._length)
            yield self._make_entries(start, stop)

    def map(self, convert: Callable[[Any], Any]) -> "LongList":
        """Return a `LongList` that has `convert(entry)` in place of each entry."""

        def make_converted(start: int, stop: int) -> list[Any]:
            return [convert(entry) for entry in self._make_entries(start, stop)]

        return LongList(make_converted, self._length, values_per_entry=self._values_per_entry)


def split_into_batches(entries: Iterable[_Entry], batch_size: int) -> Iterator[list[_Entry]]:
    """Yield the entries of any iterable as lists of `batch_size`. The last may be shorter."""
    remaining = iter(entries)
    while batch := list(islice(remaining, batch_size)):
        yield batch
