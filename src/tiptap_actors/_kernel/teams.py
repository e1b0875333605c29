"""This module decides whether two actors are enemies or allies.

Members of one team are allies, except on TEAM_NONE. So are members of two allied teams. An alliance
is mutual, and says nothing about a third team. A stale id is on TEAM_NONE.
"""

from tiptap_actors._kernel.arithmetic import bit, friendly
from tiptap_actors._kernel.constants import SELF, TEAM_BITS, TEAM_MASK, TEAM_NONE, WORD_BITS
from tiptap_actors._kernel.ids import find, row_named, tag_matches
from tiptap_actors._kernel.rows import Rows


def team_at(rows: Rows, row: int) -> int:
    return rows.tags[row] & TEAM_MASK


def team_of(rows: Rows, actor: int) -> int:
    row = row_named(rows, actor)
    return team_at(rows, row) if tag_matches(rows.tags[row], actor) else TEAM_NONE


def acting_team(rows: Rows, source: int, source_team: int) -> int:
    """The team that a source acts for: `source_team`, or its own if that is NONE."""
    return source_team & TEAM_MASK if source_team >= 0 else team_of(rows, source)


def put_on_team(rows: Rows, row: int, team: int) -> None:
    rows.tags[row] = rows.tags[row] >> TEAM_BITS << TEAM_BITS | team
    rows.edits += 1


def set_team(rows: Rows, actor: int, team: int) -> bool:
    row = find(rows, actor)
    if row >= 0:
        put_on_team(rows, row, team)
    return row >= 0


def _are_allied(rows: Rows, a: int, b: int) -> bool:
    pair = a << TEAM_BITS | b
    return rows.alliances[pair // WORD_BITS] & bit(pair % WORD_BITS) != 0


def set_allied(rows: Rows, a: int, b: int, allied: bool) -> bool:
    if _are_allied(rows, a, b) == allied:
        return False
    _flip_alliance(rows, a << TEAM_BITS | b)
    _flip_alliance(rows, b << TEAM_BITS | a)
    rows.edits += 1
    return True


def _flip_alliance(rows: Rows, pair: int) -> None:
    rows.alliances[pair // WORD_BITS] ^= bit(pair % WORD_BITS)


def relation_between(rows: Rows, source: int, source_team: int, target: int, team: int) -> int:
    """ENEMY, ALLY or SELF, for a source that acts for `source_team` and a target on `team`."""
    allies = friendly(source_team, team)
    if rows.totals.has_alliances:
        allies |= _are_allied(rows, source_team, team)
    # Self comes before ally, or joining a team would make a player immune to their own rockets.
    return SELF if source == target else allies  # as a number, ALLY or ENEMY


def relation(rows: Rows, source: int, target: int, source_team: int) -> int:
    source_team = acting_team(rows, source, source_team)
    return relation_between(rows, source, source_team, target, team_of(rows, target))
