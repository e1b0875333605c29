"""This module takes the objects of a snapshot, of any version, and plans their restore."""

from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.capture.nodes import Frame
from tiptap_actors.rollback.objects.capture.scenery import ROOT
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.snapshot import SnapshotWriter
from tiptap_actors.rollback.objects.older_formats.matches import older_matches
from tiptap_actors.rollback.objects.restore import renaming
from tiptap_actors.rollback.objects.restore.assets import CurrentAssetFinder
from tiptap_actors.rollback.objects.restore.known_classes import KnownClasses
from tiptap_actors.rollback.objects.restore.live_game import LiveGame
from tiptap_actors.rollback.objects.restore.matches import matches_for
from tiptap_actors.rollback.objects.restore.plan import RestorePlan
from tiptap_actors.rollback.objects.restore.scenery import SceneryMatches, check_sizes
from tiptap_actors.rollback.objects.restore.starting_values import plan_for_starting_values
from tiptap_actors.rollback.parts.part import Migration
from tiptap_actors.roster.saves.renaming import checked_renames


def plan_restore(
    saved: Graph,
    frame: Frame,
    snapshots: SnapshotWriter,
    migration: Migration | None,
    is_replay: bool,
) -> RestorePlan:
    """Return the plan for restoring a snapshot into a game that is as `frame` has it.

    It changes nothing of the game's, and raises SnapshotError if the snapshot cannot be restored.
    """
    _check_roots(saved, snapshots, migration)
    snapshots.table.search(frame)
    game = LiveGame(frame, snapshots, saved)
    for known in lookup.always_known():
        game.surroundings.registry.register(known)
    if not is_replay:
        _fit_to_todays_classes(game, migration)
        snapshots.table.search(frame)
    if not migration:
        check_sizes(game)
    roots = list(saved.roots.values())
    if saved.origins is None:
        matches, assets = older_matches(game, is_replay, migration is not None)
        plan = RestorePlan(matches, assets, migration, is_replay, roots)
    else:
        scenery = SceneryMatches(game, migration is not None)
        matches = matches_for(game, scenery)
        assets = CurrentAssetFinder(matches, scenery, is_replay or migration is not None)
        plan = RestorePlan(matches, assets, migration, is_replay, roots)
        plan.changed_assets = scenery.changed
    plan.starting_values = plan_for_starting_values(plan)
    return plan


def _check_roots(saved: Graph, snapshots: SnapshotWriter, migration: Migration | None) -> None:
    own_roots = [name for name in snapshots.writer.roots if name != ROOT]
    extra = saved.roots.keys() - snapshots.writer.roots
    lacking = set(own_roots) - saved.roots.keys()
    if extra or (lacking and not migration):
        both = f"{short_repr(sorted(saved.roots))} and the game {short_repr(own_roots)}"
        raise SnapshotError(f"the snapshot has the objects {both}")


def _fit_to_todays_classes(game: LiveGame, migration: Migration | None) -> None:
    """Give the save today's names and today's numbers for its flags, and admit its classes."""
    known = KnownClasses(game.surroundings, may_have_moved=migration is not None)
    if renamed := checked_renames(migration.renamed if migration else None):
        renaming.apply_renames(game.saved, renaming.Renames(renamed, known), game.roots)
    known.admit_those_in(game.saved)
    renaming.renumber_flags(game.saved, lambda shape: known.find(shape.module, shape.name))
