"""This module gives Numba the kernel's `Rows`, and the growing buffers that the rows have.

In machine code, `rows` is a pointer to a handle's header, whose layout `handles` describes. Reading
or assigning an attribute becomes a load or a store of one word there. A buffer, such as
`rows.pulsed`, is the same pointer, and its type says at which word the buffer starts.
"""

from collections.abc import Sequence

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.extending import lower_builtin, models, register_model
from numba.np.arrayobj import populate_array

from tiptap_actors._kernel import constants
from tiptap_actors._kernel.buffers import ReportBuffer
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._numba import compiler, handles
from tiptap_actors._numba.cells import CellsType
from tiptap_actors._numba.lowering import (
    WORD,
    Builder,
    Context,
    RuleSetType,
    Signature,
    Value,
    emit_raise_if_null,
    holding_gil,
    make_template,
    type_attributes,
)
from tiptap_actors._numba.tables import NO_VALUE, RecordType, TablesType

INT64_CELLS = CellsType("q")
INT64_ARRAY = types.Array(types.int64, 1, "C")

# These numbers of `Rows` follow from the rules alone, so they are compiled as constants.
_FIXED_BY_RULES = {
    "limit",
    "factor_room",
    "digit_room",
    "id_columns",
    "int_columns",
    "short_columns",
    "byte_columns",
}
# These follow from the capacity, so they differ between rosters but never change in a header.
_FIXED_BY_CAPACITY = {"capacity", "groups", "pages"}

_RESERVE_KEY = "buffer.reserve"  # pairs the typing of that method with its lowering


class RowsType(RuleSetType):
    """The type of the kernel's `Rows`."""

    @property
    def fields(self) -> dict[str, handles.HeaderField]:
        return handles.header_fields(self.rule_set)


class BufferType(types.Type):
    """The type of the buffer that starts at the word `first_word` of a header."""

    def __init__(self, first_word: int) -> None:
        self.first_word = first_word
        super().__init__(f"Buffer({first_word})")


@register_model(RowsType)
@register_model(BufferType)
class _HeaderModel(models.PrimitiveModel):
    """In machine code, the rows and each of their buffers are a pointer to the header."""

    def __init__(self, manager: object, numba_type: types.Type) -> None:
        super().__init__(manager, numba_type, WORD.as_pointer())


def _emit_word_address(
    builder: Builder, header: Value, word: int, content_type: ir.Type = WORD
) -> Value:
    """Emit the address of one word of the header, as a pointer to `content_type`."""
    address = builder.gep(header, [WORD(word)], inbounds=True)
    return builder.bitcast(address, content_type.as_pointer())


def _emit_invariant_load(builder: Builder, address: Value) -> Value:
    """Emit a load of a word that no store changes, so that a loop need not load it again."""
    value = builder.load(address)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def emit_handle(context: Context, builder: Builder, header: Value) -> Value:
    """Emit a load of the `Handle` that owns the header. The reference is borrowed."""
    object_type = context.get_value_type(types.pyobject)
    return builder.load(_emit_word_address(builder, header, handles.HANDLE_WORD, object_type))


# The attributes of the rows


@type_attributes(RowsType)
def type_of_attribute(rows_type: RowsType, name: str) -> types.Type | None:
    """Type `rows.name`: the tables, the totals, a buffer, a column, a number or a method."""
    if name == "tables":
        return TablesType(rows_type.digest)
    if name == "totals":
        return RecordType(rows_type.digest, "totals")

    if name in rows_type.fields:
        field = rows_type.fields[name]
        if isinstance(field.example, ReportBuffer):
            return BufferType(field.word)
        if isinstance(field.example, memoryview):
            return CellsType(field.example.format)
        return types.int64

    if hasattr(Rows, name):
        return compiler.method_type(rows_type, getattr(Rows, name))
    return None


@lower_getattr_generic(RowsType)
def emit_attribute(
    context: Context, builder: Builder, rows_type: RowsType, header: Value, name: str
) -> Value:
    """Emit `rows.name`. Numba lowers a method by itself, without asking here."""
    if name == "tables":
        return NO_VALUE
    if name == "totals":
        return WORD(0)  # the position of the only record in that table

    field = rows_type.fields[name]
    if isinstance(field.example, ReportBuffer):
        return header
    if name in _FIXED_BY_RULES:
        return WORD(field.example)

    content_type = context.get_value_type(type_of_attribute(rows_type, name))
    address = _emit_word_address(builder, header, field.word, content_type)
    is_column = isinstance(field.example, memoryview)
    if is_column or name in _FIXED_BY_CAPACITY:
        return _emit_invariant_load(builder, address)
    return builder.load(address)


@lower_setattr_generic(RowsType)
def _lower_set_attribute(
    context: Context, builder: Builder, signature: Signature, values: Sequence[Value], name: str
) -> None:
    """Emit `rows.name = number`, which changes the header and not the Python object.

    The kernel assigns only `rows.edits`. After the outermost call, `NumbaAccess.leave` passes that
    count on to the roster's own rows. An assignment to any other number would never reach Python.
    """
    rows_type, number_type = signature.args
    header, number = values
    word = context.cast(builder, number, number_type, types.int64)
    builder.store(word, _emit_word_address(builder, header, rows_type.fields[name].word))


# The attributes of a buffer


def _emit_buffer_word_address(
    builder: Builder, buffer_type: BufferType, header: Value, name: str
) -> Value:
    """Emit the address of the header's word for a buffer's "values", "length" or "room"."""
    word = buffer_type.first_word + handles.BUFFER_WORDS.index(name)
    content_type = WORD.as_pointer() if name == "values" else WORD
    return _emit_word_address(builder, header, word, content_type)


@type_attributes(BufferType)
def _type_buffer_attribute(buffer_type: BufferType, name: str) -> types.Type | None:
    """Type `buffer.name`, for the attributes that the kernel uses."""
    if name == "values":
        return INT64_CELLS
    if name == "length":
        return types.int64
    if name == "reserve":
        signature = Signature(types.none, (types.int64,), buffer_type)
        template = make_template(_RESERVE_KEY, lambda length_type: signature)
        return types.BoundFunction(template, buffer_type)
    return None


@lower_getattr_generic(BufferType)
def emit_buffer_attribute(
    context: Context, builder: Builder, buffer_type: BufferType, header: Value, name: str
) -> Value:
    """Emit `buffer.name`."""
    return builder.load(_emit_buffer_word_address(builder, buffer_type, header, name))


@lower_setattr_generic(BufferType)
def _lower_set_buffer_attribute(
    context: Context, builder: Builder, signature: Signature, values: Sequence[Value], name: str
) -> None:
    """Emit `buffer.name = number`."""
    buffer_type, number_type = signature.args
    header, number = values
    word = context.cast(builder, number, number_type, types.int64)
    builder.store(word, _emit_buffer_word_address(builder, buffer_type, header, name))


@lower_builtin(_RESERVE_KEY, BufferType, types.int64)
def _lower_reserve(
    context: Context, builder: Builder, signature: Signature, values: Sequence[Value]
) -> Value:
    """Emit `buffer.reserve(extra_length)`, which has Python grow the buffer if it is too small.

    That takes the GIL, but it is rare, since a buffer doubles and keeps its memory.
    """
    buffer_type, _ = signature.args
    header, extra_length = values
    length = emit_buffer_attribute(context, builder, buffer_type, header, "length")
    room = emit_buffer_attribute(context, builder, buffer_type, header, "room")
    is_too_small = builder.icmp_signed(">", builder.add(length, extra_length), room)

    with cgutils.if_unlikely(builder, is_too_small):
        with holding_gil(context, builder) as api:
            arguments = [
                api.long_from_longlong(WORD(buffer_type.first_word)),
                api.long_from_longlong(extra_length),
            ]
            handle = emit_handle(context, builder, header)
            result = api.call_method(handle, handles.Handle.grow_buffer.__name__, arguments)
            for reference in (*arguments, result):
                api.decref(reference)
        emit_raise_if_null(context, builder, result)
    return context.get_dummy_value()  # which stands for None


def emit_borrowed_array(context: Context, builder: Builder, cells: Value, length: Value) -> Value:
    """Emit an `INT64_ARRAY` over a buffer's values. The array does not keep the values alive."""
    array = context.make_array(INT64_ARRAY)(context, builder)
    itemsize = WORD(constants.WORD_BYTES)
    populate_array(
        array, data=cells, shape=[length], strides=[itemsize], itemsize=itemsize, meminfo=None
    )
    return array._getvalue()
