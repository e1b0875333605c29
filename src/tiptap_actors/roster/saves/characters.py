"""This module prepares a stored character for `roster.spawn_from`, and writes it into its row.

A character under today's rules is checked and written as it is. One from other rules, or one that
has been away, first goes through a roster of one row, by the code that restores and ticks all.
"""

import weakref
from typing import Any

import numpy as np

from tiptap_actors import _kernel
from tiptap_actors._kernel import constants
from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.roster.memory.columns import Columns, Placement
from tiptap_actors.roster.saves import migration, offline_ticks, renaming
from tiptap_actors.roster.saves.character_format import (
    ITSELF,
    VERSION,
    Cell,
    Character,
    CharacterFormat,
    Views,
    whole,
)
from tiptap_actors.roster.saves.character_layout import layout_of
from tiptap_actors.roster.saves.column_migrations import start_alliances
from tiptap_actors.roster.saves.detached import SlotNumbers, blank_columns
from tiptap_actors.roster.tables.rulebook import Rulebook

_SET_BY_SPAWN = "tags", "kinds"

_placements: "weakref.WeakKeyDictionary[Rulebook, Placement]" = weakref.WeakKeyDictionary()


def opened(data: Any, book: Rulebook, team: int, renamed: renaming.Renamed, away: int) -> Character:
    """Return the character as it is to be spawned. A team of NONE is its own."""
    today = book.characters
    if renamed is not None:
        renamed = renaming.checked_renames(renamed)
        renaming.refuse_retired_names(renamed, today.placement)
    _check_version(data)
    is_current = data.get("rules") == today.layout.rules
    its_format = today if is_current else _format_of(data)
    character = its_format.read(data)
    if team >= 0:
        character = character._replace(team=team)
    if is_current and not away:
        return character

    placement = _one_row(book)
    block = np.zeros(placement.block_size, np.uint8)
    alone = Columns(placement, block.data)
    rows = _kernel.Rows(book.tables, block, placement.spans)
    if is_current:
        _put_in_first_row(character, alone)
        if alone.layout.alliances:
            start_alliances(alone, book.model)
        _kernel.derive(rows)
    else:
        saved = blank_columns(its_format.placement)
        _put_in_first_row(character, saved)
        _migrate(alone, rows, saved, book, renamed)
    if away:
        offline_ticks.run(alone, book, away)
    return _character_in(alone, character.team)


def write(character: Character, views: Views, actor: int) -> None:
    """Write the character over a newly spawned actor."""
    row, step = actor & constants.ROW_MASK, len(views["tags"])
    for column, slot, value in character.cells:
        is_itself = value == ITSELF and column == "sources"
        views[column][slot * step + row] = actor if is_itself else value


def _one_row(book: Rulebook) -> Placement:
    """Return `book.placed(1)`, which is slow to look up under large rules."""
    if book not in _placements:
        _placements[book] = book.placed(1)
    return _placements[book]


def _check_version(data: Any) -> None:
    if not isinstance(data, dict):
        raise SnapshotError(
            f"the character is {short_repr(data)}; it must be a dictionary from export"
        )
    version = whole(data, (), "version", 1, constants.WIDE_LIMIT)
    if version > VERSION:
        raise SnapshotError(
            f"the character's version is {version}, and this release reads 1 to {VERSION}; "
            "it is damaged, or it needs a newer tiptap-actors"
        )


def _format_of(data: dict[str, Any]) -> CharacterFormat:
    """Return the format of a character from other rules, as far as the character shows it."""
    its_format = CharacterFormat(SlotNumbers(layout_of(data)), None)
    its_format.of_rules["names"] = data["names"]
    return its_format


def _put_in_first_row(character: Character, blank: Columns) -> None:
    blank["tags"][0, 0] = (constants.SPAWNED | 1) << constants.TEAM_BITS | character.team
    for byte in range(len(blank["kinds"])):
        blank["kinds"][byte, 0] = (
            character.kind >> (byte * constants.BYTE_BITS) & constants.BYTE_MASK
        )
    for column, slot, value in character.cells:
        is_itself = value == ITSELF and column == "sources"
        blank[column][slot, 0] = constants.FIRST_ID if is_itself else value


def _migrate(
    alone: Columns, rows: _kernel.Rows, saved: Columns, book: Rulebook, renamed: renaming.Renamed
) -> None:
    """Migrate the one saved row, and word any refusal for a character."""
    try:
        migration.migrate_into(alone, rows, saved, book, renamed)
    except SnapshotError as error:
        message = str(error).replace("row 0 of the snapshot", "the character")
        raise SnapshotError(message.replace("the actor in row 0", "the character")) from None


def _character_in(alone: Columns, team: int) -> Character:
    """Return the only actor of a roster of one row."""
    cells: list[Cell] = []
    for column in alone.placement.saved:
        if column.length or column.name in _SET_BY_SPAWN:
            continue
        values = alone[column.name]
        # A new actor has levels and protection, so a 0 there must be written too.
        is_blank_at_spawn = column.name not in ("levels", "timers")
        slots = values.nonzero()[0].tolist() if is_blank_at_spawn else range(len(values))
        if column.name == "sources":  # links to other actors were cut, so any source is itself
            cells += [(column.name, slot, ITSELF) for slot in slots]
        else:
            cells += [(column.name, slot, values.item(slot)) for slot in slots]
    return Character(team, alone.kind_numbers().item(), cells)
