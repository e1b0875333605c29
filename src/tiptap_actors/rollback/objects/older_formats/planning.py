"""Plan the restore of a snapshot of version 2 or 3.

The rules of matching are those of `restore.matches`, with these differences:

- An original is found only if it started exactly alike, since these versions do not say where it
  started or whether play had changed it.
- Originals are matched before the sprite groups that have names.
- An entry has at most one name, which is read by the guesses in `names`.
- A replay may write into an object that a global in lower case holds.
"""

from collections.abc import Mapping

from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.older_formats import version_2
from tiptap_actors.rollback.objects.older_formats.assets import OlderAssetFinder
from tiptap_actors.rollback.objects.older_formats.names import OlderNames, is_lower_case_global
from tiptap_actors.rollback.objects.older_formats.originals import find_originals_by_mark
from tiptap_actors.rollback.objects.restore.live_game import LiveGame
from tiptap_actors.rollback.objects.restore.matches import Matches, without_names
from tiptap_actors.rollback.objects.restore.plan import RestorePlan
from tiptap_actors.rollback.parts.part import Migration


def is_older_format(saved: Graph) -> bool:
    """Return whether a snapshot's objects are of version 2 or 3."""
    return saved.origins is None


def plan_older_restore(game: LiveGame, migration: Migration | None, is_replay: bool) -> RestorePlan:
    """Return the restore plan for a snapshot of version 2 or 3. This also sets `game.names`."""
    marks = game.saved.marks
    is_version_2 = marks is None
    game.names = OlderNames(game.surroundings, game.capture)
    matches = Matches(game)
    finder_class = version_2.Version2AssetFinder if is_version_2 else OlderAssetFinder
    assets = finder_class(matches, may_be_new_art=is_replay or migration is not None)

    matches.match_roots()
    named_objects = matches.match_declared(_find_named_objects(game))
    if marks is None:
        version_2.match_originals_and_groups(matches, assets, named_objects)
    else:
        matches.saved_marks = marks
        matches.match_originals(find_originals_by_mark(game, marks))
        matches.match_groups(named_objects)
    _match_constants(matches, named_objects)
    if is_replay:
        _match_changed_globals(matches, named_objects)

    roots = list(game.saved.roots.values())
    plan = RestorePlan(
        matches, assets, roots, migration, is_replay, has_class_notes=not is_version_2
    )
    if is_version_2:
        plan.after_writing = version_2.write_attributes_skipped_today
    return plan


def _find_named_objects(game: LiveGame) -> dict[int, object]:
    """Return what the name of each entry leads to in the running game. Assets are left out."""
    named_objects = {}
    for entry_number, name in game.saved.index.names.items():
        if game.saved.entries[entry_number].shape.style != "asset":
            live = game.names.find(name)
            if live is not None:
                named_objects[entry_number] = live
    return named_objects


def _match_constants(matches: Matches, named_objects: Mapping[int, object]) -> None:
    """Match the named entries that remain as constants, except those of another game."""
    unmatched = {
        entry_number: live
        for entry_number, live in named_objects.items()
        if entry_number not in matches.in_place
    }
    foreign_names = _names_held_by_other_games(matches.game, unmatched)
    candidates = {entry_number: [live] for entry_number, live in unmatched.items()}
    matches.match_constants(without_names(candidates, matches.saved.index.names, foreign_names))


def _names_held_by_other_games(game: LiveGame, named_objects: Mapping[int, object]) -> list[str]:
    """Return the saved names that lead to the originals of another game in this process.

    A global such as `hero` may hold the main game's hero while a save is opened in a spare game.
    It is no constant to the spare game, if that has an unnamed object of its own at the same path.
    """
    names = game.saved.index.names
    outside_game = [
        entry_number
        for entry_number, live in named_objects.items()
        if is_lower_case_global(names[entry_number]) and id(live) not in game.nodes_by_id
    ]
    if not outside_game:
        return []

    ids_of_other_games = game.originals.ids_of_other_games()
    foreign_names = []
    for entry_number in outside_game:
        if id(named_objects[entry_number]) in ids_of_other_games:
            own_node = game.nodes_at_same_path.get(entry_number)
            if own_node and not game.has_name(own_node.live):
                foreign_names.append(names[entry_number])
    return foreign_names


def _match_changed_globals(matches: Matches, named_objects: Mapping[int, object]) -> None:
    """Let a replay write into the game's objects that globals in lower case hold.

    After `player = game.player`, these versions may have taken the player for a constant, which
    seems to have changed. But a replay begins as its game did, so the two are one and the same.
    """
    names = matches.saved.index.names
    for entry_number in sorted(matches.changed_constants):
        live = named_objects[entry_number]
        if is_lower_case_global(names[entry_number]) and id(live) in matches.game.nodes_by_id:
            matches.claim_all([(entry_number, live)])
