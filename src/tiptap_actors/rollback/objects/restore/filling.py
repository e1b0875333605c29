"""A `Filling` carries out a plan: it fills in the objects, and makes the values between them.

None of the game's code runs but `__hash__` and `__eq__`.
"""

import contextlib
from functools import partial

from tiptap_actors.rollback.objects.adapters.functions import ClosureAdapter
from tiptap_actors.rollback.objects.adapters.roster_results import TakenAdapter
from tiptap_actors.rollback.objects.capture import loader
from tiptap_actors.rollback.objects.capture.nodes import MISSING, attributes_of
from tiptap_actors.rollback.objects.format.entries import Ref
from tiptap_actors.rollback.objects.format.reader import resolved
from tiptap_actors.rollback.objects.restore.plan import RestorePlan


class Filling:
    def __init__(self, plan: RestorePlan) -> None:
        self.plan, self.saved, self.lives, self.nodes = plan, plan.saved, plan.lives, plan.nodes

    def apply(self) -> None:
        """It may raise SnapshotError when half done: a key may prove to have no hash."""
        plan, nodes, entries = self.plan, self.nodes, self.saved.entries
        if plan.starting_values is not None:
            Filling(plan.starting_values).apply()
            for place, at_start in plan.patches.from_start.items():
                self.lives[place] = plan.starting_values.lives[at_start]
        plan.each(
            [at for at in self.saved.index.dicts if at in nodes and at < self.saved.first_value],
            self._share_dict,
        )
        # A frozen instance is filled in its turn among the values, as a later one may hash it.
        frozen = {at for at in nodes if at >= self.saved.first_value}
        values = sorted(plan.values.keys() - self._reuse_originals() | frozen)
        filled = [at for at, node in nodes.items() if node.info.has_items]
        hashing = (at for at in filled if nodes[at].info.is_hashing)
        keyed = {at for at in hashing if Ref in map(type, entries[at].keys)}
        # A hash may come from anything, so all else is filled first, with frozen sets left empty.
        has_sets = any(entries[at].shape.style == "set" and entries[at].links() for at in values)
        for with_sets in (False, True) if has_sets else (True,):
            plan.each(values, partial(self._make_value, with_sets=with_sets))
            plan.each(
                [at for at in plan.attributes if at < self.saved.first_value], self._put_attributes
            )
            plan.each([at for at in filled if at not in keyed], self._put_items)
        plan.each([at for at in reversed(filled) if at in keyed], self._put_items)
        plan.each([at for at, node in nodes.items() if node.info.adapter.restored], self._finish)
        if self.saved.marks is None:
            plan.each(plan.attributes.keys() & nodes, self._put_once_unskipped)

    def _reuse_originals(self) -> set[int]:
        """An immutable original is itself again if all that it holds is."""
        plan, own, reused = self.plan, self.plan.matches.own, set[int]()
        if own.keys().isdisjoint(plan.values):
            return reused
        found = {at for at, node in self.nodes.items() if node is own.get(at)}
        found |= {*plan.matches.shared, *plan.matches.originals.keys() - own}
        found |= {
            at for at in self.saved.index.names if self.saved.entries[at].shape.style == "asset"
        }
        for at, info in sorted(plan.values.items()):
            is_same = (at in own or not info.has_identity) and at not in plan.items
            if is_same and found.issuperset(self.saved.entries[at].links()):
                found.add(at)
                if at in own:
                    self.lives[at] = own[at].live
                    reused.add(at)
        return reused

    def _share_dict(self, at: int) -> None:
        first = self.lives[self.saved.index.dicts[at]]
        shared = first if isinstance(first, dict) else attributes_of(first)
        if self.nodes[at] is not self.plan.matches.own.get(at):
            object.__setattr__(self.lives[at], "__dict__", shared)
        if attributes_of(self.lives[at]) is shared and not self.nodes[at].info.slots:
            del self.plan.attributes[at]  # the other entry fills it

    def _make_value(self, at: int, with_sets: bool) -> None:
        if at in self.nodes:
            self._put_attributes(at)
            return
        info, lives, entry = self.plan.values[at], self.lives, self.saved.entries[at]
        is_put_off = info.is_set and not with_sets and entry.links()
        items = [] if is_put_off else resolved(self.plan.items.get(at) or entry.items, lives)
        if isinstance(info.adapter, TakenAdapter):
            lives[at] = info.adapter.make_among(items, self.plan.game.rosters, self.plan.game.rules)
            return
        if isinstance(info.adapter, ClosureAdapter):
            items[0] = self._code_of(at, *items[:2])
        lives[at] = info.adapter.make(info.cls, items)
        if at in self.plan.attributes:
            keys, tokens = self.plan.attributes[at]
            loader.put_attributes(info, lives[at], keys, resolved(tokens, lives))

    def _code_of(self, at: int, name: str, module: str) -> object:
        find, may_be_patched = self.plan.registry.find_nested, self.plan.migration is not None
        if self.plan.is_replay:  # a checksum counts a closure by its name
            with contextlib.suppress(LookupError):
                return find(module, name, None, may_be_patched)
        return find(module, name, self.saved.index.functions.get(at), may_be_patched)

    def _put_attributes(self, at: int) -> None:
        node, (keys, tokens) = self.nodes[at], self.plan.attributes.get(at, ((), []))
        loader.put_attributes(node.info, node.live, keys, resolved(tokens, self.lives))

    def _put_once_unskipped(self, at: int) -> None:
        """A dotted name in `skip` did nothing in version 2, so a game may count on the value."""
        node, attributes = self.nodes[at], self.saved.entries[at].attributes
        for name in (node.info.skipped - node.info.catalog.skipped_names) & attributes.keys():
            if (value := resolved([attributes[name]], self.lives)[0]) is not MISSING:
                object.__setattr__(node.live, name, value)

    def _put_items(self, at: int) -> None:
        node, items = self.nodes[at], self.plan.items.get(at, self.saved.entries[at].items)
        if items is not None:
            loader.put_items(node.info, node.handle, resolved(items, self.lives))

    def _finish(self, at: int) -> None:
        if restored := self.nodes[at].info.adapter.restored:
            restored(self.nodes[at].handle)
