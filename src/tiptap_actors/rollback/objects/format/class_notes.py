"""A snapshot notes a few facts about each class, so that a restore can see a patch."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Flag

from tiptap_actors.rollback.objects.adapters import classes
from tiptap_actors.rollback.objects.adapters.registry import is_the_games
from tiptap_actors.rollback.objects.capture.nodes import TypeInfo
from tiptap_actors.rollback.objects.format.writer import Written

_ByClass = dict[str, tuple[str, ...]]


class Assigned:
    """The attributes that classes declare, or set in `__init__`. Each class is read only once."""

    def __init__(self) -> None:
        self._by_info: dict[TypeInfo, set[str]] = {}

    def by_class(self, written: Written) -> _ByClass:
        attributes: dict[str, set[str]] = defaultdict(set)
        for info in written.places:
            if info.has_dict and not info.is_class:
                if info not in self._by_info:
                    declared = classes.defaults_of(info.cls)
                    self._by_info[info] = classes.initialised_by(info.cls).union(declared)
                attributes[info.name] |= self._by_info[info]
        return in_order(attributes)


def skipped(written: Written) -> _ByClass:
    """Return the attributes that each class's instances have, and that the snapshot leaves out."""
    attributes = defaultdict(set)
    for info, name in written.encoder.local_attributes:
        if is_the_games(info.cls) and not info.is_root:  # an engine's caches are no loss
            attributes[info.name].add(name)
    for info in written.places:
        if not info.is_root and (keys := skipped_keys(info)):
            attributes[info.name].update(map(info.public_name, keys))
    return in_order(attributes)


def skipped_keys(info: TypeInfo) -> list[str]:
    """Return the attributes that `skip=` names, of those that a class's instances have had."""
    if info.is_asset or not info.catalog.skipped_names:
        return []
    keys = {key for table in info.tables for key in table}
    keys.update(slot.__name__ for slot in classes.slots_of(info.cls, object))
    return [key for key in keys if info.catalog.is_skipped_by_name(info, key)]


def flags(written: Written) -> dict[int, dict[str, int]]:
    """Return the members of each `enum.Flag` with their values, by the number of its shape.

    A flag is stored as its number, which means something else once a patch inserts a member.
    """
    flag_classes = {
        (info.module, info.name): info.cls
        for info in written.places
        if issubclass(info.cls, Flag) and not info.is_asset
    }
    members = {}
    for number, shape in enumerate(written.index.shapes if flag_classes else ()):
        if cls := flag_classes.get((shape.module, shape.name)):
            members[number] = {name: member.value for name, member in cls.__members__.items()}
    return members


def in_order(attributes: Mapping[str, Iterable[str]]) -> _ByClass:
    """Return the attributes sorted, so that equal games store them alike, without empty classes."""
    ordered = {name: tuple(sorted(attributes[name])) for name in sorted(attributes)}
    return {name: names for name, names in ordered.items() if names}
