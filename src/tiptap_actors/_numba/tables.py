"""In Numba, a game's tables are constants, and a record is its position in its table.

A field on which all records agree is a plain number, so the compiler drops the code of each rule
that the game does not use. Any other field is a constant array of the narrowest type that holds it.
"""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic
from numba.extending import lower_builtin, models, register_model
from numpy.typing import NDArray
from xxhash import xxh3_128_hexdigest

from tiptap_actors._kernel.constants import FIRST_OPEN_PLAN
from tiptap_actors._numba.cells import CellsType, read_cell
from tiptap_actors._numba.lowering import (
    WORD,
    Builder,
    Context,
    GameType,
    Signature,
    Value,
    type_attributes,
    type_calls,
)


class TablesType(GameType):
    pass


class _OfTable(GameType):
    def __init__(self, digest: str, table: str) -> None:
        self.table = table
        super().__init__(digest, table)

    @property
    def array(self) -> NDArray[Any]:
        return self.game.arrays[self.table]


class TableType(_OfTable):
    pass


class RecordType(_OfTable):
    pass


@register_model(TablesType)
@register_model(TableType)
@register_model(RecordType)
class _PositionModel(models.PrimitiveModel):
    def __init__(self, manager: object, owner: GameType) -> None:
        super().__init__(manager, owner, WORD)


def record_type(owner: GameType, fields: tuple[str, ...]) -> RecordType:
    """The type of those of the game's records that have these fields."""
    arrays = owner.game.arrays
    return RecordType(owner.digest, next(n for n in arrays if arrays[n].dtype.names == fields))


def look_up(builder: Builder, numbers: NDArray[Any], index: Value) -> Value:
    """`numbers[index]`, for numbers that are known when compiling."""
    numbers = numbers.astype(np.int64)
    if not len(numbers):  # then the rules never lead here
        return WORD(0)
    last = WORD(int(numbers[-1]))
    if (numbers == numbers[-1]).all():
        return last
    found = read_cell(builder, *constant_cells(builder, numbers), index)
    # The plans of blocked relations are unlike the others, and a hit has mostly ruled them out.
    if len(numbers) > FIRST_OPEN_PLAN and (numbers[FIRST_OPEN_PLAN:] == numbers[-1]).all():
        return builder.select(builder.icmp_signed("<", index, WORD(FIRST_OPEN_PLAN)), found, last)
    return found


def constant_cells(builder: Builder, numbers: NDArray[np.int64]) -> tuple[CellsType, Value]:
    """Put numbers in the module as a constant array. Return its type and a pointer to it."""
    low, high = int(numbers.min()), int(numbers.max())
    code = next(
        code for code in "BbHhIiq" if np.iinfo(code).min <= low and high <= np.iinfo(code).max
    )
    cells, data = CellsType(code), numbers.astype(code).tobytes()
    name = f"tiptap_actors.table.{xxh3_128_hexdigest(data)}"
    if (table := builder.module.globals.get(name)) is None:
        table = cgutils.global_constant(
            builder.module, name, cgutils.make_bytearray(data), linkage="linkonce_odr"
        )
        table.align = numbers.itemsize
    return cells, builder.bitcast(table, ir.IntType(cells.bits).as_pointer())


@type_attributes(TablesType)
def _type_table(tables: TablesType, name: str) -> TableType | None:
    return TableType(tables.digest, name) if name in tables.game.arrays else None


@lower_getattr_generic(TablesType)
def _table(context: Context, builder: Builder, owner: TablesType, value: Value, name: str) -> Value:
    return WORD(0)


@type_calls(operator.getitem)
def _type_entry(table: types.Type, index: types.Type) -> Signature | None:
    if not isinstance(table, TableType):
        return None
    entry = RecordType(table.digest, table.table) if table.array.dtype.names else types.int64
    return Signature(entry, (table, types.int64), None)


@lower_builtin(operator.getitem, TableType, types.int64)
def _entry(context: Context, builder: Builder, sig: Signature, values: Sequence[Value]) -> Value:
    array = sig.args[0].array
    return values[1] if array.dtype.names else look_up(builder, array, values[1])


@type_attributes(RecordType)
def _type_field(record: RecordType, name: str) -> types.Type | None:
    return types.int64 if name in (record.array.dtype.names or ()) else None


@lower_getattr_generic(RecordType)
def _field(context: Context, builder: Builder, owner: RecordType, value: Value, name: str) -> Value:
    return look_up(builder, owner.array[name], value)
