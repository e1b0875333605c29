"""This module keeps up what an Arcade sprite list derives from its sprites.

A list gives each sprite a *slot* in the buffers that it draws from, and has an index buffer with
those slots in drawing order. It may also have a *spatial hash*, a grid of cells that finds the
sprites near a point. All of that depends on what has happened on this machine, so none of it is
saved. The game must not be able to tell, so after a load it is rebuilt in two stages:

1. `fill` gives the list its sprites and their slots. The sprites may not be loaded yet.
2. Once all is loaded, `refresh` writes each new or changed sprite to the buffers and the hash.

`tidy` keeps the hash of a game that never rolls back the same as one that was rebuilt.
"""

import sys
from array import array
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import arcade

Sprite: TypeAlias = "arcade.BasicSprite"
SpriteList: TypeAlias = "arcade.SpriteList[Any]"

UPKEEP = "_rollback_upkeep"
"""The attribute in which a list has its `_Upkeep`."""

_hit_box_of = attrgetter("_hit_box")


class _Upkeep:
    """What this module remembers about one sprite list. It is not state."""

    def __init__(self) -> None:
        self.new_members: list[Sprite] = []
        """The sprites that `fill` has added, and that are not yet in the buffers or the hash.
        If `fill` has replaced the hash, these are all the list's sprites."""
        self.hit_boxes: list[object] = []
        """The hit boxes that the list's sprites had at the last `tidy`."""
        self.refreshed: set[Sprite] = set()
        """The sprites that were refreshed since the last `tidy`. For those, the hash may have been
        given another hit box than the one in `hit_boxes`."""
        self.indexes: dict[Sprite, int] = {}
        """Where each sprite last was in the list."""


def _upkeep_of(sprites: SpriteList) -> _Upkeep:
    """Return a list's upkeep, which is made when it is first needed."""
    upkeep: _Upkeep | None = vars(sprites).get(UPKEEP)
    if upkeep is None:
        upkeep = _Upkeep()
        vars(sprites)[UPKEEP] = upkeep
    return upkeep


def cell_size_of(sprites: SpriteList) -> int | None:
    """Return the size of a cell of the list's spatial hash, or None if it has no hash."""
    return None if sprites.spatial_hash is None else sprites.spatial_hash.cell_size


def fill(sprites: SpriteList, cell_size: int | None, members: list[Sprite]) -> None:
    """Give a list these sprites, and a hash with this cell size. `refresh_new_members` must follow.

    Raises ValueError if a sprite is given twice, as it may be by a damaged snapshot.
    """
    upkeep = _upkeep_of(sprites)
    wanted = set(members)
    if len(wanted) < len(members):
        raise ValueError("it has a sprite twice")

    if cell_size != cell_size_of(sprites):
        if cell_size is None:
            sprites.spatial_hash = None
        else:
            sprites.spatial_hash = sys.modules["arcade"].SpatialHash(cell_size)
        upkeep.new_members += members

    # Free the slots of the sprites that leave, and give slots to those that join.
    slots = sprites.sprite_slot
    for sprite in slots.keys() - wanted:
        sprites._sprite_buffer_free_slots.append(slots.pop(sprite))
        _remove_from_hash(sprites, sprite)
    for sprite in wanted.difference(slots):
        slots[sprite] = sprites._next_slot()
        upkeep.new_members.append(sprite)

    sprites.sprite_list[:] = members
    _write_drawing_order(sprites, members)


def _write_drawing_order(sprites: SpriteList, members: list[Sprite]) -> None:
    """Fill the list's index buffer with the slot of each member in turn."""
    sprites._sprite_index_slots = len(members)
    while sprites._idx_capacity < len(members):
        sprites._grow_index_buffer()

    order = sprites._sprite_index_data
    order[: len(members)] = array(order.typecode, map(sprites.sprite_slot.__getitem__, members))
    sprites._sprite_index_changed = True


def refresh_new_members(sprites: SpriteList) -> None:
    """Write the sprites that `fill` has added into the list's buffers and its hash.

    `fill` cannot do that itself, since it may run before those sprites are loaded.
    """
    upkeep = _upkeep_of(sprites)
    new_members = upkeep.new_members
    upkeep.new_members = []
    for sprite in new_members:
        refresh(sprites, sprite)


def refresh(sprites: SpriteList, sprite: Sprite) -> None:
    """Write a sprite as it now is into the list's buffers and its hash, if the list has it."""
    if sprite not in sprites.sprite_slot:
        return

    sprites._update_all(sprite)
    if sprites.spatial_hash is not None:
        sprite._hit_box._adjusted_cache_dirty = True  # its own adapter may not have run yet
        _rehash(sprites, sprite)
        _upkeep_of(sprites).refreshed.add(sprite)


def tidy(sprites: SpriteList) -> None:
    """Move to the right cells each sprite whose hit box may have been replaced since the last call.

    Arcade leaves a sprite in its old cells when it gets a new hit box. A rollback would move it, so
    a game that had rolled back would find other collisions than one that had not.
    """
    if sprites.spatial_hash is None:
        return

    upkeep = _upkeep_of(sprites)
    stale = upkeep.refreshed
    upkeep.refreshed = set()

    hit_boxes = list(map(_hit_box_of, sprites.sprite_list))
    if hit_boxes != upkeep.hit_boxes:
        known = set(upkeep.hit_boxes)
        stale.update(sprite for sprite in sprites.sprite_list if sprite._hit_box not in known)

    for sprite in stale:
        if sprite in sprites.sprite_slot:
            _rehash(sprites, sprite)
    upkeep.hit_boxes = hit_boxes


def _remove_from_hash(sprites: SpriteList, sprite: Sprite) -> None:
    if sprites.spatial_hash is not None and sprite in sprites.spatial_hash.buckets_for_sprite:
        sprites.spatial_hash.remove(sprite)


def _rehash(sprites: SpriteList, sprite: Sprite) -> None:
    """Put a sprite in the cells of the list's hash that its hit box covers now."""
    _remove_from_hash(sprites, sprite)
    if sprites.spatial_hash is not None:
        sprites.spatial_hash.add(sprite)


def indexes_in(sprites: SpriteList, wanted: set[Sprite]) -> dict[Sprite, int]:
    """Return a dictionary that has the index in the list of at least the wanted sprites.

    It is cached, and made again only when it is wrong for one of those.
    """
    upkeep = _upkeep_of(sprites)
    members = sprites.sprite_list
    for sprite in wanted:
        index = upkeep.indexes.get(sprite, len(members))
        if index >= len(members) or members[index] is not sprite:
            upkeep.indexes = dict(zip(members, range(len(members)), strict=True))
            break
    return upkeep.indexes
