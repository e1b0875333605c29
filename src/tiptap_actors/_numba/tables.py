"""This module gives Numba the kernel's `Tables`, as constants in the compiled code.

The kernel reads a rule with an expression such as `rows.tables.plans[number].flat`. No table exists
when the compiled code runs. Instead, the types carry what each step has selected:

    Expression               Its type                       Its value in machine code
    rows.tables              TablesType(digest)             nothing
    rows.tables.plans        TableType(digest, "plans")     nothing
    ...plans[number]         RecordType(digest, "plans")    `number`
    ...plans[number].flat    int64                          see below

If all the records agree on a field, the field is a plain constant, and so the compiler drops the
code of each rule that the game does not use. Any other field is read from a constant array of the
narrowest type that holds it.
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
from tiptap_actors._numba.cells import CellsType, emit_read_cell
from tiptap_actors._numba.lowering import (
    WORD,
    Builder,
    Context,
    RuleSetType,
    Signature,
    Value,
    type_attributes,
    type_calls,
)

NO_VALUE = WORD(0)
"""The value of an expression whose type says everything."""

_TYPE_CODES = "BbHhIiq"  # NumPy's integers, from the narrowest up


class TablesType(RuleSetType):
    """The type of `rows.tables`."""


class _OneTableType(RuleSetType):
    """The base of the types that belong to one table, whose name is `table`."""

    def __init__(self, digest: str, table: str) -> None:
        self.table = table
        super().__init__(digest, table)

    @property
    def array(self) -> NDArray[Any]:
        return self.rule_set.arrays[self.table]

    @property
    def field_names(self) -> tuple[str, ...]:
        """The fields of the table's records. A table of plain numbers has none."""
        return self.array.dtype.names or ()


class TableType(_OneTableType):
    """The type of one table, which holds either records or plain numbers."""


class RecordType(_OneTableType):
    """The type of one record of a table."""


@register_model(TablesType)
@register_model(TableType)
@register_model(RecordType)
class _PositionModel(models.PrimitiveModel):
    """In machine code, a record is its position in its table. The other two are `NO_VALUE`."""

    def __init__(self, manager: object, numba_type: RuleSetType) -> None:
        super().__init__(manager, numba_type, WORD)


def record_type_with_fields(owner_type: RuleSetType, field_names: tuple[str, ...]) -> RecordType:
    """Return the type of the records that have these fields, in the rule set of `owner_type`."""
    arrays = owner_type.rule_set.arrays
    table = next(name for name, array in arrays.items() if array.dtype.names == field_names)
    return RecordType(owner_type.digest, table)


def emit_lookup(builder: Builder, numbers: NDArray[Any], index: Value) -> Value:
    """Emit `numbers[index]`, where the numbers are known when compiling and the index is not."""
    numbers = numbers.astype(np.int64)
    if len(numbers) == 0:  # the rules never lead to this code, so any value will do
        return WORD(0)

    last = WORD(int(numbers[-1]))
    equals_last = numbers == numbers[-1]
    if equals_last.all():
        return last

    cells_type, cells = add_constant_cells(builder, numbers)
    number = emit_read_cell(builder, cells_type, cells, index)

    # The first few hit plans are those of blocked relations, and are unlike the others. A hit has
    # mostly ruled them out already, and the compiler can then reduce this choice to the constant.
    if len(numbers) > FIRST_OPEN_PLAN and equals_last[FIRST_OPEN_PLAN:].all():
        is_among_first = builder.icmp_signed("<", index, WORD(FIRST_OPEN_PLAN))
        return builder.select(is_among_first, number, last)
    return number


def add_constant_cells(builder: Builder, numbers: NDArray[np.int64]) -> tuple[CellsType, Value]:
    """Add the numbers to the compiled code as a constant array. Return its type and its address."""
    type_code = _narrowest_type_code(int(numbers.min()), int(numbers.max()))
    cells_type = CellsType(type_code)
    data = numbers.astype(type_code).tobytes()

    # The array is named by its contents, and "linkonce_odr" has LLVM keep one copy of each name.
    name = f"tiptap_actors.table.{xxh3_128_hexdigest(data)}"
    array = builder.module.globals.get(name)
    if array is None:
        contents = cgutils.make_bytearray(data)
        array = cgutils.global_constant(builder.module, name, contents, linkage="linkonce_odr")
        array.align = numbers.itemsize
    return cells_type, builder.bitcast(array, ir.IntType(cells_type.bits).as_pointer())


def _narrowest_type_code(low: int, high: int) -> str:
    """Return NumPy's code for the narrowest integer that holds both numbers."""
    return next(
        code for code in _TYPE_CODES if np.iinfo(code).min <= low and high <= np.iinfo(code).max
    )


@type_attributes(TablesType)
def _type_table(tables_type: TablesType, name: str) -> TableType | None:
    """Type `tables.name`."""
    if name not in tables_type.rule_set.arrays:
        return None
    return TableType(tables_type.digest, name)


@lower_getattr_generic(TablesType)
def _lower_table(
    context: Context, builder: Builder, tables_type: TablesType, tables: Value, name: str
) -> Value:
    """Emit `tables.name`, which needs no code."""
    return NO_VALUE


@type_calls(operator.getitem)
def _type_entry(table_type: types.Type, index_type: types.Type) -> Signature | None:
    """Type `table[index]`, which is a record or a number."""
    if not isinstance(table_type, TableType):
        return None
    if table_type.field_names:
        entry_type = RecordType(table_type.digest, table_type.table)
    else:
        entry_type = types.int64
    return Signature(entry_type, (table_type, types.int64), None)


@lower_builtin(operator.getitem, TableType, types.int64)
def _lower_entry(
    context: Context, builder: Builder, signature: Signature, values: Sequence[Value]
) -> Value:
    """Emit `table[index]`. For a table of records, that is the index itself."""
    table_type, _ = signature.args
    _, index = values
    if table_type.field_names:
        return index
    return emit_lookup(builder, table_type.array, index)


@type_attributes(RecordType)
def _type_field(record_type: RecordType, name: str) -> types.Type | None:
    """Type `record.name`."""
    return types.int64 if name in record_type.field_names else None


@lower_getattr_generic(RecordType)
def _lower_field(
    context: Context, builder: Builder, record_type: RecordType, position: Value, name: str
) -> Value:
    """Emit `record.name`."""
    return emit_lookup(builder, record_type.array[name], position)
