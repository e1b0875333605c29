"""These functions read from a class what its instances hold.

A capture needs to know a class's slots, and whether it keeps state in C that no attribute shows. A
restore needs to know which attributes today's class expects, to notice a save from before a patch.
That comes from the fields that the class declares, and from reading its methods' bytecode.
"""

import dataclasses
import dis
import functools
import inspect
import struct
from collections.abc import Callable, Iterator
from itertools import pairwise
from types import CodeType, FunctionType, MemberDescriptorType, MethodType
from typing import Any

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.introspection.own_modules import is_the_games

_POINTER_SIZE = struct.calcsize("P")
_MANAGED_DICT = 1 << 4  # a type's flag: the dictionary lies outside the instance's own size

# The types that mark a field's default, by package and name, so that attrs need not be imported.
_FACTORY_MARKERS = ("attr", "Factory"), ("msgspec", "Factory")
_NO_DEFAULT_MARKERS = (
    ("attr", "_Nothing"),
    ("dataclasses", "_MISSING_TYPE"),
    ("msgspec", "NoDefaultType"),
)


# What an instance holds


def slots_of(cls: type, base: type) -> list[MemberDescriptorType]:
    """Return the descriptors of the slots that a class adds to its base, less shadowed ones."""
    return [slot for slot in _declared_slots(cls, base) if not _is_shadowed(slot, cls)]


def _declared_slots(cls: type, base: type) -> list[MemberDescriptorType]:
    """Return every slot that a class adds to its base: the oldest ancestor's first, by name."""
    slots = []
    for owner in reversed(cls.__mro__):
        if "__slots__" not in vars(owner) or issubclass(base, owner):
            continue
        for name, value in sorted(vars(owner).items()):
            if type(value) is MemberDescriptorType and value.__name__ == name:  # not an alias
                slots.append(value)
    return slots


def _is_shadowed(slot: MemberDescriptorType, cls: type) -> bool:
    """Return whether a subclass declares the slot again, or gives its name a plain value.

    A property of the same name shadows nothing, since it may keep its value in the slot.
    """
    subclasses = cls.__mro__[: cls.__mro__.index(slot.__objclass__)]
    for subclass in subclasses:
        if slot.__name__ in vars(subclass):
            override = vars(subclass)[slot.__name__]
            if type(override) is MemberDescriptorType or not inspect.isdatadescriptor(override):
                return True
    return False


def has_hidden_state(cls: type, base: type) -> bool:
    """Return whether instances keep state in C that neither attributes nor the base's adapter show.

    That is so if an instance is larger than the base's by more than Python itself adds: a pointer
    for each slot, for the `__dict__`, and for the list of weak references.
    """
    added_pointers = len(_declared_slots(cls, base))
    if cls.__dictoffset__ and not base.__dictoffset__ and not cls.__flags__ & _MANAGED_DICT:
        added_pointers += 1
    if cls.__weakrefoffset__ > 0 and not base.__weakrefoffset__:
        added_pointers += 1

    explained_size = base.__basicsize__ + _POINTER_SIZE * added_pointers
    return cls.__basicsize__ > explained_size or cls.__itemsize__ > base.__itemsize__


def is_frozen(cls: Any) -> bool:
    """Return whether a dataclass, msgspec or attrs class is frozen and compares by value.

    Nothing but `is` can then tell two equal instances apart.
    """
    settings = getattr(cls, "__dataclass_params__", getattr(cls, "__struct_config__", None))
    if settings is not None:
        return bool(settings.frozen and settings.eq)

    is_frozen_by_attrs = getattr(cls.__setattr__, "__name__", "") == "_frozen_setattrs"
    return is_frozen_by_attrs and cls.__eq__ is not object.__eq__


def cached_properties(cls: type) -> frozenset[str]:
    """Return the attributes that the class works out with `functools.cached_property`."""
    return frozenset(
        name
        for base in cls.__mro__
        for name, value in vars(base).items()
        if type(value) is functools.cached_property
    )


def lost_member_message(enum: str, member: object) -> str:
    """Return the message for a saved member that an enum no longer has."""
    key = short_repr(f"{enum}.{member}")
    return f"the enum has no member {key}; give its new name with renamed={{{key}: ...}}"


# What a class declares


def defaults_of(cls: Any) -> dict[str, Callable[[], object] | None]:
    """Return the fields that a dataclass, msgspec or attrs class declares.

    Each maps to a function that makes its default, or to None if there is no such function.
    """
    if dataclasses.is_dataclass(cls):
        return {
            field.name: _default_maker(field.default, field.default_factory)
            for field in dataclasses.fields(cls)
        }

    if hasattr(cls, "__struct_fields__"):
        names = cls.__struct_fields__
        # msgspec lists the defaults of only the last fields.
        defaults = dict(zip(reversed(names), reversed(cls.__struct_defaults__), strict=False))
        return {name: _default_maker(defaults.get(name, dataclasses.MISSING)) for name in names}

    attrs_fields = getattr(cls, "__attrs_attrs__", ())
    return {field.name: _default_maker(field.default) for field in attrs_fields}


def _default_maker(default: Any, factory: object = None) -> Callable[[], object] | None:
    """Return a function that makes a field's default, or None if it has none or needs `self`.

    A dataclass gives its factory separately. attrs and msgspec wrap theirs in the default.
    """
    marker = type(default).__module__.partition(".")[0], type(default).__name__
    if marker in _FACTORY_MARKERS:
        return None if getattr(default, "takes_self", False) else default.factory
    if marker in _NO_DEFAULT_MARKERS:
        return factory if callable(factory) else None
    return lambda: default


# What a class's methods set


def functions_of(cls: type) -> Iterator[FunctionType]:
    """Yield the functions behind the methods that a class has from the game's own code."""
    for base in filter(is_the_games, cls.__mro__):
        for value in vars(base).values():
            if isinstance(value, (staticmethod, classmethod, MethodType)):
                value = value.__func__
            if isinstance(value, FunctionType):
                yield value


def attributes_set_by_init(cls: type) -> set[str]:
    """Return the attributes that `__init__` sets, itself or through the game's other functions.

    A method or a global function counts as called if a function that counts mentions its name.
    """
    methods = list(functions_of(cls))
    reached = [method for method in methods if method.__name__ == "__init__"]
    for function in reached:  # which grows meanwhile
        names = function.__code__.co_names
        mentioned = [method for method in methods if method.__name__ in names]
        for name in names:
            value = function.__globals__.get(name)
            if type(value) is FunctionType and is_the_games(value):
                mentioned.append(value)

        for callee in mentioned:
            if callee not in reached:
                reached.append(callee)
    return {name for function in reached for name in _attributes_set_in(function.__code__)}


def attributes_set_by_methods(cls: type) -> frozenset[str]:
    """Return the attributes that the methods and setters of a class set on `self`."""
    attributes: set[str] = set()
    for base in cls.__mro__:
        for value in list(vars(base).values()):
            function = value.fset if isinstance(value, property) else value
            if inspect.isfunction(function):
                attributes |= _attributes_set_in(inspect.unwrap(function).__code__)
    return frozenset(attributes)


@functools.cache
def attributes_set_by_library(cls: type) -> frozenset[str]:
    """Return `attributes_set_by_methods` from a cache, since a library's class never changes."""
    return attributes_set_by_methods(cls)


@functools.lru_cache(4096)
def _attributes_set_in(code: CodeType) -> frozenset[str]:
    """Return the attributes that a function's bytecode sets on its first argument."""
    if not code.co_argcount:
        return frozenset()

    self_name = code.co_varnames[0]
    instructions = [op for op in dis.get_instructions(code) if op.opname != "EXTENDED_ARG"]
    attributes = set()
    for load, store in pairwise(instructions):
        # One instruction may load two variables, and then the attribute's owner is the second.
        if store.opname == "STORE_ATTR" and load.argrepr.rpartition(" ")[2] == self_name:
            attributes.add(store.argval)
    return frozenset(attributes)
