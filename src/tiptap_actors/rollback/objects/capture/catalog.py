"""The catalog decides how each object is walked, from its class and the game's options.

The answer is a `TypeInfo`, which is made once and then kept. Making one takes three steps: choose
the adapter, work out which attributes are saved, and register the class so that a snapshot may name
it. Each root has a catalog with its own `Objects`'s options, and an object is walked by the catalog
of the object through which the walk first met it.

Most classes need only one type info. But the class does not always tell enough: one list may be in
`assets=` while another is state, and one function may be a closure while another is not. A
*variant* names such a case, and has a type info of its own:

    ""              The usual case.
    "asset"         It is in `assets=`, or is the generator behind the module `random`.
    "scenery"       It is a member of a collection in `assets=`.
    "refused"       It cannot be rolled back.
    "closure"       It is a lambda or a nested function.
    "function"      It is a lambda or a nested function that has attributes of its own.
    "method"        It is a bound method.
    "object array"  It is a NumPy array of Python objects.
    "attributes"    It is a root, such as a subclass of `Roster`, that another part saves. Only
                    the attributes that the subclass adds are walked.
"""

import array
import random
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, cast

import numpy as np

from tiptap_actors.rollback.objects.adapters import arrays, functions, lookup
from tiptap_actors.rollback.objects.adapters.assets import AssetAdapter, SceneryAdapter
from tiptap_actors.rollback.objects.adapters.base import Adapter, AnyAdapter
from tiptap_actors.rollback.objects.adapters.parts import PartAdapter
from tiptap_actors.rollback.objects.capture.nodes import TypeInfo
from tiptap_actors.rollback.objects.capture.scenery import Scenery
from tiptap_actors.rollback.objects.introspection import classes
from tiptap_actors.rollback.objects.introspection.naming import is_nested, module_of, name_of
from tiptap_actors.rollback.objects.introspection.registry import TypeRegistry
from tiptap_actors.rollback.parts.part import Part
from tiptap_actors.rollback.parts.stored_arrays import Array

LOADED_HOOK = "__rollback_loaded__"
"""The method that a class may define, to rebuild what the state skips. See the module `hooks`."""

_ALWAYS_SKIPPED = frozenset({"__msgspec_cached_hash__", "__orig_class__", "_attrs_cached_hash"})
"""Attributes that msgspec, `typing` and attrs leave on instances for their own use."""
_GLOBAL_GENERATOR = vars(random)["_inst"]
_FUNCTION_ADAPTERS: dict[str, Callable[[TypeRegistry], AnyAdapter]] = {
    "closure": functions.ClosureAdapter,
    "function": functions.AttributedClosureAdapter,
    "method": functions.MethodAdapter,
}


class Catalog:
    """Makes and keeps the type infos for one set of options.

    `skip` and `parts` are as in `Objects`, and `assets` are the objects in `assets=`. With
    `is_v0_2`, an `array.array` has this machine's width, as it did in the checksums of release 0.2.
    """

    def __init__(
        self,
        registry: TypeRegistry,
        skip: list[str | type],
        assets: list[object],
        parts: Mapping[type, Callable[[Any], Part]],
        scenery: Scenery | None = None,
        is_v0_2: bool = False,
    ) -> None:
        self.registry = registry
        self.skip = skip
        self.assets = assets
        self.parts = dict(parts)
        self.scenery = scenery or Scenery()
        self.is_v0_2 = is_v0_2
        self.skipped_names = frozenset(entry for entry in skip if isinstance(entry, str))
        self.skipped_types = tuple(entry for entry in skip if isinstance(entry, type))
        """The classes in `skip`. Besides `is_local`, `identity.originals` and
        `rollback.sync.globals_watcher` read this, so a new way to skip a class must reach them."""

        self.has_hooks = False
        """Whether any class that it has met defines `__rollback_loaded__`."""
        self.has_rolled_back = False
        """Whether any class that it has met has an adapter with `rolled_back`."""
        self.has_changing_hashes = False
        """Whether any class that it has met is mutable, and has a `__hash__` of its own."""

        self.local_types: dict[type, bool] = {}
        """The answers that `is_local` has given."""
        self.usual_infos: dict[type, TypeInfo] = {}
        """The infos of the classes that have no variants. For those the walker skips `info_of`."""
        self._infos: dict[type | tuple[type, str], TypeInfo] = {}
        """By class for the usual case, and otherwise by class and variant."""
        self._asset_ids: set[int] | None = None
        self._asset_types: set[type] = set()
        """The classes of which some instance is an asset or scenery."""

        lookup.prepare_engines()

    def __getstate__(self) -> dict[str, object]:
        """Leave out what a copy must work out again. Its assets will have other ids."""
        return vars(self) | {"_infos": {}, "_asset_ids": None}

    def info_of(self, live: object) -> TypeInfo:
        """Return the type info for an object that is not a root, in whichever variant it needs."""
        if self._asset_ids is None:
            self._asset_ids = self._index_assets()

        cls = type(live)
        if self.scenery.name_of(live) is not None:
            return self.info_of_class(cls, "scenery")
        if id(live) in self._asset_ids:
            return self.info_of_class(cls, "asset")

        info = self._infos.get(cls) or self.info_of_class(cls)
        if type(info.adapter) is functions.DefinitionAdapter:
            if is_nested(live):
                return self.info_of_class(cls, "function" if vars(live) else "closure")
            if functions.is_bound(live):
                return self.info_of_class(cls, "method")
        elif type(info.adapter) is arrays.ArrayAdapter:
            if cast(Array, live).dtype == object:
                return self.info_of_class(cls, "object array")
        elif cls not in self._asset_types:
            # No instance of this class needs a variant, so the walker need not ask again.
            self.usual_infos[cls] = info
        return info

    def info_of_class(self, cls: type, variant: str = "") -> TypeInfo:
        """Return the type info for a class, in the usual case or in one of its variants."""
        key = (cls, variant) if variant else cls
        if key not in self._infos:
            self._infos[key] = self._new_info(cls, variant)
        return self._infos[key]

    def root_info(self, live: object, only_attributes: bool) -> TypeInfo:
        """Return a new type info for a root. `only_attributes` asks for the variant "attributes".

        A root shares its info with no other instance, because it is always restored in place, even
        if its class is frozen, and because the attributes that it starts with become `expected`.
        """
        cls = type(live)
        if isinstance(live, (type, ModuleType)):
            info = TypeInfo(cls, lookup.adapter_of_scope(live), self, "namespace", "builtins")
            info.has_dict = True
            info.skipped = self.skipped_attributes([live.__name__])
        else:
            if lookup.is_local_unless_root(cls):
                self.local_types[cls] = False
            info = self._new_info(cls, "attributes" if only_attributes else "")

        info.is_root = True
        info.by_value = info.immutable
        info.has_identity = False
        return info

    def is_local(self, cls: type) -> bool:
        """Return whether a class is skipped: by `skip=`, by its own wish, or by its engine."""
        if cls not in self.local_types:
            self.local_types[cls] = (
                issubclass(cls, self.skipped_types)
                or bool(getattr(cls, "__rollback_skip__", False))
                or any(lookup.key_of(base) in lookup.LOCAL_TYPES for base in cls.__mro__)
            )
        return self.local_types[cls]

    def is_skipped_by_name(self, info: TypeInfo, key: str) -> bool:
        """Return whether the game's own `skip=` names this attribute of a class."""
        if key in _ALWAYS_SKIPPED:
            return False
        return key in info.skipped or info.public_name(key) in info.skipped

    def _index_assets(self) -> set[int]:
        """Set `_asset_types`, and return the ids of the objects that are assets by identity.

        It waits for the first walk, since the scenery is collected after the catalog is made. The
        groups in `assets=` are left out, because they roll back.
        """
        assets = _GLOBAL_GENERATOR, *self.assets
        self._asset_types = set(map(type, (*assets, *self.scenery.members.values())))
        group_ids = set(map(id, self.scenery.groups.values()))
        return set(map(id, assets)) - group_ids

    def skipped_attributes(self, class_names: list[str]) -> frozenset[str]:
        """Return the attributes that `skip=` names for a class with these names among its bases.

        An entry such as "Camera.offset" adds `offset` if "Camera" is one of them.
        """
        skipped = set(self.skipped_names)
        for dotted_name in self.skipped_names:
            owner, _, attribute = dotted_name.partition(".")
            if attribute and owner in class_names:
                skipped.add(attribute)
        return frozenset(skipped)

    def _new_info(self, cls: type, variant: str) -> TypeInfo:
        """Make the type info for a class. It is the refused one if the class has hidden state."""
        base, adapter = self._choose_adapter(cls, variant)
        name, module = lookup.stable_name(cls, adapter)
        info = TypeInfo(cls, adapter, self, name, module)
        info.is_local = self.is_local(cls)
        info.is_refused = variant == "refused"
        if info.is_asset:
            return info

        if adapter.has_attributes:
            if classes.has_hidden_state(cls, base):
                return self.info_of_class(cls, "refused")
            self._describe_attributes(info, base)
            info.by_value = info.immutable or classes.is_frozen(cls)

        is_frozen_instance = info.by_value and not info.immutable
        info.has_identity = is_frozen_instance or (info.by_value and adapter.has_identity)
        info.has_hook = hasattr(cls, LOADED_HOOK) and not info.immutable
        if info.has_hook:
            self.has_hooks = True
        if adapter.rolled_back is not None:
            self.has_rolled_back = True
        hash_method: object = cls.__hash__
        if not info.by_value and hash_method not in (None, object.__hash__):
            self.has_changing_hashes = True

        is_stored_by_own_name = name == name_of(cls) and module == module_of(cls)
        if is_stored_by_own_name:
            self.registry.register(cls)
        return info

    def _describe_attributes(self, info: TypeInfo, base: type) -> None:
        """Set the fields of a type info that say which attributes are saved.

        `base` is the class that the adapter is for. The adapter looks after that class's own slots,
        unless it says `has_slots`.
        """
        cls = info.cls
        class_names = [owner.__name__ for owner in cls.__mro__]
        info.skipped = self.skipped_attributes(class_names) | _ALWAYS_SKIPPED

        slots = classes.slots_of(cls, object if info.adapter.has_slots else base)
        info.slots = tuple(slot for slot in slots if info.keeps(slot.__name__))
        info.has_dict = cls.__dictoffset__ != 0
        info.caches = classes.cached_properties(cls).union(info.adapter.caches)

        declared = [slot.__name__ for slot in info.slots] + list(classes.defaults_of(cls))
        info.expected = tuple(filter(info.keeps, dict.fromkeys(declared)))

    def _choose_adapter(self, cls: type, variant: str) -> tuple[type, AnyAdapter]:
        """Return the nearest base class that has an adapter, and that adapter."""
        if variant in ("asset", "refused") or self.is_local(cls):
            return cls, AssetAdapter()
        if variant == "scenery":
            return cls, SceneryAdapter(self.scenery.name_of)
        if variant in _FUNCTION_ADAPTERS:
            return cls, _FUNCTION_ADAPTERS[variant](self.registry)
        if variant == "object array":
            return np.ndarray, arrays.ObjectArrayAdapter()

        for base in cls.__mro__:
            if base in self.parts:
                return base, PartAdapter(self.parts[base])
            if lookup.key_of(base) in lookup.WITH_BUILT_IN_PARTS:
                return base, (Adapter() if variant == "attributes" else PartAdapter())
            if base is array.array and self.is_v0_2:
                return base, arrays.StdlibArrayAdapter(widths={})
            if adapter := lookup.adapter_of(cls, base, self.registry):
                return base, adapter
        return object, Adapter()
