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
from tiptap_actors.rollback import stored_arrays
from tiptap_actors.rollback.objects.adapters import arrays, lookup, parts, results
from tiptap_actors.rollback.objects.frames import loader
from tiptap_actors.rollback.objects.frames.catalog import Catalog
from tiptap_actors.rollback.objects.frames.nodes import Node, TypeInfo
from tiptap_actors.rollback.objects.frames.walker import new_node
from tiptap_actors.rollback.objects.restore import same_path
from tiptap_actors.rollback.objects.restore.patches import Given, Patches
from tiptap_actors.rollback.objects.stored import views
from tiptap_actors.rollback.objects.stored.graph import Entry, Graph, Ref
from tiptap_actors.rollback.objects.stored.names import NameTable
from tiptap_actors.rollback.parts import Migration
from tiptap_actors.roster.roster import Roster


class Live(NamedTuple):
    """The game as it is: its graph, and the node of each entry."""

    graph: Graph
    nodes: list[Node]


class Restoration:
    """Making one checks the snapshot against the game and changes nothing."""

    def __init__(
        self, saved: Graph, live: Live, names: NameTable, migration: Migration | None
    ) -> None:
        self.saved, self.live, self.names, self.migration = saved, live, names, migration
        self.registry, self.paths = names.registry, saved.paths()
        for cls in lookup.always_known():
            self.registry.register(cls)
        self.nodes: dict[int, Node] = {}
        self.infos: dict[int, TypeInfo] = {}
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
            at: live.nodes[self.pairs[at]].info.catalog for at in saved.roots.values()
        }
        self._each(self.paths, self._plan)

    def apply(self) -> None:
        """It may still raise SnapshotError, half done: a key may prove to have no hash."""
        values = sorted(at for at in self.paths if at >= self.saved.first_value)
        # A set needs its members' hashes, which may come from attributes that hold other values.
        has_sets = any(self.infos[at].is_set for at in values)
        for with_sets in (False, True) if has_sets else (True,):
            self._each(values, partial(self._make_value, with_sets=with_sets))
            self._each(self.nodes, self._put_attributes)
        self._each(sorted(self.nodes, key=lambda at: self.infos[at].is_hashing), self._put_items)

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
        self.pairs = same_path.same_places(self.saved, self.live.graph, given, self._may_pair)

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
        saved = stored_arrays.unpack(entry.items)
        differs = (saved.shape, saved.dtype.names) != (live.shape, live.dtype.names)
        return differs and self.patches.array(saved, live) is not saved

    def _may_pair(self, at: int, other: int) -> bool:
        entry, node = self.saved.entries[at], self.live.nodes[other]
        shapes = entry.shape, self.live.graph.entries[other].shape
        if len({(shape.style, shape.name) for shape in shapes}) > 1:
            return False
        if (at < self.saved.first_value) != (other < self.live.graph.first_value):
            return False
        if node.info.by_value or node.info.is_asset:
            return True
        if at in self.named or other in self.live.graph.names:
            return self.named.get(at) is node.live
        return shapes[0].module == shapes[1].module or self._class_of(entry) is node.info.cls

    def _class_of(self, entry: Entry) -> Any:
        with contextlib.suppress(LookupError):
            return self.registry.find(entry.shape.module, entry.shape.name, bool(self.migration))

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
            if catalog.info_of(constant).name == entry.shape.name:
                self.constants.append(node := new_node(constant, catalog.info_of(constant)))
        info = self.infos[at] = node.info if node else self._info(entry, catalog)
        is_root = at in self.saved.roots.values()
        if (
            (info.adapter.style, info.adapter.labels) != (entry.shape.style, entry.shape.labels)
            or info.by_value != (at >= self.saved.first_value)
            or (entry.items and not info.has_items)
            or (info.name != entry.shape.name and not self.migration)
        ):
            raise ValueError(f"the game has a {info.name} of another form there")
        if not info.by_value:
            if at in self.sharing.memory_of:
                node = self._view(at, node, info)
            elif at in self.arrays and at not in self.sharing.free and at not in self.named:
                node = None
            if node is None or not self._fits(at, node):
                if is_root:
                    raise ValueError("the game's has another size")
                node = self._new(at, info)
            elif info.adapter.style == "part":
                self.parsed[at] = [parts.parsed(node.handle, entry.items, self.migration)]
            self.nodes[at], self.made[at] = node, node.live
        self.attributes[at] = self.patches.attributes(entry, info, self._partner(at))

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

    def _info(self, entry: Entry, catalog: Catalog) -> TypeInfo:
        shape = entry.shape
        if shape.module == "builtins" and shape.name in lookup.OF_FAMILY:
            return catalog.variant(*lookup.OF_FAMILY[shape.name])
        cls = self.registry.find(shape.module, shape.name, bool(self.migration))
        if not isinstance(cls, type):
            raise TypeError("that is not a class")
        info = catalog.variant(cls)
        is_grid = (info.adapter.style, shape.style) == ("array", "list")
        return catalog.variant(cls, "object array") if is_grid else info

    def _view(self, at: int, node: Node | None, info: TypeInfo) -> Node:
        if node is None or not (self.sharing.is_in_place(at) and self._fits(at, node)):
            if at in self.saved.roots.values():
                raise ValueError("the game's is another view")
            self.parsed.pop(at, None)
            array = self.sharing.new_view(at, self.saved.entries[at].items)
            assert isinstance(info.adapter, arrays.ArrayAdapter)
            self.constants.append(node := new_node(info.adapter.of_class(array, info.cls), info))
        return node

    def _fits(self, at: int, node: Node) -> bool:
        items = self.saved.entries[at].items
        if node.info.adapter.fits(node.handle, items):
            return True
        if self.migration and type(node.info.adapter) is arrays.ArrayAdapter:
            grown = self.patches.array(stored_arrays.unpack(items), node.live)
            self.parsed[at] = list(node.info.adapter.items(grown))
            return bool(node.info.adapter.fits(node.handle, self.parsed[at]))
        return False

    def _new(self, at: int, info: TypeInfo) -> Node:
        items = self.saved.entries[at].items
        if issubclass(info.cls, Roster):  # it needs rules, so a copy of another must fit
            others = (each.live for each in self.live.nodes if type(each.live) is info.cls)
            for other in others:
                with contextlib.suppress(SnapshotError):
                    node = new_node(copy.copy(other), info)
                    self.parsed[at] = [parts.parsed(node.handle, items, self.migration)]
                    return node
        node = new_node(info.adapter.make(info.cls, items), info)
        if node.info.is_refused:
            raise ValueError(node.handle)
        if info.adapter.style == "part":
            self.parsed[at] = [parts.parsed(node.handle, items, self.migration)]
        return node

    def _resolved(self, tokens: Any) -> list[Any]:
        return [
            self.made[each] if type(each) is Ref else each.live if type(each) is Given else each
            for each in tokens
        ]

    def _put_items(self, at: int) -> None:
        if self.infos[at].has_items:
            items = self.parsed.get(at) or self._resolved(self.saved.entries[at].items)
            loader.put_items(self.infos[at], self.nodes[at].handle, items)

    def _put_attributes(self, at: int) -> None:
        info, live, wanted = self.infos[at], self.made[at], self.attributes[at]
        values = dict(zip(wanted, self._resolved(wanted.values()), strict=True))
        if info.is_root:  # where this game has None, the saved one may have had something local
            now = loader.attributes_now(info, live)
            unset = (key for key in now if now[key] is None and key in info.none_at_first)
            values |= {key: None for key in unset if key not in values}
        loader.put_attributes(info, live, values, list(values.values()))

    def _make_value(self, at: int, with_sets: bool) -> None:
        info, live = self.infos[at], self._partner(at)
        items = self._resolved(self.saved.entries[at].items) if with_sets or not info.is_set else []
        if type(info.adapter) is results.TakenAdapter:
            self.made[at] = info.adapter.restored(live, items, self.rosters)
            return
        made = self.made[at] = info.adapter.make(info.cls, items)
        if info.adapter.has_attributes:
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
