"""The pixels of an image do not roll back, so a step must not paint on one that is already there.

`sync_test` watches pygame's surfaces and masks for that. An image that a step has just made is
first seen after that step, so the step may paint on it as it likes.

Reading every pixel at every tick would be too slow for a large level. So the images are compared
when enough ticks have passed to pay for it, when the state drops one, and at the end.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from tiptap_actors.rollback.objects.adapters.assets import PaintableAdapter
from tiptap_actors.rollback.objects.adapters.engines.pygame_assets import (
    MaskAdapter,
    SurfaceAdapter,
)
from tiptap_actors.rollback.objects.capture.nodes import Frame, Node
from tiptap_actors.rollback.objects.capture.paths import PathTree
from tiptap_actors.rollback.objects.part import ObjectsPart

_BYTES_A_TICK = 1 << 18
_BYTES_A_PIXEL = 4
_BYTES_FOR_EACH_IMAGE = 1 << 12  # reading any image takes about as long as reading this much more

Sighting: TypeAlias = tuple[object, Callable[[], str]]
"""An object, and a function that gives its name. Finding a name is slow, and seldom needed."""


class _Image(NamedTuple):
    live: object
    name: Callable[[], str]
    digest: object
    cost: int


class ImageWatcher:
    """It always watches the images among `lasting`, and others while the state holds them."""

    def __init__(self, lasting: Iterable[Sighting]) -> None:
        pygame = sys.modules.get("pygame")
        self._adapters: dict[type, PaintableAdapter[Any]] = {}
        if pygame:
            self._adapters = {pygame.Surface: SurfaceAdapter(), pygame.Mask: MaskAdapter()}
        self._types = tuple(self._adapters)
        self._lasting: dict[int, _Image] = {}
        for live, name in lasting:
            if isinstance(live, self._types) and id(live) not in self._lasting:
                self._lasting[id(live)] = self._read(live, name)
        self._held: dict[int, _Image] = {}
        self._unspent_bytes = 0

    def follow(self, saved: Iterable[tuple[object, object]]) -> list[str]:
        """Take each part of the state with its value at a new tick. Return what was painted on."""
        if not self._types:
            return []
        earlier = self._held
        self._held = {}
        for live, name in self._images_in(saved):
            if id(live) in earlier:  # its name may have changed, as when a list has lost a member
                self._held[id(live)] = earlier.pop(id(live))._replace(name=name)
            elif id(live) not in self._lasting:
                self._held[id(live)] = self._read(live, name)
        painted = self._painted_among(earlier.values())
        self._unspent_bytes += _BYTES_A_TICK
        if self._unspent_bytes >= sum(image.cost for image in self._watched()):
            self._unspent_bytes = 0
            painted += self.painted()
        return painted

    def painted(self) -> list[str]:
        """Return the names of the images that have changed since they were first seen."""
        return self._painted_among(self._watched())

    def _watched(self) -> list[_Image]:
        return [*self._lasting.values(), *self._held.values()]

    def _images_in(self, saved: Iterable[tuple[object, object]]) -> Iterator[Sighting]:
        for part, frame in saved:
            if isinstance(part, ObjectsPart) and isinstance(frame, Frame):
                for node in frame.nodes:
                    if isinstance(node.live, self._types) and not node.info.is_local:
                        yield node.live, partial(_path_of, node, frame, part)

    def _painted_among(self, images: Iterable[_Image]) -> list[str]:
        return [
            image.name()
            for image in images
            if self._read(image.live, image.name).digest != image.digest
        ]

    def _read(self, live: object, name: Callable[[], str]) -> _Image:
        adapter = next(each for cls, each in self._adapters.items() if isinstance(live, cls))
        image: Any = live
        try:
            width, height = image.get_size()
            digest = adapter.digest(image)
        except sys.modules["pygame"].error:  # the surface of a window that has been closed
            return _Image(live, name, None, _BYTES_FOR_EACH_IMAGE)
        return _Image(live, name, digest, _BYTES_A_PIXEL * width * height + _BYTES_FOR_EACH_IMAGE)


def _path_of(node: Node, frame: Frame, part: ObjectsPart) -> str:
    return PathTree(frame, part.writer.roots).path_of(node)
