"""These are the short forms of Numba's low-level interface that the rest of the package shares."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing import templates

from tiptap_actors._numba import games
from tiptap_actors.rules.model import Model

Context: TypeAlias = Any  # Numba's, for the processor
Builder: TypeAlias = ir.IRBuilder
Value: TypeAlias = ir.Value
Signature: TypeAlias = templates.Signature

_Typer = TypeVar("_Typer", bound=Callable[..., Any])

WORD = ir.IntType(64)


class GameType(types.Type):
    """A type that differs by game. Numba pickles it into caches, and sends it to workers."""

    def __init__(self, digest: str, *details: str) -> None:
        self.digest = digest
        super().__init__(f"{type(self).__name__}({', '.join([digest, *details])})")

    @property
    def game(self) -> games.Game:
        return games.game_with(self.digest)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the rules with the type, so that another process can compile for it."""
        return _unpickle_type, (self.digest, games.models.get(self.digest), *super().__reduce__())


def _unpickle_type(
    digest: str, model: Model | None, rebuild: Callable[..., GameType], arguments: tuple[Any, ...]
) -> GameType:
    """Rebuild a type, but not yet its game: a cache lists many types that are never used again."""
    if model is not None:
        games.models.setdefault(digest, model)
    return rebuild(*arguments)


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


def call_method(api: Any, owner: Value, name: str) -> Value:
    """Call a method with no arguments, by a name that is made into a Python string only once.

    Numba's own `call_method` makes the string each time, and so misses Python's cache of methods.
    """
    builder = api.builder
    symbol = api.module.get_unique_name(f"tiptap_actors.name.{name}")
    interned = cgutils.add_global_variable(api.module, api.pyobj, symbol)
    interned.linkage = "internal"
    interned.initializer = api.get_null_object()
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(interned))):
        shape = ir.FunctionType(api.pyobj, [api.cstring])
        intern = cgutils.get_or_insert_function(api.module, shape, "PyUnicode_InternFromString")
        text = api.context.insert_const_string(api.module, name)
        builder.store(builder.call(intern, [text]), interned)
    shape = ir.FunctionType(api.pyobj, [api.pyobj, api.pyobj], var_arg=True)
    call = cgutils.get_or_insert_function(api.module, shape, "PyObject_CallMethodObjArgs")
    return builder.call(call, [owner, builder.load(interned), api.get_null_object()])


def python_text(api: Any, text: str) -> Value:
    """A new reference to a string that is known when compiling."""
    return api.string_from_string(api.context.insert_const_string(api.module, text))
