"""This module has Numba compile the kernel's functions, from the source that Cython compiles.

A function's annotations are its signature, so a call can be typed and emitted before its function
is compiled. Each is then compiled once for a game, and only if a call of it is left after the
game's constants have removed dead code. LLVM optimises and assembles only whole calls, such as
`hit`. With a dispatcher for each function it would do so again at every level of the call tree.
"""

import ast
import functools
import importlib
import inspect
import pkgutil
import re
import textwrap
import typing
from collections.abc import Callable, Sequence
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
    GameType,
    Signature,
    Value,
    template,
    type_calls,
)
from tiptap_actors._numba.tables import record_type

Function: TypeAlias = Callable[..., Any]
_Declared = TypeVar("_Declared", bound=Function)

_SCALARS = {int: types.int64, bool: types.boolean, None: types.none}
_SYMBOL = re.compile(r"tiptap_actors\.kernel\.[\w.]+")
_by_symbol: dict[str, tuple[Function, Signature, types.Integer]] = {}


class _Unit(JITCodeLibrary):
    """Takes the code of one function, and is never assembled."""

    def __init__(self, codegen: object, name: str, value_type: types.Integer) -> None:
        super().__init__(codegen, name)
        self.value_type = value_type
        self._needs: dict[JITCodeLibrary, None] = {}

    def add_linking_library(self, library: JITCodeLibrary) -> None:
        self._needs[library] = None

    def add_llvm_module(self, module: llvm.ModuleRef) -> None:
        """Numba's `bool`, `min` and `max` are calls, which would hide what is constant."""
        for library in self._needs:
            module.link_in(llvm.parse_assembly(_inline_text(library)))
        passes = llvm.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.run(module, self.codegen._pass_builder())
        super().add_llvm_module(module)


@functools.cache
def _inline_text(library: JITCodeLibrary) -> str:
    """Return the library's code, with each function marked to be inlined."""
    # Under NUMBA_DEBUGINFO each is marked `noinline`, and LLVM aborts on one with both marks.
    text = re.sub(r"\bnoinline\b", "alwaysinline", library.get_llvm_str())
    module = llvm.parse_assembly(text)
    for function in module.functions:
        if not function.is_declaration:
            function.linkage = "linkonce_odr"
            function.add_function_attribute("alwaysinline")
    return str(module)


class _Compiled(NamedTuple):
    module: llvm.ModuleRef
    callees: list[str]


def signature_of(function: Function, *given: types.Type) -> Signature:
    """An `int` is an int64 whatever is given for it. Rows, records and cells are as given."""
    declared = _declared(function)
    pairs = zip(declared.parameters.values(), given, strict=True)
    arguments = tuple(_SCALARS.get(parameter.annotation, each) for parameter, each in pairs)
    result = declared.return_annotation
    if result in _SCALARS:
        return Signature(_SCALARS[result], arguments, None)
    if hasattr(result, "_fields"):
        return Signature(record_type(given[0], result._fields), arguments, None)
    members = [_SCALARS[member] for member in typing.get_args(result)]
    return Signature(types.BaseTuple.from_types(members), arguments, None)


_declared = functools.cache(inspect.signature)


def method_type(rows: types.Type, method: Function) -> types.BoundFunction:
    def typer(*given: types.Type) -> Signature:
        sig = signature_of(method, rows, *given)
        return Signature(sig.return_type, sig.args[1:], rows)

    return types.BoundFunction(template(method, typer), rows)


def call(
    function: Function, context: Context, builder: Builder, sig: Signature, values: Sequence[Value]
) -> Value:
    """Emits a call of a function that works on the kernel's types."""
    caller = context.active_code_library
    if sig.args and isinstance(sig.args[0], GameType):
        value_type = sig.args[0].game.value_type
    else:
        value_type = caller.value_type if isinstance(caller, _Unit) else types.int64
    if function is arithmetic.taken:
        # Its .pxd says the same. As int64 it would leave a tick's vectors a quarter of the lanes.
        values = [context.cast(builder, each, types.int64, value_type) for each in values]
        sig = types.int64(value_type, value_type)
    name = f"{function.__module__} {function.__qualname__} {value_type} {sig.args}"
    symbol = ".".join(["tiptap_actors.kernel", *re.findall(r"\w+", name)])
    _by_symbol[symbol] = function, sig, value_type
    if not isinstance(caller, _Unit):
        context.add_linking_libs([_library(context, symbol)])
    convention = context.call_conv
    shape = convention.get_function_type(sig.return_type, sig.args)
    callee = cgutils.get_or_insert_function(builder.module, shape, symbol)
    status, result = convention.call_function(builder, callee, sig.return_type, sig.args, values)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


_libraries: dict[str, JITCodeLibrary] = {}
_compiled: dict[str, _Compiled] = {}


def _library(context: Context, symbol: str) -> JITCodeLibrary:
    """A function with all that it calls, for Numba to link into a user's function."""
    if symbol not in _libraries:
        library = context.codegen().create_library(symbol)
        module, symbols = llvm.parse_assembly(""), [symbol]
        for each in symbols:  # which grows
            if each not in _compiled:
                _compiled[each] = _compile(context, each)
            module.link_in(_compiled[each].module, preserve=True)
            symbols += [callee for callee in _compiled[each].callees if callee not in symbols]
        for each in symbols[1:]:
            module.get_function(each).linkage = "internal"
        library.add_llvm_module(module)
        _libraries[symbol] = library
    return _libraries[symbol]


def _compile(context: Context, symbol: str) -> _Compiled:
    function, sig, value_type = _by_symbol[symbol]
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
    flags.nrt, flags.error_model = False, "numpy"  # the kernel never divides by 0
    flags.forceinline = not _has_while_loop(function)
    unit = _Unit(context.codegen(), symbol, value_type)
    # All of a user's functions share this code, so it must not take the first one's `debug=True`.
    context = context.subtarget(enable_debuginfo=False)
    result = compiler.compile_extra(
        context.typing_context, context, function, sig.args, sig.return_type, flags, {}, unit
    )
    module = llvm.parse_assembly(unit.get_llvm_str())
    code = module.get_function(result.fndesc.mangled_name)
    callees = list(dict.fromkeys(_SYMBOL.findall(str(code))))
    code.name = symbol
    return _Compiled(module, callees)


def _has_while_loop(function: Function) -> bool:
    """Such a function searches or walks a set. LLVM may decide that a copy is not worth it."""
    tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    return any(isinstance(node, ast.While) for node in ast.walk(tree))


def declare(function: _Declared) -> _Declared:
    """Lets compiled code call a function that works on the kernel's types."""
    type_calls(function)(functools.partial(signature_of, function))
    lower_builtin(function, types.VarArg(types.Any))(
        lambda context, builder, sig, values: call(function, context, builder, sig, values)
    )
    return function


# Two functions are one instruction, or none.

type_calls(records.address)(lambda record: Signature(record, (record,), None))
lower_builtin(records.address, types.Any)(lambda context, builder, sig, values: values[0])

type_calls(arithmetic.lowest)(lambda members: types.int64(types.int64))
lower_builtin(arithmetic.lowest, types.int64)(
    lambda context, builder, sig, values: builder.cttz(values[0], cgutils.false_bit)
)


def _declare_kernel() -> None:
    """The compiled build has the plain source beside it, so these imports work on both."""
    names = [f"{_kernel.__name__}.{each.name}" for each in pkgutil.iter_modules(_kernel.__path__)]
    owners = [(Rows.__module__, Rows), *((name, importlib.import_module(name)) for name in names)]
    for module, owner in owners:
        for value in vars(owner).values():
            is_own = inspect.isfunction(value) and value.__module__ == module
            if is_own and value not in (records.address, arithmetic.lowest):
                declare(value)


_declare_kernel()
