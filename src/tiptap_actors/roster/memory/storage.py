"""`Storage` owns a roster's block of memory, and saves, loads and hashes it for rollback.

The kernel trusts the block, so no thread may see it half copied. Each copy waits until the rows
are idle, and then runs no Python code and keeps the GIL.
"""

import gc
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tiptap_actors import _arrays, _kernel
from tiptap_actors._container import Bytes
from tiptap_actors.roster import numba_access
from tiptap_actors.roster.memory import views as lent
from tiptap_actors.roster.memory.columns import Block, Columns, Placement
from tiptap_actors.roster.saves import column_migrations, snapshots
from tiptap_actors.roster.saves.renaming import Renamed
from tiptap_actors.roster.tables.rulebook import rulebook_of
from tiptap_actors.rules.rules import Rules

_arrays.import_numpy()

_ZERO_COUNT = np.zeros(_kernel.WORD_BYTES, np.uint8).data
_CANNOT_GROW = (
    "a roster cannot grow while a view from column() exists or a Numba function is using it, as "
    "those would stop following it; delete the view, or grow between calls. Numba never frees the "
    "view of a function that raises an error of its own, so after that grow a copy.copy(roster)"
)


class Copy:
    """A roster's state at one time. Only a `Storage` of the same rules and capacity can use it."""

    def __init__(self, block: Block) -> None:
        # A pickle may give a file that is mapped for reading only.
        self.block = (
            block if _arrays.is_plain(block) and _arrays.is_writable(block) else block.copy()
        )
        # The rows that it was saved from, and their count of edits then
        self.source: _kernel.Rows | None = None
        self.edits = 0
        self.whole = [self.block.data]
        self._hot: list[memoryview] | None = None
        self._body: memoryview | None = None
        self._short_body: memoryview | None = None
        self._remainder_count = _ZERO_COUNT  # a view of the block, from `stored_body` on

    def hot(self, placement: Placement) -> list[memoryview]:
        """Views of the columns that change often."""
        if self._hot is None:
            words = self.block.data.cast("q")
            self._hot = [words[run] for run in placement.hot_words]
        return self._hot

    def body(self, placement: Placement) -> memoryview:
        if self._body is None:
            self._body = self.block.data[: placement.body_size]
        return self._body

    def stored_body(self, placement: Placement) -> memoryview:
        """Return the body as a snapshot has it, with remainders only if there are any."""
        if self._short_body is None:
            span = placement.spans["remainder_count"]
            self._remainder_count = self.block.data[span.start : span.stop]
            self._short_body = self.block.data[: placement.short_body_size]
        if _arrays.same_view(self._remainder_count, _ZERO_COUNT):
            return self._short_body
        # Rules that can have no remainders have no count either, and only one size of body.
        return self.body(placement)

    def __reduce__(self) -> tuple[Any, ...]:
        return Copy, (self.block,)


class Idle:
    """Inside `with Idle(rows)`, no other thread begins a call on the rows that releases the GIL."""

    def __init__(self, rows: _kernel.Rows) -> None:
        self.rows = rows

    def __enter__(self) -> None:
        _kernel.keep_gil(self.rows, 1)

    def __exit__(self, *_: object) -> None:
        _kernel.keep_gil(self.rows, -1)


class Storage:
    def __init__(self, rules: Rules, capacity: int) -> None:
        self.book = rulebook_of(rules)
        self.fingerprint: int = rules.fingerprint
        self.placement = self.book.placed(capacity)
        self.live = Copy(np.zeros(self.placement.block_size, np.uint8))
        """The roster's own state, which changes with it."""
        if self.book.model.allied:
            column_migrations.start_alliances(
                Columns(self.placement, self.live.block.data), self.book.model
            )
        self.rows = _kernel.Rows(self.book.tables, self.live.block, self.placement.spans)
        self._views: dict[str, Any] | None = None
        self._lent: weakref.ref[NDArray[Any]] | None = None  # the base of every view of `column`
        self.numba = numba_access.NumbaAccess(self.rows)

    def views(self) -> dict[str, Any]:
        """The live columns, for reading and writing single cells."""
        if self._views is None:
            self._views = self.placement.views(self.live.block.data)
        return self._views

    def column(self, resource: int) -> NDArray[Any]:
        """A read-only view of a resource's live levels."""
        span, levels = self.placement.spans["levels"], self._lent() if self._lent else None
        if levels is None:
            memory = self.live.block.data[span.start : span.stop].toreadonly()
            levels = np.frombuffer(memory, span.code)
            self._lent, lent.bases[id(levels)] = weakref.ref(levels), levels
        return levels[resource * span.length : (resource + 1) * span.length]

    def grow(self, capacity: int) -> None:
        """Moves to a larger block. Copies of the old one can no longer be loaded."""
        placement = self.book.placed(capacity)
        live = Copy(np.zeros(placement.block_size, np.uint8))
        with Idle(self.rows):
            if self._is_lent():
                gc.collect()  # a view that the game has dropped may be in a cycle
                if self._is_lent():
                    raise RuntimeError(_CANNOT_GROW)
            before, saved = self.placement, self.save(None)
            old, new = Columns(before, saved.block.data), Columns(placement, live.block.data)
            for name in placement.slot_numbers:  # every column, saved or derived
                new[name][:, : old[name].shape[1]] = old[name]
            if capacity > self.rows.capacity:  # unless another thread has grown it further
                self.rows.move_to(live.block, placement.spans)
                self.placement, self.live, self._views = placement, live, None
                self.numba.handle = None

    def _is_lent(self) -> bool:
        """Whether a column is in use. Numba's handle holds one, and lives on only if it is."""
        self.numba.drop_unused_handle()
        return bool(self._lent and self._lent() is not None)

    def new_copies(self, count: int) -> list[Copy]:
        """Room for so many saves. The memory is committed as each is first used."""
        return [Copy(block) for block in np.zeros((count, self.placement.block_size), np.uint8)]

    def save(self, copy: Copy | None) -> Copy:
        """The state now, written over an earlier copy if one is given."""
        if copy is None or self._is_outgrown(copy):
            copy = Copy(np.empty_like(self.live.block))
        self._transfer(copy, False)
        copy.source, copy.edits = self.rows, self.rows.edits
        return copy

    def load(self, copy: Copy) -> None:
        only_hot = self._transfer(copy, True)
        self.rows.edits += not only_hot

    def matches(self, copy: Copy) -> bool:
        """Whether the roster is as it was in the copy."""
        _kernel.wait_for(self.rows)
        if not self._differs_only_where_hot(copy):
            if self._is_outgrown(copy):
                return False
            return _arrays.same_view(self.live.body(self.placement), copy.body(self.placement))
        live, saved = self.live.hot(self.placement), copy.hot(self.placement)
        for run in range(len(live)):  # noqa: SIM110 (a generator would be a Python closure)
            if not _arrays.same_view(live[run], saved[run]):
                return False
        return True

    def digest(self, copy: Copy, seed: int) -> int:
        _kernel.wait_for(self.rows)
        return xxh3_64_intdigest(copy.stored_body(self.placement), seed ^ self.fingerprint)

    def write(self, copy: Copy) -> bytes:
        """The copy as a snapshot."""
        with Idle(self.rows):
            return snapshots.write(self.placement, copy.stored_body(self.placement))

    def parse(self, data: Bytes, migrate: bool, renamed: Renamed) -> Copy:
        """A snapshot as a copy, or SnapshotError."""
        return Copy(snapshots.to_block(data, self.book, self.placement, migrate, renamed))

    def _is_outgrown(self, copy: Copy) -> bool:
        return _arrays.size(copy.block) != _arrays.size(self.live.block)

    def _differs_only_where_hot(self, copy: Copy) -> bool:
        # Numba reports its edits only as it returns.
        return copy.source is self.rows and copy.edits == self.rows.edits and not self.numba.calls

    def _transfer(self, copy: Copy, loads: bool) -> bool:
        """Copies one way or the other. Returns whether the columns that change often sufficed."""
        only_hot = self._differs_only_where_hot(copy)
        ours = self.live.hot(self.placement) if only_hot else self.live.whole
        theirs = copy.hot(self.placement) if only_hot else copy.whole
        if self.rows.must_wait():
            _kernel.wait_for(self.rows)
            return self._transfer(copy, loads)  # afresh, since anything may have changed
        into, out_of = ours if loads else theirs, theirs if loads else ours
        for run in range(len(into)):
            _arrays.copy_view(into[run], out_of[run])
        return only_hot
