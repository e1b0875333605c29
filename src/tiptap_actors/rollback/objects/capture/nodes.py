# cython: boundscheck=False, wraparound=False
"""These are the records of a walk: one for each class, one for each object, and the frame itself.

An *atom* is a plain value, such as a number or text, or a short tuple of those. A frame holds it
as it is. Every other object has a `Node`.
"""

import copyreg
from types import MemberDescriptorType
from typing import TYPE_CHECKING, Any

from msgspec.msgpack import Ext
from xxhash import xxh3_64_intdigest

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.adapters.base import Adapter, AnyAdapter, Opaque
from tiptap_actors.rollback.step.commands import Inputs

if TYPE_CHECKING:
    from tiptap_actors.rollback.objects.capture.catalog import Catalog

OBJECT, VALUE, ABSENT, LONG_INT, LOOSE_TEXT = range(5)
"""The MessagePack extensions that a token may be."""
_NAN = float("nan")


class _Missing(Opaque):
    def for_snapshot(self) -> object:
        return Ext(ABSENT, b"")

    def __reduce__(self) -> str:
        return "MISSING"


MISSING = _Missing()
"""The value of a slot that is not set."""


def hashed(text: str) -> int:
    """63 bits, so that compiled code can hold it signed."""
    return xxh3_64_intdigest(text.encode(errors="surrogatepass")) >> 1


def is_atom(value: Any) -> bool:
    """Whether a frame holds it as it is: a plain value, or a tuple of up to 16."""
    if type(value) is not tuple:
        return _is_plain(value) or (type(value) is Inputs and is_atom(value[:]))
    entries: tuple[Any, ...] = value
    for entry in entries:
        if not _is_plain(entry):
            return False
    return len(entries) <= 16


def _is_plain(value: object) -> bool:
    return _arrays.is_simple(_arrays.borrowed(value)) or type(value) is bytes


def with_one_nan(atom: Any) -> Any:
    """The atom as a checksum counts it. A computed NaN has other bits on x86 than on ARM."""
    if type(atom) is not tuple:
        return _NAN if _arrays.is_nan(_arrays.borrowed(atom)) else atom
    entries: tuple[Any, ...] = atom
    for entry in entries:
        if _arrays.is_nan(_arrays.borrowed(entry)):
            return tuple([with_one_nan(each) for each in entries])
    return atom


def attributes_of(live: object) -> dict[str, Any]:
    """Its own dictionary, or for a class a copy."""
    return dict(vars(live)) if isinstance(live, type) else _arrays.instance_dict(live)


class TypeInfo:
    """How a class is walked under one set of options. `catalog` fills in what is not usual."""

    def __init__(
        self, cls: type, adapter: AnyAdapter, catalog: "Catalog", name: str, module: str
    ) -> None:
        self.cls, self.adapter, self.catalog = cls, adapter, catalog
        self.name, self.module = name, module
        self.slots: tuple[MemberDescriptorType, ...] = ()
        self.has_dict, self.is_class = False, issubclass(cls, type)
        self.is_asset, self.is_group = adapter.style == "asset", adapter.is_group
        self.is_scenery = self.is_asset and bool(adapter.labels)
        self.has_items = not self.is_asset and (adapter.style != "object" or bool(adapter.labels))
        self.is_container = adapter.style in ("list", "dict", "set") and not adapter.immutable
        self.is_set, self.is_hashing = adapter.style == "set", adapter.style in ("dict", "set")
        self.is_local = self.is_refused = self.is_root = False
        self.local_types: dict[type, bool] = catalog.local_types
        self.usual_infos: dict[type, TypeInfo] = catalog.usual_infos
        self.read, self.fill = adapter.items, adapter.fill
        self.items_at: Any = adapter.items_at or None
        layout = adapter.layout(cls)
        self.memory_size = layout.size if layout else 0
        self.pack: Any = layout and layout.pack
        self.unpack: Any = layout and layout.unpack
        self.has_handle = type(adapter).handle is not Adapter.handle
        self.tidy: Any = adapter.tidy
        self.is_tidied = adapter.tidy is not None
        self.immutable = adapter.immutable
        self.by_value = adapter.immutable
        """Whether a checksum takes equal instances for one. Frozen classes count so too."""
        self.has_identity = False
        """Whether it counts by value, and a snapshot must keep equal instances apart even so."""
        self.is_weak, self.has_hook = adapter.is_weak, False
        self.aliases: dict[str, str] = adapter.aliases(cls)
        self.skipped: frozenset[str] = frozenset()
        self.caches: frozenset[str] = frozenset()
        """Attributes that appear when they are first read, which is no change by play."""
        self.expected: tuple[str, ...] = ()
        """Attributes that a snapshot always tells of, so that one from before a patch is known."""
        self.none_at_first: set[str] = set()
        self.tables: dict[tuple[str, ...], KeyTable] = {}
        self.latest: KeyTable | None = None

    def public_name(self, key: str) -> str:
        return self.aliases.get(key) or str(key)

    def key_of(self, public_name: str) -> str:
        return next((key for key, name in self.aliases.items() if name == public_name), public_name)

    def keeps(self, key: str) -> bool:
        is_skipped = key in self.skipped or self.public_name(key) in self.skipped
        return not is_skipped and self.adapter.keeps(str(key))

    def note_first(self, table: "KeyTable", attributes: list[Any]) -> None:
        """Hear of an instance that the game had when the state was made."""
        for key, value in zip(table.stored, attributes, strict=True):
            if value is None:
                self.none_at_first.add(key)
            elif self.is_root and key not in self.expected and not _is_local(value):
                self.expected += (key,)

    def stored(self, table: "KeyTable", attributes: list[Any]) -> tuple[tuple[str, ...], list[Any]]:
        """The attributes as a snapshot has them, and as they were before any became local."""
        values = {}
        for key, value in zip(table.stored, attributes, strict=True):
            if not _is_local(value):
                values[key] = value
            elif key in self.none_at_first:
                values[key] = None
        for key in self.expected:
            values.setdefault(key, MISSING)
        return tuple([self.public_name(key) for key in values]), list(values.values())

    def shared(self, items: list[Any]) -> list[Any]:
        """A frame's items of an instance, without the entries that are local."""
        if not (self.is_container and has_local(items)):
            return items
        first, width = len(self.adapter.labels), 2 if self.adapter.style == "dict" else 1
        kept = items[:first]
        for at in range(first, len(items), width):
            if not has_local(items[at : at + width]):
                kept += items[at : at + width]
        return kept

    def table_for(self, keys: tuple[str, ...]) -> "KeyTable":
        found = self.tables.get(keys)
        if found is None:
            if len(self.tables) > 4096:  # a game that uses attributes as a dictionary
                self.tables.clear()
            found = self.tables[keys] = KeyTable(self, keys)
        self.latest = found
        return found


class KeyTable:
    """The attributes of an instance whose dictionary has certain keys: slots first, then those."""

    def __init__(self, info: TypeInfo, keys: tuple[str, ...]) -> None:
        self.keys = keys
        self.kept = tuple([info.keeps(key) for key in keys])
        self.keeps_all = all(self.kept)
        self.stored = (*[slot.__name__ for slot in info.slots], *filter(info.keeps, keys))
        self.names = tuple([info.public_name(name) for name in self.stored])
        self.count = len(self.names)
        self.cache_places = [at for at, key in enumerate(self.stored) if key in info.caches]
        # The checksum counts neither the order of attributes, nor those that it leaves out.
        self.order = sorted(range(self.count), key=self.names.__getitem__)
        self.hashes = [hashed(name) for name in self.names]
        signature = hashed(f"{info.adapter.style} {info.name}")
        for each in self.hashes:
            signature ^= each
        self.signature = signature


class Node:
    """A live object that is not an atom. Frames refer to it through this."""

    def __init__(self, live: Any, info: TypeInfo, handle: Any) -> None:
        self.live, self.info, self.handle = live, info, handle
        self.table: KeyTable | None = info.latest
        self.children: list[Node] | None = None
        """What it referred to in the last walk, which saves looking each of them up."""
        self.items: Any = None
        """Those of a value, or of an object with a layout when it had this `memory`."""
        self.memory: bytes | None = None
        self.place = 0
        """Where it last was among some node's children."""
        self.walk_number = 0
        # Set by whoever is reading a frame:
        self.start = 0
        self.number = -1

    def ready_handle(self) -> Any:
        if self.handle is None:  # the node is a copy
            self.handle = self.info.adapter.handle(self.live)
        return self.handle

    def read_items(self) -> Any:
        """The items that the object has now. Those that cannot have changed are not read again."""
        if self.info.memory_size:
            if self.memory is None or not _arrays.has_memory(self.live, self.memory):
                self.memory = _arrays.memory_of(self.live, self.info.memory_size)
                self.items = self.info.unpack(self.memory)
        elif not self.info.immutable:
            return self.info.read(self.ready_handle())
        elif self.items is None:
            self.items = self.info.read(self.ready_handle())
        return self.items

    def __reduce__(self) -> tuple[Any, ...]:
        return vars(copyreg)["__newobj__"], (Node,), (self.live, self.info)

    def __setstate__(self, state: tuple[Any, TypeInfo]) -> None:
        self.live, self.info = state
        self.handle = self.table = self.children = self.items = self.memory = None
        self.walk_number = self.start = self.place = self.number = 0


def live_of(value: Any) -> Any:
    """What a value in a frame stands for."""
    if type(value) is not Node:
        return value
    node: Node = value
    return node.live


def ids_of(nodes: list[Node]) -> list[int]:
    """Return the id of each node's object."""
    ids = []
    for node in nodes:
        ids.append(id(node.live))
    return ids


def places_by_info(nodes: list[Node]) -> dict[TypeInfo, list[int]]:
    """Return the places in the list of the nodes of each class."""
    places: dict[TypeInfo, list[int]] = {}
    for place in range(len(nodes)):
        node = nodes[place]
        known = places.get(node.info)
        if known is None:
            places[node.info] = [place]
        else:
            known.append(place)
    return places


def has_items(node: Node, values: list[Any], at: int, end: int) -> bool:
    """A quick look at the commonest types, which are mostly as they were. It may miss a match."""
    live = node.live
    if node.info.memory_size:
        numbers: tuple[Any, ...] = node.read_items()
        for place in range(end - at):
            if _arrays.in_tuple(numbers, place) is not _arrays.in_list(values, at + place):
                return False
        return True
    if node.info.items_at is not None:
        keys = getattr(live, node.info.items_at)
        return len(keys) == end - at and _has_entries(keys, values, at, end, False)
    return is_plain_container_of(live, values, at, end)


def is_plain_container_of(live: Any, values: list[Any], at: int, end: int) -> bool:
    if type(live) is dict:
        return 2 * len(live) == end - at and _has_entries(live, values, at, end, True)
    return type(live) is list and len(live) == end - at and _has_members(live, values, at)


def _has_members(members: list[Any], values: list[Any], at: int) -> bool:
    for place in range(len(members)):
        if not is_saved_as(_arrays.in_list(members, place), values, at + place):
            return False
    return True


def _has_entries(
    entries: dict[Any, Any], values: list[Any], at: int, end: int, with_values: bool
) -> bool:
    entry = _arrays.before_entries(entries)
    while at < end:
        entry = _arrays.next_entry(entries, entry)
        if not is_saved_as(entry.key, values, at):
            return False
        if with_values and not is_saved_as(entry.value, values, at + 1):
            return False
        at += 1 + with_values
    return True


def is_saved_as(live: Any, values: list[Any], at: int) -> bool:
    """Whether a value of a frame stands for this very object."""
    if live is _arrays.in_list(values, at):
        return True
    value = values[at]
    if type(value) is not Node:
        return False
    node: Node = value
    return _arrays.borrowed(node.live) is live


def has_local(values: list[Any]) -> bool:
    """Whether any of a frame's values is of a type that is skipped."""
    for value in values:  # noqa: SIM110
        if _is_local(value):
            return True
    return False


def _is_local(value: Any) -> bool:
    if type(value) is not Node:
        return False
    node: Node = value
    return node.info.is_local


class Frame:
    """A game's objects at one tick. `nodes` begins with the roots, and has each object once.

    For each node in turn, `values` has its key table, the values of its attributes, and if its type
    has items, their count and those. A value is an atom, a `Node` or an `Opaque`.
    """

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.values: list[Any] = []
        self.first_weak = 0
        """The nodes from here on are weak references, and what only they reach."""
        self.memberships: list[Any] = []
        """For each sprite that is scenery, the groups that it is in."""
        self.has_locals = False
        """Whether any node is of a type that is skipped, once the frame is indexed."""

    def index(self) -> None:
        """Give each node its `start` in this frame, and no number."""
        values, at, self.has_locals = self.values, 0, False
        for node in self.nodes:
            node.start, node.number = at, -1
            self.has_locals |= node.info.is_local
            table: KeyTable = values[at]
            at += 1 + table.count
            if node.info.has_items:
                at += 1 + _arrays.count_in(values, at)

    def contents(self, node: Node) -> tuple[KeyTable, list[Any], list[Any]]:
        """The table, attributes and items of a node, once the frame is indexed."""
        table: KeyTable = self.values[node.start]
        end = node.start + 1 + table.count
        count = self.values[end] if node.info.has_items else 0
        return table, self.values[node.start + 1 : end], self.values[end + 1 : end + 1 + count]
