"""Carry out a restore plan: write the mutable objects, and make the immutable values.

The plan has an object ready for every mutable entry, so links and cycles need no special care. The
difficulty is hashing. Putting a key in a set or a dictionary calls its `__hash__`, which may read
any attribute of any object. So the writing goes in this order:

1. Objects that shared a `__dict__` share one again.
2. The immutable values are made, each after those within it.
3. The objects get their attributes, and then their items. A set or a dictionary whose keys are
   entries, and not plain values, stays as it is for the moment.
4. Those sets and dictionaries are filled, now that their keys are complete. One that has kept its
   keys is refilled if their hashes have changed.
5. The adapters that have a `restored` step run it.

A frozen set of objects is both a value, which step 3 needs, and a set, which needs step 3. If there
is one, steps 2 and 3 run twice, and such sets are left empty the first time.

None of the game's code runs here but `__hash__` and `__eq__`.
"""

import contextlib
from functools import partial

from tiptap_actors.rollback.objects.adapters.functions import ClosureAdapter
from tiptap_actors.rollback.objects.adapters.roster_results import TakenAdapter
from tiptap_actors.rollback.objects.capture import loader, rehashing
from tiptap_actors.rollback.objects.capture.nodes import Node, attributes_of
from tiptap_actors.rollback.objects.format.entries import Ref
from tiptap_actors.rollback.objects.format.reader import resolve_tokens
from tiptap_actors.rollback.objects.restore.attributes import Attributes
from tiptap_actors.rollback.objects.restore.plan import RestorePlan

_NO_ATTRIBUTES: Attributes = (), []


class PlanExecutor:
    """Writes what one restore plan says into the game."""

    def __init__(self, plan: RestorePlan) -> None:
        self._plan = plan
        self._saved = plan.saved
        self._entries = plan.saved.entries
        self._objects = plan.objects
        self._nodes = plan.nodes

    def execute(self) -> None:
        """Write all the objects.

        This may raise SnapshotError when it is half done, as when a key proves to have no hash.
        """
        plan = self._plan
        nodes = self._nodes
        first_value = self._saved.first_value
        plain_containers, hashing_containers = self._split_containers()
        may_need_rehashing = []
        if any(root.info.catalog.has_changing_hashes for root in plan.game.roots.values()):
            may_need_rehashing = hashing_containers
        earlier_hashes = rehashing.note_hashes(nodes[number] for number in may_need_rehashing)
        self._restore_starting_values()

        sharing_a_dict = [
            number for number in self._saved.index.dicts if number in nodes and number < first_value
        ]
        plan.for_each_entry(sharing_a_dict, self._share_dict)

        # A frozen instance is written in its turn among the values, as a later value may hash it.
        frozen_instances = {number for number in nodes if number >= first_value}
        values_to_make = plan.values.keys() - self._reuse_immutable_originals()
        values = sorted(values_to_make | frozen_instances)
        with_attributes = [number for number in plan.attributes if number < first_value]

        has_frozen_sets = any(map(self._is_set_of_entries, values))
        passes = [False, True] if has_frozen_sets else [True]
        for fill_frozen_sets in passes:
            make_value = partial(self._make_value, fill_frozen_sets=fill_frozen_sets)
            plan.for_each_entry(values, make_value)
            plan.for_each_entry(with_attributes, self._write_attributes)
            plan.for_each_entry(plain_containers, self._write_items)
        # The deepest go first, since the hash of a key may depend on a container within that key.
        plan.for_each_entry(reversed(hashing_containers), self._write_items)
        plan.for_each_entry(may_need_rehashing, partial(self._rehash, earlier_hashes))

        to_notify = [number for number, node in nodes.items() if node.info.adapter.restored]
        plan.for_each_entry(to_notify, self._notify_adapter)
        if plan.after_writing is not None:
            plan.after_writing(plan)

    def _restore_starting_values(self) -> None:
        """Carry out the plan for a migration's starting values, and give those to this plan."""
        starting_plan = self._plan.starting_values
        if starting_plan is None:
            return
        PlanExecutor(starting_plan).execute()
        for place, start_entry in self._plan.attribute_fitter.starting_value_entries.items():
            self._objects[place] = starting_plan.objects[start_entry]

    def _split_containers(self) -> tuple[list[int], list[int]]:
        """Return the objects that have items: those that hash no other entry, and those that do."""
        plain = []
        hashing = []
        for entry_number, node in self._nodes.items():
            if not node.info.has_items:
                continue
            if node.info.is_hashing and Ref in map(type, self._entries[entry_number].keys):
                hashing.append(entry_number)
            else:
                plain.append(entry_number)
        return plain, hashing

    def _is_set_of_entries(self, entry_number: int) -> bool:
        entry = self._entries[entry_number]
        return entry.shape.style == "set" and bool(entry.links())

    def _reuse_immutable_originals(self) -> set[int]:
        """Reuse each immutable original that holds no new object, and return their entry numbers.

        A named tuple or a closure that the game started with is then the same object afterwards, so
        that `is` still works. One that holds a new object has to be made new itself.
        """
        plan = self._plan
        matches = plan.matches
        in_place = matches.in_place
        if in_place.keys().isdisjoint(plan.values):
            return set()

        # The entries that will be the same object as before, or an equal plain value.
        unchanged = {number for number, node in self._nodes.items() if node is in_place.get(number)}
        unchanged.update(matches.reused)
        unchanged.update(matches.originals.keys() - in_place)
        for entry_number in self._saved.index.names:
            if self._entries[entry_number].shape.style == "asset":
                unchanged.add(entry_number)

        reused = set()
        for entry_number, info in sorted(plan.values.items()):  # inner values come first
            is_original = entry_number in in_place
            if (info.has_identity and not is_original) or entry_number in plan.replaced_items:
                continue
            if unchanged.issuperset(self._entries[entry_number].links()):
                unchanged.add(entry_number)
                if is_original:
                    self._objects[entry_number] = in_place[entry_number].live
                    reused.add(entry_number)
        return reused

    def _share_dict(self, entry_number: int) -> None:
        """Give a new object the `__dict__` that it shared, as after `self.__dict__ = settings`."""
        node = self._nodes[entry_number]
        owner = self._objects[self._saved.index.dicts[entry_number]]
        shared_dict = owner if isinstance(owner, dict) else attributes_of(owner)
        if node is not self._plan.matches.in_place.get(entry_number):
            object.__setattr__(node.live, "__dict__", shared_dict)
        if attributes_of(node.live) is shared_dict and not node.info.slots:
            del self._plan.attributes[entry_number]  # the owner's entry fills the dictionary

    def _make_value(self, entry_number: int, fill_frozen_sets: bool) -> None:
        """Make an immutable value, or write a frozen instance, which the plan has made already."""
        if entry_number in self._nodes:
            self._write_attributes(entry_number)
            return

        plan = self._plan
        info = plan.values[entry_number]
        entry = self._entries[entry_number]
        if info.is_set and not fill_frozen_sets and entry.links():
            items = []
        else:
            items = resolve_tokens(
                plan.replaced_items.get(entry_number) or entry.items, self._objects
            )

        if isinstance(info.adapter, TakenAdapter):  # it needs its roster, or at least its rules
            taken = info.adapter.make_among(items, plan.game.rosters, plan.game.rules)
            self._objects[entry_number] = taken
            return
        if isinstance(info.adapter, ClosureAdapter):  # it takes its code in place of its name
            name, module = items[:2]
            items[0] = self._find_closure_code(entry_number, name, module)

        value = info.adapter.make(info.cls, items)
        self._objects[entry_number] = value
        if entry_number in plan.attributes:
            keys, tokens = plan.attributes[entry_number]
            loader.put_attributes(info, value, keys, resolve_tokens(tokens, self._objects))

    def _find_closure_code(self, entry_number: int, name: str, module: str) -> object:
        """Return today's code for a saved closure, or raise LookupError."""
        registry = self._plan.registry
        may_be_patched = self._plan.migration is not None
        if self._plan.is_replay:  # a checksum counts a closure by its name, so the name goes first
            with contextlib.suppress(LookupError):
                return registry.find_nested(module, name, None, may_be_patched)
        fingerprint = self._saved.index.functions.get(entry_number)
        return registry.find_nested(module, name, fingerprint, may_be_patched)

    def _write_attributes(self, entry_number: int) -> None:
        node = self._nodes[entry_number]
        keys, tokens = self._plan.attributes.get(entry_number, _NO_ATTRIBUTES)
        loader.put_attributes(node.info, node.live, keys, resolve_tokens(tokens, self._objects))

    def _write_items(self, entry_number: int) -> None:
        """Give an object its items, such as a list's members, unless the plan says not to."""
        node = self._nodes[entry_number]
        items = self._plan.replaced_items.get(entry_number, self._entries[entry_number].items)
        if items is not None:
            loader.put_items(node.info, node.handle, resolve_tokens(items, self._objects))

    def _rehash(self, earlier_hashes: dict[Node, list[int]], entry_number: int) -> None:
        """Refill a set or a dictionary that may have kept its keys, if their hashes have changed.

        One that was empty has just been filled, so its hashes are right already.
        """
        node = self._nodes[entry_number]
        if earlier_hashes.get(node):
            rehashing.rehash_if_changed(node, earlier_hashes[node])

    def _notify_adapter(self, entry_number: int) -> None:
        """Tell an object's adapter that the object and all the others have been written."""
        node = self._nodes[entry_number]
        if restored := node.info.adapter.restored:
            restored(node.handle)
