"""Scenery is not saved, so a step must never change it.

*Scenery* is the members of the lists, dictionaries and groups that a game gives in `assets=`. The
game's own captures stop at it. So this watcher takes a separate capture, of the scenery and all
that only the scenery reaches, and compares the live objects with that after each step.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

from tiptap_actors.errors import escape_controls
from tiptap_actors.rollback.objects.capture import changes
from tiptap_actors.rollback.objects.capture.catalog import Catalog
from tiptap_actors.rollback.objects.capture.nodes import MISSING, Capture, Node, attributes_now
from tiptap_actors.rollback.objects.capture.paths import PathTree
from tiptap_actors.rollback.objects.capture.walker import capture_of, new_node
from tiptap_actors.rollback.sync.watcher import Fault, GameUnderTest, Watcher, changed_fault

_HINT = (
    "the step changed {}, but what is in assets= does not roll back. Leave what changes out of "
    "assets=, and let the game hold each group that the step takes a sprite from"
)
_SINGLE_ROOT = {"": 0}  # for a `PathTree` of a capture whose only root is its first node

NamedObject: TypeAlias = tuple[object, Callable[[], str]]
"""An object, and a function that gives its name. Finding a name is slow, and seldom needed."""


class SceneryWatcher(Watcher):
    """Finds a step that changes scenery, or takes it out of a group that the state lacks."""

    def __init__(self, game: GameUnderTest) -> None:
        super().__init__(game)
        self._capture: _SceneryCapture | None = None
        objects = game.parts.objects
        if objects is not None and (objects.scenery.members or objects.scenery.collections):
            self._capture = _SceneryCapture(objects.current())

    def check_step(self, tick: int) -> Fault | None:
        """Return a fault for all that the step has changed in the scenery, if there is any."""
        if self._capture is None:
            return None
        names = [escape_controls(name) for name in self._capture.take_changes()]
        return changed_fault(names, _HINT)

    def after_drawing(self) -> None:
        if self._capture is not None:
            self._capture.take_changes()

    def named_objects(self) -> list[NamedObject]:
        """Return the scenery, and each object that only the scenery reaches."""
        return [] if self._capture is None else self._capture.named_objects()


class _SceneryCapture:
    """A capture of the scenery, whose root is a list of all its collections and members."""

    def __init__(self, game_capture: Capture) -> None:
        game_catalog = game_capture.nodes[0].info.catalog
        self._scenery = game_catalog.scenery
        self._watched = self._scenery.collections | self._scenery.members  # by name
        self._watched_names = list(self._watched)
        self._catalog = self._make_catalog(game_catalog, game_capture)
        self._capture = self._capture_scenery()
        self._memberships = self._scenery.latest_memberships  # the groups that each sprite is in

    def take_changes(self) -> list[str]:
        """Return the names of all that has changed since the last call, or since the start.

        The scenery as it is now becomes what the next call compares with. So each change is
        reported once, and a caller can forget the changes by ignoring the result.
        """
        names = list(self._take_lost_memberships())
        changed_nodes = changes.changed_nodes(self._capture)
        if changed_nodes:
            tree = PathTree(self._capture, _SINGLE_ROOT)
            for node in changed_nodes:
                path = self._path_of(node, tree)
                names += [path + label for label in self._changed_attributes(node)]
            self._capture = self._capture_scenery()
        return names

    def named_objects(self) -> list[NamedObject]:
        """Return each captured object, without the list that is the root."""
        capture = self._capture

        def name_of(node: Node) -> str:
            return escape_controls(self._path_of(node, PathTree(capture, _SINGLE_ROOT)))

        return [(node.live, partial(name_of, node)) for node in capture.nodes[1:]]

    def _make_catalog(self, game_catalog: Catalog, game_capture: Capture) -> Catalog:
        """Return the rules for a walk that enters the scenery, and stops at the game's objects.

        It also skips each sprite's own list of its groups, because that does roll back.
        """
        sprite_classes = {type(sprite) for sprite in self._scenery.sprites.values()}
        group_attributes = [
            game_catalog.info_of_class(cls).adapter.groups_at for cls in sprite_classes
        ]
        skip = [*game_catalog.skip, *group_attributes]

        watched_ids = {id(live) for live in self._watched.values()}
        known_to_game = [*game_catalog.assets, *(node.live for node in game_capture.nodes)]
        not_entered = [live for live in known_to_game if id(live) not in watched_ids]
        return Catalog(game_catalog.registry, skip, not_entered, game_catalog.parts)

    def _capture_scenery(self) -> Capture:
        root = list(self._watched.values())
        root_info = self._catalog.root_info(root, only_attributes=False)
        return capture_of([new_node(root, root_info)])

    def _path_of(self, node: Node, tree: PathTree) -> str:
        """Return a node's path from its name in `assets=`, such as `walls[3].rect`."""
        _root_name, place_in_root, *labels = tree.steps_to(node)
        index = int(place_in_root.strip("[]"))
        return self._watched_names[index] + "".join(labels)

    def _changed_attributes(self, node: Node) -> list[str]:
        """Return a label such as `.angle` for each attribute in which a changed node differs.

        If none differs then its items do, and the one label is "". A cache that has only just been
        filled gets no label.
        """
        info = node.info
        table, attributes, _ = self._capture.contents(node)
        saved = dict(zip(table.saved_keys, attributes, strict=True))
        live = attributes_now(info, node.live)

        changed_keys = [
            key
            for key in saved | live
            if not changes.matches_captured(live.get(key, MISSING), saved.get(key, MISSING))
        ]
        if not changed_keys:
            return [""]
        return [
            f".{info.public_name(key)}"
            for key in changed_keys
            if key in saved or key not in info.adapter.caches
        ]

    def _take_lost_memberships(self) -> Iterator[str]:
        """Yield a name for each sprite that has left a group which no rollback can put it back in.

        Only the changes since the last call count. The sprites' groups are not read live, but as
        of when the objects part last captured or loaded the game. It captures after every step.
        """
        before = self._memberships
        after = self._scenery.latest_memberships
        if after is before:  # the list is replaced whenever a sprite joins or leaves a group
            return
        self._memberships = after

        for name, old_groups, new_groups in zip(self._scenery.sprites, before, after, strict=True):
            if old_groups is not new_groups:
                groups_left = (group for group in old_groups if group not in new_groups)
                if not all(map(self._may_be_left, groups_left)):
                    yield f"{name}.groups()"

    def _may_be_left(self, group: object) -> bool:
        """Return whether a group rolls back, or else belongs to this machine alone."""
        return self._scenery.was_ever_held(group) or self._catalog.is_local(type(group))
