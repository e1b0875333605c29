"""This module finds a class's adapter. Types are listed by name, so none has to be imported."""

import array
import collections
import functools
import itertools
import random
import sys
import types
import weakref
from collections.abc import Iterator
from enum import Enum
from operator import attrgetter, itemgetter
from pathlib import PurePath

import numpy as np

import tiptap_actors
from tiptap_actors.rollback.objects.adapters import (
    arrays,
    containers,
    counts,
    functions,
    roster_results,
    sets,
    values,
    weak,
)
from tiptap_actors.rollback.objects.adapters.assets import AssetAdapter
from tiptap_actors.rollback.objects.adapters.base import AnyAdapter
from tiptap_actors.rollback.objects.adapters.engines import ENGINES
from tiptap_actors.rollback.objects.adapters.registry import TypeRegistry, module_of, name_of
from tiptap_actors.rollback.objects.adapters.scopes import ScopeAdapter
from tiptap_actors.roster.stored_results import ARRAY_RESULTS

LOCAL = frozenset(name for engine in ENGINES for name in engine.local)
WITH_BUILT_IN_PARTS = frozenset(
    {"numpy.Generator", "numpy.RandomState", "random.Random"}
    | {f"tiptap_actors.{name}" for name in ("Resources", "Respawn", "Roster")}
)
_CODE = frozenset(
    {"builtins.type", "builtins.function", "builtins.builtin_function_or_method"}
    | {"builtins.method_descriptor", "builtins.wrapper_descriptor", "functools._lru_cache_wrapper"}
    | {"builtins.method", "builtins.method-wrapper"}
    | {"numpy.ufunc", "numpy._ArrayFunctionDispatcher"}
)
_DATE = "year", "month", "day"
_TIME = "hour", "minute", "second", "microsecond", "tzinfo", "fold"
_ADAPTERS: dict[str, AnyAdapter] = {
    "array.array": arrays.StdlibArrayAdapter(),
    "builtins.bytearray": arrays.ByteArrayAdapter(),
    "builtins.bytes": values.ScalarAdapter(bytes.__bytes__, is_builtin=True),
    "builtins.cell": functions.CellAdapter(),
    "builtins.complex": values.RecordAdapter("real", "imag"),
    "builtins.dict": containers.DictAdapter(),
    "builtins.float": values.ScalarAdapter(float.__float__, is_builtin=True),
    "builtins.frozenset": containers.FrozenSetAdapter(),
    "builtins.int": values.ScalarAdapter(int.__index__, is_builtin=True),
    "builtins.list": containers.ListAdapter(),
    "builtins.module": AssetAdapter(attrgetter("__name__")),
    "builtins.range": values.RecordAdapter("start", "stop", "step"),
    "builtins.set": sets.SetAdapter(),
    "builtins.slice": values.RecordAdapter("start", "stop", "step"),
    "builtins.str": values.ScalarAdapter(str.__str__, is_builtin=True),
    "builtins.tuple": containers.TupleAdapter(),
    "tiptap_actors.Inputs": containers.InputsAdapter(),
    "collections.OrderedDict": containers.OrderedDictAdapter(),
    "collections.defaultdict": containers.DefaultDictAdapter(),
    "collections.deque": containers.DequeAdapter(),
    "datetime.date": values.RecordAdapter(*_DATE),
    "datetime.datetime": values.TimeAdapter(*_DATE, *_TIME),
    "datetime.time": values.TimeAdapter(*_TIME),
    "datetime.timezone": values.FixedZoneAdapter(),
    "datetime.timedelta": values.RecordAdapter("days", "seconds", "microseconds"),
    "decimal.Decimal": values.ScalarAdapter(str),
    "fractions.Fraction": values.RecordAdapter("numerator", "denominator"),
    "functools.partial": functions.PartialAdapter(),
    "itertools.count": counts.CountAdapter(),
    "logging.Logger": AssetAdapter(attrgetter("name")),
    "numpy.dtype": AssetAdapter(str),
    "numpy.generic": arrays.NumpyScalarAdapter(),
    "numpy.ndarray": arrays.ArrayAdapter(),
    "numpy.void": arrays.RowAdapter(),
    "operator.attrgetter": functions.GetterAdapter(),
    "operator.itemgetter": functions.GetterAdapter(),
    "pathlib.PurePath": values.ScalarAdapter(PurePath.as_posix),
    "re.Pattern": AssetAdapter(attrgetter("pattern", "flags")),
    "tiptap_actors.Batch": roster_results.BatchAdapter(),
    "tiptap_actors.Rules": AssetAdapter(attrgetter("fingerprint")),
    "tiptap_actors.Taken": roster_results.TakenAdapter(),
    "tiptap_actors.Tick": roster_results.TickAdapter(),
    "uuid.UUID": values.ScalarAdapter(str),
    "weakref.ReferenceType": weak.WeakRefAdapter(),
    "weakref.WeakKeyDictionary": weak.WeakContainerAdapter(),
    "weakref.WeakValueDictionary": weak.WeakContainerAdapter(),
    "_weakrefset.WeakSet": weak.WeakContainerAdapter(),
    "zoneinfo.ZoneInfo": values.ScalarAdapter(attrgetter("key")),
    **{
        f"tiptap_actors.{each.cls.__name__}": roster_results.ArrayResultAdapter(each)
        for each in ARRAY_RESULTS
    },
    **{name: adapter for engine in ENGINES for name, adapter in engine.adapters.items()},
}

OWN_GROUPS = sorted({adapter.groups_at for adapter in _ADAPTERS.values() if adapter.groups_at})
"""The attributes in which sprites list their groups."""
_GROUPS = {key.partition(".")[2] for key, adapter in _ADAPTERS.items() if adapter.is_group}

# Types such as that of a method differ between builds and platforms, so a snapshot names a family.
_FAMILIES = [
    (functions.AttributedClosureAdapter, "function"),
    (functions.ClosureAdapter, "closure"),
    (functions.MethodAdapter, "method"),
    (functions.DefinitionAdapter, "code"),
    (arrays.NumpyScalarAdapter, "number"),
    (containers.InputsAdapter, "tuple"),
]
OF_FAMILY: dict[str, tuple[type, str]] = {
    "closure": (types.FunctionType, "closure"),
    "code": (types.FunctionType, ""),
    "function": (types.FunctionType, "function"),
    "method": (types.MethodType, "method"),
    "number": (np.float64, ""),
}
"""The class and variant that stand for each family."""

_KNOWN_ONCE_IMPORTED = {
    "datetime": ("date", "datetime", "time", "timedelta", "timezone"),
    "decimal": ("Decimal",),
    "fractions": ("Fraction",),
    "pathlib": ("Path", "PurePath"),
    "uuid": ("UUID",),
    "zoneinfo": ("ZoneInfo",),
    **{module: names for engine in ENGINES for module, names in engine.always_known.items()},
}


def prepare_engines() -> None:
    for engine in ENGINES:
        engine.prepare()


def key_of(cls: type) -> str:
    return f"{module_of(cls)}.{cls.__name__}"


def is_listed(cls: type) -> bool:
    """Whether the class has an adapter of its own, and not through a base."""
    return key_of(cls) in _ADAPTERS


def is_local_unless_part(cls: type) -> bool:
    return any(key_of(base) in LOCAL and is_listed(base) for base in cls.__mro__)


def is_group(thing: object) -> bool:
    for base in type(thing).__mro__:  # noqa: SIM110  # which takes half the time of `any`
        if base.__name__ in _GROUPS and is_listed(base):
            return True
    return False


def adapter_of(cls: type, base: type, registry: TypeRegistry) -> AnyAdapter | None:
    """The adapter that a class has from one of its bases."""
    if issubclass(cls, Enum):
        return values.EnumAdapter()
    if issubclass(cls, np.generic):  # a np.str_ is first of all a str
        base = np.void if issubclass(cls, np.void) else np.generic
    if base is tuple and isinstance(fields := getattr(cls, "_fields", None), tuple):
        return containers.NamedTupleAdapter(fields)
    is_code = key_of(base) in _CODE or base.__name__ == "cython_function_or_method"
    return functions.DefinitionAdapter(registry) if is_code else _ADAPTERS.get(key_of(base))


def adapter_of_scope(scope: types.ModuleType | type) -> AnyAdapter:
    """The adapter of a module or a class that is itself a part."""
    for engine in ENGINES:
        if isinstance(scope, types.ModuleType) and (adapter := engine.module_adapter(scope)):
            return adapter
    return ScopeAdapter(scope)


def stable_name(cls: type, adapter: AnyAdapter) -> tuple[str, str]:
    """The name and module that a snapshot gives a class, alike on each platform and build."""
    for family, name in _FAMILIES:
        if isinstance(adapter, family):
            return name, "builtins"
    if issubclass(cls, PurePath) and module_of(cls) == "pathlib":
        return ("Path" if hasattr(cls, "open") else "PurePath"), "pathlib"
    return name_of(cls), module_of(cls)


def always_known() -> Iterator[object]:
    """The classes and functions that a snapshot may hold though the game has never had one."""
    yield from (bool, bytearray, bytes, complex, dict, float, frozenset, int, list, object)
    yield from (range, set, slice, str, tuple, array.array, functools.partial, itertools.count)
    yield from (collections.Counter, collections.OrderedDict, collections.defaultdict)
    yield from (collections.deque, random.Random, types.CellType, types.SimpleNamespace)
    yield from (np.ndarray, np.void, np.random.Generator, np.random.RandomState)
    yield from (attrgetter, itemgetter, weakref.ref, weakref.WeakMethod, weakref.KeyedRef)
    for cls in (weakref.WeakSet, weakref.WeakKeyDictionary, weakref.WeakValueDictionary):
        yield from (cls, cls.__init__)  # which defines the callback that an instance holds
    yield vars(weakref)["_remove_dead_weakref"]  # a default argument of one of those
    yield from (*(each.cls for each in ARRAY_RESULTS), type(tiptap_actors.EVERY_ROW))
    exported = (getattr(tiptap_actors, name) for name in tiptap_actors.__all__)
    yield from (each for each in exported if isinstance(each, type))
    for module, names in _KNOWN_ONCE_IMPORTED.items():
        found = (getattr(sys.modules.get(module), name, None) for name in names)
        yield from filter(None, found)
