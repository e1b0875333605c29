"""This module has Numba compile the kernel's functions, from the source that Cython compiles.

The obvious way would be to put `@njit` on each function. But LLVM would then optimise and assemble
each function together with all that it calls, and so do the same work again at every level of the
call tree. So this module does the compiling and linking itself:

1. `declare` registers every function of the kernel with Numba. A function's annotations are its
   signature, so a call can be typed without compiling the function that is called.
2. `emit_call` emits a call of a *symbol*, which is a name for one function with one set of argument
   types. It notes in `_variants` what the symbol stands for.
3. If the caller is a user's function, `_library_for` must supply the code behind the symbol. It
   compiles the function, sees which symbols that code still calls, compiles those, and so on. A
   call that the rules' constants have made dead is gone by then, so its function is not compiled.
4. The results are linked into one library. LLVM optimises that as a whole, and Numba links it into
   the user's function.

A *module* here is LLVM's unit of code, and a *library* is Numba's wrapper of a module. Each symbol
is compiled once in a process, and all of a user's functions share the result.
"""

import ast
import functools
import importlib
import inspect
import pkgutil
import re
import textwrap
import typing
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import llvmlite.binding as llvm
from numba.core import cgutils, compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.extending import lower_builtin

from tiptap_actors import _kernel
from tiptap_actors._kernel import arithmetic, records
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._numba.lowering import (
    Builder,
    Context,
    RuleSetType,
    Signature,
    Value,
    make_template,
    type_calls,
)
from tiptap_actors._numba.tables import record_type_with_fields

Function: TypeAlias = Callable[..., Any]
_Declared = TypeVar("_Declared", bound=Function)

_SCALAR_TYPES = {int: types.int64, bool: types.boolean, None: types.none}  # by annotation
_SYMBOL_PREFIX = "tiptap_actors.kernel"
_SYMBOL_PATTERN = re.compile(rf"{re.escape(_SYMBOL_PREFIX)}\.[\w.]+")


class _Variant(NamedTuple):
    """What a symbol stands for: a function, with the types for which it is to be compiled."""

    function: Function
    signature: Signature
    value_type: types.Integer
    """The type of a level in the rule set for which the function is called."""


class _CompiledVariant(NamedTuple):
    """The code of one symbol, and the symbols that the code calls."""

    module: llvm.ModuleRef
    callees: list[str]


# Each of these is keyed by symbol.
_variants: dict[str, _Variant] = {}
_compiled_variants: dict[str, _CompiledVariant] = {}
_libraries: dict[str, JITCodeLibrary] = {}


# Typing a call

_python_signature = functools.cache(inspect.signature)


def signature_of(function: Function, *given_types: types.Type) -> Signature:
    """Return Numba's signature for a call of a kernel function, from the function's annotations.

    A parameter annotated as `int` is an int64 whatever is given for it, and likewise for `bool`.
    Rows, records and cells keep the type that is given, since that names their rule set or width.
    """
    annotated = _python_signature(function)
    parameter_types = tuple(
        _SCALAR_TYPES.get(parameter.annotation, given_type)
        for parameter, given_type in zip(annotated.parameters.values(), given_types, strict=True)
    )
    return Signature(_result_type(annotated.return_annotation, given_types), parameter_types, None)


def _result_type(annotation: Any, given_types: Sequence[types.Type]) -> types.Type:
    """Return Numba's type for a function's result: a scalar, a record, or a tuple of scalars."""
    if annotation in _SCALAR_TYPES:
        return _SCALAR_TYPES[annotation]
    if hasattr(annotation, "_fields"):
        rows_type = given_types[0]  # a function that returns a record takes the rows first
        return record_type_with_fields(rows_type, annotation._fields)
    item_types = [_SCALAR_TYPES[item] for item in typing.get_args(annotation)]
    return types.BaseTuple.from_types(item_types)


def method_type(rows_type: types.Type, method: Function) -> types.BoundFunction:
    """Return the type of a method of `Rows`, such as `rows.cell`, before it is called."""

    def typer(*given_types: types.Type) -> Signature:
        as_function = signature_of(method, rows_type, *given_types)
        return Signature(as_function.return_type, as_function.args[1:], recvr=rows_type)

    return types.BoundFunction(make_template(method, typer), rows_type)


# Lowering a call


def emit_call(
    function: Function,
    context: Context,
    builder: Builder,
    signature: Signature,
    values: Sequence[Value],
) -> Value:
    """Emit a call of a kernel function, or of one written in the same way. Return its result."""
    caller = context.active_code_library
    value_type = _value_type_of_call(signature, caller)
    if function is arithmetic.amount_taken:
        # This function compares at the width of a level, as its .pxd also says. Comparing int64s
        # would leave the vector instructions of a tick with a quarter of the lanes.
        values = [context.cast(builder, value, types.int64, value_type) for value in values]
        signature = types.int64(value_type, value_type)

    symbol = _register_variant(_Variant(function, signature, value_type))
    if not isinstance(caller, _OneFunctionLibrary):  # the caller is not itself a kernel function
        context.add_linking_libs([_library_for(context, symbol)])

    # By Numba's calling convention, a function returns a status that says whether it has raised.
    convention = context.call_conv
    function_type = convention.get_function_type(signature.return_type, signature.args)
    callee = cgutils.get_or_insert_function(builder.module, function_type, symbol)
    status, result = convention.call_function(
        builder, callee, signature.return_type, signature.args, values
    )
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


def _value_type_of_call(signature: Signature, caller: JITCodeLibrary) -> types.Integer:
    """Return the type of a level for a call. A function of plain numbers inherits its caller's."""
    if signature.args and isinstance(signature.args[0], RuleSetType):
        return signature.args[0].rule_set.value_type
    if isinstance(caller, _OneFunctionLibrary):
        return caller.value_type
    return types.int64


def _register_variant(variant: _Variant) -> str:
    """Return the variant's symbol, and note what the symbol stands for."""
    function, signature, value_type = variant
    description = f"{function.__module__} {function.__qualname__} {value_type} {signature.args}"
    symbol = ".".join([_SYMBOL_PREFIX, *re.findall(r"\w+", description)])
    _variants[symbol] = variant
    return symbol


# Compiling and linking


def _library_for(context: Context, symbol: str) -> JITCodeLibrary:
    """Return a library with a function and all that it calls, to link into a user's function."""
    if symbol not in _libraries:
        library = context.codegen().create_library(symbol)
        library.add_llvm_module(_link_with_callees(context, symbol))
        _libraries[symbol] = library
    return _libraries[symbol]


def _link_with_callees(context: Context, entry_symbol: str) -> llvm.ModuleRef:
    """Return one module with the code of a symbol, and of every symbol that it can reach."""
    module = llvm.parse_assembly("")
    symbols = [entry_symbol]
    for symbol in symbols:  # the list grows as callees are found
        if symbol not in _compiled_variants:
            _compiled_variants[symbol] = _compile_variant(context, symbol)
        compiled = _compiled_variants[symbol]
        module.link_in(compiled.module, preserve=True)
        symbols += [callee for callee in compiled.callees if callee not in symbols]

    # LLVM may delete an internal function once it has inlined every call of it.
    for callee in symbols[1:]:
        module.get_function(callee).linkage = "internal"
    return module


def _compile_variant(context: Context, symbol: str) -> _CompiledVariant:
    """Have Numba compile one function to LLVM's instructions, without the functions it calls."""
    function, signature, value_type = _variants[symbol]
    library = _OneFunctionLibrary(context.codegen(), symbol, value_type)
    # All of a user's functions share this code, so it must not take the first one's `debug=True`.
    context = context.subtarget(enable_debuginfo=False)
    result = compiler.compile_extra(
        context.typing_context,
        context,
        function,
        signature.args,
        signature.return_type,
        flags=_flags_for(function),
        locals={},
        library=library,
    )

    module = llvm.parse_assembly(library.get_llvm_str())
    llvm_function = module.get_function(result.fndesc.mangled_name)
    called_symbols = _SYMBOL_PATTERN.findall(str(llvm_function))
    llvm_function.name = symbol  # in place of the name that Numba made up
    return _CompiledVariant(module, callees=list(dict.fromkeys(called_symbols)))


def _flags_for(function: Function) -> compiler.Flags:
    """Return the options with which Numba compiles a kernel function."""
    flags = compiler.Flags()
    flags.no_compile = True  # make no machine code yet
    flags.no_cpython_wrapper = True  # neither Python nor C calls the function
    flags.no_cfunc_wrapper = True
    flags.no_rewrites = True  # the kernel needs none of Numba's rewriting passes
    flags.nrt = False  # the kernel allocates nothing, so it has no references to count
    flags.error_model = "numpy"  # do not check divisors, since the kernel never divides by 0
    # A function with a `while` loop searches, or walks a set. A copy of that in every caller may
    # not be worth its size, so LLVM decides whether to inline it.
    flags.forceinline = not _has_while_loop(function)
    return flags


def _has_while_loop(function: Function) -> bool:
    tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    return any(isinstance(node, ast.While) for node in ast.walk(tree))


class _OneFunctionLibrary(JITCodeLibrary):
    """A library that receives the code of one kernel function, and is never assembled.

    Numba compiles `bool`, `min` and `max` as calls into other libraries. Such calls would hide
    which values are constant, and so which branches are dead. This library inlines them before
    Numba's first round of optimisation. Numba calls both of the methods.
    """

    def __init__(self, codegen: object, name: str, value_type: types.Integer) -> None:
        super().__init__(codegen, name)
        self.value_type = value_type
        self._called_libraries: dict[JITCodeLibrary, None] = {}  # a set that keeps its order

    def add_linking_library(self, library: JITCodeLibrary) -> None:
        """Note a library that the function calls."""
        self._called_libraries[library] = None

    def add_llvm_module(self, module: llvm.ModuleRef) -> None:
        """Take the function's code, and inline its calls of the libraries that were noted."""
        for library in self._called_libraries:
            module.link_in(llvm.parse_assembly(_code_marked_for_inlining(library)))
        passes = llvm.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.run(module, self.codegen._pass_builder())
        super().add_llvm_module(module)


@functools.cache
def _code_marked_for_inlining(library: JITCodeLibrary) -> str:
    """Return the library's code as text, with each function marked to be inlined."""
    # Under NUMBA_DEBUGINFO each is marked `noinline`, and LLVM aborts on one with both marks.
    text = re.sub(r"\bnoinline\b", "alwaysinline", library.get_llvm_str())
    module = llvm.parse_assembly(text)
    for function in module.functions:
        if not function.is_declaration:
            function.linkage = "linkonce_odr"  # many modules get a copy, and linking keeps one
            function.add_function_attribute("alwaysinline")
    return str(module)


# Registering the kernel


def declare(function: _Declared) -> _Declared:
    """Let code that Numba compiles call a function by name. This also works as a decorator.

    The function must be annotated, and use only what the kernel may: integers, tuples, cells, the
    rows and their records. A function that is only ever passed to `emit_call` needs no declaring.
    """

    def lower(
        context: Context, builder: Builder, signature: Signature, values: Sequence[Value]
    ) -> Value:
        return emit_call(function, context, builder, signature, values)

    type_calls(function)(functools.partial(signature_of, function))
    lower_builtin(function, types.VarArg(types.Any))(lower)
    return function


# Two of the kernel's functions are not compiled from their source.
_LOWERED_BY_HAND = (records.address, arithmetic.lowest_bit)


@type_calls(records.address)
def _type_address(record_type: types.Type) -> Signature:
    return Signature(record_type, (record_type,), None)


@lower_builtin(records.address, types.Any)
def _lower_address(
    context: Context, builder: Builder, signature: Signature, values: Sequence[Value]
) -> Value:
    """Emit nothing. A record is only a position here, so there is no copy to avoid."""
    (record,) = values
    return record


@type_calls(arithmetic.lowest_bit)
def _type_lowest_bit(members_type: types.Type) -> Signature:
    return types.int64(types.int64)


@lower_builtin(arithmetic.lowest_bit, types.int64)
def _lower_lowest_bit(
    context: Context, builder: Builder, signature: Signature, values: Sequence[Value]
) -> Value:
    """Emit the number of a word's lowest set bit, as one instruction that counts trailing zeros."""
    (members,) = values
    return builder.cttz(members, cgutils.false_bit)


def _kernel_functions() -> Iterator[Function]:
    """Yield the methods of `Rows`, and the functions of every module of the kernel.

    The compiled build has the plain source beside it, so these imports work on both builds.
    """
    yield from _functions_defined_in(Rows, Rows.__module__)
    for module_info in pkgutil.iter_modules(_kernel.__path__):
        module = importlib.import_module(f"{_kernel.__name__}.{module_info.name}")
        yield from _functions_defined_in(module, module.__name__)


def _functions_defined_in(owner: object, module_name: str) -> Iterator[Function]:
    """Yield the functions of a class or a module, apart from those that it has imported."""
    for value in vars(owner).values():
        if inspect.isfunction(value) and value.__module__ == module_name:
            yield value


for _function in _kernel_functions():
    if _function not in _LOWERED_BY_HAND:
        declare(_function)
