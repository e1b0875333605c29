"""These adapters are for pygame. What drawing leaves in sprites and groups is not state."""

import struct
import sys
from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeAlias

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.adapters.base import (
    Adapter,
    Handle,
    Items,
    Style,
    blank,
)
from tiptap_actors.rollback.objects.adapters.engines import pygame_assets
from tiptap_actors.rollback.objects.adapters.engines.engine import Engine
from tiptap_actors.rollback.objects.adapters.registry import module_of

if TYPE_CHECKING:
    import pygame.geometry

_Group: TypeAlias = "pygame.sprite.AbstractGroup[Any]"

_DRAWING = {"_bgd": None, "_clip": None, "_use_update": False, "_time_threshold": 12.5}
_NOT_STATE = frozenset({"spritedict", "lostsprites", *_DRAWING})
_SINGLE = "_GroupSingle__sprite"


class _NumbersAdapter(Adapter[Handle]):
    """For a type whose items are the attributes that its labels name, each of one C type."""

    def __init__(self, code: str, *labels: str) -> None:
        self.labels, self._layout = labels, struct.Struct(code * len(labels))
        self.items = attrgetter(*labels)  # type: ignore[method-assign]

    def layout(self, cls: type) -> struct.Struct | None:
        """pygame does not promise one, so it is tried first. A subclass may have properties."""
        layout, numbers = self._layout, range(1, len(self.labels) + 1)
        if module_of(cls) != "pygame" or cls.__basicsize__ < object.__basicsize__ + layout.size:
            return None
        return (
            layout
            if _arrays.memory_of(cls(*numbers), layout.size) == layout.pack(*numbers)
            else None
        )


class VectorAdapter(_NumbersAdapter["pygame.Vector2"]):
    def fill(self, live: "pygame.Vector2", items: Items) -> None:
        live[:] = items


class RectAdapter(_NumbersAdapter["pygame.Rect"]):
    def fill(self, live: "pygame.Rect", items: Items) -> None:
        live.x, live.y, live.w, live.h = items


class CircleAdapter(_NumbersAdapter["pygame.geometry.Circle"]):
    def fill(self, live: "pygame.geometry.Circle", items: Items) -> None:
        live.x, live.y, live.r = items


class ColorAdapter(_NumbersAdapter["pygame.Color"]):
    def fill(self, live: "pygame.Color", items: Items) -> None:
        live.r, live.g, live.b, live.a = items

    def make(self, cls: type["pygame.Color"], items: Items) -> object:
        sys.modules["pygame"].Color.__init__(made := blank(cls), 0, 0, 0)
        return made


class SpriteAdapter(Adapter[Handle]):
    groups_at, caches = "_Sprite__g", ("radius",)

    def aliases(self, cls: type) -> dict[str, str]:
        found = {name: getattr(cls, name, None) for name in ("image", "rect")}
        getters = {name: each.fget for name, each in found.items() if isinstance(each, property)}
        names = [name for name, getter in getters.items() if module_of(getter) == "pygame"]
        return {self.groups_at: "groups()"} | {f"_Sprite__{name}": name for name in names}


class DirtySpriteAdapter(SpriteAdapter["pygame.sprite.DirtySprite"]):
    """Drawing clears `dirty` unless it is 2, and a sprite that was rolled back must be redrawn."""

    labels = ("always_dirty",)

    def items(self, live: "pygame.sprite.DirtySprite") -> Sequence[object]:
        return (getattr(live, "dirty", 1) > 1,)

    def fill(self, live: "pygame.sprite.DirtySprite", items: Items) -> None:
        live.dirty = 2 if items[0] else 1

    def keeps(self, attribute: str) -> bool:
        return attribute != "dirty"


class GroupAdapter(Adapter[_Group]):
    """Its items are its sprites. Where each was last drawn stays, so that `clear` erases it."""

    style: Style = "list"
    is_group, items_at = True, "spritedict"

    def items(self, live: _Group) -> Sequence[object]:
        return list(live.spritedict)

    def fill(self, live: _Group, items: Items) -> None:
        drawn, never_drawn = live.spritedict, getattr(live, "_init_rect", None)
        kept = {sprite: drawn.pop(sprite, never_drawn) for sprite in items}
        live.lostsprites += filter(None, drawn.values())
        drawn.clear()
        drawn.update(kept)

    def make(self, cls: type[_Group], items: Items) -> object:
        made = blank(cls)
        vars(made).update(spritedict={}, lostsprites=[])
        if hasattr(cls, "repaint_rect"):
            vars(made).update(_DRAWING)
        return made

    def keeps(self, attribute: str) -> bool:
        return attribute not in _NOT_STATE


class GroupSingleAdapter(GroupAdapter):
    """Its sprite is in `spritedict` only once it has been drawn."""

    style, labels, items_at = "object", ("sprite",), ""

    def items(self, live: _Group) -> Sequence[object]:
        return (getattr(live, _SINGLE),)

    def fill(self, live: _Group, items: Items) -> None:
        (vars(live)[_SINGLE],) = items
        super().fill(live, [each for each in items if each in live.spritedict])

    def keeps(self, attribute: str) -> bool:
        return attribute != _SINGLE and super().keeps(attribute)


ENGINE = Engine(
    adapters={
        **pygame_assets.ADAPTERS,
        "pygame.AbstractGroup": GroupAdapter(),
        "pygame.Circle": CircleAdapter("d", "x", "y", "r"),
        "pygame.Color": ColorAdapter("B", "r", "g", "b", "a"),
        "pygame.DirtySprite": DirtySpriteAdapter(),
        "pygame.FRect": RectAdapter("f", "x", "y", "w", "h"),
        "pygame.GroupSingle": GroupSingleAdapter(),
        "pygame.Rect": RectAdapter("i", "x", "y", "w", "h"),
        "pygame.Sprite": SpriteAdapter(),
        "pygame.Vector2": VectorAdapter("d", "x", "y"),
        "pygame.Vector3": VectorAdapter("d", "x", "y", "z"),
    },
    local=frozenset({"pygame.Clock"}),
    always_known={
        "pygame": ("Color", "FRect", "Mask", "Rect", "Surface", "Vector2", "Vector3"),
        "pygame.geometry": ("Circle",),
        "pygame.sprite": ("Group", "GroupSingle", "LayeredUpdates", "Sprite"),
    },
    named_assets=pygame_assets.display,
)
