"""Rewrite a saved graph so that it uses today's names of classes, attributes and enum members.

This happens before anything is matched, so the rest of a restore sees only today's names. The user
gives the changes in the table `renamed`:

    "Enemy": "Foe"            A class, or a function.
    "Player.gold": "coins"    An attribute or a method, in that class and its subclasses.
    "Player.gold": None       The attribute is dropped.
    "Mood.ANGYR": "ANGRY"     A member of an enum.

Here, an *attribute* of a class is any name within it: an instance's attribute, a method, a named
tuple's field or an enum's member. The rules are the same as for a roster's names:

- A name that the game still has stays as it is.
- Chains are followed, so `gold` to `coins` and `coins` to `money` opens the saves of both releases.
- A name that was renamed is *retired*. If the game has both `gold` and `coins`, nobody can tell
  which of them a save means by `gold`, so that is a ValueError.

An `enum.Flag` is saved as a number, which changes its meaning when a patch inserts a member.
`renumber_flags` corrects such numbers, whether or not there is a table.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from enum import Enum, Flag
from functools import cache, partial
from typing import TypeAlias

import msgspec

from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.rollback.objects.capture.nodes import Node
from tiptap_actors.rollback.objects.format.entries import Entry, Index, Shape
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.introspection import classes
from tiptap_actors.rollback.objects.introspection.naming import name_of
from tiptap_actors.rollback.objects.restore.known_classes import KnownClasses, code_name_of
from tiptap_actors.roster.saves.renaming import rename_chain

_CLASS_AND_ATTRIBUTE = re.compile(r"(\w+)\.(\w+)")
_DROPPED_PREFIX = "(dropped) "
"""Marks a saved flag that `renamed` drops, so that its bits are cleared without an error."""

_NewNames: TypeAlias = Mapping[str, str | None]
"""The new name for each old one, or None for one that is dropped."""


class Renames:
    """The table `renamed`, applied to today's classes: it gives today's name for a saved one."""

    def __init__(self, renamed: _NewNames, known_classes: KnownClasses) -> None:
        """Raise ValueError if the game still has a name that the table retires."""
        self._renamed = renamed
        self._known_classes = known_classes
        self._class_name_today = cache(self._find_class_name_today)
        self._attribute_renames = cache(self._find_attribute_renames)
        for old_name in renamed:
            self._refuse_if_retired(old_name)

    def name_today(self, module: str, name: str) -> str:
        """Return today's name for a class, a function, or a name within a class like `Mob.LOOT`."""
        new_name = self._class_name_today(module, name)
        if new_name != name:
            return new_name

        dotted = _CLASS_AND_ATTRIBUTE.match(name)
        if not dotted:
            return name
        saved_class_name, attribute = dotted.groups()
        class_name = self._class_name_today(module, saved_class_name)
        cls = self._known_classes.find(module, class_name)
        if isinstance(cls, type):
            attribute = self._attribute_renames(cls).get(attribute) or attribute
        return f"{class_name}.{attribute}{name[dotted.end() :]}"

    def for_shape(self, shape: Shape) -> _NewNames:
        """Return the renames of the attributes of a saved shape's class."""
        cls = self._known_classes.find(shape.module, self.name_today(shape.module, shape.name))
        return self._attribute_renames(cls) if isinstance(cls, type) else {}

    def for_scope(self, scope_name: str) -> _NewNames:
        """Return the renames of the variables of a module or a class that is itself a root.

        The table has them under that scope's name, as in `"settings.gold": "coins"`.
        """
        pairs = self._pairs_within([scope_name])
        return {old_name: rename_chain(old_name, pairs)[-1] for old_name in pairs}

    def _refuse_if_retired(self, old_name: str) -> None:
        """Raise ValueError if one module or one class has both this name and a later one.

        Following a chain raises that error, so the calls here are made only as checks.
        """
        for module in self._known_classes.definitions_by_module(old_name):
            is_defined = partial(self._is_defined_in, module)
            _follow_chain(old_name, self._renamed, is_defined, "classes or functions")

        # If the name is an attribute's, check its class under each name that the class has had.
        old_class_name = old_name.rpartition(".")[0]
        for class_name in filter(None, rename_chain(old_class_name, self._renamed)):
            for cls in self._known_classes.definitions_by_module(class_name).values():
                if isinstance(cls, type):
                    self._attribute_renames(cls)

    def _is_defined_in(self, module: str, name: str) -> bool:
        return module in self._known_classes.definitions_by_module(name)

    def _find_class_name_today(self, module: str, name: str) -> str:
        """Return today's name for a class or a function that the table may rename as a whole."""
        if name not in self._renamed or self._is_defined_in(module, name):
            return name

        chain = list(filter(None, rename_chain(name, self._renamed)))
        for later_name in chain[1:]:
            if self._known_classes.find(module, later_name):
                return later_name

        if "." in name:
            return name  # it is an attribute, which `name_today` renames within its class
        if self._known_classes.find(module, name):
            return name  # it has moved to another module
        return chain[-1]

    def _find_attribute_renames(self, cls: type) -> _NewNames:
        """Return today's name for each renamed attribute of a class and of its bases."""
        pairs = self._pairs_within(map(name_of, cls.__mro__))
        if not pairs:
            return {}
        is_defined = _attributes_of_class(cls).__contains__
        description = f"members of {name_of(cls)}"
        return {name: _follow_chain(name, pairs, is_defined, description) for name in pairs}

    def _pairs_within(self, class_names: Iterable[str]) -> _NewNames:
        """Return the table's pairs for the attributes of these classes, without the classes' names.

        A pair also counts if it is written with an earlier name of its class.
        """
        wanted_classes = set(class_names)
        pairs = {}
        for old_name, new_name in self._renamed.items():
            class_name, _, attribute = old_name.rpartition(".")
            if not wanted_classes.isdisjoint(rename_chain(class_name, self._renamed)):
                pairs[attribute] = None if new_name is None else new_name.rpartition(".")[2]
        return pairs


def _attributes_of_class(cls: type) -> set[str]:
    """Return the attributes that a class has today.

    A property or an enum's alias does not count, so a game may keep an old name working as one.
    """
    if issubclass(cls, Enum):
        return {name for name, member in cls.__members__.items() if member.name == name}

    defined: set[str] = set()
    for base in cls.__mro__:
        defined.update(key for key, value in vars(base).items() if not isinstance(value, property))
    return defined | classes.attributes_set_by_init(cls) | classes.defaults_of(cls).keys()


def _follow_chain(
    name: str, renamed: _NewNames, is_defined: Callable[[str], bool], description: str
) -> str | None:
    """Return the name in a chain of renames that the game has, or else the end of the chain.

    Raises ValueError if the game has two of them. `description` says what they name.
    """
    chain = rename_chain(name, renamed)
    defined = [link for link in chain if link is not None and is_defined(link)]
    if len(defined) > 1:
        old, new = defined[:2]
        raise ValueError(
            f"renamed leads from {old!r} to {new!r}, and the game has both as {description}, so "
            f"nobody can tell which of them a save means by {old!r}; a name that was renamed is "
            f"retired, so give today's {old!r} another name"
        )
    return defined[0] if defined else chain[-1]


def apply_renames(saved: Graph, renames: Renames, roots: Mapping[str, Node]) -> None:
    """Rewrite the shapes, the entries and the index of a saved graph to use today's names.

    `roots` has the running game's roots, by their names in the State. They are needed for a root
    that is a module or a class. Its saved shape is called just "namespace", so only the live root
    can tell under which name `renamed` has its variables.
    """
    # `attribute_renames` and `new_shapes` are both keyed by the id of a saved shape.
    attribute_renames = {id(shape): renames.for_shape(shape) for shape in saved.index.shapes}
    for root_name, root in saved.roots.items():
        if saved.entries[root].shape.name == "namespace" and root_name in roots:
            scope_name = getattr(roots[root_name].live, "__name__", "")
            shape = _give_own_shape(saved, root)
            attribute_renames[id(shape)] = renames.for_scope(scope_name)
    new_shapes = {
        id(shape): _rename_shape(shape, renames, attribute_renames[id(shape)])
        for shape in saved.index.shapes
    }

    for entry_number, entry in enumerate(saved.entries):
        shape_id = id(entry.shape)
        # A value may hold the name of a class or a function, even if its shape is unchanged.
        if new_shapes[shape_id] is not entry.shape or entry_number >= saved.first_value:
            saved.entries[entry_number] = _rename_entry(
                entry, new_shapes[shape_id], renames, attribute_renames[shape_id]
            )
    _rename_index(saved.index, new_shapes, renames, attribute_renames)


def _give_own_shape(saved: Graph, entry_number: int) -> Shape:
    """Give an entry a copy of its shape, and return that.

    Two modules or classes with the same variables share a shape, but each has its own renames.
    """
    entry = saved.entries[entry_number]
    shape = msgspec.structs.replace(entry.shape)
    saved.index.shapes.append(shape)
    saved.entries[entry_number] = entry._replace(shape=shape)
    return shape


def _rename_shape(shape: Shape, renames: Renames, attribute_renames: _NewNames) -> Shape:
    """Return a shape under today's names, or the very same shape if no rename bears on it."""
    class_name = renames.name_today(shape.module, shape.name)
    if class_name == shape.name and not attribute_renames:
        return shape

    attributes = _rename_all(shape.attributes, attribute_renames)
    labels = _rename_all(shape.labels, attribute_renames)  # a named tuple's fields
    if len(set(attributes)) < len(attributes) or len(set(labels)) < len(labels):
        raise SnapshotError(
            f"renamed gives two attributes of {short_repr(class_name)} one name, "
            "and the save has both"
        )
    return msgspec.structs.replace(shape, name=class_name, attributes=attributes, labels=labels)


def _rename_entry(
    entry: Entry, new_shape: Shape, renames: Renames, attribute_renames: _NewNames
) -> Entry:
    """Return a copy of an entry under today's names, without the attributes that are dropped."""
    attributes = {}
    for saved_name, token in entry.attributes.items():
        name = attribute_renames.get(saved_name, saved_name)
        if name is not None:
            attributes[name] = token

    items = list(entry.items)
    if code := code_name_of(entry):  # a class or a function, whose first item is its name
        items[0] = renames.name_today(code.module, code.name)
    elif new_shape.style == "name" and items and type(items[0]) is str:  # an enum's member
        items[0] = attribute_renames.get(items[0]) or items[0]
    elif len(new_shape.labels) < len(entry.shape.labels):  # a named tuple has lost a field
        fields = zip(entry.shape.labels, items, strict=False)
        items = [item for field, item in fields if attribute_renames.get(field, field) is not None]
    return Entry(new_shape, attributes, items)


def _rename_index(
    index: Index,
    new_shapes: Mapping[int, Shape],
    renames: Renames,
    attribute_renames: Mapping[int, _NewNames],
) -> None:
    """Give today's names to the index: its class notes, its constants' names and its shapes."""
    for attributes_by_class in (index.assigned, index.first_attributes, index.skipped):
        as_saved = dict(attributes_by_class)
        for shape in index.shapes:
            attributes = _rename_all(as_saved.get(shape.name, ()), attribute_renames[id(shape)])
            attributes_by_class[new_shapes[id(shape)].name] = attributes

    for shape_number, shape in enumerate(index.shapes):
        if shape_number in index.flags:
            new_names = attribute_renames[id(shape)]
            index.flags[shape_number] = {
                new_names.get(name, name) or _DROPPED_PREFIX + name: bits
                for name, bits in index.flags[shape_number].items()
            }

    # The name of a constant such as `Enemy.LOOT` has no module, so take that of its class's shape.
    modules_by_class = {shape.name: shape.module for shape in index.shapes}
    for entry_number, name in index.names.items():
        module = modules_by_class.get(name.partition(".")[0], "__main__")
        index.names[entry_number] = renames.name_today(module, name)

    index.shapes = [new_shapes[id(shape)] for shape in index.shapes]


def _rename_all(names: Iterable[str], new_names: _NewNames) -> tuple[str, ...]:
    """Return today's name for each of the names, leaving out those that are dropped."""
    return tuple(filter(None, (new_names.get(name, name) for name in names)))


def renumber_flags(saved: Graph, known_classes: KnownClasses) -> None:
    """Give each saved value of an `enum.Flag` the number that its members have today.

    The snapshot's index has the number that each member had, by the member's name. The entries are
    changed in place. Raises SnapshotError if a value has a member that the class has lost.
    """
    members_by_shape_id = {}
    for shape_number, shape in enumerate(saved.index.shapes):
        saved_members = saved.index.flags.get(shape_number)
        if saved_members is None:
            continue
        cls = known_classes.find(shape.module, shape.name)
        if isinstance(cls, type) and issubclass(cls, Flag):
            todays_members = {name: member.value for name, member in cls.__members__.items()}
            if todays_members != saved_members:
                members_by_shape_id[id(shape)] = saved_members, todays_members
    if not members_by_shape_id:
        return

    # A flag is saved among the values, with its number as its item. A damaged entry may lack that.
    for shape, _, items in saved.entries[saved.first_value :]:
        if id(shape) in members_by_shape_id and items and type(items[0]) is int:
            saved_members, todays_members = members_by_shape_id[id(shape)]
            items[0] = _renumber_flag(items[0], shape.name, saved_members, todays_members)


def _renumber_flag(
    value: int, class_name: str, saved_members: Mapping[str, int], todays_members: Mapping[str, int]
) -> int:
    """Return today's number for one saved flag value. Bits of no member stay as they are."""

    def priority(name: str) -> tuple[int, bool]:
        # Single bits go first, so that a member such as ALL gives nobody a bit that is new. Of two
        # names for one bit, the one that today's class has goes first.
        return saved_members[name].bit_count(), name not in todays_members

    remaining_bits = value
    todays_bits = 0
    for name in sorted(saved_members, key=priority):
        bits = saved_members[name]
        if bits and remaining_bits & bits == bits:
            if name not in todays_members and not name.startswith(_DROPPED_PREFIX):
                raise SnapshotError(classes.lost_member_message(class_name, name))
            remaining_bits &= ~bits
            todays_bits |= todays_members.get(name, 0)
    return todays_bits | remaining_bits
