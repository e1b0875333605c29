"""These adapters are for pygame's geometry, colours, sprites and groups.

Drawing leaves things in sprites and groups, such as where each sprite was last drawn. That is not
state, since it tells of this machine's screen. It is kept across a rollback, so that the next draw
still erases what is really there.
"""

import struct
import sys
from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeAlias

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.adapters.base import (
    Adapter,
    Engine,
    Handle,
    Items,
    Style,
    new_bare,
)
from tiptap_actors.rollback.objects.adapters.engines import pygame_assets
from tiptap_actors.rollback.objects.introspection.naming import module_of

if TYPE_CHECKING:
    import pygame.geometry

_Group: TypeAlias = "pygame.sprite.AbstractGroup[Any]"

_LAYERED_DIRTY_DEFAULTS = {
    "_bgd": None,
    "_clip": None,
    "_use_update": False,
    "_time_threshold": 12.5,
}
"""The attributes that a `LayeredDirty` group has for drawing, with a new group's values."""
_NOT_GROUP_STATE = frozenset({"spritedict", "lostsprites", *_LAYERED_DIRTY_DEFAULTS})
_SINGLE_SPRITE = "_GroupSingle__sprite"

# The values of `DirtySprite.dirty`, other than 0.
_DRAW_ONCE = 1
_DRAW_ALWAYS = 2


class _NumbersAdapter(Adapter[Handle]):
    """For a type whose items are the attributes that its labels name, all of one C type."""

    def __init__(self, struct_code: str, *labels: str) -> None:
        """`struct_code` is that C type, as the module `struct` spells it."""
        self.labels = labels
        self._layout = struct.Struct(struct_code * len(labels))
        self.items = attrgetter(*labels)  # type: ignore[method-assign]

    def layout(self, cls: type) -> struct.Struct | None:
        """Return the layout if a trial instance has it, since pygame does not promise one.

        A game's subclass never gets one, because it may have replaced the attributes by properties.
        """
        layout = self._layout
        if module_of(cls) != "pygame" or cls.__basicsize__ < object.__basicsize__ + layout.size:
            return None

        numbers = range(1, len(self.labels) + 1)
        trial_memory = _arrays.memory_of(cls(*numbers), layout.size)
        return layout if trial_memory == layout.pack(*numbers) else None


class VectorAdapter(_NumbersAdapter["pygame.Vector2"]):
    """For a `Vector2` or a `Vector3`."""

    def fill(self, live: "pygame.Vector2", items: Items) -> None:
        live[:] = items


class RectAdapter(_NumbersAdapter["pygame.Rect"]):
    """For a `Rect` or an `FRect`."""

    def fill(self, live: "pygame.Rect", items: Items) -> None:
        live.x, live.y, live.w, live.h = items


class CircleAdapter(_NumbersAdapter["pygame.geometry.Circle"]):
    """For pygame-ce's `Circle`."""

    def fill(self, live: "pygame.geometry.Circle", items: Items) -> None:
        live.x, live.y, live.r = items


class ColorAdapter(_NumbersAdapter["pygame.Color"]):
    """For a `Color`."""

    def fill(self, live: "pygame.Color", items: Items) -> None:
        live.r, live.g, live.b, live.a = items

    def make(self, cls: type["pygame.Color"], items: Items) -> object:
        made = new_bare(cls)
        sys.modules["pygame"].Color.__init__(made, 0, 0, 0)
        return made


class SpriteAdapter(Adapter[Handle]):
    """For a sprite, which has only attributes. The adapter says what some of those mean."""

    groups_at = "_Sprite__g"
    caches = ("radius",)  # which `collide_circle` stores

    def aliases(self, cls: type) -> dict[str, str]:
        """Name the sprite's groups, and the attributes behind pygame-ce's own properties."""
        aliases = {self.groups_at: "groups()"}
        for name in ("image", "rect"):
            on_class = getattr(cls, name, None)
            if isinstance(on_class, property) and module_of(on_class.fget) == "pygame":
                aliases[f"_Sprite__{name}"] = name
        return aliases


class DirtySpriteAdapter(SpriteAdapter["pygame.sprite.DirtySprite"]):
    """For a `DirtySprite`, whose item is whether it is drawn on every frame.

    The rest of `dirty` is not state, since drawing clears it. A load sets it, because a sprite that
    was rolled back must be drawn again.
    """

    labels = ("always_dirty",)

    def items(self, live: "pygame.sprite.DirtySprite") -> Sequence[object]:
        return (getattr(live, "dirty", _DRAW_ONCE) > _DRAW_ONCE,)

    def fill(self, live: "pygame.sprite.DirtySprite", items: Items) -> None:
        live.dirty = _DRAW_ALWAYS if items[0] else _DRAW_ONCE

    def keeps(self, attribute: str) -> bool:
        return attribute != "dirty"


class GroupAdapter(Adapter[_Group]):
    """For a sprite group, whose items are its sprites.

    A group's `spritedict` maps each sprite to the rectangle where it was last drawn. `lostsprites`
    has the rectangles of sprites that have left since. `Group.clear` erases both.
    """

    style: Style = "list"
    is_group = True
    items_at = "spritedict"

    def items(self, live: _Group) -> Sequence[object]:
        return list(live.spritedict)

    def fill(self, live: _Group, items: Items) -> None:
        """Give the group these sprites, and keep every rectangle that is still to be erased.

        The sprites are not told. Each has its groups in an attribute, which is loaded separately.
        """
        drawn_at = live.spritedict
        # For a sprite that it has not drawn, a layered group has an empty rectangle, and any other
        # group has None. Both are false.
        never_drawn = getattr(live, "_init_rect", None)
        wanted = {sprite: drawn_at.pop(sprite, never_drawn) for sprite in items}

        # Only the sprites that leave are still in `drawn_at`. Those that were drawn need erasing.
        live.lostsprites += filter(None, drawn_at.values())
        drawn_at.clear()
        drawn_at.update(wanted)

    def make(self, cls: type[_Group], items: Items) -> object:
        """Return an empty group, with the attributes that a snapshot leaves out."""
        made = new_bare(cls)
        vars(made).update(spritedict={}, lostsprites=[])
        is_layered_dirty = hasattr(cls, "repaint_rect")
        if is_layered_dirty:
            vars(made).update(_LAYERED_DIRTY_DEFAULTS)
        return made

    def keeps(self, attribute: str) -> bool:
        return attribute not in _NOT_GROUP_STATE


class GroupSingleAdapter(GroupAdapter):
    """For a `GroupSingle`, whose item is its sprite or None.

    It keeps that in an attribute. The sprite is in `spritedict` only once it has been drawn.
    """

    style = "object"
    labels = ("sprite",)
    items_at = ""

    def items(self, live: _Group) -> Sequence[object]:
        return (getattr(live, _SINGLE_SPRITE),)

    def fill(self, live: _Group, items: Items) -> None:
        (sprite,) = items
        vars(live)[_SINGLE_SPRITE] = sprite
        super().fill(live, [sprite] if sprite in live.spritedict else [])

    def keeps(self, attribute: str) -> bool:
        return attribute != _SINGLE_SPRITE and super().keeps(attribute)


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
    named_assets=pygame_assets.named_assets,
)
