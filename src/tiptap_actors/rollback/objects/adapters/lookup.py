"""This module lists every type that has an adapter, and finds the adapter for a class.

A type is listed by its *key*, such as "pygame.Rect", so that its library need not be imported. A
key is the module's stored name, which for a known library is only its package, and then the class's
name. A listed type covers its subclasses, since the catalog asks for each base of a class in turn.

A new type needs a line in `_ADAPTERS`, or in `WITH_BUILT_IN_PARTS` if a `Part` saves it. If a
snapshot may hold one before the game has had any, it also needs a line in `_KNOWN_ONCE_IMPORTED` or
in `always_known`. An asset needs such a line only if it has a `PictureAdapter`. A restore may make
that asset again, and so must know its class. Any other asset is found, and never made.
"""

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
    values,
)
from tiptap_actors.rollback.objects.adapters.assets import AssetAdapter
from tiptap_actors.rollback.objects.adapters.base import AnyAdapter
from tiptap_actors.rollback.objects.adapters.engines import ENGINES
from tiptap_actors.rollback.objects.introspection.naming import module_of, name_of
from tiptap_actors.rollback.objects.introspection.registry import TypeRegistry
from tiptap_actors.roster.stored_results import ARRAY_RESULTS

_DATE = "year", "month", "day"
_TIME = "hour", "minute", "second", "microsecond", "tzinfo", "fold"

_ADAPTERS: dict[str, AnyAdapter] = {
    # Containers
    "builtins.dict": containers.DictAdapter(),
    "builtins.frozenset": containers.FrozenSetAdapter(),
    "builtins.list": containers.ListAdapter(),
    "builtins.set": containers.SetAdapter(),
    "builtins.tuple": containers.TupleAdapter(),
    "collections.OrderedDict": containers.OrderedDictAdapter(),
    "collections.defaultdict": containers.DefaultDictAdapter(),
    "collections.deque": containers.DequeAdapter(),
    "weakref.ReferenceType": containers.WeakRefAdapter(),
    "weakref.WeakKeyDictionary": containers.WeakContainerAdapter(),
    "weakref.WeakValueDictionary": containers.WeakContainerAdapter(),
    "_weakrefset.WeakSet": containers.WeakContainerAdapter(),
    # Subclasses of the types of atoms
    "builtins.bytes": values.PlainSubclassAdapter(bytes.__bytes__),
    "builtins.float": values.PlainSubclassAdapter(float.__float__),
    "builtins.int": values.PlainSubclassAdapter(int.__index__),
    "builtins.str": values.PlainSubclassAdapter(str.__str__),
    # Other immutable values
    "builtins.complex": values.RecordAdapter("real", "imag"),
    "builtins.range": values.RecordAdapter("start", "stop", "step"),
    "builtins.slice": values.RecordAdapter("start", "stop", "step"),
    "datetime.date": values.RecordAdapter(*_DATE),
    "datetime.datetime": values.TimeAdapter(*_DATE, *_TIME),
    "datetime.time": values.TimeAdapter(*_TIME),
    "datetime.timedelta": values.RecordAdapter("days", "seconds", "microseconds"),
    "datetime.timezone": values.FixedZoneAdapter(),
    "decimal.Decimal": values.TextValueAdapter(str),
    "fractions.Fraction": values.RecordAdapter("numerator", "denominator"),
    "pathlib.PurePath": values.TextValueAdapter(PurePath.as_posix),
    "uuid.UUID": values.TextValueAdapter(str),
    "zoneinfo.ZoneInfo": values.TextValueAdapter(attrgetter("key")),
    # Arrays
    "array.array": arrays.StdlibArrayAdapter(),
    "builtins.bytearray": arrays.ByteArrayAdapter(),
    "numpy.generic": arrays.NumpyScalarAdapter(),
    "numpy.ndarray": arrays.ArrayAdapter(),
    "numpy.void": arrays.RowAdapter(),
    # Callables and iterators. Functions, methods and classes are in `_CODE_TYPES`.
    "builtins.cell": functions.CellAdapter(),
    "functools.partial": functions.PartialAdapter(),
    "itertools.count": counts.CountAdapter(),
    "operator.attrgetter": functions.GetterAdapter(),
    "operator.itemgetter": functions.GetterAdapter(),
    # Assets, each with what gives its content
    "builtins.module": AssetAdapter(attrgetter("__name__")),
    "logging.Logger": AssetAdapter(attrgetter("name")),
    "numpy.dtype": AssetAdapter(str),
    "re.Pattern": AssetAdapter(attrgetter("pattern", "flags")),
    "tiptap_actors.Rules": AssetAdapter(attrgetter("fingerprint")),
    # This library's other types
    "tiptap_actors.Batch": roster_results.BatchAdapter(),
    "tiptap_actors.Inputs": containers.InputsAdapter(),
    "tiptap_actors.Taken": roster_results.TakenAdapter(),
    "tiptap_actors.Tick": roster_results.TickAdapter(),
    **{
        f"tiptap_actors.{result.cls.__name__}": roster_results.ArrayResultAdapter(result)
        for result in ARRAY_RESULTS
    },
    # The game engines' types
    **{key: adapter for engine in ENGINES for key, adapter in engine.adapters.items()},
}

_CODE_TYPES = frozenset(
    {"builtins.type", "builtins.function", "builtins.builtin_function_or_method"}
    | {"builtins.method_descriptor", "builtins.wrapper_descriptor", "functools._lru_cache_wrapper"}
    | {"builtins.method", "builtins.method-wrapper"}
    | {"numpy.ufunc", "numpy._ArrayFunctionDispatcher"}
)
"""The types of classes, functions and methods. Their adapter needs the game's own registry."""

WITH_BUILT_IN_PARTS = frozenset(
    {"numpy.Generator", "numpy.RandomState", "random.Random"}
    | {"tiptap_actors.Resources", "tiptap_actors.Respawn", "tiptap_actors.Roster"}
)
"""The types that one of the library's own parts saves."""

LOCAL_TYPES = frozenset(key for engine in ENGINES for key in engine.local)
"""The engines' types that are always skipped, such as windows and clocks."""

MEMBERSHIP_ATTRIBUTES = sorted(
    {adapter.groups_at for adapter in _ADAPTERS.values() if adapter.groups_at}
)
"""The attributes in which sprites list their groups."""

_GROUP_CLASS_NAMES = {
    key.partition(".")[2] for key, adapter in _ADAPTERS.items() if adapter.is_group
}

# Some types, such as that of a method, differ between builds and platforms. For those a snapshot
# stores the name of a *family* in place of the class's. A subclass must come before its base here.
_FAMILY_NAMES = [
    (functions.AttributedClosureAdapter, "function"),
    (functions.ClosureAdapter, "closure"),
    (functions.MethodAdapter, "method"),
    (functions.DefinitionAdapter, "code"),
    (arrays.NumpyScalarAdapter, "number"),
    (containers.InputsAdapter, "tuple"),
]
FAMILY_CLASSES: dict[str, tuple[type, str]] = {
    "closure": (types.FunctionType, "closure"),
    "code": (types.FunctionType, ""),
    "function": (types.FunctionType, "function"),
    "method": (types.MethodType, "method"),
    "number": (np.float64, ""),
}
"""For each family, a class and a variant of the catalog's that lead back to its adapter."""

_KNOWN_ONCE_IMPORTED = {
    "datetime": ("date", "datetime", "time", "timedelta", "timezone"),
    "decimal": ("Decimal",),
    "fractions": ("Fraction",),
    "pathlib": ("Path", "PurePath"),
    "uuid": ("UUID",),
    "zoneinfo": ("ZoneInfo",),
    **{module: names for engine in ENGINES for module, names in engine.always_known.items()},
}
"""By module, the classes that any snapshot may hold, provided that the module is already loaded."""


def prepare_engines() -> None:
    """Let each engine that the game has imported make its changes for rollback."""
    for engine in ENGINES:
        engine.prepare()


def key_of(cls: type) -> str:
    """Return the key under which a class would be listed, such as "pygame.Rect"."""
    return f"{module_of(cls)}.{cls.__name__}"


def is_listed(cls: type) -> bool:
    """Return whether the class has an adapter of its own, and not through a base."""
    return key_of(cls) in _ADAPTERS


def is_local_unless_root(cls: type) -> bool:
    """Return whether a class is skipped wherever it is met, but may be a root, as a window may."""
    return any(key_of(base) in LOCAL_TYPES and is_listed(base) for base in cls.__mro__)


def is_group(live: object) -> bool:
    """Return whether an object is one of an engine's sprite groups."""
    for base in type(live).__mro__:  # a loop takes half the time of `any`
        if base.__name__ in _GROUP_CLASS_NAMES and is_listed(base):
            return True
    return False


def adapter_of(cls: type, base: type, registry: TypeRegistry) -> AnyAdapter | None:
    """Return the adapter that a class gets from this one of its bases, or None if it gets none."""
    if issubclass(cls, Enum):
        return values.EnumAdapter()

    # A NumPy scalar counts as one even if it is first of all a Python type, as a np.str_ is a str.
    if issubclass(cls, np.generic):
        base = np.void if issubclass(cls, np.void) else np.generic

    if base is tuple:
        fields = getattr(cls, "_fields", None)
        if isinstance(fields, tuple):
            return containers.NamedTupleAdapter(fields)

    key = key_of(base)
    # The module of Cython's type of function depends on the version of Cython.
    if key in _CODE_TYPES or base.__name__ == "cython_function_or_method":
        return functions.DefinitionAdapter(registry)
    return _ADAPTERS.get(key)


def adapter_of_scope(scope: types.ModuleType | type) -> AnyAdapter:
    """Return the adapter of a module or a class that is itself a root."""
    if isinstance(scope, types.ModuleType):
        for engine in ENGINES:
            if adapter := engine.module_adapter(scope):
                return adapter
    return functions.ScopeAdapter(scope)


def stable_name(cls: type, adapter: AnyAdapter) -> tuple[str, str]:
    """Return the name and module that a snapshot gives a class, alike on every platform."""
    for adapter_class, family in _FAMILY_NAMES:
        if isinstance(adapter, adapter_class):
            return family, "builtins"

    if issubclass(cls, PurePath) and module_of(cls) == "pathlib":  # not PosixPath or WindowsPath
        name = "Path" if hasattr(cls, "open") else "PurePath"
        return name, "pathlib"
    return name_of(cls), module_of(cls)


def always_known() -> Iterator[object]:
    """Yield the classes and functions that a snapshot may hold even if the game has had none."""
    yield from (bool, bytearray, bytes, complex, dict, float, frozenset, int, list, object)
    yield from (range, set, slice, str, tuple, array.array, functools.partial, itertools.count)
    yield from (collections.Counter, collections.OrderedDict, collections.defaultdict)
    yield from (collections.deque, random.Random, types.CellType, types.SimpleNamespace)
    yield from (np.ndarray, np.void, np.random.Generator, np.random.RandomState)
    yield from (attrgetter, itemgetter, weakref.ref, weakref.WeakMethod, weakref.KeyedRef)

    for cls in (weakref.WeakSet, weakref.WeakKeyDictionary, weakref.WeakValueDictionary):
        yield cls
        yield cls.__init__  # which defines the callback that an instance holds
    yield vars(weakref)["_remove_dead_weakref"]  # a default argument of one of those callbacks

    for result in ARRAY_RESULTS:
        yield result.cls
    yield type(tiptap_actors.EVERY_ROW)
    for name in tiptap_actors.__all__:
        exported = getattr(tiptap_actors, name)
        if isinstance(exported, type):
            yield exported

    for module_name, class_names in _KNOWN_ONCE_IMPORTED.items():
        module = sys.modules.get(module_name)
        for name in class_names:
            if loaded_class := getattr(module, name, None):
                yield loaded_class
