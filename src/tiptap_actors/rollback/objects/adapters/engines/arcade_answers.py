"""Arcade's spatial hash answers with a set. This module gives it one order on every machine."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import arcade

Sprite: TypeAlias = "arcade.BasicSprite"

_SET_METHODS = (
    *("copy", "difference", "intersection", "symmetric_difference", "union"),
    *("symmetric_difference_update", "update", "__ior__", "__ixor__"),
    *("__and__", "__or__", "__sub__", "__xor__", "__rand__", "__ror__", "__rsub__", "__rxor__"),
)


class _InOrder(set[Sprite]):
    """A hash's answer. Arcade's own set goes by addresses, so each process has another order.

    Its sprites come in the order of their `places`. Those that have none, because the game added
    them, come last and by position. The sets that its own operators and methods give are like it.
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
        added = sorted((each for each in members if each not in self.places), key=position_of)
        if any_share_a_position(added):
            raise ValueError(
                "two sprites that were added to a spatial hash's answer are at the same position, "
                "so each machine would give them in another order; join lists instead of sets"
            )
        return iter(placed + added)

    def pop(self) -> Sprite:
        first = next(iter(self), None)
        if first is None:
            raise KeyError("pop from an empty set")
        self.remove(first)
        return first


def _keeping_order(method: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a method of `set`, so that its result has the order of the answers that went into it."""

    @wraps(method)
    def ordered_method(self: _InOrder, *others: object) -> Any:
        answers = [each for each in (self, *others) if isinstance(each, _InOrder)]
        known = dict.fromkeys(sprite for answer in answers for sprite in _placed_in(answer))
        result = method(self, *others)
        if result is None or result is self:
            self.places = _numbered(known)
            return result
        return result if result is NotImplemented else ordered(result, known)

    return ordered_method


for _name in _SET_METHODS:
    setattr(_InOrder, _name, _keeping_order(getattr(set, _name)))


def ordered(found: set[Sprite], in_order: Iterable[Sprite]) -> _InOrder:
    """Return the sprites of `found`, as a set that gives them in this order."""
    answer = _InOrder(found)
    answer.places = _numbered(filter(found.__contains__, in_order))
    return answer


def _placed_in(answer: _InOrder) -> list[Sprite]:
    return [sprite for sprite in answer.places if sprite in answer]


def _numbered(sprites: Iterable[Sprite]) -> dict[Sprite, int]:
    return {sprite: number for number, sprite in enumerate(sprites)}


def position_of(sprite: Sprite) -> tuple[float, ...]:
    return tuple(sprite.position)


def any_share_a_position(sprites: Collection[Sprite]) -> bool:
    return len(set(map(position_of, sprites))) < len(sprites)
