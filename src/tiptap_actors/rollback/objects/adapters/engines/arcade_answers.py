"""This module makes Arcade's spatial hashes answer in the same order on every machine.

A spatial hash gives its *answer* to a query as a set of sprites. Such a set's order goes by the
sprites' addresses, so each process would handle collisions in another order, and the games would
diverge. So the queries are wrapped to return an `_InOrder`, which is still a set, but gives
its sprites in the order of the sprite list that owns the hash.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, wraps
from typing import TYPE_CHECKING, Any, TypeAlias

from tiptap_actors.rollback.objects.adapters.engines.arcade_lists import Sprite, indexes_in

if TYPE_CHECKING:
    import arcade

_SpatialHash: TypeAlias = "arcade.SpatialHash[Any]"

_QUERIES = "get_sprites_near_sprite", "get_sprites_near_point", "get_sprites_near_rect"
_SET_METHODS = (
    *("copy", "difference", "intersection", "symmetric_difference", "union"),
    *("symmetric_difference_update", "update", "__ior__", "__ixor__"),
    *("__and__", "__or__", "__sub__", "__xor__", "__rand__", "__ror__", "__rsub__", "__rxor__"),
)
"""The methods of `set` that return a new set, or that may add another set's members."""


class _InOrder(set[Sprite]):
    """A set of sprites that gives them in the order of their `places`.

    Sprites that have no place, because the game added them, come last and by position. The sets
    that its own operators and methods return are ordered too.

    A game may keep an answer in its state, so the names of this class and of its slot are stored.
    """

    __slots__ = ("places",)
    places: dict[Sprite, int]

    def __iter__(self) -> Iterator[Sprite]:
        members = list(set.__iter__(self))
        if len(members) < 2:
            return iter(members)

        placed = sorted(filter(self.places.__contains__, members), key=self.places.__getitem__)
        if len(placed) == len(members):
            return iter(placed)

        added = [sprite for sprite in members if sprite not in self.places]
        added.sort(key=_position_of)
        if _any_share_a_position(added):
            raise ValueError(
                "two sprites that were added to a spatial hash's answer are at the same position, "
                "so each machine would give them in another order; join lists instead of sets"
            )
        return iter(placed + added)

    def pop(self) -> Sprite:
        """Remove and return the first sprite in the answer's order."""
        first = next(iter(self), None)
        if first is None:
            raise KeyError("pop from an empty set")
        self.remove(first)
        return first


def _wrap_set_method(method: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a method of `set`, so that its result has the order of the answers that went into it."""

    @wraps(method)
    def ordered_method(self: _InOrder, *others: object) -> Any:
        answers = [operand for operand in (self, *others) if isinstance(operand, _InOrder)]
        order = dict.fromkeys(sprite for answer in answers for sprite in _placed_members(answer))

        result = method(self, *others)
        if result is NotImplemented:
            return result
        changed_in_place = result is None or result is self
        if changed_in_place:
            self.places = _places_of(order)
            return result
        return _new_answer(result, order)

    return ordered_method


for _name in _SET_METHODS:
    setattr(_InOrder, _name, _wrap_set_method(getattr(set, _name)))


def _new_answer(members: set[Sprite], order: Iterable[Sprite]) -> _InOrder:
    """Return an answer with these members, placed as they come in `order`."""
    answer = _InOrder(members)
    answer.places = _places_of(filter(members.__contains__, order))
    return answer


def _placed_members(answer: _InOrder) -> list[Sprite]:
    """Return, in order, the sprites that have a place and are still in the answer."""
    return [sprite for sprite in answer.places if sprite in answer]


def _places_of(sprites: Iterable[Sprite]) -> dict[Sprite, int]:
    return {sprite: place for place, sprite in enumerate(sprites)}


@cache  # so that a class is wrapped only once
def put_queries_in_order(hash_class: type) -> None:
    """Wrap the queries of Arcade's `SpatialHash`, for the whole process.

    The class itself is changed, since a step may ask a list that is new, or that no state holds.
    """
    for name in _QUERIES:
        setattr(hash_class, name, _wrap_query(getattr(hash_class, name)))


def _wrap_query(query: Callable[..., set[Sprite]]) -> Callable[..., set[Sprite]]:
    """Wrap a query of a spatial hash, so that it returns an `_InOrder`."""

    @wraps(query)
    def ordered_query(spatial_hash: _SpatialHash, *arguments: object, **keywords: object) -> Any:
        near = query(spatial_hash, *arguments, **keywords)
        order = near if len(near) < 2 else _sort_sprites(near, spatial_hash)
        return _new_answer(near, order)

    return ordered_query


def _sort_sprites(near: set[Sprite], spatial_hash: _SpatialHash) -> list[Sprite]:
    """Return the sprites in the order of the list that owns the hash.

    If no list owns it, sort them by position, and then in the order in which they were added.
    """
    any_sprite = next(iter(near))  # a hash does not know its list, but its sprites do
    for sprites in any_sprite.sprite_lists:
        if sprites.spatial_hash is spatial_hash and near <= sprites.sprite_slot.keys():
            return sorted(near, key=indexes_in(sprites, near).__getitem__)

    if _any_share_a_position(near):  # only then is it worth reading the whole hash
        in_order_added = filter(near.__contains__, spatial_hash.buckets_for_sprite)
        return sorted(in_order_added, key=_position_of)
    return sorted(near, key=_position_of)


def _position_of(sprite: Sprite) -> tuple[float, ...]:
    return tuple(sprite.position)


def _any_share_a_position(sprites: Collection[Sprite]) -> bool:
    return len(set(map(_position_of, sprites))) < len(sprites)
