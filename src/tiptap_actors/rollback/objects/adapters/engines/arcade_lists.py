"""This module keeps up what an Arcade sprite list derives from its sprites.

A list gives each sprite a slot in the buffers that it draws from, and may have a spatial hash.
Both depend on all that has happened on this machine, so neither is saved. The game must not be
able to tell, so a hash is made to answer from its sprites as they are, and in the list's order.
"""

import sys
from array import array
from collections.abc import Callable
from functools import cache, wraps
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeAlias

from tiptap_actors.rollback.objects.adapters.engines.arcade_answers import (
    any_share_a_position,
    ordered,
    position_of,
)

if TYPE_CHECKING:
    import arcade

Sprite: TypeAlias = "arcade.BasicSprite"
SpriteList: TypeAlias = "arcade.SpriteList[Any]"
Cells: TypeAlias = "arcade.SpatialHash[Any]"

UPKEEP = "_rollback_upkeep"
"""The attribute in which a list has its `_Upkeep`."""

_QUERIES = "get_sprites_near_sprite", "get_sprites_near_point", "get_sprites_near_rect"
_hit_box_of = attrgetter("_hit_box")


class _Upkeep:
    def __init__(self) -> None:
        self.new_members: list[Sprite] = []
        """Those that have been given a slot, which is still empty."""
        self.hit_boxes: list[object] = []
        """Those that the hash had after the last step."""
        self.refreshed: set[Sprite] = set()
        self.places: dict[Sprite, int] = {}
        """Where each sprite last was in the list."""


def cell_size(sprites: SpriteList) -> int | None:
    return None if sprites.spatial_hash is None else sprites.spatial_hash.cell_size


def fill(sprites: SpriteList, size: int | None, members: list[Sprite]) -> None:
    """The members may not be loaded yet, so `refresh_new_members` must follow."""
    slots, wanted, upkeep = sprites.sprite_slot, set(members), _upkeep_of(sprites)
    if len(wanted) < len(members):
        raise ValueError("it has a sprite twice")
    if size != cell_size(sprites):
        sprites.spatial_hash = None if size is None else sys.modules["arcade"].SpatialHash(size)
        upkeep.new_members += members
    for sprite in slots.keys() - wanted:
        sprites._sprite_buffer_free_slots.append(slots.pop(sprite))
        _unhash(sprites, sprite)
    for sprite in wanted.difference(slots):
        slots[sprite] = sprites._next_slot()
        upkeep.new_members.append(sprite)
    sprites.sprite_list[:] = members
    sprites._sprite_index_slots = len(members)
    while sprites._idx_capacity < len(members):
        sprites._grow_index_buffer()
    order = sprites._sprite_index_data
    order[: len(members)] = array(order.typecode, map(slots.__getitem__, members))
    sprites._sprite_index_changed = True


def refresh_new_members(sprites: SpriteList) -> None:
    upkeep = _upkeep_of(sprites)
    members, upkeep.new_members = upkeep.new_members, []
    for sprite in members:
        refresh(sprites, sprite)


def refresh(sprites: SpriteList, sprite: Sprite) -> None:
    """Write a sprite as it now is into the list's buffers and its hash."""
    if sprite in sprites.sprite_slot:
        sprites._update_all(sprite)
        if sprites.spatial_hash is not None:
            sprite._hit_box._adjusted_cache_dirty = True  # its own turn may be yet to come
            _rehash(sprites, sprite)
            _upkeep_of(sprites).refreshed.add(sprite)


def tidy(sprites: SpriteList) -> None:
    """Arcade leaves a sprite in its old cells when it gets a new hit box. A rollback would not."""
    if sprites.spatial_hash is None:
        return
    upkeep, hit_boxes = _upkeep_of(sprites), list(map(_hit_box_of, sprites.sprite_list))
    stale, upkeep.refreshed = upkeep.refreshed, set()
    if hit_boxes != upkeep.hit_boxes:
        known = set(upkeep.hit_boxes)
        stale.update(each for each in sprites.sprite_list if each._hit_box not in known)
    for sprite in filter(sprites.sprite_slot.__contains__, stale):
        _rehash(sprites, sprite)
    upkeep.hit_boxes = hit_boxes


def _upkeep_of(sprites: SpriteList) -> _Upkeep:
    upkeep: _Upkeep | None = vars(sprites).get(UPKEEP)
    if upkeep is None:
        upkeep = vars(sprites)[UPKEEP] = _Upkeep()
    return upkeep


def _unhash(sprites: SpriteList, sprite: Sprite) -> None:
    if sprites.spatial_hash is not None and sprite in sprites.spatial_hash.buckets_for_sprite:
        sprites.spatial_hash.remove(sprite)


def _rehash(sprites: SpriteList, sprite: Sprite) -> None:
    _unhash(sprites, sprite)
    if sprites.spatial_hash is not None:
        sprites.spatial_hash.add(sprite)


@cache
def put_queries_in_order(hash_class: type) -> None:
    """The class is changed, since a step may ask a list that is new, or that no state holds."""
    for name in _QUERIES:
        setattr(hash_class, name, _in_order(getattr(hash_class, name)))


def _in_order(query: Callable[..., set[Sprite]]) -> Callable[..., set[Sprite]]:
    @wraps(query)
    def ordered_query(cells: Cells, *arguments: object, **keywords: object) -> set[Sprite]:
        found = query(cells, *arguments, **keywords)
        return ordered(found, found if len(found) < 2 else _sorted(found, cells))

    return ordered_query


def _sorted(found: set[Sprite], cells: Cells) -> list[Sprite]:
    """Sort as the hash's list does. With no list, sort by position, and then as they were added."""
    for sprites in next(iter(found)).sprite_lists:
        if sprites.spatial_hash is cells and found <= sprites.sprite_slot.keys():
            return sorted(found, key=_places_in(sprites, found).__getitem__)
    if any_share_a_position(found):  # only then is it worth reading the whole hash
        return sorted(filter(found.__contains__, cells.buckets_for_sprite), key=position_of)
    return sorted(found, key=position_of)


def _places_in(sprites: SpriteList, wanted: set[Sprite]) -> dict[Sprite, int]:
    upkeep, members = _upkeep_of(sprites), sprites.sprite_list
    for sprite in wanted:
        at = upkeep.places.get(sprite, len(members))
        if at >= len(members) or members[at] is not sprite:
            upkeep.places = dict(zip(members, range(len(members)), strict=True))
            break
    return upkeep.places
