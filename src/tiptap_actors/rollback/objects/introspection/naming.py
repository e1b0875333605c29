"""This module gives classes and functions the names under which a snapshot stores them.

Those names must be the same in every version of Python and of a library, so they leave out what
differs between versions.

A class, or a function at the top of a module or a class, exists once, and its name is enough to
find it. A lambda or a function inside another is *nested*: each run of its definition makes a new
one, with variables of its own. A snapshot stores such a closure whole, and a restore makes it anew.
"""

import re
import sys
from types import FunctionType
from typing import TypeGuard

from tiptap_actors.rollback.objects.introspection.own_modules import is_the_games_module

_COMPREHENSION = re.compile(r"<(list|set|dict)comp>\.")


def module_of(definition: object) -> str:
    """Return the stored name of the module that defines a class or a function."""
    return stable_module_name(str(getattr(definition, "__module__", None) or "builtins"))


def stable_module_name(module_name: str) -> str:
    """Return a module's name, cut to its package if it is a library's.

    A library moves things between its inner modules from one version to the next.
    """
    return module_name if is_the_games_module(module_name) else module_name.partition(".")[0]


def name_of(definition: object) -> str:
    """Return the stored name of a class or a function, such as `Enemy.chase`."""
    name = getattr(definition, "__qualname__", None) or getattr(definition, "__name__", "")
    return without_comprehensions(str(name))


def without_comprehensions(qualified_name: str) -> str:
    """Return the name without parts such as `<listcomp>.`, which Python drops from 3.12 on."""
    return _COMPREHENSION.sub("", qualified_name)


def is_nested(function: object) -> TypeGuard[FunctionType]:
    """Return whether an object is a lambda or a nested function."""
    return type(function) is FunctionType and _has_nested_definition(function)


def is_compiled_closure(function: object) -> bool:
    """Return whether an object is a nested function from Nuitka that has variables or defaults.

    Nuitka's functions pass `isinstance` for Python's own, but are of another type.
    """
    if type(function) is FunctionType or not isinstance(function, FunctionType):
        return False
    has_state = function.__closure__ or function.__defaults__ or function.__kwdefaults__
    return bool(has_state) and _has_nested_definition(function)


def _has_nested_definition(function: FunctionType) -> bool:
    """Return whether a function is a lambda or was defined in another, and is not a decorated one.

    A decorator's wrapper is nested, but `functools.wraps` gives it the name of the function that it
    wraps. If `@` has also put it in that function's place, it can be found by name like any other.
    """
    defined_as = function.__code__.co_qualname
    scope, _, name = defined_as.rpartition(".")
    if name != "<lambda>" and not scope.endswith("<locals>"):
        return False

    was_renamed = function.__qualname__ != defined_as
    return not (was_renamed and _is_at_its_name(function))


def _is_at_its_name(function: FunctionType) -> bool:
    """Return whether looking up a function's qualified name in its module gives that function."""
    holder: object = sys.modules.get(function.__module__)
    for name in function.__qualname__.split("."):
        holder = getattr(holder, "__dict__", {}).get(name)
    return getattr(holder, "__func__", holder) is function  # it may be a static or class method
