"""Opens a snapshot's objects into a live game.

A saved object is written into the live one at the same path, so that whatever else refers to that
stays right. The others are made new, of classes that the game has shown, and with none of the
game's code run but `__hash__`, `__eq__` and, in a migration, the factories of defaults.
"""

import contextlib
import copy
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tiptap_actors.errors import SnapshotError, printable, short_repr
from tiptap_actors.rollback.objects import held, loading, numbers, pairing, results, table, views
from tiptap_actors.rollback.objects.catalog import Catalog
from tiptap_actors.rollback.objects.graph import Entry, Graph, Ref
from tiptap_actors.rollback.objects.names import Names
from tiptap_actors.rollback.objects.nodes import Kind, Node
from tiptap_actors.rollback.objects.patches import Given, Patches
from tiptap_actors.rollback.objects.walking import new_node
from tiptap_actors.rollback.parts import Migration
from tiptap_actors.roster.roster import Roster


class Live(NamedTuple):
    """The game as it is: its graph, and the node of each entry."""

    graph: Graph
    nodes: list[Node]


class Restoration:
    """Making one checks the snapshot against the game and changes nothing."""

    def __init__(self, saved: Graph, live: Live, names: Names, migration: Migration | None) -> None:
        self.saved, self.live, self.names, self.migration = saved, live, names, migration
        self.known, self.paths = names.known, saved.paths()
        for cls in table.always_known():
            self.known.show(cls)
        self.nodes: dict[int, Node] = {}
        self.kinds: dict[int, Kind] = {}
        self.parsed: dict[int, list[Any]] = {}
        self.attributes: dict[int, dict[str, Any]] = {}
        self.constants: list[Node] = []
        self.patches = Patches(saved, live.nodes, names.parts.values(), migration)
        self.made: dict[int, Any] = {}
        self._pair()
        self._share()
        self.rosters = {
            key: each
            for key, each in (*names.parts.items(), *((node, node.live) for node in live.nodes))
            if isinstance(each, Roster)
        }
        self.catalogs: dict[int, Catalog] = {
            at: live.nodes[self.pairs[at]].kind.catalog for at in saved.roots.values()
        }
        self._each(self.paths, self._plan)

    def apply(self) -> None:
        """It may still raise SnapshotError, half done: a key may prove to have no hash."""
        values = sorted(at for at in self.paths if at >= self.saved.first_value)
        # A set needs its members' hashes, which may come from attributes that hold other values.
        has_sets = any(self.kinds[at].is_set for at in values)
        for with_sets in (False, True) if has_sets else (True,):
            self._each(values, partial(self._make_value, with_sets=with_sets))
            self._each(self.nodes, self._put_attributes)
        self._each(sorted(self.nodes, key=lambda at: self.kinds[at].is_hashing), self._put_items)

    def _each(self, places: Iterable[int], act: Callable[[int], None]) -> None:
        for at in places:
            try:
                act(at)
            except Exception as error:
                reason = str(error.args[0] if error.args else error)[:400]
                what = f"{self.paths[at]}, of type {short_repr(self.saved.entries[at].shape.name)}"
                raise SnapshotError(printable(f"{what}, cannot be restored: {reason}")) from error

    def _pair(self) -> None:
        given: dict[int, int] = {
            at: self.live.graph.roots[name] for name, at in self.saved.roots.items()
        }
        if len(set(given.values())) < len(given):
            raise SnapshotError("two roots are one object in the game, and not in the snapshot")
        objects = enumerate(self.saved.entries[: self.saved.first_value])
        written_into = {at for at, entry in objects if entry.shape.style != "asset"}
        self.named = self.names.find_each(self.saved.names, written_into)
        self.pairs = pairing.same_places(self.saved, self.live.graph, given, self._may_pair)

    def _share(self) -> None:
        arrays = {at: views.array_of(self.live.nodes[other]) for at, other in self.pairs.items()}
        for at, constant in self.named.items():
            if isinstance(constant, np.ndarray) and at in self.paths:
                arrays[at] = constant
        self.arrays = {at: each for at, each in arrays.items() if each is not None}
        self.sharing = views.Sharing(self.saved.memories, self.arrays, self.names, self._is_patched)

    def _is_patched(self, at: int) -> bool:
        entry, live = self.saved.entries[at], self.arrays[at]
        if not self.migration or entry.shape.style != "array" or live.dtype.hasobject:
            return False
        saved = numbers.as_array(entry.items)
        differs = (saved.shape, saved.dtype.names) != (live.shape, live.dtype.names)
        return differs and self.patches.array(saved, live) is not saved

    def _may_pair(self, at: int, other: int) -> bool:
        entry, node = self.saved.entries[at], self.live.nodes[other]
        shapes = entry.shape, self.live.graph.entries[other].shape
        if len({(shape.style, shape.name) for shape in shapes}) > 1:
            return False
        if (at < self.saved.first_value) != (other < self.live.graph.first_value):
            return False
        if node.kind.by_value or node.kind.is_asset:
            return True
        if at in self.named or other in self.live.graph.names:
            return self.named.get(at) is node.live
        return shapes[0].module == shapes[1].module or self._class_of(entry) is node.kind.cls

    def _class_of(self, entry: Entry) -> Any:
        with contextlib.suppress(LookupError):
            return self.known.find(entry.shape.module, entry.shape.name, bool(self.migration))

    def _plan(self, at: int) -> None:
        entry, catalog = self.saved.entries[at], self.catalogs[at]
        for token in (*entry.attributes.values(), *entry.items):
            if type(token) is Ref:
                self.catalogs.setdefault(token, catalog)
        node = self.live.nodes[self.pairs[at]] if at in self.pairs else None
        if entry.shape.style == "asset" and at < self.saved.first_value:
            self.made[at] = self._asset(at, node)
            return
        if at in self.named and at < self.saved.first_value and node is None:
            constant = self.named[at]
            if catalog.kind_of(constant).name == entry.shape.name:
                self.constants.append(node := new_node(constant, catalog.kind_of(constant)))
        kind = self.kinds[at] = node.kind if node else self._kind(entry, catalog)
        is_root = at in self.saved.roots.values()
        if (
            (kind.form.style, kind.form.labels) != (entry.shape.style, entry.shape.labels)
            or kind.by_value != (at >= self.saved.first_value)
            or (entry.items and not kind.has_items)
            or (kind.name != entry.shape.name and not self.migration)
        ):
            raise ValueError(f"the game has a {kind.name} of another form there")
        if not kind.by_value:
            if at in self.sharing.memory_of:
                node = self._view(at, node, kind)
            elif at in self.arrays and at not in self.sharing.free and at not in self.named:
                node = None
            if node is None or not self._fits(at, node):
                if is_root:
                    raise ValueError("the game's has another size")
                node = self._new(at, kind)
            elif kind.form.style == "part":
                self.parsed[at] = [held.parsed(node.handle, entry.items, self.migration)]
            self.nodes[at], self.made[at] = node, node.live
        self.attributes[at] = self.patches.attributes(entry, kind, self._partner(at))

    def _asset(self, at: int, node: Node | None) -> Any:
        if at in self.named:
            return self.named[at]
        if at in self.saved.names:
            name = short_repr(self.saved.names[at])
            raise LookupError(
                f"the game has no asset {name}; give it in assets= or its class in types="
            )
        if node is None:
            raise LookupError("it has no name, and the game has none there; name it in assets=")
        return node.live

    def _kind(self, entry: Entry, catalog: Catalog) -> Kind:
        shape = entry.shape
        if shape.module == "builtins" and shape.name in table.OF_FAMILY:
            return catalog.variant(*table.OF_FAMILY[shape.name])
        cls = self.known.find(shape.module, shape.name, bool(self.migration))
        if not isinstance(cls, type):
            raise TypeError("that is not a class")
        kind = catalog.variant(cls)
        is_grid = (kind.form.style, shape.style) == ("array", "list")
        return catalog.variant(cls, "grid") if is_grid else kind

    def _view(self, at: int, node: Node | None, kind: Kind) -> Node:
        if node is None or not (self.sharing.is_in_place(at) and self._fits(at, node)):
            if at in self.saved.roots.values():
                raise ValueError("the game's is another view")
            self.parsed.pop(at, None)
            array = self.sharing.new_view(at, self.saved.entries[at].items)
            self.constants.append(node := new_node(kind.form.of_class(array, kind.cls), kind))
        return node

    def _fits(self, at: int, node: Node) -> bool:
        items = self.saved.entries[at].items
        if node.kind.form.fits(node.handle, items):
            return True
        if self.migration and type(node.kind.form) is numbers.Array:
            grown = self.patches.array(numbers.as_array(items), node.live)
            self.parsed[at] = list(node.kind.form.items(grown))
            return bool(node.kind.form.fits(node.handle, self.parsed[at]))
        return False

    def _new(self, at: int, kind: Kind) -> Node:
        items = self.saved.entries[at].items
        if issubclass(kind.cls, Roster):  # it needs rules, so a copy of another must fit
            others = (each.live for each in self.live.nodes if type(each.live) is kind.cls)
            for other in others:
                with contextlib.suppress(SnapshotError):
                    node = new_node(copy.copy(other), kind)
                    self.parsed[at] = [held.parsed(node.handle, items, self.migration)]
                    return node
        node = new_node(kind.form.make(kind.cls, items, self.known), kind)
        if node.kind.is_refused:
            raise ValueError(node.handle)
        if kind.form.style == "part":
            self.parsed[at] = [held.parsed(node.handle, items, self.migration)]
        return node

    def _resolved(self, tokens: Any) -> list[Any]:
        return [
            self.made[each] if type(each) is Ref else each.live if type(each) is Given else each
            for each in tokens
        ]

    def _put_items(self, at: int) -> None:
        if self.kinds[at].has_items:
            items = self.parsed.get(at) or self._resolved(self.saved.entries[at].items)
            loading.put_items(self.kinds[at], self.nodes[at].handle, items)

    def _put_attributes(self, at: int) -> None:
        kind, live, wanted = self.kinds[at], self.made[at], self.attributes[at]
        values = dict(zip(wanted, self._resolved(wanted.values()), strict=True))
        if kind.is_root:  # where this game has None, the saved one may have had something local
            now = loading.attributes_now(kind, live)
            unset = (key for key in now if now[key] is None and key in kind.none_at_first)
            values |= {key: None for key in unset if key not in values}
        loading.put_attributes(kind, live, values, list(values.values()))

    def _make_value(self, at: int, with_sets: bool) -> None:
        kind, live = self.kinds[at], self._partner(at)
        items = self._resolved(self.saved.entries[at].items) if with_sets or not kind.is_set else []
        if type(kind.form) is results.Taken:
            self.made[at] = kind.form.restored(live, items, self.rosters)
            return
        made = self.made[at] = kind.form.make(kind.cls, items, self.known)
        if kind.form.has_attributes:
            self._put_attributes(at)
        constant = self.named.get(at)
        if type(constant) is type(made) and _equal(constant, made):  # a game may compare with `is`
            self.made[at] = constant

    def _partner(self, at: int) -> Any:
        return self.live.nodes[self.pairs[at]].live if at in self.pairs else None


def _equal(one: Any, other: Any) -> bool:
    with contextlib.suppress(ValueError):  # they hold arrays
        return bool(one == other)
    return False
