"""Plan the restore of a snapshot's objects. This is where every restore of objects begins.

The docstring of the package `restore` walks through the steps. This module lies outside that
package because it chooses between `restore` and `older_formats`, which is built on `restore`.
"""

from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.capture.nodes import Capture
from tiptap_actors.rollback.objects.capture.scenery import ASSETS_ROOT
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.identity.snapshot_writer import SnapshotWriter
from tiptap_actors.rollback.objects.older_formats.planning import (
    is_older_format,
    plan_older_restore,
)
from tiptap_actors.rollback.objects.restore import renaming
from tiptap_actors.rollback.objects.restore.assets import CurrentAssetFinder
from tiptap_actors.rollback.objects.restore.known_classes import KnownClasses
from tiptap_actors.rollback.objects.restore.live_game import LiveGame
from tiptap_actors.rollback.objects.restore.matches import Matches, match_entries
from tiptap_actors.rollback.objects.restore.plan import RestorePlan
from tiptap_actors.rollback.objects.restore.scenery import SceneryMatches, check_sprite_counts
from tiptap_actors.rollback.parts.part import Migration
from tiptap_actors.rollback.parts.records import Record
from tiptap_actors.roster.saves.renaming import checked_renames


def plan_restore(
    saved: Graph,
    saved_parts: dict[str, Record],
    capture: Capture,
    snapshots: SnapshotWriter,
    migration: Migration | None,
    is_replay: bool,
) -> RestorePlan:
    """Return the plan for restoring a snapshot into the game, of which `capture` is the present.

    It changes nothing in the game, and raises SnapshotError if the snapshot cannot be restored.
    """
    _check_roots(saved, snapshots, migration)

    # Modules that were loaded since the last search may have more names.
    snapshots.name_table.search(capture)
    game = LiveGame(capture, snapshots, saved, saved_parts)
    for always_known in lookup.always_known():
        game.surroundings.registry.register(always_known)
    if not is_replay:
        _update_to_todays_classes(game, migration)
        # The classes that were just registered may hold constants.
        snapshots.name_table.search(capture)
    if not migration:
        check_sprite_counts(game)

    if is_older_format(saved):
        plan = plan_older_restore(game, migration, is_replay)
    else:
        plan = _plan_current_restore(game, migration, is_replay)
    plan.starting_values = _plan_starting_values(plan)
    return plan


def _check_roots(saved: Graph, snapshots: SnapshotWriter, migration: Migration | None) -> None:
    """Raise SnapshotError unless the snapshot has the game's roots. A migration may add roots."""
    game_roots = [name for name in snapshots.writer.roots if name != ASSETS_ROOT]
    only_in_snapshot = saved.roots.keys() - snapshots.writer.roots
    only_in_game = set(game_roots) - saved.roots.keys()
    if only_in_snapshot or (only_in_game and not migration):
        raise SnapshotError(
            f"the snapshot has the objects {short_repr(sorted(saved.roots))} "
            f"and the game {short_repr(game_roots)}"
        )


def _update_to_todays_classes(game: LiveGame, migration: Migration | None) -> None:
    """Give the saved graph today's names and flag numbers, and register the classes that it has."""
    known_classes = KnownClasses(game.surroundings, may_have_moved=migration is not None)
    renamed = checked_renames(migration.renamed if migration else None)
    if renamed:
        renaming.apply_renames(game.saved, renaming.Renames(renamed, known_classes), game.roots)
    known_classes.register_saved_classes(game.saved)
    renaming.renumber_flags(game.saved, known_classes)


def _plan_current_restore(
    game: LiveGame, migration: Migration | None, is_replay: bool
) -> RestorePlan:
    """Match the entries of a snapshot in today's format, and return its restore plan."""
    may_migrate = migration is not None
    scenery = SceneryMatches(game, may_migrate)
    matches = match_entries(game, scenery)
    assets = CurrentAssetFinder(matches, scenery, may_be_new_art=is_replay or may_migrate)

    roots = list(game.saved.roots.values())
    plan = RestorePlan(matches, assets, roots, migration, is_replay, has_class_notes=True)
    plan.changed_assets = scenery.changed_assets
    return plan


def _plan_starting_values(plan: RestorePlan) -> RestorePlan | None:
    """Return a second plan, for the starting values that a migration needs, or None if none are.

    A migration gives a new attribute, or a new root, the value with which the game starts. Play may
    have changed that value since, as when spells have been added to a list that started empty. The
    game's `Start` is itself a graph of entries, so such values are restored from it, just before
    the snapshot is.
    """
    new_roots = sorted(plan.game.roots.keys() - plan.saved.roots.keys()) if plan.migration else []
    new_attribute_values = plan.attribute_fitter.starting_value_entries
    if not new_roots and not new_attribute_values:
        return None

    start = plan.attribute_fitter.start_graph
    game = LiveGame(plan.game.capture, plan.game.snapshots, start, saved_parts={})
    game.names = plan.game.names
    game.unreached_nodes = plan.game.unreached_nodes  # one list, so that an undo covers both plans
    matches = _match_start_with_originals(game, plan)
    assets = CurrentAssetFinder(
        matches, SceneryMatches(game, may_migrate=True), may_be_new_art=False
    )

    wanted = [start.roots[name] for name in new_roots if name in start.roots]
    wanted += new_attribute_values.values()
    # The start was written by today's classes, so it needs no notes on them, and has none.
    return RestorePlan(
        matches, assets, wanted, migration=None, is_replay=False, has_class_notes=False
    )


def _match_start_with_originals(game: LiveGame, snapshot_plan: RestorePlan) -> Matches:
    """Match each entry of the game's start with the original that has the same number.

    An original is put back as it started, unless it is unchanged, is an asset, or is about to be
    written from the snapshot. One that has been freed gets no match, and so is made new.
    """
    start_entries = game.saved.entries
    written_from_snapshot = {id(node.live) for node in snapshot_plan.nodes.values()}
    matches = Matches(game)
    for number, original in enumerate(game.original_objects[: len(start_entries)]):
        if original is None:
            continue
        is_unchanged = (
            id(original) in game.nodes_by_id
            and id(original) not in snapshot_plan.game.state_ids.in_live_game
        )
        is_asset = start_entries[number].shape.style == "asset"
        if is_unchanged or is_asset or id(original) in written_from_snapshot:
            matches.reused[number] = original
        else:
            matches.claim_all([(number, original)])
    return matches
