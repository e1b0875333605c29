# cython: boundscheck=False, wraparound=False
"""These are the records that a walk makes.

There is a `TypeInfo` for each class, a `KeyTable` for each set of attribute names that the class's
instances have, a `Node` for each object, and a `Capture` for each tick. The first three outlive a
capture and are shared between captures, so that a walk of an unchanged game makes few new objects.

An *atom* is None, a bool, an int, a float, a str, bytes, or a short tuple of those. It cannot
change, so a capture holds it as it is. An instance of a subclass of those types is not an atom.
"""

import copyreg
from types import MemberDescriptorType
from typing import TYPE_CHECKING, Any

from msgspec.msgpack import Ext
from xxhash import xxh3_64_intdigest

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.adapters.base import Adapter, AnyAdapter, Opaque
from tiptap_actors.rollback.step.commands import Inputs

# A `TypeInfo` points back at the catalog that made it. Only the annotation needs this import.
if TYPE_CHECKING:
    from tiptap_actors.rollback.objects.capture.catalog import Catalog

# The codes of the MessagePack extensions in a snapshot. The package `format` specifies them.
OBJECT = 0
VALUE = 1
ABSENT = 2
LONG_INT = 3
LOOSE_TEXT = 4

_LONGEST_ATOM_TUPLE = 16  # which is part of the stored format
_MOST_KEY_TABLES = 4096
_NAN = float("nan")


class _Missing(Opaque):
    """The type of `MISSING`."""

    def for_snapshot(self) -> object:
        return Ext(ABSENT, b"")

    def __reduce__(self) -> str:
        return "MISSING"


MISSING = _Missing()
"""What a capture holds for an attribute that is not set, such as an empty slot."""


def hash_text(text: str) -> int:
    """Return a stable hash of the text, in 63 bits so that compiled code can hold it signed."""
    return xxh3_64_intdigest(text.encode(errors="surrogatepass")) >> 1


def is_atom(value: Any) -> bool:
    """Return whether a capture holds the value as it is, with no node.

    A step's `Inputs` count as the plain tuple of their members.
    """
    if type(value) is not tuple:
        return _is_plain(value) or (type(value) is Inputs and is_atom(value[:]))

    members: tuple[Any, ...] = value
    for member in members:
        if not _is_plain(member):
            return False
    return len(members) <= _LONGEST_ATOM_TUPLE


def _is_plain(value: object) -> bool:
    """Return whether the value is an atom other than a tuple."""
    return _arrays.is_simple(_arrays.borrowed(value)) or type(value) is bytes


def with_one_nan(atom: Any) -> Any:
    """Return the atom with each NaN replaced by the standard one, as a checksum counts it.

    A computed NaN has other bits on x86 than on ARM.
    """
    if type(atom) is not tuple:
        return _NAN if _arrays.is_nan(_arrays.borrowed(atom)) else atom

    members: tuple[Any, ...] = atom
    for member in members:
        if _arrays.is_nan(_arrays.borrowed(member)):
            return tuple([with_one_nan(number) for number in members])
    return atom


class TypeInfo:
    """How the instances of a class are walked and loaded, under one `Objects`'s options.

    Much of it is copied from the adapter, because compiled loops read a field of this class far
    more quickly than an attribute of a Python object. The `Catalog` that makes it then sets the
    fields that depend on the class's attributes and on the options.
    """

    def __init__(
        self, cls: type, adapter: AnyAdapter, catalog: "Catalog", name: str, module: str
    ) -> None:
        self.cls = cls
        self.adapter = adapter
        self.name = name
        """The name that a snapshot gives the class. `module` is the module that it gives."""
        self.module = module
        self.catalog = catalog
        """The `Catalog` that made this info, which also decides for whatever an instance holds."""
        self.local_types: dict[type, bool] = catalog.local_types
        self.usual_infos: dict[type, TypeInfo] = catalog.usual_infos
        """This and `local_types` are the catalog's own caches, kept here for the hot loops."""

        # What kind of object an instance is.
        self.is_class = issubclass(cls, type)
        self.is_asset = adapter.style == "asset"
        """Whether it is kept by reference and not entered. Local and refused objects are too."""
        self.is_scenery = self.is_asset and bool(adapter.labels)
        """Whether it is scenery, which is the only asset with a labelled item: its name."""
        self.is_group = adapter.is_group
        self.is_weak = adapter.is_weak
        self.is_set = adapter.style == "set"
        self.is_hashing = adapter.style in ("dict", "set")
        """Whether filling it hashes its items."""
        self.is_container = adapter.style in ("list", "dict", "set") and not adapter.immutable
        """Whether it is a container that can change, and so may gain and lose local entries."""
        self.immutable = adapter.immutable
        self.by_value = adapter.immutable
        """Whether a checksum takes equal instances for one. Frozen classes count so too."""
        self.has_identity = False
        """For a type that is `by_value`, whether a snapshot still gives each of two equal instances
        its own entry, since the game may compare them with `is`. It is False for other types."""
        self.is_local = False
        """Whether the class is skipped, so that its instances belong to this machine alone."""
        self.is_refused = False
        self.is_root = False
        self.has_hook = False
        """Whether `__rollback_loaded__` must be called when a load changes an instance."""

        # How to read and write its items. `Adapter` explains these.
        self.has_items = not self.is_asset and (adapter.style != "object" or bool(adapter.labels))
        self.has_handle = type(adapter).handle is not Adapter.handle
        """Whether the adapter overrides `handle`. If not, the handle is the object itself."""
        self.read = adapter.items
        self.fill = adapter.fill
        self.items_at: Any = adapter.items_at or None
        self.tidy: Any = adapter.tidy
        self.is_tidied = adapter.tidy is not None
        layout = adapter.layout(cls)
        self.memory_size = layout.size if layout else 0
        """How many bytes of an instance's memory hold its items, or 0 if it has no layout."""
        self.pack: Any = layout.pack if layout else None
        self.unpack: Any = layout.unpack if layout else None

        # Its attributes. A *key* is the name under which Python stores one, such as `_position`.
        self.slots: tuple[MemberDescriptorType, ...] = ()
        """The descriptors of the slots that are saved."""
        self.has_dict = False
        """Whether an instance has a `__dict__` whose entries are saved."""
        self.aliases: dict[str, str] = adapter.aliases(cls)
        """By key, the public name that a game and a snapshot use, where that is different."""
        self.skipped: frozenset[str] = frozenset()
        self.caches: frozenset[str] = frozenset()
        """Attributes that appear when they are first read, as a `cached_property`'s does. They are
        saved like any other, but `identity.changed_by_play` does not count them as a change."""
        self.expected: tuple[str, ...] = ()
        """Attributes that a snapshot lists even when they are not set. A snapshot that does not
        list one must then be from before the patch that added it."""
        self.none_at_start: set[str] = set()
        """Attributes that were None on some instance when the state was made."""
        self.tables: dict[tuple[str, ...], KeyTable] = {}
        self.latest_table: KeyTable | None = None
        """The table that was last asked for, which is the best guess for a new instance."""

    def public_name(self, key: str) -> str:
        """Return the name by which a game and a snapshot know the attribute with this key."""
        return self.aliases.get(key) or str(key)

    def key_of(self, public_name: str) -> str:
        """Return the key under which Python stores the attribute with this public name."""
        for key, name in self.aliases.items():
            if name == public_name:
                return key
        return public_name

    def keeps(self, key: str) -> bool:
        """Return whether an attribute is saved: neither `skip=` nor the adapter leaves it out."""
        is_skipped = key in self.skipped or self.public_name(key) in self.skipped
        return not is_skipped and self.adapter.keeps(str(key))

    def note_starting_attributes(self, table: "KeyTable", attributes: list[Any]) -> None:
        """Update `none_at_start` and `expected` from an instance in the state's first capture."""
        for key, value in zip(table.saved_keys, attributes, strict=True):
            if value is None:
                self.none_at_start.add(key)
            elif self.is_root and key not in self.expected and not _is_local(value):
                self.expected += (key,)

    def attributes_for_snapshot(
        self, table: "KeyTable", attributes: list[Any]
    ) -> tuple[tuple[str, ...], list[Any]]:
        """Return the public names and the values that a snapshot has for captured attributes.

        An attribute that holds a local object is left out, or stored as None if it started as
        None. An expected attribute that the instance lacks is stored as MISSING.
        """
        values = {}
        for key, value in zip(table.saved_keys, attributes, strict=True):
            if not _is_local(value):
                values[key] = value
            elif key in self.none_at_start:
                values[key] = None
        for key in self.expected:
            values.setdefault(key, MISSING)

        names = tuple([self.public_name(key) for key in values])
        return names, list(values.values())

    def without_local_entries(self, items: list[Any]) -> list[Any]:
        """Return a container's captured items without the entries that hold a local object.

        An entry is one member of a list or a set, or a dictionary's key with its value. Checksums
        and snapshots use the result, since local objects differ between machines.
        """
        if not (self.is_container and has_local(items)):
            return items

        first_entry = len(self.adapter.labels)
        entry_size = 2 if self.adapter.style == "dict" else 1
        kept = items[:first_entry]
        for start in range(first_entry, len(items), entry_size):
            entry = items[start : start + entry_size]
            if not has_local(entry):
                kept += entry
        return kept

    def table_for(self, keys: tuple[str, ...]) -> "KeyTable":
        """Return the key table for an instance whose `__dict__` has these keys, in this order."""
        table = self.tables.get(keys)
        if table is None:
            if len(self.tables) > _MOST_KEY_TABLES:  # the game uses attributes as a dictionary
                self.tables.clear()
            table = KeyTable(self, keys)
            self.tables[keys] = table
        self.latest_table = table
        return table


class KeyTable:
    """The attributes that a capture holds for instances whose `__dict__` has certain keys.

    Most instances of a class have the same keys, so they share a table, and a capture needs only
    their values. Those come in the order of `saved_keys`.
    """

    def __init__(self, info: TypeInfo, keys: tuple[str, ...]) -> None:
        self.keys = keys
        """All the keys of the `__dict__`, including those that are skipped."""
        self.kept = tuple([info.keeps(key) for key in keys])
        """For each of `keys`, whether it is saved."""
        self.keeps_all = all(self.kept)

        slot_names = [slot.__name__ for slot in info.slots]
        self.saved_keys = (*slot_names, *filter(info.keeps, keys))
        """The keys of the attributes that are saved: the slots, and then the dictionary's."""
        self.names = tuple([info.public_name(key) for key in self.saved_keys])
        """The public name of each saved attribute."""
        self.count = len(self.names)
        self.cache_positions = [
            place for place, key in enumerate(self.saved_keys) if key in info.caches
        ]
        """The positions of the saved attributes that are among the type info's `caches`."""

        # The rest is for the checksum, which must not depend on the order of the attributes.
        self.order = sorted(range(self.count), key=self.names.__getitem__)
        """The positions of the saved attributes, sorted by name."""
        self.hashes = [hash_text(name) for name in self.names]
        signature = hash_text(f"{info.adapter.style} {info.name}")
        for name_hash in self.hashes:
            signature ^= name_hash
        self.signature = signature
        """A hash of the class and the names. It is an XOR, so that the checksum can take a name
        out again when it leaves that attribute out."""


class Node:
    """Stands for one live object in captures, and remembers what speeds up its next walk."""

    def __init__(self, live: Any, info: TypeInfo, handle: Any) -> None:
        self.live = live
        self.info = info
        self.handle = handle
        """What the adapter's `handle` gave. For a refused object, it is the reason as text."""

        # These are the walker's.
        self.table: KeyTable | None = info.latest_table
        """The key table that the object had in the last walk, or a guess at it."""
        self.children: list[Node] | None = None
        """The nodes that it referred to in the last walk, which saves looking each of them up."""
        self.child_position = 0
        """Where this node last was among some other node's children."""
        self.walk_number = 0
        """The last walk that reached it."""

        # These are the cache of `read_items`.
        self.items: Any = None
        self.memory: bytes | None = None

        # A node is in many captures, so these hold only for the one that is being read.
        self.start = 0
        """Where the object's contents begin in the capture's `values`."""
        self.number = -1
        """The object's number in a snapshot or a checksum, or -1 until the encoder gives one."""

    def ready_handle(self) -> Any:
        """Return the handle. A copied or unpickled node has none, and makes it here."""
        if self.handle is None:
            self.handle = self.info.adapter.handle(self.live)
        return self.handle

    def read_items(self) -> Any:
        """Return the items that the object has now.

        An immutable object is read only once. An object with a layout is unpacked again only if
        its memory has changed. So while they stay the same, both give the very same items.
        """
        if self.info.memory_size:
            if self.memory is None or not _arrays.has_memory(self.live, self.memory):
                self.memory = _arrays.memory_of(self.live, self.info.memory_size)
                self.items = self.info.unpack(self.memory)
            return self.items

        if self.info.immutable:
            if self.items is None:
                self.items = self.info.read(self.ready_handle())
            return self.items

        return self.info.read(self.ready_handle())

    def __reduce__(self) -> tuple[Any, ...]:
        """Copy only the object and its info. The rest is caches, and a handle may be an address."""
        return vars(copyreg)["__newobj__"], (Node,), (self.live, self.info)

    def __setstate__(self, state: tuple[Any, TypeInfo]) -> None:
        self.live, self.info = state
        self.handle = self.table = self.children = self.items = self.memory = None
        self.walk_number = self.start = self.child_position = self.number = 0


class Capture:
    """What a game's objects held at one tick.

    `nodes` has each object once, and begins with the roots. `values` is one flat list, so that a
    walk can overwrite an old capture without allocating. For each node in turn, it has:

    1. The node's key table.
    2. The value of each attribute in that table.
    3. If the node's type has items, their count and then the items.

    Each attribute and item is a *captured value*: an atom, a `Node` or an `Opaque`.
    """

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.values: list[Any] = []
        self.first_weak = 0
        """The nodes from this position on are weak references, and what only they reach."""
        self.memberships: list[Any] = []
        """For each sprite that is scenery, the groups that it is in."""
        self.has_locals = False
        """Whether any node is local. It is known only once the capture has been indexed."""

    def index(self) -> None:
        """Point each node's `start` into this capture, and clear its `number`.

        Captures share their nodes, so this lasts only until another is indexed or loaded.
        """
        values = self.values
        position = 0
        self.has_locals = False
        for node in self.nodes:
            node.start = position
            node.number = -1
            if node.info.is_local:
                self.has_locals = True

            table: KeyTable = values[position]
            position += 1 + table.count
            if node.info.has_items:
                position += 1 + _arrays.count_in(values, position)

    def contents(self, node: Node) -> tuple[KeyTable, list[Any], list[Any]]:
        """Return a node's key table, attributes and items. The capture must have been indexed."""
        table: KeyTable = self.values[node.start]
        attributes_end = node.start + 1 + table.count
        attributes = self.values[node.start + 1 : attributes_end]

        item_count = self.values[attributes_end] if node.info.has_items else 0
        first_item = attributes_end + 1
        return table, attributes, self.values[first_item : first_item + item_count]


def live_of(captured: Any) -> Any:
    """Return what a captured value stands for: a node's live object, or else the value itself."""
    if type(captured) is not Node:
        return captured
    node: Node = captured
    return node.live


def has_local(captured_values: list[Any]) -> bool:
    """Return whether any of these captured values is the node of a local object."""
    for captured in captured_values:  # noqa: SIM110  # compiled, a loop is quicker than `any`
        if _is_local(captured):
            return True
    return False


def _is_local(captured: Any) -> bool:
    """Return whether a captured value is the node of an object whose type is skipped."""
    if type(captured) is not Node:
        return False
    node: Node = captured
    return node.info.is_local


def ids_of(nodes: list[Node]) -> list[int]:
    """Return the id of each node's object."""
    ids = []
    for node in nodes:
        ids.append(id(node.live))
    return ids


def positions_by_info(nodes: list[Node]) -> dict[TypeInfo, list[int]]:
    """Return, for each type info, the positions in the list of the nodes that have it."""
    by_info: dict[TypeInfo, list[int]] = {}
    for position in range(len(nodes)):
        node = nodes[position]
        positions = by_info.get(node.info)
        if positions is None:
            by_info[node.info] = [position]
        else:
            positions.append(position)
    return by_info


def attributes_of(live: object) -> dict[str, Any]:
    """Return an object's own `__dict__`. For a class, whose own is read-only, return a copy."""
    return dict(vars(live)) if isinstance(live, type) else _arrays.instance_dict(live)


def attributes_now(info: TypeInfo, live: object) -> dict[str, object]:
    """Return a live object's attributes by key, less those that are skipped or not set."""
    attributes = {slot.__name__: slot_value(slot, live) for slot in info.slots}
    if info.has_dict:
        attributes.update(attributes_of(live))
    return {
        key: value for key, value in attributes.items() if value is not MISSING and info.keeps(key)
    }


def slot_value(slot: MemberDescriptorType, live: object) -> Any:
    """Return what an object has in a slot, or MISSING if the slot is empty."""
    return _arrays.owned(_arrays.in_slot(_arrays.borrowed(slot), live, MISSING))
