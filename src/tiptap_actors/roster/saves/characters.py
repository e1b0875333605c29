"""This module prepares a stored character for `roster.spawn_from`, and writes it into its row.

`load_character` does everything that can fail, before the roster is touched. A character under
today's rules is only checked. A character from other rules, or one with offline ticks to run, is
first put in a temporary roster of one row. There it is migrated and ticked by the same code as any
other actor, and is then read out again.

The roster then spawns an actor of the character's team and kind, and `write_character` writes the
rest over it.
"""

import weakref
from typing import Any

import numpy as np

from tiptap_actors import _kernel
from tiptap_actors._kernel import constants
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster.memory import schema
from tiptap_actors.roster.memory.columns import (
    Columns,
    Placement,
    SlotNumbers,
    Views,
    blank_columns,
)
from tiptap_actors.roster.saves import migration, offline_ticks, renaming
from tiptap_actors.roster.saves.character_format import (
    OWN_ID,
    CellValue,
    Character,
    CharacterFormat,
    check_version,
)
from tiptap_actors.roster.saves.character_layout import layout_of
from tiptap_actors.roster.saves.column_migrations import set_starting_alliances
from tiptap_actors.roster.tables.rulebook import Rulebook

# `spawn` sets these columns from the character's team and kind.
_SET_BY_SPAWN = "tags", "kinds"
# A new actor has levels and may have protection, so in these columns a 0 must be written too.
_FILLED_BY_SPAWN = "levels", "timers"

_one_row_placements: "weakref.WeakKeyDictionary[Rulebook, Placement]" = weakref.WeakKeyDictionary()


def load_character(
    data: Any, book: Rulebook, team: int, renamed: renaming.Renamed, away: int
) -> Character:
    """Return the character as it is to be spawned: checked, migrated, and `away` ticks older.

    A `team` of NONE keeps the stored team. Raises SnapshotError if the data is damaged, or cannot
    be migrated.
    """
    todays_format = book.character_format
    if renamed is not None:
        renamed = renaming.checked_renames(renamed)
        renaming.refuse_retired_names(renamed, todays_format.placement)
    check_version(data)

    has_todays_rules = data.get("rules") == todays_format.layout.rules
    stored_format = todays_format if has_todays_rules else _format_of_other_rules(data)
    character = stored_format.read(data)
    if team != constants.NONE:
        character = character._replace(team=team)
    if has_todays_rules and not away:
        return character

    placement = _one_row_placement(book)
    block = np.zeros(placement.block_size, np.uint8)
    one_row = Columns(placement, block.data)
    rows = _kernel.Rows(book.tables, block, placement.spans)
    if has_todays_rules:
        _put_in_first_row(character, one_row)
        if one_row.layout.alliances:
            set_starting_alliances(one_row, book.model)
        _kernel.derive_columns(rows)
    else:
        saved = blank_columns(stored_format.placement)
        _put_in_first_row(character, saved)
        _migrate(one_row, rows, saved, book, renamed)

    if away:
        offline_ticks.run_offline_ticks(one_row, book, away)
    return _read_first_row(one_row, character.team)


def write_character(character: Character, views: Views, actor: int) -> None:
    """Write the character's cells over a newly spawned actor."""
    row = actor & constants.ROW_MASK
    capacity = len(views["tags"])
    for column, slot, value in character.cells:
        is_own_id = value == OWN_ID and column == "sources"
        views[column][slot * capacity + row] = actor if is_own_id else value


def _format_of_other_rules(data: dict[str, Any]) -> CharacterFormat:
    """Return the format of a character from other rules, as far as the character shows it."""
    stored_format = CharacterFormat(SlotNumbers(layout_of(data), schema.SAVED), model=None)
    # `names` stands for all the effects and stats of those rules, so it cannot be recomputed.
    stored_format.rule_values["names"] = data["names"]
    return stored_format


def _one_row_placement(book: Rulebook) -> Placement:
    """Return the placement of a roster of one row, which is slow to look up under large rules."""
    if book not in _one_row_placements:
        _one_row_placements[book] = book.placement(1)
    return _one_row_placements[book]


def _put_in_first_row(character: Character, blank: Columns) -> None:
    """Write the character into row 0 of blank columns, as the actor whose id is FIRST_ID."""
    generation = 1
    blank["tags"][0, 0] = (constants.SPAWNED | generation) << constants.TEAM_BITS | character.team
    for byte in range(len(blank["kinds"])):
        shifted = character.kind >> (byte * constants.BYTE_BITS)
        blank["kinds"][byte, 0] = shifted & constants.BYTE_MASK
    for column, slot, value in character.cells:
        is_own_id = value == OWN_ID and column == "sources"
        blank[column][slot, 0] = constants.FIRST_ID if is_own_id else value


def _migrate(
    one_row: Columns, rows: _kernel.Rows, saved: Columns, book: Rulebook, renamed: renaming.Renamed
) -> None:
    """Migrate the one saved row, and reword any refusal so that it speaks of a character."""
    try:
        migration.migrate_into(one_row, rows, saved, book, renamed)
    except SnapshotError as error:
        message = str(error).replace("row 0 of the snapshot", "the character")
        message = message.replace("the actor in row 0", "the character")
        raise SnapshotError(message) from None


def _read_first_row(one_row: Columns, team: int) -> Character:
    """Return the only actor of a roster of one row, as a character."""
    cells: list[CellValue] = []
    for column in one_row.placement.saved:
        if column.length or column.name in _SET_BY_SPAWN:  # a column with a length is not by row
            continue
        values = one_row[column.name]
        must_write_zeros = column.name in _FILLED_BY_SPAWN
        slots = range(len(values)) if must_write_zeros else values.nonzero()[0].tolist()
        if column.name == "sources":  # links to other actors were cut, so any source is the actor
            cells += [(column.name, slot, OWN_ID) for slot in slots]
        else:
            cells += [(column.name, slot, values.item(slot)) for slot in slots]
    return Character(team, one_row.kind_numbers().item(), cells)
