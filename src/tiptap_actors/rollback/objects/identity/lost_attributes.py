"""Refuse a save that would lose an attribute of a value, such as a subclass of `Decimal` may have.

A snapshot stores such a value as the arguments from which its class makes it again. It cannot store
the attributes too, because a checksum counts whatever is stored, and the checksums in existing
replays do not count them. So each value that has attributes is made again on trial, and the two are
compared.
"""

from collections.abc import Container
from operator import attrgetter
from types import MemberDescriptorType

from tiptap_actors.errors import SnapshotError, escape_controls, short_repr
from tiptap_actors.rollback.objects.adapters import arrays, containers, functions, values
from tiptap_actors.rollback.objects.capture.nodes import MISSING, Capture, Node, TypeInfo, is_atom
from tiptap_actors.rollback.objects.capture.paths import PathTree
from tiptap_actors.rollback.objects.identity.names import UsableNames
from tiptap_actors.rollback.objects.introspection import classes
from tiptap_actors.rollback.objects.introspection.own_modules import is_the_games
from tiptap_actors.rollback.objects.search import own_attribute

_ADAPTERS_OF_ARGUMENTS = (
    arrays.NumpyScalarAdapter,
    containers.WeakRefAdapter,
    functions.PartialAdapter,
    values.RecordAdapter,
    values.TextValueAdapter,
)
"""The adapters that store only the arguments, for a type that a game can subclass."""


def refuse_lost_attributes(
    capture: Capture, roots: dict[str, int], names: UsableNames, original_ids: Container[int]
) -> None:
    """Raise SnapshotError if a value has an attribute that a restore would not give back."""
    all_infos = set(map(attrgetter("info"), capture.nodes))
    infos = set(filter(_can_lose_attributes, all_infos))
    if not infos:
        return

    for node in capture.nodes:
        lost_keys = _lost_keys(node) if node.info in infos else []
        if lost_keys and not _is_found_again(node, names, original_ids):
            path = PathTree(capture, roots).path_of(node)
            name = node.info.cls.__name__
            message = (
                f"{path} is a {name}, which is saved by its value alone, so it would lose its "
                f"attribute {short_repr(lost_keys[0])}. Keep the value and the attribute in an "
                "ordinary object, or skip the attribute"
            )
            raise SnapshotError(escape_controls(message))


def _can_lose_attributes(info: TypeInfo) -> bool:
    """Return whether a class is stored as its arguments, and its instances can hold more."""
    has_room = bool(info.cls.__dictoffset__) or is_the_games(info.cls)
    return has_room and isinstance(info.adapter, _ADAPTERS_OF_ARGUMENTS)


def _is_found_again(node: Node, names: UsableNames, original_ids: Container[int]) -> bool:
    """Return whether a restore takes the game's own object for a value, and does not make one.

    It does so for an original or a constant, but only of a type whose identity a save keeps.
    """
    if not node.info.has_identity:
        return False
    return id(node.live) in original_ids or names.name_of(node.live, is_asset=False) is not None


def _lost_keys(node: Node) -> list[str]:
    """Return the attributes that a value has, and would lack or have otherwise if made again."""
    keys = _keys_to_keep(node)
    if not keys:
        return []

    adapter = node.info.adapter
    arguments = list(adapter.items(adapter.handle(node.live)))
    try:
        remade = adapter.make(node.info.cls, arguments)
    except Exception:  # The class is the game's, and may need the attribute as an argument.
        return keys
    return [
        key
        for key in keys
        if not _is_same(own_attribute(node.live, key), own_attribute(remade, key))
    ]


def _keys_to_keep(node: Node) -> list[str]:
    """Return the attributes that are set on a value, less any that a restore need not give back.

    Those are the skipped ones, the cached properties, and Python's own, such as the `__name__` that
    `functools.update_wrapper` gives to a partial.
    """
    cls = node.info.cls
    keys = list(vars(node.live)) if cls.__dictoffset__ else []
    for owner in filter(is_the_games, cls.__mro__):
        keys += [key for key, slot in vars(owner).items() if type(slot) is MemberDescriptorType]

    class_names = [owner.__name__ for owner in cls.__mro__]
    left_out = node.info.catalog.skipped_attributes(class_names) | classes.cached_properties(cls)
    return [
        key
        for key in keys
        if key not in left_out
        and not key.startswith("__")
        and own_attribute(node.live, key) is not MISSING
    ]


def _is_same(live: object, remade: object) -> bool:
    """Return whether two attributes are one object, or equal values of the same plain type."""
    if live is remade:
        return True
    return is_atom(live) and type(live) is type(remade) and live == remade
