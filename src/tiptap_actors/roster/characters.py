"""This module prepares a stored character for `roster.spawn_from`, and writes it into its row.

A character under today's rules is checked and written as it is. One from other rules, or one that
has been away, first goes through a roster of one row, by the code that restores and ticks all.
"""

from typing import Any

import numpy as np

from tiptap_actors._kernel import bits
from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.roster import absence, renaming, schema, snapshots
from tiptap_actors.roster.character_format import (
    ITSELF,
    VERSION,
    Character,
    CharacterFormat,
    Views,
    whole,
)
from tiptap_actors.roster.character_layout import layout_of
from tiptap_actors.roster.column_migrations import start_alliances
from tiptap_actors.roster.columns import Columns, Placement
from tiptap_actors.roster.tables import Rulebook


def opened(data: Any, book: Rulebook, team: int, renamed: renaming.Renamed, away: int) -> Character:
    """The character as it is to be spawned. A team of NONE is its own."""
    if not isinstance(data, dict):
        raise SnapshotError(
            f"the character is {short_repr(data)}; it must be a dictionary from export"
        )
    renamed, today = renaming.checked_renames(renamed), book.characters
    if whole(data, (), "version", 1, bits.WIDE_LIMIT) > VERSION:
        raise SnapshotError(
            f"the character's version is {data['version']}, and this release reads {VERSION}; "
            "it is damaged, or it needs a newer tiptap-actors"
        )
    its_format = today
    if data.get("rules") != today.layout.rules:
        its_format = CharacterFormat(schema.placed(layout_of(data, today.layout, renamed)), None)
        its_format.of_rules["names"] = data["names"]
    character = its_format.read(data)
    if team >= 0:
        character = character._replace(team=team)
    if its_format is today and not away:
        return character
    try:
        alone = _alone(character, schema.placed(its_format.layout), book, renamed)
    except SnapshotError as error:
        message = str(error).replace("row 0 of the snapshot", "the character")
        raise SnapshotError(message.replace("the actor in row 0", "the character")) from None
    absence.run(alone, book, away)
    kind = book.model.kind_names[alone.kind_numbers()[0]]
    running = [
        name for name, slot in today.effects.items() if alone["effect_ticks"][slot.ticks_slot, 0]
    ]
    return today.read(
        today.write(alone.placement.views(alone.memory), bits.FIRST_ID, kind, running)
    )


def write(character: Character, views: Views, actor: int) -> None:
    """Over a newly spawned actor."""
    row, step = actor & bits.ROW_MASK, len(views["tags"])
    for column, slot, value in character.cells:
        is_itself = value == ITSELF and column == "sources"
        views[column][slot * step + row] = actor if is_itself else value


def _alone(
    character: Character, was: Placement, book: Rulebook, renamed: renaming.Renamed
) -> Columns:
    """The block of a new roster of one row under today's rules, with the character in it."""
    body = np.zeros(was.body_size, np.uint8).data
    views = was.views(body)
    views["tags"][0] = (bits.SPAWNED | 1) << bits.TEAM_BITS | character.team
    for byte in range(len(views["kinds"])):
        views["kinds"][byte] = character.kind >> (byte * bits.BYTE_BITS) & bits.BYTE_MASK
    write(character, views, bits.FIRST_ID)
    if was.layout.alliances:
        start_alliances(Columns(was, body), book.model)
    now = book.placed(1)
    return Columns(
        now, snapshots.to_block(snapshots.write(was, body), book, now, True, renamed).data
    )
