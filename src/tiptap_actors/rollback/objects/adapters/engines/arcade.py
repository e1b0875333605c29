"""These adapters are for Arcade 3's sprites, hit boxes, sprite lists, windows and views.

What Arcade keeps for drawing and for quick collisions is not state. It is left out, and brought up
to date for each object that a rollback or a restore changes. Scenes, tile maps and the physics
engines are ordinary objects, and need no adapter.
"""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tiptap_actors.rollback.objects.adapters.base import (
    Adapter,
    Engine,
    Handle,
    Items,
    Style,
    new_bare,
)
from tiptap_actors.rollback.objects.adapters.engines import (
    arcade_answers,
    arcade_assets,
    arcade_lists,
)
from tiptap_actors.rollback.objects.adapters.engines.arcade_lists import Sprite, SpriteList
from tiptap_actors.rollback.objects.introspection.classes import attributes_set_by_library

if TYPE_CHECKING:
    from arcade.hitbox import HitBox

_PROPERTIES = (
    *("angle", "blend", "color", "depth", "height", "hit_box", "points", "position"),
    *("properties", "scale", "texture", "velocity", "visible", "width"),
)
"""The properties whose values Arcade keeps under the same name with an underscore before it."""

_LIST_STATE = frozenset({"_blend", "_color", "_spatial_hash_cell_size", "_visible", "properties"})
"""Of the attributes that Arcade gives a sprite list, only these are state."""

_LOCAL_CLASSES = {
    "arcade": (
        *("Window", "View", "Section", "SectionManager", "UIManager", "UIWidget", "Text", "Shape"),
        *("ShapeElementList", "Camera2D", "Projector", "_StaticCamera", "TextureCacheManager"),
        *("TextureAtlasBase", "Buffer", "ComputeShader", "Context", "Framebuffer", "Geometry"),
        *("Program", "Query", "Sampler", "Texture2D", "TextureArray", "VertexArray"),
        *("ShadertoyBase", "LightLayer"),
    ),
    "pyglet": (
        *("BaseWindow", "Batch", "Group", "ShapeBase", "Sprite", "TextLayout", "Player", "Clock"),
        *("KeyStateHandler", "MouseStateHandler", "Controller", "ControllerManager", "Joystick"),
    ),
    "pytiled_parser": ("TiledMap",),  # the parsed file, which is full of this machine's paths
}
"""By package, the classes that belong to one machine."""


class _ArcadeAdapter(Adapter[Handle]):
    """The base of the adapters that show `_position` and the like under their public names."""

    def aliases(self, cls: type) -> dict[str, str]:
        return {
            f"_{name}": name
            for name in _PROPERTIES
            if isinstance(getattr(cls, name, None), property)
        }


class HitBoxAdapter(_ArcadeAdapter["HitBox"]):
    """For a hit box. Its adjusted points are a cache, which a load marks as out of date."""

    def handle(self, live: "HitBox") -> "HitBox":
        """Turn a list of points into tuples, which count by value.

        The list may be a texture's too, and a restore could not share it with that texture again.
        """
        if type(getattr(live, "_points", None)) is list:
            live._points = tuple(map(tuple, live._points))  # type: ignore[arg-type]
        return live

    def keeps(self, attribute: str) -> bool:
        return attribute not in ("_adjusted_points", "_adjusted_cache_dirty")

    def restored(self, live: "HitBox") -> None:
        live._adjusted_cache_dirty = True

    rolled_back = restored


class SpriteAdapter(_ArcadeAdapter[Sprite]):
    """For a sprite. A load bypasses its setters, so its lists must then be told what changed."""

    has_slots = True
    groups_at = "sprite_lists"

    def handle(self, live: Any) -> Any:
        """Give the sprite its `properties` now.

        Arcade makes that dictionary when it is first read, which may be as one player's game draws.
        """
        has_none_yet = getattr(live, "_properties", ()) is None
        if has_none_yet:
            live._properties = {}
        return live

    def restored(self, live: Sprite) -> None:
        for sprites in live.sprite_lists:
            arcade_lists.refresh(sprites, live)

    rolled_back = restored


class SpriteListAdapter(_ArcadeAdapter[SpriteList]):
    """For a sprite list. Its items are its spatial hash's cell size or None, then its sprites."""

    style: Style = "list"
    labels = ("spatial_hash",)
    is_group = True

    def items(self, live: SpriteList) -> Sequence[object]:
        return [arcade_lists.cell_size_of(live), *live.sprite_list]

    def fill(self, live: SpriteList, items: Items) -> None:
        arcade_lists.fill(live, cell_size=items[0], members=items[1:])

    def make(self, cls: type[SpriteList], items: Items) -> object:
        made = new_bare(cls)
        sys.modules["arcade"].SpriteList.__init__(made, lazy=True)  # which needs no window
        return made

    def keeps(self, attribute: str) -> bool:
        """Keep `_LIST_STATE`, and any attribute that the game has added."""
        if attribute in _LIST_STATE:
            return True
        arcades_own = attributes_set_by_library(sys.modules["arcade"].SpriteList)
        return attribute not in arcades_own and attribute != arcade_lists.UPKEEP

    def tidy(self, live: SpriteList) -> None:
        arcade_lists.tidy(live)

    def restored(self, live: SpriteList) -> None:
        arcade_lists.refresh_new_members(live)

    rolled_back = restored


class WindowAdapter(Adapter[object]):
    """For a window or a view that is itself the game. Only what the game adds to it is state."""

    def __init__(self, class_name: str) -> None:
        self.class_name = class_name

    def keeps(self, attribute: str) -> bool:
        """Keep an attribute unless Arcade's class gives it a default or sets it in a method."""
        cls = getattr(sys.modules["arcade"], self.class_name)
        has_default = hasattr(cls, attribute) and not callable(getattr(cls, attribute))
        return not has_default and attribute not in attributes_set_by_library(cls)


def _prepare() -> None:
    """Make Arcade's spatial hashes answer in a fixed order, if the game has imported Arcade."""
    hash_class = getattr(sys.modules.get("arcade"), "SpatialHash", None)
    if hash_class:
        arcade_answers.put_queries_in_order(hash_class)


ENGINE = Engine(
    adapters={
        **arcade_assets.ADAPTERS,
        "arcade.BasicSprite": SpriteAdapter(),
        "arcade.HitBox": HitBoxAdapter(),
        "arcade.SpriteList": SpriteListAdapter(),
        "arcade.View": WindowAdapter("View"),
        "arcade.Window": WindowAdapter("Window"),
    },
    local=frozenset(
        f"{package}.{name}" for package, names in _LOCAL_CLASSES.items() for name in names
    ),
    always_known={
        "arcade": (
            *("BasicSprite", "Sprite", "SpriteCircle", "SpriteSolidColor", "SpriteList", "Texture"),
            *("TextureAnimation", "TextureAnimationSprite", "TextureKeyframe", "Scene", "TileMap"),
            *("AnimatedWalkingSprite", "PhysicsEnginePlatformer", "PhysicsEngineSimple"),
        ),
        "arcade.hitbox": ("HitBox", "RotatableHitBox"),
        "arcade.sprite.mixins": ("PyMunk",),
        "arcade.types": ("Color", "Rect", "TiledObject"),
        "arcade.utils": ("Chain",),
        "pyglet.math": ("Vec2", "Vec3"),
        "pytiled_parser": ("Color", "OrderedPair", "Size"),
    },
    prepare=_prepare,
    named_assets=arcade_assets.named_assets,
)
