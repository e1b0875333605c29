"""This module writes roster snapshots, and checks every value of one that it reads.

The kernel indexes its tables with what a row holds, so no row reaches it unchecked.
"""

import functools

import msgspec
import numpy as np
import xxhash

from tiptap_actors import _container, _kernel
from tiptap_actors._names import is_name
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster.memory import schema
from tiptap_actors.roster.memory.columns import VALUE, Block, Columns, Faults, Placement
from tiptap_actors.roster.memory.layout import OF_EFFECTS, OF_RESOURCES, Layout
from tiptap_actors.roster.saves import migration, renaming, validation
from tiptap_actors.roster.tables.rulebook import Rulebook


def write(placement: Placement, body: memoryview) -> bytes:
    """Return the snapshot of a body, which must end before the remainders if they are all 0."""
    if len(body) == placement.short_body_size:
        return _container.seal(_container.ROSTER, placement.version, placement.layout, body)
    header = msgspec.structs.replace(placement.layout, remainders=True)
    return _container.seal(_container.ROSTER, header.version(), header, body)


def checksum(saved: Columns) -> int:
    """What `Roster.checksum` gave for a snapshot."""
    return xxhash.xxh3_64_intdigest(saved.memory, int(saved.layout.rules, 16))


def read(data: _container.Bytes) -> Columns:
    """A snapshot's columns, with every check made that needs no rules."""
    headers = [Layout] * schema.VERSION
    version, header, body = _container.unseal(_container.ROSTER, data, *headers)
    layout = msgspec.structs.replace(header, remainders=False) if header.remainders else header
    placement = _placement_of(layout)
    if version != (header.version() if header.remainders else placement.version):
        raise SnapshotError(f"the snapshot has a damaged header: it is not of version {version}")
    body_size = placement.body_size if header.remainders else placement.short_body_size
    if len(body) != body_size:
        raise SnapshotError(f"the snapshot has {len(body)} bytes of rows, not {body_size}")
    saved = Columns(placement, body)
    if header.remainders and not saved["remainders"].any():
        raise SnapshotError("the snapshot has a damaged header: it has no remainders")
    for column in placement.saved:
        if layout.bits == 32 and column.code == VALUE:
            _refuse(iter([(saved[column.name] < 0, "has a negative level, amount or time")]))
        if column.check:
            _refuse(column.check(saved))
    _refuse(validation.blanks_and_ids(saved))
    return saved


def to_block(
    data: _container.Bytes,
    book: Rulebook,
    placement: Placement,
    migrate: bool,
    renamed: renaming.Renamed,
) -> Block:
    """A new block that holds the snapshot's state, fit for a roster of these rules and size."""
    renamed = renaming.checked_renames(renamed)
    renaming.refuse_retired_names(renamed, placement)
    saved, layout = read(data), placement.layout
    is_alike = saved.layout == layout or saved.layout == layout.without_notes()
    if not is_alike:
        _check_migration(saved.layout, layout, book, migrate)
    if saved.layout.rules == layout.rules:
        _check_against(saved, book)
    block = np.zeros(placement.block_size, np.uint8)
    rows = _kernel.Rows(book.tables, block, placement.spans)
    if is_alike:
        block.data[: len(saved.memory)] = saved.memory
        _kernel.derive(rows)
    else:
        migration.migrate_into(Columns(placement, block.data), rows, saved, book, renamed)
    return block


def _check_migration(was: Layout, now: Layout, book: Rulebook, migrate: bool) -> None:
    if was.rules != now.rules and not migrate:
        raise SnapshotError(
            f"the snapshot was made under other rules ({was.rules}, not {now.rules}); "
            "after a balance patch, restore it with migrate=True"
        )
    if was.capacity > now.capacity or (was.capacity < now.capacity and not migrate):
        raise SnapshotError(
            f"the snapshot has capacity {was.capacity} and the roster {now.capacity}; "
            "capacity can only grow, and only with migrate=True"
        )
    claimed = book.layout(was.capacity)
    if was.rules == now.rules and was not in (claimed, claimed.without_notes()):
        raise SnapshotError("the snapshot's names are not those of the rules it claims")


def _check_against(saved: Columns, book: Rulebook) -> None:
    for column in saved.placement.saved:
        if column.most:
            too_large = saved[column.name] > book.limits(column)
            _refuse(iter([(too_large, f"has {column.noun} than the rules allow")]))
        if column.check_against:
            _refuse(column.check_against(saved, book.model))


@functools.lru_cache(maxsize=8)  # a game restores the same header over and over
def _placement_of(layout: Layout) -> Placement:
    sorts = layout.resources, layout.kinds, layout.effects, layout.stats
    repeated = any(len(set(names)) < len(names) or not all(map(is_name, names)) for names in sorts)
    if repeated or not layout.resources or not layout.kinds:
        raise SnapshotError("the snapshot's header has missing, repeated or invalid names")
    noted = ([name for name, _ in pairs] for pairs in (layout.instances, layout.notes))
    for sort, every, lists in (
        ("resource", layout.resources, [getattr(layout, key) for key in OF_RESOURCES]),
        ("effect", layout.effects, [*(getattr(layout, key) for key in OF_EFFECTS), *noted]),
    ):
        for names in lists:
            if list(names) != list(filter(set(names).__contains__, every)):
                raise SnapshotError(f"the snapshot's header has columns that match no {sort}")
    if not all(note.clock is None or is_name(note.clock) for _, note in layout.notes):
        raise SnapshotError("the snapshot's header has an invalid name of a clock")
    effects = set(layout.effects)
    for effect, note in layout.all_notes().items():
        for resource, _, _, per_amount in note.max:
            is_known = effect in effects and resource in layout.resources
            if not is_known or (per_amount and not note.needs_amount):
                raise SnapshotError("the snapshot's header has a bonus of no effect or resource")
    if any(resource not in layout.resources for _, resource, _ in layout.bonuses):
        raise SnapshotError("the snapshot's header has a bonus of no effect or resource")
    return schema.placed(layout)


def _refuse(faults: Faults) -> None:
    for faulty, problem in faults:
        if np.count_nonzero(faulty):
            raise SnapshotError(f"row {faulty.nonzero()[-1].min()} of the snapshot {problem}")
