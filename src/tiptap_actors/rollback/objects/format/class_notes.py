"""A snapshot notes a few facts about each class, so that a restore can notice a patch.

For example, if today's `Player.__init__` sets `coins` and the snapshot's note lacks it, a restore
knows that the saved players have no such attribute because they are older than it.

To note one more fact:

1. Add a key with a default to `entries.Index`, and specify it in the docstring of this package.
   That docstring also says what a new key means for earlier releases.
2. Work the fact out here, and store it in `SnapshotWriter._add_class_notes`, in
   `identity.snapshot_writer`.
3. If the note has the names of classes or attributes, rename them in `_rename_index`, in
   `restore.renaming`. Otherwise the note keeps its old names after a restore with `renamed`.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Flag
from typing import TypeAlias

from tiptap_actors.rollback.objects.capture.nodes import TypeInfo
from tiptap_actors.rollback.objects.format.writer import Draft
from tiptap_actors.rollback.objects.introspection import classes
from tiptap_actors.rollback.objects.introspection.own_modules import is_the_games

_AttributesByClass: TypeAlias = dict[str, tuple[str, ...]]


class AssignedAttributes:
    """Finds the attributes that classes declare or set in `__init__`, reading each class once."""

    def __init__(self) -> None:
        self._cache: dict[TypeInfo, set[str]] = {}

    def by_class(self, draft: Draft) -> _AttributesByClass:
        """Return those attributes for each class in a draft whose instances have a `__dict__`.

        The result is the index's `assigned`. `restore.attributes` compares it with today's classes,
        to find the attributes that a patch has added or removed. Slots need no such note, since a
        shape lists them even when they are not set.
        """
        attributes: dict[str, set[str]] = defaultdict(set)
        for info in draft.entries_by_class:
            # With `is_class`, the entry is itself a class, and `info.cls` is only its metaclass.
            if info.has_dict and not info.is_class:
                if info not in self._cache:
                    declared = classes.defaults_of(info.cls)
                    self._cache[info] = classes.attributes_set_by_init(info.cls).union(declared)
                # Several type infos may have one name, as a root's and another instance's do.
                attributes[info.name] |= self._cache[info]
        return sort_attributes(attributes)


def skipped_attributes(draft: Draft) -> _AttributesByClass:
    """Return the attributes that each class's instances have, and that the snapshot leaves out.

    A restore warns if it makes a new object that lacks one. Roots are never made new.
    """
    attributes = defaultdict(set)
    for info, name in draft.encoder.local_attributes:  # skipped for the type of their values
        if is_the_games(info.cls) and not info.is_root:  # an engine's caches are no loss
            attributes[info.name].add(name)
    for info in draft.entries_by_class:  # skipped by name
        if not info.is_root:
            attributes[info.name].update(map(info.public_name, skipped_keys(info)))
    return sort_attributes(attributes)


def skipped_keys(info: TypeInfo) -> list[str]:
    """Return the attributes that `skip=` names, among those that a class's instances have had."""
    if info.is_asset or not info.catalog.skipped_names:
        return []
    keys = {key for instance_keys in info.tables for key in instance_keys}
    keys.update(slot.__name__ for slot in classes.slots_of(info.cls, object))
    return [key for key in keys if info.catalog.is_skipped_by_name(info, key)]


def flag_members(draft: Draft) -> dict[int, dict[str, int]]:
    """Return the members of each `enum.Flag` with their values, by the number of its shape.

    A flag is stored as its number, which means something else once a patch inserts a member.
    """
    flag_classes = {
        (info.module, info.name): info.cls
        for info in draft.entries_by_class
        if issubclass(info.cls, Flag) and not info.is_asset
    }
    members = {}
    for number, shape in enumerate(draft.index.shapes):
        if cls := flag_classes.get((shape.module, shape.name)):
            members[number] = {name: member.value for name, member in cls.__members__.items()}
    return members


def sort_attributes(attributes: Mapping[str, Iterable[str]]) -> _AttributesByClass:
    """Sort classes and their attributes, so that equal games store them alike.

    Classes with no attributes are dropped.
    """
    ordered = {name: tuple(sorted(attributes[name])) for name in sorted(attributes)}
    return {class_name: names for class_name, names in ordered.items() if names}
