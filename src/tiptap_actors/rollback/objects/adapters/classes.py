"""These functions read from a class what its instances hold: their slots and declared fields."""

import dataclasses
import dis
import functools
import inspect
import struct
from collections.abc import Callable
from itertools import pairwise
from types import CodeType, FunctionType, MemberDescriptorType
from typing import Any

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.adapters.registry import functions_of, is_the_games

_POINTER = struct.calcsize("P")
_MANAGED_DICT = 1 << 4  # a type's flag: the dictionary lies outside the instance's own size
_FACTORIES = ("attr", "Factory"), ("msgspec", "Factory")
_NO_DEFAULT = ("attr", "_Nothing"), ("dataclasses", "_MISSING_TYPE"), ("msgspec", "NoDefaultType")


def slots_of(cls: type, base: type) -> list[MemberDescriptorType]:
    """The descriptors of the slots that the class has and the base has not.

    A subclass hides a slot by declaring it again, or by giving its name a plain value.
    """
    return [slot for slot in _declared_slots(cls, base) if not _is_hidden(slot, cls)]


def _declared_slots(cls: type, base: type) -> list[MemberDescriptorType]:
    return [
        member
        for owner in reversed(cls.__mro__)
        if "__slots__" in vars(owner) and not issubclass(base, owner)
        for name, member in sorted(vars(owner).items())
        if type(member) is MemberDescriptorType and member.__name__ == name
    ]


def _is_hidden(slot: MemberDescriptorType, cls: type) -> bool:
    """A property of the same name hides nothing, since it may keep its value in the slot."""
    for owner in cls.__mro__[: cls.__mro__.index(slot.__objclass__)]:
        found = vars(owner).get(slot.__name__, property())
        if type(found) is MemberDescriptorType or not inspect.isdatadescriptor(found):
            return True
    return False


def has_hidden_state(cls: type, base: type) -> bool:
    """Whether an instance holds more, in C, than the base's adapter and its attributes tell of."""
    has_dict = cls.__dictoffset__ and not base.__dictoffset__ and not cls.__flags__ & _MANAGED_DICT
    has_weak_list = cls.__weakrefoffset__ > 0 and not base.__weakrefoffset__
    pointers = len(_declared_slots(cls, base)) + bool(has_dict) + has_weak_list
    is_larger = cls.__basicsize__ > base.__basicsize__ + _POINTER * pointers
    return is_larger or cls.__itemsize__ > base.__itemsize__


def is_frozen(cls: Any) -> bool:
    """Whether equal instances cannot be told apart, short of `is`."""
    settings = getattr(cls, "__dataclass_params__", getattr(cls, "__struct_config__", None))
    if settings is not None:
        return bool(settings.frozen and settings.eq)
    refuses = getattr(cls.__setattr__, "__name__", "") == "_frozen_setattrs"
    return refuses and cls.__eq__ is not object.__eq__


def cached_properties(cls: type) -> frozenset[str]:
    """Return the attributes that the class works out with `functools.cached_property`."""
    members = (pair for base in cls.__mro__ for pair in vars(base).items())
    return frozenset(name for name, member in members if type(member) is functools.cached_property)


def lost_member(enum: str, member: object) -> str:
    """Return the message for a saved member that an enum no longer has."""
    key = short_repr(f"{enum}.{member}")
    return f"the enum has no member {key}; give its new name with renamed={{{key}: ...}}"


def defaults_of(cls: Any) -> dict[str, Callable[[], object] | None]:
    """The fields that a dataclass, msgspec or attrs class declares, with what makes a default."""
    fields: list[tuple[str, object, object]]
    if dataclasses.is_dataclass(cls):
        fields = [(f.name, f.default, f.default_factory) for f in dataclasses.fields(cls)]
    elif hasattr(cls, "__struct_fields__"):
        names, given = cls.__struct_fields__, cls.__struct_defaults__
        defaults = dict(zip(reversed(names), reversed(given), strict=False))
        fields = [(name, defaults.get(name, dataclasses.MISSING), None) for name in names]
    else:
        fields = [(f.name, f.default, None) for f in getattr(cls, "__attrs_attrs__", ())]
    return {name: _maker(default, factory) for name, default, factory in fields}


def _maker(default: Any, factory: object) -> Callable[[], object] | None:
    marker = type(default).__module__.partition(".")[0], type(default).__name__
    if marker in _FACTORIES:
        return None if getattr(default, "takes_self", False) else default.factory
    if marker in _NO_DEFAULT:
        return factory if callable(factory) else None
    return lambda: default


def initialised_by(cls: type) -> set[str]:
    """The attributes that `__init__` sets, itself or through the game's functions that it names."""
    methods = list(functions_of(cls))
    reached = [each for each in methods if each.__name__ == "__init__"]
    for function in reached:  # which grows meanwhile
        names = function.__code__.co_names
        helpers = (
            each for each in map(function.__globals__.get, names) if type(each) is FunctionType
        )
        named = (
            *(each for each in methods if each.__name__ in names),
            *filter(is_the_games, helpers),
        )
        reached += [each for each in dict.fromkeys(named) if each not in reached]
    return {name for each in reached for name in _assigned_in(each.__code__)}


@functools.cache
def assigned_by_library(cls: type) -> frozenset[str]:
    """The same as `assigned_by_methods`, kept for good, since a library's class never changes."""
    return assigned_by_methods(cls)


def assigned_by_methods(cls: type) -> frozenset[str]:
    """Return the attributes that the methods and setters of a class set on `self`."""
    members = [each for base in cls.__mro__ for each in vars(base).values()]
    functions = [each.fset if isinstance(each, property) else each for each in members]
    codes = [inspect.unwrap(each).__code__ for each in functions if inspect.isfunction(each)]
    return frozenset().union(*map(_assigned_in, codes))


@functools.lru_cache(4096)
def _assigned_in(code: CodeType) -> frozenset[str]:
    steps = (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    return frozenset(
        store.argval
        for load, store in pairwise(steps if code.co_argcount else ())
        # One instruction may load two variables, and then the owner is the second.
        if store.opname == "STORE_ATTR" and load.argrepr.rpartition(" ")[2] == code.co_varnames[0]
    )
