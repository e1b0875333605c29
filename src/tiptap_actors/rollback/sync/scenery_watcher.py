"""Scenery is not saved, so a step must never change it. `sync_test` watches it for that."""

from collections.abc import Callable, Iterator
from functools import partial

from tiptap_actors.errors import printable
from tiptap_actors.rollback.objects.capture import changes
from tiptap_actors.rollback.objects.capture.catalog import Catalog
from tiptap_actors.rollback.objects.capture.loader import attributes_now
from tiptap_actors.rollback.objects.capture.nodes import MISSING, Frame, Node
from tiptap_actors.rollback.objects.capture.paths import PathTree
from tiptap_actors.rollback.objects.capture.walker import frame_of, new_node
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.parts.differences import Difference
from tiptap_actors.rollback.parts.part import PartList

CHANGED = (
    "the step changed {}, but what is in assets= does not roll back. Leave what changes out of "
    "assets=, and let the game hold each group that the step takes a sprite from"
)


class SceneryWatcher:
    def __init__(self, parts: PartList) -> None:
        objects = (part for part in parts.parts if isinstance(part, ObjectsPart))
        with_any = (part for part in objects if part.scenery.members or part.scenery.collections)
        self._pictures = [_Picture(part.current()) for part in with_any]

    def differences(self) -> list[Difference]:
        """All that the steps have changed since it was last asked."""
        names = [name for picture in self._pictures for name in picture.changed()]
        return [Difference(printable(name), "", None, "unchanged", "changed") for name in names]

    def contents(self) -> Iterator[tuple[object, Callable[[], str]]]:
        """Yield each object of the scenery, with a function that gives its name."""
        for picture in self._pictures:
            yield from picture.contents()


class _Picture:
    """It keeps a frame of all that only the scenery reaches."""

    def __init__(self, game: Frame) -> None:
        outer = game.nodes[0].info.catalog
        self._scenery = scenery = outer.scenery
        self._watched = scenery.collections | scenery.members
        self._names = list(self._watched)
        watched = set(map(id, self._watched.values()))
        others = [*outer.assets, *(node.live for node in game.nodes)]
        adapters = [outer.variant(cls).adapter for cls in set(map(type, scenery.sprites.values()))]
        skip = [*outer.skip, *(adapter.groups_at for adapter in adapters)]
        kept_out = [each for each in others if id(each) not in watched]
        self._catalog = Catalog(outer.registry, skip, kept_out, outer.parts)
        self._frame, self._memberships = self._walk(), scenery.latest

    def changed(self) -> list[str]:
        names = list(self._left_groups())
        if found := changes.changed_nodes(self._frame):
            tree = PathTree(self._frame, {"": 0})
            for node in found:
                path = self._path_of(node, tree)
                names += [path + step for step in self._changes_in(node)]
            self._frame = self._walk()
        return names

    def contents(self) -> Iterator[tuple[object, Callable[[], str]]]:
        frame = self._frame

        def name_of(node: Node) -> str:
            return printable(self._path_of(node, PathTree(frame, {"": 0})))

        return ((node.live, partial(name_of, node)) for node in frame.nodes[1:])

    def _path_of(self, node: Node, tree: PathTree) -> str:
        _, first, *steps = tree.steps_to(node)
        return self._names[int(first[1:-1])] + "".join(steps)

    def _walk(self) -> Frame:
        things = list(self._watched.values())
        return frame_of([new_node(things, self._catalog.root_info(things, False))])

    def _changes_in(self, node: Node) -> list[str]:
        table, attributes, _ = self._frame.contents(node)
        info, then = node.info, dict(zip(table.stored, attributes, strict=True))
        now = attributes_now(info, node.live)
        keys = [
            key
            for key in then | now
            if not changes.is_as_saved(now.get(key, MISSING), then.get(key, MISSING))
        ]
        steps = [
            f".{info.public_name(k)}" for k in keys if k in then or k not in info.adapter.caches
        ]
        return steps if keys else [""]

    def _left_groups(self) -> Iterator[str]:
        """A rollback cannot put a sprite back in a group that the state does not hold."""
        scenery, before = self._scenery, self._memberships
        if (after := scenery.latest) is before:
            return
        self._memberships = after
        for name, then, now in zip(scenery.sprites, before, after, strict=True):
            left = () if then is now else (group for group in then if group not in now)
            if any(not (scenery.was_ever_held(g) or self._catalog.is_local(type(g))) for g in left):
                yield f"{name}.groups()"
