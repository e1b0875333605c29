"""These are the short forms of Numba's low-level interface that the rest of the package shares."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

from llvmlite import ir
from numba.core import types
from numba.core.typing import templates

from tiptap_actors._numba import games

Context: TypeAlias = Any  # Numba's, for the processor
Builder: TypeAlias = ir.IRBuilder
Value: TypeAlias = ir.Value
Signature: TypeAlias = templates.Signature

_Typer = TypeVar("_Typer", bound=Callable[..., Any])

WORD = ir.IntType(64)


class GameType(types.Type):
    """A type that differs by game. Numba pickles it into caches, so it holds only text."""

    def __init__(self, digest: str, *details: str) -> None:
        self.digest = digest
        super().__init__(f"{type(self).__name__}({', '.join([digest, *details])})")

    @property
    def game(self) -> games.Game:
        return games.by_digest[self.digest]


def template(key: object, typer: Callable[..., Signature | None]) -> type:
    """Types calls of `key`. `typer` gets the arguments' types, with literals as literals."""

    class Template(templates.AbstractTemplate):
        prefer_literal = True

        def generic(self, arguments: Sequence[types.Type], keywords: dict[str, Any]) -> Any:
            return typer(*arguments, **keywords)

    Template.key = staticmethod(key) if callable(key) else key
    return Template


def type_calls(function: Callable[..., Any]) -> Callable[[_Typer], _Typer]:
    """Decorates a typer for calls of a function or an operator."""

    def register(typer: _Typer) -> _Typer:
        templates.infer_global(function, types.Function(template(function, typer)))
        return typer

    return register


def type_attributes(owner: type) -> Callable[[_Typer], _Typer]:
    """Decorates a function that gives the type of an attribute, or None if there is none."""

    def register(typer: _Typer) -> _Typer:
        @templates.infer_getattr
        class Attributes(templates.AttributeTemplate):
            key = owner

            def generic_resolve(self, instance: types.Type, name: str) -> Any:
                return typer(instance, name)

        return typer

    return register


@contextmanager
def python(context: Context, builder: Builder) -> Iterator[Any]:
    """Holds the GIL, and gives Numba's wrapper of CPython's C interface."""
    api = context.get_python_api(builder)
    state = api.gil_ensure()
    yield api
    api.gil_release(state)


def call_python(api: Any, function: Callable[..., Any], *objects: Value) -> Value:
    """Calls a module's function, which is found by name so that the code can be cached."""
    found = api.unserialize(api.serialize_object(function))
    result = api.call_function_objargs(found, objects)
    api.decref(found)
    return result


def python_text(api: Any, text: str) -> Value:
    """A new reference to a string that is known when compiling."""
    return api.string_from_string(api.context.insert_const_string(api.module, text))
