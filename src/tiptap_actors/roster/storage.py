"""`Storage` owns a roster's block of memory, and saves, loads and hashes it for rollback."""

from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from tiptap_actors import _arrays, _kernel
from tiptap_actors._container import Bytes
from tiptap_actors.roster import column_migrations, schema, snapshots
from tiptap_actors.roster.columns import Block, Columns, Placement
from tiptap_actors.roster.renaming import Renamed
from tiptap_actors.roster.tables import rulebook_of
from tiptap_actors.rules.rules import Rules

_arrays.import_numpy()


class Copy:
    """A roster's state at one time. Only a `Storage` of the same rules and capacity can use it."""

    def __init__(self, block: Block) -> None:
        self.block = block
        # The rows that it was saved from, and their count of edits then
        self.source: _kernel.Rows | None = None
        self.edits = 0
        self._hot: list[memoryview] | None = None
        self._body: memoryview | None = None

    def words(self) -> memoryview:
        return self.block.data.cast("q")

    def hot(self, placement: Placement) -> list[memoryview]:
        """Views of the columns that change often."""
        if self._hot is None:
            words = self.words()
            self._hot = [words[run] for run in placement.hot_words]
        return self._hot

    def body(self, placement: Placement) -> memoryview:
        if self._body is None:
            self._body = self.block.data[: placement.body_size]
        return self._body

    def __reduce__(self) -> tuple[Any, ...]:
        return Copy, (self.block,)


class Storage:
    def __init__(self, rules: Rules, capacity: int) -> None:
        self.book = rulebook_of(rules)
        self.fingerprint: int = rules.fingerprint
        self.placement = schema.placed(self.book.layout(capacity), self.book.varying)
        self.live = Copy(np.zeros(self.placement.block_size, np.uint8))
        """The roster's own state, which changes with it."""
        if self.book.model.allied:
            column_migrations.start_alliances(
                Columns(self.placement, self.live.block.data), self.book.model
            )
        self.rows = _kernel.Rows(self.book.tables, self.live.block, self.placement.spans)
        self._views: dict[str, Any] | None = None

    def views(self) -> dict[str, Any]:
        """The live columns, for reading and writing single cells."""
        if self._views is None:
            self._views = self.placement.views(self.live.block.data)
        return self._views

    def grow(self, capacity: int) -> None:
        """Moves to a larger block. Copies of the old one can no longer be loaded."""
        placement = schema.placed(self.book.layout(capacity), self.book.varying)
        live = Copy(np.zeros(placement.block_size, np.uint8))
        old, new = (
            Columns(self.placement, self.live.block.data),
            Columns(placement, live.block.data),
        )
        for name in placement.slot_numbers:  # every column, saved or derived
            new[name][:, : old[name].shape[1]] = old[name]
        self.rows.move_to(live.block, placement.spans)
        self.placement, self.live, self._views = placement, live, None

    def new_copies(self, count: int) -> list[Copy]:
        """Room for so many saves. The memory is committed as each is first used."""
        return [Copy(block) for block in np.zeros((count, self.placement.block_size), np.uint8)]

    def save(self, copy: Copy | None) -> Copy:
        """The state now, written over an earlier copy if one is given."""
        if copy is None or self._is_outgrown(copy):
            copy = Copy(self.live.block.copy())
        else:
            self._transfer(copy, self.live, self._differs_only_where_hot(copy))
        copy.source, copy.edits = self.rows, self.rows.edits
        return copy

    def load(self, copy: Copy) -> None:
        only_hot = self._differs_only_where_hot(copy)
        self._transfer(self.live, copy, only_hot)
        self.rows.edits += not only_hot

    def matches(self, copy: Copy) -> bool:
        """Whether the roster is as it was in the copy."""
        if not self._differs_only_where_hot(copy):
            if self._is_outgrown(copy):
                return False
            return _kernel.same_words(self.live.words(), copy.words(), self.placement.body_words)
        live, saved = self.live.hot(self.placement), copy.hot(self.placement)
        for run in range(len(live)):
            if not _kernel.same_words(live[run], saved[run], len(live[run])):
                return False
        return True

    def digest(self, copy: Copy, seed: int) -> int:
        return xxh3_64_intdigest(copy.body(self.placement), seed ^ self.fingerprint)

    def write(self, copy: Copy) -> bytes:
        """The copy as a snapshot."""
        return snapshots.write(self.placement, copy.body(self.placement))

    def parse(self, data: Bytes, migrate: bool, renamed: Renamed) -> Copy:
        """A snapshot as a copy, or SnapshotError."""
        return Copy(snapshots.to_block(data, self.book, self.placement, migrate, renamed))

    def _is_outgrown(self, copy: Copy) -> bool:
        return _arrays.size(copy.block) != _arrays.size(self.live.block)

    def _differs_only_where_hot(self, copy: Copy) -> bool:
        return copy.source is self.rows and copy.edits == self.rows.edits

    def _transfer(self, target: Copy, source: Copy, only_hot: bool) -> None:
        if only_hot:
            into, out_of = target.hot(self.placement), source.hot(self.placement)
            for run in range(len(into)):
                _arrays.copy_view(into[run], out_of[run])
        else:
            _arrays.copy_into(target.block, source.block)
