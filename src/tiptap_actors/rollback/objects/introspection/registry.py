"""The registry has the classes and functions that a snapshot may name.

Opening a snapshot never imports anything, and never looks up a name that the data chooses. It asks
the `TypeRegistry`, which has what the game has had in its state or has listed in `types=`.
Registering a class also registers its methods, and registering a function also registers the code
of the closures inside it. So a snapshot may hold a closure that this launch has not yet made.

Closures have no unique names in Python, so the registry adds a suffix where one is needed:

    spawn.<locals>.<lambda>      the first lambda in `spawn`
    spawn.<locals>.<lambda>#2    the second
    <lambda>@14                  a lambda on line 14, which no function that can be found holds

Closures whose names differ only in that suffix are *siblings*. A patch may reorder them, so a saved
closure is looked for among its siblings by its fingerprint.
"""

import contextlib
import re
from collections import Counter, defaultdict
from types import CodeType, FunctionType
from typing import NamedTuple, TypeVar

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.introspection.classes import functions_of
from tiptap_actors.rollback.objects.introspection.fingerprints import Fingerprint, fingerprint_of
from tiptap_actors.rollback.objects.introspection.naming import (
    is_nested,
    module_of,
    name_of,
    stable_module_name,
    without_comprehensions,
)
from tiptap_actors.rollback.objects.introspection.own_modules import is_the_games

UNKNOWN_REMEDY = "list each in types=, or give its new name in renamed="

_SUFFIX = re.compile(r"[#@][0-9]+$")
_Candidate = TypeVar("_Candidate")


class UnknownName(LookupError):
    """A snapshot names a class or a function that the game has not had, and has not listed."""

    def __init__(self, module: str, name: str) -> None:
        described = f"{short_repr(name)} of {short_repr(module)}"
        super().__init__(f"unknown class or function {described}; {UNKNOWN_REMEDY}")


class NestedCode(NamedTuple):
    """The code of a lambda or a nested function, from which closures can be made."""

    code: CodeType
    namespace: dict[str, object]
    """The globals of its module."""


class _Sibling(NamedTuple):
    """Nested code, with its whole name including any suffix."""

    name: str
    nested: NestedCode


class TypeRegistry:
    """The classes, functions and nested code of one State, by name."""

    def __init__(self) -> None:
        self.classes: dict[type, None] = {}
        """The registered classes, as a set that keeps its order."""
        self._by_name: dict[str, dict[int, tuple[str, object]]] = defaultdict(dict)
        """By name and then by id, each class, function or `NestedCode` after its module's name."""
        self._nested_names: dict[int, str] = {}
        """The name of each piece of nested code, by the id of the code."""
        self._siblings: dict[str, list[tuple[str, _Sibling]]] = defaultdict(list)
        """By name without a suffix, each piece of nested code after its module's name."""

    def __reduce__(self) -> tuple[object, ...]:
        """Copy only the game's classes. Code cannot be pickled, so a copy learns it from those."""
        return TypeRegistry, (), list(filter(is_the_games, self.classes))

    def __setstate__(self, classes: list[type]) -> None:
        for cls in classes:
            self.register(cls)

    def register(self, definition: object) -> str:
        """Add a class or a function, and those defined within it. Return its stored name."""
        if is_nested(definition):
            return self._register_closure(definition)

        name = name_of(definition)
        if id(definition) in self._by_name[name]:
            return name

        self._by_name[name][id(definition)] = module_of(definition), definition
        if isinstance(definition, type):
            self.classes[definition] = None
            for function in functions_of(definition):
                self.register(function)
        elif isinstance(definition, FunctionType):
            self._register_code_within(definition.__code__, definition.__globals__, Counter())
        return name

    def all_named(self, name: str) -> list[tuple[str, object]]:
        """Return each class, function or `NestedCode` of that name, after its module's name."""
        return list(self._by_name.get(name, {}).values())

    def find(self, module: str, name: str, may_have_moved: bool = True) -> object:
        """Return the class, function or `NestedCode` of that name.

        With `may_have_moved`, one from another module will do if this module has none. Raises
        UnknownName if there is none, and LookupError if there are several.
        """
        candidates = prefer_module(self.all_named(name), module, may_have_moved)
        if not candidates:
            raise UnknownName(module, name)
        if len(candidates) > 1:
            raise LookupError(
                f"the game has {len(candidates)} things named {short_repr(name)}; rename one"
            )
        return candidates[0]

    def has_code(self, module: str, name: str, saved: Fingerprint) -> bool:
        """Return whether a closure of this name, or one of its siblings, has the saved code."""
        siblings = self._siblings_of(module, name)
        return any(saved.matches(fingerprint_of(sibling.nested.code)) for sibling in siblings)

    def find_nested(
        self, module: str, name: str, saved: Fingerprint | None, may_be_patched: bool
    ) -> NestedCode:
        """Return the code from which to make a saved closure, or raise LookupError.

        That is whichever sibling has the saved fingerprint. If none has, the code was patched, and
        today's is used only if there can be no doubt which that is. For a lambda that also needs
        `may_be_patched`. With no fingerprint, the name alone decides.
        """
        if saved is None:
            nested = self.find(module, name)
            if not isinstance(nested, NestedCode):
                raise LookupError(f"{short_repr(name)} is not a closure")
            return nested

        siblings = self._siblings_of(module, name)
        if not siblings:
            raise UnknownName(module, name)

        # Two siblings may have equal code, so the one that still has the saved name is tried first.
        for sibling in sorted(siblings, key=lambda sibling: sibling.name != name):
            if saved.matches(fingerprint_of(sibling.nested.code)):
                return sibling.nested
        return _patched_code(name, saved, siblings, may_be_patched)

    def _siblings_of(self, module: str, name: str) -> list[_Sibling]:
        """Return the nested code that has this name with any suffix, or with none."""
        candidates = self._siblings.get(_without_suffix(name), [])
        return prefer_module(candidates, module, may_have_moved=True)

    def _register_closure(self, closure: FunctionType) -> str:
        """Add the code of a lambda or a nested function, and return its name."""
        code = closure.__code__
        namespace = closure.__globals__

        # Its number depends on its siblings, so try to register the whole function that it is in.
        if id(code) not in self._nested_names:
            with contextlib.suppress(AttributeError, KeyError):
                global_name, *attributes = code.co_qualname.partition(".<")[0].split(".")
                outer = namespace[global_name]
                for attribute in attributes:
                    outer = getattr(outer, attribute)
                self._register_code_within(outer.__code__, namespace, Counter())

        # Failing that, as for a lambda at the top of a module, name it by its line.
        if id(code) not in self._nested_names:
            name = f"{without_comprehensions(code.co_qualname)}@{code.co_firstlineno}"
            self._add_nested(code, namespace, name)
            self._register_code_within(code, namespace, Counter())
        return self._nested_names[id(code)]

    def _register_code_within(
        self, code: CodeType, namespace: dict[str, object], name_counts: Counter[str]
    ) -> None:
        """Add all the code that is nested in a function, and number siblings in the order of lines.

        `name_counts` says how often each name has been met so far in the outermost function.
        """
        inner_codes = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        for inner in sorted(inner_codes, key=lambda inner: inner.co_firstlineno):
            name = without_comprehensions(inner.co_qualname)
            name_counts[name] += 1
            if id(inner) not in self._nested_names:
                number = name_counts[name]
                self._add_nested(inner, namespace, name if number == 1 else f"{name}#{number}")
            self._register_code_within(inner, namespace, name_counts)

    def _add_nested(self, code: CodeType, namespace: dict[str, object], name: str) -> None:
        """Record one piece of nested code under its whole name, and among its siblings."""
        module = str(namespace.get("__name__"))
        nested = NestedCode(code, namespace)
        self._nested_names[id(code)] = name
        self._by_name[name][id(code)] = module, nested
        self._siblings[_without_suffix(name)].append((module, _Sibling(name, nested)))


def _without_suffix(name: str) -> str:
    return _SUFFIX.sub("", name)


def _patched_code(
    name: str, saved: Fingerprint, siblings: list[_Sibling], may_be_patched: bool
) -> NestedCode:
    """Return today's code for a saved closure whose own is gone. Raise LookupError if in doubt."""
    plain_name = _without_suffix(name)
    was_first = "#" not in name
    is_certain = was_first and len(siblings) == 1
    if plain_name.endswith("<lambda>"):
        # One that is named by its line may have siblings that the game has never had.
        is_named_by_line = name != plain_name
        is_certain = is_certain and may_be_patched and not is_named_by_line

    if not is_certain:
        raise LookupError(
            f"no {short_repr(plain_name)} that the game has had, or lists in types=, has the saved "
            "code; if it was patched, give the table that holds it in assets="
        )

    nested = siblings[0].nested
    if nested.code.co_freevars != saved.variables:
        raise LookupError(f"{short_repr(plain_name)} no longer captures the same variables")
    return nested


def prefer_module(
    candidates: list[tuple[str, _Candidate]], module: str, may_have_moved: bool
) -> list[_Candidate]:
    """Return the candidates that belong to a module. Each is given after its own module's name.

    If there are none, return all of them with `may_have_moved`. Without it, `__main__` still
    matches any module, since a script has that name when it is run and its own when it is imported.
    """
    wanted = stable_module_name(module)
    in_module = [candidate for home, candidate in candidates if stable_module_name(home) == wanted]
    if in_module:
        return in_module
    return [
        candidate
        for home, candidate in candidates
        if may_have_moved or "__main__" in (home, module)
    ]
