"""The types that have a form, by package and name, so that none has to be imported."""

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
from pathlib import PurePath

import numpy as np

import tiptap_actors
from tiptap_actors.rollback.objects import code, forms, numbers, results, sets, sprites
from tiptap_actors.rollback.objects.known import Known, module_of, name_of
from tiptap_actors.roster.logs import Endings, Pulses
from tiptap_actors.roster.stored_results import ARRAY_RESULTS

LOCAL = frozenset({"pygame.Clock"})
BY_PART = frozenset(
    {"numpy.Generator", "random.Random"}
    | {f"tiptap_actors.{name}" for name in ("Resources", "Respawn", "Roster")}
)
_ASSETS = [
    *("builtins.module", "logging.Logger", "numpy.dtype", "re.Pattern", "tiptap_actors.Rules"),
    *(f"pygame.{name}" for name in ("Channel", "Font", "Image", "Mask", "Sound", "Surface")),
    "pygame.Texture",
]
_NAMED = frozenset(
    {"builtins.type", "builtins.function", "builtins.builtin_function_or_method"}
    | {"builtins.method_descriptor", "builtins.wrapper_descriptor", "functools._lru_cache_wrapper"}
    | {"builtins.method", "builtins.method-wrapper"}
    | {"numpy.ufunc", "numpy._ArrayFunctionDispatcher"}
)
_FORMS: dict[str, forms.Form] = dict.fromkeys(_ASSETS, forms.Asset()) | {
    "array.array": numbers.Typed(),
    "builtins.bytearray": numbers.Bytes(),
    "builtins.bytes": forms.Spelt(bytes.__bytes__, is_builtin=True),
    "builtins.cell": code.Cell(),
    "builtins.complex": forms.Value("real", "imag"),
    "builtins.dict": forms.Dict(),
    "builtins.float": forms.Spelt(float.__float__, is_builtin=True),
    "builtins.frozenset": forms.FrozenSet(),
    "builtins.int": forms.Spelt(int.__index__, is_builtin=True),
    "builtins.list": forms.List(),
    "builtins.range": forms.Value("start", "stop", "step"),
    "builtins.set": sets.Set(),
    "builtins.slice": forms.Value("start", "stop", "step"),
    "builtins.str": forms.Spelt(str.__str__, is_builtin=True),
    "builtins.tuple": forms.Tuple(),
    "collections.OrderedDict": forms.Ordered(),
    "collections.defaultdict": forms.DefaultDict(),
    "collections.deque": forms.Deque(),
    "datetime.timedelta": forms.Value("days", "seconds", "microseconds"),
    "decimal.Decimal": forms.Spelt(str),
    "fractions.Fraction": forms.Value("numerator", "denominator"),
    "functools.partial": code.Partial(),
    "itertools.count": code.Count(),
    "numpy.generic": numbers.Scalar(),
    "numpy.ndarray": numbers.Array(),
    "numpy.void": numbers.Row(),
    "pathlib.PurePath": forms.Spelt(PurePath.as_posix),
    "pygame.AbstractGroup": sprites.Group(),
    "pygame.Color": sprites.Color("r", "g", "b", "a"),
    "pygame.DirtySprite": sprites.DirtySprite(),
    "pygame.FRect": sprites.Rect("x", "y", "w", "h"),
    "pygame.GroupSingle": sprites.GroupSingle(),
    "pygame.Rect": sprites.Rect("x", "y", "w", "h"),
    "pygame.Sprite": sprites.Sprite(),
    "pygame.Vector2": sprites.Numbers("x", "y"),
    "pygame.Vector3": sprites.Numbers("x", "y", "z"),
    "tiptap_actors.Batch": results.Batch(),
    **{f"tiptap_actors.{each.cls.__name__}": results.OfArrays(each) for each in ARRAY_RESULTS},
    "tiptap_actors.Taken": results.Taken(),
    "tiptap_actors.Tick": results.Tick(),
    "uuid.UUID": forms.Spelt(str),
    "weakref.ReferenceType": code.Weak(),
}


def key_of(cls: type) -> str:
    return f"{module_of(cls)}.{cls.__name__}"


def form_of(cls: type, base: type, known: Known) -> forms.Form | None:
    """The form that a class has from one of its bases."""
    if issubclass(cls, Enum):
        return forms.Member()
    if issubclass(cls, np.generic):  # a np.str_ is first of all a str
        base = np.void if issubclass(cls, np.void) else np.generic
    if base is tuple and isinstance(fields := getattr(cls, "_fields", None), tuple):
        return forms.NamedTuple(fields)
    is_code = key_of(base) in _NAMED or base.__name__ == "cython_function_or_method"
    return code.Named(known) if is_code else _FORMS.get(key_of(base))


def stable_name(cls: type, form: forms.Form) -> tuple[str, str]:
    """The name and module that a snapshot gives a class, alike on each platform and build."""
    for family, name in _FAMILIES:
        if isinstance(form, family):
            return name, "builtins"
    if issubclass(cls, PurePath) and module_of(cls) == "pathlib":
        return ("Path" if hasattr(cls, "open") else "PurePath"), "pathlib"
    return name_of(cls), module_of(cls)


_FAMILIES = [
    (code.AttributedClosure, "function"),
    (code.Closure, "closure"),
    (code.Method, "method"),
    (code.Named, "code"),
    (numbers.Scalar, "number"),
]
OF_FAMILY: dict[str, tuple[type, str]] = {
    "closure": (types.FunctionType, "closure"),
    "code": (types.FunctionType, ""),
    "function": (types.FunctionType, "function"),
    "method": (types.MethodType, "method"),
    "number": (np.float64, ""),
}
"""The class and variant that stand for each name that is no class's own."""

_LOADED = {
    "datetime": ["timedelta"],
    "decimal": ["Decimal"],
    "fractions": ["Fraction"],
    "pathlib": ["Path", "PurePath"],
    "pygame": ["Color", "FRect", "Rect", "Vector2", "Vector3"],
    "pygame.sprite": ["Group", "GroupSingle", "LayeredUpdates", "Sprite"],
    "uuid": ["UUID"],
}


def always_known() -> Iterator[type]:
    """The classes that a game need not show. Those of a module that it has not loaded are not."""
    yield from (bool, bytearray, bytes, complex, dict, float, frozenset, int, list, object)
    yield from (range, set, slice, str, tuple, array.array, functools.partial, itertools.count)
    yield from (collections.Counter, collections.OrderedDict, collections.defaultdict)
    yield from (collections.deque, random.Random, types.CellType, types.SimpleNamespace)
    yield from (weakref.ref, weakref.WeakMethod, np.ndarray, np.void, np.random.Generator)
    yield from (Endings, Pulses, type(tiptap_actors.EVERY_ROW))
    exported = (getattr(tiptap_actors, name) for name in tiptap_actors.__all__)
    yield from (each for each in exported if isinstance(each, type))
    for module, names in _LOADED.items():
        found = (getattr(sys.modules.get(module), name, None) for name in names)
        yield from filter(None, found)
