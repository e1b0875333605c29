"""`Storage` owns a roster's block of memory, and saves, loads, compares and hashes it for rollback.

A timeline saves the roster in every tick, into a `Copy` that it reuses. Most of a large block
rarely changes, so the columns are of two sorts. The *hot* ones, such as levels and timers, may
change at any time. Whatever changes any other column raises the counter `Rows.edits`. A copy
remembers that counter, and while the two agree, only the hot columns are copied or compared.

The kernel trusts the block, so no thread may see it half copied. Each copy waits until no other
thread is in a call on the rows, and then keeps the GIL and runs no Python code until it is done.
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
from tiptap_actors.roster.memory import in_use
from tiptap_actors.roster.memory.columns import Block, Columns, Placement
from tiptap_actors.roster.saves import column_migrations, snapshots
from tiptap_actors.roster.saves.renaming import Renamed
from tiptap_actors.roster.tables.rulebook import rulebook_of
from tiptap_actors.rules.rules import Rules

_arrays.import_numpy()

_ZERO_COUNT = np.zeros(_kernel.WORD_BYTES, np.uint8).data  # the bytes of a `remainder_count` of 0
_CANNOT_GROW = (
    "a roster cannot grow while a view from column() exists or a Numba function is using it, as "
    "those would stop following it; delete the view, or grow between calls. Numba never frees the "
    "view of a function that raises an error of its own, so after that grow a copy.copy(roster)"
)


class Copy:
    """A block that holds a roster's state at one time.

    Only a `Storage` of the same rules and capacity can use it. Its views are made once and kept,
    because making one costs more than copying a small roster.
    """

    def __init__(self, block: Block) -> None:
        if not (_arrays.is_plain(block) and _arrays.is_writable(block)):
            block = block.copy()  # a pickle may give a file that is mapped for reading only
        self.block = block

        # The rows that this copy was saved from, and their count of edits at that time
        self.source: _kernel.Rows | None = None
        self.edits = 0

        self.whole = [self.block.data]  # the whole block, as a list like that of `hot_runs`
        self._hot_runs: list[memoryview] | None = None
        self._body: memoryview | None = None
        self._short_body: memoryview | None = None
        self._remainder_count = _ZERO_COUNT  # `stored_body` makes this a view of the block

    def hot_runs(self, placement: Placement) -> list[memoryview]:
        """Return views that together cover the columns that change often."""
        if self._hot_runs is None:
            words = self.block.data.cast("q")
            self._hot_runs = [words[run] for run in placement.hot_words]
        return self._hot_runs

    def body(self, placement: Placement) -> memoryview:
        """Return a view of all the saved columns."""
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
        # Rules that can have no remainders come here too, since their count is an empty view. For
        # them, the body and the short body are the same.
        return self.body(placement)

    def __reduce__(self) -> tuple[Any, ...]:
        return Copy, (self.block,)


class Idle:
    """Keeps other threads' long calls off the rows, for code that uses the block in several steps.

    `with Idle(rows)` waits for any call that is running without the GIL. Until the `with` ends, no
    call on those rows releases the GIL.
    """

    def __init__(self, rows: _kernel.Rows) -> None:
        self.rows = rows

    def __enter__(self) -> None:
        _kernel.keep_gil(self.rows, 1)

    def __exit__(self, *_: object) -> None:
        _kernel.keep_gil(self.rows, -1)


class Storage:
    """The memory of one roster. Rollback and `_numba` reach it through `storage_of(roster)`.

    book       The `Rulebook` of the roster's rules.
    placement  Where the columns lie in the block.
    live       The `Copy` whose block is the roster's own state, and so changes with it.
    rows       The kernel's view of that block.
    numba      Lets Numba's functions use those rows.
    """

    def __init__(self, rules: Rules, capacity: int) -> None:
        self.book = rulebook_of(rules)
        self.fingerprint: int = rules.fingerprint
        self.placement = self.book.placement(capacity)
        self.live = Copy(np.zeros(self.placement.block_size, np.uint8))
        if self.book.model.allied:
            columns = Columns(self.placement, self.live.block.data)
            column_migrations.set_starting_alliances(columns, self.book.model)
        self.rows = _kernel.Rows(self.book.tables, self.live.block, self.placement.spans)
        self.numba = numba_access.NumbaAccess(self.rows)

        self._views: dict[str, Any] | None = None
        # Every result of `column` is a slice of this array. So the weak reference is alive exactly
        # while some result is in use.
        self._viewed_levels: weakref.ref[NDArray[Any]] | None = None

    # Views of the live block

    def views(self) -> dict[str, Any]:
        """Return the live columns as flat memoryviews, for reading and writing single cells."""
        if self._views is None:
            self._views = self.placement.views(self.live.block.data)
        return self._views

    def column(self, resource: int) -> NDArray[Any]:
        """Return a read-only view of a resource's live levels."""
        span = self.placement.spans["levels"]
        levels = self._viewed_levels() if self._viewed_levels else None
        if levels is None:
            memory = self.live.block.data[span.start : span.stop].toreadonly()
            levels = np.frombuffer(memory, span.code)
            self._viewed_levels = weakref.ref(levels)
            in_use.viewed_levels[id(levels)] = levels
        return levels[resource * span.length : (resource + 1) * span.length]

    # Growing

    def grow(self, capacity: int) -> None:
        """Move the roster to a larger block. Copies of the old block can no longer be loaded.

        Raises RuntimeError while a view from `column` exists, or Numba is using the roster.
        """
        placement = self.book.placement(capacity)
        live = Copy(np.zeros(placement.block_size, np.uint8))
        with Idle(self.rows):
            if self._has_views():
                gc.collect()  # a view that the game has dropped may be in a reference cycle
                if self._has_views():
                    raise RuntimeError(_CANNOT_GROW)

            # Other threads may run during the loop below, so it reads a copy that cannot change.
            old_placement = self.placement
            saved = self.save(None)
            old = Columns(old_placement, saved.block.data)
            new = Columns(placement, live.block.data)
            for name in placement.slot_numbers:  # every column, saved or derived
                old_length = old[name].shape[1]
                new[name][:, :old_length] = old[name]

            if capacity > self.rows.capacity:  # unless another thread has grown it further
                self.rows.move_to(live.block, placement.spans)
                self.placement = placement
                self.live = live
                self._views = None
                self.numba.handle = None

    def _has_views(self) -> bool:
        """Return whether anything still uses a view from `column`.

        Numba's handle holds such a view, so the handle is first dropped unless it is in use.
        """
        self.numba.drop_unused_handle()
        return self._viewed_levels is not None and self._viewed_levels() is not None

    # Copies, for rollback

    def new_copies(self, count: int) -> list[Copy]:
        """Return `count` blank copies to save into. The system commits each one's memory on use."""
        blocks = np.zeros((count, self.placement.block_size), np.uint8)
        return [Copy(block) for block in blocks]

    def save(self, copy: Copy | None) -> Copy:
        """Return a copy of the present state. It is written over `copy`, if that fits."""
        if copy is None or self._is_outgrown(copy):
            copy = Copy(np.empty_like(self.live.block))
        self._transfer(copy, is_load=False)
        copy.source = self.rows
        copy.edits = self.rows.edits
        return copy

    def load(self, copy: Copy) -> None:
        """Put the roster back in the state that the copy holds."""
        only_hot = self._transfer(copy, is_load=True)
        if not only_hot:  # the other columns were overwritten too, which counts as an edit
            self.rows.edits += 1

    def matches(self, copy: Copy) -> bool:
        """Return whether the roster is in the state that the copy holds."""
        _kernel.wait_for(self.rows)
        if not self._differs_only_where_hot(copy):
            if self._is_outgrown(copy):
                return False
            return _arrays.same_view(self.live.body(self.placement), copy.body(self.placement))

        live_runs = self.live.hot_runs(self.placement)
        saved_runs = copy.hot_runs(self.placement)
        for run in range(len(live_runs)):  # `all` would need a closure, which is slow
            if not _arrays.same_view(live_runs[run], saved_runs[run]):
                return False
        return True

    def checksum(self, copy: Copy, seed: int) -> int:
        """Return the checksum of a copy, chained to `seed`. A seed of 0 gives `Roster.checksum`."""
        _kernel.wait_for(self.rows)
        return xxh3_64_intdigest(copy.stored_body(self.placement), seed ^ self.fingerprint)

    def to_snapshot(self, copy: Copy) -> bytes:
        """Return the copy as a snapshot."""
        with Idle(self.rows):
            return snapshots.write(self.placement, copy.stored_body(self.placement))

    def from_snapshot(self, data: Bytes, migrate: bool, renamed: Renamed) -> Copy:
        """Return a snapshot as a copy that `load` accepts, or raise SnapshotError."""
        return Copy(snapshots.to_block(data, self.book, self.placement, migrate, renamed))

    def _is_outgrown(self, copy: Copy) -> bool:
        """Return whether the copy has another size than the block, as it does after `grow`."""
        return _arrays.size(copy.block) != _arrays.size(self.live.block)

    def _differs_only_where_hot(self, copy: Copy) -> bool:
        """Return whether the columns that rarely change are known to be the same in the copy."""
        # Numba reports its edits only as it returns, so nothing is known during one of its calls.
        return copy.source is self.rows and copy.edits == self.rows.edits and not self.numba.calls

    def _transfer(self, copy: Copy, is_load: bool) -> bool:
        """Write the copy over the live block if `is_load`, and otherwise the other way round.

        Return whether it was enough to write the hot columns.
        """
        only_hot = self._differs_only_where_hot(copy)
        live_runs = self.live.hot_runs(self.placement) if only_hot else self.live.whole
        saved_runs = copy.hot_runs(self.placement) if only_hot else copy.whole

        # Making those views may have let another thread run, so this test must come after them.
        if self.rows.must_wait():
            _kernel.wait_for(self.rows)
            return self._transfer(copy, is_load)  # afresh, since anything may have changed

        targets = live_runs if is_load else saved_runs
        sources = saved_runs if is_load else live_runs
        for run in range(len(targets)):
            _arrays.copy_view(targets[run], sources[run])
        return only_hot
