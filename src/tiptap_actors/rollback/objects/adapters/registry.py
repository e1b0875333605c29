"""A snapshot may name only the classes and functions that its game has had, or has listed.

The `TypeRegistry` collects those, so that opening a snapshot never has to import anything.
"""

import contextlib
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType
from typing import NamedTuple, TypeGuard, TypeVar

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.adapters.fingerprints import Fingerprint, fingerprint_of

_LIBRARIES = sys.stdlib_module_names.union(
    ["arcade", "numpy", "pygame", "pyglet", "pytiled_parser", "tiptap_actors"]
)
_COMPREHENSION = re.compile(r"<(list|set|dict)comp>\.")  # not a scope from Python 3.12 on
_PLACE = re.compile(r"[#@][0-9]+$")
_Thing = TypeVar("_Thing")


UNKNOWN_REMEDY = "list each in types=, or give its new name in renamed="


class UnknownName(LookupError):
    """A snapshot names a class or a function that the game has not had, and has not listed."""

    def __init__(self, module: str, name: str) -> None:
        described = f"{short_repr(name)} of {short_repr(module)}"
        super().__init__(f"unknown class or function {described}; {UNKNOWN_REMEDY}")


class NestedCode(NamedTuple):
    """The code of a lambda or a nested function, from which closures can be made."""

    code: CodeType
    namespace: dict[str, object]


def is_the_games(thing: object) -> bool:
    """Whether a class or a function is the game's own, and not a library's."""
    return is_the_games_module(str(getattr(thing, "__module__", None) or "builtins"))


def is_the_games_module(module: str) -> bool:
    return module.partition(".")[0] not in _LIBRARIES or ".examples." in module


def module_of(thing: object) -> str:
    """A library's inner modules change between its versions, so only its package counts."""
    return _stable(str(getattr(thing, "__module__", None) or "builtins"))


def _stable(module: str) -> str:
    return module if is_the_games_module(module) else module.partition(".")[0]


def name_of(thing: object) -> str:
    name = getattr(thing, "__qualname__", None) or getattr(thing, "__name__", "")
    return _COMPREHENSION.sub("", str(name))


def is_nested(function: object) -> TypeGuard[FunctionType]:
    """Whether each run of its definition makes another one, with variables of its own."""
    return type(function) is FunctionType and _has_nested_definition(function)


def is_compiled_closure(function: object) -> bool:
    """Whether it is a nested function of Nuitka's, with variables or defaults that could change."""
    if type(function) is FunctionType or not isinstance(function, FunctionType):
        return False
    holds = function.__closure__ or function.__defaults__ or function.__kwdefaults__
    return bool(holds) and _has_nested_definition(function)


def _has_nested_definition(function: FunctionType) -> bool:
    defined_as = function.__code__.co_qualname
    scope, _, name = defined_as.rpartition(".")
    if name != "<lambda>" and not scope.endswith("<locals>"):
        return False
    return function.__qualname__ == defined_as or not _is_at_its_name(function)


def _is_at_its_name(function: FunctionType) -> bool:
    """`functools.wraps` names a closure after a definition, but only `@` puts it in its place."""
    found: object = sys.modules.get(function.__module__)
    for name in function.__qualname__.split("."):
        found = getattr(found, "__dict__", {}).get(name)
    return getattr(found, "__func__", found) is function


def functions_of(cls: type) -> Iterator[FunctionType]:
    """The methods that a class has from the game's own code."""
    for base in filter(is_the_games, cls.__mro__):
        for member in vars(base).values():
            if isinstance(member, (staticmethod, classmethod, MethodType)):
                member = member.__func__
            if isinstance(member, FunctionType):
                yield member


class TypeRegistry:
    def __init__(self) -> None:
        self.classes: dict[type, None] = {}
        self._by_name: dict[str, dict[int, tuple[str, object]]] = defaultdict(dict)
        self._nested_names: dict[int, str] = {}
        self._families: dict[str, list[tuple[str, tuple[str, NestedCode]]]] = defaultdict(list)
        """Nested code by its name without its place, each with its module and its whole name."""

    def __reduce__(self) -> tuple[object, ...]:
        """Code cannot be pickled, so a copy learns it again from the classes."""
        return TypeRegistry, (), list(filter(is_the_games, self.classes))

    def __setstate__(self, classes: list[type]) -> None:
        for cls in classes:
            self.register(cls)

    def register(self, thing: object) -> str:
        """Add a class or a function, and those defined within it. Returns its name."""
        if is_nested(thing):
            return self._register_nested(thing)
        name = name_of(thing)
        if id(thing) not in self._by_name[name]:
            self._by_name[name][id(thing)] = module_of(thing), thing
            if isinstance(thing, type):
                self.classes[thing] = None
                for function in functions_of(thing):
                    self.register(function)
            elif isinstance(thing, FunctionType):
                self._register_within(thing.__code__, thing.__globals__, Counter())
        return name

    def all_named(self, name: str) -> list[tuple[str, object]]:
        """Return each class, function or `NestedCode` of that name, with the name of its module."""
        return list(self._by_name.get(name, {}).values())

    def find(self, module: str, name: str, may_have_moved: bool = True) -> object:
        """The class, function or `NestedCode` of that name. Raises LookupError."""
        found = at_home(self.all_named(name), module, may_have_moved)
        if not found:
            raise UnknownName(module, name)
        if len(found) > 1:
            raise LookupError(
                f"the game has {len(found)} things named {short_repr(name)}; rename one"
            )
        return found[0]

    def has_code(self, module: str, name: str, saved: Fingerprint) -> bool:
        """Return whether the game has had a closure with this name and this very code."""
        siblings = at_home(self._families.get(_PLACE.sub("", name), []), module, True)
        return any(saved.matches(fingerprint_of(nested.code)) for _, nested in siblings)

    def find_nested(
        self, module: str, name: str, saved: Fingerprint | None, may_be_patched: bool
    ) -> NestedCode:
        """The code that had this name and fingerprint, wherever it now is among its like."""
        if saved is None:
            if not isinstance(found := self.find(module, name), NestedCode):
                raise LookupError(f"{short_repr(name)} is not a closure")
            return found
        family = _PLACE.sub("", name)
        siblings = at_home(self._families.get(family, []), module, may_have_moved=True)
        for _, code in sorted(siblings, key=lambda sibling: sibling[0] != name):
            if saved.matches(fingerprint_of(code.code)):
                return code
        if not siblings:
            raise UnknownName(module, name)
        # A lambda at the top of a module may have siblings that the game has never had.
        is_lambda, is_first = family.endswith("<lambda>"), "#" not in name
        if (
            len(siblings) == 1
            and is_first
            and (not is_lambda or (may_be_patched and name == family))
        ):
            if (only := siblings[0][1]).code.co_freevars != saved.variables:
                raise LookupError(f"{short_repr(family)} no longer captures the same variables")
            return only
        raise LookupError(
            f"no {short_repr(family)} that the game has had, or lists in types=, has the saved "
            "code; if it was patched, give the table that holds it in assets="
        )

    def _register_nested(self, function: FunctionType) -> str:
        code, namespace = function.__code__, function.__globals__
        if id(code) not in self._nested_names:
            with contextlib.suppress(AttributeError, KeyError):
                outermost, *path = code.co_qualname.partition(".<")[0].split(".")
                outer = namespace[outermost]
                for name in path:
                    outer = getattr(outer, name)
                self._register_within(outer.__code__, namespace, Counter())
        if id(code) not in self._nested_names:  # such as a lambda at the top of a module
            name = f"{_COMPREHENSION.sub('', code.co_qualname)}@{code.co_firstlineno}"
            self._add_nested(code, namespace, name)
            self._register_within(code, namespace, Counter())
        return self._nested_names[id(code)]

    def _register_within(
        self, code: CodeType, namespace: dict[str, object], met: Counter[str]
    ) -> None:
        """Lambdas of one function share a name, so they are numbered as they come in its text."""
        within = [each for each in code.co_consts if isinstance(each, CodeType)]
        for nested in sorted(within, key=lambda each: each.co_firstlineno):
            name = _COMPREHENSION.sub("", nested.co_qualname)
            met[name] += 1
            if id(nested) not in self._nested_names:
                self._add_nested(nested, namespace, name + f"#{met[name]}" * (met[name] > 1))
            self._register_within(nested, namespace, met)

    def _add_nested(self, code: CodeType, namespace: dict[str, object], name: str) -> None:
        self._nested_names[id(code)] = name
        module, nested = str(namespace.get("__name__")), NestedCode(code, namespace)
        self._by_name[name][id(code)] = module, nested
        self._families[_PLACE.sub("", name)].append((module, (name, nested)))


def at_home(found: list[tuple[str, _Thing]], module: str, may_have_moved: bool) -> list[_Thing]:
    """Those of that module if there are any. A script's module may be `__main__` on either side."""
    return [thing for home, thing in found if _stable(home) == _stable(module)] or [
        thing for home, thing in found if may_have_moved or "__main__" in (home, module)
    ]
