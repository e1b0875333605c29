"""This module writes roster snapshots, and checks every value of a snapshot that it reads.

A snapshot is an envelope (see `_container`) around a header, which is the roster's `Layout`, and a
body, which is the saved columns. `docs/formats.md` specifies the bytes.

Opening a snapshot has two stages. `read` makes the checks that need no rules, which is enough for
`diff` and `inspect`. `to_block` goes on to check the snapshot against a roster's rules, migrates it
if necessary, and returns memory that the kernel can trust.

The optional column `remainders` ends the body, and is left out while it is all 0. The key
`remainders` of the stored header says whether the body has that column.
"""

import functools
from collections.abc import Sequence

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from tiptap_actors import _container, _kernel
from tiptap_actors._names import is_name
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster.memory import schema
from tiptap_actors.roster.memory.columns import VALUE, Block, Columns, Faults, Placement
from tiptap_actors.roster.memory.layout import EFFECT_LIST_KEYS, RESOURCE_LIST_KEYS, Layout
from tiptap_actors.roster.saves import migration, renaming, validation
from tiptap_actors.roster.tables.rulebook import Rulebook


def write(placement: Placement, body: memoryview) -> bytes:
    """Return the snapshot of a body. If the remainders are all 0, the body must end before them."""
    if len(body) == placement.short_body_size:
        return _container.seal(_container.ROSTER, placement.version, placement.layout, body)
    header = msgspec.structs.replace(placement.layout, remainders=True)
    return _container.seal(_container.ROSTER, header.version(), header, body)


def checksum(saved: Columns) -> int:
    """Return what `Roster.checksum` gave when the snapshot was taken."""
    fingerprint = int(saved.layout.rules, 16)
    return xxhash.xxh3_64_intdigest(saved.memory, fingerprint)


def read(data: _container.Bytes) -> Columns:
    """Return a snapshot's columns, or raise SnapshotError if a check that needs no rules fails."""
    header_types = [Layout] * schema.VERSION  # every version has the same type of header
    version, header, body = _container.unseal(_container.ROSTER, data, *header_types)

    if header.remainders:
        placement = _checked_placement(msgspec.structs.replace(header, remainders=False))
        expected_version = header.version()
        expected_size = placement.body_size
    else:
        placement = _checked_placement(header)
        expected_version = placement.version
        expected_size = placement.short_body_size
    if version != expected_version:
        raise SnapshotError(f"the snapshot has a damaged header: it is not of version {version}")
    if len(body) != expected_size:
        raise SnapshotError(f"the snapshot has {len(body)} bytes of rows, not {expected_size}")

    saved = Columns(placement, body)
    if header.remainders and not saved["remainders"].any():
        raise SnapshotError("the snapshot has a damaged header: it has no remainders")
    _check_rows(saved)
    return saved


def to_block(
    data: _container.Bytes,
    book: Rulebook,
    placement: Placement,
    migrate: bool,
    renamed: renaming.Renamed,
) -> Block:
    """Return a new block with the snapshot's state, for a roster with this book and placement.

    `migrate` and `renamed` are the arguments of `Roster.restore`. Raises SnapshotError if the
    snapshot is damaged or does not fit.
    """
    renamed = renaming.checked_renames(renamed)
    renaming.refuse_retired_names(renamed, placement)

    saved = read(data)
    needs_migration = not placement.layout.matches_header(saved.layout)
    if needs_migration:
        _check_may_migrate(saved.layout, placement.layout, book, migrate)
    if saved.layout.rules == placement.layout.rules:
        _check_rows_against_rules(saved, book)

    block = np.zeros(placement.block_size, np.uint8)
    rows = _kernel.Rows(book.tables, block, placement.spans)
    if needs_migration:
        migration.migrate_into(Columns(placement, block.data), rows, saved, book, renamed)
    else:
        block.data[: len(saved.memory)] = saved.memory
        _kernel.derive_columns(rows)
    return block


# Checking the header


@functools.lru_cache(maxsize=8)  # a game restores the same header over and over
def _checked_placement(header: Layout) -> Placement:
    """Return where a snapshot's columns lie, or raise SnapshotError if its header is damaged."""
    _check_names(header)
    _check_sublists(header)
    _check_notes(header)
    return schema.placement_of(header)


def _check_names(header: Layout) -> None:
    """Check that there is a resource and a kind, and that each sort has valid, distinct names."""
    are_valid = all(
        len(set(names)) == len(names) and all(map(is_name, names))
        for names in (header.resources, header.kinds, header.effects, header.stats)
    )
    if not (are_valid and header.resources and header.kinds):
        raise SnapshotError("the snapshot's header has missing, repeated or invalid names")


def _check_sublists(header: Layout) -> None:
    """Check each key that lists only some of the resources or some of the effects."""
    for key in RESOURCE_LIST_KEYS:
        _check_sublist(getattr(header, key), header.resources, "resource")
    for key in EFFECT_LIST_KEYS:
        _check_sublist(getattr(header, key), header.effects, "effect")
    _check_sublist([name for name, _ in header.instances], header.effects, "effect")
    _check_sublist([name for name, _ in header.notes], header.effects, "effect")


def _check_sublist(names: Sequence[str], all_names: Sequence[str], sort: str) -> None:
    """Check that `names` are among `all_names`, each once and in the same order."""
    listed = set(names)
    if list(names) != [name for name in all_names if name in listed]:
        raise SnapshotError(f"the snapshot's header has columns that match no {sort}")


def _check_notes(header: Layout) -> None:
    """Check the clocks and the bonuses to maximums that the header records for its effects."""
    for _, note in header.notes:
        if note.clock is not None and not is_name(note.clock):
            raise SnapshotError("the snapshot's header has an invalid name of a clock")

    bad_bonus = "the snapshot's header has a bonus of no effect or resource"
    effects = set(header.effects)
    for effect, note in header.all_notes().items():
        for resource, _add, _percent, per_amount in note.max:
            is_known = effect in effects and resource in header.resources
            if not is_known or (per_amount and not note.needs_amount):
                raise SnapshotError(bad_bonus)
    # `all_notes` passes over the `bonuses` of an effect that has a note of its own.
    for _effect, resource, _add in header.bonuses:
        if resource not in header.resources:
            raise SnapshotError(bad_bonus)


def _check_may_migrate(old: Layout, new: Layout, book: Rulebook, migrate: bool) -> None:
    """Raise SnapshotError unless a snapshot with the header `old` may be migrated to `new`."""
    if old.rules != new.rules and not migrate:
        raise SnapshotError(
            f"the snapshot was made under other rules ({old.rules}, not {new.rules}); "
            "after a balance patch, restore it with migrate=True"
        )
    if old.capacity > new.capacity or (old.capacity < new.capacity and not migrate):
        raise SnapshotError(
            f"the snapshot has capacity {old.capacity} and the roster {new.capacity}; "
            "capacity can only grow, and only with migrate=True"
        )
    if old.rules == new.rules and not book.layout(old.capacity).matches_header(old):
        raise SnapshotError("the snapshot's names are not those of the rules it claims")


# Checking the rows


def _check_rows(saved: Columns) -> None:
    """Raise SnapshotError for a value that is impossible under any rules."""
    values_are_signed = saved.layout.bits == 32
    for column in saved.placement.saved:
        if values_are_signed and column.code == VALUE:
            _refuse_rows(saved[column.name] < 0, "has a negative level, amount or time")
        if column.check:
            _refuse_faults(column.check(saved))
    _refuse_faults(validation.check_ids_and_free_rows(saved))


def _check_rows_against_rules(saved: Columns, book: Rulebook) -> None:
    """Raise SnapshotError for a value that the rules of the snapshot do not allow.

    `book` must be of those same rules. A snapshot from other rules cannot be checked in this way,
    so its migration cuts the values down instead.
    """
    for column in saved.placement.saved:
        if column.most:
            too_large = saved[column.name] > book.limits(column)
            _refuse_rows(too_large, f"has {column.noun} than the rules allow")
        if column.check_against:
            _refuse_faults(column.check_against(saved, book.model))


def _refuse_faults(faults: Faults) -> None:
    for is_faulty, problem in faults:
        _refuse_rows(is_faulty, problem)


def _refuse_rows(is_faulty: NDArray[np.bool_], problem: str) -> None:
    """Raise SnapshotError for the first faulty row, if any. Rows are the last dimension."""
    if np.count_nonzero(is_faulty):
        first_row = is_faulty.nonzero()[-1].min()
        raise SnapshotError(f"row {first_row} of the snapshot {problem}")
