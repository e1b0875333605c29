"""These adapters are for Arcade 3. What it keeps for drawing and for quick collisions is not state.

That is left out, and brought up to date for each object that a rollback or a restore changes.
Scenes, tile maps and the physics engines are ordinary objects, and need no adapter.
"""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tiptap_actors.rollback.objects.adapters.base import Adapter, Handle, Items, Style, blank
from tiptap_actors.rollback.objects.adapters.classes import assigned_by_library
from tiptap_actors.rollback.objects.adapters.engines import arcade_assets, arcade_lists
from tiptap_actors.rollback.objects.adapters.engines.arcade_lists import Sprite, SpriteList
from tiptap_actors.rollback.objects.adapters.engines.engine import Engine

if TYPE_CHECKING:
    from arcade.hitbox import HitBox

_PROPERTIES = (
    *("angle", "blend", "color", "depth", "height", "hit_box", "points", "position"),
    *("properties", "scale", "texture", "velocity", "visible", "width"),
)
_LIST_STATE = frozenset({"_blend", "_color", "_spatial_hash_cell_size", "_visible", "properties"})
_LOCAL = {
    "arcade": "Window View Section SectionManager UIManager UIWidget Text Shape "
    "ShapeElementList Camera2D Projector _StaticCamera TextureCacheManager TextureAtlasBase "
    "Buffer ComputeShader Context Framebuffer Geometry Program Query Sampler Texture2D "
    "TextureArray VertexArray ShadertoyBase LightLayer",
    "pyglet": "BaseWindow Batch Group ShapeBase Sprite TextLayout Player Clock KeyStateHandler "
    "MouseStateHandler Controller ControllerManager Joystick",
    "pytiled_parser": "TiledMap",  # the parsed file, which is full of paths
}


class _ArcadeAdapter(Adapter[Handle]):
    def aliases(self, cls: type) -> dict[str, str]:
        return {f"_{n}": n for n in _PROPERTIES if isinstance(getattr(cls, n, None), property)}


class HitBoxAdapter(_ArcadeAdapter["HitBox"]):
    def handle(self, live: "HitBox") -> "HitBox":
        """A list of points may be a texture's too, which a restore could not share again."""
        if type(getattr(live, "_points", None)) is list:
            live._points = tuple(map(tuple, live._points))  # type: ignore[arg-type]
        return live

    def keeps(self, attribute: str) -> bool:
        return attribute not in ("_adjusted_points", "_adjusted_cache_dirty")

    def restored(self, live: "HitBox") -> None:
        live._adjusted_cache_dirty = True

    rolled_back = restored


class SpriteAdapter(_ArcadeAdapter[Sprite]):
    has_slots, groups_at = True, "sprite_lists"

    def handle(self, live: Any) -> Any:
        """`properties` is made when it is first read, which may be as the game draws."""
        if getattr(live, "_properties", ()) is None:
            live._properties = {}
        return live

    def restored(self, live: Sprite) -> None:
        for sprites in live.sprite_lists:
            arcade_lists.refresh(sprites, live)

    rolled_back = restored


class SpriteListAdapter(_ArcadeAdapter[SpriteList]):
    """Its items are the cell size of its spatial hash, or None, and then its sprites."""

    style: Style = "list"
    labels, is_group = ("spatial_hash",), True

    def items(self, live: SpriteList) -> Sequence[object]:
        return [arcade_lists.cell_size(live), *live.sprite_list]

    def fill(self, live: SpriteList, items: Items) -> None:
        arcade_lists.fill(live, items[0], items[1:])

    def make(self, cls: type[SpriteList], items: Items) -> object:
        sys.modules["arcade"].SpriteList.__init__(made := blank(cls), lazy=True)
        return made

    def keeps(self, attribute: str) -> bool:
        own = assigned_by_library(sys.modules["arcade"].SpriteList)
        return attribute in _LIST_STATE or attribute not in own | {arcade_lists.UPKEEP}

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
        cls = getattr(sys.modules["arcade"], self.class_name)
        has_default = hasattr(cls, attribute) and not callable(getattr(cls, attribute))
        return not has_default and attribute not in assigned_by_library(cls)


def _prepare() -> None:
    if hash_class := getattr(sys.modules.get("arcade"), "SpatialHash", None):
        arcade_lists.put_queries_in_order(hash_class)


ENGINE = Engine(
    adapters={
        **arcade_assets.ADAPTERS,
        "arcade.BasicSprite": SpriteAdapter(),
        "arcade.HitBox": HitBoxAdapter(),
        "arcade.SpriteList": SpriteListAdapter(),
        "arcade.View": WindowAdapter("View"),
        "arcade.Window": WindowAdapter("Window"),
    },
    local=frozenset(f"{home}.{name}" for home, names in _LOCAL.items() for name in names.split()),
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
    named_assets=arcade_assets.built_in,
)
