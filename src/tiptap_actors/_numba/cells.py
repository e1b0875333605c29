"""In Numba, the kernel's `Cells` are a bare pointer, and every cell reads as int64.

Numba would turn a mix of signed and unsigned words into floats, so a set of 64 bits is signed too.
"""

import operator
from collections.abc import Sequence

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, models, register_model

from tiptap_actors._numba.lowering import WORD, Builder, Context, Signature, Value, type_calls


class CellsType(types.Type):
    def __init__(self, code: str) -> None:
        self.bits, self.is_signed = np.dtype(code).itemsize * 8, np.dtype(code).kind == "i"
        super().__init__(f"Cells({np.dtype(code)})")


@register_model(CellsType)
class _CellsModel(models.PrimitiveModel):
    def __init__(self, manager: object, cells: CellsType) -> None:
        super().__init__(manager, cells, ir.IntType(cells.bits).as_pointer())


def read_cell(builder: Builder, cells: CellsType, pointer: Value, index: Value) -> Value:
    cell = builder.load(builder.gep(pointer, [index], inbounds=True))
    return builder.sext(cell, WORD) if cells.is_signed else builder.zext(cell, WORD)


@type_calls(operator.getitem)
def _type_read(cells: types.Type, index: types.Type) -> Signature | None:
    return types.int64(cells, types.int64) if isinstance(cells, CellsType) else None


@lower_builtin(operator.getitem, CellsType, types.int64)
def _read(context: Context, builder: Builder, sig: Signature, values: Sequence[Value]) -> Value:
    return read_cell(builder, sig.args[0], *values)


@type_calls(operator.setitem)
def _type_write(cells: types.Type, index: types.Type, value: types.Type) -> Signature | None:
    return types.none(cells, types.int64, types.int64) if isinstance(cells, CellsType) else None


@lower_builtin(operator.setitem, CellsType, types.int64, types.int64)
def _write(context: Context, builder: Builder, sig: Signature, values: Sequence[Value]) -> Value:
    pointer, index, value = values
    cell = builder.trunc(value, ir.IntType(sig.args[0].bits))
    builder.store(cell, builder.gep(pointer, [index], inbounds=True))
    return context.get_dummy_value()
