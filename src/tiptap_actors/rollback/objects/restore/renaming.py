"""A patch may rename classes, attributes and the members of enums. This module applies `renamed`.

It rewrites the saved graph before anything is matched, so the rest of a restore sees only today's
names. The rules are those of a roster's names: a name that the game still has stays as it is,
chains are followed, and a name that was renamed is retired.

    "Enemy": "Foe"            A class, or a function.
    "Player.gold": "coins"    An attribute or a method, in that class and its subclasses.
    "Player.gold": None       The attribute is dropped.
    "Mood.ANGYR": "ANGRY"     A member of an enum.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from enum import Enum, Flag
from functools import cache, partial

import msgspec

from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.rollback.objects.adapters import classes
from tiptap_actors.rollback.objects.adapters.registry import name_of
from tiptap_actors.rollback.objects.capture.nodes import Node
from tiptap_actors.rollback.objects.format.entries import Entry, Shape
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.restore.known_classes import KnownClasses, code_named_by
from tiptap_actors.roster.saves.renaming import chain_of

_CLASS_AND_MEMBER = re.compile(r"(\w+)\.(\w+)")


class Renames:
    """One table of renames, as it bears on today's classes."""

    def __init__(self, renamed: Mapping[str, str | None], known: KnownClasses) -> None:
        """Raises ValueError if the game still has a name that the table retires."""
        self._renamed = renamed
        self._known = known
        self.of_class = cache(self._of_class)
        self.of_members = cache(self._of_members)
        for old in renamed:
            self._refuse_if_retired(old)

    def class_today(self, shape: Shape) -> type | None:
        cls = self._known.find(shape.module, self.of_code(shape.module, shape.name))
        return cls if isinstance(cls, type) else None

    def of_code(self, module: str, name: str) -> str:
        """Return today's name for a class or a function, or for something within a class."""
        if (new_name := self.of_class(module, name)) != name:
            return new_name
        if not (start := _CLASS_AND_MEMBER.match(name)):
            return name
        owner = self.of_class(module, start[1])
        cls = self._known.find(module, owner)
        member = self.of_members(cls).get(start[2]) if isinstance(cls, type) else None
        return f"{owner}.{member or start[2]}{name[start.end() :]}"

    def of_scope(self, scope_name: str) -> dict[str, str | None]:
        """Return the renames of the variables of a module or a class that is itself a part."""
        pairs = self._pairs_of([scope_name])
        return {old: chain_of(old, pairs)[-1] for old in pairs}

    def _refuse_if_retired(self, old: str) -> None:
        """Raise ValueError if one module or one class has both this name and a later one."""
        for module in self._known.defined_as(old):
            _follow(old, self._renamed, partial(self._is_in, module), "classes or functions")
        for owner in filter(None, chain_of(old.rpartition(".")[0], self._renamed)):
            for cls in self._known.defined_as(owner).values():
                if isinstance(cls, type):
                    self.of_members(cls)

    def _is_in(self, module: str, name: str) -> bool:
        return module in self._known.defined_as(name)

    def _of_class(self, module: str, name: str) -> str:
        if name not in self._renamed or self._is_in(module, name):
            return name
        chain = list(filter(None, chain_of(name, self._renamed)))
        for later in chain[1:]:
            if self._known.find(module, later):
                return later
        is_member = "." in name  # which keeps its class, and is renamed within that
        return name if is_member or self._known.find(module, name) else chain[-1]

    def _of_members(self, cls: type) -> dict[str, str | None]:
        """Return today's name for each of a class's renamed members, or None to drop it."""
        pairs = self._pairs_of(map(name_of, cls.__mro__))
        if not pairs:
            return {}
        has = _members_of(cls).__contains__
        return {old: _follow(old, pairs, has, f"members of {name_of(cls)}") for old in pairs}

    def _pairs_of(self, class_names: Iterable[str]) -> dict[str, str | None]:
        """Return the table's pairs for the members of these classes, without the classes' names."""
        owners = set(class_names)
        pairs = {}
        for old, new in self._renamed.items():
            owner, _, member = old.rpartition(".")
            if not owners.isdisjoint(chain_of(owner, self._renamed)):
                pairs[member] = new and new.rpartition(".")[2]
        return pairs


def apply_renames(saved: Graph, renames: Renames, roots: Mapping[str, Node]) -> None:
    """Give a saved graph today's names. `roots` has the game's own, by their names in the State."""
    index = saved.index
    members = {id(shape): _members_for(shape, renames) for shape in index.shapes}
    for name, root in saved.roots.items():
        shape = saved.entries[root].shape
        if shape.name == "namespace" and name in roots:
            members[id(shape)] = renames.of_scope(getattr(roots[name].live, "__name__", ""))
    shapes = {
        id(shape): _renamed_shape(shape, renames, members[id(shape)]) for shape in index.shapes
    }
    for at, entry in enumerate(saved.entries):
        key = id(entry.shape)
        if shapes[key] is not entry.shape or at >= saved.first_value:
            saved.entries[at] = _renamed_entry(entry, shapes[key], members[key], renames)
    for by_class in (index.assigned, index.first_attributes, index.skipped):
        before = dict(by_class)
        for shape in index.shapes:
            attributes = _renamed(before.get(shape.name, ()), members[id(shape)])
            by_class[shapes[id(shape)].name] = tuple(filter(None, attributes))
    for number, shape in enumerate(index.shapes):
        if number in index.flags:
            index.flags[number] = _renamed_flags(index.flags[number], members[id(shape)])
    modules = {shape.name: shape.module for shape in index.shapes}
    for at, name in index.names.items():  # such as `Enemy.LOOT`
        index.names[at] = renames.of_code(modules.get(name.partition(".")[0], "__main__"), name)
    index.shapes = [shapes[id(shape)] for shape in index.shapes]


def renumber_flags(saved: Graph, class_of: Callable[[Shape], object]) -> None:
    """Give each saved `enum.Flag` the number that its members have today."""
    changed = {}
    for number, shape in enumerate(saved.index.shapes):
        saved_members = saved.index.flags.get(number)
        cls = class_of(shape) if saved_members is not None else None
        if saved_members is not None and isinstance(cls, type) and issubclass(cls, Flag):
            members = {name: member.value for name, member in cls.__members__.items()}
            if members != saved_members:
                changed[id(shape)] = saved_members, members
    for entry in saved.entries[saved.first_value :] if changed else ():
        if id(entry.shape) in changed and entry.items and type(entry.items[0]) is int:
            entry.items[0] = _renumbered(
                entry.items[0], entry.shape.name, *changed[id(entry.shape)]
            )


_DROPPED = "(dropped) "


def _renumbered(value: int, cls: str, saved: Mapping[str, int], today: Mapping[str, int]) -> int:
    """Return a flag's number today. Bits that belonged to no member stay as they are."""
    result = 0
    # Single bits go first, so that a member such as ALL gives nobody a bit that is new. Of two
    # names for one bit, the one that today's class has goes first.
    for name in sorted(saved, key=lambda name: (saved[name].bit_count(), name not in today)):
        bits = saved[name]
        if bits and value & bits == bits:
            if name not in today and not name.startswith(_DROPPED):
                raise SnapshotError(classes.lost_member(cls, name))
            value &= ~bits
            result |= today.get(name, 0)
    return result | value


def _renamed_flags(saved: Mapping[str, int], members: Mapping[str, str | None]) -> dict[str, int]:
    return {members.get(name, name) or _DROPPED + name: bits for name, bits in saved.items()}


def _members_for(shape: Shape, renames: Renames) -> dict[str, str | None]:
    cls = renames.class_today(shape)
    return renames.of_members(cls) if cls else {}


def _renamed(names: Iterable[str], members: Mapping[str, str | None]) -> list[str | None]:
    return [members.get(name, name) for name in names]


def _renamed_shape(shape: Shape, renames: Renames, members: Mapping[str, str | None]) -> Shape:
    """Return a shape under today's names, or the very same shape if it has no other."""
    name = renames.of_code(shape.module, shape.name)
    if name == shape.name and not members:
        return shape
    attributes = tuple(filter(None, _renamed(shape.attributes, members)))
    labels = tuple(filter(None, _renamed(shape.labels, members)))  # a named tuple's fields
    if len(set(attributes)) < len(attributes) or len(set(labels)) < len(labels):
        raise SnapshotError(
            f"renamed gives two attributes of {short_repr(name)} one name, and the save has both"
        )
    return msgspec.structs.replace(shape, name=name, attributes=attributes, labels=labels)


def _renamed_entry(
    entry: Entry, shape: Shape, members: Mapping[str, str | None], renames: Renames
) -> Entry:
    names = _renamed(entry.attributes, members)
    pairs = zip(names, entry.attributes.values(), strict=True)
    attributes = {name: token for name, token in pairs if name is not None}
    items = list(entry.items)
    if code := code_named_by(entry):
        items[0] = renames.of_code(*code)
    elif shape.style == "name" and items and type(items[0]) is str:
        items[0] = members.get(items[0]) or items[0]
    elif len(shape.labels) < len(entry.shape.labels):  # a named tuple has lost a field
        fields = _renamed(entry.shape.labels, members)
        items = [item for field, item in zip(fields, items, strict=False) if field is not None]
    return Entry(shape, attributes, items)


def _members_of(cls: type) -> set[str]:
    """Return the attributes and members that a class has today. A property is none of them."""
    if issubclass(cls, Enum):
        return {name for name, member in cls.__members__.items() if member.name == name}
    members = (pair for base in cls.__mro__ for pair in vars(base).items())
    defined = {name for name, member in members if not isinstance(member, property)}
    return defined | classes.initialised_by(cls) | classes.defaults_of(cls).keys()


def _follow(
    name: str, renamed: Mapping[str, str | None], exists: Callable[[str], object], sort: str
) -> str | None:
    """Return the first name in a chain of renames that the game has, or else the chain's end."""
    chain = chain_of(name, renamed)
    existing = [link for link in chain if link is not None and exists(link)]
    if len(existing) > 1:
        old, new = existing[:2]
        raise ValueError(
            f"renamed leads from {old!r} to {new!r}, and the game has both as {sort}, so nobody "
            f"can tell which of them a save means by {old!r}; a name that was renamed is retired, "
            f"so give today's {old!r} another name"
        )
    return existing[0] if existing else chain[-1]
