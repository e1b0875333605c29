"""A migration gives a new attribute, or a new part, the value with which the game starts.

Play may have changed that value since, as when spells have been added to a list that started
empty. So it is restored from the game's `Start`, by a small plan of its own, before the save is.
"""

from tiptap_actors.rollback.objects.restore.assets import CurrentAssetFinder
from tiptap_actors.rollback.objects.restore.live_game import LiveGame
from tiptap_actors.rollback.objects.restore.matches import Matches
from tiptap_actors.rollback.objects.restore.plan import RestorePlan
from tiptap_actors.rollback.objects.restore.scenery import SceneryMatches


def plan_for_starting_values(plan: RestorePlan) -> RestorePlan | None:
    """Return the plan that brings back the starting values which a save's plan needs, if any."""
    new_parts = sorted(plan.game.roots.keys() - plan.saved.roots.keys()) if plan.migration else []
    if not new_parts and not plan.patches.from_start:
        return None
    start = plan.patches.start
    game = LiveGame(plan.game.frame, plan.game.snapshots, start)
    game.names = plan.game.names
    game.beyond = plan.game.beyond
    matches = Matches(game)
    saved_ids = {id(node.live) for node in plan.nodes.values()}
    for number, original in enumerate(game.original_objects[: len(start.entries)]):
        if original is None:
            continue  # it is made new
        is_unchanged = id(original) in game.held and id(original) not in plan.game.state.here
        if (
            is_unchanged
            or id(original) in saved_ids
            or start.entries[number].shape.style == "asset"
        ):
            matches.shared[number] = original
        else:
            matches.claim_each([(number, original)])
    assets = CurrentAssetFinder(matches, SceneryMatches(game, True), may_be_new_art=False)
    roots = [start.roots[name] for name in new_parts if name in start.roots]
    return RestorePlan(matches, assets, None, False, [*roots, *plan.patches.from_start.values()])
