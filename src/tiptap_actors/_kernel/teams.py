"""This module decides whether two actors are enemies or allies.

Actors on one team are allies, except on TEAM_NONE. So are actors on two allied teams. An alliance
is mutual, and says nothing about a third team. A stale id is on TEAM_NONE.

A row's team is the low byte of its tag. `rows.alliances` has a bit for each ordered pair of teams,
whose number is `first_team << TEAM_BITS | second_team`.
"""

from tiptap_actors._kernel.arithmetic import bit, friendly
from tiptap_actors._kernel.constants import SELF, TEAM_BITS, TEAM_MASK, TEAM_NONE, WORD_BITS
from tiptap_actors._kernel.ids import find_row, row_of_id, tag_matches
from tiptap_actors._kernel.rows import Rows


def team_at(rows: Rows, row: int) -> int:
    return rows.tags[row] & TEAM_MASK


def team_of(rows: Rows, actor: int) -> int:
    """Return the actor's team, or TEAM_NONE if the id is stale."""
    row = row_of_id(rows, actor)
    return team_at(rows, row) if tag_matches(rows.tags[row], actor) else TEAM_NONE


def acting_team(rows: Rows, source: int, source_team: int) -> int:
    """Return the team that a source acts for: `source_team`, or its own if that is NONE."""
    return source_team & TEAM_MASK if source_team >= 0 else team_of(rows, source)


def put_on_team(rows: Rows, row: int, team: int) -> None:
    tag_without_team = rows.tags[row] >> TEAM_BITS << TEAM_BITS
    rows.tags[row] = tag_without_team | team
    rows.edits += 1


def set_team(rows: Rows, actor: int, team: int) -> bool:
    """Move an actor to a team. Return False if the id is stale."""
    row = find_row(rows, actor)
    if row >= 0:
        put_on_team(rows, row, team)
    return row >= 0


def _are_allied(rows: Rows, first_team: int, second_team: int) -> bool:
    pair = first_team << TEAM_BITS | second_team
    return rows.alliances[pair // WORD_BITS] & bit(pair % WORD_BITS) != 0


def set_allied(rows: Rows, first_team: int, second_team: int, allied: bool) -> bool:
    """Make or break the alliance of two different teams. Return whether that changed anything."""
    if _are_allied(rows, first_team, second_team) == allied:
        return False
    _flip_alliance(rows, first_team << TEAM_BITS | second_team)
    _flip_alliance(rows, second_team << TEAM_BITS | first_team)
    rows.edits += 1
    return True


def _flip_alliance(rows: Rows, pair: int) -> None:
    rows.alliances[pair // WORD_BITS] ^= bit(pair % WORD_BITS)


def relation_between(
    rows: Rows, source: int, source_team: int, target: int, target_team: int
) -> int:
    """Return ENEMY, ALLY or SELF, for two actors whose teams are already known."""
    are_allies = friendly(source_team, target_team)
    if rows.totals.has_alliances:
        are_allies |= _are_allied(rows, source_team, target_team)
    # Self comes before ally, or joining a team would make a player immune to their own rockets.
    # ALLY is 1 and ENEMY is 0, so the flag itself is the relation, with no branch.
    return SELF if source == target else are_allies


def relation(rows: Rows, source: int, target: int, source_team: int) -> int:
    """Return ENEMY, ALLY or SELF, as a hit would find. A team of NONE is the source's own."""
    source_team = acting_team(rows, source, source_team)
    return relation_between(rows, source, source_team, target, team_of(rows, target))
