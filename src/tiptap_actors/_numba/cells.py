"""This module gives Numba the kernel's `Cells`: a column, or any other run of integers.

As in the Cython build, cells are a bare pointer with no length, and an index is not checked. Every
cell reads as an int64, whatever its width, and a write drops the bits that do not fit. Even an
unsigned cell of 64 bits reads as signed, because Numba would turn a mix of the two into a float.
"""

import operator
from collections.abc import Sequence

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, models, register_model

from tiptap_actors._numba.lowering import WORD, Builder, Context, Signature, Value, type_calls


class CellsType(types.Type):
    """The type of cells of one sort of integer. `type_code` is NumPy's, such as "H" for uint16."""

    def __init__(self, type_code: str) -> None:
        dtype = np.dtype(type_code)
        self.bits = dtype.itemsize * 8
        self.is_signed = dtype.kind == "i"
        super().__init__(f"Cells({dtype})")


@register_model(CellsType)
class _CellsModel(models.PrimitiveModel):
    """In machine code, cells are a pointer to the first cell."""

    def __init__(self, manager: object, cells_type: CellsType) -> None:
        super().__init__(manager, cells_type, ir.IntType(cells_type.bits).as_pointer())


def emit_read_cell(builder: Builder, cells_type: CellsType, cells: Value, index: Value) -> Value:
    """Emit `cells[index]`, widened to 64 bits."""
    cell = builder.load(builder.gep(cells, [index], inbounds=True))
    if cells_type.is_signed:
        return builder.sext(cell, WORD)
    return builder.zext(cell, WORD)


@type_calls(operator.getitem)
def _type_read(cells_type: types.Type, index_type: types.Type) -> Signature | None:
    """Type `cells[index]`."""
    if not isinstance(cells_type, CellsType):
        return None
    return types.int64(cells_type, types.int64)


@lower_builtin(operator.getitem, CellsType, types.int64)
def _lower_read(
    context: Context, builder: Builder, signature: Signature, values: Sequence[Value]
) -> Value:
    """Emit `cells[index]`."""
    cells_type, _ = signature.args
    cells, index = values
    return emit_read_cell(builder, cells_type, cells, index)


@type_calls(operator.setitem)
def _type_write(
    cells_type: types.Type, index_type: types.Type, number_type: types.Type
) -> Signature | None:
    """Type `cells[index] = number`."""
    if not isinstance(cells_type, CellsType):
        return None
    return types.none(cells_type, types.int64, types.int64)


@lower_builtin(operator.setitem, CellsType, types.int64, types.int64)
def _lower_write(
    context: Context, builder: Builder, signature: Signature, values: Sequence[Value]
) -> Value:
    """Emit `cells[index] = number`."""
    cells_type, _, _ = signature.args
    cells, index, number = values
    cell = builder.trunc(number, ir.IntType(cells_type.bits))
    builder.store(cell, builder.gep(cells, [index], inbounds=True))
    return context.get_dummy_value()  # which stands for None
