"""The pixels of an image do not roll back, so a step must not paint on one that is already there.

This watcher takes a digest of each of pygame's surfaces and masks when it first sees it. An image
that a step has just made is first seen after that step, so the step may paint on it as it likes.

It watches two sets of images. The *unsaved* ones lie in globals, in scenery (see `scenery_watcher`)
or elsewhere outside the state, and are found once for each stretch. The *saved* ones are among the
state's objects, and come and go from tick to tick.

Reading every pixel at every tick would be too slow for a large level. So each tick earns a budget
of bytes, and all the images are compared once the budget would pay for reading them. An image is
also compared when the state drops it, and at the end of the baseline.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from tiptap_actors.rollback.objects.adapters.assets import PaintableAdapter
from tiptap_actors.rollback.objects.adapters.engines.pygame_assets import (
    MaskAdapter,
    SurfaceAdapter,
)
from tiptap_actors.rollback.objects.capture.nodes import Capture, Node
from tiptap_actors.rollback.objects.capture.paths import PathTree
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.objects.search import Path
from tiptap_actors.rollback.state import reach
from tiptap_actors.rollback.sync.globals_watcher import GlobalsSearch
from tiptap_actors.rollback.sync.scenery_watcher import NamedObject, SceneryWatcher
from tiptap_actors.rollback.sync.watcher import Fault, GameUnderTest, Watcher, changed_fault

_HINT = (
    "by this tick the step had painted on {0}, but pixels do not roll back. Keep the marks in the "
    "game as data and draw them outside the step, or paint on a copy and put that in the image's "
    "place. If it does no harm, give allow=[{0!r}]"
)
_BUDGET_BYTES_PER_TICK = 1 << 18
_BYTES_PER_PIXEL = 4
_OVERHEAD_BYTES = 1 << 12  # reading any image takes about as long as reading this much more


class _WatchedImage(NamedTuple):
    """An image with its digest when it was first seen, and the cost of reading it, in bytes."""

    live: object
    get_name: Callable[[], str]
    digest: object
    cost: int


class ImageWatcher(Watcher):
    """Finds a step that paints on a pygame surface or mask that existed before the step."""

    def __init__(self, game: GameUnderTest, scenery: SceneryWatcher) -> None:
        super().__init__(game)
        self._scenery = scenery
        self._adapters: dict[type, PaintableAdapter[Any]] = {}  # empty until pygame is imported
        # Both are keyed by the image's `id`.
        self._unsaved_images: dict[int, _WatchedImage] = {}
        self._saved_images: dict[int, _WatchedImage] = {}
        self._budget = 0

    def before_baseline(self, tick: int, reached: dict[Path, object]) -> None:
        """Take a digest of each image that exists at the stretch's first tick.

        The earlier digests are dropped, because `draw` may have painted since they were taken.
        """
        pygame = sys.modules.get("pygame")
        if pygame is None:  # a game that has not imported pygame has none of its images
            return
        self._adapters = {pygame.Surface: SurfaceAdapter(), pygame.Mask: MaskAdapter()}
        image_types = tuple(self._adapters)

        self._unsaved_images = {}
        for live, get_name in self._objects_outside_state(reached):
            if isinstance(live, image_types) and id(live) not in self._unsaved_images:
                self._unsaved_images[id(live)] = self._start_watching(live, get_name)

        self._saved_images = {}
        self._follow_saved_images(tick)

        # The first tick earns a budget like any other. Its images have only just been read, so they
        # are not compared even if that budget would pay for it.
        self._budget = 0
        self._earn_budget()

    def check_step(self, tick: int) -> Fault | None:
        """Compare the images that the step dropped, and all the others if the budget allows."""
        if not self._adapters:
            return None
        images_to_compare = self._follow_saved_images(tick)
        if self._earn_budget():
            images_to_compare += self._all_images()
        return self._find_painted(images_to_compare)

    def check_baseline(self) -> Fault | None:
        return self._find_painted(self._all_images())

    def _all_images(self) -> list[_WatchedImage]:
        return [*self._unsaved_images.values(), *self._saved_images.values()]

    def _earn_budget(self) -> bool:
        """Add one tick's budget. If that pays for reading every image, spend it and return True."""
        self._budget += _BUDGET_BYTES_PER_TICK
        if self._budget < sum(image.cost for image in self._all_images()):
            return False
        self._budget = 0
        return True

    def _follow_saved_images(self, tick: int) -> list[_WatchedImage]:
        """Watch the images that the state holds at a tick, and return those that it has dropped."""
        previous = self._saved_images
        self._saved_images = {}
        for live, get_name in self._images_in_state(tick):
            if id(live) in previous:
                # Its name may have changed, as when a list has lost an earlier member.
                self._saved_images[id(live)] = previous.pop(id(live))._replace(get_name=get_name)
            elif id(live) not in self._unsaved_images:
                self._saved_images[id(live)] = self._start_watching(live, get_name)
        return list(previous.values())

    def _images_in_state(self, tick: int) -> Iterator[NamedObject]:
        """Yield the images among the state's objects, except those that the game skips."""
        part = self.game.parts.objects
        capture = self.game.baseline.capture_at(tick)
        if part is None or capture is None:
            return
        image_types = tuple(self._adapters)
        for node in capture.nodes:
            if isinstance(node.live, image_types) and not node.info.is_local:
                yield node.live, partial(_path_in_state, node, capture, part)

    def _objects_outside_state(self, reached: dict[Path, object]) -> Iterator[NamedObject]:
        """Yield the scenery, what is in globals, and what else the step reaches that is unsaved."""
        yield from self._scenery.named_objects()

        search = GlobalsSearch(self.game, reached.values())
        for path, value in search.values().items():
            yield value, partial(reach.format_path, path)

        # Follow each path from the step for as long as it stays outside the state.
        unsaved_paths: set[Path] = {()}
        for path, value in reached.items():
            if path[:-1] in unsaved_paths and search.is_unsaved(value):
                unsaved_paths.add(path)
                yield value, partial(reach.format_path, path)

    def _find_painted(self, images: Iterable[_WatchedImage]) -> Fault | None:
        """Return a fault for those of the images that have changed, unless they are allowed."""
        names = []
        for image in images:
            digest, _cost = self._read(image.live)
            if digest != image.digest:
                names.append(image.get_name())
        names = [name for name in names if not self.game.is_allowed(name)]
        return changed_fault(names, _HINT, lists_unsaved=False)

    def _start_watching(self, live: object, get_name: Callable[[], str]) -> _WatchedImage:
        digest, cost = self._read(live)
        return _WatchedImage(live, get_name, digest, cost)

    def _read(self, image: Any) -> tuple[object, int]:
        """Return an image's digest, and the cost of reading it."""
        image_type = next(cls for cls in self._adapters if isinstance(image, cls))
        try:
            width, height = image.get_size()
            digest = self._adapters[image_type].digest(image)
        except sys.modules["pygame"].error:  # it is the surface of a window that has been closed
            return None, _OVERHEAD_BYTES
        return digest, _BYTES_PER_PIXEL * width * height + _OVERHEAD_BYTES


def _path_in_state(node: Node, capture: Capture, part: ObjectsPart) -> str:
    return PathTree(capture, part.writer.roots).path_of(node)
