"""The catalog decides how each object is walked, from its class and the options of its part."""

import array
import random
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, cast

import numpy as np

from tiptap_actors.rollback.objects.adapters import arrays, classes, functions, lookup
from tiptap_actors.rollback.objects.adapters.assets import AssetAdapter, SceneryAdapter
from tiptap_actors.rollback.objects.adapters.base import Adapter, AnyAdapter
from tiptap_actors.rollback.objects.adapters.parts import PartAdapter
from tiptap_actors.rollback.objects.adapters.registry import (
    TypeRegistry,
    is_nested,
    module_of,
    name_of,
)
from tiptap_actors.rollback.objects.capture.hooks import HOOK
from tiptap_actors.rollback.objects.capture.nodes import TypeInfo
from tiptap_actors.rollback.objects.capture.scenery import Scenery
from tiptap_actors.rollback.parts.part import Part
from tiptap_actors.rollback.parts.stored_arrays import Array

_CACHES = frozenset({"__msgspec_cached_hash__", "__orig_class__", "_attrs_cached_hash"})
_GLOBAL_GENERATOR = vars(random)["_inst"]
_CODE_VARIANTS: dict[str, Callable[[TypeRegistry], AnyAdapter]] = {
    "closure": functions.ClosureAdapter,
    "function": functions.AttributedClosureAdapter,
    "method": functions.MethodAdapter,
}


class Catalog:
    """A *variant* names those instances of a class that are walked unlike the others."""

    def __init__(
        self,
        registry: TypeRegistry,
        skip: list[str | type],
        assets: list[object],
        parts: Mapping[type, Callable[[Any], Part]],
        scenery: Scenery | None = None,
        is_released: bool = False,
    ) -> None:
        self.skip, self.scenery, self.is_released = skip, scenery or Scenery(), is_released
        self.registry, self.assets, self.parts = registry, assets, dict(parts)
        self.skipped_names = frozenset(each for each in skip if isinstance(each, str))
        self.skipped_types = tuple(each for each in skip if isinstance(each, type))
        self._infos: dict[type | tuple[type, str], TypeInfo] = {}
        self.local_types: dict[type, bool] = {}
        self.usual_infos: dict[type, TypeInfo] = {}
        """Those of the classes that have no variants, for the walk to look up."""
        self.has_hooks = False
        """Whether any class that it has met defines `__rollback_loaded__`."""
        self.has_rolled_back = False
        """Whether any class that it has met has an adapter with `rolled_back`."""
        self._asset_ids: set[int] | None = None
        lookup.prepare_engines()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_infos": {}, "_asset_ids": None}

    def info_of(self, live: object) -> TypeInfo:
        if self._asset_ids is None:
            assets = _GLOBAL_GENERATOR, *self.assets
            self._asset_ids = set(map(id, assets)) - set(map(id, self.scenery.groups.values()))
            self._asset_types = set(map(type, (*assets, *self.scenery.members.values())))
        if self.scenery.name_of(live) is not None:
            return self.variant(type(live), "scenery")
        if id(live) in self._asset_ids:
            return self.variant(type(live), "asset")
        info = self._infos.get(type(live)) or self.variant(type(live))
        if type(info.adapter) is functions.DefinitionAdapter:
            if is_nested(live):
                return self.variant(type(live), "function" if vars(live) else "closure")
            if functions.is_bound(live):
                return self.variant(type(live), "method")
        elif type(info.adapter) is arrays.ArrayAdapter:
            if cast(Array, live).dtype == object:
                return self.variant(type(live), "object array")
        elif type(live) not in self._asset_types:
            self.usual_infos[type(live)] = info
        return info

    def variant(self, cls: type, variant: str = "") -> TypeInfo:
        key = (cls, variant) if variant else cls
        if key not in self._infos:
            self._infos[key] = self._new_info(cls, variant)
        return self._infos[key]

    def root_info(self, live: object, only_attributes: bool) -> TypeInfo:
        """A root is always restored in place. It has an info of its own, for what it expects."""
        if isinstance(live, (type, ModuleType)):
            info = TypeInfo(
                type(live), lookup.adapter_of_scope(live), self, "namespace", "builtins"
            )
            info.has_dict, info.skipped = True, self._skipped_in([live.__name__])
        else:
            if lookup.is_local_unless_part(type(live)):
                self.local_types[type(live)] = False
            info = self._new_info(type(live), "attributes" if only_attributes else "")
        info.by_value, info.has_identity, info.is_root = info.immutable, False, True
        return info

    def is_local(self, cls: type) -> bool:
        """Whether its instances belong to this machine alone."""
        if cls not in self.local_types:
            self.local_types[cls] = (
                issubclass(cls, self.skipped_types)
                or hasattr(cls, "__rollback_skip__")
                or any(lookup.key_of(base) in lookup.LOCAL for base in cls.__mro__)
            )
        return self.local_types[cls]

    def is_skipped_by_name(self, info: TypeInfo, key: str) -> bool:
        """Return whether the game's own `skip=` names this attribute of a class."""
        return key not in _CACHES and not info.skipped.isdisjoint((key, info.public_name(key)))

    def _skipped_in(self, classes: list[str]) -> frozenset[str]:
        dotted = (name.partition(".") for name in self.skipped_names)
        return self.skipped_names | {name for owner, _, name in dotted if name and owner in classes}

    def _new_info(self, cls: type, variant: str) -> TypeInfo:
        base, adapter = self._adapter_of(cls, variant)
        name, module = lookup.stable_name(cls, adapter)
        info = TypeInfo(cls, adapter, self, name, module)
        info.is_local, info.is_refused = self.is_local(cls), variant == "refused"
        if info.is_asset:
            return info
        if adapter.has_attributes:
            if classes.has_hidden_state(cls, base):
                return self.variant(cls, "refused")
            info.skipped = self._skipped_in([each.__name__ for each in cls.__mro__]) | _CACHES
            slots = classes.slots_of(cls, object if adapter.has_slots else base)
            info.slots = tuple(each for each in slots if info.keeps(each.__name__))
            info.has_dict = cls.__dictoffset__ != 0
            info.caches = classes.cached_properties(cls).union(adapter.caches)
            declared = [slot.__name__ for slot in info.slots] + list(classes.defaults_of(cls))
            info.expected = tuple(filter(info.keeps, dict.fromkeys(declared)))
            info.by_value = info.immutable or classes.is_frozen(cls)
        info.has_identity = info.by_value and (adapter.has_identity or not info.immutable)
        info.has_hook = hasattr(cls, HOOK) and not info.immutable
        self.has_hooks |= info.has_hook
        self.has_rolled_back |= adapter.rolled_back is not None
        if (name, module) == (name_of(cls), module_of(cls)):
            self.registry.register(cls)
        return info

    def _adapter_of(self, cls: type, variant: str) -> tuple[type, AnyAdapter]:
        """The nearest base class that has an adapter, and that adapter."""
        if variant in ("asset", "refused") or self.is_local(cls):
            return cls, AssetAdapter()
        if variant == "scenery":
            return cls, SceneryAdapter(self.scenery.name_of)
        if variant in _CODE_VARIANTS:
            return cls, _CODE_VARIANTS[variant](self.registry)
        if variant == "object array":
            return np.ndarray, arrays.ObjectArrayAdapter()
        for base in cls.__mro__:
            if base in self.parts:
                return base, PartAdapter(self.parts[base])
            if lookup.key_of(base) in lookup.WITH_BUILT_IN_PARTS:
                return base, Adapter() if variant == "attributes" else PartAdapter()
            if base is array.array and self.is_released:
                return base, arrays.StdlibArrayAdapter(widths={})
            if adapter := lookup.adapter_of(cls, base, self.registry):
                return base, adapter
        return object, Adapter()
