"""Choose the rules and the capacity for a saved roster that the running game does not have.

Such a roster was made during play. A snapshot holds only the fingerprint of its rules, so the rules
must come from another roster of the running game. If a patch has changed them, the fingerprint
finds nothing. The restore then looks at the roster's *siblings*, which are the saved rosters that
had the same rules and that the running game does have. Whatever rules those have today are its too.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tiptap_actors.rollback.objects.adapters import parts
from tiptap_actors.rollback.objects.restore.matches import Matches
from tiptap_actors.rollback.parts.rosters import read_rosters
from tiptap_actors.roster.memory.layout import Layout
from tiptap_actors.roster.roster import Roster
from tiptap_actors.rules.rules import Rules


class _Pair(NamedTuple):
    """A saved roster's header, and the roster of the running game that it will be restored into."""

    saved: Layout
    live: Roster


class RosterMaker:
    """Makes the empty rosters for one restore."""

    def __init__(self, matches: Matches) -> None:
        self._live_rosters = list(matches.game.rosters.values())
        self._pairs = list(_pair_rosters(matches))

    def candidates(self, cls: type[Roster], saved: Layout) -> Iterator[Roster]:
        """Yield the empty rosters that might take a saved one, each made when it is asked for.

        They differ only in capacity, and the plan takes the first that accepts the saved data.
        There may be several because a capacity can only grow, and only in a migration.

        Nothing is yielded unless the game has a roster of exactly the class `cls`, and the plan
        then refuses the snapshot. Raises LookupError if nothing tells which of today's rules are
        the saved roster's.
        """
        same_class = [roster for roster in self._live_rosters if type(roster) is cls]
        if not same_class:
            return
        siblings = [pair for pair in self._pairs if pair.saved.rules == saved.rules]
        rules = _todays_rules(saved, siblings, same_class)

        for capacity in _capacities(saved, siblings, rules, same_class):
            # A subclass's `__init__` may need other arguments, so only `Roster.__init__` runs.
            new_roster = Roster.__new__(cls)
            Roster.__init__(new_roster, rules, capacity)
            yield new_roster


def _pair_rosters(matches: Matches) -> Iterator[_Pair]:
    """Yield each saved roster that the running game has, whether as a part or among its objects."""
    game = matches.game
    for name, columns in read_rosters(game.saved_parts).items():
        live = game.rosters.get(f"({name})")
        if live is not None:
            yield _Pair(columns.layout, live)

    for entry_number, node in matches.in_place.items():
        entry = game.saved.entries[entry_number]
        if isinstance(node.live, Roster) and entry.shape.style == "part":
            layout = parts.roster_layout_in(entry.items)
            if layout is not None:
                yield _Pair(layout, node.live)


def _todays_rules(saved: Layout, siblings: list[_Pair], live_rosters: list[Roster]) -> Rules:
    """Return the saved rules, or else the siblings' rules, or else the game's only rules."""
    fingerprint = int(saved.rules, 16)
    for roster in live_rosters:
        if roster.rules.fingerprint == fingerprint:
            return roster.rules

    sources = [sibling.live for sibling in siblings] or live_rosters
    choices = {roster.rules.fingerprint: roster.rules for roster in sources}
    if len(choices) > 1:
        raise LookupError(
            "no roster of the game has its rules, and nothing tells which of the game's rules "
            "have replaced them; keep a roster with its old rules in the game"
        )
    (rules,) = choices.values()
    return rules


def _capacities(
    saved: Layout, siblings: list[_Pair], rules: Rules, live_rosters: list[Roster]
) -> list[int]:
    """Return the capacities to try, in order. The last is the saved one.

    A patch may have raised the capacity. A sibling that was saved with the same capacity shows
    that. If there are no siblings at all, any roster with these rules is taken to show it.
    """
    if siblings:
        models = [pair.live for pair in siblings if pair.saved.capacity == saved.capacity]
    else:
        models = [roster for roster in live_rosters if roster.rules == rules]

    todays = [roster.capacity for roster in models]
    if saved.capacity in todays:
        return [saved.capacity]
    return [*dict.fromkeys(todays), saved.capacity]
