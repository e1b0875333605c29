"""This module has the helpers for typing and lowering that the rest of the package shares.

Typing
------
A *typer* takes the types of a call's arguments. It returns a `Signature`, which has the type of the
result and the types to which Numba must convert the arguments. `types.int64(a, b)` is Numba's short
way to write a signature that returns an int64. A typer returns None if the call is none of its
business, and Numba then tries the other typers of that function.

Lowering
--------
Numba calls a function that is decorated with `lower_builtin` as `(context, builder, signature,
values)`. `values` has the call's arguments, and the function returns the call's result. The
`context` knows how Numba represents and converts each type. The `builder` appends instructions to
the function that is being compiled. These are the less obvious ones that this package uses:

- `WORD(5)` is the constant 5, as a 64-bit integer.
- `gep(pointer, [index])` is the address of `pointer[index]`, which `load` and `store` then use.
- `sext`, `zext` and `trunc` widen a signed integer, widen an unsigned one, and narrow either.
- `bitcast` changes the type of a pointer, and `icmp_signed` compares two integers.
- A *basic block* is a run of instructions that a branch can jump to.
- A `Value` never changes. A result that depends on a branch goes through a variable on the stack,
  which `cgutils.alloca_once` makes.
- `cgutils.create_struct_proxy` gives an object whose attributes load and store a struct's fields.
  Its `_getvalue()` is the whole struct.
- `context.call_conv` is Numba's calling convention. A compiled function returns a *status*, which
  says whether it has raised, and `return_status_propagate` passes that on as the caller's own.
- `context.nrt` is Numba's runtime, which counts the references to arrays and strings.

An `api` is Numba's `PythonAPI`, whose methods emit calls of CPython's C interface. As in C, the
code must hold the GIL, must release each new reference, and gets a null pointer for an exception.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing import templates

from tiptap_actors._numba import rule_sets
from tiptap_actors.rules.model import Model

Context: TypeAlias = Any  # Numba's CPUContext
PythonApi: TypeAlias = Any  # Numba's PythonAPI
Boxer: TypeAlias = Any  # what boxing and unboxing get: it has `context`, `builder` and `pyapi`
Builder: TypeAlias = ir.IRBuilder
Value: TypeAlias = ir.Value
Signature: TypeAlias = templates.Signature

_Typer = TypeVar("_Typer", bound=Callable[..., Any])

WORD = ir.IntType(64)


class RuleSetType(types.Type):
    """The base of every Numba type that belongs to one rule set.

    Numba tells types apart by their names. So the name has the rule set's digest, and any `details`
    in which two types of one subclass can differ.
    """

    def __init__(self, digest: str, *details: str) -> None:
        self.digest = digest
        super().__init__(f"{type(self).__name__}({', '.join([digest, *details])})")

    @property
    def rule_set(self) -> rule_sets.RuleSet:
        return rule_sets.find_rule_set(self.digest)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the rules with the type, so that another process can compile for the type.

        Numba pickles types into its caches, and with a function that is sent to a worker.
        """
        model = rule_sets.models_by_digest.get(self.digest)
        return _unpickle_type, (self.digest, model, *super().__reduce__())


def _unpickle_type(
    digest: str,
    model: Model | None,
    rebuild: Callable[..., RuleSetType],
    arguments: tuple[Any, ...],
) -> RuleSetType:
    """Rebuild a pickled type, and remember its rules.

    `rebuild` and `arguments` come from Numba's own `Type.__reduce__`. `model` is None if the
    process that pickled the type did not know the digest's rules.

    The rule set is not made until it is needed, since a cache lists many types that are never used
    again.
    """
    if model is not None:
        rule_sets.models_by_digest.setdefault(digest, model)
    return rebuild(*arguments)


# Typing


def make_template(key: object, typer: Callable[..., Signature | None]) -> type:
    """Wrap a typer in a *template*, the class through which Numba types a call.

    `key` is the function that is called, or any string. Numba lowers the call with the function
    that `lower_builtin` has registered under the same key. An argument such as `"fire"` reaches the
    typer as a literal type, which still has the value.
    """

    class Template(templates.AbstractTemplate):
        prefer_literal = True

        def generic(self, arguments: Sequence[types.Type], keywords: dict[str, Any]) -> Any:
            return typer(*arguments, **keywords)

    Template.key = staticmethod(key) if callable(key) else key
    return Template


def type_calls(function: Callable[..., Any]) -> Callable[[_Typer], _Typer]:
    """Return a decorator that registers a typer for calls of a function or an operator."""

    def register(typer: _Typer) -> _Typer:
        templates.infer_global(function, types.Function(make_template(function, typer)))
        return typer

    return register


def type_attributes(owner_class: type) -> Callable[[_Typer], _Typer]:
    """Return a decorator that registers a function to type the attributes of a class of types.

    The function takes the owner's type and the attribute's name. It returns the attribute's type,
    or None if there is no such attribute. The type of a method is a `types.BoundFunction`.
    """

    def register(typer: _Typer) -> _Typer:
        @templates.infer_getattr
        class Attributes(templates.AttributeTemplate):
            key = owner_class

            def generic_resolve(self, owner_type: types.Type, name: str) -> Any:
                return typer(owner_type, name)

        return typer

    return register


# Calling Python from compiled code


@contextmanager
def holding_gil(context: Context, builder: Builder) -> Iterator[PythonApi]:
    """Emit code that takes the GIL at the start of the `with` block, and releases it at the end."""
    api = context.get_python_api(builder)
    gil_state = api.gil_ensure()
    yield api
    api.gil_release(gil_state)


def emit_python_call(api: PythonApi, function: Callable[..., Any], *objects: Value) -> Value:
    """Emit a call of a module's function or class, and return a new reference to the result.

    The code finds the function by unpickling its name. An address would be wrong in the next
    process, so the code could not be cached.
    """
    function_object = api.unserialize(api.serialize_object(function))
    result = api.call_function_objargs(function_object, objects)
    api.decref(function_object)
    return result


def emit_python_method_call(api: PythonApi, owner: Value, name: str) -> Value:
    """Emit a call of a Python method with no arguments, and return a new reference to the result.

    Numba's own `call_method` makes a new string of the name each time, and so misses Python's cache
    of methods.
    """
    name_variable = _emit_interned_string(api, name)
    function_type = ir.FunctionType(api.pyobj, [api.pyobj, api.pyobj], var_arg=True)
    call = cgutils.get_or_insert_function(api.module, function_type, "PyObject_CallMethodObjArgs")
    end_of_arguments = api.get_null_object()
    return api.builder.call(call, [owner, api.builder.load(name_variable), end_of_arguments])


def _emit_interned_string(api: PythonApi, text: str) -> Value:
    """Return a global variable for a Python string, and emit code that fills it on first use."""
    builder = api.builder
    symbol = api.module.get_unique_name(f"tiptap_actors.name.{text}")
    variable = cgutils.add_global_variable(api.module, api.pyobj, symbol)
    variable.linkage = "internal"
    variable.initializer = api.get_null_object()

    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(variable))):
        function_type = ir.FunctionType(api.pyobj, [api.cstring])
        intern = cgutils.get_or_insert_function(
            api.module, function_type, "PyUnicode_InternFromString"
        )
        c_string = api.context.insert_const_string(api.module, text)
        builder.store(builder.call(intern, [c_string]), variable)
    return variable


def emit_python_string(api: PythonApi, text: str) -> Value:
    """Emit code that makes a Python string of a constant, and return the new reference."""
    return api.string_from_string(api.context.insert_const_string(api.module, text))


def emit_raise_if_null(context: Context, builder: Builder, result: Value) -> None:
    """Emit code that passes on Python's exception if a call of Python gave no result."""
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
        context.call_conv.return_exc(builder)
